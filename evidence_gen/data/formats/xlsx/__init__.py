"""The table on one sheet of an xlsx workbook, with its cells as the user sees them. `body` lists its data rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice

import numpy as np
from xlsxwriter.utility import xl_rowcol_to_cell

from evidence_gen import limits
from evidence_gen.data import blocks, heading
from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import CHOOSE_SHEET, EXPORT_WITH_HEADER, Block, Fault, Preview, Wanted, shown
from evidence_gen.data.blocks import TableReader
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.xlsx.workbook import NumberFormat, Sheet, Workbook, is_blank
from evidence_gen.data.heading import extent
from evidence_gen.data.names import candidates, holds, locate, no_columns
from evidence_gen.data.numbers import Notation, cell_text, number, read_columns, with_points
from evidence_gen.project.model import Csv
from evidence_gen.project.units import same_unit

_DURATION = "a duration"


class SheetReader(TableReader[range]):
    """A piece is a range of row indices."""

    def __init__(self, file: OpenFile, wanted: Wanted, csv: Csv) -> None:
        sheet, header = self._sheet, self._header_row = _choose(Workbook(file), wanted, csv)
        names = texts(sheet.rows[header - 1]) if header else list(csv.header or ())
        super().__init__(locate(names, wanted, header or None), file)
        self._notation = Notation.of(csv)
        self._single = sum(bool(name.strip()) for name in names) == 1
        has_words = any(name and number(name) is None for name in names)  # numbers could recur as a row
        self._header = sheet.rows[header - 1] if header and has_words else None
        self._start = header or csv.skip or 0
        if header:
            above = list(enumerate(map(texts, sheet.rows[: header - 1]), 1))
            top = heading.read_top(above, self._lines(), self.columns, self._notation, csv.skip, "row")
            self._start = max((line for line, _ in islice(self._lines(), top.below)), default=header)
        else:
            top = heading.read_top((), (), self.columns, self._notation, csv.skip, "row")
            width = max((extent(cells) for _, cells in self._lines()), default=len(names))
            if width != len(names):
                raise Fault(f"the sheet has {width} columns, but `header:` has {len(names)}", "Name every column.")
            if csv.skip is None:
                heading.refuse_preamble(self._lines(), self.columns, wanted, self._notation)
        self.columns, self._further_rows = top.columns, top.words
        self._totals = self._show_cells(wanted)

    def pieces(self) -> Iterator[range]:
        rows = range(self._start, len(self._sheet.rows))
        return (rows[start : start + blocks.BLOCK_ROWS] for start in range(0, len(rows), blocks.BLOCK_ROWS))

    def parse(self, piece: range) -> Block:
        cells = self._sheet.rows[piece.start : piece.stop]
        blank = np.array([not self._single and is_blank(row) for row in cells]) | np.isin(piece, self._totals)
        lines = piece.start + 1 + np.flatnonzero(~blank)
        rows = [row for row, left_out in zip(cells, blank, strict=True) if not left_out]
        if self._header and self._header in rows:
            raise heading.repeated_header(int(lines[rows.index(self._header)]))
        places = self.columns.places
        arrays = {name: from_texts(self._text(row[place]) for row in rows) for name, place in places.items()}
        numbers = read_columns(self.columns.numbers, self._notation, arrays, lines)
        labels = {name: arrays[name] for name in self.columns.labels}
        if self._notation.marks == ",":
            labels = with_points(labels)
        return Block(len(rows), numbers, labels, lines, blank)

    def describe(self) -> str:
        parts = ["xlsx", f"sheet '{self._sheet.name}'"]
        if self._header_row != 1:
            parts.append(f"header on row {self._header_row}" if self._header_row else "no header")
        return ", ".join(parts + self._further_rows + [f"totals on row {row + 1} left out" for row in self._totals])

    def _show_cells(self, wanted: Wanted) -> list[int]:
        """Makes the wanted cells what the user sees. Returns the rows of totals."""
        sheet, places, units = self._sheet, self.columns.places, dict(self.columns.units)
        totals = {row for row, spanned in sheet.totals if any(place in spanned for place in places.values())}
        body = set(range(self._start, len(sheet.rows))) - totals
        filled = [row for row in sorted(body) if not is_blank(sheet.rows[row])]
        top = ((row + 1, texts(sheet.rows[row])) for row in filled)
        last = [(row + 1, texts(sheet.rows[row])) for row in filled[-heading.TOTAL_ROWS :]]
        heading.refuse_totals(top, last, self.columns, wanted)
        for place in sorted(set(places.values())):
            _check_formulas(sheet, body, place)
            _fill_merged(sheet, body, place, self._single)
            if numbers := [name for name in self.columns.numbers if places[name] == place]:
                unit = _show_numbers(sheet, body, place, units.get(numbers[0], ""), self._notation)
                units |= {name: unit for name in numbers if unit}
            else:
                _show_labels(sheet, body, place)
        self.columns = replace(self.columns, units=units)
        return sorted(totals)

    def _text(self, value: object) -> str:
        """Numbers take the declared decimal mark, to be read along with those stored as text."""
        return cell_text(value).replace(".", self._notation.marks) if isinstance(value, float) else cell_text(value)

    def _lines(self) -> Iterator[tuple[int, list[str]]]:
        """The number and texts of each row from `_start` on that is not blank."""
        rows = islice(enumerate(self._sheet.rows, 1), self._start, None)
        return ((line, texts(row)) for line, row in rows if not is_blank(row))


def texts(row: Sequence[object]) -> list[str]:
    return [cell_text(value) for value in row]


def _choose(book: Workbook, wanted: Wanted, csv: Csv) -> tuple[Sheet, int]:
    """The one sheet that holds the table, and its header's row or 0. Of several, none is chosen silently."""
    chosen: list[tuple[Sheet, int]] = []
    tops: list[tuple[int, list[str]]] = []
    for sheet in book.sheets(csv.sheet):
        rows = islice(enumerate(sheet.rows, 1), csv.skip, limits.HEADER_LINES)
        top = [(line, texts(row)) for line, row in rows if not is_blank(row)]
        tops += top[:30]
        if csv.header is None:
            chosen += islice(((sheet, line) for line, cells in top if holds(cells, wanted)), 1)
        elif top:  # a first row that spells the declared names is a header after all
            line, cells = top[0]
            chosen.append((sheet, line if tuple(cells) == csv.header else 0))
        if len(chosen) > 1:
            cause = f"the sheets {shown(chosen[0][0].name)} and {shown(sheet.name)} both hold the columns"
            raise Fault(cause, CHOOSE_SHEET)
    if chosen:
        return chosen[0]
    if not tops:
        raise Fault("the sheet is empty", EXPORT_WITH_HEADER)
    line, cells = max(tops, key=lambda top: (len(candidates(top[1], wanted)), extent(top[1])))
    raise no_columns(cells, wanted, line)


