"""The file that a reviewer saves from `dossier.html`, and the records that it adds to the journal."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from evidence_gen.common.serialising import first_error
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.fields import Model
from evidence_gen.project.model import Document
from evidence_gen.results.model import Results
from evidence_gen.results.storage import read_bytes
from evidence_gen.review.findings import format_1_key, mark_key, versions
from evidence_gen.review.identity import Identity
from evidence_gen.review.records import REPLIES, TEXT_OPTIONAL, Filled, Record

_USE_SAVED = "Use the file that 'Save notes' writes."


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
    document: Identity | None = None  # in format 2
    notes: tuple[Note, ...]


def read_notes(path: Path) -> Notes:
    try:
        saved = Notes.model_validate_json(read_bytes(path))
    except ValidationError as error:
        cause = f"is not a file of notes from dossier.html: {first_error(error)}"
        raise DataError(Problem(cause, _USE_SAVED, str(path))) from None
    for note in saved.notes:
        if not (note.text.strip() or note.deleted or note.kind in TEXT_OPTIONAL):
            raise DataError(Problem(f"has a {note.kind} on {note.subject} with no text", _USE_SAVED, str(path)))
    return saved


def check_document(saved: Notes, document: Document, results: Callable[[], Results], path: Path) -> None:
    """Raises `DataError` for notes on another document. A draft's file of format 1 cannot say which it is on."""
    theirs = saved.document or Identity(reference=saved.reference)
    same = theirs.same_names(document.id, document.reference)
    if same is None:
        same = saved.document is None or theirs.shares_a_trait(Identity.of(results()))
    if same:
        return
    if theirs.same_names("", document.reference) is False:
        cause = f"holds notes on {theirs.reference}, but this project is {document.reference}"
    elif theirs.id and document.id:
        cause = f"holds notes on the document with the id {theirs.id}, but this one has {document.id}"
    else:
        cause = "holds notes on a document that shares no id, reference, title or data file with this one"
    remedy = "Take them into that project. If it is this one after all, give `--same-document`."
    raise DataError(Problem(cause, remedy, str(path)))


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
