"""A column's cells as the user sees them, or a refusal that names the cell."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import time, timedelta
from decimal import Decimal

from evidence_gen.data.base import Fault, shown
from evidence_gen.data.formats.xlsx.number_formats import NumberFormat
from evidence_gen.data.formats.xlsx.workbook import Sheet, is_blank
from evidence_gen.data.heading import TOTAL_ROWS, total_label_place
from evidence_gen.data.names import FoundColumns
from evidence_gen.data.numbers import Notation, cell_text, number
from evidence_gen.project.units import same_unit

_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|(sum|average):?", re.IGNORECASE)
_TOTALS_REMEDY = "Remove the row, or make it the totals row of an Excel table, which is left out."
_DURATION = "a duration"


@dataclass(frozen=True)
class Body:
    """The rows of a sheet under its header. The methods replace stored values with those that the user sees."""

    sheet: Sheet
    start: int
    totals: frozenset[int]  # the rows that Excel keeps as a table's totals

    @classmethod
    def of(cls, sheet: Sheet, start: int, columns: Collection[int]) -> "Body":
        rows = (row for row, spanned in sheet.totals if any(column in spanned for column in columns))
        return cls(sheet, start, frozenset(rows))

    def check_last_rows(self, columns: FoundColumns) -> None:
        """Totals that were typed in, or pasted as values, show only in their label."""
        rows = self.sheet.rows
        filled = [row for row in range(self.start, len(rows)) if self._holds(row) and not is_blank(rows[row])]
        ends = {row: [cell_text(value) for value in rows[row]] for row in (*filled[:TOTAL_ROWS], *filled[-TOTAL_ROWS:])}
        labels = [
            (row, total_label_place(ends[row], [ends[other] for other in ends if other != row], columns))
            for row in filled[-TOTAL_ROWS:]
        ]
        for row, column in (*labels, *self._last_labels(filled)):
            if column is not None:
                raise _at(row, column, f"says {shown(str(rows[row][column]))}, so its row is not data", _TOTALS_REMEDY)

    def _last_labels(self, filled: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The cells of the last row that say `Total` or the like, in any column where no other row says the same."""
        rows = self.sheet.rows
        if len(filled) < 2:
            return
        for column, value in enumerate(rows[filled[-1]]):
            is_label = isinstance(value, str) and _TOTAL.fullmatch(value.strip())
            if is_label and all(rows[row][column] != value for row in filled[:-1]):
                yield filled[-1], column

    def check_formulas(self, column: int) -> None:
        cells = self.sheet.columns[column]
        for row in filter(self._holds, cells.summaries):
            raise _at(row, column, "sums up the cells above it, so its row is not data", _TOTALS_REMEDY)
        for row in filter(self._holds, cells.uncalculated):
            remedy = "Open the workbook in a spreadsheet program, recalculate it in full, and save it."
            raise _at(row, column, "holds a formula that has not been calculated", remedy)

    def fill_merged(self, column: int, blank_rows_count: bool = False) -> None:
        """Copies a cell that is merged downwards into each of its rows that is not blank. Refuses one merged across."""
        rows, formats = self.sheet.rows, self.sheet.columns[column].formats
        for (top, left), (bottom, right) in self.sheet.merged:
            if not (left <= column <= right and self._holds(top) and top < len(rows)) or is_blank(rows[top]):
                continue
            if left < right and not is_blank(rows[top][left : left + 1]):
                raise _at(top, left, f"is merged with others, up to {_cell_name(bottom, right)}", "Unmerge the cells.")
            for row in range(top + 1, min(bottom + 1, len(rows))):
                if blank_rows_count or not is_blank(rows[row]):
                    rows[row][column] = rows[top][column]
                    formats[row] = formats.get(top, NumberFormat())

    def show_labels(self, column: int) -> None:
        rows = self.sheet.rows
        for row, form in self.sheet.columns[column].formats.items():
            if form.hundredfold and self._holds(row) and row < len(rows) and _is_number(rows[row][column]):
                rows[row][column] = f"{cell_text(_hundredfold(rows[row][column]))}%"

    def show_numbers(self, column: int, stated: str, notation: Notation) -> str:
        """Returns the column's unit: that which the header has `stated`, or else that which all its cells show."""
        rows, formats = self.sheet.rows, self.sheet.columns[column].formats
        if not formats and not {time, timedelta} & {type(row[column]) for row in rows[self.start :]}:
            return stated
        first: dict[str, int] = {}  # the first row that shows each unit
        for row in filter(self._holds, range(len(rows))):
            value, form = rows[row][column], formats.get(row, NumberFormat())
            if isinstance(value, time | timedelta):
                rows[row][column] = _seconds(value)
                first.setdefault(_DURATION, row)
            elif notation.is_missing(cell_text(value)) or number(cell_text(value)) is None:
                continue
            elif not _is_number(value):
                first.setdefault("", row)
            elif form.rescales:
                raise _at(row, column, "has a format that shows another value than it holds", "Give it a plain format.")
            else:
                rows[row][column] = _hundredfold(value) if form.hundredfold else value
                first.setdefault(form.unit, row)
        return _common_unit(first, column, stated)

    def _holds(self, row: int) -> bool:
        return row >= self.start and row not in self.totals


def _common_unit(first: dict[str, int], column: int, stated: str) -> str:
    remedy = "Give all of the column's cells the same format."
    if stated and _DURATION not in first:
        for unit, row in first.items():
            if unit and not same_unit(unit, stated):
                cause = f"is shown in {shown(unit)}, but its header says {shown(stated)}"
                raise _at(row, column, cause, "Correct the header or the format.")
        return stated
    if len(first) > 1:
        (one, above), (other, row), *_ = first.items()
        cause = f"shows {_words(other)}, but {_cell_name(above, column)} shows {_words(one)}"
        raise _at(row, column, cause, remedy)
    return "s" if _DURATION in first else next(iter(first), "")


def _words(unit: str) -> str:
    return unit if unit == _DURATION else f"a number in {shown(unit)}" if unit else "a plain number"


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _hundredfold(value: object) -> float:
    """In decimal, since 0.55 * 100 is above 55."""
    return float(Decimal(repr(value)).scaleb(2))


def _seconds(value: time | timedelta) -> float:
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    return value.total_seconds()


def _cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def _at(row: int, column: int, cause: str, remedy: str) -> Fault:
    return Fault(f"the cell {_cell_name(row, column)} {cause}", remedy, row + 1)
