"""A JSON document: a list of rows, or an object that holds one among other things, as COCO's files do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import pyarrow as pa

from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import CHOOSE_SHEET, Block, Fault, Preview, Wanted, shown
from evidence_gen.data.blocks import BlockNotes, TableReader
from evidence_gen.data.formats.json.by_arrow import ArrowKeys
from evidence_gen.data.formats.json.lists import Item, Lists
from evidence_gen.data.formats.json.records import (
    KeyPath,
    Record,
    cell,
    first_values,
    locate_keys,
    name_of,
    preview_records,
)
from evidence_gen.data.names import candidates, holds
from evidence_gen.data.numbers import Notation, read_columns
from evidence_gen.data.previews import SAMPLE_ROWS
from evidence_gen.data.text import Text
from evidence_gen.errors import suggest
from evidence_gen.project.model import Csv

_NO_LIST = "the JSON document holds no list of objects"
_LIST_REMEDY = 'Write a list with one object for each row, as in [{"alt": 1000}], or one whole object on each line.'
_HEADER_REMEDY = "If each row is a list of values, name them all under `csv:`, as `header:`."


@dataclass
class _Rows:
    first: int  # the number of the first item, from 1
    cells: list[list[str | None]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class _List:
    name: str
    keys: dict[KeyPath, object]  # of its first items, with their first values
    items: Iterator[Item]
    ahead: int  # the items that were read to find those


class DocumentReader(TableReader[_Rows | Block]):
    """Reads the one list that holds the columns. Of several, none is chosen silently."""

    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        self._text, self._wanted, self._csv = text, wanted, csv
        self._document = Lists(text)
        self._lists = self._each_list()
        self._list = self._choose()
        columns, self._paths = locate_keys(list(self._list.keys), wanted, 1)
        super().__init__(columns, text.file)
        self._notation = Notation.of(csv)
        self._arrow = ArrowKeys(self._paths, columns.labels, self._list.keys)

    def pieces(self) -> Iterator[_Rows | Block]:
        """Arrow is offered the next items whenever Python has read a piece. Only Python reports faults."""
        rows, size = _Rows(1), 0
        paths = [(path, name in self._wanted.vectors) for name, path in self._paths.items()]
        encoding = self._text.encoding
        for item in self._list.items:
            number = rows.first + len(rows.lines)
            try:
                if (record := _record(item, self._csv)) is None:
                    raise Fault("this is not an object", f"{_LIST_REMEDY} {_HEADER_REMEDY}")
                rows.cells.append([cell(record, path, encoding, item.line, vector) for path, vector in paths])
            except Fault as fault:
                yield rows
                raise self._located(fault, number, item.line) from None
            rows.lines.append(item.line)
            if (size := size + item.size) >= blocks.BLOCK_BYTES or number == self._list.ahead:
                yield rows
                while number >= self._list.ahead and (block := self._document.at_once(self._by_arrow)):
                    yield block
                    number += block.rows
                rows, size = _Rows(number + 1), 0
        yield rows
        if other := next(filter(self._holds, self._lists), None):
            cause = f"the lists {shown(self._list.name)} and {shown(other.name)} both hold the columns"
            raise Fault(cause, CHOOSE_SHEET)

    def parse(self, piece: _Rows | Block) -> tuple[Block, BlockNotes]:
        if isinstance(piece, Block):
            return piece, BlockNotes()
        arrays = {name: from_texts(row[index] for row in piece.cells) for index, name in enumerate(self._paths)}
        try:
            return self._block(arrays, len(piece.cells)), BlockNotes()
        except Fault as fault:
            row = fault.line or 0
            raise self._located(fault, piece.first + row, piece.lines[row]) from None

    def _by_arrow(self, data: bytes) -> Block | None:
        arrays = self._arrow.of_items(data)
        try:
            return self._block(arrays, len(next(iter(arrays.values())))) if arrays else None
        except Fault:
            return None

    def _block(self, arrays: dict[str, pa.Array], rows: int) -> Block:
        numbers = read_columns(self.columns.numbers, self._notation, arrays, range(rows))
        return Block(rows, numbers, {name: arrays[name].cast(pa.string()) for name in self.columns.labels})

    def describe(self) -> str:
        named = [f"list '{self._list.name}'"] if self._list.name else []
        return ", ".join(["JSON", *self._text.describe(), *named, *self._text.describe_end()])

    def _located(self, fault: Fault, number: int, line: int) -> Fault:
        """A document is often one line, so the item's number is given too."""
        where = f"item {number:,} of {shown(self._list.name) if self._list.name else 'the list'}"
        return Fault(f"{where}: {fault.cause}", fault.remedy, line)

    def _each_list(self) -> Iterator[_List]:
        for path, items in _named_lists(self._document, self._csv):
            top = _top(items, limits.HEADER_LINES)
            keys = first_values(_records(top, self._csv), self._wanted)
            yield _List(name_of(path), keys, chain(top, items), len(top))

    def _holds(self, found: _List) -> bool:
        return holds([name_of(path) for path in found.keys], self._wanted)

    def _choose(self) -> _List:
        """Failing any, the closest, for the message to be about it."""
        closest: tuple[int, _List] | None = None
        empty: _List | None = None
        for found in self._lists:
            if self._holds(found):
                return found
            score = len(candidates([name_of(path) for path in found.keys], self._wanted))
            if found.keys and (closest is None or score > closest[0]):
                closest = score, found
            if not found.ahead and (not found.name or self._csv.sheet):
                empty = found
        if empty:
            return replace(empty, keys={(name,): None for name in self._wanted.required})
        if closest is None:
            raise Fault(_NO_LIST, f"{_LIST_REMEDY} {_HEADER_REMEDY}")
        locate_keys(list(closest[1].keys), self._wanted, 1)
        raise Fault("no list holds any of the columns", "Give the data's names for them under `columns:`.")


