"""Reviewers' notes: the file saved from `dossier.html`, the records that it adds, and the state of each finding."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from evidence_gen.common.serialising import fingerprint, first_error
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.fields import Model
from evidence_gen.project.model import Document, Project
from evidence_gen.review.records import REPLIES, TEXT_OPTIONAL, Filled, Record, Review, TracedRecord
from evidence_gen.scan.measurements import Measurements

_USE_SAVED = "Use the file that 'Save notes' writes."
_MOST_FILES = 20  # of each data set


class DocumentIdentity(Model):
    """Which document the notes are on. `templates/note-store.js` applies the same rule in the browser."""

    id: str = ""
    reference: str = ""
    traits: tuple[str, ...] = ()  # digests of its title and of each data file, which identify a draft with no id

    @classmethod
    def of(cls, project: Project, measurements: Measurements) -> "DocumentIdentity":
        document, names = project.document, sorted(project.odd)
        titles = [] if document.title == Document().title else [document.title]
        files = [file.sha256 for dataset in measurements.datasets.values() for file in dataset.files[:_MOST_FILES]]
        traits = tuple(fingerprint(names, each) for each in (*titles, *files))
        return cls(id=document.id, reference=document.reference, traits=traits)

    def same_names(self, id: str, reference: str) -> bool | None:
        """Whether the names that both state agree. None if they state none in common."""
        agreements = [own == other for own, other in ((self.id, id), (self.reference, reference)) if own and other]
        return all(agreements) if agreements else None

    def shares_a_trait(self, other: "DocumentIdentity") -> bool:
        return not set(self.traits).isdisjoint(other.traits)


class Note(Model):
    id: Annotated[str, Field(pattern=r"^[0-9a-f]{16,64}$")] | None = None  # random; format 1 has none
    revision: Annotated[int, Field(ge=0)] = 0
    kind: Literal["seen", "finding", "reply", "closure"]
    subject: Filled
    fingerprint: Filled
    by: Filled
    text: str = ""
    build: Filled
    deleted: bool = False
    format_1: tuple[str, str] | None = None  # the first text and fingerprint of a finding that was made without an id

    @property
    def key(self) -> str:
        if self.kind == "seen":
            return mark_key(self.subject, self.by.strip())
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
        saved = Notes.model_validate_json(path.read_bytes())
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
        same = saved.document is None or theirs.shares_a_trait(DocumentIdentity.of(project, measure()))
    if not same:
        name = " ".join(filter(None, (theirs.reference, theirs.id))) or "a draft with another title and other data"
        remedy = "Take them into that project. If it is this one after all, give `--same-document`."
        raise DataError(Problem(f"holds notes on another document: {name}", remedy, str(path)))


def new_records(saved: Notes, held: Sequence[Record], path: Path) -> list[Record]:
    """The versions that are later than the journal's. So the order in which files are taken in does not matter."""
    history, ids = versions(held), {record.id for record in held if record.id}
    findings = {record.id for record in held if record.kind == "finding"}
    records = []
    for note in saved.notes:
        earlier = history.setdefault(note.key, [])
        if earlier and note.kind != "seen" and earlier[0].by != note.by.strip():
            cause = f"has {note.by} change a note by {earlier[0].by} on {note.subject}"
            raise DataError(Problem(cause, _USE_SAVED, str(path)))
        if note.kind in REPLIES and note.subject not in findings:
            cause = f"replies to {note.subject}, which is not a finding in review.yaml"
            raise DataError(Problem(cause, "Take in the file with that finding first.", str(path)))
        if _is_later(note, earlier):
            name = next((each.id for each in earlier if each.id), None)
            if name is None and note.kind == "finding":
                name = _free_id(note, ids)
                ids.add(name)
            earlier.append(_record(note, name))
            records.append(earlier[-1])
    return records


def _is_later(note: Note, earlier: Sequence[Record]) -> bool:
    latest = max((record.revision for record in earlier), default=0)
    if note.revision or latest:
        return note.revision > latest
    return all(record.fingerprint != note.fingerprint for record in earlier)


def _free_id(note: Note, taken: Collection[str]) -> str:
    """The start of the note's key, and more of it where that is taken."""
    shortest = 8 if note.key == note.id else 6
    names = (f"F-{note.key[:length]}" for length in range(shortest, len(note.key)))
    return next((name for name in names if name not in taken), f"F-{note.key}")


def _record(note: Note, name: str | None) -> Record:
    """It gets no date, since the note was made earlier."""
    stated = {
        "kind": "retraction" if note.deleted else note.kind,
        "subject": note.subject,
        "id": name,
        "by": note.by.strip(),
        "text": "" if note.deleted else note.text,
        "fingerprint": note.fingerprint,
        "build": note.build,
        "note": note.key if note.revision else None,
        "revision": note.revision,
    }
    return Record.model_validate({key: value for key, value in stated.items() if value})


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
            if key in standing and (standing[key].kind, standing[key].text) != (record.kind, record.text):
                del standing[key]
            standing[key] = record
    return list(standing.values())


def traced_notes(review: Review, trace: Callable[[Record], TracedRecord] = TracedRecord) -> list[TracedRecord]:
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
        _finding(trace(record), threads.get(record.id, []), own) for record, own in current if record.kind == "finding"
    ]
    return [*findings, *(trace(record) for record, _ in current if record.kind == "seen")]


def _finding(traced: TracedRecord, thread: list[Record], own_versions: list[Record]) -> TracedRecord:
    """A reply, a reopening or a new wording opens a closed finding again. An answer does not."""
    closed = reopened = False
    for at, event in enumerate(thread):
        closed = event.kind == "closure" or (closed and event.kind == "answer")
        reopened = at > 0 and event.kind not in ("answer", "closure")
    replies = tuple(event for event in thread if event.kind in REPLIES)
    wordings = {each.text for each in own_versions if each.kind == "finding"}
    return replace(traced, replies=replies, closed=closed, reopened=reopened, revised=len(wordings) > 1)
