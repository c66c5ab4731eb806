"""The applicant's own data quality requirements."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from evidence_gen.project.effects import REASON, WORDING, criterion, either_way, unless_added
from evidence_gen.project.fields import InvalidValue, Listed, Location, Model, Name, Text, as_share
from evidence_gen.project.model.tables import Csv


def _rows_or_share(value: Any) -> Any:
    """From 1 on a number counts rows, so a share must stay below that."""
    share = as_share(value)
    if share != value and share >= 1:
        raise InvalidValue("would let every row break the rule", "Give a number of rows, or a share below 100%.")
    return share


def _whole_from_one(value: float) -> float:
    if value > 1 and value % 1:
        raise InvalidValue("is neither a number of rows nor a share", "Write a whole number, or a share such as 2.5%.")
    return value


def _if_more_violations(before: float, after: float) -> bool:
    rows_and_share = (before >= 1) != (after >= 1)
    return after > before or (rows_and_share and after > 0)


class DataRequirement(Model):
    """One of the applicant's own data quality requirements."""

    id: Annotated[Name, criterion(either_way, moves_counts=True)]
    item: Annotated[Text, criterion(either_way)]
    text: Annotated[Text, criterion(either_way)]
    rule: Annotated[Text, criterion(unless_added, moves_counts=True)] = ""
    max_violations: Annotated[
        float,
        Field(ge=0, le=1e12),
        BeforeValidator(_rows_or_share),
        AfterValidator(_whole_from_one),
        criterion(_if_more_violations),
    ] = 0.0  # rows, or below 1 a share of them
    datasets: Annotated[Listed[str], criterion(either_way, moves_counts=True)] = ()  # that the rule holds for; else all
    evidence: Annotated[Location | None, REASON] = None

    @property
    def entry_key(self) -> str:
        return self.id


class RequirementTable(Model):
    """A table with a requirement in each row. What it holds is compared, rather than how it is read."""

    file: Annotated[Location, WORDING]
    columns: Annotated[
        dict[Literal["id", "item", "text", "rule", "max_violations", "datasets", "evidence"], str], WORDING
    ] = {}
    item: Annotated[Text, WORDING] = ""  # of the rows that name none
    csv: Annotated[Csv, WORDING] = Csv()

    @property
    def entry_key(self) -> str:
        return self.file
