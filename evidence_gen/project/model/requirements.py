"""The applicant's own requirements: on the data, and on the model."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from evidence_gen.common.wording import is_placeholder
from evidence_gen.project.effects import AT_LEAST, AT_MOST, COUNTED, CRITERION, REASON, WORDING, criterion, unless_added
from evidence_gen.project.fields import InvalidValue, Keyword, Limit, Listed, Location, Model, Name, RowsOrShare, Text
from evidence_gen.project.model.tables import Csv


def _if_more_violations(before: float, after: float) -> bool:
    rows_and_share = (before >= 1) != (after >= 1)
    return after > before or (rows_and_share and after > 0)


class DataRequirement(Model):
    """One of the applicant's own data quality requirements."""

    id: Annotated[Name, COUNTED]
    item: Annotated[Text, CRITERION]
    text: Annotated[Text, CRITERION]
    rule: Annotated[Text, criterion(unless_added, moves_counts=True)] = ""
    max_violations: Annotated[RowsOrShare, criterion(_if_more_violations)] = 0.0
    datasets: Annotated[Listed[str], COUNTED] = ()  # to apply the rule to; or all
    evidence: Annotated[Location | None, REASON] = None

    @property
    def entry_key(self) -> str:
        return self.id


class RequirementTable(Model):
    """A table with a requirement in each row. Its keys count as wording, since `diff` compares the requirements."""

    file: Annotated[Location, WORDING]
    columns: Annotated[
        dict[Literal["id", "item", "text", "rule", "max_violations", "datasets", "evidence"], str], WORDING
    ] = {}
    item: Annotated[Text, WORDING] = ""  # for the rows that name no item
    csv: Annotated[Csv, WORDING] = Csv()

    @property
    def entry_key(self) -> str:
        return self.file


class Performance(Model):
    """A mean over rows, of any expression. A condition counts as 0 or 1."""

    value: Annotated[Text, Field(min_length=1), COUNTED]
    when: Annotated[Text, COUNTED] = ""  # the condition for a row to count
    statistic: Annotated[Keyword[Literal["mean", "rms"]], COUNTED] = "mean"
    unit: Annotated[Text, CRITERION] = ""
    at_most: Annotated[Limit, AT_MOST] = None
    at_least: Annotated[Limit, AT_LEAST] = None
    per_cell: Annotated[Limit, criterion(unless_added)] = None  # in the direction of the other limit
    datasets: Annotated[Listed[str], COUNTED] = ()  # by default, the test sets
    rationale: Annotated[Text, REASON] = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.at_most is None) == (self.at_least is None):
            raise InvalidValue("needs either `at_most` or `at_least`", "Give one limit. For two, write two entries.")
        if self.rationale and is_placeholder(self.rationale):
            raise InvalidValue("has a placeholder for its rationale", "Say where the limit comes from.")
        return self

    @property
    def limit(self) -> float:
        return self.at_most or self.at_least or 0.0

    @property
    def sign(self) -> int:
        """Times this, a higher value is a worse one."""
        return -1 if self.at_most is None else 1

    @property
    def direction(self) -> str:
        return "at least" if self.at_most is None else "at most"
