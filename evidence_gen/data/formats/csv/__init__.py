"""CSV and its relatives."""

import re
from collections.abc import Iterator

from evidence_gen.data.base import Block, Fault, Preview, Wanted
from evidence_gen.data.blocks import TableReader
from evidence_gen.data.formats.csv.cells import divide
from evidence_gen.data.formats.csv.layout import Row, find_layout, guessed_rows, rows_from
from evidence_gen.data.heading import TOTAL_LABELS, TOTAL_ROWS, preview_rows, refuse_totals
from evidence_gen.data.numbers import (
    EITHER,
    Lines,
    MarkedNumber,
    is_like_a_value,
    marked_numbers,
    read_columns,
    settled_mark,
    with_points,
)
from evidence_gen.data.text import ENCODING_REMEDY, Chunk, Text, undecodable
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
        """The chunks, and then a fault if one of the last rows sums up the others."""
        layout, last, end = self._layout, list[bytes](), 0
        for chunk in self._text.chunks(layout.start, self._is_cut, layout.dialect.boundary):
            yield chunk
            last = (last + chunk.data.rsplit(b"\n", TOTAL_ROWS + 1)[:-1])[-TOTAL_ROWS:]
            end = chunk.line + chunk.lines
        if any(map(_LABELLED.search, last)):
            top = ((line, cells) for line, cells, _ in self._first_rows() if len(cells) == layout.width)
            rows = enumerate(map(layout.dialect.loose_cells, last), end - len(last))
            refuse_totals(top, [row for row in rows if len(row[1]) == layout.width], self.columns, self._wanted)

    def _first_rows(self) -> Iterator[Row]:
        return rows_from(self._text, self._layout.dialect, self._layout.start)

    def _is_cut(self, last_line: bytes) -> bool:
        """A recorder that loses power stops within a line."""
        syntax = self._layout.dialect
        whole = syntax.record_end(last_line, 0) is not None
        cells = syntax.cells(last_line) if whole else syntax.loose_cells(last_line)
        return len(cells) < self._layout.width and not syntax.is_blank(last_line)

    def parse(self, piece: Chunk) -> Block:
        cells, notation, delimiter = divide(piece, self._layout), self._layout.notation, self._layout.dialect.delimiter
        numbers = read_columns(self.columns.numbers, notation, cells.arrays, cells.lines)
        self._refuse_commented(piece, cells.lines)
        if notation.marks == EITHER:
            for name in self.columns.numbers:
                self._marked.extend(marked_numbers(cells.arrays[name], cells.lines, notation, delimiter))
        labels = {name: cells.arrays[name] for name in self.columns.labels}
        if notation.marks == "," or (notation.marks == EITHER and delimiter == ";"):
            labels = with_points(labels)
        return Block(len(cells.lines), numbers, labels, cells.lines, cells.blank)

    def describe(self) -> str:
        layout = self._layout
        mark = settled_mark(self._marked) if layout.notation.marks == EITHER else layout.notation.marks
        parts = ["one column" if layout.single else layout.dialect.describe()]
        if mark == ",":
            parts.append("decimal comma")
        if layout.header_line != 1:
            parts.append(f"header on line {layout.header_line}" if layout.header_line else "no header")
        if self._text.ends_open:  # its last cell may have been cut short
            parts.append("last line read although it has no line end")
        return self._text.describe("CSV", *parts, *layout.further_lines)

    def _refuse_commented(self, chunk: Chunk, starts: Lines) -> None:
        """Refuses a row that starts with #, if the first row starts with a number or a date and so # is no label."""
        if b"#" not in chunk.data or not _COMMENTED.search(b"\n" + chunk.data):
            return
        if (first := next(self._first_rows(), None)) and is_like_a_value(first.cells[0]):
            lines = chunk.data.split(b"\n")
            for line in starts:
                if _COMMENTED.match(b"\n" + lines[line - chunk.line]):
                    raise Fault("the row seems to be commented out with #", "Remove the row, or the #.", int(line))


read = CsvReader


def preview(text: Text, csv: Csv) -> Preview:
    rows, index, named = guessed_rows(text, csv)
    if named and rows and any(map(undecodable, rows[index])):
        raise Fault(f"the header is not {text.encoding.upper()} text", ENCODING_REMEDY, index + 1)
    return preview_rows(rows, index, named, csv)
