"""The rows around a header, in tables that people lay out: CSV files and spreadsheets."""

from collections.abc import Sequence
from dataclasses import replace

from evidence_gen.data.base import Fault, shown
from evidence_gen.data.names import BRACKETED, NO_UNIT, FoundColumns, is_unit
from evidence_gen.data.numbers import Notation, number


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((place + 1 for place in reversed(range(len(cells))) if cells[place].strip()), 0)


def reads_as_row(cells: Sequence[str], columns: FoundColumns, notation: Notation) -> bool:
    """Whether every number column has a cell here that is a number or missing."""
    places = [columns.places[name] for name in columns.numbers]
    return all(place < len(cells) and notation.value(cells[place]) is not None for place in places)


def check_title(cells: Sequence[str], width: int, columns: FoundColumns, notation: Notation, line: int) -> None:
    """Refuses a row of data or of units above the header, which would be lost if it passed for a title."""
    if len(cells) < width or extent(cells) > width or 2 * extent(cells) <= width or is_comment(cells[0]):
        return
    marks = [_unbracketed(cells[columns.places[name]].strip()) for name in columns.numbers]
    if extent(cells) > 1 and marks and all(not notation.is_missing(mark) and is_unit(mark) for mark in marks):
        remedy = "Put the row of units under the header. If it is not one, start it with #."
        raise Fault("this looks like a row of units, but it stands above the header", remedy, line)
    numbers = (number(cells[columns.places[name]]) is not None for name in columns.numbers)
    if reads_as_row(cells, columns, notation) and any(numbers):
        remedy = "Move the header above all rows. If this is not data, start it with #."
        raise Fault("this looks like a row of data, but it stands above the header", remedy, line)


def is_comment(text: str) -> bool:
    return text.lstrip().startswith("#") and not text.lstrip().upper().startswith("#N/A")


def repeated_header(line: int) -> Fault:
    remedy = "If files were joined, remove the later headers, or list the files one by one under `files:`."
    return Fault("the header appears again among the rows", remedy, line)


def with_units_row(cells: Sequence[str], columns: FoundColumns, notation: Notation, line: int) -> FoundColumns | None:
    """The columns with the units in the row under their header, or None if that row may be data.

    It holds no number at all, a unit for some number column, and a unit, a dash or nothing for every wanted one.
    """
    if any(number(cell) is not None for cell in cells):
        return None
    texts = {name: cells[place].strip() if place < len(cells) else "" for name, place in columns.places.items()}
    stated = {name: text for name, text in texts.items() if _unbracketed(text) not in NO_UNIT}
    if not any(name in stated for name in columns.numbers) or any(map(notation.is_missing, stated.values())):
        return None
    if not all(is_unit(_unbracketed(text)) for text in stated.values()):
        return None
    units = {name: _unbracketed(text) for name, text in stated.items()}
    for name, unit in units.items():
        if columns.units.get(name, unit) != unit:
            cause = f"the column '{name}' is in {shown(unit)} here, but in {shown(columns.units[name])} in the header"
            raise Fault(cause, "State the unit in one place.", line)
    return replace(columns, units={**columns.units, **units})


def _unbracketed(text: str) -> str:
    match = BRACKETED.fullmatch(text)
    return (match[1] or match[2] or "").strip() if match else text


def count_numbers(row: Sequence[str]) -> int:
    return sum(number(cell) is not None for cell in row)
