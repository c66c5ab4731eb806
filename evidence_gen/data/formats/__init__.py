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
from evidence_gen.data.formats.binary import known_kind, unknown_kind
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
    Format("parquet", "Parquet", rb"PAR[1E][\x00-\x08\x0e-\x1f]", (".parquet", ".pq")),
    Format("arrow", "Arrow", rb"ARROW1\0|\xff\xff\xff\xff", (".arrow", ".feather")),
    Format("variables.numpy", "NumPy", rb"\x93NUMPY|PK\x03\x04.{26}[^\0]+?\.npy", (".npy", ".npz"), sidecar=True),
    Format("variables.matlab_7", "MATLAB", rb"MATLAB \d\.\d MAT-file.{105}(\0\x02IM|\x02\0MI)", (), sidecar=True),
    Format("variables.matlab", "MATLAB", rb"MATLAB \d\.\d MAT-file", (".mat",), sidecar=True),
    Format("variables.hdf5", "HDF5", rb"(.{512}|.{1024}|.{2048})?\x89HDF\r\n", (".h5", ".hdf5", ".nc"), sidecar=True),
    Format("xlsx", "xlsx", rb"PK\x03\x04", (".xlsx",)),
    Format("json", "JSON Lines", rb'\s*\{\s*("[^"\n]*"\s*:|\}\s*\n)', (".jsonl", ".ndjson"), text=True),
    Format("json", "JSON", rb'\s*\[\s*(\{\s*["}]|\[|\]\s*$)', (".json",), text=True, sidecar=True),
    Format("csv", "CSV", rb"", (".csv", ".tsv", ".txt", ".dat"), text=True),  # last, as it takes any text
)
_BINARY = [kind for kind in FORMATS if not kind.text]
_TEXT = {suffix for kind in FORMATS if kind.text for suffix in kind.suffixes}
_START_BYTES = 4096


def recognise(file: OpenFile, csv: Csv) -> tuple[ModuleType, OpenFile | Text]:
    """A file's format, and what that reads from. The suffix only makes a damaged file fail as what it should be."""
    start, path = file.peek(0, _START_BYTES), PurePosixPath(file.name.lower())
    _refuse(known_kind(start))
    if kind := _binary(start) or next((each for each in _BINARY if path.suffix in each.suffixes), None):
        return kind.load(), file
    text = Text(file, csv.encoding, bool(csv.padded))
    if text.compression:
        if kind := _binary(text.opening):
            raise Fault(f"the file is {kind.title}, compressed with {text.compression}", "Unpack it.")
        _refuse(known_kind(text.opening), f", compressed with {text.compression}")
    _refuse(unknown_kind(text.opening[:_START_BYTES]))
    opening = text.opening[text.start :]
    suffix = next((each for each in reversed(path.suffixes) if each in _TEXT), "")
    texts = (each for each in FORMATS if each.text)
    return next(each for each in texts if suffix in each.suffixes or re.match(each.start, opening)).load(), text


def _binary(start: bytes) -> Format | None:
    return next((kind for kind in _BINARY if re.match(kind.start, start[:_START_BYTES], re.DOTALL)), None)


def _refuse(kind: tuple[str, str] | None, detail: str = "") -> None:
    if kind:
        what, remedy = kind
        raise Fault(f"the file is {what}{detail}", remedy)
