"""Stale records beside today's evidence, and the renewal of those that somebody names."""

from collections.abc import Sequence
from dataclasses import replace

from evidence_gen.errors import suggest
from evidence_gen.project.model import Project
from evidence_gen.results.model import Results, TracedRecord
from evidence_gen.review import naming
from evidence_gen.review.closing import Terms, bound_record, expired_from_the_start, trial
from evidence_gen.review.evidence import evidence_of
from evidence_gen.review.naming import refuse
from evidence_gen.review.records import Record, file_hash


def before_and_after(results: Results, record: Record) -> list[tuple[str, str | None, str | None]]:
    """Each line of the evidence as it was and as it is. A record of format 1 kept none, so it has only the latter."""
    then, now = dict(record.evidence), evidence_of(results, record.subject)
    if record.file:
        then[f"SHA-256 of {record.file}"] = record.sha256 or "none"
        now[f"SHA-256 of {record.file}"] = results.declared_files[record.file] or "it cannot be read"
    return [(key, then.get(key), now.get(key)) for key in now | then]


def stale_named(results: Results, typed: Sequence[str]) -> list[TracedRecord]:
    """By check, item, deviation's id or pattern, in the order of the dossier."""
    stale = results.stale_records
    known = {name: None for traced in stale for name in (traced.record.subject, traced.record.id) if name}
    chosen: set[str] = set()
    for each in typed:
        found = [name] if (name := naming.named(each, known)) else naming.matching(each, known)
        if not found:
            raise refuse(f"'{each}' names no stale record", suggest(each, known) if known else "No record is stale.")
        chosen.update(found)
    return [traced for traced in stale if chosen & {traced.record.subject, traced.record.id}]


def renewals(project: Project, results: Results, stale: Sequence[TracedRecord], terms: Terms) -> list[Record]:
    """Refuses them all if one would not count, and names each that would not."""
    records = [_renewed(project, results, traced.record, terms) for traced in stale]
    faults = [
        f"{record.subject}: {expired}"
        for record in records
        if (expired := expired_from_the_start(record, project.document))
    ]
    if faults:
        remedy = "Give `--expires-issue` or `--expires-date` to extend it, or leave it out."
        raise refuse(f"nothing was renewed. {' '.join(faults).removesuffix('.')}", remedy)
    traced = trial(results, records, project.folder).records
    if faults := [f"{each.record.subject}: {each.stale}" for each in traced if each.record in records and each.stale]:
        remedy = "Leave these out, and withdraw them or record them anew."
        raise refuse(f"nothing was renewed. {' '.join(faults).removesuffix('.')}", remedy)
    return records


def _renewed(project: Project, results: Results, old: Record, terms: Terms) -> Record:
    """The approver saw other evidence, so theirs is the one term that is not carried over."""
    if old.kind == "deviation":
        issue, date = terms.expires_issue or old.expires_issue, terms.expires_date or old.expires_date
        terms = replace(terms, expires_issue=issue, expires_date=date)
    else:
        terms = replace(terms, expires_issue=old.expires_issue, expires_date=old.expires_date)
    sha256 = file_hash(project.folder / old.file) if old.file else None
    kept = {"id": old.id, "only": old.only, "file": old.file}
    return bound_record(results, old.kind, old.subject, old.text, terms, sha256=sha256, renewal=True, **kept)
