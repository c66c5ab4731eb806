"""CSV and its relatives."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import pyarrow as pa

from evidence_gen.data.base import Block, Fault, Preview, Wanted
from evidence_gen.data.blocks import TableReader
from evidence_gen.data.formats.csv.cells import Cells, divide, is_header
from evidence_gen.data.formats.csv.dialect import Dialect, dialect, dialects
from evidence_gen.data.formats.csv.header import head_lines, header_names
from evidence_gen.data.formats.csv.layout import Layout, find_layout, lines_from, rows_from
from evidence_gen.data.heading import (
    GUESS_LINES,
    PREVIEW_ROWS,
    TOTAL_LABELS,
    TOTAL_ROWS,
    count_numbers,
    guess_header,
    is_comment,
    preview_rows,
    refuse_totals,
    repeated_header,
)
from evidence_gen.data.marks import MarkedNumber, marked_numbers, settled_mark, with_points
from evidence_gen.data.numbers import EITHER, Lines, is_like_a_value, read_columns
from evidence_gen.data.text import ENCODING_REMEDY, Chunk, Text, decode, undecodable
from evidence_gen.project.model import Csv

_LABELLED = re.compile(rb"(?i)\b(?:%b)\b" % TOTAL_LABELS.encode())
_COMMENTED = re.compile(rb"\n#(?!N/A)")


class CsvReader(TableReader[Chunk]):
    def __init__(self, text: Text, wanted: Wanted, csv: Csv) -> None:
        self._text, self._wanted = text, wanted
        self._layout = find_layout(text, wanted, csv)
        self._marked: list[MarkedNumber] = []  # a few of each block, while the decimal mark is open
        super().__init__(self._layout.columns, text.file)

    def pieces(self) -> Iterator[Chunk]:
        chunks = self._text.chunks(self._layout.start, self._layout.dialect.boundary, self._is_cut)
        return _refusing_totals(chunks, self._text, self._layout, self._wanted)

    def _is_cut(self, last_line: bytes) -> bool:
        """A recorder that loses power stops within a line."""
        syntax = self._layout.dialect
        whole = syntax.record_end(last_line, 0) is not None
        cells = syntax.cells(last_line) if whole else syntax.loose_cells(last_line)
        return len(cells) < self._layout.width and not syntax.is_blank(last_line)

    def parse(self, piece: Chunk) -> Block:
        cells = divide(piece, self._layout)
        try:
            numbers = read_columns(self.columns.numbers, self._layout.notation, cells.arrays, cells.lines)
        except Fault as fault:  # a cell that is no number may belong to a repeated header
            if fault.line and is_header(piece.data.split(b"\n")[fault.line - piece.line], self._layout):
                raise repeated_header(fault.line) from None
            raise
        if cells.fault:
            raise cells.fault
        _refuse_commented(piece, cells.lines, self._text, self._layout)
        labels = {name: cells.arrays[name] for name in self.columns.labels}
        if self._layout.comma_labels:
            labels = with_points(labels)
        self._marked.extend(list(self._marked_numbers(cells)))
        return Block(len(cells.lines), numbers, labels, cells.lines, cells.blank)

    def describe(self) -> str:
        layout = self._layout
        mark = settled_mark(self._marked) if layout.notation.marks == EITHER else layout.notation.marks
        parts = ["CSV", *self._text.describe(), "one column" if layout.single else layout.dialect.describe()]
        if mark == ",":
            parts.append("decimal comma")
        if layout.header_line != 1:
            parts.append(f"header on line {layout.header_line}" if layout.header_line else "no header")
        if self._text.ends_open and not self._text.cut_line:  # its last cell may have been cut short
            parts.append("last line read although it has no line end")
        return ", ".join([*parts, *layout.further_lines, *self._text.describe_end()])

    def _marked_numbers(self, cells: Cells) -> Iterator[MarkedNumber]:
        layout = self._layout
        if layout.notation.marks != EITHER:
            return
        for name in self.columns.numbers:
            if cells.arrays[name].type == pa.string():
                yield from marked_numbers(cells.arrays[name], cells.lines, layout.notation, layout.dialect.delimiter)


def _refusing_totals(chunks: Iterable[Chunk], text: Text, layout: Layout, wanted: Wanted) -> Iterator[Chunk]:
    """The chunks, and then a fault if one of the last rows sums up the others."""
    last: list[bytes] = []
    end = 0
    for chunk in chunks:
        yield chunk
        last = (last + chunk.data.rsplit(b"\n", TOTAL_ROWS + 1)[:-1])[-TOTAL_ROWS:]
        end = chunk.line + chunk.lines
    if any(map(_LABELLED.search, last)):
        top = (row for row in lines_from(text, layout.dialect, layout.start) if len(row[1]) == layout.width)
        rows = enumerate(map(layout.dialect.loose_cells, last), end - len(last))
        refuse_totals(top, [row for row in rows if len(row[1]) == layout.width], layout.columns, wanted)


def _refuse_commented(chunk: Chunk, starts: Lines, text: Text, layout: Layout) -> None:
    """Refuses a row that starts with #, if the first row starts with a number or a date and so # is no label.

    `starts` are the lines on which the chunk's rows start.
    """
    if b"#" not in chunk.data or not _COMMENTED.search(b"\n" + chunk.data):
        return
    first = next(rows_from(text, layout.dialect, layout.start), None)
    if not first or not is_like_a_value(first[2][0]):
        return
    lines = chunk.data.split(b"\n")
    for line in starts:
        if _COMMENTED.match(b"\n" + lines[line - chunk.line]):
            raise Fault("the row seems to be commented out with #", "Remove the row, or the #.", int(line))


read = CsvReader


def preview(text: Text, csv: Csv) -> Preview:
    syntax = _guess_dialect(text, csv.delimiter)
    records = [record for _, record in islice(syntax.records(text.head, text.start), csv.skip, PREVIEW_ROWS)]
    rows = [syntax.cells(record) for record in records]
    index, named = guess_header(rows)
    if named and rows:
        rows[index] = header_names(syntax, records[index])
        if any(map(undecodable, rows[index])):
            raise Fault(f"the header is not {text.encoding.upper()} text", ENCODING_REMEDY, index + 1)
    return preview_rows(rows, index, named, csv)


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
