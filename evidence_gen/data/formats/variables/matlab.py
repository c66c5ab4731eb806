"""MATLAB's format 5, which `-v6` and `-v7` write and SciPy reads whole. A struct's field is `a.b`."""

import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.io.matlab import MatlabFunction, MatlabOpaque, loadmat

from evidence_gen import limits
from evidence_gen.data.base import Fault, damaged
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats import check_unpacked
from evidence_gen.data.formats.variables.variable import RATE_KEYS, UNIT_KEYS, Unreadable, Variable, Variables, folded
from evidence_gen.data.numbers import cell_text

OBJECT = "is a MATLAB object, such as a table, a string or a sparse matrix"
OBJECT_REMEDY = "Save plain arrays, as `table2struct(t, 'ToScalar', true)`, `cellstr` and `full` give them."
MIXED_CELLS = "holds cells that are not each one number or one text"
LOGICAL = {0: "false", 1: "true"}

_MATRIX, _COMPRESSED = 14, 15  # types of data elements
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_WITH_ARRAYS = {1, 2, 3, 16, 17}  # the classes of cells, structs, objects and functions
_IS_LOGICAL = 0x200  # among an array's flags
_HEADER_BYTES = 128  # the last four give the version and the byte order
_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {b"\x00\x01IM": "little", b"\x01\x00MI": "big"}
_TAG_BYTES = 8  # an element's type and size


def as_channels(variables: Variables) -> Variables:
    """Flight recordings have a struct for each parameter, in which `Units` and `Rate` describe `data`."""
    arrays = [each for each in variables if isinstance(each, Variable)]
    single = {_struct_and_field(each.name): each for each in arrays if set(each.shape) == {1}}

    def stated(struct: str, fields: tuple[str, ...], kinds: str) -> Any:
        found = (single.get((struct, folded(field))) for field in fields)
        return next((each.rows(0, 1).item() for each in found if each and each.stored.dtype.kind in kinds), None)

    channels: list[Variable | Unreadable] = []
    for each in variables:
        struct, field = _struct_and_field(each.name)
        if struct and field in ("data", "value", "values") and isinstance(each, Variable):
            unit, rate = stated(struct, UNIT_KEYS, "U"), stated(struct, RATE_KEYS, "iuf")
            channels.append(replace(each, unit=unit or "", rate=rate or 0))
        else:
            channels.append(each)
    return channels


def _struct_and_field(name: str) -> tuple[str, str]:
    struct, _, field = name.rpartition(".")
    return struct, folded(field)


def contents(file: OpenFile) -> Variables:
    order = _BYTE_ORDERS.get(file.peek(_HEADER_BYTES - 4, 4))
    if order is None:
        raise Fault("the file is truncated or damaged, or older than MATLAB 5", "Save it again with `-v7` or `-v7.3`.")
    has_logicals = _check(file, order)
    variables = _load(file, mat_dtype=False)
    if has_logicals:  # SciPy tells them from bytes only in a mode that also drops the imaginary parts of numbers
        with warnings.catch_warnings(action="ignore"):
            pairs = zip(variables, _load(file, mat_dtype=True), strict=True)
        variables = [typed if isinstance(typed, Variable) and typed.names else plain for plain, typed in pairs]
    return as_channels(variables)


def _load(file: OpenFile, mat_dtype: bool) -> Variables:
    loaded = loadmat(file.open_for_seeking(), mat_dtype=mat_dtype)
    return [each for name, value in loaded.items() if name[:2] != "__" for each in _variables(name, value)]


def _check(file: OpenFile, order: Literal["little", "big"]) -> bool:
    """Measures and checks each variable before SciPy lays it out in memory. Returns whether any array is logical."""
    place, unpacked, limit, flags = _HEADER_BYTES, 0, limits.MATLAB_BYTES, 0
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
        flags |= _check_elements(memoryview(element), order, True)
    return bool(flags & _IS_LOGICAL)


def _check_elements(data: memoryview, order: Literal["little", "big"], arrays_allowed: bool) -> int:
    """SciPy 1.17 crashes on an element of a type that it does not expect. Returns the flags of all arrays together."""
    place = flags = 0
    while place < len(data):
        kind, size = (int.from_bytes(data[at : at + 4], order) for at in (place, place + 4))
        if kind >> 16:  # a small element has its size in the type's upper half, and its value in place of the size
            kind, size = kind & 0xFFFF, 0
        content = data[place + _TAG_BYTES : place + _TAG_BYTES + size]
        if kind == _MATRIX and arrays_allowed:
            own = int.from_bytes(content[_TAG_BYTES : _TAG_BYTES + 4], order)  # the lowest byte is the class
            flags |= own | _check_elements(content, order, (own & 0xFF) in _WITH_ARRAYS)
        elif kind not in _PLAIN:
            raise damaged("MATLAB", "an element has an unknown type")
        place += _TAG_BYTES + size + -size % 8
    return flags


def _variables(name: str, value: Any) -> Iterator[Variable | Unreadable]:
    if not isinstance(value, np.ndarray) or isinstance(value, MatlabOpaque | MatlabFunction):
        yield Unreadable("a variable" if name == "None" else name, OBJECT, OBJECT_REMEDY)
    elif value.dtype.names:
        for field in value.dtype.names:
            yield from _variables(f"{name}.{field}", value[field].item() if value.size == 1 else value[field])
    elif value.dtype.hasobject:
        yield _cells(name, value)
    elif value.dtype.kind == "b":
        yield Variable(name, value.view(np.uint8), names=LOGICAL)
    else:  # the rows of a matrix of characters are padded with spaces
        yield Variable(name, np.char.rstrip(value, " ") if value.dtype.kind == "U" else value)


def _cells(name: str, cells: NDArray[Any]) -> Variable | Unreadable:
    """A cell array, or one field of an array of structs, as text."""
    if not all(isinstance(cell, np.ndarray) and cell.size <= 1 and cell.dtype.kind in "biufU" for cell in cells.flat):
        return Unreadable(name, MIXED_CELLS)
    texts = [cell_text(cell.flat[0]) if cell.size else None for cell in cells.flat]
    return Variable(name, np.array(texts, object).reshape(cells.shape))
