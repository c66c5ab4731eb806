"""The public functions that add records to `review.yaml`. Each binds its record to the evidence as it is now."""

from evidence_gen.api import Location, as_path, as_project, assess
from evidence_gen.common import PROJECT_FILE
from evidence_gen.project.model import Project
from evidence_gen.review import journal
from evidence_gen.trace.records import Record
from evidence_gen.trace.results import Results

__all__ = ["answer", "close", "declare", "deviate", "import_notes", "not_applicable", "withdraw"]


def _add(project: Project, record: Record) -> Record:
    journal.append(project, [record])
    return record


def deviate(
    check: str, *, by: str, reason: str, project: Project | Location = PROJECT_FILE, results: Results | None = None
) -> Record:
    """Accept a check that is not met or inconclusive. It then counts as a deviation, never as met.

    With `results`, the record is bound to the evidence in them.
    """
    project = as_project(project)
    return _add(project, journal.deviation(results or assess(project), check, by, reason))


def declare(
    item: str, *, by: str, statement: str = "", file: Location | None = None, project: Project | Location = PROJECT_FILE
) -> Record:
    """Supply the applicant's evidence for an open item: a statement, a file, or both."""
    project = as_project(project)
    path = None if file is None else as_path(file)
    return _add(project, journal.declaration(project, assess(project), item, by, statement, path))


def not_applicable(item: str, *, by: str, reason: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Declare that an open item does not apply. Its computed checks still count."""
    project = as_project(project)
    return _add(project, journal.not_applicable(assess(project), item, by, reason))


def withdraw(subject: str, *, by: str, reason: str = "", project: Project | Location = PROJECT_FILE) -> Record:
    """Take back the deviation, declaration or not-applicable record on a check or an item."""
    project = as_project(project)
    return _add(project, journal.withdrawal(project, subject, by, reason))


def import_notes(file: Location, *, project: Project | Location = PROJECT_FILE) -> list[Record]:
    """Take in the notes that a reviewer saved from `dossier.html`. Returns those that were new."""
    project = as_project(project)
    records = journal.notes_from(project, as_path(file))
    journal.append(project, records)
    return records


def answer(finding: str, *, by: str, text: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Reply to a reviewer's finding."""
    project = as_project(project)
    return _add(project, journal.reply(project, "answer", finding, by, text))


def close(finding: str, *, by: str, text: str = "", project: Project | Location = PROJECT_FILE) -> Record:
    """Close a reviewer's finding."""
    project = as_project(project)
    return _add(project, journal.reply(project, "closure", finding, by, text))
