"""JSON Lines: one object on each line. An absent key is a missing value."""

import json
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from evidence_gen import limits
from evidence_gen.data.arrays import from_texts, whole
from evidence_gen.data.base import Block, Fault, Preview, Wanted
from evidence_gen.data.blocks import Blanks, BlockNotes, TableReader
from evidence_gen.data.names import candidates, check_width, locate
from evidence_gen.data.numbers import Lines, Notation, cell_text, read_columns
from evidence_gen.data.previews import SAMPLE_ROWS, preview_columns, valid_texts
from evidence_gen.data.text import CR, LF, Chunk, Text, decode, misencoded, undecodable
from evidence_gen.project.model import Csv

_REMEDY = 'Write one whole JSON object on each line, such as {"alt": 1000}.'


class _Decimal(str):
    """A JSON number with a fraction or an exponent, as it is written."""


class _Repeated:
    """Stands for the values of a key that an object has twice."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        record[key] = _Repeated() if key in record else value
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_Decimal, parse_constant=_Decimal)


class JsonReader(TableReader[Chunk]):
    """Arrow reads a chunk whose values have the types of the first ones. Python's `json` reads any other."""

    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        firsts = _first_values(text, wanted)
        keys = list(firsts) if text.head[text.start :].strip() else list(wanted.required)
        super().__init__(locate(keys, wanted, 1), text.file)
        self._text = text
        self._notation = Notation(csv.decimal or ".", csv.missing or ())
        self._keys = {name: keys[place] for name, place in self.columns.places.items()}
        labels = {self._keys[name] for name in self.columns.labels}
        self._types = {key: _arrow_type(firsts.get(key), key in labels) for key in self._keys.values()}

    def pieces(self) -> Iterator[Chunk]:
        return self._text.chunks(self._text.start)

    def parse(self, piece: Chunk) -> tuple[Block, BlockNotes]:
        lines: Lines = range(piece.line, piece.line + piece.lines)
        blanks, fault = Blanks(), None
        if (arrays := self._by_arrow(piece)) is None:
            arrays, lines, fault = self._by_line(piece)
            blanks = Blanks.among(~np.isin(np.arange(piece.lines) + piece.line, lines))
        numbers = read_columns(self.columns.numbers, self._notation, arrays, lines)
        if fault:
            raise fault
        labels = {name: arrays[name].cast(pa.string()) for name in self.columns.labels}
        return Block(len(lines), numbers, labels), BlockNotes(blanks)

    def describe(self) -> str:
        return ", ".join(["JSON Lines", *self._text.describe()])

    def _by_arrow(self, chunk: Chunk) -> dict[str, pa.Array] | None:
        if not all(self._types.values()) or not _braced(chunk.data):
            return None
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(chunk.data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk.data) + 1),
                pyarrow.json.ParseOptions(pa.schema(self._types), unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)
        except (pa.ArrowException, UnicodeError):
            return None
        return {name: whole(table[key]) for name, key in self._keys.items()} if len(table) == chunk.lines else None

    def _by_line(self, chunk: Chunk) -> tuple[dict[str, pa.Array], list[int], Fault | None]:
        """The rows up to the first fault, and their lines."""
        rows, lines, fault = [], [], None
        try:
            for line, record in records(chunk.data.split(b"\n"), chunk.line):
                rows.append([self._cell(record.get(key), key, line) for key in self._keys.values()])
                lines.append(line)
        except Fault as error:
            fault = error
        return {name: from_texts(row[index] for row in rows) for index, name in enumerate(self._keys)}, lines, fault

    def _cell(self, value: object, key: str, line: int) -> str | None:
        if isinstance(value, str):
            if undecodable(value):
                raise misencoded(key, self._text.encoding, line)
            return value
        if isinstance(value, _Repeated):
            raise Fault(f"the key '{key}' appears twice in the object", "Keep one of them.", line)
        if isinstance(value, dict | list):
            raise Fault(f"the key '{key}' holds a list or an object", "Give each value a key of its own.", line)
        return None if value is None else cell_text(value)


def records(lines: Iterable[bytes], first: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """The number and object of each line that is not blank."""
    for line, data in enumerate(lines, first):
        if not data.strip():
            continue
        try:
            record = _DECODER.decode(decode(data))
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else "Too large or too deeply nested"
            raise Fault(f"the line is not valid JSON ({reason})", _REMEDY, line) from None
        if not isinstance(record, dict):
            raise Fault("the line is not a JSON object", _REMEDY, line)
        yield line, record


def head_records(text: Text) -> Iterator[dict[str, Any]]:
    return (record for _, record in records(BytesIO(text.head[text.start :]), 1))


def _first_values(text: Text, wanted: Wanted) -> dict[str, object]:
    """The keys of the first objects, each with its first value that is not null, until the wanted ones have one."""
    firsts: dict[str, object] = {}
    for record in islice(head_records(text), limits.HEADER_LINES):
        unknown = {key: value for key, value in record.items() if firsts.get(key) is None}
        if not unknown.items() <= firsts.items():
            firsts |= unknown
            found = candidates([key for key, value in firsts.items() if value is not None], wanted)
            if len(found) == len(wanted.names) or len(firsts) > limits.COLUMNS:
                break
    return firsts


def _arrow_type(first: object, label: bool) -> pa.DataType | None:
    """None where Arrow would lose how a label is written."""
    if type(first) is str or (label and first is None):
        return pa.string()
    if not label:
        return pa.float64()
    return {int: pa.int64(), bool: pa.bool_()}.get(type(first))


def _braced(data: bytes) -> bool:
    """Whether each line runs from { to }. Then no object spans lines, and counting shows that none shares one."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == LF)
    lasts = ends - 1 - (codes[ends - 1] == CR)
    return data.startswith(b"{") and bool((codes[ends[:-1] + 1] == ord("{")).all() and (codes[lasts] == ord("}")).all())


read = JsonReader


def preview(text: Text, csv: Csv) -> Preview:
    records = list(islice(head_records(text), SAMPLE_ROWS))
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_width(len(keys), 1)
    columns = {key: [record.get(key) for record in records] for key in keys}
    flat = {key: cells for key, cells in columns.items() if all(isinstance(cell, str | int | None) for cell in cells)}
    arrays = [valid_texts([None if cell is None else cell_text(cell) for cell in cells]) for cells in flat.values()]
    return preview_columns(list(flat), arrays, csv, csv.decimal or ".")
