"""The matrix as a formatted workbook. Every cell is written as text, so none is ever a formula."""

import datetime
import io
from collections.abc import Iterable, Sequence
from typing import Any

import xlsxwriter

from evidence_gen.rendering.environment import COLOURS
from evidence_gen.rendering.escaping import showable
from evidence_gen.rendering.exports.matrix import LinkRow
from evidence_gen.rendering.theme import readable_accent
from evidence_gen.results.model import Results

_WIDTHS = {"item": 6, "requirement": 24, "check": 36, "evidence": 20, "item_text": 44, "title": 44, "value": 70}
_WIDTHS |= dict.fromkeys(("requirement_text", "finding", "record"), 70)
_CELL_LENGTH = 32_767  # in UTF-16 code units
_CUT = " … [cut at the cell limit; results.json has the whole text]"


def workbook(results: Results, links: Sequence[LinkRow], date: datetime.datetime) -> bytes:
    out, document = io.BytesIO(), results.project.document
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"title": showable(document.title), "created": date})
        accent = readable_accent(document.accent)
        _sheet(book, "Traceability", LinkRow._fields, links, accent)
        objectives = ((row.id, row.title, row.section, row.status) for row in results.matrix)
        _sheet(book, "Objectives", ("objective", "title", "section", "status"), objectives, accent)
        control = {
            key: str(getattr(document, key) or "") for key in ("title", "reference", "issue", "date", "applicant")
        }
        state = {"state": "DRAFT" if document.draft else "issued for signature", "build": results.build}
        _sheet(book, "Document", ("key", "value"), (control | state).items(), accent)
    return out.getvalue()


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _CELL_LENGTH:
        return text
    return units[: 2 * (_CELL_LENGTH - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def _sheet(book: Any, name: str, header: Sequence[str], rows: Iterable[Sequence[str]], accent: str) -> None:
    sheet, plain = book.add_worksheet(name), {"text_wrap": True, "valign": "top", "num_format": "@"}
    heading = book.add_format({"bold": True, "font_color": "#ffffff", "bg_color": accent})
    body = book.add_format(plain)
    statuses = {
        status: book.add_format(plain | {"bold": True, "font_color": colour}) for status, colour in COLOURS.items()
    }
    for column, title in enumerate(header):
        sheet.set_column(column, column, _WIDTHS.get(title, 15))
        sheet.write_string(0, column, title, heading)
    line = 0
    for line, row in enumerate(rows, 1):
        for column, (title, cell) in enumerate(zip(header, row, strict=True)):
            if cell:
                # XlsxWriter takes a string in <r> tags for its own markup; a trailing space keeps it text.
                text = showable(f"{cell} " if cell.startswith("<r>") and cell.endswith("</r>") else cell)
                sheet.write_string(line, column, _fitted(text), statuses[cell] if title.endswith("status") else body)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, line, len(header) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
