"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import accumulate, islice
from typing import Any

import numpy as np
import pyarrow as pa

from evidence_gen import limits
from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import Blanks, Block, Fault, Preview, Reading, Wanted
from evidence_gen.data.blocks import BlockNotes, TableReader
from evidence_gen.data.formats.json.by_arrow import ArrowKeys
from evidence_gen.data.formats.json.records import DECODER, cell, first_values, locate_keys, preview_records
from evidence_gen.data.numbers import Lines, Notation, read_columns
from evidence_gen.data.previews import SAMPLE_ROWS
from evidence_gen.data.text import CR, LF, Chunk, Text, decode
from evidence_gen.project.model import Csv

_REMEDY = 'Write one whole JSON object on each line, such as {"alt": 1000}.'
_TEXT = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class LinesReader(TableReader[Chunk]):
    is_divisible = True

    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        firsts = first_values(islice(head_records(text), limits.HEADER_LINES), wanted)
        paths = list(firsts) if text.head[text.start :].strip() else [(name,) for name in wanted.required]
        columns, self._keys = locate_keys(paths, wanted, 1)
        super().__init__(columns, text.file)
        self._text = text
        self._cells = [(path, name in wanted.vectors) for name, path in self._keys.items()]
        self._notation = Notation.of(csv)
        self._arrow = ArrowKeys(self._keys, self.columns.labels, firsts)

    def pieces(self) -> Iterator[Chunk]:
        return self._text.chunks(self._text.start, is_cut=_is_cut)

    def parse(self, piece: Chunk) -> tuple[Block, BlockNotes]:
        lines: Lines = range(piece.line, piece.line + piece.lines)
        blanks, fault = Blanks(), None
        arrays = self._arrow.of_lines(piece.data, piece.lines) if _braced(piece.data) else None
        if arrays is None:
            arrays, lines, fault = self._by_line(piece)
            blanks = Blanks.among(~np.isin(np.arange(piece.lines) + piece.line, lines))
        numbers = read_columns(self.columns.numbers, self._notation, arrays, lines)
        if fault:
            raise fault
        labels = {name: arrays[name].cast(pa.string()) for name in self.columns.labels}
        return Block(len(lines), numbers, labels, lines), BlockNotes(blanks)

    def describe(self) -> str:
        return ", ".join(["JSON Lines", *self._text.describe(), *self._text.describe_end()])

    def reading(self) -> Reading:
        return replace(super().reading(), cut_lines=1 if self._text.cut_line else 0)

    def _by_line(self, chunk: Chunk) -> tuple[dict[str, pa.Array], list[int], Fault | None]:
        """The rows up to the first fault, and their lines."""
        rows, lines, fault = [], [], None
        try:
            for line, record in records(chunk.data.split(b"\n"), chunk.line):
                rows.append([cell(record, path, self._text.encoding, line, vector) for path, vector in self._cells])
                lines.append(line)
        except Fault as error:
            fault = error
        return {name: from_texts(row[index] for row in rows) for index, name in enumerate(self._keys)}, lines, fault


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
    """A last line that may have been cut is left for the reader to judge, unless it is the only one."""
    head = text.head[text.start :]
    last = head.rfind(b"\n", 0, -1) + 1
    whole_lines = head[:last] if head[:last].strip() and _is_cut(head[last:]) else head
    return (record for _, record in records(BytesIO(whole_lines), 1))


def _is_cut(line: bytes) -> bool:
    """Whether the line opens an object and does not close it. A whole object before other text is a mistake."""
    outside_texts = _TEXT.sub(b"", line).strip()
    depths = accumulate((code == ord("{")) - (code == ord("}")) for code in outside_texts)
    return bool(outside_texts) and all(depth > 0 for depth in depths)


def _braced(data: bytes) -> bool:
    """Whether each line runs from { to }. Then no object spans lines, and counting shows that none shares one."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == LF)
    lasts = ends - 1 - (codes[ends - 1] == CR)
    return data.startswith(b"{") and bool((codes[ends[:-1] + 1] == ord("{")).all() and (codes[lasts] == ord("}")).all())


def preview_lines(text: Text, csv: Csv) -> Preview:
    return preview_records(islice(head_records(text), SAMPLE_ROWS), csv)
