"""What the top of a CSV file settles for all of its rows: the header, the delimiter, the units and the decimal mark."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from threading import Event
from typing import NamedTuple

from evidence_gen import limits
from evidence_gen.data.base import EXPORT_WITH_HEADER, Fault, Wanted
from evidence_gen.data.formats.csv.dialect import SPACES, Dialect, dialect, dialects
from evidence_gen.data.heading import (
    GUESS_LINES,
    PREVIEW_ROWS,
    count_numbers,
    extent,
    guess_header,
    is_comment,
    read_top,
    reads_as_row,
    refuse_preamble,
)
from evidence_gen.data.names import BRACKETED, FoundColumns, candidates, check_width, holds, locate, no_columns, tidy
from evidence_gen.data.numbers import EITHER, Notation, marked_number, number
from evidence_gen.data.text import ENCODING_REMEDY, Text, decode, undecodable
from evidence_gen.project.model import Csv

_WRAPPED_NAMES = 4096  # bytes that names with line breaks may add to a header
_REMARK = re.compile(rb'#[#\s]|"?sep=.{1,3}\s*$', re.IGNORECASE)
_ROWS_TO_SHOW_MARK = 100


@dataclass(frozen=True)
class Header:
    """A table's names and where they stand in the head. Names from the project file have no `record`."""

    dialect: Dialect
    names: Sequence[str]
    start: int
    record: bytes = b""

    @property
    def end(self) -> int:
        return self.start + len(self.record)


def find_header(text: Text, wanted: Wanted, csv: Csv) -> Header:
    if csv.header is not None:
        return _declared(text, csv.header, csv)
    lines = islice(head_lines(text), csv.skip, None)
    matches = (match for start, _ in lines if (match := _match(text, start, wanted, csv)))
    if (header := next(matches, None)) is None:
        raise _not_found(text, wanted, csv)
    while _may_be_prose(header) and (later := _better(text, header, wanted, csv)):
        header = later
    return header


def head_lines(text: Text, start: int | None = None) -> Iterator[tuple[int, bytes]]:
    """The offset and bytes of the lines among which a header is sought."""
    start = text.start if start is None else start
    for _ in range(limits.HEADER_LINES - text.line_at(start) + 1):
        if not (end := text.head.find(b"\n", start) + 1):
            return
        yield start, text.head[start:end]
        start = end


def _names(syntax: Dialect, record: bytes) -> list[str]:
    """A header's cells, without the `# ` that NumPy puts first, and with `alt [ft]` whole between spaces."""
    cells = syntax.cells(re.sub(rb"^#+ +(?![,;|\t])", b"", record))
    if syntax.delimiter != SPACES:
        return cells
    names: list[str] = []
    for cell in cells:
        if names and BRACKETED.fullmatch(cell):
            names[-1] += f" {cell}"
        else:
            names.append(cell)
    return names


def _for_one_column(csv: Csv) -> Dialect:
    """With no delimiter in the header, `1,5` is a row too long unless the decimal comma is declared."""
    return dialect(";" if csv.decimal == "," else ",")


def _match(text: Text, start: int, wanted: Wanted, csv: Csv) -> Header | None:
    """The record that starts here, if it holds the names under one of the delimiters that could apply."""
    choices = dialects(csv.delimiter)
    single = choices[0] if csv.delimiter else _for_one_column(csv)
    if not csv.delimiter:
        choices.insert(-1, single)  # before spaces, which may be part of a name
    for syntax in choices:
        record = text.head[start : syntax.record_end(text.head, start, _WRAPPED_NAMES) or start]
        if record and (syntax.delimiter.encode() in record or syntax is single):
            names = _names(syntax, record)
            if record.startswith(b"#") and not candidates(names[:1], wanted):
                names = [name.lstrip("#") for name in names]
            if holds(names, wanted):
                return Header(syntax, names, start, record)
    return None


def _may_be_prose(header: Header) -> bool:
    """Whether the line could be a title or a comment that only mentions the names."""
    return header.dialect.delimiter == SPACES or extent(header.names) == 1 or is_comment(decode(header.record))


