"""The top of a table, for proposing a project file."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa

from evidence_gen.common.arrays import Floats
from evidence_gen.data.arrays import from_texts, whole
from evidence_gen.data.base import EXPORT_WITH_HEADER, Block, Fault, Keys, Preview
from evidence_gen.data.files import OpenFile
from evidence_gen.data.heading import count_numbers, extent, header_lines, is_comment
from evidence_gen.data.marks import marked_numbers, with_points
from evidence_gen.data.names import FoundColumns, check_width, split_unit, tidy
from evidence_gen.data.numbers import EITHER, BadCell, Notation, as_numbers, number
from evidence_gen.data.typed import TypedTable, checked, is_numeric, stated_unit, value_type
from evidence_gen.project.model import Csv
from evidence_gen.project.units import is_unit

SAMPLE_ROWS = 5_000
GUESS_LINES = 200


def preview_typed(open_typed: Callable[[OpenFile], TypedTable], file: OpenFile, csv: Csv) -> Preview:
    return preview_table(open_typed(file), csv)


def preview_table(source: TypedTable, csv: Csv) -> Preview:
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
    units = {index: unit for index, unit in enumerate(map(stated_unit, fields.values())) if unit and is_unit(unit)}
    return preview_columns([field.name for field in fields.values()], arrays, csv, csv.decimal or ".", units)


def with_folder_columns(own: Preview, keys: Keys) -> Preview:
    """The names of a table with no header stay as they are, since they become its `header`."""
    taken = {split_unit(name)[0].casefold() for name in own.names}
    keys = {key: value for key, value in keys.items() if split_unit(key)[0].casefold() not in taken}
    if own.headerless or not keys:
        return own
    arrays = [pa.repeat(value, own.sample.rows) for value in from_texts(keys.values())]
    added = preview_columns(list(keys), arrays, own.csv, own.csv.decimal or ".")
    numbers, labels = {**own.sample.numbers, **added.sample.numbers}, {**own.sample.labels, **added.sample.labels}
    sample = replace(own.sample, numbers=numbers, labels=labels)
    return replace(own, names=own.names + added.names, units={**own.units, **added.units}, sample=sample)


def preview_rows(rows: list[list[str]], index: int, named: bool, csv: Csv, delimiter: str | None) -> Preview:
    if not any(map(extent, rows)):
        raise Fault("the file is empty", EXPORT_WITH_HEADER)
    first = index + 1 if named else index
    body = [row for row in rows[first:] if extent(row)]
    headerless = not named or csv.header is not None
    if not named and csv.header is None:
        width = max(map(extent, body))
        csv = Csv(header=tuple(f"column_{place + 1}" for place in range(width))).over(csv)
    names = list(csv.header or rows[index])
    check_width(len(names), index + 1)
    units, further = _further_lines(names, rows[:index], body if named else [], csv)
    body = [row for row in body[further:] if len(row) >= extent(names) and extent(row) <= len(names)][:SAMPLE_ROWS]
    arrays = [valid_texts([row[place] for row in body]) for place in range(extent(names))]
    mark = csv.decimal or (_mark(arrays, csv, delimiter) if delimiter else ".")
    return preview_columns(names[: len(arrays)], arrays, csv, mark, units, headerless)


def _further_lines(
    names: Sequence[str], above: Sequence[Sequence[str]], body: Sequence[Sequence[str]], csv: Csv
) -> tuple[dict[int, str], int]:
    """The known units by place, and how many lines of the body are no rows."""
    sample = (row[: len(names)] for row in body[:GUESS_LINES])
    numeric = {str(place) for row in sample for place, cell in enumerate(row) if number(cell) is not None}
    places = {str(place): place for place in range(len(names))}
    columns, notation = FoundColumns(places, tuple(numeric), (), {}), Notation(EITHER, csv.missing or ())
    try:
        found = header_lines(names, enumerate(above), enumerate(body, len(above)), columns, notation)
    except Fault:  # reading the file reports it, with its line and column
        return {}, 0
    return {places[name]: unit for name, unit in found.columns.units.items() if is_unit(unit)}, found.below


def _mark(arrays: Sequence[pa.Array], csv: Csv, delimiter: str) -> str:
    """The decimal mark of the first column of numbers that shows one."""
    either = Notation(EITHER, csv.missing or ())
    for array in arrays:
        with suppress(BadCell):
            either.read(array)
            for seen in marked_numbers(array, range(len(array)), either, delimiter):
                if seen.certain:
                    return seen.mark
    return EITHER


def valid_texts(cells: Sequence[str | None]) -> pa.Array:
    return from_texts(cell and cell.encode(errors="replace").decode() for cell in cells)


def preview_columns(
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
        labels = with_points(labels)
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


def guess_header(rows: Sequence[Sequence[str]]) -> tuple[int, bool]:
    """The index of the first row that spans the table, and whether it holds names, not data."""
    table = [(index, row) for index, row in enumerate(rows[:GUESS_LINES]) if extent(row) and not is_comment(row[0])]
    if not table:
        return 0, True
    width = Counter(extent(row) for _, row in reversed(table)).most_common(1)[0][0]
    length = Counter(len(row) for _, row in reversed(table)).most_common(1)[0][0]
    reach = max(extent(row) for _, row in table if len(row) == length)  # rows may be mostly empty
    spanning = [(index, row) for index, row in table if extent(row) >= width and reach <= len(row) <= length + 1]
    spanning = spanning or table
    index, first = spanning[0]
    if not count_numbers(first) or (
        len(spanning) > 1 and 2 * count_numbers(first) <= count_numbers(spanning[1][1]) > 2
    ):
        return index, True
    above = next((row for row in reversed(rows[:index]) if extent(row)), None)
    if above and _is_loose_header(above, width):
        return max(place for place in range(index) if rows[place] is above), True
    start = next(place for place, row in table if place == index or (len(row) == length and count_numbers(row)))
    return start, False


def _is_loose_header(row: Sequence[str], width: int) -> bool:
    """A comment with a name for each column, or a line of names that fits no row."""
    if count_numbers(row):
        return False
    if is_comment(row[0]):
        return extent(row[1:] if row[0] == "#" else row) == width
    return extent(row) > max(1, width / 2)
