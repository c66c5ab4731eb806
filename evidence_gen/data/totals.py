"""Rows of totals or statistics under a table, which only their label tells from data."""

import re
from collections.abc import Sequence

from evidence_gen.data.names import FoundColumns
from evidence_gen.data.numbers import is_like_a_value

ROWS = 20  # that are looked at, at either end of a table
_TOTAL, _EXTREME = r"(?:grand |sub-?)?totals?", r"(?:min|max)(?:imum)?"
LABELS = rf"{_TOTAL}|{_EXTREME}|sum|average|avg|mean|median|count|std(?:ev)?"


def label_place(cells: Sequence[str], others: Sequence[Sequence[str]], columns: FoundColumns) -> int | None:
    """Where a row's first text shows that it sums up the table. `others` are further rows, from the table's first.

    A word such as `average` may be a category, so it counts only under numbers or dates. `MAX` may be one even there.
    """
    place = next((place for place, cell in enumerate(cells) if cell.strip()), 0)
    word = cells[place].strip().removesuffix(":").casefold() if cells else ""
    column = [row[place].strip() for row in others if place < len(row)]
    if not column or not re.fullmatch(LABELS, word) or cells[place].strip() in column:
        return None
    if re.fullmatch(_EXTREME, word) and any(columns.places[name] == place for name in columns.labels):
        return None
    return place if re.fullmatch(_TOTAL, word) or is_like_a_value(column[0]) else None
