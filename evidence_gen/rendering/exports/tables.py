"""CSV that a spreadsheet never takes for a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from evidence_gen.rendering.text import showable


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return "'" + showable(cell) if cell.lstrip().startswith(("=", "+", "-", "@")) else showable(cell)


def csv_line(cells: Iterable[object]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerow(map(_inert, cells))
    return out.getvalue().encode()


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    return csv_line(header) + b"".join(map(csv_line, rows))
