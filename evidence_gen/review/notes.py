"""Reviewers' notes: the file saved from `dossier.html`, its records, their versions and their threads."""

import codecs
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from evidence_gen.common.serialising import fingerprint, first_error
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.fields import Model
from evidence_gen.project.model import Document, Project
from evidence_gen.review.records import REPLIES, TEXT_OPTIONAL, TIMES, Filled, Record, Review, TracedRecord, person
from evidence_gen.scan.measurements import Measurements

_USE_SAVED = "Use the file that 'Save notes' writes."
_MOST_FILES = 20  # of each data set


class DocumentIdentity(Model):
    """Which document the notes are on. `templates/note-store.js` applies the same rule in the browser."""

    id: str = ""
    reference: str = ""
    title: str = ""  # only names it in a message
    traits: tuple[str, ...] = ()  # digests of its title and of each data file, which identify a draft with no id

    @classmethod
    def of(cls, project: Project, measurements: Measurements) -> "DocumentIdentity":
        document, names = project.document, sorted(project.odd)
        titles = [] if document.title == Document().title else [document.title]
        files = [file.sha256 for dataset in measurements.datasets.values() for file in dataset.files[:_MOST_FILES]]
        traits = tuple(fingerprint(names, each) for each in (*titles, *files))
        return cls(id=document.id, reference=document.reference, title=document.title, traits=traits)

    def same_names(self, id: str, reference: str) -> bool | None:
        """Whether the names that both state agree. None if they state none in common."""
        agreements = [own == other for own, other in ((self.id, id), (self.reference, reference)) if own and other]
        return all(agreements) if agreements else None


class Note(Model):
    id: Annotated[str, Field(pattern=r"^[0-9a-f]{16,64}$")] | None = None  # random; format 1 has none
    revision: Annotated[int, Field(ge=0)] = 0
    written: int = 0
    worded: int = 0
    kind: Literal["seen", "finding", "reply", "closure"]
    subject: Filled
    fingerprint: Filled
    by: Filled
    text: str = ""
    build: Filled
    issue: str = ""
    deleted: bool = False
    format_1: tuple[str, str] | None = None  # the first text and fingerprint of a finding that was made without an id

    @property
    def key(self) -> str:
        if self.kind == "seen":
            return mark_key(self.subject, self.by)
        if self.id and not self.format_1:
            return self.id
        return format_1_key(self.subject, self.by.strip(), *(self.format_1 or (self.text, self.fingerprint)))


class Notes(Model):
    format: Literal["evidence-gen-notes-1", "evidence-gen-notes-2"]
    reference: str = ""  # in format 1
    document: DocumentIdentity | None = None  # in format 2
    notes: tuple[Note, ...]


