"""One named array of a file, and its values as an Arrow column."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Fault, shown
from evidence_gen.data.numbers import widen

PICKLED = "holds pickled Python objects, which could run code and are never loaded"


class Array(Protocol):
    """Of NumPy's interface, the shape, the type, and slices."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __getitem__(self, index: Any, /) -> Any: ...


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
    name: str
    stored: Array
    transposed: bool = False  # the writer's rows are the stored columns
    chunk: tuple[int, ...] = ()  # the shape that is unpacked at once
    unit: str = ""
    missing: tuple[float, ...] = ()  # stored values
    packing: Mapping[str, float] = field(default_factory=dict)  # `scale_factor` and `add_offset`, as in netCDF

    @property
    def shape(self) -> tuple[int, ...]:
        """As the writer saw it."""
        return self.stored.shape[::-1] if self.transposed else self.stored.shape

    @property
    def is_vector(self) -> bool:
        """A single row or column of a matrix is one too."""
        return len(self.shape) == 1 or (len(self.shape) == 2 and 1 in self.shape)

    @property
    def vector_axis(self) -> int:
        """The stored axis along which a vector runs."""
        return 1 if len(self.shape) == 2 and self.stored.shape[0] == 1 else 0

    def row_bytes(self, axis: int) -> int:
        others = self.stored.shape[:axis] + self.stored.shape[axis + 1 :]
        return max(math.prod(others) * self.stored.dtype.itemsize, 1)

    def blocks(self, axis: int, step: int) -> Iterator[NDArray[Any]]:
        """All values, with one row for each place along a stored axis."""
        for start in range(0, self.stored.shape[axis], step):
            rows = slice(start, start + step)
            yield np.asarray(self.stored[:, rows]).T if axis else np.asarray(self.stored[rows])

    def to_arrow(self, values: NDArray[Any]) -> pa.Array:
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if values.dtype.kind in "SUO":
            try:
                return from_texts(cell.decode() if isinstance(cell, bytes) else cell for cell in values.tolist())
            except UnicodeError:
                raise Fault(f"{shown(self.name)} holds text that is not UTF-8", "Save it again as UTF-8.") from None
        if values.dtype.kind in "mM":
            return pa.array(values.astype(_time_type(values.dtype)))
        if not (self.missing or self.packing):
            return from_numpy(values)
        numbers = np.where(np.isin(values, self.missing), np.nan, widen(values))
        return from_numpy(numbers * self.packing.get("scale_factor", 1) + self.packing.get("add_offset", 0))


def arrow_type(dtype: np.dtype[Any]) -> pa.DataType | None:
    """None for what no column can hold. Objects are text: a format lets no others through."""
    if dtype.kind in "SUO":
        return pa.string()
    if dtype.kind == "m" and np.datetime_data(dtype)[0] in ("Y", "M", "generic"):
        return None
    if dtype.kind in "mM":
        return pa.from_numpy_dtype(_time_type(dtype))
    return pa.from_numpy_dtype(dtype.newbyteorder("=")) if dtype.kind in "biuf" and dtype.itemsize <= 8 else None


def _time_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The nearest that Arrow has."""
    unit, _ = np.datetime_data(dtype)
    nearest = unit if unit in ("ms", "us", "ns") else "ns" if unit in ("ps", "fs", "as") else "s"
    return np.dtype(f"{dtype.kind}8[{nearest}]")
