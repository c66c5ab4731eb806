"""The traceability matrix with one row for each link, as CSV and as a workbook. ReqIF starts from the same rows."""

import datetime
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import xlsxwriter

from evidence_gen.rendering.cross_references import CrossReferences
from evidence_gen.rendering.environment import COLOURS
from evidence_gen.rendering.escaping import showable
from evidence_gen.rendering.outline import Outline
from evidence_gen.rendering.theme import readable_accent
from evidence_gen.results.model import Results
from evidence_gen.review.records import TracedRecord
from evidence_gen.trace.matrix import Item, ObjectiveRow
from evidence_gen.trace.wiring import Link

_FINDINGS = {
    "requirement": "The requirement is stated. Whether the data meets it is another item's question.",
    "document": "The applicant cites a document, which the tool has not verified.",
    "keys": "The project file states it, and the tool has not verified it.",
    "untested": "The checks are met, but did not test all that the item claims.",
}
_WIDTHS = {"item": 6, "requirement": 24, "check": 36, "evidence": 20, "item_text": 44, "title": 44, "value": 70}
_WIDTHS |= dict.fromkeys(("requirement_text", "finding", "record"), 70)
_CELL_LENGTH = 32_767  # in UTF-16 code units
_CUT = " … [cut at the cell limit; results.json has the whole text]"


class LinkRow(NamedTuple):
    objective: str
    item: str
    requirement: str
    check: str
    status: str  # the item's where only a record can answer a catalogue's requirement, else the link's
    evidence: str
    item_status: str
    section: str
    item_text: str
    requirement_text: str
    dataset: str
    parameter: str
    finding: str
    record: str  # the deviation or declaration


def links(outline: Outline, references: CrossReferences) -> list[LinkRow]:
    items = ((objective, item) for objective in outline.results.matrix for item in objective.items)
    return [_row(outline, references, objective, item, link) for objective, item in items for link in item.links]


def _row(outline: Outline, references: CrossReferences, objective: ObjectiveRow, item: Item, link: Link) -> LinkRow:
    check = outline.results.check.get(link.check or "")
    records = outline.records_on.get(link.check or item.id, []) if check or link.takes_record else []
    evidence = [references.label(key) for key in outline.link_evidence(item, link)]
    cited = (traced.record for traced in records if traced.record.file and not traced.stale)
    evidence += [f"{record.file} (SHA-256 {record.sha256})" for record in cited]
    if link.basis == "document" and (path := outline.results.project.requirement(link.requirement).evidence):
        evidence.append(f"{path} (SHA-256 {outline.results.measurements.cited[path].sha256})")
    left = [f"Left as a gap: {check.left}."] if check and check.left else []
    is_own = any(each.id == link.requirement for each in outline.results.project.requirements)
    return LinkRow(
        objective.id,
        item.letter,
        link.requirement,
        link.check or "",
        item.status if link.takes_record and not is_own else link.status,
        "; ".join(evidence) or "To be supplied by the applicant",
        item.status,
        objective.section,
        item.text,
        outline.requirement[link.requirement].text,
        (check and check.dataset) or "",
        (check and check.parameter) or "",
        check.finding if check else _FINDINGS.get(link.basis, ""),
        " ".join([*map(_record_text, records), *left]),
    )


def _record_text(traced: TracedRecord) -> str:
    record = traced.record
    if traced.stale:
        state = "Expired" if traced.expired else "Stale"
        return f"{state} {record.title} {record.terms}, which does not count. {traced.stale}"
    covers = f" Only {traced.covers}." if traced.covers else ""
    return f"{record.title[0].upper()}{record.title[1:]} {record.terms}: {record.text}{covers}"


def workbook(results: Results, links: Sequence[LinkRow], date: datetime.datetime) -> bytes:
    """Every cell is written as text, so none is ever a formula."""
    out, document = io.BytesIO(), results.project.document
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"title": showable(document.title), "created": date})
        accent = readable_accent(document.accent)
        _sheet(book, "Traceability", LinkRow._fields, links, accent)
        objectives = ((row.id, row.title + row.caveat, row.section, row.status) for row in results.matrix)
        _sheet(book, "Objectives", ("objective", "title", "section", "status"), objectives, accent)
        keys = ("title", "reference", "issue", "date", "applicant")
        control = {key: str(getattr(document, key) or "") for key in keys}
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
    statuses = {name: book.add_format(plain | {"bold": True, "font_color": each}) for name, each in COLOURS.items()}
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
