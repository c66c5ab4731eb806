"""The top of a table, for proposing a project file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.data.arrays import from_texts, whole
from evidence_gen.data.base import Block, Fault, Preview
from evidence_gen.data.csv_header import header_names
from evidence_gen.data.formats import columnar_source, format_of, is_json
from evidence_gen.data.guess import guess_dialect, guess_header
from evidence_gen.data.heading import extent, with_units_row
from evidence_gen.data.marks import sightings, with_points
from evidence_gen.data.names import Columns, check_width, is_unit, split_unit, tidy
from evidence_gen.data.numbers import EITHER, BadCell, Notation, number
from evidence_gen.data.stored import Stored, open_stored
from evidence_gen.data.text import ENCODING_REMEDY, Text, undecodable
from evidence_gen.data.typed import Source, as_numbers, checked, is_numeric, value_type
from evidence_gen.data.values import as_text
from evidence_gen.project.model import Csv

SAMPLE_ROWS = 5_000


def preview(path: Path, name: str, csv: Csv) -> Preview:
    """A file's names, units and first rows. Ragged rows are passed over here: reading the file reports them."""
    try:
        with ExitStack() as stack:
            stored = stack.enter_context(open_stored(path))
            kind = format_of(stored)
            if kind == "xlsx":
                return _of_workbook(stored, csv)
            if kind != "text":
                return _of_source(columnar_source(kind, stored, name, stack), csv)
            text = Text(stored, csv.encoding)
            return _of_json(text, csv) if is_json(text) else _of_csv(text, csv)
    except Fault as fault:
        raise fault.named(name) from None


def _of_csv(text: Text, csv: Csv) -> Preview:
    if b"\0" in text.head[:100]:
        raise Fault(f"the file is not {text.encoding.upper()} text", ENCODING_REMEDY, 1)
    syntax = guess_dialect(text, csv.delimiter)
    records = [record for _, record in islice(syntax.records(text.head, text.start), SAMPLE_ROWS + 1)]
    rows = [syntax.cells(record) for record in records]
    index, named = guess_header(rows)
    if named and rows:
        rows[index] = header_names(syntax, records[index])
        if any(map(undecodable, rows[index])):
            raise Fault(f"the header is not {text.encoding.upper()} text", ENCODING_REMEDY, index + 1)
    return _of_rows(rows, index, named, csv, syntax.delimiter)


def _of_workbook(stored: Stored, csv: Csv) -> Preview:
    """Of several sheets, the one with the most rows."""
    from evidence_gen.data.workbook import Workbook

    sheets = [(len(rows), name, rows[: SAMPLE_ROWS + 1]) for name, rows in Workbook(stored).sheets(csv.sheet)]
    _, name, top = max(sheets, key=lambda sheet: sheet[0])
    rows = [[as_text(value) for value in row] for row in top]
    return _of_rows(rows, *guess_header(rows), Csv(sheet=name).over(csv) if len(sheets) > 1 else csv, None)


def _of_json(text: Text, csv: Csv) -> Preview:
    from evidence_gen.data.json_lines import head_records

    records = list(islice(head_records(text), SAMPLE_ROWS))
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_width(len(keys), 1)
    columns = {key: [record.get(key) for record in records] for key in keys}
    flat = {key: cells for key, cells in columns.items() if all(isinstance(cell, str | int | None) for cell in cells)}
    arrays = [_strings([None if cell is None else as_text(cell) for cell in cells]) for cells in flat.values()]
    return _assemble(list(flat), arrays, csv, csv.decimal or ".")


def _of_source(source: Source, csv: Csv) -> Preview:
    check_width(len(source.schema), None)
    counts = Counter(source.schema.names)
    fields = {
        place: field
        for place, field in enumerate(source.schema)
        if counts[field.name] == 1 and not pa.types.is_nested(value_type(field.type))
    }
    batches, rows = [], 0
    for batch in source.batches(list(fields)) if fields else ():
        batches.append([array.slice(0, SAMPLE_ROWS - rows) for array in batch])
        if (rows := rows + len(batch[0])) >= SAMPLE_ROWS:
            break
    arrays = [
        whole(pa.chunked_array([checked(field.name, batch[index]) for batch in batches], value_type(field.type)))
        for index, field in enumerate(fields.values())
    ]
    seconds = {index: "s" for index, array in enumerate(arrays) if pa.types.is_duration(array.type)}
    return _assemble([field.name for field in fields.values()], arrays, csv, csv.decimal or ".", seconds)


