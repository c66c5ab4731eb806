"""A JSON document, read whole: a list of rows, or an object that holds one among other things, as COCO's files do."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.base import CHOOSE_SHEET, Block, Fault, Preview, Wanted, made_up_names, shown
from evidence_gen.data.blocks import BlockNotes, TableReader
from evidence_gen.data.formats import check_unpacked
from evidence_gen.data.formats.json.records import Record, RecordColumns, as_record, entries, first_values, preview_keys
from evidence_gen.data.names import candidates, holds
from evidence_gen.data.text import Text
from evidence_gen.errors import suggest
from evidence_gen.project.model import Csv

_NO_LIST = "the JSON document holds no list of objects"
_REMEDY = 'Write an object for each row, as in [{"alt": 1000}], or name the values of each under `csv:`, as `header:`.'


class DocumentReader(TableReader[range]):
    """Reads the one list that holds the columns. A piece is a range of its items."""

    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        lists = _lists(text, csv)
        firsts = {name: first_values(_top(items, csv), wanted) for name, items in lists.items()}
        keys = {name: [".".join(path) for path in paths] for name, paths in firsts.items() if paths}
        holding = [name for name in keys if holds(keys[name], wanted)]
        if len(holding) > 1:
            raise Fault(f"the lists {shown(holding[0])} and {shown(holding[1])} both hold the columns", CHOOSE_SHEET)
        if keys:  # if no list holds the columns, `RecordColumns` says what the closest one lacks
            name = max(holding or keys, key=lambda name: len(candidates(keys[name], wanted)))
        elif lists.get(name := csv.sheet or "") == []:
            firsts[name] = {(column,): None for column in wanted.required}
        else:
            raise Fault(_NO_LIST, _REMEDY)
        self._text, self._csv, self._list, self._items = text, csv, name, lists[name]
        self._records = RecordColumns(firsts[name], wanted, csv, text.encoding)
        super().__init__(self._records.found, text.file)

    def pieces(self) -> Iterator[range]:
        items = range(len(self._items))
        return (items[start : start + blocks.BLOCK_ROWS] for start in items[:: blocks.BLOCK_ROWS])

    def parse(self, piece: range) -> tuple[Block, BlockNotes]:
        """A document is often one line, so a fault gives the item's number in place of a line."""
        try:
            return replace(self._records.by_record(self._numbered(piece)), lines=None), BlockNotes()
        except Fault as fault:
            where = f"item {fault.line or 1:,} of {shown(self._list) if self._list else 'the list'}"
            raise Fault(f"{where}: {fault.cause}", fault.remedy) from None

    def describe(self) -> str:
        named = [f"list '{self._list}'"] if self._list else []
        return ", ".join(["JSON", *self._text.describe(), *named, *self._text.describe_end()])

    def _numbered(self, piece: range) -> Iterator[tuple[int, Record]]:
        for index in piece:
            if (record := _record(self._items[index], self._csv)) is None:
                raise Fault("this is not an object", _REMEDY, index + 1)
            yield index + 1, record


def preview_document(text: Text, csv: Csv) -> Preview:
    """Of several lists, COCO's `images`, or else the longest."""
    lists = {name: items for name, items in _lists(text, csv).items() if items and isinstance(items[0], dict | list)}
    if not lists:
        raise Fault(_NO_LIST, _REMEDY)
    name = max(lists, key=lambda name: (name == "images", len(lists[name])))
    csv = Csv(sheet=name).over(csv) if len(lists) > 1 else csv
    headerless = isinstance(lists[name][0], list)
    if headerless and not csv.header:
        csv = Csv(header=made_up_names(len(lists[name][0]))).over(csv)
    return Preview(preview_keys(_top(lists[name], csv)), csv, headerless)


def _lists(text: Text, csv: Csv) -> dict[str, list[Any]]:
    """The list that `sheet` names, or else each that lies in no other. A document that is a list has no name."""
    document = _load(text)
    if isinstance(document, list):
        return {"": document}
    found = entries(document) if isinstance(document, dict) else ()
    lists = {".".join(path): value for path, value in found if isinstance(value, list)}
    if csv.sheet and csv.sheet not in lists:
        raise Fault(f"there is no list {shown(csv.sheet)}", suggest(csv.sheet, list(lists)))
    return {csv.sheet: lists[csv.sheet]} if csv.sheet else lists


def _load(text: Text) -> object:
    data = bytearray()
    for piece in text.pieces():
        data += piece
        check_unpacked(len(data), limits.JSON_BYTES, "Write one object on each line, which has no such limit.")
    whole = data.decode("utf-8-sig", "surrogateescape")
    data.clear()
    try:
        return json.loads(whole, object_pairs_hook=_without_outlines, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        if not (near := whole[error.pos : error.pos + 20].strip()):
            raise Fault("the JSON document is empty or truncated", "Copy or export the file again.") from None
        remedy = "Correct it there. A file holds one document, with no comments and no comma after the last item."
        raise Fault(f"the file is not valid JSON at {shown(near)} ({error.msg})", remedy, error.lineno) from None
    except (ValueError, RecursionError):
        raise Fault("the JSON document is too deeply nested, or a number is too long", "Export it again.") from None


def _without_outlines(pairs: list[tuple[str, Any]]) -> Record:
    """COCO's outlines would take most of the memory, and no column can hold them."""
    record = as_record(pairs)
    if "image_id" in record and isinstance(record.get("segmentation"), list):
        record["segmentation"] = [[]]
    return record


def _record(item: object, csv: Csv) -> Record | None:
    if csv.header and isinstance(item, list) and len(item) == len(csv.header):
        return dict(zip(csv.header, item, strict=True))
    return item if isinstance(item, dict) else None


def _top(items: list[Any], csv: Csv) -> Iterator[Record]:
    return filter(None, (_record(item, csv) for item in items[: limits.HEADER_LINES]))
