"""Which review records are in force, which have gone stale, and what that does to the checks and items."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence_gen.checks.base import Assessment, CheckScope
from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.shared.parts import Parts, region_fault
from evidence_gen.common.wording import is_placeholder
from evidence_gen.project.descriptions import condition
from evidence_gen.project.model import Document, Exclusion, Project
from evidence_gen.review.earlier import EarlierEditions
from evidence_gen.review.notes import traced_notes
from evidence_gen.review.records import Record, Review, TracedRecord, standing_records
from evidence_gen.trace.evidence import EDITION, Evidence
from evidence_gen.trace.matrix import Reviewed
from evidence_gen.trace.wiring import MatrixStatus

_STANDING: dict[str, MatrixStatus] = {
    "deviation": "deviation",
    "declaration": "declared",
    "not-applicable": "not-applicable",
}
CHANGED = "There has since been a change in"
_UNCHECKED = "An earlier version of this tool made it, and this one cannot check that its evidence is still the same."
_NO_SUBJECT = "Its subject is not in this dossier, or takes no such record."


def apply_review(
    evidence: Evidence, review: Review, files: Mapping[str, str | None]
) -> tuple[Reviewed, tuple[TracedRecord, ...]]:
    """`files` holds the present hash of each file that a record cites."""
    earlier = EarlierEditions(evidence, review)
    records: list[TracedRecord] = []
    standing: dict[str, MatrixStatus] = {}
    left, said = {}, {}
    for subject, own in standing_records(review).items():
        if _is_settled(subject, evidence):
            continue
        traced = [_closing(record, evidence, earlier, files) for record in own]
        if any(each.record.only and not each.stale for each in traced):
            traced, left[subject] = _on_regions(evidence.assessment, evidence.checks[subject], traced)
        records += traced
        if in_force := [each.record for each in traced if not each.stale]:
            said[subject] = _content(in_force)
            if not left.get(subject):
                standing[subject] = _STANDING[in_force[-1].kind]
    records += traced_notes(review, lambda note: _note(note, evidence, earlier, said))
    return Reviewed(standing, left, said), tuple(records)


def _is_settled(subject: str, evidence: Evidence) -> bool:
    """Whether the gap is closed, or the item asks nothing any more. Its records have then retired."""
    if subject in evidence.checks:
        return evidence.checks[subject].status == "met"
    if subject in evidence.wirings:
        return evidence.wirings[subject].needs_no_record
    return any(kind.lacking_role and kind.check_id(CheckScope()) == subject for kind in KINDS.values())


def _closing(
    record: Record, evidence: Evidence, earlier: EarlierEditions, files: Mapping[str, str | None]
) -> TracedRecord:
    if expired := expiry(record, evidence.assessment.project.document):
        return TracedRecord(record, expired, expired=True)
    if is_placeholder(record.text) and not (record.kind == "declaration" and record.file):
        return TracedRecord(record, "Its text is a placeholder.")
    prints, wiring = evidence.prints, evidence.wirings.get(record.subject)
    if record.kind == "deviation" and record.subject in evidence.checks:
        digest, what = prints.checks[record.subject], "what the check judges, or in its criteria"
    elif record.kind != "deviation" and wiring and wiring.unanswered:
        digest, what = prints.of_item(wiring), "what the item asks, or in the evidence that it rests on"
    else:
        return TracedRecord(record, _NO_SUBJECT)
    traced = _held_against(record, digest, what, earlier)
    if record.file and not traced.stale and (files[record.file] is None or files[record.file] != record.sha256):
        return TracedRecord(record, f"{record.file} {'has changed' if files[record.file] else 'cannot be read'}.")
    return traced


def _note(note: Record, evidence: Evidence, earlier: EarlierEditions, said: Mapping[str, object]) -> TracedRecord:
    if note.subject in evidence.checks:
        digest = evidence.prints.check_as_seen(note.subject, said)
    elif note.subject in evidence.wirings:
        digest = evidence.prints.item_as_seen(evidence.wirings[note.subject], said)
    else:
        return TracedRecord(note, _NO_SUBJECT)
    return _held_against(note, digest, "the evidence", earlier, said)


def _held_against(
    record: Record, digest: str, what: str, earlier: EarlierEditions, said: Mapping[str, object] | None = None
) -> TracedRecord:
    """`digest` is that of the evidence now, and `what` names that evidence."""
    if record.fingerprint.removeprefix(EDITION) == digest:
        return TracedRecord(record)
    is_earlier = record.fingerprint and not record.fingerprint.startswith(EDITION)
    holds = earlier.holds(record, said) if is_earlier else False
    if holds is None:
        return TracedRecord(record, _UNCHECKED, unchecked=True)
    return TracedRecord(record, "" if holds else f"{CHANGED} {what}.")


def _content(records: Sequence[Record]) -> list[object]:
    """The terms that format 1 lacked are left out unless one is set, so that its notes keep their fingerprints."""
    content: list[object] = []
    for record in records:
        content += [record.kind, record.by, record.text, record.sha256]
        terms = record.id, record.approver, record.only, record.expires_issue, str(record.expires_date or "")
        if any(terms):
            content += terms
    return content


def _on_regions(assessment: Assessment, check: Check, records: list[TracedRecord]) -> tuple[list[TracedRecord], str]:
    """The check's deviations, each with what it covers, and the part of the gap that they leave."""
    parts = KINDS[check.kind].parts(assessment, scope_of(check))
    records = [traced if traced.stale else _placed(traced, parts, assessment.project) for traced in records]
    regions = [region for traced in records if not traced.stale for region in traced.record.only]
    return records, parts.left(regions) if parts and regions else ""


