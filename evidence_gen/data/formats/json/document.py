"""A JSON document: a list of rows, or an object that holds one among other things, as COCO's files do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.base import CHOOSE_SHEET, Block, Fault, Preview, Wanted, made_up_names, shown
from evidence_gen.data.blocks import BlockNotes, TableReader
from evidence_gen.data.formats.json.lists import ListItem, Lists
from evidence_gen.data.formats.json.records import (
    KeyPath,
    Record,
    RecordColumns,
    first_values,
    locate_keys,
    name_of,
    preview_records,
)
from evidence_gen.data.names import candidates, holds
from evidence_gen.data.text import Text
from evidence_gen.errors import suggest
from evidence_gen.project.model import Csv

_NO_LIST = "the JSON document holds no list of objects"
_LIST_REMEDY = 'Write a list with one object for each row, as in [{"alt": 1000}], or one whole object on each line.'
_HEADER_REMEDY = "If each row is a list of values, name them all under `csv:`, as `header:`."


@dataclass(frozen=True)
class _List:
    name: str
    keys: dict[KeyPath, object]  # of its first items, with their first values
    items: Iterator[ListItem]
    is_empty: bool


class DocumentReader(TableReader[tuple[int, list[ListItem]]]):
    """Reads the one list that holds the columns. A piece is some items, with the number of the first."""

    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        self._text, self._wanted, self._csv = text, wanted, csv
        self._lists = self._each_list()
        self._list = self._choose()
        self._records = RecordColumns(self._list.keys, wanted, csv, text.encoding)
        super().__init__(self._records.found, text.file)

    def pieces(self) -> Iterator[tuple[int, list[ListItem]]]:
        first = 1
        while items := _top(self._list.items, blocks.BLOCK_ROWS):
            yield first, items
            first += len(items)
        if other := next(filter(self._holds, self._lists), None):
            cause = f"the lists {shown(self._list.name)} and {shown(other.name)} both hold the columns"
            raise Fault(cause, CHOOSE_SHEET)

    def parse(self, piece: tuple[int, list[ListItem]]) -> tuple[Block, BlockNotes]:
        """A document is often one line, so a fault gives the item's number too."""
        first, items = piece
        as_lines = "".join(item.text.replace("\n", " ") + "\n" for item in items).encode(errors="surrogateescape")
        try:
            block = self._records.by_arrow(as_lines, range(len(items))) or self._records.by_record(self._indexed(items))
        except Fault as fault:
            index = fault.line or 0
            where = f"item {first + index:,} of {shown(self._list.name) if self._list.name else 'the list'}"
            raise Fault(f"{where}: {fault.cause}", fault.remedy, items[index].line) from None
        return replace(block, lines=None), BlockNotes()

    def _indexed(self, items: list[ListItem]) -> Iterator[tuple[int, Record]]:
        for index, item in enumerate(items):
            if (record := _record(item, self._csv)) is None:
                raise Fault("this is not an object", f"{_LIST_REMEDY} {_HEADER_REMEDY}", index)
            yield index, record

    def describe(self) -> str:
        named = [f"list '{self._list.name}'"] if self._list.name else []
        return ", ".join(["JSON", *self._text.describe(), *named, *self._text.describe_end()])

    def _each_list(self) -> Iterator[_List]:
        for path, items in _named_lists(Lists(self._text), self._csv):
            top = _top(items, limits.HEADER_LINES)
            keys = first_values(_records(top, self._csv), self._wanted)
            yield _List(name_of(path), keys, chain(top, items), not top)

    def _holds(self, found: _List) -> bool:
        return holds([name_of(path) for path in found.keys], self._wanted)

    def _choose(self) -> _List:
        """The first list that holds the columns. If none does, the fault speaks of the list that holds most of them."""
        closest: tuple[int, _List] | None = None
        empty: _List | None = None
        for found in self._lists:
            if self._holds(found):
                return found
            score = len(candidates([name_of(path) for path in found.keys], self._wanted))
            if found.keys and (closest is None or score > closest[0]):
                closest = score, found
            if found.is_empty and (not found.name or self._csv.sheet):
                empty = found
        if empty:
            return replace(empty, keys={(name,): None for name in self._wanted.required})
        if closest is None:
            raise Fault(_NO_LIST, f"{_LIST_REMEDY} {_HEADER_REMEDY}")
        locate_keys(list(closest[1].keys), self._wanted)
        raise Fault("no list holds any of the columns", "Give the data's names for them under `columns:`.")


def _named_lists(document: Lists, csv: Csv) -> Iterator[tuple[KeyPath, Iterator[ListItem]]]:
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


def _top(items: Iterator[ListItem], most: int) -> list[ListItem]:
    """The next items: `most` of them, or fewer if they are large."""
    top, size = [], 0
    for item in islice(items, most):
        top.append(item)
        if (size := size + len(item.text)) > limits.HEADER_BYTES:
            break
    return top


def _record(item: ListItem, csv: Csv) -> Record | None:
    value = item.value()
    if csv.header and isinstance(value, list) and len(value) == len(csv.header):
        return dict(zip(csv.header, value, strict=True))
    return value if isinstance(value, dict) else None


def _records(items: Iterable[ListItem], csv: Csv) -> Iterator[Record]:
    return filter(None, (_record(item, csv) for item in items))


def preview_document(text: Text, csv: Csv) -> Preview:
    """Of several lists, COCO's `images`, or else the longest."""
    best: tuple[tuple[bool, int], str, list[ListItem]] | None = None
    count = 0
    for path, items in _named_lists(Lists(text), csv):
        top = _top(items, limits.HEADER_LINES)
        if top and isinstance(top[0].value(), dict | list):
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
    headerless = isinstance(top[0].value(), list)
    if headerless and not csv.header:
        csv = Csv(header=made_up_names(len(top[0].value()))).over(csv)
    return replace(preview_records(_records(top, csv), csv), headerless=headerless)
