"""MATLAB's format 5, which `-v6` and `-v7` write. SciPy reads it whole."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.io.matlab import MatlabFunction, MatlabOpaque, MatReadError, loadmat

from evidence_gen import limits
from evidence_gen.data.base import Fault
from evidence_gen.data.formats.variables.matlab import HEADER_BYTES, MIXED_CELLS, OBJECT, OBJECT_REMEDY, with_units
from evidence_gen.data.formats.variables.table import Contents
from evidence_gen.data.formats.variables.variable import Unreadable, Variable
from evidence_gen.data.names import check_width
from evidence_gen.data.numbers import cell_text
from evidence_gen.data.open_file import OpenFile
from evidence_gen.data.typed import damaged, intact

_ERRORS = (MatReadError, zlib.error, TypeError, IndexError, RuntimeError, MemoryError, ArithmeticError, NameError)
_intact = partial(intact, "MATLAB", *_ERRORS)
_COMPRESSED = 15  # the type of a data element
_TAG_BYTES = 8  # an element's type and size


def contents(file: OpenFile, order: Literal["little", "big"]) -> Contents:
    with _intact():
        _check_size(file, order)
        loaded = {name: value for name, value in loadmat(file.open_for_seeking()).items() if name[:2] != "__"}
        variables = [each for name, value in loaded.items() for each in _variables(name, value)]
    single = [each for each in variables if isinstance(each, Variable) and each.shape == (1,)]
    return Contents("MATLAB 5", with_units(variables, {each.name: str(each.stored[0]) for each in single}), _intact)


def _check_size(file: OpenFile, order: Literal["little", "big"]) -> None:
    """Each variable starts with its size; a compressed one has its full size in the first bytes that unpack."""
    place, total, count = HEADER_BYTES, 0, 0
    while place < file.size:
        start = file.peek(place, 1024)
        size = unpacked = int.from_bytes(start[4:_TAG_BYTES], order)
        if int.from_bytes(start[:4], order) == _COMPRESSED:
            unpacked = int.from_bytes(zlib.decompressobj().decompress(start[_TAG_BYTES:], _TAG_BYTES)[4:], order)
        place, total = place + _TAG_BYTES + size, total + unpacked
        if place > file.size:
            raise damaged("MATLAB", "it ends within a variable")
        check_width(count := count + 1, None)
        if total > limits.MATLAB_BYTES:
            cause = f"unpacked, the file is larger than the limit of {limits.MATLAB_BYTES // 2**20} MiB"
            raise Fault(cause, "Save it with `-v7.3`, which has no such limit.")


def _variables(name: str, value: Any) -> Iterator[Variable | Unreadable]:
    if not isinstance(value, np.ndarray) or isinstance(value, MatlabOpaque | MatlabFunction):
        yield Unreadable("a variable" if name == "None" else name, OBJECT, OBJECT_REMEDY)
    elif value.dtype.names:
        for field in value.dtype.names:
            yield from _variables(f"{name}.{field}", value[field].item() if value.size == 1 else value[field])
    elif value.dtype.hasobject:
        yield _cells(name, value)
    else:  # the rows of a matrix of characters are padded with spaces
        yield Variable(name, np.char.rstrip(value, " ") if value.dtype.kind == "U" else value)


def _cells(name: str, cells: NDArray[Any]) -> Variable | Unreadable:
    """A cell array, or one field of an array of structs, as text."""
    if not all(isinstance(cell, np.ndarray) and cell.size <= 1 and cell.dtype.kind in "biufU" for cell in cells.flat):
        return Unreadable(name, MIXED_CELLS)
    texts = [cell_text(cell.flat[0]) if cell.size else None for cell in cells.flat]
    return Variable(name, np.array(texts, object).reshape(cells.shape))