def read_notes(path: Path) -> Notes:
    try:
        saved = Notes.model_validate_json(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except OSError as error:
        raise DataError(Problem(f"cannot be read: {error.strerror}", _USE_SAVED, str(path))) from None
    except ValidationError as error:
        cause = f"is not a file of notes from dossier.html: {first_error(error)}"
        raise DataError(Problem(cause, _USE_SAVED, str(path))) from None
    for note in saved.notes:
        if not (note.text.strip() or note.deleted or note.kind in TEXT_OPTIONAL):
            raise DataError(Problem(f"has a {note.kind} on {note.subject} with no text", _USE_SAVED, str(path)))
    return saved


def check_document(saved: Notes, project: Project, measure: Callable[[], Measurements], path: Path) -> None:
    """Raises `DataError` for notes on another document. A draft's file of format 1 cannot say which it is on."""
    document = project.document
    theirs = saved.document or DocumentIdentity(reference=saved.reference)
    same = theirs.same_names(document.id, document.reference)
    if same is None:
        same = saved.document is None or bool({*theirs.traits} & {*DocumentIdentity.of(project, measure()).traits})
    if not same:
        name = theirs.reference or theirs.id or theirs.title or "a draft with another title and other data"
        remedy = "Take them into that project. If it is this one after all, give `--same-document`."
        raise DataError(Problem(f"holds notes on another document: {name}", remedy, str(path)))


def new_records(saved: Notes, held: Sequence[Record], path: Path) -> list[Record]:
    """The versions that the journal lacks. So the order in which files are taken in does not matter."""
    history, ids = versions(held), {record.id for record in held if record.id}
    records = []
    for note in saved.notes:
        earlier = history.setdefault(note.key, [])
        if earlier and person(earlier[0].by) != person(note.by):
            cause = f"has {note.by} change a note by {earlier[0].by} on {note.subject}"
            raise DataError(Problem(cause, _USE_SAVED, str(path)))
        if note.kind in REPLIES and note.subject not in ids:
            cause = f"replies to {note.subject}, which is not a finding in review.yaml"
            raise DataError(Problem(cause, "Take in the file with that finding first.", str(path)))
        if _is_new(note, earlier):
            name = next((each.id for each in earlier if each.id), None)
            if name is None and note.kind == "finding":
                name = _free_id(note, ids)
                ids.add(name)
            earlier.append(_record(note, name))
            records.append(earlier[-1])
    return records


def _is_new(note: Note, earlier: Sequence[Record]) -> bool:
    if note.revision:
        return all(record.revision != note.revision for record in earlier)
    return all(not record.revision and record.fingerprint != note.fingerprint for record in earlier)


def _free_id(note: Note, taken: Collection[str]) -> str:
    """The start of the note's key, and more of it where that is taken."""
    shortest = 8 if note.key == note.id else 6
    names = (f"F-{note.key[:length]}" for length in range(shortest, len(note.key)))
    return next((name for name in names if name not in taken), f"F-{note.key}")


def _record(note: Note, name: str | None) -> Record:
    stated = note.model_dump(exclude={"deleted", "format_1"})
    stated |= {"id": name, "by": note.by.strip(), "note": note.key if note.revision else None}
    if note.deleted:
        stated |= {"kind": "retraction", "text": ""}
    return Record.model_validate({key: value for key, value in stated.items() if value})


def mark_key(subject: str, by: str) -> str:
    return fingerprint("seen", subject, person(by))


def format_1_key(subject: str, by: str, text: str, evidence: str) -> str:
    """A finding from a notes file of format 1 has no id, so its first wording identifies it."""
    return fingerprint("finding", subject, by, text, evidence)


def note_key(record: Record) -> str | None:
    """What all versions of a reviewer's note share. Other records have no versions."""
    # Released versions named a deleted mark by the reviewer's name as it was typed.
    if record.kind == "seen" or record.note == fingerprint("seen", record.subject, record.by):
        return mark_key(record.subject, record.by)
    if record.kind == "finding" and not record.note:
        return format_1_key(record.subject, record.by, record.text, record.fingerprint)
    return record.note


def versions(records: Iterable[Record]) -> dict[str, list[Record]]:
    """By note, in the journal's order. A retraction is a version too."""
    found: dict[str, list[Record]] = {}
    for record in records:
        if key := note_key(record):
            found.setdefault(key, []).append(record)
    return found


def _timed(review: Review) -> Iterator[tuple[str, Record, int]]:
    """Each mark and each entry of a thread, with its note's key and the time at which it was made.

    A record that states no time follows what the journal held on its finding before it, and is not before its date.
    """
    latest: dict[str, int] = {}
    for at, record in enumerate(review.records):
        if record.kind in ("seen", "finding", "retraction", *REPLIES):
            thread, time = record.id or record.subject, record.revision or record.written
            if time not in TIMES:
                dawn = datetime.fromisoformat(f"{record.date or '1970-01-01'}T00:00+14:00")  # in the first time zone
                time = max(latest.get(thread, 0) + 1, int(dawn.timestamp()) * 1000)
            latest[thread] = max(latest.get(thread, 0), time)
            yield note_key(record) or f"#{at}", record, time


def last_versions(review: Review) -> tuple[dict[str, Record], dict[str, Record]]:
    """By key, each note as it was last worded, and the retractions in force. All have `written` and `worded`."""
    notes: dict[str, Record] = {}
    retractions: dict[str, Record] = {}
    for key, record, time in sorted(_timed(review), key=lambda each: each[1].revision):
        if record.kind == "retraction":
            retractions[key] = record.model_copy(update={"written": time, "worded": time})
            continue
        written = worded = time
        if (earlier := notes.get(key)) and earlier.kind == record.kind:  # notes of 0.2.0 and before state neither
            written, worded = earlier.written, earlier.worded if earlier.text == record.text else time
        notes[key] = record.model_copy(update={"written": record.written or written, "worded": record.worded or worded})
        retractions.pop(key, None)
    return notes, retractions


def traced_notes(review: Review, trace: Callable[[Record], TracedRecord] = TracedRecord) -> list[TracedRecord]:
    """The findings, then the marks. A deleted finding stays, as withdrawn, if anyone else has written on it."""
    notes, retractions = last_versions(review)
    standing = [record for key, record in notes.items() if key not in retractions]
    threads: dict[str | None, list[Record]] = {}
    for record in sorted([*standing, *retractions.values()], key=lambda each: (each.written, each.note or "")):
        threads.setdefault(record.id or record.subject, []).append(record)
    findings = []
    for key, record in sorted(notes.items(), key=lambda each: each[1].written):
        replies = [each for each in threads.get(record.id, []) if each.kind in REPLIES or each is retractions.get(key)]
        is_kept = key not in retractions or any(person(each.by) != person(record.by) for each in replies)
        if record.kind == "finding" and is_kept:
            findings.append(_with_thread(replace(trace(record), revised=record.worded > record.written), replies))
    return [*findings, *(trace(record) for record in standing if record.kind == "seen")]


def _with_thread(traced: TracedRecord, replies: Sequence[Record]) -> TracedRecord:
    """Each reviewer accepts only for themselves. The author can close a finding over those who have not."""
    finding, raiser = traced.record, person(traced.record.by)
    events = [(finding.worded, "Finding", finding.by), *((each.written, traced.act(each), each.by) for each in replies)]
    waiting, authors = {raiser}, set()
    objectors: dict[str, str] = {}  # their names as typed
    answered, closer, ending = False, "", "accepted"
    for at, (_, act, by) in enumerate(sorted(events, key=lambda event: event[0])):
        who = person(by)
        if act in ("Accepted", "Withdrawn"):
            waiting.discard(who)
            objectors.pop(who, None)
            ending = act.lower() if who == raiser else ending
        elif act in ("Answer", "Closed"):
            authors |= {who} - {raiser}
            answered, closer = True, by if act == "Closed" else closer
        elif act == "Reopened" and who in authors:  # the author asks the reviewer again
            waiting.add(raiser)
            answered, closer = False, ""
        elif at:  # an objection: a reply, a reopening, or a new wording of the finding
            waiting.add(who)
            answered, closer, objectors[who] = False, "", by
    closure = f"closed by {closer}" if closer else ""
    if not waiting:
        closure = f"closed, {ending} by {finding.by}"
    elif closer and (overruled := [by for who, by in objectors.items() if who != person(closer)]):
        closure += f" over the objection of {', '.join(overruled)}"
    traced = replace(traced, replies=tuple(replies), waiting=tuple(sorted(waiting)), closure=closure)
    return replace(traced, closed=bool(closure), reopened=bool(replies) and not answered)
