"""MATLAB 7.3 files: HDF5 in which each array is transposed, and has its class as an attribute."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables import Contents, preview_variables, read_variables
from evidence_gen.data.formats.variables.hdf5 import hdf5_intact, obstacle, open_hdf5, text_attribute, walk
from evidence_gen.data.formats.variables.matlab import MIXED_CELLS, OBJECT, OBJECT_REMEDY, with_units
from evidence_gen.data.formats.variables.variable import Unreadable, Variable
from evidence_gen.data.numbers import cell_text

_NUMBERS = {"double", "single", "logical", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}
_LONGEST_TEXT = 2**12  # characters of one row or cell


class _Characters:
    """A matrix of UTF-16 characters, as a vector of texts."""

    dtype = np.dtype(object)

    def __init__(self, dataset: Any) -> None:
        self._dataset, self.shape = dataset, dataset.shape[1:]

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        codes = self._dataset[:, rows].T.astype("<u2")
        return np.array([row.tobytes().decode("utf-16-le").rstrip(" ") for row in codes], object)


def _cell_texts(name: str, root: Any, references: NDArray[Any]) -> NDArray[Any]:
    """A cell array, or one field of an array of structs, as text. Each cell refers to a dataset of its own."""
    return np.array([_cell_text(name, root[each]) for each in references.flat], object).reshape(references.shape)


def _cell_text(name: str, cell: Any) -> str | None:
    if "MATLAB_empty" in cell.attrs:
        return None
    value = _variable(name, cell)
    if isinstance(value, Unreadable):
        raise value.fault()
    if set(value.shape) != {1} or cell.dtype.hasobject:
        raise Unreadable(name, MIXED_CELLS).fault()
    return cell_text(value.stored[:].flat[0])


def _variable(name: str, item: Any) -> Variable | Unreadable:
    kind = text_attribute(item, "matlab_class")
    if not hasattr(item, "shape") or kind not in {*_NUMBERS, "char", "cell", ""}:
        return Unreadable(name, OBJECT, OBJECT_REMEDY)
    if refused := obstacle(name, item):
        return refused
    if "MATLAB_empty" in item.attrs:  # it holds its shape in place of values
        return Variable(name, np.empty(0))
    if item.dtype.hasobject:  # references
        return Variable(name, item, transposed=True, decode=partial(_cell_texts, name, item.file))
    if kind == "char" and item.ndim == 2 and item.shape[0] <= _LONGEST_TEXT:
        return Variable(name, _Characters(item))
    if kind == "char" or item.dtype.kind not in "biuf":
        return Unreadable(name, "holds neither real numbers nor short texts")
    return Variable(name, item, transposed=True, chunk=item.chunks or (1,))


def _is_struct(name: str, group: Any) -> bool:
    return not name.startswith("#") and text_attribute(group, "matlab_class") == "struct"


def _contents(file: OpenFile) -> Contents:
    with hdf5_intact():
        found = walk(open_hdf5(file), ".", _is_struct)
        variables = [each if isinstance(each, Unreadable) else _variable(*each) for each in found]
        variables = [each for each in variables if not each.name.startswith("#")]  # MATLAB's own
        single = [each for each in variables if isinstance(each, Variable) and each.shape == (1,)]
        texts = {each.name: each.stored[:][0] for each in single if isinstance(each.stored, _Characters)}
    return Contents("MATLAB 7.3", with_units(variables, texts), hdf5_intact)


read = partial(read_variables, _contents)
preview = partial(preview_variables, _contents)
