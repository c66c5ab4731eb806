"""Making a review record from its terms, or giving the reason why it would not count."""

import datetime
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evidence_gen.api import Location, as_path
from evidence_gen.common.serialising import adapter
from evidence_gen.common.wording import STUB_BYTES, holds_nothing, is_placeholder
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Date, Document, Project
from evidence_gen.recording.naming import refuse
from evidence_gen.results.model import Results
from evidence_gen.results.record_evidence import evidence_of
from evidence_gen.review.records import TEXT_OPTIONAL, Record, RecordKind, TracedRecord, declared_files, file_hash
from evidence_gen.review.validity import apply_review

TypedDate = datetime.date | str | None
Terms = dict[str, Any]
"""Keys of a record, such as who makes it and until when it counts."""


def signed(
    by: str, date: TypedDate = None, approver: str = "", expires_issue: str | int = "", expires_date: TypedDate = None
) -> Terms:
    if not by.strip():
        raise refuse("a record needs the name of who makes it", "Give `--by NAME`.")
    return {
        "date": _as_date(date) or datetime.date.today(),
        "by": by.strip(),
        "approver": approver,
        "expires_issue": str(expires_issue),
        "expires_date": _as_date(expires_date),
    }


def plain_record(kind: RecordKind, subject: str, text: str, terms: Terms) -> Record:
    if not text.strip() and kind not in TEXT_OPTIONAL and not (kind == "declaration" and terms.get("file")):
        raise refuse(f"a {kind} record needs its text", "Give the reason or the statement.")
    stated = {"kind": kind, "subject": subject, "text": text} | terms
    return Record.model_validate({key: value for key, value in stated.items() if value})


def bound_record(results: Results, kind: RecordKind, subject: str, text: str, terms: Terms) -> Record:
    """A record on the evidence in `results`."""
    for what, typed in (("name", terms["by"]), ("approver", terms["approver"]), ("reason or statement", text)):
        if typed.strip() and is_placeholder(typed):
            raise refuse(f"'{typed.strip()}' is a placeholder", f"Give the {what} in full: people will sign this.")
    if terms["expires_date"] and terms["expires_date"] <= terms["date"]:
        cause = f"the record on {subject} expires on {terms['expires_date']}, and is made on {terms['date']}"
        raise refuse(cause, "Give a later `--expires-date`.")
    judged = results.check.get(subject) or results.item.get(subject)
    binding = {"fingerprint": judged and judged.fingerprint, "evidence": evidence_of(results, subject)}
    return plain_record(kind, subject, text, terms | binding)


def cited(project: Project, location: Location | None) -> Terms:
    """A record's `file` and `sha256`."""
    if location is None:
        return {}
    file = as_path(location)
    path = file if file.exists() else project.folder / file
    if (digest := file_hash(path)) is None:
        raise DataError(Problem("cannot be read", "Name the file that holds the evidence.", str(file)))
    with path.open("rb") as stream:
        if holds_nothing(stream.read(STUB_BYTES)):
            raise DataError(Problem("is empty or a placeholder", "Name the file that holds the evidence.", str(file)))
    return {"file": Path(os.path.relpath(path.resolve(), project.folder.resolve())).as_posix(), "sha256": digest}


def refuse_unless_they_count(project: Project, results: Results, records: Sequence[Record]) -> None:
    """Tries the records as the next build would, and names each that would not count."""
    tried = [record if record.renewal else _judgeable(record, project.document) for record in records]
    review = results.review.model_copy(update={"records": (*results.review.records, *tried)})
    _, outcomes = apply_review(results.evidence, review, declared_files(review, project.folder))
    faults = [
        f"{each.record.subject}: {fault}" for each in outcomes if (fault := _fault(each)) and each.record in tried
    ]
    if faults:
        cause = f"nothing was recorded, since this would not count. {' '.join(faults).removesuffix('.')}"
        raise refuse(cause, "Give another expiry or other regions, or leave these out.")


def _judgeable(record: Record, document: Document) -> Record:
    """A draft may still get its issue and date, so a new record is not refused for lack of them."""
    issue, date = record.expires_issue if document.issue else "", record.expires_date if document.date else None
    return record.model_copy(update={"expires_issue": issue, "expires_date": date})


def _fault(traced: TracedRecord) -> str:
    if traced.parts_covered == 0 and not traced.record.renewal:
        return "Its regions cover no part of the gap: a bin or cell must lie wholly inside them."
    return traced.stale


def _as_date(typed: TypedDate) -> datetime.date | None:
    try:
        date: datetime.date | None = adapter(Date | None).validate_python(typed)
    except ValidationError:
        raise refuse(f"'{typed}' is not a date", "Write it as year-month-day, such as 2027-01-02.") from None
    return date
