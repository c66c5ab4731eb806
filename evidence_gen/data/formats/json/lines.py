"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from io import BytesIO
from itertools import accumulate, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from evidence_gen import limits
from evidence_gen.data.arrays import field_at, whole
from evidence_gen.data.base import Blanks, Block, Fault, Preview, Reading, Wanted
from evidence_gen.data.blocks import BlockNotes, TableReader
from evidence_gen.data.formats.json.records import DECODER, KeyPath, RecordColumns, first_values, preview_records
from evidence_gen.data.text import CR, LF, Chunk, Text, decode
from evidence_gen.project.model import Csv

_REMEDY = 'Write one whole JSON object on each line, such as {"alt": 1000}.'
_TEXT = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class LinesReader(TableReader[Chunk]):
    is_divisible = True

    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        firsts = first_values(islice(head_records(text), limits.HEADER_LINES), wanted)
        paths = list(firsts) if text.head[text.start :].strip() else [(name,) for name in wanted.required]
        self._text, self._records = text, RecordColumns(paths, wanted, csv, text.encoding)
        super().__init__(self._records.found, text.file)
        labels = {self._records.paths[name] for name in self.columns.labels}
        types = {path: _arrow_type(firsts.get(path), path in labels) for path in self._records.paths.values()}
        self._type = _record_type(types)

    def pieces(self) -> Iterator[Chunk]:
        return self._text.chunks(self._text.start, is_cut=_is_cut)

    def parse(self, piece: Chunk) -> tuple[Block, BlockNotes]:
        lines = range(piece.line, piece.line + piece.lines)
        if arrays := self._by_arrow(piece):
            return self._records.of_arrays(arrays, lines), BlockNotes()
        block = self._records.of_records(records(piece.data.split(b"\n"), piece.line))
        return block, BlockNotes(Blanks.among(~np.isin(lines, np.asarray(block.lines))))

    def describe(self) -> str:
        return ", ".join(["JSON Lines", *self._text.describe(), *self._text.describe_end()])

    def reading(self) -> Reading:
        return replace(super().reading(), cut_lines=1 if self._text.cut_line else 0)

    def _by_arrow(self, chunk: Chunk) -> dict[str, pa.Array] | None:
        """Arrow is quick, but reads only values that have the types of the first ones. None leaves it to Python."""
        if not (self._type and _braced(chunk.data)):
            return None
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(chunk.data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk.data) + 1),
                pyarrow.json.ParseOptions(pa.schema(list(self._type)), unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)
        except (pa.ArrowException, UnicodeError):
            return None
        if len(table) != chunk.lines:
            return None
        return {name: field_at(whole(table[path[0]]), path[1:]) for name, path in self._records.paths.items()}


def _record_type(types: Mapping[KeyPath, pa.DataType | None]) -> pa.StructType | None:
    """None unless Arrow can read each of these keys."""
    fields = {}
    for key in dict.fromkeys(path[0] for path in types):
        inner = {path[1:]: kind for path, kind in types.items() if path[0] == key}
        if () in inner and len(inner) > 1:
            return None
        fields[key] = inner[()] if () in inner else _record_type(inner)
    return None if any(kind is None for kind in fields.values()) else pa.struct(fields)


def _arrow_type(first: object, label: bool) -> pa.DataType | None:
    """None where Arrow would lose how a label is written."""
    if type(first) is str or (label and first is None):
        return pa.string()
    if not label:
        return pa.float64()
    return {int: pa.int64(), bool: pa.bool_()}.get(type(first))


def records(lines: Iterable[bytes], first: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """The number and object of each line that is not blank."""
    for line, data in enumerate(lines, first):
        if not data.strip():
            continue
        try:
            record = DECODER.decode(decode(data))
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else "Too large or too deeply nested"
            raise Fault(f"the line is not valid JSON ({reason})", _REMEDY, line) from None
        if not isinstance(record, dict):
            raise Fault("the line is not a JSON object", _REMEDY, line)
        yield line, record


def head_records(text: Text) -> Iterator[dict[str, Any]]:
    """The objects in the file's head. A last line that may be cut off is left out, unless it is the only line."""
    head = text.head[text.start :]
    last = head.rfind(b"\n", 0, -1) + 1
    whole_lines = head[:last] if head[:last].strip() and _is_cut(head[last:]) else head
    return (record for _, record in records(BytesIO(whole_lines), 1))


def _is_cut(line: bytes) -> bool:
    """Whether the line opens an object and never closes it. Text after a closed object is a mistake, not a cut."""
    outside_texts = _TEXT.sub(b"", line).strip()
    depths = accumulate((code == ord("{")) - (code == ord("}")) for code in outside_texts)
    return bool(outside_texts) and all(depth > 0 for depth in depths)


def _braced(data: bytes) -> bool:
    """Whether each line runs from { to }. If so, as many objects as lines means one object on each line."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == LF)
    lasts = ends - 1 - (codes[ends - 1] == CR)
    return data.startswith(b"{") and bool((codes[ends[:-1] + 1] == ord("{")).all() and (codes[lasts] == ord("}")).all())


def preview_lines(text: Text, csv: Csv) -> Preview:
    return preview_records(islice(head_records(text), limits.HEADER_LINES), csv)
