"""What became of the review records between two builds."""

from collections import Counter
from collections.abc import Iterator

from evidence_gen.project.changes import Change, shown
from evidence_gen.results.model import Results
from evidence_gen.review.notes import note_key
from evidence_gen.review.records import CLOSING, Record, TracedRecord

RETIRED = "has retired, since its gap is closed"


def record_changes(old: Results, new: Results) -> list[Change]:
    return [*_closing(old, new), *_freezes(old, new), *_findings(old, new)]


def _said(record: Record, event: str, loosens: bool = False) -> Change:
    return Change("records", f"The {record.title} by {record.by} on {record.subject} {event}", loosens, record.subject)


def _gist(record: Record) -> str:
    return shown(record.text.removesuffix(".") or record.file)


def _validity(before: TracedRecord, after: TracedRecord) -> Iterator[Change]:
    if after.stale and (not before.stale or after.expired != before.expired):
        lapsed = "no longer counts" if after.expired or after.unchecked else "went stale"
        yield _said(after.record, f"{lapsed}. {after.stale}")
    elif before.stale and not after.stale:
        yield _said(after.record, "holds again.")


def _closing(old: Results, new: Results) -> Iterator[Change]:
    """Records that have ended come first, then those that lapsed, the new ones, and last the renewals."""
    before, after = (
        {traced.record.model_dump_json(): traced for traced in each.records if traced.record.kind in CLOSING}
        for each in (old, new)
    )
    gone = [traced.record for key, traced in before.items() if key not in after]
    added = [traced for key, traced in after.items() if key not in before]
    successors = [(record, next((each for each in added if each.record.replaces(record)), None)) for record in gone]
    yield from (_said(record, _departure(record, old, new)) for record, successor in successors if not successor)
    for key in (key for key in before if key in after):
        yield from _validity(before[key], after[key])
    for traced in added:
        if not any(map(traced.record.replaces, gone)):
            yield _said(traced.record, f"is new: {_gist(traced.record)}.{_caveat(traced)}")
    yield from (_said(record, _succession(record, successor)) for record, successor in successors if successor)


def _caveat(traced: TracedRecord) -> str:
    return f" That does not count. {traced.stale}" if traced.stale else ""


def _succession(earlier: Record, traced: TracedRecord) -> str:
    record = traced.record
    if (earlier.kind, earlier.text, earlier.only) != (record.kind, record.text, record.only):
        return f"was replaced by {record.by}'s {record.title}: {_gist(record)}.{_caveat(traced)}"
    other = f" by {record.by}" if record.by != earlier.by else ""
    expires = f" It expires {record.expires}." if record.expires else ""
    unapproved = " The renewal names no approver." if earlier.approver and not record.approver else ""
    return f"was renewed{other}.{expires}{unapproved}{_caveat(traced)}"


def _departure(record: Record, old: Results, new: Results) -> str:
    for each in new.review.records:
        if each.kind == "withdrawal" and each.replaces(record) and each not in old.review.records:
            return f"was withdrawn by {each.by}{f': {_gist(each)}' if each.text else ''}."
    if record in new.review.records:
        return f"{RETIRED}. The record ({record.terms}) said: “{record.text or record.file}”"
    return f"was deleted from review.yaml. It said {_gist(record)}."


def _freezes(old: Results, new: Results) -> Iterator[Change]:
    before, after = ([record for record in each.review.records if record.frozen] for each in (old, new))
    for record in (record for record in before if record not in after):
        yield Change("records", f"The freeze {record.terms} was altered or deleted.", loosens=True)
    for record in (record for record in after if record not in before):
        yield Change("records", f"The ODD and the criteria were frozen {record.terms}.")


def _findings(old: Results, new: Results) -> Iterator[Change]:
    before, after = (
        {note_key(traced.record): traced for traced in each.records if traced.record.kind == "finding"}
        for each in (old, new)
    )
    for key, traced in after.items():
        yield from _finding_events(before.get(key), traced)
    retracted = {record.note for record in new.review.records if record.kind == "retraction"}
    for key, traced in before.items():
        if key not in after:
            event = "was withdrawn by the reviewer" if key in retracted else "is gone"
            yield _said(traced.record, f"{event}: {_gist(traced.record)}.", not traced.closed and key not in retracted)


def _finding_events(earlier: TracedRecord | None, traced: TracedRecord) -> Iterator[Change]:
    record = traced.record
    if earlier is None:
        other = ", made on other evidence" if traced.stale else ""
        yield _said(record, f"is new{other}{f', {traced.state}' if traced.replies else ''}: {_gist(record)}.")
        return
    if earlier.record.text != record.text:
        yield _said(record, f"was revised: {_gist(record)}.")
    yield from _validity(earlier, traced)
    said = Counter((reply.kind, reply.by, reply.text) for reply in traced.replies)
    said -= Counter((reply.kind, reply.by, reply.text) for reply in earlier.replies)
    if earlier.closed != traced.closed or earlier.closure not in ("", traced.closure):
        yield _said(record, f"was {traced.closure or 'closed'}." if traced.closed else "was reopened.")
    elif added := [reply for reply in traced.replies if (reply.kind, reply.by, reply.text) in said]:
        replied = f"has a reply by {added[-1].by}, and is still {traced.state}."
        yield _said(record, "was answered." if traced.state == "answered" else replied)