def _placed(traced: TracedRecord, parts: Parts | None, project: Project) -> TracedRecord:
    regions = traced.record.only
    if parts is None:
        return replace(traced, stale="It names regions, and this check's gap does not lie in single bins or cells.")
    for region in regions:
        if fault := region_fault(region, project.odd):
            return replace(traced, stale=f"Its regions do not fit the ODD: {fault}.")
    where = ", or where ".join(condition(Exclusion(where=region), project.odd) for region in regions)
    covered = parts.covered(regions)
    return replace(traced, covers=f"where {where}: {parts.share(covered)}", parts_covered=covered)


def expiry(record: Record, document: Document) -> str:
    """Why the record does not count in this issue, or nothing. One whose expiry cannot be judged does not count.

    The document's issue and date decide, never the clock.
    """
    if issue := record.expires_issue:
        if not document.issue:
            return f"It expires at issue {issue}, and this draft has no issue number."
        is_before = _is_before(document.issue, issue)
        if is_before is None:
            return f"It expires at issue {issue}, which cannot be put in order with issue {document.issue}."
        if not is_before:
            return f"It expired at issue {issue}."
    if date := record.expires_date:
        if not document.date:
            return f"It expires on {date}, and this draft has no date."
        if document.date >= date:
            return f"It expired on {date}."
    return ""


def _is_before(issue: str, other: str) -> bool | None:
    """Numbers and single letters are in order, as in 2 < 2.1 < 10 or Rev A < Rev B. None for anything else."""
    own, others = _steps(issue), _steps(other)
    for first, second in zip(own, others, strict=False):
        if first == second:
            continue
        if first.isdecimal() and second.isdecimal():
            return (len(first), first) < (len(second), second)
        if len(first) == len(second) == 1 and first.isalpha() and second.isalpha():
            return first < second
        return None
    return len(own) < len(others) if own and others else None


def _steps(issue: str) -> list[str]:
    steps = [step.lstrip("0") or "0" for step in re.findall(r"[0-9]+|[^\W\d_]+", issue.casefold())]
    while len(steps) > 1 and steps[-1] == "0":
        steps.pop()
    return steps
