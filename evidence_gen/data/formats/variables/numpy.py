"""NumPy's `.npy` and `.npz` files. NumPy reads each array's header, and the values after it are read in blocks."""

import math
import zipfile
from collections.abc import Callable
from functools import cache, partial
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from evidence_gen.data.base import damaged
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables.variable import Unreadable, Variable, Variables

_MOST_STREAMS = 256  # of one array


class _Values:
    """An array in C order, which gives `[a:b]` and `[:, a:b]`."""

    def __init__(self, opener: Callable[[], IO[bytes]], start: int, shape: tuple[int, ...], dtype: Any) -> None:
        self.shape, self.dtype, self._start = shape, dtype, start
        self._stream = cache(lambda lane: opener())

    def __getitem__(self, index: slice | tuple[slice, slice]) -> NDArray[Any]:
        width = math.prod(self.shape[1:])
        if isinstance(index, slice):
            rows = range(self.shape[0])[index]
            return self._read(0, rows.start * width, len(rows) * width).reshape(len(rows), *self.shape[1:])
        part = range(width)[index[1]]
        return np.stack([self._read(row, row * width + part.start, len(part)) for row in range(self.shape[0])])

    def _read(self, row: int, first: int, count: int) -> NDArray[Any]:
        """Each stored row has a stream of its own, since going back in a packed one means starting again."""
        stream = self._stream(row % _MOST_STREAMS)
        stream.seek(self._start + first * self.dtype.itemsize)
        return np.frombuffer(stream.read(count * self.dtype.itemsize), self.dtype, count)


def _variable(name: str, opener: Callable[[], IO[bytes]], size: int) -> Variable | Unreadable:
    label, version = name or "the array", npy.read_magic(stream := opener())
    if version not in ((1, 0), (2, 0)):
        return Unreadable(label, "has names of fields that are not Latin-1", "Rename them.")
    shape, by_columns, dtype = (npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        return Unreadable(label, "holds pickled Python objects, which could run code and are never loaded")
    if min(shape, default=0) < 0 or not dtype.itemsize or stream.tell() + math.prod(shape) * dtype.itemsize != size:
        raise damaged("NumPy", "its size is not that of one array")
    return Variable(name, _Values(opener, stream.tell(), shape[::-1] if by_columns else shape, dtype), by_columns)


def contents(file: OpenFile) -> Variables:
    stream = file.open_for_seeking()
    if file.peek(0, 2) != b"PK":
        return [_variable("", lambda: stream, file.size)]
    file.format = "NumPy archive"
    archive = zipfile.ZipFile(stream)
    members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
    return [_variable(each.filename[:-4], partial(archive.open, each), each.file_size) for each in members]
