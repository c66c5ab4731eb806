"""One named array of a file: what its attributes say of its values, and those values as an Arrow column.

Missing values, packing and flags follow sections 2.5.1, 8.1 and 3.5 of the CF conventions. netCDF4's own decoding is
not used: it makes 7 × 0.1 exceed 0.7, and passes over a `missing_value` that is more precise than its array.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.numbers import cell_text, widen

Decoder = Callable[[NDArray[Any]], NDArray[Any]]

UNIT_KEYS = ("units", "unit", "unit_string", "engineering_units", "ni_unit_description")
RATE_KEYS = ("rate", "sample_rate", "sampling_rate")
_NO_TIME = np.iinfo(np.int64).min  # NumPy's NaT, which xarray writes with no attribute to say so
_MOST_DECIMALS = 15  # a factor with more is no round decimal


@dataclass(frozen=True)
class Unreadable:
    """A variable that is refused if it is needed, and otherwise does no harm."""

    name: str
    cause: str  # follows the name
    remedy: str = "Save it as a plain array of numbers or text."

    def fault(self) -> Fault:
        return Fault(f"{shown(self.name)} {self.cause}", self.remedy)


@dataclass(frozen=True)
class Variable:
    """A named array, whose rows are read in blocks.

    `decode` turns stored values into what they mean, as in unpacking numbers. It masks those that are missing.
    """

    name: str
    stored: Any  # has the shape, the dtype and the slices of an array
    transposed: bool = False  # the variable's rows are the stored columns
    chunk: tuple[int, ...] = (1,)  # the stored shape that is unpacked at once
    unit: str = ""
    decode: Decoder = np.asarray
    rate: float = 0  # samples in a second, if the file states it
    dimensions: tuple[str, ...] = ("",)  # the names of the stored ones, in netCDF
    names: Mapping[int, str] = field(default_factory=dict)  # of the codes of an enumeration
    fields: Mapping[str, "Variable"] = field(default_factory=dict)  # what the file states of each field of a record

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape[::-1] if self.transposed else self.stored.shape)

    @property
    def dimension(self) -> str:
        """The one that the rows run along."""
        return self.dimensions[-1 if self.transposed else 0]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the decoded values."""
        return np.dtype(object) if self.names else self.decode(np.empty(0, self.stored.dtype)).dtype

    @property
    def is_vector(self) -> bool:
        """A single row or column of a matrix is one too."""
        return len(self.shape) == 1 or (len(self.shape) == 2 and 1 in self.shape)

    def turned(self) -> "Variable":
        """The matrix with its rows and columns swapped."""
        return replace(self, transposed=not self.transposed)

    def as_column(self) -> "Variable":
        """The vector with one value in each row."""
        return self.turned() if len(self.shape) == 2 and self.shape[0] == 1 else self

    def rows(self, start: int, stop: int) -> NDArray[Any]:
        """The stored values of these rows."""
        by_columns = self.transposed and len(self.shape) > 1
        return np.asarray(self.stored[:, start:stop].T if by_columns else self.stored[start:stop])

    def to_arrow(self, stored: NDArray[Any]) -> pa.Array:
        """The decoded values, with nulls for those that are missing."""
        values = self.decode(stored)
        cells = self._cells(np.asarray(values))
        if not hasattr(values, "mask"):
            return cells
        present = from_numpy(~values.mask).buffers()[1]
        return pa.Array.from_buffers(cells.type, len(cells), [present, *cells.buffers()[1:]])

    def _cells(self, values: NDArray[Any]) -> pa.Array:
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if self.names:
            codes, places = np.unique(values, return_inverse=True)
            texts = from_texts(self.names.get(code) or cell_text(code) for code in codes.tolist())
            return texts.take(from_numpy(places))
        if values.dtype.kind in "SUO":
            try:
                return from_texts(cell.decode() if isinstance(cell, bytes) else cell for cell in values.tolist())
            except UnicodeError:
                raise Fault(f"{shown(self.name)} holds text that is not UTF-8", "Save it again as UTF-8.") from None
        if values.dtype.kind in "mM":
            return pa.array(values.astype(_time_type(values.dtype)))
        return from_numpy(values)


Variables = Sequence[Variable | Unreadable]


def unit_at(units: str, place: int, count: int) -> str:
    """The unit of one of `count` columns, where the file states one for all or, with commas, one for each."""
    each = units.split(",")
    return each[place].strip() if len(each) == count else units


def arrow_type(dtype: np.dtype[Any]) -> pa.DataType | None:
    """None for what no column can hold. Python objects are texts, since each format refuses any others."""
    if dtype.kind in "SUO":
        return pa.string()
    if dtype.kind == "m" and np.datetime_data(dtype)[0] in ("Y", "M", "generic"):
        return None
    if dtype.kind in "mM":
        return pa.from_numpy_dtype(_time_type(dtype))
    return pa.from_numpy_dtype(dtype.newbyteorder("=")) if dtype.kind in "biuf" and dtype.itemsize <= 8 else None


def _time_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The nearest type of time that Arrow has, whose units run from seconds to nanoseconds."""
    unit, _ = np.datetime_data(dtype)
    nearest = unit if unit in ("ms", "us", "ns") else "ns" if unit in ("ps", "fs", "as") else "s"
    return np.dtype(f"{dtype.kind}8[{nearest}]")


def folded(name: str) -> str:
    """An attribute's name without case and separators, since `scale_factor` is also written `ScaleFactor`."""
    return re.sub(r"[ _.-]", "", name).lower()


