"""Which review records are in force, and which have gone stale."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from evidence_gen.common.wording import is_placeholder, listing
from evidence_gen.project.model import Document
from evidence_gen.results.model import TracedRecord
from evidence_gen.review.expiry import expiry
from evidence_gen.review.findings import traced_notes
from evidence_gen.review.records import Record, Review, standing_records
from evidence_gen.trace.catalogue import Topic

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
    "quality": "the parameters' accuracy or trace",
    "provenance": "the sets' kinds, times or checksums",
}


def _stale(record: Record, fingerprints: Accepted, what: str = "the evidence") -> str:
    if record.subject not in fingerprints:
        return "Its subject is not in this dossier, or takes no such record."
    return "" if record.fingerprint in fingerprints[record.subject] else f"There has since been a change in {what}."


@dataclass(frozen=True)
class Subjects:
    """What takes a record."""

    gaps: Accepted
    settled: Collection[str]  # the checks that need no deviation, and the items that need no record
    items: Accepted  # those that ask something of the applicant
    rests_on: Mapping[str, Sequence[Topic]]  # by item


def closing_records(
    review: Review, subjects: Subjects, files: Mapping[str, str | None], document: Document
) -> dict[str, Sequence[TracedRecord]]:
    """By subject. A deviation whose check is now met has retired, and is left out."""
    return {
        subject: [_traced(record, subjects, files, document) for record in records]
        for subject, records in standing_records(review).items()
        if subject not in subjects.settled
    }


def _traced(record: Record, subjects: Subjects, files: Mapping[str, str | None], document: Document) -> TracedRecord:
    if expired := expiry(record, document):
        return TracedRecord(record, expired, expired=True)
    if record.kind == "deviation":
        stale = _stale(record, subjects.gaps, "what the check judges, or in its criteria")
    else:
        topics = listing((_TOPICS[topic] for topic in subjects.rests_on.get(record.subject, ())), joint="or")
        stale = _stale(record, subjects.items, topics or "what the item asks")
    if record.file and not stale and (files[record.file] is None or files[record.file] != record.sha256):
        stale = f"{record.file} {'has changed' if files[record.file] else 'cannot be read'}."
    if is_placeholder(record.text) and not (record.kind == "declaration" and record.file):
        stale = "Its text is a placeholder."
    return TracedRecord(record, stale)


def reviewers_notes(review: Review, fingerprints: Accepted) -> list[TracedRecord]:
    return traced_notes(review, lambda record: _stale(record, fingerprints))
