"""The rows around a header, in tables that people lay out: CSV files and spreadsheets."""

from collections.abc import Sequence

from evidence_gen.data.base import Fault
from evidence_gen.data.names import FoundColumns, unbracketed
from evidence_gen.data.numbers import Notation, is_likely_marker, number
from evidence_gen.project.units import is_unit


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
    marks = [unbracketed(cells[columns.places[name]]) for name in columns.numbers]
    if extent(cells) > 1 and not count_numbers(cells) and any(shows_unit(mark, notation) for mark in marks):
        remedy = "Put the row of units under the header. If it is not one, start it with #."
        raise Fault("this looks like a row of units, but it stands above the header", remedy, line)
    numbers = (number(cells[columns.places[name]]) is not None for name in columns.numbers)
    if reads_as_row(cells, columns, notation) and any(numbers):
        remedy = "Move the header above all rows. If this is not data, start it with #."
        raise Fault("this looks like a row of data, but it stands above the header", remedy, line)


def shows_unit(text: str, notation: Notation) -> bool:
    """Whether a cell is a unit, and could not as well stand for a missing value."""
    return is_unit(text) and not notation.is_missing(text) and not is_likely_marker(text)


def is_comment(text: str) -> bool:
    return text.lstrip().startswith("#") and not text.lstrip().upper().startswith("#N/A")


def repeated_header(line: int) -> Fault:
    remedy = "If files were joined, remove the later headers, or list the files one by one under `files:`."
    return Fault("the header appears again among the rows", remedy, line)


def count_numbers(row: Sequence[str]) -> int:
    return sum(number(cell) is not None for cell in row)
