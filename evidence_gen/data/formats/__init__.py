"""The table of formats. A new format is a module here, and a line in `FORMATS`.

The module has `read(file, wanted, csv) -> Reader` and `preview(file, csv) -> Preview`, where `file` is an `OpenFile`,
or a `Text` for a text format. It is imported only once a file needs it.
"""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePosixPath
from types import ModuleType

from evidence_gen.data.base import Fault
from evidence_gen.data.files import OpenFile
from evidence_gen.data.text import Text
from evidence_gen.project.model import Csv


@dataclass(frozen=True)
class Format:
    module: str
    title: str
    start: bytes  # a regular expression for the first bytes; of a text format, once unpacked and decoded
    suffixes: tuple[str, ...]
    text: bool = False
    sidecar: bool = False  # often lies beside tables, with other things in it

    def load(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module}")


FORMATS = (
    Format("arrow", "Parquet", rb"PAR[1E][\x00-\x08\x0e-\x1f]", (".parquet", ".pq")),
    Format("arrow", "Arrow", rb"ARROW1\0|\xff\xff\xff\xff", (".arrow", ".feather")),
    Format("variables", "NumPy", rb"\x93NUMPY|PK\x03\x04.{26}[^\0]+?\.npy", (".npy", ".npz"), sidecar=True),
    Format("variables", "MATLAB 7.3", rb"MATLAB \d\.\d MAT-file.{105}(\0\x02IM|\x02\0MI)", (), sidecar=True),
    Format("variables", "MATLAB 5", rb"MATLAB \d\.\d MAT-file", (".mat",), sidecar=True),
    Format("variables", "HDF5", rb"(.{512}|.{1024}|.{2048})?\x89HDF\r\n", (".h5", ".hdf5", ".nc"), sidecar=True),
    Format("variables", "netCDF", rb"CDF[\x01\x02\x05]", (), sidecar=True),
    Format("xlsx", "xlsx", rb"PK\x03\x04", (".xlsx",)),
    Format("json", "JSON Lines", rb'\s*\{\s*("[^"\n]*"\s*:|\}\s*\n)', (".jsonl", ".ndjson"), text=True),
    Format("json", "JSON", rb'\s*\[\s*(\{\s*["}]|\[|\]\s*$)', (".json",), text=True, sidecar=True),
    Format("csv", "CSV", rb"", (".csv", ".tsv", ".txt", ".dat"), text=True),  # last, as it takes any text
)
_BINARY = [kind for kind in FORMATS if not kind.text]
_TEXT = {suffix for kind in FORMATS if kind.text for suffix in kind.suffixes}
_START_BYTES = 4096

# Files that are often taken for readable tables: a regular expression for the first bytes, what it is, and the remedy.
_REFUSED = (
    (rb".{257}ustar[\0 ]", "a tar archive", "Unpack it, and name the files in it."),
    (rb"\xfd7zXZ", "compressed with xz", "Unpack it, or compress it with gzip, zstd or bz2."),
    (rb"\xd0\xcf\x11\xe0", "an xls or password-protected workbook", "Save it as xlsx, with no password."),
    (rb"\x80[\x02-\x05][\x95}\](c]", "a Python pickle, which could run code and is never loaded", "Export it as CSV."),
    (rb"%PDF-\d|\x89PNG|\xff\xd8\xff", "a PDF document or an image", "Narrow `files` to the tables."),
    (rb"version https://git-lfs", "a Git LFS pointer, not the data itself", "Run `git lfs pull`."),
)


def recognise(file: OpenFile, csv: Csv) -> tuple[ModuleType, OpenFile | Text]:
    """The module of a file's format, and what it reads from.

    The first bytes decide. Failing those the suffix does, so that a damaged Parquet file is not refused as CSV.
    """
    start, path = file.peek(0, _START_BYTES), PurePosixPath(file.name.lower())
    _refuse_known(start)
    if kind := _binary(start) or next((each for each in _BINARY if path.suffix in each.suffixes), None):
        file.format = kind.title
        return kind.load(), file
    text = Text(file, csv.encoding, bool(csv.padded))
    if text.compression:
        if kind := _binary(text.opening):
            raise Fault(f"the file is {kind.title}, compressed with {text.compression}", "Unpack it.")
        _refuse_known(text.opening, f", compressed with {text.compression}")
    opening = text.opening[text.start :]
    suffix = next((each for each in reversed(path.suffixes) if each in _TEXT), "")
    texts = (each for each in FORMATS if each.text)
    return next(each for each in texts if suffix in each.suffixes or re.match(each.start, opening)).load(), text


def check_unpacked(size: int, limit: int, remedy: str) -> None:
    """For the formats that are held in memory."""
    if size > limit:
        raise Fault(f"unpacked, the file is larger than the limit of {limit // 2**20:,} MiB", remedy)


def _binary(start: bytes) -> Format | None:
    return next((kind for kind in _BINARY if re.match(kind.start, start[:_START_BYTES], re.DOTALL)), None)


def _refuse_known(start: bytes, detail: str = "") -> None:
    for pattern, what, remedy in _REFUSED:
        if re.match(pattern, start, re.DOTALL):
            raise Fault(f"the file is {what}{detail}", remedy)