def _named_lists(document: Lists, csv: Csv) -> Iterator[tuple[KeyPath, Iterator[Item]]]:
    """The list that `sheet` names, or else each."""
    others: list[str] = []
    found = False
    for path, items in document:
        if csv.sheet in (None, name_of(path)) or not path:
            found = True
            yield path, items
        elif len(others) < limits.COLUMNS:
            others.append(name_of(path))
    if csv.sheet and not found:
        raise Fault(f"there is no list {shown(csv.sheet)}", suggest(csv.sheet, others))


def _top(items: Iterator[Item], most: int) -> list[Item]:
    top, size = [], 0
    for item in islice(items, most):
        top.append(item)
        if (size := size + item.size) > limits.HEADER_BYTES:
            break
    return top


def _record(item: Item, csv: Csv) -> Record | None:
    if csv.header and isinstance(item.value, list) and len(item.value) == len(csv.header):
        return dict(zip(csv.header, item.value, strict=True))
    return item.value if isinstance(item.value, dict) else None


def _records(items: Iterable[Item], csv: Csv) -> Iterator[Record]:
    return filter(None, (_record(item, csv) for item in items))


def preview_document(text: Text, csv: Csv) -> Preview:
    """Of several lists, COCO's `images`, or else the longest."""
    best: tuple[tuple[bool, int], str, list[Item]] | None = None
    count = 0
    for path, items in _named_lists(Lists(text), csv):
        top = _top(items, SAMPLE_ROWS)
        if top and isinstance(top[0].value, dict | list):
            rank = path == ("images",), len(top) + (sum(1 for _ in items) if path else 0)
            count += 1
            if best is None or rank > best[0]:
                best = rank, name_of(path), top
        if not path:
            break
    if best is None:
        raise Fault(_NO_LIST, _LIST_REMEDY)
    _, name, top = best
    csv = Csv(sheet=name).over(csv) if count > 1 else csv
    headerless = isinstance(top[0].value, list)
    if headerless and not csv.header:
        csv = Csv(header=tuple(f"column_{place + 1}" for place in range(len(top[0].value)))).over(csv)
    return replace(preview_records(_records(top, csv), csv), headerless=headerless)
