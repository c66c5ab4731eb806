"""The traceability matrix with one row for each link, which every export of it starts from."""

from collections.abc import Sequence
from typing import NamedTuple

from evidence_gen.rendering.cross_references import CrossReferences
from evidence_gen.rendering.escaping import csv_bytes
from evidence_gen.rendering.outline import Outline
from evidence_gen.results.model import Item, Link, ObjectiveRow, TracedRecord

_FINDINGS = {
    "requirement": "The requirement is stated. Whether the data meets it is another item's question.",
    "document": "The applicant cites a document, which the tool has not verified.",
    "keys": "The project file states it, and the tool has not verified it.",
}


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
    return [
        _row(outline, references, objective, item, link)
        for objective in outline.results.matrix
        for item in objective.items
        for link in item.links
    ]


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


def as_csv(rows: Sequence[LinkRow]) -> bytes:
    return csv_bytes(LinkRow._fields, rows)
