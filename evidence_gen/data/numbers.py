"""What counts as a number, in every format, and whether a file's decimal mark is the point or the comma."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import MISSING, is_missing
from evidence_gen.data.arrays import from_numpy, text_bytes, to_floats, to_numpy, to_seconds, valid
from evidence_gen.data.base import Fault, shown
from evidence_gen.project.model import Csv

Lines = Sequence[int] | NDArray[np.int64]

EITHER = ".,"
_DIGITS = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"{_DIGITS}|[+-]?inf(?:inity)?", re.ASCII | re.IGNORECASE)
_LIKELY_MARKER = re.compile(r"M|MM|[-–—?*/.]+|(?i:none|nil|missing|miss|unknown|unk|nodata|n\.a\.|nd|ncd|invalid)")
_NUMBER_REMEDY = (
    "Write only the number, with no thousands separator. A unit belongs in the header, as in `alt [ft]`. "
    "If the cell stands for a missing value, list it under `csv:` as `missing:`."
)
_MARK_REMEDY = "Use one decimal mark and no thousands separator, and state the mark under `csv:` as `decimal:`."
_TO_POINT = {".": {}, ",": str.maketrans(",.", ".,"), EITHER: str.maketrans(",", ".")}
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_COMMA = r"^(\s*[-+−]?\d*),(\d+(?:[eE][-+]?\d+)?\s*)$"
_WORDS = {".": "point", ",": "comma"}
# By a float32's sign and exponent bits, 1 over the finest decimal step above the floats' spacing. NaN where inexact.
_PLACES = [len(str(2 ** (150 - exponent))) - 1 if exponent < 150 else -1 for exponent in range(256)]
_SCALES: Floats = np.array([float(10**count) if 0 <= count <= 11 else np.nan for count in _PLACES] * 2)


class BadCell(Exception):
    """A cell is not a number. The arguments are its place in the column and its text."""


def number(text: str, marks: str = EITHER) -> float | None:
    """The value that text spells with one of these decimal marks, correctly rounded, or None."""
    plain = text.strip().replace("−", "-").translate(_TO_POINT[marks])
    return float(plain) if _NUMBER.fullmatch(plain) else None


def is_like_a_value(text: str) -> bool:
    """A number, a date or a time."""
    return number(text) is not None or bool(re.match(r"[-+−]?[.,]?\d+(?:$|[-:/.,]\d)", text.strip()))


def is_likely_marker(text: str) -> bool:
    """Whether this is one of the texts that recorders and weather services write in place of a number."""
    return bool(_LIKELY_MARKER.fullmatch(text.strip()))


@dataclass(frozen=True)
class Notation:
    """How a table writes its numbers."""

    marks: str = "."  # the decimal mark, or EITHER
    markers: tuple[str, ...] = ()  # of missing values, besides the usual ones

    @classmethod
    def of(cls, csv: Csv) -> "Notation":
        """For formats in which the decimal mark is the point unless the project says otherwise."""
        return cls(csv.decimal or ".", csv.missing or ())

    @cached_property
    def spellings(self) -> list[str]:
        """The likely ways to write a missing value, for a parser that matches them exactly."""
        return sorted({form for text in MISSING + self.markers for form in (text, text.lower(), text.upper())})

    @cached_property
    def _missing_values(self) -> list[float]:
        marks = "." if self.marks == "." else EITHER
        return [value for text in self.markers if (value := number(text, marks)) is not None]

    def is_missing(self, text: str) -> bool:
        return is_missing(text, self.markers)

    def value(self, text: str) -> float | None:
        """A cell's value: NaN if it is missing, None if it is not a number."""
        return math.nan if self.is_missing(text) else number(text, self.marks)

    def masked(self, values: Floats) -> Floats:
        """Values with NaN in place of the numeric markers."""
        return np.where(np.isin(values, self._missing_values), np.nan, values) if self._missing_values else values

    def read(self, texts: pa.Array) -> Floats:
        """A string column's values. Arrow converts the plain cells, and `value` each distinct other one."""
        import pyarrow.compute as compute

        pointed = texts if self.marks == "." else compute.replace_substring(texts, ",", ".")
        if self.marks != "," or not compute.any(compute.match_substring(texts, ".")).as_py():
            with suppress(pa.ArrowInvalid):
                return self.masked(to_floats(pointed.cast(pa.float64())))
        pattern = "^" + _DIGITS.replace(r"\.", f"[{self.marks}]") + "$"
        plain = to_numpy(compute.match_substring_regex(texts, pattern)) & valid(texts)
        values = np.full(len(texts), np.nan)
        values[plain] = to_numpy(pointed.filter(from_numpy(plain)).cast(pa.float64()))
        others = np.flatnonzero(~plain & valid(texts))
        encoded = texts.take(from_numpy(others)).dictionary_encode()
        distinct, codes = encoded.dictionary.to_pylist(), to_numpy(encoded.indices)
        read = [self.value(text) for text in distinct]
        if None in read:
            code = read.index(None)
            raise BadCell(others[np.argmax(codes == code)], distinct[code])
        values[others] = np.array(read, np.float64).take(codes)
        return self.masked(values)


