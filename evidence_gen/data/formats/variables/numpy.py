"""NumPy's `.npy` and `.npz` files. NumPy reads each array's header; its values follow, and are read in blocks.

`np.load` is not used, because it holds a whole array of an archive or a stream in memory.
"""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables import Contents, preview_variables, read_variables
from evidence_gen.data.formats.variables.variable import Unreadable, Variable
from evidence_gen.data.names import check_width
from evidence_gen.data.typed import damaged, intact

_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, SyntaxError, TypeError, tokenize.TokenError)
_intact = partial(intact, "NumPy", *_ERRORS)
_PICKLED = "holds pickled Python objects, which could run code and are never loaded"
_MOST_STREAMS = 256  # of one array


class _Values:
    """An array in C order, from a stream that is only opened once it is read."""

    def __init__(
        self, open_stream: Callable[[], IO[bytes]], start: int, shape: tuple[int, ...], dtype: np.dtype[Any]
    ) -> None:
        self.shape, self.dtype = shape, dtype
        self._open, self._start = open_stream, start
        self._streams: dict[int, IO[bytes]] = {}

    def __getitem__(self, index: slice | tuple[slice, slice]) -> NDArray[Any]:
        """`[a:b]` or `[:, a:b]`."""
        width = math.prod(self.shape[1:])
        if isinstance(index, slice):
            rows = range(self.shape[0])[index]
            return self._read(0, rows.start * width, len(rows) * width).reshape(len(rows), *self.shape[1:])
        part = range(width)[index[1]]
        return np.stack([self._read(row, row * width + part.start, len(part)) for row in range(self.shape[0])])

    def _read(self, row: int, first: int, count: int) -> NDArray[Any]:
        """Each stored row has a stream of its own, since going back in a packed one means starting again."""
        if (lane := row % _MOST_STREAMS) not in self._streams:
            self._streams[lane] = self._open()
        stream = self._streams[lane]
        stream.seek(self._start + first * self.dtype.itemsize)
        return np.frombuffer(stream.read(count * self.dtype.itemsize), self.dtype, count)


def _variable(name: str, open_stream: Callable[[], IO[bytes]], size: int) -> Variable | Unreadable:
    stream = open_stream()
    stream.seek(0)
    version = npy.read_magic(stream)
    if version not in ((1, 0), (2, 0)):
        return Unreadable(name or "the array", "has names of fields that are not Latin-1", "Rename them.")
    read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
    shape, fortran_order, dtype = read_header(stream)
    if dtype.hasobject:
        return Unreadable(name or "the array", _PICKLED)
    if min(shape, default=0) < 0 or not dtype.itemsize or stream.tell() + math.prod(shape) * dtype.itemsize != size:
        raise damaged("NumPy", f"its size is not that of one array of shape {shape}")
    stored = _Values(open_stream, stream.tell(), shape[::-1] if fortran_order else shape, dtype)
    return Variable(name, stored, transposed=fortran_order)


def _contents(file: OpenFile) -> Contents:
    stream = file.open_for_seeking()
    with _intact():
        if file.peek(0, 2) != b"PK":
            return Contents("NumPy", [_variable("", lambda: stream, file.size)], _intact)
        archive = zipfile.ZipFile(stream)
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_width(len(members), None)
        variables = [
            _variable(member.filename.removesuffix(".npy"), partial(archive.open, member), member.file_size)
            for member in members
        ]
    return Contents("NumPy archive", variables, _intact)


read = partial(read_variables, _contents)
preview = partial(preview_variables, _contents)
