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
from evidence_gen.data.open_file import OpenFile
from evidence_gen.data.text import Text
from evidence_gen.project.model import Csv


@dataclass(frozen=True)
class Format:
    module: str
    title: str
    start: bytes  # a regular expression for the first bytes; of a text format, once unpacked and decoded
    suffixes: tuple[str, ...]
    text: bool = False

    def load(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module}")


FORMATS = (
    Format("parquet", "Parquet", rb"PAR[1E][\x00-\x08\x0e-\x1f]", (".parquet", ".pq")),
    Format("arrow", "Arrow", rb"ARROW1\0|\xff\xff\xff\xff", (".arrow", ".feather")),
    Format("xlsx", "xlsx", rb"PK\x03\x04", (".xlsx",)),
    Format("json_lines", "JSON Lines", rb'\s*(\[\s*)?\{\s*("[^"\n]*"\s*:|\}\s*\n)', (".jsonl", ".ndjson"), text=True),
    Format("csv", "CSV", rb"", (".csv", ".tsv", ".txt", ".dat"), text=True),  # last, as it takes any text
)
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an xls or password-protected workbook",
    b"\xfd7zXZ": "compressed with xz",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy file",
    b"MATLAB 5.0": "a MATLAB file",
    b"SQLite format 3\0": "an SQLite database",
    b"FEA1\0": "in version 1 of Feather",
    b"version https://git-lfs": "a Git LFS pointer, not the data itself",
}


def recognise(file: OpenFile, csv: Csv) -> tuple[ModuleType, OpenFile | Text]:
    """A file's format, and what that reads from. The suffix only makes a damaged file fail as what it should be."""
    start, path = file.peek(0, 32), PurePosixPath(file.name.lower())
    binary = [kind for kind in FORMATS if not kind.text]
    for kind in binary:
        if re.match(kind.start, start):
            return kind.load(), file
    for magic, what in _UNSUPPORTED.items():
        if start.startswith(magic):
            raise Fault(f"the file is {what}", f"Provide it as one of {', '.join(kind.title for kind in FORMATS)}.")
    for kind in binary:
        if path.suffix in kind.suffixes:
            return kind.load(), file
    text = Text(file, csv.encoding)
    head, suffixes = text.head[text.start :], set(path.suffixes)
    kind = next(kind for kind in FORMATS if kind.text and (suffixes & set(kind.suffixes) or re.match(kind.start, head)))
    return kind.load(), text
