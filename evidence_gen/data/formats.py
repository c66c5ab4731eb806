"""Tells a file's format from its first bytes, and opens the reader for it. A new format is added here."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from evidence_gen.data.base import Fault, Reader, Wanted
from evidence_gen.data.columnar import Arrow, Parquet, Partitioned, open_handle
from evidence_gen.data.csv_reader import CsvReader
from evidence_gen.data.folders import partition_keys
from evidence_gen.data.stored import Stored, open_stored
from evidence_gen.data.text import Text
from evidence_gen.data.typed import Source, TypedReader
from evidence_gen.project.model import Csv

Format = Literal["text", "parquet", "arrow", "xlsx"]

_STARTS: dict[Format, re.Pattern[bytes]] = {
    "parquet": re.compile(rb"PAR[1E][\x00-\x08\x0e-\x1f]"),
    "arrow": re.compile(rb"ARROW1\0|\xff\xff\xff\xff"),
    "xlsx": re.compile(rb"PK\x03\x04"),
}
_SUFFIXES: dict[str, Format] = {".parquet": "parquet", ".arrow": "arrow", ".feather": "arrow", ".xlsx": "xlsx"}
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
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*(?:"[^"\n]*"\s*:|\}\s*\n)')


@contextmanager
def open_table(source: Path | object, name: str, wanted: Wanted, csv: Csv) -> Iterator[Reader]:
    """Opens a file or a table in memory, and finds its columns. Bad input raises a `DataError` about `name`."""
    with ExitStack() as stack:
        try:
            reader = _reader(source, name, wanted, csv, stack)
        except Fault as fault:
            raise fault.named(name) from None
        yield reader


def format_of(stored: Stored) -> Format:
    """The content decides. The suffix only makes a damaged file fail as what it was meant to be."""
    start = stored.peek(0, 32)
    for magic, what in _UNSUPPORTED.items():
        if start.startswith(magic):
            raise Fault(f"the file is {what}", "Provide it as CSV, Parquet, Arrow, JSON Lines or xlsx.")
    by_suffix = _SUFFIXES.get(stored.path.suffix.lower(), "text")
    return next((kind for kind, pattern in _STARTS.items() if pattern.match(start)), by_suffix)


def is_json(text: Text) -> bool:
    return bool({".jsonl", ".ndjson"} & set(text.stored.path.suffixes) or _JSON.match(text.head, text.start))


def columnar_source(kind: Format, stored: Stored, name: str, stack: ExitStack) -> Source:
    handle = stack.enter_context(open_handle(stored))
    source: Source = Parquet(stored, handle) if kind == "parquet" else Arrow(stored, handle)
    return Partitioned(source, keys) if (keys := partition_keys(name)) else source


def _reader(source: Path | object, name: str, wanted: Wanted, csv: Csv, stack: ExitStack) -> Reader:
    if not isinstance(source, Path):
        from evidence_gen.data.memory import MemoryReader

        return MemoryReader(source, name, wanted, csv)
    stored = stack.enter_context(open_stored(source))
    kind = format_of(stored)
    if kind == "xlsx":
        from evidence_gen.data.sheet_reader import SheetReader

        return SheetReader(stored, name, wanted, csv)
    if kind != "text":
        return TypedReader(columnar_source(kind, stored, name, stack), name, wanted, csv, stored)
    text = Text(stored, csv.encoding)
    if is_json(text):
        from evidence_gen.data.json_lines import JsonReader

        return JsonReader(text, name, wanted, csv)
    return CsvReader(text, name, wanted, csv)
