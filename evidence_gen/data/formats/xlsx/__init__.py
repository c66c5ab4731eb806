"""The table on one sheet of an xlsx workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import Block, Fault, Preview, Wanted, shown
from evidence_gen.data.blocks import Blanks, BlockNotes, TableReader
from evidence_gen.data.formats.xlsx.workbook import Rows, Workbook
from evidence_gen.data.header_lines import header_lines
from evidence_gen.data.heading import check_title, extent, repeated_header
from evidence_gen.data.marks import with_points
from evidence_gen.data.names import absent_columns, candidates, holds, locate
from evidence_gen.data.numbers import Notation, cell_text, number, read_columns
from evidence_gen.data.open_file import OpenFile
from evidence_gen.data.previews import SAMPLE_ROWS, guess_header, preview_rows
from evidence_gen.project.model import Csv


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Rows
    header: int  # its row number; 0 if the project file gives the names


class SheetReader(TableReader[range]):
    """A piece is a range of row indices."""

    def __init__(self, file: OpenFile, wanted: Wanted, csv: Csv) -> None:
        sheet = self._sheet = _choose(Workbook(file), wanted, csv)
        names = texts(sheet.rows[sheet.header - 1]) if sheet.header else list(csv.header or ())
        super().__init__(locate(names, wanted, sheet.header or None), file)
        self._notation = Notation(csv.decimal or ".", csv.missing or ())
        self._single = sum(bool(name.strip()) for name in names) == 1
        self._start = sheet.header
        self._further_rows: list[str] = []
        self._header: list[object] | None = None
        if sheet.header:
            self._read_top(names)
        elif (width := max((extent(texts(row)) for row in sheet.rows), default=len(names))) != len(names):
            raise Fault(f"the sheet has {width} columns, but `header:` has {len(names)}", "Name every column.")

    def pieces(self) -> Iterator[range]:
        rows = range(self._start, len(self._sheet.rows))
        return (rows[start : start + blocks.BLOCK_ROWS] for start in range(0, len(rows), blocks.BLOCK_ROWS))

    def parse(self, piece: range) -> tuple[Block, BlockNotes]:
        cells = self._sheet.rows[piece.start : piece.stop]
        blank = np.array([not self._single and is_blank(row) for row in cells])
        lines = piece.start + 1 + np.flatnonzero(~blank)
        rows = [row for row, skipped in zip(cells, blank, strict=True) if not skipped]
        end = rows.index(self._header) if self._header and self._header in rows else len(rows)
        arrays = {
            name: from_texts(self._text(row[place]) for row in rows[:end])
            for name, place in self.columns.places.items()
        }
        numbers = read_columns(self.columns.numbers, self._notation, arrays, lines)
        if end < len(rows):
            raise repeated_header(int(lines[end]))
        labels = {name: arrays[name] for name in self.columns.labels}
        if self._notation.marks == ",":
            labels = with_points(labels)
        return Block(len(rows), numbers, labels), BlockNotes(Blanks.among(blank))

    def describe(self) -> str:
        sheet = self._sheet
        parts = ["xlsx", f"sheet '{sheet.name}'"]
        if sheet.header != 1:
            parts.append(f"header on row {sheet.header}" if sheet.header else "no header")
        return ", ".join(parts + self._further_rows)

    def _text(self, value: object) -> str:
        """Numbers take the declared decimal mark, to be read along with those stored as text."""
        return cell_text(value).replace(".", self._notation.marks) if isinstance(value, float) else cell_text(value)

    def _read_top(self, names: Sequence[str]) -> None:
        rows, header = self._sheet.rows, self._sheet.header
        above = list(enumerate(map(texts, rows[: header - 1]), 1))
        for line, cells in above:
            check_title(cells, extent(names), self.columns, self._notation, line)
        if any(name and number(name) is None for name in names):
            self._header = rows[header - 1]
        below = ((index + 1, texts(rows[index])) for index in range(header, len(rows)) if not is_blank(rows[index]))
        further = header_lines(names, above, below, self.columns, self._notation)
        self.columns, self._further_rows = further.columns, further.describe("row")
        self._start = max([header, *further.kinds])


def texts(row: Sequence[object]) -> list[str]:
    return [cell_text(value) for value in row]


def is_blank(row: Sequence[object]) -> bool:
    return all(isinstance(value, str) and not value.strip() for value in row)


def _choose(book: Workbook, wanted: Wanted, csv: Csv) -> Sheet:
    """The one sheet that holds the table. Of several, none is chosen silently."""
    chosen: Sheet | None = None
    tops: list[tuple[int, list[str]]] = []
    for name, rows in book.sheets(csv.sheet):
        top = [(line, texts(row)) for line, row in enumerate(rows[: limits.HEADER_LINES], 1) if not is_blank(row)]
        tops += top[:30]
        if (header := _header_row(top, wanted, csv)) is None:
            continue
        if chosen:
            cause = f"the sheets {shown(chosen.name)} and {shown(name)} both hold the columns"
            raise Fault(cause, "Name the one to read under `csv:`, as `sheet:`.")
        chosen = Sheet(name, rows, header)
    if chosen:
        return chosen
    if not tops:
        raise Fault("the sheet is empty", "Export it again, with a header that names its columns.")
    line, cells = max(tops, key=lambda top: (len(candidates(top[1], wanted)), extent(top[1])))
    raise absent_columns(cells, wanted, line)


def _header_row(top: list[tuple[int, list[str]]], wanted: Wanted, csv: Csv) -> int | None:
    if csv.header is None:
        return next((line for line, cells in top if holds(cells, wanted)), None)
    if not top:
        return None
    line, cells = top[0]
    return line if tuple(cells) == csv.header else 0


read = SheetReader


def preview(file: OpenFile, csv: Csv) -> Preview:
    """Of several sheets, the one with the most rows."""
    sheets = [(len(rows), name, rows[: SAMPLE_ROWS + 1]) for name, rows in Workbook(file).sheets(csv.sheet)]
    _, name, top = max(sheets, key=lambda sheet: sheet[0])
    rows = [[cell_text(value) for value in row] for row in top]
    return preview_rows(rows, *guess_header(rows), Csv(sheet=name).over(csv) if len(sheets) > 1 else csv, None)
