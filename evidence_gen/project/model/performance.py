"""The keys under `performance`: a statistic of the model's output, and its limits."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evidence_gen.common.wording import is_placeholder
from evidence_gen.project.effects import REASON, criterion, either_way, if_higher, if_lower, unless_added
from evidence_gen.project.fields import InvalidValue, Keyword, Listed, Model, Number, Text, as_share

Limit = Annotated[Number | None, BeforeValidator(as_share)]
_COUNTED = criterion(either_way, moves_counts=True)


class Performance(Model):
    """A mean over rows, of any expression. A condition counts as 0 or 1."""

    value: Annotated[Text, Field(min_length=1), _COUNTED]
    when: Annotated[Text, _COUNTED] = ""  # the condition for a row to count
    statistic: Annotated[Keyword[Literal["mean", "rms"]], _COUNTED] = "mean"
    unit: Annotated[Text, criterion(either_way)] = ""
    at_most: Annotated[Limit, criterion(if_higher)] = None
    at_least: Annotated[Limit, criterion(if_lower)] = None
    per_cell: Annotated[Limit, criterion(unless_added)] = None  # in the direction of the other limit
    datasets: Annotated[Listed[str], _COUNTED] = ()  # by default, the test sets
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
