"""One named array of a file, and its values as an Arrow column."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.numbers import cell_text


@contextmanager
def needing(library: str) -> Iterator[None]:
    """Around the import of a library that is an extra."""
    try:
        yield
    except ImportError:
        remedy = "In evidence-gen's folder, run `pip install '.[hdf5]'`."
        raise Fault(f"reading this kind of file needs {library}", remedy) from None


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
    decode: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray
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
