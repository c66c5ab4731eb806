"""CSV that a spreadsheet never takes for a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from evidence_gen.render.text import showable


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return "'" + showable(cell) if cell.lstrip().startswith(("=", "+", "-", "@")) else showable(cell)


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)
    return out.getvalue().encode()
