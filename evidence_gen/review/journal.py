"""Adding records to `review.yaml`. Only these functions write it; a build never does."""

import datetime
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import ValidationError

from evidence_gen import limits
from evidence_gen.common.serialising import fingerprint, first_error
from evidence_gen.common.writing import locked, replace_whole, writing_to
from evidence_gen.errors import DataError, Problem, ProjectError, suggest
from evidence_gen.project.fields import Model
from evidence_gen.project.model import Project
from evidence_gen.review.naming import refuse
from evidence_gen.trace.records import (
    REVIEW_FILE,
    TEXT_OPTIONAL,
    Filled,
    Record,
    RecordKind,
    load_review,
)
from evidence_gen.trace.storage import read_bytes

_HEADER = "# Written by `evidence-gen review`. A record counts only while its fingerprint matches the evidence.\n"


class Note(Model):
    kind: Literal["seen", "finding"]
    subject: Filled
    fingerprint: Filled
    by: Filled
    text: str = ""
    build: Filled


class Notes(Model):
    """The file that a reviewer saves from `dossier.html`."""

    format: Literal["evidence-gen-notes-1"]
    reference: str = ""
    notes: tuple[Note, ...]


def new_record(kind: RecordKind, subject: str, by: str, text: str, **more: Any) -> Record:
    """It is dated today unless `more` gives a date. A reviewer's note was made earlier, so it gets none."""
    if not by.strip():
        raise refuse("a record needs the name of who makes it", "Give `--by NAME`.")
    if not text.strip() and kind not in TEXT_OPTIONAL and not more.get("file"):
        raise refuse(f"a {kind} record needs its text", "Give the reason or the statement.")
    today = None if kind in ("seen", "finding") else datetime.date.today()
    stated = {"kind": kind, "subject": subject, "by": by.strip(), "text": text, "date": today}
    keys = [*stated.items(), *more.items()]
    return Record.model_validate({key: value for key, value in keys if value})


def reply(project: Project, kind: Literal["answer", "closure"], finding: str, by: str, text: str) -> Record:
    records = load_review(project.folder).records
    known = {record.id.casefold(): record.id for record in records if record.id and record.kind == "finding"}
    if finding.casefold() not in known:
        raise refuse(f"there is no finding '{finding}'", suggest(finding, known.values()))
    name = known[finding.casefold()]
    settled = any(each.subject == name or (each.id == name and each.by == by.strip()) for each in records)
    if kind == "closure" and not (settled or text.strip()):
        raise refuse(f"{name} has no answer yet", "Answer it first, or give `--text`.")
    return new_record(kind, name, by, text)


def notes_from(project: Project, path: Path) -> list[Record]:
    """The notes that `review.yaml` does not hold yet, bound to the evidence that the reviewer saw."""
    try:
        saved = Notes.model_validate_json(read_bytes(path))
    except ValidationError as error:
        cause = f"is not a file of notes from dossier.html: {first_error(error)}"
        raise DataError(Problem(cause, "Use the file that 'Save notes' writes.", str(path))) from None
    if saved.reference and project.document.reference and saved.reference != project.document.reference:
        cause = f"holds notes on {saved.reference}, but this project is {project.document.reference}"
        raise DataError(Problem(cause, "Take them into that project.", str(path)))
    held = {_same_note(record) for record in load_review(project.folder).records}
    records = [
        new_record(note.kind, note.subject, note.by, note.text, fingerprint=note.fingerprint, build=note.build)
        for note in saved.notes
    ]
    fresh = {_same_note(record): record for record in records if _same_note(record) not in held}
    return [
        record.model_copy(update={"id": f"F-{key[:6]}"}) if record.kind == "finding" else record
        for key, record in fresh.items()
    ]


def _same_note(record: Record) -> str:
    return fingerprint(record.kind, record.subject, record.by, record.text, record.fingerprint)


def append(project: Project, records: Sequence[Record]) -> list[Record]:
    """Add records after the file's own text, so that its comments stay. Returns them with their ids."""
    if not records:
        return []
    path = project.folder / REVIEW_FILE
    with writing_to(path), locked(path):
        held = load_review(project.folder).records
        records, total = _numbered(records, held), len(held) + len(records)
        text = path.read_bytes().rstrip() + b"\n" if path.exists() else f"{_HEADER}format: 1\nrecords:\n".encode()
        added = _dump([record.model_dump(mode="json", exclude_unset=True, exclude_none=True) for record in records])
        indented = b"".join(b"  " + line for line in added.splitlines(keepends=True))
        content = next((text + more for more in (added, indented) if _length(text + more) == total), None)
        if content is None:
            cause = "does not end with its `records` as a list of `- kind: …` entries, so none can be added"
            raise ProjectError(Problem(cause, "Put `records:` last, with one entry below another.", REVIEW_FILE))
        if len(content) > limits.YAML_BYTES:
            raise ProjectError(
                Problem(f"would grow past {limits.YAML_BYTES:,} bytes", "Remove replaced records.", REVIEW_FILE)
            )
        replace_whole(path, lambda draft: draft.write_bytes(content))
    return records


def _numbered(records: Sequence[Record], held: Sequence[Record]) -> list[Record]:
    """Deviations without an id get the next free one. Those with the same reason share it."""
    taken = (re.fullmatch(r"DEV-([0-9]{1,9})", record.id or "") for record in (*held, *records))
    last = max((int(match[1]) for match in taken if match), default=0)
    numbers: dict[str, int] = {}
    numbered = []
    for record in records:
        if record.kind == "deviation" and not record.id:
            number = numbers.setdefault(record.text, last + len(numbers) + 1)
            numbered.append(record.model_copy(update={"id": f"DEV-{number}"}))
        else:
            numbered.append(record)
    return numbered


def _dump(value: object) -> bytes:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=110).encode(errors="replace")


def _length(content: bytes) -> int | None:
    try:
        return len(yaml.load(content, yaml.BaseLoader)["records"])
    except (yaml.YAMLError, KeyError, TypeError):
        return None
