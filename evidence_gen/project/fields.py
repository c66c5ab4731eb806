"""The kinds of value that the YAML files hold, each read from the text as it was typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


class InvalidValue(ValueError):
    """What a validator raises. The cause follows the key's name in the message."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


@lru_cache(maxsize=2**12, typed=True)
def exact(number: float) -> Fraction:
    """The decimal that was typed, not its binary neighbour: 0.1 is 1/10."""
    return Fraction(repr(number))


def _keyword(value: Any) -> Any:
    return value.strip().lower().replace(" ", "-") if isinstance(value, str) else value


def _number(value: Any) -> Any:
    return value.replace("−", "-") if isinstance(value, str) else value


def as_share(value: Any) -> Any:
    pattern = r"(\d{1,20}(?:\.\d{1,20})?(?:[eE][-+]?\d\d?)?) ?%"
    percentage = re.fullmatch(pattern, value) if isinstance(value, str) else None
    return float(Fraction(percentage[1]) / 100) if percentage else value


def _rows_or_share(value: Any) -> Any:
    """A value of 1 or more is a number of rows, so 100% would be taken for one row."""
    share = as_share(value)
    if share != value and share >= 1:
        raise InvalidValue("would let every row break the rule", "Give a number of rows, or a share below 100%.")
    return share


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) or value is None else [value]


def must(holds: Callable[[Any], object], cause: str, remedy: str) -> AfterValidator:
    """A constraint on a field, with the message for a value that breaks it."""

    def checked(value: Any) -> Any:
        if not holds(value):
            raise InvalidValue(cause, remedy)
        return value

    return AfterValidator(checked)


def shorthand(key: str) -> BeforeValidator:
    """Lets plain text or a list stand for a mapping with this one key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str | list) else value)


_COMPUTABLE = must(
    lambda number: not number or 1e-100 <= abs(number) <= 1e100,
    "is too large or too small to compute with",
    "Use a unit that keeps it within 1e-100 to 1e100.",
)
_PRINTABLE = must(
    lambda name: name and name == name.strip() and name.isprintable(),
    "is not a usable name",
    "Use printable characters, with no space at either end.",
)
_WHOLE_FROM_ONE = must(
    lambda value: value <= 1 or not value % 1,
    "is neither a number of rows nor a share",
    "Write a whole number, or a share such as 2.5%.",
)
_NO_NUL = must(lambda path: "\0" not in path, "is not a usable path", "In double quotes, a backslash is an escape.")

T = TypeVar("T")
Keyword = Annotated[T, BeforeValidator(_keyword)]
Listed = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number), _COMPUTABLE]
Positive = Annotated[Number, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(as_share)]
RowsOrShare = Annotated[float, Field(ge=0, le=1e12), BeforeValidator(_rows_or_share), _WHOLE_FROM_ONE]
Limit = Annotated[Number | None, BeforeValidator(as_share)]
Name = Annotated[str, Field(max_length=200), _PRINTABLE]
Location = Annotated[str, Field(min_length=1, max_length=4000), _NO_NUL]
Text = Annotated[str, AfterValidator(str.strip)]


@dataclass(frozen=True)
class DefaultInWords:
    """Marks a field whose default is None with what holds then, as the dossier prints it."""

    text: str


class Model(BaseModel):
    """Frozen, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _skip_blanks(cls, raw: Any) -> Any:
        """A known key with nothing after it is as good as absent."""
        if isinstance(raw, dict):
            return {key: value for key, value in raw.items() if value is not None or key not in cls.model_fields}
        return {} if raw is None else raw

    @property
    def entry_key(self) -> str:
        """What tells this entry of a list from the others when two projects are compared. If empty, its place does."""
        return ""
