"""The public functions that add records to `review.yaml`. Each binds its record to the evidence as it is now."""

from collections.abc import Sequence

from evidence_gen.api import Location, as_path, as_project, assess
from evidence_gen.common import PROJECT_FILE
from evidence_gen.project.model import Project
from evidence_gen.results.model import Results
from evidence_gen.review import closing, freezing, journal, notes, renewal
from evidence_gen.review.closing import Terms
from evidence_gen.review.naming import TypedDate, TypedRegion
from evidence_gen.review.records import Record, load_review


def _add(project: Project, record: Record) -> Record:
    return journal.append(project, [record])[0]


def deviate(
    check: str,
    *checks: str,
    by: str,
    reason: str,
    id: str | None = None,
    date: TypedDate = None,
    approver: str = "",
    file: Location | None = None,
    only: Sequence[TypedRegion] = (),
    expires_issue: str | int = "",
    expires_date: TypedDate = None,
    project: Project | Location = PROJECT_FILE,
    results: Results | None = None,
) -> Record:
    """Accept checks that are not met or inconclusive, by id or pattern. They then count as deviations, never as met.

    Each check gets a record, all under one id, and the first is returned. `only` limits the deviation to regions.
    With `results`, the records are bound to the evidence in them.
    """
    project, path = as_project(project), None if file is None else as_path(file)
    terms = Terms(by, date, approver, expires_issue, expires_date)
    records = closing.deviations(project, results or assess(project), [check, *checks], reason, terms, id, path, only)
    return journal.append(project, records)[0]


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
    project = as_project(project)
    path = None if file is None else as_path(file)
    results = results or assess(project)
    return _add(project, closing.declaration(project, results, item, statement, Terms(by, date), path))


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
    project = as_project(project)
    return _add(project, closing.not_applicable(results or assess(project), item, reason, Terms(by, date)))


def withdraw(
    subject: str, *, by: str, reason: str = "", date: TypedDate = None, project: Project | Location = PROJECT_FILE
) -> Record:
    """Take back the records on a check or an item, or a deviation by its id."""
    project = as_project(project)
    return _add(project, closing.withdrawal(project, subject, by, reason, date))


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
    project = as_project(project)
    results = results or assess(project)
    stale = renewal.stale_named(results, [subject, *subjects])
    terms = Terms(by, date, approver, expires_issue, expires_date)
    return journal.append(project, renewal.renewals(project, results, stale, terms))


def freeze(*, by: str, text: str = "", date: TypedDate = None, project: Project | Location = PROJECT_FILE) -> Record:
    """Record the ODD and the criteria as they are now. Later dossiers list every change since."""
    project = as_project(project)
    return _add(project, freezing.freeze(project, by, text, date))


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
    loaded, path = as_project(project), as_path(file)
    saved = notes.read_notes(path)
    if not same_document:
        notes.check_document(saved, loaded.document, lambda: results or assess(loaded), path)
    return journal.append(loaded, notes.new_records(saved, load_review(loaded.folder).records, path))


def answer(finding: str, *, by: str, text: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Reply to a reviewer's finding."""
    project = as_project(project)
    return _add(project, journal.reply(project, "answer", finding, by, text))


def close(finding: str, *, by: str, text: str = "", project: Project | Location = PROJECT_FILE) -> Record:
    """Close a reviewer's finding."""
    project = as_project(project)
    return _add(project, journal.reply(project, "closure", finding, by, text))


def reopen(finding: str, *, by: str, text: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Open a closed finding again."""
    project = as_project(project)
    return _add(project, journal.reply(project, "reopening", finding, by, text))
