"""What became of the review records between two builds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from evidence_gen.common.wording import count
from evidence_gen.project.changes import Change, shown
from evidence_gen.results.model import Results
from evidence_gen.review.notes import note_key
from evidence_gen.review.records import CLOSING, Record, TracedRecord

_Event = Literal["stale", "withdrawn", "renewed", "replaced", "holds", "retired", "new"]
"""In the order in which they are listed."""


def record_changes(old: Results, new: Results) -> list[Change]:
    events = sorted(_closing(old, new), key=lambda each: get_args(_Event).index(each[0]))
    changes = [Change("records", f"{_label(record)} {text}", subject=record.subject) for _, record, text in events]
    return [*changes, *_freezes(old, new), *_findings(old, new), *_marks(old, new)]


def _of_kinds(results: Results, kinds: Sequence[str]) -> dict[str, TracedRecord]:
    return {traced.record.model_dump_json(): traced for traced in results.records if traced.record.kind in kinds}


def _label(record: Record) -> str:
    return f"The {record.title} by {record.by} on {record.subject}"


def _gist(record: Record) -> str:
    return shown(record.text.removesuffix(".") or record.file)


def _lapsed(traced: TracedRecord) -> str:
    return f"{'no longer counts' if traced.expired or traced.unchecked else 'went stale'}. {traced.stale}"


def _closing(old: Results, new: Results) -> Iterator[tuple[_Event, Record, str]]:
    before, after = _of_kinds(old, CLOSING), _of_kinds(new, CLOSING)
    known = {record.model_dump_json() for record in old.review.records}
    added = [record for record in new.review.records if record.model_dump_json() not in known]
    gone = [traced.record for key, traced in before.items() if key not in after]
    for key, traced in after.items():
        if key not in before:
            earlier = [record for record in gone if traced.record.replaces(record)]
            gone = [record for record in gone if record not in earlier]
            yield _arrival(traced, earlier)
        elif traced.stale and (not before[key].stale or traced.expired != before[key].expired):
            yield "stale", traced.record, _lapsed(traced)
        elif before[key].stale and not traced.stale:
            yield "holds", traced.record, "holds again."
    for record in gone:
        yield _departure(record, added, new)


def _arrival(traced: TracedRecord, earlier: Sequence[Record]) -> tuple[_Event, Record, str]:
    record = traced.record
    event: _Event
    if not earlier:
        event, named, text = "new", record, f"is new: {_gist(record)}."
    elif all((each.kind, each.text, each.only) == (record.kind, record.text, record.only) for each in earlier):
        expires = f" It expires {record.expires}." if record.expires else ""
        unapproved = " The renewal names no approver." if earlier[-1].approver and not record.approver else ""
        other = f" by {record.by}" if record.by != earlier[-1].by else ""
        event, named, text = "renewed", earlier[-1], f"was renewed{other}.{expires}{unapproved}"
    else:
        event, named, text = "replaced", earlier[-1], f"was replaced by {record.by}'s {record.title}: {_gist(record)}."
    return ("stale", named, f"{text} That does not count. {traced.stale}") if traced.stale else (event, named, text)


def _departure(record: Record, added: Sequence[Record], new: Results) -> tuple[_Event, Record, str]:
    if withdrawal := next((each for each in added if each.kind == "withdrawal" and each.replaces(record)), None):
        reason = f": {_gist(withdrawal)}" if withdrawal.text else ""
        return "withdrawn", record, f"was withdrawn by {withdrawal.by}{reason}."
    if record in new.review.records:
        return "retired", record, "has retired, since its gap is closed."
    return "withdrawn", record, f"was deleted from review.yaml. It said {_gist(record)}."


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
        for text in _finding_events(before.get(key), traced):
            yield Change("records", f"{_label(traced.record)} {text}", subject=traced.record.subject)
    retracted = {record.note for record in new.review.records if record.kind == "retraction"}
    for key, traced in before.items():
        if key not in after:
            event = "was withdrawn by the reviewer" if key in retracted else "is gone"
            text = f"{_label(traced.record)} {event}: {_gist(traced.record)}."
            yield Change("records", text, not traced.closed and key not in retracted, traced.record.subject)


def _finding_events(earlier: TracedRecord | None, traced: TracedRecord) -> Iterator[str]:
    if earlier is None:
        other = ", made on other evidence" if traced.stale else ""
        yield f"is new{other}{f', {traced.state}' if traced.replies else ''}: {_gist(traced.record)}."
        return
    if earlier.record.text != traced.record.text:
        yield f"was revised: {_gist(traced.record)}."
    if bool(earlier.stale) != bool(traced.stale):
        yield _lapsed(traced) if traced.stale else "holds again."
    if earlier.closed != traced.closed:
        yield "was closed." if traced.closed else "was reopened."
    elif added := [reply for reply in traced.replies if reply not in earlier.replies]:
        answered = traced.state == "answered"
        yield "was answered." if answered else f"has a reply by {added[-1].by}, and is still {traced.state}."


def _marks(old: Results, new: Results) -> Iterator[Change]:
    """One line for each reviewer, however many marks they made."""
    before, after = _of_kinds(old, ["seen"]), _of_kinds(new, ["seen"])
    marked = {(traced.record.by, traced.record.subject) for traced in after.values()}
    events: dict[str, Counter[str]] = {}
    for key, traced in (before | after).items():
        own = events.setdefault(traced.record.by, Counter())
        if key not in before:
            own["added"] += 1
        elif (traced.record.by, traced.record.subject) not in marked:
            own["removed"] += 1
        elif traced.unchecked and not before[key].stale:
            own["that this version cannot check"] += 1
        elif bool(traced.stale) != bool(before[key].stale):
            own["on evidence that has since changed" if traced.stale else "current again"] += 1
    for by, own in events.items():
        if said := [f"{count(amount, 'mark')} {event}" for event, amount in own.items()]:
            yield Change("records", f"Seen by {by}: {', '.join(said)}.")
