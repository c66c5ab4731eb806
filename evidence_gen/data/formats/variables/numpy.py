"""NumPy's `.npy` and `.npz` files, which NumPy reads whole."""

import tokenize
import zipfile
import zlib
from functools import partial
from typing import IO

from numpy.lib.format import read_array

from evidence_gen import limits
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables import Contents, preview_variables, read_variables
from evidence_gen.data.formats.variables.variable import Unreadable, Variable, check_unpacked
from evidence_gen.data.typed import damaged, intact

_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, SyntaxError, TypeError, tokenize.TokenError)
_intact = partial(intact, "NumPy", MemoryError, *_ERRORS)  # a damaged header can ask for any size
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


def _contents(file: OpenFile) -> Contents:
    with _intact():
        if file.peek(0, 2) != b"PK":
            check_unpacked(file.size, limits.NUMPY_BYTES)
            return Contents("NumPy", [_variable("", file.open_for_seeking())], _intact)
        archive = zipfile.ZipFile(file.open_for_seeking())
        members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
        check_unpacked(sum(each.file_size for each in members), limits.NUMPY_BYTES)
        variables = [_variable(each.filename.removesuffix(".npy"), archive.open(each)) for each in members]
    return Contents("NumPy archive", variables, _intact)


read = partial(read_variables, _contents)
preview = partial(preview_variables, _contents)
