"""MATLAB's format 5, which `-v6` and `-v7` write and SciPy reads whole. A struct's field is `a.b`."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.io.matlab import MatlabFunction, MatlabOpaque, MatReadError, loadmat

from evidence_gen import limits
from evidence_gen.data.base import Fault
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats import check_unpacked
from evidence_gen.data.formats.variables import Variables, preview_variables, read_variables
from evidence_gen.data.formats.variables.variable import Unreadable, Variable
from evidence_gen.data.numbers import cell_text
from evidence_gen.data.typed import damaged

OBJECT = "is a MATLAB object, such as a table, a string or a sparse matrix"
OBJECT_REMEDY = "Save plain arrays, as `table2struct(t, 'ToScalar', true)`, `cellstr` and `full` give them."
MIXED_CELLS = "holds cells that are not each one number or one text"

_MATRIX, _COMPRESSED = 14, 15  # types of data elements
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_WITH_ARRAYS = {1, 2, 3, 16, 17}  # the classes of cells, structs, objects and functions
_HEADER_BYTES = 128  # the last four give the version and the byte order
_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {b"\x00\x01IM": "little", b"\x01\x00MI": "big"}
_TAG_BYTES = 8  # an element's type and size


def with_units(variables: Variables) -> Variables:
    """Flight recordings have a struct for each parameter, in which the text `Units` gives the unit of `data`."""
    single = (each for each in variables if isinstance(each, Variable) and each.shape == (1,))
    units = {each.name.lower(): str(each.stored[0]) for each in single if each.stored.dtype.kind == "U"}
    found = []
    for each in variables:
        struct, _, field = each.name.lower().rpartition(".")
        unit = units.get(f"{struct}.units") or units.get(f"{struct}.unit") or ""
        is_signal = field in ("data", "value", "values")
        found.append(replace(each, unit=unit) if is_signal and isinstance(each, Variable) else each)
    return found


def _contents(file: OpenFile) -> tuple[str, Variables]:
    order = _BYTE_ORDERS.get(file.peek(_HEADER_BYTES - 4, 4))
    if order is None:
        raise Fault("the file is truncated or damaged, or older than MATLAB 5", "Save it again with `-v7` or `-v7.3`.")
    _check(file, order)
    try:
        loaded = {name: value for name, value in loadmat(file.open_for_seeking()).items() if name[:2] != "__"}
    except MatReadError:
        raise damaged("MATLAB", "it cannot be decoded") from None
    return "MATLAB 5", with_units([each for name, value in loaded.items() for each in _variables(name, value)])


def _check(file: OpenFile, order: Literal["little", "big"]) -> None:
    """Measures each variable unpacked, and checks its elements, before SciPy lays them out in memory."""
    place, unpacked, limit = _HEADER_BYTES, 0, limits.MATLAB_BYTES
    while place < file.size:
        tag = file.peek(place, _TAG_BYTES)
        size = _TAG_BYTES + int.from_bytes(tag[4:], order)
        if place + size > file.size:
            raise damaged("MATLAB", "it ends within a variable")
        element = file.peek(place, min(size, limit + 1))
        if int.from_bytes(tag[:4], order) == _COMPRESSED:
            element = zlib.decompressobj().decompress(memoryview(element)[_TAG_BYTES:], limit + 1)
        place, unpacked = place + size, unpacked + max(size, len(element))
        check_unpacked(unpacked, limit, "Save it with `-v7.3`, which has no such limit.")
        _check_elements(memoryview(element), order, True)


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


read = partial(read_variables, _contents)
preview = partial(preview_variables, _contents)
