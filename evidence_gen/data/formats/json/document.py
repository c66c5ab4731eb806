"""A JSON document: a list of rows, or an object that holds one among other things, as COCO's files do."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.base import CHOOSE_SHEET, Block, Fault, Preview, Wanted, made_up_names, shown
from evidence_gen.data.blocks import TableReader
from evidence_gen.data.formats.json.lists import Lists
from evidence_gen.data.formats.json.records import REMEDY, KeyPath, RecordColumns, first_values, preview_keys, record_in
from evidence_gen.data.names import candidates, holds
from evidence_gen.data.text import Chunk, Text
from evidence_gen.errors import suggest
from evidence_gen.project.model import Csv

_COCO_IMAGE = {"id", "width", "height", "file_name", "license", "flickr_url", "coco_url", "date_captured"}
_NO_LIST = "the JSON document holds no list of objects"


class _List(NamedTuple):
    name: str
    firsts: dict[KeyPath, object]  # each key's first value
    items: Iterator[str]

    @property
    def keys(self) -> list[str]:
        return [".".join(path) for path in self.firsts]


class DocumentReader(TableReader[Chunk]):
    """Reads the one list that holds the columns. A piece has an item on each line, and numbers them as its lines."""

    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        self._text, self._wanted, self._csv = text, wanted, csv
        self._lists = self._each_list()
        closest = _List("", {}, iter(()))  # if no list holds the columns, `RecordColumns` says what this one lacks
        for found in self._lists:
            if holds(found.keys, wanted):
                closest = found
                break
            closest = max(closest, found, key=lambda each: (len(candidates(each.keys, wanted)), bool(each.keys)))
        if not closest.keys:
            raise Fault(_NO_LIST, REMEDY)
        self._list, self._records = closest, RecordColumns(closest.firsts, wanted, csv, text.encoding)
        super().__init__(self._records.found, text.file)

    def pieces(self) -> Iterator[Chunk]:
        first = 1
        while items := _top(self._list.items, blocks.BLOCK_ROWS):
            as_lines = "".join(item.replace("\n", " ") + "\n" for item in items)
            yield Chunk(as_lines.encode(errors="surrogateescape"), first, len(items))
            first += len(items)
        if other := next((each for each in self._lists if holds(each.keys, self._wanted)), None):
            cause = f"the lists {shown(self._list.name)} and {shown(other.name)} both hold the columns"
            raise Fault(cause, CHOOSE_SHEET)

    def parse(self, piece: Chunk) -> Block:
        """A document is often one line, so a fault gives the item's number in place of a line."""
        try:
            return replace(self._records.read(piece, self._csv.header), lines=None)
        except Fault as fault:
            where = f"item {fault.line or piece.line:,} of {shown(self._list.name) if self._list.name else 'the list'}"
            raise Fault(f"{where}: {fault.cause}", fault.remedy) from None

    def describe(self) -> str:
        named = [f"list '{self._list.name}'"] if self._list.name else []
        return self._text.describe("JSON", *named)

    def _each_list(self) -> Iterator[_List]:
        for name, items in _named_lists(self._text, self._csv):
            top = _top(items, limits.HEADER_LINES)
            firsts = first_values(_records(top, self._csv), self._wanted)
            if not top and (self._csv.sheet or not name):  # the table is certain, and has no rows
                firsts = {(column,): None for column in self._wanted.required}
            yield _List(name, firsts, chain(top, items))


def preview_document(text: Text, csv: Csv) -> Preview:
    """Of several lists, the longest. COCO's `images` come first if they have a user's keys, such as weather."""
    lists = []
    for name, items in _named_lists(text, csv):
        top = _top(items, limits.HEADER_LINES)
        if top and top[0].startswith(("{", "[")):
            header = (csv.header or made_up_names(len(json.loads(top[0])))) if top[0].startswith("[") else None
            own = Csv(header=header).over(csv)
            keys = preview_keys(_records(top, own))
            is_bare = name == "images" and _COCO_IMAGE.issuperset(keys)
            rank = name == "images" and not is_bare, name == "annotations", len(top) + sum(1 for _ in items)
            lists.append((rank, name, Preview(keys, own, bool(header))))
    if not lists:
        raise Fault(_NO_LIST, REMEDY)
    _, name, found = max(lists, key=lambda each: each[0])
    return replace(found, csv=Csv(sheet=name).over(found.csv)) if len(lists) > 1 else found


def _named_lists(text: Text, csv: Csv) -> Iterator[tuple[str, Iterator[str]]]:
    """The list that `sheet` names, or else each. A document that is a list has no name."""
    names = []
    for name, items in Lists(text):
        names.append(name)
        if csv.sheet in (None, name) or not name:
            yield name, items
    if csv.sheet and not {csv.sheet, ""} & set(names):
        raise Fault(f"there is no list {shown(csv.sheet)}", suggest(csv.sheet, names[: limits.COLUMNS]))


def _top(items: Iterator[str], most: int) -> list[str]:
    """The next items: `most` of them, or fewer if they are large."""
    top, size = [], 0
    for item in islice(items, most):
        top.append(item)
        if (size := size + len(item)) > limits.HEADER_BYTES:
            break
    return top


def _records(items: Iterable[str], csv: Csv) -> Iterator[dict[str, object]]:
    return filter(None, (record_in(item, csv.header) for item in items))