def _better(text: Text, header: Header, wanted: Wanted, csv: Csv) -> Header | None:
    """A later line that also holds the names, provided that no row of data comes before it."""
    for start, line in head_lines(text, header.end):
        if later := _match(text, start, wanted, csv):
            return later if later.record.strip() != header.record.strip() else None
        cells = header.dialect.loose_cells(line)
        if not extent(cells) or is_comment(cells[0]):
            continue
        numeric = [number(cell) is not None for cell in cells]
        fits = len(cells) >= extent(header.names) >= extent(cells)
        if all(numeric) or (fits and (any(numeric) or not wanted.numbers)):
            return None
    return None


def _declared(text: Text, names: Sequence[str], csv: Csv) -> Header:
    """The first row settles the delimiter. If it spells the declared names, it is a header after all."""
    for start, line in islice(head_lines(text), csv.skip, None):
        choices = dialects(csv.delimiter) if csv.delimiter or len(names) > 1 else [_for_one_column(csv)]
        syntax = max(choices, key=lambda choice: _fit(_first_cells(choice, text, start), len(names)))
        cells = _first_cells(syntax, text, start)
        if [tidy(cell).casefold() for cell in cells[: extent(cells)]] == [tidy(name).casefold() for name in names]:
            return Header(syntax, names, start, line)
        remark = _REMARK.match(line) and not (len(cells) == len(names) and _fit(cells, len(names))[1] > 0.4)
        if not remark and (extent(cells) or len(names) == 1):
            return Header(syntax, names, start)
    end = max((start + len(line) for start, line in head_lines(text)), default=text.start)
    return Header(dialects(csv.delimiter or ",")[0], names, end)


def _first_cells(syntax: Dialect, text: Text, start: int) -> list[str]:
    return syntax.cells(text.head[start : syntax.record_end(text.head, start) or start])


def _fit(cells: Sequence[str], width: int) -> tuple[bool, float, int]:
    """Ranks the ways to divide a row: by having the declared width, by the share of numbers, and by cells."""
    return extent(cells) <= width <= len(cells), count_numbers(cells) / max(extent(cells), 1), len(cells)


def _not_found(text: Text, wanted: Wanted, csv: Csv) -> Fault:
    """The fault names the line that looks most like a header."""
    if not text.head[text.start :].strip():
        return Fault("the file is empty", EXPORT_WITH_HEADER)
    rows, index, _ = guessed_rows(text, csv)
    names, line = rows[index] if rows else [], (csv.skip or 0) + index + 1
    fault = no_columns(names, wanted, line)
    if any(map(undecodable, names)) and not all(name.isascii() for name in wanted.required):
        return Fault(f"{fault.cause}, and the line is not {text.encoding.upper()} text", ENCODING_REMEDY, line)
    fault.remedy += f" If no header stands in the first {limits.HEADER_LINES:,} lines, set `header:` under `csv:`."
    return fault


def guessed_rows(text: Text, csv: Csv) -> tuple[list[list[str]], int, bool]:
    """The first rows, where no names are known, and what `guess_header` finds among them."""
    syntax = _guess_dialect(text, csv.delimiter)
    records = list(islice(syntax.records(text.head, text.start), csv.skip, PREVIEW_ROWS))
    rows = [syntax.cells(record) for record in records]
    index, named = guess_header(rows)
    if named and rows:
        rows[index] = _names(syntax, records[index])
    return rows, index, named


def _guess_dialect(text: Text, declared: str | None) -> Dialect:
    """The one that gives the most lines the same width, and then the most numbers."""
    lines = (line for _, line in head_lines(text) if line.strip() and not is_comment(decode(line)))
    sample = list(islice(lines, GUESS_LINES))
    scores = {syntax: _regularity([syntax.loose_cells(line) for line in sample]) for syntax in dialects(declared)}
    best = max(scores, key=scores.__getitem__)
    return best if declared or scores[best][0] else dialect(",")


def _regularity(rows: Sequence[Sequence[str]]) -> tuple[int, float]:
    widths = Counter(len(row) for row in reversed(rows))
    if not widths or (width := widths.most_common(1)[0][0]) < 2:
        return 0, 0.0
    return widths[width], sum(count_numbers(row) for row in rows if len(row) == width) / (width * widths[width])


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
