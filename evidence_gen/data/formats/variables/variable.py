"""One named array of a file, and its values as an Arrow column."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Fault, shown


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

    `decode` turns a block of stored values into what they mean, as in unpacking numbers or naming codes.
    """

    name: str
    stored: Any  # an array of NumPy or h5py
    transposed: bool = False  # the variable's rows are the stored columns
    chunk: tuple[int, ...] = (1,)  # the stored shape that is unpacked at once
    unit: str = ""
    decode: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape[::-1] if self.transposed else self.stored.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the decoded values."""
        return self.decode(np.empty(0, self.stored.dtype)).dtype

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

    def blocks(self, step: int) -> Iterator[NDArray[Any]]:
        """All values, `step` rows at a time."""
        for start in range(0, self.shape[0], step):
            rows = slice(start, start + step)
            by_columns = self.transposed and len(self.shape) > 1
            yield self.decode(self.stored[:, rows].T if by_columns else self.stored[rows])

    def to_arrow(self, values: NDArray[Any]) -> pa.Array:
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if values.dtype.kind in "SUO":
            try:
                return from_texts(cell.decode() if isinstance(cell, bytes) else cell for cell in values.tolist())
            except UnicodeError:
                raise Fault(f"{shown(self.name)} holds text that is not UTF-8", "Save it again as UTF-8.") from None
        if values.dtype.kind in "mM":
            return pa.array(values.astype(_time_type(values.dtype)))
        return from_numpy(values)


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
