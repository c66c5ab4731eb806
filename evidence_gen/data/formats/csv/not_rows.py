"""Lines that have a row's cells and are no data: totals at the end, and rows that were commented out."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice

from evidence_gen.data.base import Fault, shown
from evidence_gen.data.formats.csv.layout import Layout, rows_from
from evidence_gen.data.heading import TOTAL_LABELS, TOTAL_ROWS, total_label_place
from evidence_gen.data.numbers import Lines, is_like_a_value
from evidence_gen.data.text import Chunk, Text

_LABELLED = re.compile(rb'(?im)^[ \t,;|"]*+(?:%b)\b' % TOTAL_LABELS.encode())
_COMMENTED = re.compile(rb"\n#(?!N/A)")


def refusing_totals(chunks: Iterable[Chunk], text: Text, layout: Layout) -> Iterator[Chunk]:
    """The chunks, and then a fault if one of the last rows sums up the others."""
    last: list[bytes] = []
    end = 0
    for chunk in chunks:
        yield chunk
        last, end = (last + _last_lines(chunk.data))[-TOTAL_ROWS:], chunk.line + chunk.lines
    if not any(map(_LABELLED.match, last)):
        return
    first = {
        text.line_at(at): cells for at, _, cells in islice(rows_from(text, layout.dialect, layout.start), TOTAL_ROWS)
    }
    rows = first | dict(enumerate(map(layout.dialect.loose_cells, last), end - len(last)))
    for line in range(end - len(last), end):
        cells = rows[line]
        others = [row for other, row in rows.items() if other != line and len(row) == layout.width]
        if len(cells) == layout.width and (place := total_label_place(cells, others, layout.columns)) is not None:
            raise Fault(f"the row starts with {shown(cells[place].strip())}, so it is not data", "Remove it.", line)


def _last_lines(data: bytes) -> list[bytes]:
    lines, stop = list[bytes](), len(data)
    while stop and len(lines) < TOTAL_ROWS:
        start = data.rfind(b"\n", 0, stop - 1) + 1
        lines.append(data[start:stop])
        stop = start
    return lines[::-1]


def refuse_commented(chunk: Chunk, starts: Lines, text: Text, layout: Layout) -> None:
    """Refuses a row that starts with #, if the first row starts with a number or a date and so # is no label.

    `starts` are the lines on which the chunk's rows start.
    """
    if b"#" not in chunk.data:
        return
    first = next(rows_from(text, layout.dialect, layout.start), None)
    if not first or not is_like_a_value(first[2][0]):
        return
    data, line, counted_to = b"\n" + chunk.data, chunk.line, 0
    for match in _COMMENTED.finditer(data):
        line, counted_to = line + data.count(b"\n", counted_to, match.start()), match.start()
        if (row := bisect_left(starts, line)) < len(starts) and starts[row] == line:
            raise Fault("the row seems to be commented out with #", "Remove the row, or the #.", line)
