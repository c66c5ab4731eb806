"""Making the records that change a status, and taking them back."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidence_gen.common.wording import STUB_BYTES, holds_nothing, is_placeholder
from evidence_gen.errors import DataError, Problem, suggest
from evidence_gen.project.model import Document, Project
from evidence_gen.results.conclude import conclude
from evidence_gen.results.model import Item, Results
from evidence_gen.review import naming
from evidence_gen.review.evidence import evidence_of
from evidence_gen.review.expiry import expiry
from evidence_gen.review.journal import new_record
from evidence_gen.review.naming import TypedDate, refuse
from evidence_gen.review.records import CLOSING, Record, RecordKind, Review, declared_files, file_hash, load_review


@dataclass(frozen=True)
class Terms:
    """Who makes a record and when, who approves it, and until when it counts."""

    by: str
    date: TypedDate = None
    approver: str = ""
    expires_issue: str | int = ""
    expires_date: TypedDate = None


def bound_record(results: Results, kind: RecordKind, subject: str, text: str, terms: Terms, **more: Any) -> Record:
    """A record on the evidence in `results`."""
    for what, typed in (("name", terms.by), ("approver", terms.approver), ("reason or statement", text)):
        if typed.strip() and is_placeholder(typed):
            raise refuse(f"'{typed.strip()}' is a placeholder", f"Give the {what} in full: people will sign this.")
    judged = results.check.get(subject) or results.item.get(subject)
    return new_record(
        kind,
        subject,
        terms.by,
        text,
        date=naming.as_date(terms.date),
        approver=terms.approver,
        expires_issue=str(terms.expires_issue),
        expires_date=naming.as_date(terms.expires_date),
        fingerprint=judged.fingerprint if judged else "",
        evidence=evidence_of(results, subject),
        **more,
    )


def cited(project: Project, file: Path | None) -> dict[str, str]:
    """A record's `file` and `sha256`."""
    if file is None:
        return {}
    path = file if file.exists() else project.folder / file
    if (digest := file_hash(path)) is None:
        raise DataError(Problem("cannot be read", "Name the file that holds the evidence.", str(file)))
    with path.open("rb") as stream:
        if holds_nothing(stream.read(STUB_BYTES)):
            raise DataError(Problem("is empty or a placeholder", "Name the file that holds the evidence.", str(file)))
    return {"file": Path(os.path.relpath(path.resolve(), project.folder.resolve())).as_posix(), "sha256": digest}


def trial(results: Results, records: Sequence[Record], folder: Path) -> Results:
    """The results that the next build would give with these records added."""
    return _under(results, Review(records=(*results.review.records, *records)), folder)


def as_recorded(results: Results, folder: Path) -> Results:
    """The results under `review.yaml` as it is now, without another scan."""
    return _under(results, load_review(folder), folder)


def _under(results: Results, review: Review, folder: Path) -> Results:
    files = declared_files(review, folder)
    return conclude(results.project, results.measurements, results.catalogues, review, files, results.versions)


def expired_from_the_start(record: Record, document: Document) -> str:
    """Unlike a build, this lets a draft get its issue and its date later."""
    if record.expires_date and record.date and record.expires_date <= record.date:
        return f"It expires on {record.expires_date}, and is made on {record.date}."
    unjudged: dict[str, object] = {} if document.issue else {"expires_issue": ""}
    unjudged |= {} if document.date else {"expires_date": None}
    return expiry(record.model_copy(update=unjudged), document)


def deviations(
    project: Project,
    results: Results,
    checks: Sequence[str],
    reason: str,
    terms: Terms,
    name: str | None,
    file: Path | None,
    only: Sequence[naming.TypedRegion],
) -> list[Record]:
    """One for each check."""
    if not reason.strip():
        raise refuse("a deviation record needs its text", "Give the reason.")
    if name is not None:
        _check_id(name, results)
    regions = [naming.region(each, project) for each in ([only] if isinstance(only, str) else only)]
    more = {"id": name, "only": regions, **cited(project, file)}
    records = [
        bound_record(results, "deviation", check, reason, terms, **more) for check in naming.gaps_named(results, checks)
    ]
    if expired := expired_from_the_start(records[0], project.document):
        raise refuse(f"this deviation would not count. {expired.removesuffix('.')}", "Give a later expiry.")
    if regions:
        _check_regions(project, results, records)
    return records


def _check_id(name: str, results: Results) -> None:
    if not name or name != name.strip() or not name.isprintable() or naming.is_pattern(name):
        raise refuse(f"'{name}' is not a usable id", "Use printable characters, without *, ? or a space at either end.")
    findings = [record.id for record in results.review.records if record.kind == "finding"]
    if name in (*results.check, *results.item, *findings):
        raise refuse(f"'{name}' is the id of a check, an item or a finding", "Choose another, or leave `--id` out.")


def _check_regions(project: Project, results: Results, records: Sequence[Record]) -> None:
    lasting = [record.model_copy(update={"expires_issue": "", "expires_date": None}) for record in records]
    for traced in trial(results, lasting, project.folder).records:
        check = traced.record.subject
        if traced.record in lasting and traced.stale:
            raise refuse(f"the gap of {check} does not lie in single bins or cells", "Leave `--only` out.")
        if traced.record in lasting and not traced.parts_covered:
            remedy = "A bin or cell must lie wholly inside. gaps.csv and uncovered-cells.csv give their edges."
            raise refuse(f"the regions cover no part of the gap of {check}", remedy)


def _open_item(results: Results, typed: str) -> Item:
    if (name := naming.named(typed, results.item)) is None:
        raise refuse(f"'{typed}' is not an item", suggest(typed, results.item))
    links = results.item[name].links
    if not any(link.takes_record for link in links):
        if any(link.basis == "items" and link.status == "open" for link in links):
            raise refuse(f"{name} waits for requirements", "State them under `requirements`, or declare their items.")
        if not any(link.check for link in links):
            raise refuse(f"{name} is answered by the project file", "It needs no record.")
        cause = f"{name} is computed, so it takes no declaration"
        raise refuse(cause, "Only data, or `evidence-gen review deviate CHECK`, closes a computed gap.")
    return results.item[name]


def declaration(
    project: Project, results: Results, item: str, statement: str, terms: Terms, file: Path | None
) -> Record:
    return bound_record(results, "declaration", _open_item(results, item).id, statement, terms, **cited(project, file))


def not_applicable(results: Results, item: str, reason: str, terms: Terms) -> Record:
    return bound_record(results, "not-applicable", _open_item(results, item).id, reason, terms)


def withdrawal(project: Project, subject: str, by: str, reason: str, date: TypedDate) -> Record:
    records = [record for record in load_review(project.folder).records if record.kind in CLOSING]
    known = {name: None for record in records for name in (record.subject, record.id) if name}
    if (name := naming.named(subject, known)) is None:
        raise refuse(f"there is no record on '{subject}'", suggest(subject, known))
    return new_record("withdrawal", name, by, reason, date=naming.as_date(date))
