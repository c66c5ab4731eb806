"""What makes two spellings one category."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from evidence_gen.common.wording import fold

_UNKNOWN_NAMES = 20  # the alphabetically first, so that merging in any order keeps the same ones
_TRUTH = {"false": "0", "true": "1"}


def as_number(text: str) -> float | None:
    """The finite number that the text spells, or None."""
    try:
        number = float(text.replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def category_number(text: str) -> float:
    """What a category stands for in arithmetic. True is 1, and what is no number is NaN."""
    number = as_number(_TRUTH.get(fold(text), text))
    return math.nan if number is None else number


def first_names(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items())[:_UNKNOWN_NAMES])


@dataclass(frozen=True)
class Categories:
    """Matches whatever the case and surrounding spaces; by value where all categories are numbers."""

    numeric: bool
    index: dict[str | float | None, int]

    @classmethod
    def of(cls, names: Iterable[str]) -> "Categories":
        listed = list(names)
        numeric = all(as_number(name) is not None for name in listed)
        return cls(numeric, {as_number(name) if numeric else fold(name): at for at, name in enumerate(listed)})

    def find(self, text: str) -> int | None:
        return self.index.get(as_number(_TRUTH.get(fold(text), text)) if self.numeric else fold(text))
