"""The public functions that add records to `review.yaml`. Each binds its record to the evidence as it is now.

The `review` commands take their options from these signatures. So, as in `api.py`, each function imports its own steps.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evidence_gen.api import Location, as_path, as_project, assess
from evidence_gen.common import PROJECT_FILE

if TYPE_CHECKING:
    from evidence_gen.project.model import Project
    from evidence_gen.recording.making import TypedDate, TypedRegion
    from evidence_gen.results.model import Results
    from evidence_gen.review.records import Record

__all__ = [
    "answer",
    "close",
    "declare",
    "deviate",
    "freeze",
    "import_notes",
    "not_applicable",
    "renew",
    "reopen",
    "withdraw",
]


def deviate(
    check: str,
    *checks: str,
    by: str,
    reason: str,
    only: Sequence[TypedRegion] = (),
    id: str | None = None,
    date: TypedDate = None,
    approver: str = "",
    file: Location | None = None,
    expires_issue: str | int = "",
    expires_date: TypedDate = None,
    project: Project | Location = PROJECT_FILE,
    results: Results | None = None,
) -> Record:
    """Accept checks that are not met or inconclusive, by id or pattern. They then count as deviations, never as met.

    Each check gets a record, all under one id, and the first is returned. `only` limits the deviation to regions.
    With `results`, the records are bound to the evidence in them.
    """
    from evidence_gen.recording import making

    project = as_project(project)
    terms = making.signed(by, date, approver, expires_issue, expires_date) | making.cited(project, file)
    terms |= {"id": id, "only": making.regions(only, project)}
    return making.add(project, *making.deviations(project, results or assess(project), [check, *checks], reason, terms))


def declare(
    item: str,
    *,
    by: str,
    statement: str = "",
    file: Location | None = None,
    date: TypedDate = None,
    project: Project | Location = PROJECT_FILE,
    results: Results | None = None,
) -> Record:
    """Supply the applicant's evidence for an open item: a statement, a file, or both."""
    from evidence_gen.recording import making

    project = as_project(project)
    terms = making.signed(by, date) | making.cited(project, file)
    return making.add(project, making.on_item(results or assess(project), "declaration", item, statement, terms))


def not_applicable(
    item: str,
    *,
    by: str,
    reason: str,
    date: TypedDate = None,
    project: Project | Location = PROJECT_FILE,
    results: Results | None = None,
) -> Record:
    """Declare that an open item does not apply. Its computed checks still count."""
    from evidence_gen.recording import making

    project, terms = as_project(project), making.signed(by, date)
    return making.add(project, making.on_item(results or assess(project), "not-applicable", item, reason, terms))


def withdraw(
    subject: str, *, by: str, reason: str = "", date: TypedDate = None, project: Project | Location = PROJECT_FILE
) -> Record:
    """Take back the records on a check or an item, or a deviation by its id."""
    from evidence_gen.recording import making

    project = as_project(project)
    return making.add(project, making.withdrawal(project, subject, reason, making.signed(by, date)))


def renew(
    subject: str,
    *subjects: str,
    by: str,
    date: TypedDate = None,
    approver: str = "",
    expires_issue: str | int = "",
    expires_date: TypedDate = None,
    project: Project | Location = PROJECT_FILE,
    results: Results | None = None,
) -> list[Record]:
    """Bind stale records to the evidence as it is now, named by check, item, deviation's id or pattern.

    Each keeps its text, file, regions and expiry, but not its approver. If one would not count, none is renewed.
    """
    from evidence_gen.recording import making

    project, terms = as_project(project), making.signed(by, date, approver, expires_issue, expires_date)
    return making.renew(project, results or assess(project), [subject, *subjects], terms)


def freeze(*, by: str, text: str = "", date: TypedDate = None, project: Project | Location = PROJECT_FILE) -> Record:
    """Record the ODD and the criteria as they are now. Later dossiers list every change since."""
    from evidence_gen.recording import making

    project = as_project(project)
    return making.add(project, making.freeze(project, text, making.signed(by, date)))


def import_notes(
    file: Location,
    *,
    same_document: bool = False,
    project: Project | Location = PROJECT_FILE,
    results: Results | None = None,
) -> list[Record]:
    """Take in the notes that a reviewer saved from `dossier.html`. Returns those that were new, revised or deleted.

    `same_document` takes them in although they seem to be on another document.
    """
    from evidence_gen.review import notes, records

    loaded, path = as_project(project), as_path(file)
    saved = notes.read_notes(path)
    if not same_document:
        notes.check_document(saved, loaded, lambda: (results or assess(loaded)).measurements, path)
    return records.append(loaded, notes.new_records(saved, records.load_review(loaded.folder).records, path))


def answer(finding: str, *, by: str, text: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Reply to a reviewer's finding."""
    from evidence_gen.recording import making

    return making.reply(as_project(project), "answer", finding, by, text)


def close(finding: str, *, by: str, text: str = "", project: Project | Location = PROJECT_FILE) -> Record:
    """Close a reviewer's finding."""
    from evidence_gen.recording import making

    return making.reply(as_project(project), "closure", finding, by, text)


def reopen(finding: str, *, by: str, text: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Open a closed finding again."""
    from evidence_gen.recording import making

    return making.reply(as_project(project), "reopening", finding, by, text)
