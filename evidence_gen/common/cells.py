"""When two cells are equal, and when a cell is missing, for ids, categories, labels, lookups and expressions.

docs/data-files.md states both rules. `copies/keys.py` applies the same patterns to whole columns, so they must also
be valid for Arrow's regular expressions, which cannot look ahead.
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import fold

MISSING = ("", "NA", "N/A", "null", "#N/A", "NaN")
NAN = re.compile(r"^[+-]?nan(?:\(\w*\))?$", re.ASCII)  # as C libraries print it, such as -nan(ind)
UUID = re.compile(r"^\{?([0-9a-f]{8})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{12})\}?$")
PADDED = re.compile(r"^(?:\+|(-))?0*(0|[1-9]\d*)(?:\.0*)?$", re.ASCII)  # a whole number, such as +017.0
# An exponent needs a point or a sign beside it, since 4000e2 is an aircraft's hexadecimal address.
FRACTION = re.compile(r"^[+-]?(?:(?:\d+\.\d*|\.\d+)(?:e[+-]?\d{1,3})?|\d{1,18}e[+-]\d{1,3})$", re.ASCII)
_CLOCK = r"(\d\d:\d\d(?::\d\d)?)(?:[.,](\d*))?"
# Only a date takes an offset from UTC, since 06:00-12:00 is a part of the day.
DATE = re.compile(rf"^(\d{{4}}-\d\d-\d\d)(?:[t ]?{_CLOCK} ?(?:z|utc|([+-]\d\d(?::?\d\d)?))?)?$", re.ASCII)
TIME_OF_DAY = re.compile(rf"^t?{_CLOCK} ?(?:z|utc)?$", re.ASCII)
VALUE_CHARACTERS = "0123456789+-.,: {}abcdeftuz"  # a cell with any other character is plain text
DIGITS = 15  # that count in a fraction, as in a spreadsheet

_USUAL_MARKERS = frozenset(map(fold, MISSING))
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_TRUTH = {"false": 0.0, "true": 1.0}
_UNKNOWN_NAMES = 20


def cell_key(text: str) -> str:
    """One spelling for all cells that are equal: "17" for " 017.0", and "a/b" for "A\\B"."""
    text = fold(text).replace("−", "-").replace("\\", "/")
    if text.strip(VALUE_CHARACTERS):
        return text
    if uuid := UUID.match(text):
        text = "".join(uuid.groups())
    return _number_key(text) or moment_key(text) or text


def _number_key(text: str) -> str | None:
    if "," in text and not _THOUSANDS.fullmatch(text):  # 1,250 could be either of two numbers, so it stays text
        text = text.replace(",", ".")
    if whole := PADDED.match(text):
        sign, digits = whole.groups("")
        return digits if digits == "0" else sign + digits
    if not FRACTION.match(text):
        return None
    number = float(text)
    if not number.is_integer() and len(text) > DIGITS:
        number = significant(np.array(number), DIGITS).item()
    return str(int(number)) if number.is_integer() and abs(number) < 1e18 else repr(number)


@np.errstate(all="ignore")
def significant(numbers: Floats, digits: int) -> Floats:
    """Rounded to this many significant digits, but never to tens or more."""
    scale = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(np.abs(numbers))), 0, 300)
    return np.asarray(np.rint(numbers * scale) / scale)


def moment_key(text: str) -> str | None:
    """Of a date or time in lower case. A time with no zone is taken as UTC, and a date as its midnight."""
    if date := DATE.match(text):
        day, clock, fraction, offset = date.groups("")
    elif time := TIME_OF_DAY.match(text):
        day, clock, fraction, offset = "", *time.groups(""), ""
    else:
        return None
    clock = clock or "00:00"
    if clock.count(":") == 1:
        clock += ":00"
    moment = f"{day} {clock}"
    if offset:
        moment += offset
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(moment).astimezone(UTC).replace(tzinfo=None).isoformat(" ")
    return f"{moment}.{fraction.rstrip('0')}"


def is_missing(text: str, markers: tuple[str, ...] = ()) -> bool:
    """Whether a cell is empty, holds a usual word for no value, or equals one of the project's markers."""
    folded = fold(text).replace("−", "-")
    if folded in _USUAL_MARKERS or NAN.match(folded):
        return True
    return bool(markers) and cell_key(text) in marker_keys(markers)


@cache
def marker_keys(markers: tuple[str, ...]) -> frozenset[str]:
    """A marker such as 1e20 also stands for the number that it spells."""
    numbers = [repr(number) for number in map(as_number, markers) if number is not None]
    return frozenset(map(cell_key, (*markers, *numbers)))


def as_number(text: str) -> float | None:
    """The finite number that the text spells, or None."""
    try:
        number = float(text.replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def category_number(text: str) -> float:
    """What a category stands for in arithmetic. True is 1, and what is no number is NaN."""
    number = as_number(text)
    if number is None:
        key = cell_key(text)
        number = _TRUTH.get(key, as_number(key))
    return math.nan if number is None else number


def first_names(counts: dict[str, int]) -> dict[str, int]:
    """The unknown categories that are kept. They are the first in the alphabet, whatever the order of merging."""
    return dict(sorted(counts.items())[:_UNKNOWN_NAMES])


@dataclass(frozen=True)
class Categories:
    """Finds the category that a cell equals.

    An exact match comes first, so that a list can hold both the versions 1.1 and 1.10 beside other text. Where all
    categories are numbers, the cell is read as a number for that, so 1e2 is 100 and true is 1.
    """

    numeric: bool
    index: dict[str | float, int]  # for the exact match
    by_key: dict[str, int]

    @classmethod
    def of(cls, names: Iterable[str]) -> "Categories":
        listed = list(names)
        numeric = all(as_number(name) is not None for name in listed)
        index = {category_number(name) if numeric else fold(name): at for at, name in enumerate(listed)}
        return cls(numeric, index, {cell_key(name): at for at, name in enumerate(listed)})

    def find(self, text: str) -> int | None:
        exact = self.index.get(category_number(text) if self.numeric else fold(text))
        return self.by_key.get(cell_key(text)) if exact is None else exact
