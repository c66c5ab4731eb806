"""What the top of a CSV file settles for all of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from threading import Event
from typing import NamedTuple

from evidence_gen.data.base import Fault, Wanted
from evidence_gen.data.formats.csv.dialect import Dialect
from evidence_gen.data.formats.csv.header import find_header, head_lines
from evidence_gen.data.heading import extent, read_top, reads_as_row, refuse_preamble
from evidence_gen.data.marks import marked_number
from evidence_gen.data.names import FoundColumns, check_width, locate
from evidence_gen.data.numbers import EITHER, Notation, number
from evidence_gen.data.text import Text
from evidence_gen.project.model import Csv

_ROWS_TO_SHOW_MARK = 100


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    columns: FoundColumns
    notation: Notation  # its marks are EITHER if the first rows do not show the decimal mark
    encoding: str
    header: bytes  # to find it if it is repeated; empty if the names are numbers, as a row's cells could be
    header_line: int | None
    further_lines: Sequence[str]  # the header's lines of units or types, in words
    start: int  # the offset of the first row in the head
    width: int  # cells in every row: the first row says whether rows end with a delimiter
    named: int  # cells that have a name; any after them must be empty
    single: bool  # there is one column, so that a blank row is a missing value
    has_markers: Event = field(default_factory=Event)  # a missing marker was seen; affects only the speed


def find_layout(text: Text, wanted: Wanted, csv: Csv) -> Layout:
    header = find_header(text, wanted, csv)
    syntax, line = header.dialect, text.line_at(header.start) if header.record else None
    columns, either = locate(header.names, wanted, line), Notation(EITHER, csv.missing or ())
    if line and (wrapped := header.record.partition(b"\n")[2]):
        hidden = rows_within(wrapped, syntax, len(header.names), columns, either)
        if hidden or syntax.closes_midway(header.record):
            raise joined_rows(header.record, line)
    titles = takewhile(lambda each: each[0] < header.start, head_lines(text))
    above = list(enumerate((syntax.loose_cells(title) for _, title in titles), 1))
    below = ((row.line, row.cells) for row in rows_from(text, syntax, header.end))
    top, start = read_top(above, below if line else (), columns, either, csv.skip, "line"), header.end
    if not line and csv.skip is None:
        refuse_preamble(below, columns, wanted, either)
    for row in islice(rows_from(text, syntax, start), top.below):
        start = row.end
    return Layout(
        dialect=syntax,
        columns=top.columns,
        notation=Notation(csv.decimal or _marks(text, syntax, start, columns, either), either.markers),
        encoding=text.encoding,
        header=b"" if all(number(name) is not None for name in header.names) else header.record.rstrip(b"\r\n"),
        header_line=line,
        further_lines=top.words,
        start=start,
        width=_width(next(rows_from(text, syntax, start), None), header.names),
        named=len(header.names),
        single=extent(header.names) == 1,
    )


def rows_within(record: bytes, syntax: Dialect, width: int, columns: FoundColumns, notation: Notation) -> int:
    """How many of a record's lines would each be a whole row, with either decimal mark, were it not for its quotes."""
    lines, either = (syntax.loose_cells(line) for line in record.split(b"\n")[:-1]), Notation(EITHER, notation.markers)
    return sum(len(cells) == width and reads_as_row(cells, columns, either) for cells in lines)


def joined_rows(record: bytes, line: int) -> Fault:
    last = line + record.count(b"\n") - 1
    return Fault(
        f"a quote on this line pairs with one on line {last}, which would join the rows between them into one cell",
        "Remove the stray quotes. If it really is one cell, remove its line breaks, or use Parquet.",
        line,
    )


class Row(NamedTuple):
    line: int
    cells: list[str]
    end: int  # the offset after it


def rows_from(text: Text, syntax: Dialect, start: int) -> Iterator[Row]:
    """The rows of the head from an offset on, without the blank ones."""
    line = text.line_at(start)
    for record in syntax.records(text.head, start):
        start += len(record)
        if not syntax.is_blank(record):
            yield Row(line, syntax.cells(record), start)
        line += record.count(b"\n")


def _width(first: Row | None, names: Sequence[str]) -> int:
    if first and extent(names) <= len(first.cells) and extent(first.cells) <= len(names):
        check_width(len(first.cells), first.line)
        return len(first.cells)
    return len(names)


def _marks(text: Text, syntax: Dialect, start: int, columns: FoundColumns, notation: Notation) -> str:
    """The decimal mark that the first rows show. If they show none, a comma-separated file has the point."""
    places = [columns.places[name] for name in columns.numbers]
    if syntax.delimiter == "," and text.head.find(b'"', start) < 0:
        return "."
    for _, cells, _ in islice(rows_from(text, syntax, start), _ROWS_TO_SHOW_MARK):
        seen = (marked_number(cells[place], 0, notation, syntax.delimiter) for place in places if place < len(cells))
        if mark := next((marked.mark for marked in seen if marked and marked.certain), None):
            return mark
    return "." if syntax.delimiter == "," else EITHER