def _of_rows(rows: list[list[str]], index: int, named: bool, csv: Csv, delimiter: str | None) -> Preview:
    if not any(map(extent, rows)):
        raise Fault("the file is empty", "Export it again, with a header that names its columns.")
    body = [row for row in rows[index + named :] if extent(row)]
    headerless = not named or csv.header is not None
    if not named and csv.header is None:
        width = max(map(extent, body))
        csv = Csv(header=tuple(f"column_{place + 1}" for place in range(width))).over(csv)
    names = list(csv.header or rows[index])
    check_width(len(names), index + 1)
    body = [row for row in body if len(row) >= extent(names) and extent(row) <= len(names)]
    units = _units_row(body, csv) if named else {}
    body = body[bool(units) :][:SAMPLE_ROWS]
    arrays = [_strings([row[place] for row in body]) for place in range(extent(names))]
    mark = csv.decimal or (_mark(arrays, csv, delimiter) if delimiter else ".")
    return _assemble(names[: len(arrays)], arrays, csv, mark, units, headerless)


def _units_row(body: Sequence[Sequence[str]], csv: Csv) -> dict[int, str]:
    """By place, the units in the first row, over columns that go on with numbers."""
    places = {str(place): place for row in body[1:20] for place, cell in enumerate(row) if number(cell) is not None}
    if not places:
        return {}
    stated = with_units_row(body[0], Columns(places, tuple(places), (), {}), Notation(EITHER, csv.missing or ()), 0)
    return {places[name]: unit for name, unit in stated.units.items()} if stated else {}


def _mark(arrays: Sequence[pa.Array], csv: Csv, delimiter: str) -> str:
    """The decimal mark of the first column of numbers that shows one."""
    either = Notation(EITHER, csv.missing or ())
    for array in arrays:
        with suppress(BadCell):
            either.read(array)
            for seen in sightings(array, range(len(array)), either, delimiter):
                if seen.certain:
                    return seen.mark
    return EITHER


def _strings(cells: Sequence[str | None]) -> pa.Array:
    return from_texts(cell and cell.encode(errors="replace").decode() for cell in cells)


def _assemble(
    cells: Sequence[str],
    arrays: Sequence[pa.Array],
    csv: Csv,
    mark: str,
    stated: Mapping[int, str] | None = None,
    headerless: bool = False,
) -> Preview:
    places = _usable_names(cells)
    units = {name: (stated or {}).get(place) or _unit(cells[place]) for name, place in places.items()}
    numbers = {name: _numbers(arrays[place], Notation(mark, csv.missing or ())) for name, place in places.items()}
    labels = {name: arrays[place] for name, place in places.items()}
    if mark == ",":
        labels = {name: with_points(array) if array.type == pa.string() else array for name, array in labels.items()}
    rows = len(arrays[0]) if arrays else 0
    sample = Block(rows, {name: values for name, values in numbers.items() if values is not None}, labels)
    return Preview(tuple(places), {name: unit for name, unit in units.items() if unit}, headerless, csv, sample)


def _usable_names(cells: Sequence[str]) -> dict[str, int]:
    """Each column's place by the shortest name that finds it and no other."""
    short = [split_unit(cell)[0] if _unit(cell) else tidy(cell) for cell in cells]
    shared = Counter(split_unit(cell)[0].casefold() for cell in cells)
    names = [name if shared[name.casefold()] < 2 else tidy(cell) for name, cell in zip(short, cells, strict=True)]
    counts = Counter(names)
    return {name: place for place, name in enumerate(names) if name and counts[name] == 1 and name.isprintable()}


def _unit(cell: str) -> str:
    _, unit = split_unit(cell)
    return unit if unit and is_unit(unit) else ""


def _numbers(array: pa.Array, notation: Notation) -> Floats | None:
    with suppress(BadCell):
        if is_numeric(array.type) or array.type == pa.string():
            return as_numbers(array, notation)
    return None
