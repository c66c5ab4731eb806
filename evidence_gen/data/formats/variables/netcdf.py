"""netCDF files, classic and 4, through netCDF4.

Its C library takes some paths for URLs, and reads zeros past the end of a file that it opens by its path. So it is
given only the file's bytes. It also follows links, so `hdf5` looks through a netCDF 4 file first.
"""

import mmap
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import h5py  # noqa: F401 (first, or it would load the filters that netCDF4 brings for its own copy of HDF5)
import netCDF4
import numpy as np
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.data.base import damaged
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats import check_unpacked
from evidence_gen.data.formats.variables.variable import Unreadable, Variable, Variables, described

_LOCK = threading.Lock()  # the C library is not safe on threads
_HEADER_STEP = 8192  # the library reads a classic header in steps of at most this many bytes, or one attribute


class _Values:
    """A variable as it is stored. In a matrix of characters, each row is one text."""

    def __init__(self, variable: Any, memory: Any) -> None:
        self._variable, self._memory = variable, memory
        self.shape, self.dtype = variable.shape, np.dtype(object if variable.dtype is str else variable.dtype)
        if self.dtype.kind == "S" and len(self.shape) == 2:
            self.shape, self.dtype = self.shape[:1], np.dtype(f"S{self.shape[1]}")

    def __getitem__(self, index: Any) -> NDArray[Any]:
        with _LOCK:
            values: NDArray[Any] = self._variable[index]
        with suppress(AttributeError):  # the pages of a mapped file are let go, which keeps memory flat
            self._memory.madvise(mmap.MADV_DONTNEED)
        return np.char.rstrip(values.view(self.dtype)[:, 0]) if values.ndim > len(self.shape) else values


def contents(file: OpenFile) -> Variables:
    """The arrays of numbers, texts and enumerations."""
    memory = _in_memory(file)
    with _LOCK, warnings.catch_warnings(action="ignore"):  # of each type that the library passes over
        try:
            root = netCDF4.Dataset("memory", memory=memory)
        except PermissionError:  # the last step through the header has passed the end of a file with few values
            memory = bytearray(memory) + bytes(min(file.size, limits.NETCDF_BYTES) + _HEADER_STEP)
            root = netCDF4.Dataset("memory", memory=memory)
        file.stack.callback(_close, root)
        root.set_auto_maskandscale(False)
        root.set_auto_chartostring(False)
        if isinstance(memory, bytearray):
            before = _last_values(root)
            np.frombuffer(memory, np.uint8)[file.size :] = 1
            if _last_values(root) != before:
                raise damaged("netCDF", "it ends within a variable")
        return list(_variables(root, "", memory))


def _in_memory(file: OpenFile) -> Any:
    with suppress(OSError):  # a file in a bucket cannot be mapped
        return mmap.mmap(file.open_for_seeking().fileno(), 0, access=mmap.ACCESS_READ)
    check_unpacked(file.size, limits.NETCDF_BYTES, "Copy it to a disk, or convert it with `nccopy -k nc4`.")
    return file.peek(0, file.size)


def _close(root: Any) -> None:
    with _LOCK:
        root.close()


def _last_values(root: Any) -> list[bytes]:
    return [each[(-1,) * each.ndim].tobytes() for each in root.variables.values() if each.size]


def _variables(group: Any, prefix: str, memory: Any) -> Iterator[Variable | Unreadable]:
    for name, each in group.variables.items():
        if each.dtype is str or not isinstance(each.datatype, netCDF4.CompoundType | netCDF4.VLType):
            stored, chunk = _Values(each, memory), tuple(each.chunking()) if isinstance(each.chunking(), list) else (1,)
            names = {code: text for text, code in getattr(each.datatype, "enum_dict", {}).items()}
            variable = Variable(prefix + name, stored, chunk=chunk, dimensions=each.dimensions or ("",), names=names)
            yield described(variable, each.__dict__, _default_fill(each, stored.dtype, names))
    for name, inner in group.groups.items():
        yield from _variables(inner, f"{prefix}{name}/", memory)


def _default_fill(variable: Any, dtype: np.dtype[Any], names: Mapping[int, str]) -> Any:
    """None where it marks nothing. A byte that is neither filled nor named may take every value."""
    fill = netCDF4.default_fillvals.get(dtype.str[1:])
    is_free_byte = dtype.itemsize == 1 and not names and variable.get_fill_value() is None
    return None if is_free_byte or fill in names or "_FillValue" in variable.ncattrs() else fill
