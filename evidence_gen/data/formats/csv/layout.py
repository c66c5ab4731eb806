"""What the top of a CSV file settles for all of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from threading import Event

from evidence_gen.data.base import Fault, Wanted
from evidence_gen.data.formats.csv.dialect import Dialect
from evidence_gen.data.formats.csv.header import Header, find_header, head_lines
from evidence_gen.data.heading import Line, check_title, extent, header_lines, reads_as_row, refuse_preamble, skipped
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
    either_mark: Notation  # for telling whether a line looks like a row
    encoding: str
    header: bytes  # to find it if it is repeated; empty if the names are numbers, as a row's cells could be
    header_line: int | None
    further_lines: Sequence[str]  # the header's lines of units or types, in words
    start: int  # the offset of the first row in the head
    named: int  # cells that have a name; any after them must be empty
    width: int  # cells in every row: the first row says whether rows end with a delimiter
    single: bool  # there is one column, so that a blank row is a missing value
    comma_labels: bool  # a label such as 0,5 is a number with a decimal comma
    has_markers: Event = field(default_factory=Event)  # a missing marker was seen; affects only the speed


def find_layout(text: Text, wanted: Wanted, csv: Csv) -> Layout:
    header = find_header(text, wanted, csv)
    line = text.line_at(header.start) if header.record else None
    columns = locate(header.names, wanted, line)
    either = Notation(EITHER, csv.missing or ())
    titles = takewhile(lambda each: each[0] < header.start, head_lines(text))
    above = list(enumerate((header.dialect.loose_cells(title) for _, title in titles), 1))
    _check_top(text, header, above[csv.skip :], columns, either)
    below = lines_from(text, header.dialect, header.end)
    if not header.record and csv.skip is None:
        refuse_preamble(below, columns, wanted, either)
    further = header_lines(header.names, above, below if header.record else (), columns, either)
    columns, start = further.columns, header.end
    for offset, record, _ in islice(rows_from(text, header.dialect, start), further.below):
        start = offset + len(record)
    marks = csv.decimal or _marks(text, header.dialect, start, columns, either)
    return Layout(
        dialect=header.dialect,
        columns=columns,
        notation=Notation(marks, either.markers),
        either_mark=either,
        encoding=text.encoding,
        header=b"" if all(number(name) is not None for name in header.names) else header.record.rstrip(b"\r\n"),
        header_line=line,
        further_lines=[*further.describe("line"), *skipped(csv, "line")],
        start=start,
        named=len(header.names),
        width=_width(text, header, start),
        single=extent(header.names) == 1,
        comma_labels=marks == "," or (marks == EITHER and header.dialect.delimiter == ";"),
    )


def rows_within(record: bytes, syntax: Dialect, width: int, columns: FoundColumns, notation: Notation) -> int:
    """How many of a record's lines would each be a whole row, were it not for its quotes."""
    lines = (syntax.loose_cells(line) for line in record.split(b"\n")[:-1])
    return sum(len(cells) == width and reads_as_row(cells, columns, notation) for cells in lines)


def joined_rows(record: bytes, line: int) -> Fault:
    last = line + record.count(b"\n") - 1
    return Fault(
        f"a quote on this line pairs with one on line {last}, which would join the rows between them into one cell",
        "Remove the stray quotes. If it really is one cell, remove its line breaks, or use Parquet.",
        line,
    )


def lines_from(text: Text, syntax: Dialect, start: int) -> Iterator[Line]:
    """The rows of the head from an offset on, with their lines."""
    line, counted_to = text.line_at(start), start
    for offset, _, cells in rows_from(text, syntax, start):
        line += text.head.count(b"\n", counted_to, offset)
        counted_to = offset
        yield line, cells


def _check_top(text: Text, header: Header, above: Sequence[Line], columns: FoundColumns, notation: Notation) -> None:
    """Refuses a row of data that stands above the header, or that stray quotes have made part of it."""
    syntax, width = header.dialect, extent(header.names)
    for line, cells in above:
        check_title(cells, width, columns, notation, line)
    wrapped = header.record.partition(b"\n")[2]
    hidden = rows_within(wrapped, syntax, len(header.names), columns, notation)
    if hidden or (wrapped and syntax.closes_midway(header.record)):
        raise joined_rows(header.record, text.line_at(header.start))


def rows_from(text: Text, syntax: Dialect, start: int) -> Iterator[tuple[int, bytes, list[str]]]:
    records = syntax.records(text.head, start)
    return ((offset, record, syntax.cells(record)) for offset, record in records if not syntax.is_blank(record))


def _width(text: Text, header: Header, start: int) -> int:
    for offset, _, cells in islice(rows_from(text, header.dialect, start), 1):
        if extent(header.names) <= len(cells) and extent(cells) <= len(header.names):
            check_width(len(cells), text.line_at(offset))
            return len(cells)
    return len(header.names)


def _marks(text: Text, syntax: Dialect, start: int, columns: FoundColumns, notation: Notation) -> str:
    """The decimal mark that the first rows show. If they show none, a comma-separated file has the point."""
    places = [columns.places[name] for name in columns.numbers]
    if syntax.delimiter == "," and text.head.find(b'"', start) < 0:
        return "."
    for _, _, cells in islice(rows_from(text, syntax, start), _ROWS_TO_SHOW_MARK):
        seen = (marked_number(cells[place], 0, notation, syntax.delimiter) for place in places if place < len(cells))
        if mark := next((marked.mark for marked in seen if marked and marked.certain), None):
            return mark
    return "." if syntax.delimiter == "," else EITHER
