"""MATLAB 7.3 files: HDF5 in which each array is transposed, and has its class as an attribute."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables.hdf5 import obstacle, walk
from evidence_gen.data.formats.variables.matlab import LOGICAL, MIXED_CELLS, OBJECT, OBJECT_REMEDY, as_channels
from evidence_gen.data.formats.variables.variable import Unreadable, Variable, Variables, text_under
from evidence_gen.data.numbers import cell_text

_NUMBERS = {"double", "single", "logical", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}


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
    single = value.stored[:].flat[0]
    return value.names.get(single) or cell_text(single)


def _variable(name: str, item: Any) -> Variable | Unreadable:
    kind = text_under(item.attrs, "matlab_class")
    if not hasattr(item, "shape") or kind not in {*_NUMBERS, "char", "cell", ""}:
        return Unreadable(name, OBJECT, OBJECT_REMEDY)
    if refused := obstacle(name, item):
        return refused
    if "MATLAB_empty" in item.attrs:  # it holds its shape in place of values
        return Variable(name, np.empty(0))
    if item.dtype.hasobject:  # references
        return Variable(name, item, transposed=True, decode=partial(_cell_texts, name, item.file))
    if kind == "char" and item.ndim == 2 and 4 * item.size <= limits.MATLAB_BYTES:
        texts = [row.tobytes().decode("utf-16-le", "surrogatepass") for row in item[:].T.astype("<u2")]
        return Variable(name, np.array([text.rstrip(" ") for text in texts], str))
    if kind == "char" or item.dtype.kind not in "biuf":
        return Unreadable(name, "holds neither real numbers nor texts of a size that fits in memory")
    return Variable(name, item, transposed=True, chunk=item.chunks or (1,), names=LOGICAL if kind == "logical" else {})


def _is_struct(name: str, group: Any) -> bool:
    return not name.startswith("#") and text_under(group.attrs, "matlab_class") == "struct"


def contents(file: OpenFile) -> Variables:
    variables = [each if isinstance(each, Unreadable) else _variable(*each) for each in walk(file, ".", _is_struct)]
    return as_channels([each for each in variables if not each.name.startswith("#")])  # MATLAB's own
