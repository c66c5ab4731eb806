"""Which review records are in force, and which have gone stale."""

from collections.abc import Mapping, Sequence

from evidence_gen.common.wording import listing
from evidence_gen.trace.catalogue import Topic
from evidence_gen.trace.records import CLOSING, Record, Review
from evidence_gen.trace.results import TracedRecord

Accepted = Mapping[str, Sequence[str]]
"""By subject, the fingerprints that its evidence has today and had in earlier formats."""

_TOPICS: dict[Topic, str] = {
    "odd": "the ODD",
    "targets": "the targets",
    "criteria": "the criteria",
    "files": "the data files",
    "rows": "the rows missing or outside the ODD",
    "fit": "the measures of fit",
    "cells": "the cells covered",
    "identity": "the sets' ids and groups",
}


def _stale(record: Record, fingerprints: Accepted, what: str = "the evidence") -> str:
    if record.subject not in fingerprints:
        return "Its subject is not in this dossier, or takes no such record."
    return "" if record.fingerprint in fingerprints[record.subject] else f"There has since been a change in {what}."


def closing_records(
    review: Review,
    gaps: Accepted,
    met: set[str],
    items: Accepted,
    files: Mapping[str, str | None],
    rests_on: Mapping[str, Sequence[Topic]],
) -> dict[str, TracedRecord]:
    """The latest deviation, declaration or not-applicable record on each subject, unless it was withdrawn.

    `gaps` and `items` hold the fingerprints of the checks that are not met and of the items.
    """
    latest = {record.subject: record for record in review.records if record.kind in (*CLOSING, "withdrawal")}
    traced = {}
    for subject, record in latest.items():
        if record.kind == "deviation":
            stale = _stale(record, gaps, "what the check judges, or in its criteria")
        else:
            topics = listing((_TOPICS[topic] for topic in rests_on.get(subject, ())), joint="or")
            stale = _stale(record, items, topics or "what the item asks")
        if record.kind == "deviation" and subject in met:
            stale = "The check is now met."
        elif record.file and not stale and (files[record.file] is None or files[record.file] != record.sha256):
            stale = f"{record.file} {'has changed' if files[record.file] else 'cannot be read'}."
        if record.kind != "withdrawal":
            traced[subject] = TracedRecord(record, stale)
    return traced


def reviewers_notes(review: Review, fingerprints: Accepted) -> list[TracedRecord]:
    """Findings with their replies, and each reviewer's latest mark on a subject. None of them changes a status."""
    seen = {(record.subject, record.by): record for record in review.records if record.kind == "seen"}
    notes = []
    for record in (*(record for record in review.records if record.kind == "finding"), *seen.values()):
        replies = tuple(
            each for each in review.records if each.kind in ("answer", "closure") and each.subject == record.id
        )
        closed = any(reply.kind == "closure" for reply in replies)
        notes.append(TracedRecord(record, _stale(record, fingerprints), replies, closed))
    return notes
