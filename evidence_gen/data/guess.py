"""Guesses the delimiter and header of a table whose names are not known. Only previews rest on a guess."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from evidence_gen.data.csv_header import head_lines
from evidence_gen.data.dialect import Dialect, dialect, dialects
from evidence_gen.data.heading import extent, is_comment
from evidence_gen.data.numbers import number
from evidence_gen.data.text import Text, decode

_LINES = 200


def guess_dialect(text: Text, declared: str | None) -> Dialect:
    """The one that gives the most lines the same width, and then the most numbers."""
    lines = (line for _, line in head_lines(text) if line.strip() and not is_comment(decode(line)))
    sample = list(islice(lines, _LINES))
    scores = {syntax: _regularity([syntax.loose_cells(line) for line in sample]) for syntax in dialects(declared)}
    best = max(scores, key=scores.__getitem__)
    return best if declared or scores[best][0] else dialect(",")


def guess_header(rows: Sequence[Sequence[str]]) -> tuple[int, bool]:
    """The index of the first row that spans the table, and whether it holds names, not data."""
    table = [(index, row) for index, row in enumerate(rows[:_LINES]) if extent(row) and not is_comment(row[0])]
    if not table:
        return 0, True
    width = Counter(extent(row) for _, row in reversed(table)).most_common(1)[0][0]
    length = Counter(len(row) for _, row in reversed(table)).most_common(1)[0][0]
    spanning = [(index, row) for index, row in table if extent(row) >= width and len(row) <= length + 1] or table
    index, first = spanning[0]
    if not _numbers(first) or (len(spanning) > 1 and 2 * _numbers(first) <= _numbers(spanning[1][1]) > 2):
        return index, True
    above = next((row for row in reversed(rows[:index]) if extent(row)), None)
    if above and is_comment(above[0]) and not _numbers(above) and extent(above) - (above[0] == "#") == width:
        return max(place for place in range(index) if rows[place] is above), True
    start = next(place for place, row in table if place == index or (len(row) == length and _numbers(row)))
    return start, False


def _numbers(row: Sequence[str]) -> int:
    return sum(number(cell) is not None for cell in row)


def _regularity(rows: Sequence[Sequence[str]]) -> tuple[int, float]:
    widths = Counter(len(row) for row in reversed(rows))
    if not widths or (width := widths.most_common(1)[0][0]) < 2:
        return 0, 0.0
    return widths[width], sum(_numbers(row) for row in rows if len(row) == width) / (width * widths[width])
