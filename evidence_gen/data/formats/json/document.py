"""A JSON document: a list of rows, or an object that holds one among other things, as COCO's files do.

Python's `json` checks one item at a time, so a document may have any size. Streaming libraries such as ijson give no
line numbers, and refuse the `NaN` that Python itself writes.
"""

import codecs
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.base import CHOOSE_SHEET, Block, Fault, Preview, Wanted, made_up_names, shown
from evidence_gen.data.blocks import TableReader
from evidence_gen.data.formats.json.records import REMEDY, KeyPath, RecordColumns, first_values, preview_keys, record_in
from evidence_gen.data.names import candidates, holds
from evidence_gen.data.text import Chunk, Text
from evidence_gen.errors import suggest
from evidence_gen.project.model import Csv

_SPACE = re.compile(r"[ \t\r\n]*")
_SCANNER = json.JSONDecoder(parse_float=len)  # only checks an item and finds its end, so numbers need no value
_DEEPEST = 100  # objects around a list
_COCO_IMAGE = {"id", "width", "height", "file_name", "license", "flickr_url", "coco_url", "date_captured"}
_NO_LIST = "the JSON document holds no list of objects"


class Lists:
    def __init__(self, text: Text) -> None:
        self._pieces = codecs.iterdecode(text.pieces(), "utf-8-sig", "surrogateescape")
        self._buffer, self._place, self._ended = "", 0, False
        self._line = 1  # on which the buffer starts

    def __iter__(self) -> Iterator[tuple[str, Iterator[str]]]:
        """The name and items of each list that lies in no other. Items that the caller leaves are still checked."""
        yield from self._within(())
        if self._peek():
            raise self._invalid("Extra data")

    def _within(self, path: tuple[str, ...]) -> Iterator[tuple[str, Iterator[str]]]:
        if self._peek() == "[":
            items = (self._item() for _ in self._members("]"))
            yield ".".join(path), items
            deque(items, maxlen=0)
        elif self._peek() == "{" and len(path) < _DEEPEST:
            for _ in self._members("}"):
                if self._peek() != '"':
                    raise self._invalid("Expecting a key in double quotes")
                key = json.loads(self._item())
                self._take(":")
                yield from self._within((*path, key))
        else:
            self._item()

    def _members(self, closing: str) -> Iterator[None]:
        """Stops before each member of the list or object that opens here, for the caller to read it."""
        self._place += 1
        if self._peek() != closing:
            yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, allowed: str) -> str:
        if not (character := self._peek()) or character not in allowed:
            raise self._invalid(f"Expecting {' or '.join(map(shown, allowed))}")
        self._place += 1
        return character

    def _item(self) -> str:
        self._peek()
        start = self._place
        try:
            _, end = _SCANNER.raw_decode(self._buffer, start)
        except json.JSONDecodeError as error:
            end = len(self._buffer) if error.msg.startswith("Unterminated string") else error.pos
            if end - start < limits.LINE_BYTES:
                self._place = error.pos
                raise self._invalid(error.msg) from None
        except (ValueError, RecursionError):
            raise self._invalid("Too large or too deeply nested") from None
        if end - start >= limits.LINE_BYTES:
            cause = f"an item of the JSON document is larger than the limit of {limits.LINE_BYTES // 2**10:,} KiB"
            raise Fault(cause, "Write a list with one object for each row.", self._line_here())
        self._place = end
        return self._buffer[start:end]

    def _peek(self) -> str:
        """The next character that is no space. Fills the buffer, so that the largest item allowed fits after it."""
        while True:
            space = _SPACE.match(self._buffer, self._place)
            self._place = space.end() if space else self._place
            if self._ended or len(self._buffer) - self._place > limits.LINE_BYTES:
                return self._buffer[self._place : self._place + 1]
            self._line, piece = self._line_here(), next(self._pieces, "")
            self._buffer, self._place, self._ended = self._buffer[self._place :] + piece, 0, not piece

    def _line_here(self) -> int:
        return self._line + self._buffer.count("\n", 0, self._place)

    def _invalid(self, reason: str) -> Fault:
        if not self._peek():
            return Fault("the JSON document is empty or truncated", "Copy or export the file again.")
        remedy = "Correct it there. A file holds one document, with no comments and no comma after the last item."
        near = shown(self._buffer[self._place : self._place + 20])
        return Fault(f"the file is not valid JSON at {near} ({reason})", remedy, self._line_here())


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
