"""Makes a column's cells what the user sees, or refuses one by its address. `body` holds the indices of data rows."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from xlsxwriter.utility import xl_rowcol_to_cell

from evidence_gen.data.base import Fault, shown
from evidence_gen.data.formats.xlsx.workbook import NumberFormat, Sheet, is_blank
from evidence_gen.data.numbers import Notation, cell_text, number
from evidence_gen.project.units import same_unit

_DURATION = "a duration"


def check_formulas(sheet: Sheet, body: Collection[int], column: int) -> None:
    for row, (cause, remedy) in sheet.bad_formulas[column].items():
        if row in body:
            raise _at(row, column, cause, remedy)


def fill_merged(sheet: Sheet, body: Collection[int], column: int, blank_rows_count: bool) -> None:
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


def show_labels(sheet: Sheet, body: Collection[int], column: int) -> None:
    for row, form in sheet.formats[column].items():
        if form.hundredfold and row in body and type(value := sheet.rows[row][column]) in (int, float):
            sheet.rows[row][column] = f"{cell_text(_hundredfold(value))}%"


def show_numbers(sheet: Sheet, body: Collection[int], column: int, stated: str, notation: Notation) -> str:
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
