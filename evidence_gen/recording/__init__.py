"""The public functions that add records to `review.yaml`. Each binds its record to the evidence as it is now."""

import time
from collections.abc import Sequence

from evidence_gen.api import Location, as_path, as_project, assess
from evidence_gen.common import PROJECT_FILE, Progress
from evidence_gen.common.wording import is_placeholder
from evidence_gen.data.documents import cited_files
from evidence_gen.project.expressions import without_model
from evidence_gen.project.model import Project
from evidence_gen.project.paths import without_absolute_paths
from evidence_gen.project_scan import scan_project
from evidence_gen.recording import making, naming
from evidence_gen.recording.making import Terms, TypedDate, signed
from evidence_gen.recording.naming import TypedRegion, refuse
from evidence_gen.results.model import Results
from evidence_gen.review.freezes import snapshot
from evidence_gen.review.notes import check_document, new_records, read_notes
from evidence_gen.review.records import CLOSING, Frozen, Record, RecordKind, append, file_hash, load_review, person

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
    with_consequences: bool = False,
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
    `with_consequences` adds the checks that are inconclusive only because of these.
    With `results`, the records are bound to the evidence in them.
    """
    project = as_project(project)
    terms = signed(by, date, approver, expires_issue, expires_date) | making.cited(project, file)
    regions = [naming.region(each, project) for each in ([only] if isinstance(only, str) else only)]
    results = results or assess(project)
    taken = (*results.check, *results.item, *(each.id for each in results.review.records if each.kind == "finding"))
    if id and (id in taken or id != id.strip() or not id.isprintable() or naming.is_pattern(id)):
        cause = f"'{id}' is the id of a check, an item or a finding, or has a wildcard or stray spaces"
        raise refuse(cause, "Choose another, or leave `--id` out.")
    terms |= {"id": id, "only": regions}
    gaps = naming.gaps_named(results, [check, *checks])
    if with_consequences:
        gaps += naming.consequences(results, gaps)
    records = [making.bound_record(results, "deviation", gap, reason, terms) for gap in gaps]
    making.refuse_unless_they_count(project, results, records)
    return append(project, records)[0]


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
    """Supply the applicant's evidence for an open item. It is a statement, a file, or both."""
    project = as_project(project)
    return _on_item(project, results, "declaration", item, statement, signed(by, date) | making.cited(project, file))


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
    return _on_item(as_project(project), results, "not-applicable", item, reason, signed(by, date))


def _on_item(project: Project, results: Results | None, kind: RecordKind, item: str, text: str, terms: Terms) -> Record:
    results = results or assess(project)
    return append(project, [making.bound_record(results, kind, naming.open_item(results, item), text, terms)])[0]


def withdraw(
    subject: str, *, by: str, reason: str = "", date: TypedDate = None, project: Project | Location = PROJECT_FILE
) -> Record:
    """Take back a record. Name its check or item, or a deviation's id."""
    project = as_project(project)
    known = naming.names_of(record for record in load_review(project.folder).records if record.kind in CLOSING)
    subject = naming.named(subject, known, "the subject or the id of a record")
    return append(project, [making.plain_record("withdrawal", subject, reason, signed(by, date))])[0]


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
    project, terms = as_project(project), signed(by, date, approver, expires_issue, expires_date)
    results = results or assess(project)
    records = []
    for traced in naming.stale_named(results, [subject, *subjects]):
        old = traced.record
        sha256 = old.file and file_hash(project.folder / old.file)
        kept: Terms = {"id": old.id, "only": old.only, "file": old.file, "sha256": sha256, "renewal": True}
        for key in ("expires_issue", "expires_date"):
            if old.kind != "deviation" or not terms[key]:
                kept[key] = getattr(old, key)
        records.append(making.bound_record(results, old.kind, old.subject, old.text, terms | kept))
    making.refuse_unless_they_count(project, results, records)
    return append(project, records)


def freeze(*, by: str, text: str = "", date: TypedDate = None, project: Project | Location = PROJECT_FILE) -> Record:
    """Record the ODD and the criteria as they are now. Later dossiers list every change since."""
    project, terms = as_project(project), signed(by, date)
    stated = without_absolute_paths(project).model_dump(exclude_unset=True, exclude={"document"})
    stated["criteria"] = project.criteria.model_dump()  # the defaults too, which a later version may change
    frozen = Frozen(project=Project.model_validate(stated), references={}, lookups={})
    if project.reference_tables or project.lookups:  # a freeze comes before the results, so no data set is read
        without_sets = without_model(project).model_copy(update={"datasets": {}, "requirements": ()})
        frozen = snapshot(frozen.project, scan_project(without_sets, Progress(), cache=True))
    hashes = {path: file.sha256 for path, file in cited_files(project, skip_absent=True).items()}
    terms["frozen"] = frozen.model_copy(update={"cited": hashes})
    return append(project, [making.plain_record("freeze", "criteria", text, terms)])[0]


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
    saved = read_notes(path)
    if not same_document:
        check_document(saved, loaded, lambda: (results or assess(loaded)).measurements, path)
    return append(loaded, new_records(saved, load_review(loaded.folder).records, path))


def answer(finding: str, *, by: str, text: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Reply to a reviewer's finding."""
    return _reply(as_project(project), "answer", finding, by, text)


def close(finding: str, *, by: str, text: str = "", project: Project | Location = PROJECT_FILE) -> Record:
    """Close a reviewer's finding."""
    return _reply(as_project(project), "closure", finding, by, text)


def reopen(finding: str, *, by: str, text: str, project: Project | Location = PROJECT_FILE) -> Record:
    """Open a closed finding again."""
    return _reply(as_project(project), "reopening", finding, by, text)


def _reply(project: Project, kind: RecordKind, typed: str, by: str, text: str) -> Record:
    finding = naming.finding_named(project, typed)
    name = finding.record.id or typed
    latest = max([finding.record.worded, *(each.written for each in finding.replies)])  # another clock may be ahead
    record = making.plain_record(kind, name, text, signed(by) | {"written": max(time.time_ns() // 10**6, latest + 1)})
    act = finding.act(record)
    if act in ("Answer", "Closed") and text.strip() and is_placeholder(text):
        raise refuse(f"'{text.strip()}' is a placeholder", "Give the answer in full: the reviewer will read it.")
    if act == "Closed" and finding.state == "open" and not text.strip():
        raise refuse(f"{name} has no answer yet", "Answer it first, or give `--text`.")
    if (act == "Closed" and finding.closed) or (act == "Accepted" and person(by) not in finding.waiting):
        raise refuse(f"{name} is already {finding.closure or f'accepted by {by}'}", "Nothing was recorded.")
    if act == "Reopened" and not finding.closed:
        raise refuse(f"{name} is not closed", "`evidence-gen review answer` adds to it.")
    return append(project, [record])[0]
