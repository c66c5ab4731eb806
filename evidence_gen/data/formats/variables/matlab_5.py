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
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables.matlab import HEADER_BYTES, MIXED_CELLS, OBJECT, OBJECT_REMEDY, with_units
from evidence_gen.data.formats.variables.table import Contents
from evidence_gen.data.formats.variables.variable import Unreadable, Variable
from evidence_gen.data.names import check_width
from evidence_gen.data.numbers import cell_text
from evidence_gen.data.typed import damaged, intact

_ERRORS = (MatReadError, zlib.error, TypeError, IndexError, RuntimeError, MemoryError, ArithmeticError, NameError)
_intact = partial(intact, "MATLAB", *_ERRORS)
_MATRIX, _COMPRESSED = 14, 15  # types of data elements
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_WITH_ARRAYS = {1, 2, 3, 16, 17}  # the classes of cells, structs, objects and functions
_TAG_BYTES = 8  # an element's type and size


def contents(file: OpenFile, order: Literal["little", "big"]) -> Contents:
    with _intact():
        _check(file, order)
        loaded = {name: value for name, value in loadmat(file.open_for_seeking()).items() if name[:2] != "__"}
        variables = [each for name, value in loaded.items() for each in _variables(name, value)]
    single = [each for each in variables if isinstance(each, Variable) and each.shape == (1,)]
    return Contents("MATLAB 5", with_units(variables, {each.name: str(each.stored[0]) for each in single}), _intact)


def _check(file: OpenFile, order: Literal["little", "big"]) -> None:
    """Measures each variable unpacked, and checks its elements, before SciPy lays them out in memory."""
    place, room, count = HEADER_BYTES, limits.MATLAB_BYTES, 0
    while place < file.size:
        tag = file.peek(place, _TAG_BYTES)
        size = _TAG_BYTES + int.from_bytes(tag[4:], order)
        if place + size > file.size:
            raise damaged("MATLAB", "it ends within a variable")
        check_width(count := count + 1, None)
        _check_room(size, room)
        element = file.peek(place, size)
        if int.from_bytes(tag[:4], order) == _COMPRESSED:
            packed = memoryview(element)[_TAG_BYTES:]
            inner_tag = zlib.decompressobj().decompress(packed[:1024], _TAG_BYTES)
            declared = _TAG_BYTES + int.from_bytes(inner_tag[4:], order)
            _check_room(declared, room)
            element = zlib.decompressobj().decompress(packed, declared + 1)
        _check_elements(memoryview(element), order, True)
        place, room = place + size, room - len(element)


def _check_room(size: int, room: int) -> None:
    if size > room:
        cause = f"unpacked, the file is larger than the limit of {limits.MATLAB_BYTES // 2**20} MiB"
        raise Fault(cause, "Save it with `-v7.3`, which has no such limit.")


def _check_elements(data: memoryview, order: Literal["little", "big"], arrays_allowed: bool) -> None:
    """SciPy 1.17 crashes on an element of a type that it does not expect."""
    place = 0
    while place < len(data):
        kind, size = (int.from_bytes(data[at : at + 4], order) for at in (place, place + 4))
        if kind >> 16:  # a small element has its size in the type's upper half, and its value in place of the size
            kind, size = kind & 0xFFFF, 0
        content = data[place + _TAG_BYTES : place + _TAG_BYTES + size]
        if kind == _MATRIX and arrays_allowed:
            array_class = int.from_bytes(content[_TAG_BYTES : _TAG_BYTES + 4], order) & 0xFF
            _check_elements(content, order, array_class in _WITH_ARRAYS)
        elif kind not in _PLAIN:
            raise damaged("MATLAB", "an element has an unknown type")
        place += _TAG_BYTES + size + -size % 8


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