read = SheetReader


def preview(file: OpenFile, csv: Csv) -> Preview:
    """Of several sheets, the one with the most rows."""
    book = Workbook(file)
    sheet = max(book.sheets(csv.sheet), key=lambda each: len(each.rows))
    csv = Csv(sheet=sheet.name).over(csv) if len(book.sheet_parts) > 1 and not csv.sheet else csv
    top = sheet.rows[csv.skip : heading.PREVIEW_ROWS]
    rows = [texts(row) for row in top]
    index, named = heading.guess_header(rows)
    found = heading.preview_rows(rows, index, named, csv)
    columns = zip(found.names, zip(*top[index + named :], strict=False), strict=False)
    return replace(found, formatted=frozenset(name for name, cells in columns if _holds_numbers(cells)))


def _holds_numbers(cells: Sequence[object]) -> bool:
    """Times and durations count, since they are read as seconds."""
    kinds = {type(cell) for cell in cells if not Notation().is_missing(cell_text(cell))}
    return bool(kinds) and kinds <= {int, float, time, timedelta}


def _check_formulas(sheet: Sheet, body: Collection[int], column: int) -> None:
    for row, (cause, remedy) in sheet.bad_formulas[column].items():
        if row in body:
            raise _at(row, column, cause, remedy)


def _fill_merged(sheet: Sheet, body: Collection[int], column: int, blank_rows_count: bool) -> None:
    """Copies a cell that is merged downwards into each of its rows that is not blank. Refuses one merged across."""
    rows, formats = sheet.rows, sheet.formats[column]
    for (top, left), (bottom, right) in sheet.merged:
        if not (left <= column <= right and top in body) or is_blank(rows[top]):
            continue
        if left < right and not is_blank(rows[top][left : left + 1]):
            raise _at(top, left, "is merged across columns", "Unmerge the cells.")
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if blank_rows_count or not is_blank(rows[row]):
                rows[row][column] = rows[top][column]
                formats[row] = formats.get(top, NumberFormat())


def _show_labels(sheet: Sheet, body: Collection[int], column: int) -> None:
    for row, form in sheet.formats[column].items():
        if form.hundredfold and row in body and type(value := sheet.rows[row][column]) in (int, float):
            sheet.rows[row][column] = f"{cell_text(_hundredfold(value))}%"


def _show_numbers(sheet: Sheet, body: Collection[int], column: int, stated: str, notation: Notation) -> str:
    """Returns the column's unit: that which the header has `stated`, or else that which all its cells show."""
    rows, formats = sheet.rows, sheet.formats[column]
    if not formats and not {time, timedelta} & {type(row[column]) for row in rows}:
        return stated
    first: dict[str, int] = {}  # the first row that shows each unit
    for row in sorted(body):
        value, form = rows[row][column], formats.get(row, NumberFormat())
        if isinstance(value, time):
            value = datetime.combine(date.min, value) - datetime.min
        if isinstance(value, timedelta):
            rows[row][column] = value.total_seconds()
            first.setdefault(_DURATION, row)
        elif notation.is_missing(cell_text(value)) or number(cell_text(value)) is None:
            continue
        elif isinstance(value, str):
            first.setdefault("", row)
        elif form.rescales:
            raise _at(row, column, "has a format that shows another value than it holds", "Give it a plain format.")
        else:
            rows[row][column] = _hundredfold(value) if form.hundredfold else value
            first.setdefault(form.unit, row)
    if _DURATION in first or not stated:
        stated = next(iter(first), "")
    else:
        first.pop("", None)  # a plain number is in the header's unit
    for unit, row in first.items():
        if unit != stated and not (unit and stated and same_unit(unit, stated)):
            cause = f"shows {shown(unit or 'no unit')}, but its column has {shown(stated or 'no unit')}"
            raise _at(row, column, cause, "Give all of the column's cells one format, which agrees with its header.")
    return "s" if stated == _DURATION else stated


def _hundredfold(value: object) -> float:
    """In decimal, since 0.55 * 100 is above 55."""
    return float(Decimal(repr(value)).scaleb(2))


def _at(row: int, column: int, cause: str, remedy: str) -> Fault:
    return Fault(f"the cell {xl_rowcol_to_cell(row, column)} {cause}", remedy, row + 1)
