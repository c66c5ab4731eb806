"""What counts as a number, in every format."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.common.arrays import Floats
from evidence_gen.common.cells import MISSING, is_missing
from evidence_gen.data.arrays import from_numpy, to_floats, to_numpy, to_seconds, valid
from evidence_gen.data.base import Fault, shown
from evidence_gen.project.model import Csv
from evidence_gen.project.units import is_unit

Lines = Sequence[int] | NDArray[np.int64]

EITHER = ".,"
_DIGITS = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"{_DIGITS}|[+-]?inf(?:inity)?", re.ASCII | re.IGNORECASE)
_GROUPED = re.compile(r"[-+−]?\d{1,3}(?:[,.'’_\s]\d{2,3})*[,.'’_\s]\d{3}(?:[.,]\d*)?")
_LIKELY_MARKER = re.compile(r"M|MM|[-–—?*/.]+|(?i:none|nil|missing|miss|unknown|unk|nodata|n\.a\.|nd|ncd|invalid)")
_TO_POINT = {".": {}, ",": str.maketrans(",.", ".,"), EITHER: str.maketrans(",", ".")}


class BadCell(Exception):
    """A cell of a column cannot be read."""

    def __init__(self, row: int, cause: str, remedy: str) -> None:
        super().__init__(row, cause, remedy)
        self.row, self.cause, self.remedy = row, cause, remedy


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
            try:
                return self.masked(to_floats(pointed.cast(pa.float64())))
            except pa.ArrowInvalid:
                pass
        pattern = "^" + _DIGITS.replace(r"\.", f"[{self.marks}]") + "$"
        plain = to_numpy(compute.match_substring_regex(texts, pattern)) & valid(texts)
        values = np.full(len(texts), np.nan)
        values[plain] = to_numpy(pointed.filter(from_numpy(plain)).cast(pa.float64()))
        others = np.flatnonzero(~plain & valid(texts))
        values[others] = self._read_each(texts.take(from_numpy(others)), others)
        return self.masked(values)

    def _read_each(self, texts: pa.Array, rows: NDArray[np.intp]) -> Floats:
        encoded = texts.dictionary_encode()
        distinct, codes = encoded.dictionary.to_pylist(), to_numpy(encoded.indices)
        values = [self.value(text) for text in distinct]
        if None in values:
            code = values.index(None)
            text = distinct[code]
            raise BadCell(int(rows[np.argmax(codes == code)]), f"{shown(text)} is not a number", self._remedy(text))
        return np.array(values, np.float64).take(codes)

    def _remedy(self, text: str) -> str:
        if number(text) is not None:
            mark, other = ("comma", ".") if self.marks == "," else ("point", ",")
            return (
                f"This file is read with a decimal {mark}. Write its numbers in one way, with no thousands separator, "
                f'or set `decimal: "{other}"` under `csv:`.'
            )
        if len(text) < 40 and _GROUPED.fullmatch(text.strip()):
            return "Write numbers with no thousands separator."
        if re.match(r"\s*[-+−]?[.,]?\d", text):
            return "Leave only the number in the cell. A unit belongs in the header, as in `alt [ft]`."
        remedy = "Correct the cell. If it stands for a missing value, list it under `csv:` as `missing:`."
        if is_unit(text) and not is_likely_marker(text):
            return f"{remedy} A row of units must stand next to the header, and hold no number."
        return remedy


def read_columns(
    names: Iterable[str], notation: Notation, arrays: Mapping[str, pa.Array], lines: Lines
) -> dict[str, Floats]:
    """The named columns as numbers. Of several bad cells, the one on the earliest line is reported."""
    numbers, faults = {}, []
    for name in names:
        try:
            numbers[name] = as_numbers(arrays[name], notation)
        except BadCell as cell:
            faults.append(Fault(f"in the column '{name}', {cell.cause}", cell.remedy, int(lines[cell.row])))
    if faults:
        raise min(faults, key=lambda fault: fault.line or 0)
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
            return _halves().take(values.view(np.uint16))
        return _singles(values) if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def _singles(values: NDArray[np.float32]) -> NDArray[np.float64]:
    """The shortest decimal that gives each float32 back, found much faster than by way of text.

    It tries the finest decimal step that is wider than the floats' spacing, where at most one decimal fits, and then a
    tenth of that step. Very large and very small values go through text.
    """
    wide = values.astype(np.float64)
    scale = _scales().take(values.view(np.uint32) >> 23)
    coarse = np.rint(wide * scale) / scale
    scale *= 10
    result = np.where(coarse.astype(np.float32) == values, coarse, np.rint(wide * scale) / scale)
    rest = np.flatnonzero(result.astype(np.float32) != values)
    result[rest] = wide[rest]
    if len(rest := rest[np.isfinite(wide[rest]) & (wide[rest] != 0)]):
        result[rest] = to_numpy(from_numpy(values[rest]).cast(pa.string()).cast(pa.float64()))
    return result


@cache
def _scales() -> NDArray[np.float64]:
    """By sign and exponent bits, 1 over the finest decimal step above the floats' spacing. NaN where inexact."""
    digits = [len(str(2 ** (150 - exponent))) - 1 if exponent < 150 else -1 for exponent in range(256)]
    return np.array([float(10**count) if 0 <= count <= 11 else np.nan for count in digits] * 2)


@cache
def _halves() -> NDArray[np.float64]:
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(str).astype(np.float64)