def read_columns(
    names: Iterable[str], notation: Notation, arrays: Mapping[str, pa.Array], lines: Lines | None
) -> dict[str, Floats]:
    """The named columns as numbers. Cells that come from a folder's name have no `lines`."""
    numbers = {}
    for name in names:
        try:
            numbers[name] = as_numbers(arrays[name], notation)
        except BadCell as cell:
            row, text = cell.args
            cause = f"in the column '{name}', {shown(text)} is not a number"
            remedy = _NUMBER_REMEDY if number(text) is None else _MARK_REMEDY
            raise Fault(cause, remedy, None if lines is None else int(lines[row])) from None
    return numbers


def cell_text(value: object) -> str:
    """A value as a CSV file would spell it. A whole float has no `.0`, since spreadsheets have no integers."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def as_numbers(array: pa.Array, notation: Notation) -> Floats:
    """A plain column of numbers or text as doubles. Durations are in seconds."""
    if array.type == pa.string():
        return notation.read(array)
    if pa.types.is_decimal(array.type):  # Arrow's direct cast is not correctly rounded
        return notation.masked(to_floats(array.cast(pa.string()).cast(pa.float64())))
    if pa.types.is_duration(array.type):
        return notation.masked(to_seconds(array))
    return notation.masked(widen(to_floats(array)))


def widen(values: NDArray[Any]) -> NDArray[np.float64]:
    """Any numbers as doubles. A float32 0.3 becomes 0.3, not 0.30000001192092896, and so shares its text's bin."""
    with np.errstate(invalid="ignore"):
        if values.dtype == np.float16:
            distinct, places = np.unique(values, return_inverse=True)
            return distinct.astype(str).astype(np.float64)[places]
        return _singles(values) if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def _singles(values: NDArray[np.float32]) -> NDArray[np.float64]:
    """The shortest decimal that gives each float32 back, found much faster than by way of text.

    It tries the finest decimal step that is wider than the floats' spacing, where at most one decimal fits, and then a
    tenth of that step. Very large and very small values go through text.
    """
    wide = values.astype(np.float64)
    scale = _SCALES.take(values.view(np.uint32) >> 23)
    coarse = np.rint(wide * scale) / scale
    scale *= 10
    result = np.where(coarse.astype(np.float32) == values, coarse, np.rint(wide * scale) / scale)
    rest = np.flatnonzero(result.astype(np.float32) != values)
    result[rest] = wide[rest]
    if len(rest := rest[np.isfinite(wide[rest]) & (wide[rest] != 0)]):
        result[rest] = to_numpy(from_numpy(values[rest]).cast(pa.string()).cast(pa.float64()))
    return result


@dataclass(frozen=True, order=True)
class MarkedNumber:
    """A number that holds a point or a comma."""

    line: int
    text: str
    mark: str
    certain: bool  # the mark cannot be a thousands separator


def marked_number(text: str, line: int, notation: Notation, delimiter: str) -> MarkedNumber | None:
    """A cell that is a number with a mark. A point may separate thousands only in a file with semicolons."""
    mark = "," if "," in text else "."
    if mark not in text or number(text) is None or notation.is_missing(text):
        return None
    doubtful = (mark == "," or delimiter == ";") and _MAYBE_THOUSANDS.fullmatch(text.strip())
    return MarkedNumber(line, text.strip(), mark, not doubtful)


def marked_numbers(cells: pa.Array, lines: Lines, notation: Notation, delimiter: str) -> list[MarkedNumber]:
    """For each mark, the column's first number with that mark, and the first in which it must be a decimal mark."""
    if cells.type != pa.string():
        return []
    starts, data = text_bytes(cells)
    firsts: dict[tuple[str, bool], MarkedNumber] = {}
    for mark in EITHER:
        for row in np.searchsorted(starts, np.flatnonzero(data == ord(mark)), side="right") - 1:
            if seen := marked_number(cells[row].as_py(), int(lines[row]), notation, delimiter):
                firsts.setdefault((mark, seen.certain), seen)
                if seen.certain:
                    break
    return list(firsts.values())


def settled_mark(seen: Sequence[MarkedNumber]) -> str:
    """A file's decimal mark. Refuses a file that uses both, or in which it could separate thousands throughout."""
    if not seen:
        return "."
    first = min(seen)
    mark, word, text = first.mark, _WORDS[first.mark], shown(first.text)
    if other := min((each for each in seen if each.mark != mark), default=None):
        cause = f"{shown(other.text)} has a {_WORDS[other.mark]}, but {text} on line {first.line} has a {word}"
        raise Fault(cause, "Write all numbers with the same decimal mark, and with no thousands separator.", other.line)
    if not any(each.certain for each in seen):
        cause = f"no value shows whether the {word} in {text} is a decimal mark or separates thousands"
        remedy = f'If it is a decimal mark, set `decimal: "{mark}"` under `csv:`. If not, export numbers without it.'
        raise Fault(cause, remedy, first.line)
    return mark


def with_points(labels: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    """Labels of a decimal-comma file, with `0,5` as `0.5`."""
    pointed = dict(labels)
    for name, cells in labels.items():
        if cells.type == pa.string() and (text_bytes(cells)[1] == ord(",")).any():
            import pyarrow.compute as compute

            pointed[name] = compute.replace_substring_regex(cells, _WITH_COMMA, r"\1.\2")
    return pointed