def _attributes(attributes: Mapping[str, Any], *names: str) -> list[NDArray[Any]]:
    """The values of all attributes with these names, in the order of the names."""
    keys = {key: folded(str(key)) for key in attributes}
    return [np.ravel(attributes[key]) for name in map(folded, names) for key in keys if keys[key] == name]


def text_under(attributes: Mapping[str, Any], *names: str) -> str:
    """The first of these attributes. The items of a list are joined by commas."""
    items: list[Any] = next((each.tolist() for each in _attributes(attributes, *names)), [])
    return ",".join(item.decode(errors="replace") if isinstance(item, bytes) else str(item) for item in items)


def described(variable: Variable, attributes: Mapping[str, Any], fill: Any = None) -> Variable | Unreadable:
    """The variable with all that its attributes state. `fill` is what the format itself gives an unwritten value."""
    unit, calendar = text_under(attributes, *UNIT_KEYS), text_under(attributes, "calendar")
    variable = replace(variable, unit=f"{unit}, {calendar} calendar" if unit and calendar else unit)
    with suppress(ValueError):
        variable = replace(variable, rate=float(text_under(attributes, *RATE_KEYS)))
    if variable.stored.dtype.kind not in "iuf":
        return variable
    if not _attributes(attributes, "flag_masks") and (meanings := text_under(attributes, "flag_meanings")):
        with suppress(ValueError):
            codes = _numbers(attributes, "flag_values").tolist()
            variable = replace(variable, names=dict(zip(codes, meanings.replace(",", " ").split(), strict=True)))
    try:
        return replace(variable, decode=_decoder(variable.stored.dtype, attributes, fill))
    except ValueError:
        cause = "has a `_FillValue`, `missing_value`, `scale_factor` or `add_offset` that is not a number"
        return Unreadable(variable.name, cause, "Correct or remove that attribute.")


def _decoder(stored: np.dtype[Any], attributes: Mapping[str, Any], fill: Any) -> Decoder:
    """The function that masks the missing values, and unpacks the others."""
    is_unsigned = stored.kind == "i" and text_under(attributes, "_unsigned").lower() == "true"
    dtype = np.dtype(f"u{stored.itemsize}") if is_unsigned else stored.newbyteorder("=")

    @np.errstate(over="ignore")
    def like_values(numbers: NDArray[Any]) -> list[Any]:
        is_cast = dtype.kind == "f" or (is_unsigned and numbers.dtype.kind == "i")
        return list(numbers.astype(dtype) if is_cast else numbers)

    (scale,) = widen(_numbers(attributes, "scale_factor")).tolist() or [1.0]
    offsets = ("add_offset", "offset") if _attributes(attributes, "scale_factor") else ("add_offset",)
    (offset,) = widen(_numbers(attributes, *offsets)).tolist() or [0.0]
    markers = _attributes(attributes, "fill_value", "missing_value")
    missing = [marker for each in markers for marker in like_values(_as_numbers(each))]
    if fill is not None and not is_unsigned:  # a signed type's default fill is an ordinary unsigned value
        missing.append(fill)
    if dtype == np.int64:
        missing.append(_NO_TIME)
    low = high = None
    with suppress(ValueError):  # a range in words is a remark
        least, most, both = (like_values(_numbers(attributes, f"valid_{key}")) for key in ("min", "max", "range"))
        low, high = both or (least or [None]) + (most or [None])
    # Against the conventions, many files give the range of packed integers in floats, as it is once unpacked.
    range_is_unpacked = dtype.kind != "f" and any(isinstance(end, np.floating) for end in (low, high))
    if range_is_unpacked:
        low, high = (None if end is None else float(str(end)) for end in (low, high))

    def decode(block: NDArray[Any]) -> NDArray[Any]:
        packed = block.astype(dtype, copy=False)
        values = packed if (scale, offset) == (1, 0) else _unpacked(packed, scale, offset)
        masks = [packed == marker for marker in missing]
        for is_beyond, end in ((np.less, low), (np.greater, high)):
            if end is not None:
                masks.append(is_beyond(values if range_is_unpacked else packed, end))
        return np.ma.array(values, mask=np.any(masks, axis=0)) if any(map(np.any, masks)) else values

    return decode


@np.errstate(all="ignore")
def _unpacked(packed: NDArray[Any], scale: float, offset: float) -> NDArray[Any]:
    """A whole number unpacks to no more decimals than the factor and the offset have."""
    values = widen(packed) * scale + offset
    decimals = max(len(f"{Decimal(repr(each)):f}".partition(".")[2]) for each in (scale, offset))
    return values if decimals > _MOST_DECIMALS else np.where(packed % 1 == 0, values.round(decimals), values)


def _numbers(attributes: Mapping[str, Any], *names: str) -> NDArray[Any]:
    """The first of these attributes."""
    return next(map(_as_numbers, _attributes(attributes, *names)), np.zeros(0))


def _as_numbers(values: NDArray[Any]) -> NDArray[Any]:
    """Raises ValueError for text that spells no numbers."""
    if values.dtype.kind in "iuf":
        return values.astype(values.dtype.newbyteorder("="))
    return np.array(" ".join(values.astype(str)).replace(",", " ").split(), np.float64)
