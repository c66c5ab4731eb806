"""Reviewers' notes in the journal: the version of each that stands, and the state of each finding."""

from collections.abc import Callable, Iterable

from evidence_gen.common.serialising import fingerprint
from evidence_gen.results.model import TracedRecord
from evidence_gen.review.records import REPLIES, Record, Review


def mark_key(subject: str, by: str) -> str:
    return fingerprint("seen", subject, by)


def format_1_key(subject: str, by: str, text: str, evidence: str) -> str:
    """A finding from a notes file of format 1 has no id, so its first wording identifies it."""
    return fingerprint("finding", subject, by, text, evidence)


def note_key(record: Record) -> str | None:
    """What all versions of a reviewer's note share. Other records have no versions."""
    if record.kind == "seen":
        return mark_key(record.subject, record.by)
    if record.kind == "finding" and not record.note:
        return format_1_key(record.subject, record.by, record.text, record.fingerprint)
    return record.note


def versions(records: Iterable[Record]) -> dict[str, list[Record]]:
    """By note, oldest first. A retraction is a version too."""
    found: dict[str, list[Record]] = {}
    for record in records:
        if key := note_key(record):
            found.setdefault(key, []).append(record)
    return found


def standing_notes(review: Review) -> list[Record]:
    """Marks, findings and replies that are not retracted, each as it was last worded and in the order of that."""
    standing: dict[str | int, Record] = {}
    for at, record in enumerate(review.records):
        key = note_key(record) or at
        if record.kind == "retraction":
            standing.pop(key, None)
        elif record.kind in ("seen", "finding", *REPLIES):
            if key in standing and _content(standing[key]) != _content(record):
                del standing[key]
            standing[key] = record
    return list(standing.values())


def _content(record: Record) -> tuple[str, str]:
    return record.kind, record.text


def traced_notes(review: Review, stale: Callable[[Record], str]) -> list[TracedRecord]:
    """The findings in the order in which they were first made, then the marks. None of them changes a status."""
    standing, history = standing_notes(review), versions(review.records)
    threads: dict[str | None, list[Record]] = {}
    for record in standing:
        if record.kind == "finding" and record.id:
            threads.setdefault(record.id, []).append(record)
        elif record.kind in REPLIES:
            threads.setdefault(record.subject, []).append(record)
    notes = {note_key(record): record for record in standing}
    current = [(notes[key], own) for key, own in history.items() if key in notes]
    findings = [
        _finding(record, stale(record), threads.get(record.id, []), own)
        for record, own in current
        if record.kind == "finding"
    ]
    return [*findings, *(TracedRecord(record, stale(record)) for record, _ in current if record.kind == "seen")]


def _finding(record: Record, stale: str, thread: list[Record], own_versions: list[Record]) -> TracedRecord:
    """A reply, a reopening or a new wording opens it again. An answer does not."""
    closed = reopened = False
    for at, event in enumerate(thread):
        closed = event.kind == "closure" or (closed and event.kind == "answer")
        reopened = at > 0 and event.kind not in ("answer", "closure")
    replies = tuple(event for event in thread if event.kind in REPLIES)
    wordings = {each.text for each in own_versions if each.kind == "finding"}
    return TracedRecord(record, stale, replies, closed, reopened=reopened, revised=len(wordings) > 1)
