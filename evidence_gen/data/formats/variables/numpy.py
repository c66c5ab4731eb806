"""NumPy's `.npy` and `.npz` files, which NumPy reads whole."""

import zipfile
from functools import partial
from typing import IO

from numpy.lib.format import read_array

from evidence_gen import limits
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats import check_unpacked
from evidence_gen.data.formats.variables import Variables, preview_variables, read_variables
from evidence_gen.data.formats.variables.variable import Unreadable, Variable
from evidence_gen.data.typed import damaged

_TOO_LARGE = "Split it, or save it as HDF5, which has no such limit."
_PICKLED = "holds pickled Python objects, which could run code and are never loaded"


def _variable(name: str, stream: IO[bytes]) -> Variable | Unreadable:
    try:
        values = read_array(stream, allow_pickle=False)
    except ValueError as error:
        if "Object arrays" not in str(error):
            raise
        return Unreadable(name or "the array", _PICKLED)
    if stream.read(1):
        raise damaged("NumPy", "its size is not that of one array")
    return Variable(name, values)


def _contents(file: OpenFile) -> tuple[str, Variables]:
    if file.peek(0, 2) != b"PK":
        check_unpacked(file.size, limits.NUMPY_BYTES, _TOO_LARGE)
        return "NumPy", [_variable("", file.open_for_seeking())]
    archive = zipfile.ZipFile(file.open_for_seeking())
    members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
    check_unpacked(sum(each.file_size for each in members), limits.NUMPY_BYTES, _TOO_LARGE)
    return "NumPy archive", [_variable(each.filename.removesuffix(".npy"), archive.open(each)) for each in members]


read = partial(read_variables, _contents)
preview = partial(preview_variables, _contents)
