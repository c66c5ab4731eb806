"""Adding records to `review.yaml`. Only these functions write it; a build never does."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

import yaml
from pydantic import ValidationError

from evidence_gen import limits
from evidence_gen.common.serialising import fingerprint, first_error
from evidence_gen.common.writing import locked, replace_whole, writing_to
from evidence_gen.errors import DataError, Problem, ProjectError, suggest
from evidence_gen.project.fields import Model
from evidence_gen.project.model import Project
from evidence_gen.trace.records import (
    CLOSING,
    REVIEW_FILE,
    TEXT_OPTIONAL,
    Filled,
    Record,
    RecordKind,
    file_hash,
    load_review,
)
from evidence_gen.trace.results import Item, Results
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


def _refuse(cause: str, remedy: str) -> ProjectError:
    return ProjectError(Problem(cause, remedy))


def _record(kind: RecordKind, subject: str, by: str, text: str, **more: str | None) -> Record:
    if not by.strip():
        raise _refuse("a record needs the name of who makes it", "Give `--by NAME`.")
    if not text.strip() and kind not in TEXT_OPTIONAL and not more.get("file"):
        raise _refuse(f"a {kind} record needs its text", "Give the reason or the statement.")
    return Record.model_validate({"kind": kind, "subject": subject, "by": by.strip(), "text": text or None} | more)


def deviation(results: Results, check: str, by: str, reason: str) -> Record:
    if check not in results.check:
        raise _refuse(f"'{check}' is not a check", suggest(check, [gap.id for gap in results.gaps] or results.check))
    if results.check[check].status == "met":
        raise _refuse(
            f"{check} is met, so there is nothing to deviate from", "`evidence-gen review list` shows the gaps."
        )
    return _record("deviation", check, by, reason, fingerprint=results.check[check].fingerprint)


def _named(typed: str, names: Collection[str]) -> str | None:
    """DM-08(a) may be typed as DM-08.a or dm-08/a, which need no quotes in a shell."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text)).casefold()

    def dotted(text: str) -> str:
        return text.replace("(", ".").removesuffix(")")

    for spelling in (str, dotted, bare):  # the closest spelling that names just one wins
        matches = [name for name in names if spelling(name) == spelling(typed)]
        if len(matches) == 1:
            return matches[0]
    return None


def _open_item(results: Results, typed: str) -> Item:
    if (name := _named(typed, results.item)) is None:
        raise _refuse(f"'{typed}' is not an item", suggest(typed, results.item))
    if all(link.check for link in results.item[name].links):
        cause = f"{name} is computed, so it takes no declaration"
        raise _refuse(cause, "Only data, or `evidence-gen review deviate CHECK`, closes a computed gap.")
    return results.item[name]


def declaration(project: Project, results: Results, item: str, by: str, statement: str, file: Path | None) -> Record:
    found = _open_item(results, item)
    if file is None:
        return _record("declaration", found.id, by, statement, fingerprint=found.fingerprint)
    path = file if file.exists() else project.folder / file
    if (digest := file_hash(path)) is None:
        raise DataError(Problem("cannot be read", "Name the file that holds the evidence.", str(file)))
    name = Path(os.path.relpath(path.resolve(), project.folder.resolve())).as_posix()
    return _record("declaration", found.id, by, statement, file=name, sha256=digest, fingerprint=found.fingerprint)


def not_applicable(results: Results, item: str, by: str, reason: str) -> Record:
    found = _open_item(results, item)
    return _record("not-applicable", found.id, by, reason, fingerprint=found.fingerprint)


def withdrawal(project: Project, subject: str, by: str, reason: str) -> Record:
    records = load_review(project.folder).records
    known = {each.subject: None for each in records if each.kind in CLOSING}
    if (name := _named(subject, known)) is None:
        raise _refuse(f"there is no record on '{subject}'", suggest(subject, known))
    return _record("withdrawal", name, by, reason)


def reply(project: Project, kind: Literal["answer", "closure"], finding: str, by: str, text: str) -> Record:
    records = load_review(project.folder).records
    known = {record.id.casefold(): record.id for record in records if record.id}
    if finding.casefold() not in known:
        raise _refuse(f"there is no finding '{finding}'", suggest(finding, known.values()))
    name = known[finding.casefold()]
    settled = any(each.subject == name or (each.id == name and each.by == by.strip()) for each in records)
    if kind == "closure" and not (settled or text.strip()):
        raise _refuse(f"{name} has no answer yet", "Answer it first, or give `--text`.")
    return _record(kind, name, by, text)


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
        _record(note.kind, note.subject, note.by, note.text, fingerprint=note.fingerprint, build=note.build)
        for note in saved.notes
    ]
    fresh = {_same_note(record): record for record in records if _same_note(record) not in held}
    return [
        record.model_copy(update={"id": f"F-{key[:6]}"}) if record.kind == "finding" else record
        for key, record in fresh.items()
    ]


def _same_note(record: Record) -> str:
    return fingerprint(record.kind, record.subject, record.by, record.text, record.fingerprint)


def append(project: Project, records: Sequence[Record]) -> None:
    """Add records after the file's own text, so that its comments stay."""
    if not records:
        return
    path = project.folder / REVIEW_FILE
    with writing_to(path), locked(path):
        total = len(load_review(project.folder).records) + len(records)
        text = path.read_bytes().rstrip() + b"\n" if path.exists() else f"{_HEADER}format: 1\nrecords:\n".encode()
        added = _dump([record.model_dump(exclude_defaults=True) for record in records])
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


def _dump(value: object) -> bytes:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=110).encode(errors="replace")


def _length(content: bytes) -> int | None:
    try:
        return len(yaml.load(content, yaml.BaseLoader)["records"])
    except (yaml.YAMLError, KeyError, TypeError):
        return None
