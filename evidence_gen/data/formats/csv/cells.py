"""Divides a chunk of CSV into the wanted columns: with Arrow if it is regular, and otherwise record by record."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evidence_gen.common.arrays import Flags
from evidence_gen.common.wording import count
from evidence_gen.data.arrays import from_numpy, from_texts, text_bytes, valid, whole
from evidence_gen.data.base import Fault
from evidence_gen.data.formats.csv.layout import Layout, joined_rows, rows_within
from evidence_gen.data.heading import extent, repeated_header
from evidence_gen.data.numbers import EITHER, Lines
from evidence_gen.data.text import Chunk, misencoded, undecodable


@dataclass(frozen=True)
class Cells:
    """A chunk's rows, without the blank ones."""

    arrays: dict[str, pa.Array]  # strings, or doubles where Arrow could convert them
    lines: Lines
    blank: Flags  # among all of its records


def divide(chunk: Chunk, layout: Layout) -> Cells:
    """Tries the fastest way first. All give the same cells, and a way that cannot returns None."""
    if chunk.data.startswith(codecs.BOM_UTF8):  # a sign of joined files, which Arrow would hide
        return _by_record(chunk, layout)
    data = layout.dialect.squeezed(chunk.data)
    for markers in _conversions(data, layout):
        is_all_text = markers is None or not layout.columns.numbers  # so a repeated header would pass for a row
        if is_all_text and layout.header and any(layout.header + end in chunk.data for end in (b"\n", b"\r")):
            break
        if (table := _by_arrow(data, layout, markers)) is not None:
            return _located(table, chunk, layout) or _by_record(chunk, layout)
        layout.has_markers.set()
    return _by_record(chunk, layout)


def _conversions(data: bytes, layout: Layout) -> Iterator[list[str] | None]:
    """The missing markers to offer Arrow, the fastest first. With None, it leaves the numbers as text."""
    if layout.notation.marks != EITHER or not (b"." in data or b"," in data):
        # Looking for missing markers takes a sixth of Arrow's time, so it starts once a file has shown one.
        if not layout.has_markers.is_set():
            yield []
        yield layout.notation.spellings
    yield None


def _by_arrow(data: bytes, layout: Layout, markers: list[str] | None) -> pa.Table | None:
    """The columns are named by their places. Without `markers`, numbers stay text."""
    columns = layout.columns
    text_places = [*(columns.places[name] for name in columns.labels), *range(layout.named, layout.width)]
    types = {str(place): pa.string() if markers is None else pa.float64() for place in columns.places.values()}
    types |= {str(place): pa.string() for place in text_places}
    names = [str(place) for place in range(layout.width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=layout.dialect.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=markers or [],
                decimal_point=layout.notation.marks[0],
            ),
        )
    except pa.ArrowInvalid:
        return None
    surplus = (text_bytes(whole(table[str(place)]))[1] for place in range(layout.named, layout.width))
    return None if any(cells.tobytes().strip() for cells in surplus) else table


def _located(table: pa.Table, chunk: Chunk, layout: Layout) -> Cells | None:
    """Arrow's rows with their lines. None where quotes may have joined rows, or wrap a repeated header."""
    arrays = {name: whole(table[str(place)]) for name, place in layout.columns.places.items()}
    if len(table) == chunk.lines:
        return _without_blanks(arrays, range(chunk.line, chunk.line + chunk.lines), chunk.data, layout)
    ends = layout.dialect.line_ends(chunk.data)
    lines = chunk.line + np.flatnonzero(np.append(True, ~ends.wrapped[:-1]))
    if len(table) != len(lines) or (layout.header and layout.header in chunk.data):
        return None
    if any(_joins_rows(each, layout) for each in layout.dialect.may_join_rows(chunk.data, ends, layout.width)):
        return None
    unwrapped = np.frombuffer(chunk.data, np.uint8).copy()
    unwrapped[ends.places[ends.wrapped]] = ord(" ")
    return _without_blanks(arrays, lines, unwrapped.tobytes(), layout)


def _without_blanks(arrays: dict[str, pa.Array], lines: Lines, data: bytes, layout: Layout) -> Cells:
    """`data` has one line for each row."""
    if layout.single or not _may_have_blanks(arrays) or not (blank := layout.dialect.blank_lines(data)).any():
        return Cells(arrays, lines, np.zeros(len(lines), np.bool_))
    kept = {name: array.filter(from_numpy(~blank)) for name, array in arrays.items()}
    return Cells(kept, np.asarray(lines)[~blank], blank)


def _may_have_blanks(arrays: dict[str, pa.Array]) -> bool:
    """Whether some row has no value in any of the columns that Arrow converted to numbers."""
    converted = [array for array in arrays.values() if array.type == pa.float64()]
    if not all(array.null_count for array in converted):
        return False
    return not np.any([valid(array) for array in converted], axis=0).all()


def _by_record(chunk: Chunk, layout: Layout) -> Cells:
    rows, lines, blank, line = [], [], [], chunk.line
    for record in layout.dialect.records(chunk.data):
        empty = layout.dialect.is_blank(record)
        blank.append(empty and not layout.single)
        if not blank[-1]:
            rows.append(_row(record, empty, line, layout))
            lines.append(line)
        line += record.count(b"\n")
    assert line == chunk.line + chunk.lines, "a chunk holds whole records"
    arrays = {name: from_texts(row[index] for row in rows) for index, name in enumerate(layout.columns.places)}
    return Cells(arrays, lines, np.array(blank, np.bool_))


def _row(record: bytes, empty: bool, line: int, layout: Layout) -> list[str]:
    """A record's wanted cells."""
    syntax, columns = layout.dialect, layout.columns
    cells = syntax.cells(record)
    if empty:
        return [cells[0] if cells else ""] * len(columns.places)
    if record.count(b"\n") > 1 and _joins_rows(record, layout):
        raise joined_rows(record, line)
    if layout.header and record.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n") == layout.header:
        raise repeated_header(line)
    if len(cells) != layout.width or (layout.width > layout.named and extent(cells) > layout.named):
        raise _ragged(cells, layout, line)
    row = [cells[place] for place in columns.places.values()]
    if not record.isascii():
        for name, cell in zip(columns.places, row, strict=True):
            if undecodable(cell):
                raise misencoded(name, layout.encoding, line)
    return row


def _joins_rows(record: bytes, layout: Layout) -> bool:
    """Whether a record of several lines is really several rows, which two stray quotes have joined."""
    rows = rows_within(record, layout.dialect, layout.width, layout.columns, layout.notation)
    return rows > 1 or layout.dialect.closes_midway(record)


def _ragged(cells: list[str], layout: Layout, line: int) -> Fault:
    by_header = layout.width == layout.named or len(cells) == layout.width
    model = "the header" if layout.header_line else "`header:`"
    expected = f"{model} has {layout.named}" if by_header else f"the first row has {layout.width}"
    remedy = (
        "Complete the row or remove it, or put quotes around a cell that holds the delimiter. "
        'Numbers take no thousands separator, and decimal commas may need `decimal: ","` under `csv:`.'
    )
    return Fault(f"the row has {count(len(cells), 'cell')}, but {expected}", remedy, line)
