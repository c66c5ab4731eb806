"""JSON: one object on each line, or one document that holds a list of them."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate, islice
from pathlib import PurePosixPath
from typing import Any

from evidence_gen import limits
from evidence_gen.data.base import Block, Preview, Wanted
from evidence_gen.data.blocks import Reader, TableReader
from evidence_gen.data.formats.json.document import DocumentReader, preview_document
from evidence_gen.data.formats.json.records import DECODER, RecordColumns, first_values, numbered, preview_keys
from evidence_gen.data.text import Chunk, Text, decode
from evidence_gen.project.model import Csv

_TEXT = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class LinesReader(TableReader[Chunk]):
    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        firsts = first_values(_head_records(text), wanted)
        if not text.head[text.start :].strip():
            firsts = {(name,): None for name in wanted.required}
        self._text, self._records = text, RecordColumns(firsts, wanted, csv, text.encoding)
        super().__init__(self._records.found, text.file)

    def pieces(self) -> Iterator[Chunk]:
        return self._text.chunks(self._text.start, _is_cut)

    def parse(self, piece: Chunk) -> Block:
        return self._records.read(piece)

    def describe(self) -> str:
        return self._text.describe("JSON Lines")


def _head_records(text: Text) -> Iterator[dict[str, Any]]:
    """The objects in the file's head. A last line that may be cut off is left out, unless it is the only line."""
    head = text.head[text.start :]
    last = head.rfind(b"\n", 0, -1) + 1
    whole_lines = head[:last] if head[:last].strip() and _is_cut(head[last:]) else head
    return (record for _, record in islice(numbered(BytesIO(whole_lines), 1, None), limits.HEADER_LINES))


def _is_cut(line: bytes) -> bool:
    """Whether the line opens an object and never closes it. Text after a closed object is a mistake, not a cut."""
    outside_texts = _TEXT.sub(b"", line).strip()
    depths = accumulate((code == ord("{")) - (code == ord("}")) for code in outside_texts)
    return bool(outside_texts) and all(depth > 0 for depth in depths)


def read(text: Text, wanted: Wanted, csv: Csv) -> Reader:
    return (DocumentReader if _is_document(text) else LinesReader)(text, wanted, csv)


def preview(text: Text, csv: Csv) -> Preview:
    if _is_document(text):
        return preview_document(text, csv)
    return Preview(preview_keys(_head_records(text)), csv)


def _is_document(text: Text) -> bool:
    """A lone object is one row, unless it holds a list of objects or spans lines."""
    opening = text.opening[text.start :].lstrip()
    if opening.startswith(b"["):
        return True
    first, _, rest = opening.partition(b"\n")
    if {".jsonl", ".ndjson"} & set(PurePosixPath(text.file.name.lower()).suffixes):
        return False
    try:
        DECODER.decode(decode(first))
    except (ValueError, RecursionError):
        return not (first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{"))
    return not rest.strip() and bool(re.search(rb":\s*\[\s*[{\[]", first))
