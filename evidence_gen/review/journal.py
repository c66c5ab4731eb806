"""Adding records to `review.yaml`. Only these functions write it; a build never does."""

import datetime
import re
from collections.abc import Sequence
from typing import Any, Literal

import yaml

from evidence_gen import limits
from evidence_gen.common.writing import locked, replace_whole, writing_to
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.project.model import Project
from evidence_gen.results.model import TracedRecord
from evidence_gen.review.findings import traced_notes
from evidence_gen.review.naming import refuse
from evidence_gen.review.records import REVIEW_FILE, TEXT_OPTIONAL, Record, RecordKind, load_review

_HEADER = "# Written by `evidence-gen review`. A record counts only while its fingerprint matches the evidence.\n"


def new_record(kind: RecordKind, subject: str, by: str, text: str, **more: Any) -> Record:
    """It is dated today unless `more` gives a date."""
    if not by.strip():
        raise refuse("a record needs the name of who makes it", "Give `--by NAME`.")
    if not text.strip() and kind not in TEXT_OPTIONAL and not more.get("file"):
        raise refuse(f"a {kind} record needs its text", "Give the reason or the statement.")
    stated = {"kind": kind, "subject": subject, "by": by.strip(), "text": text, "date": datetime.date.today()}
    keys = [*stated.items(), *more.items()]
    return Record.model_validate({key: value for key, value in keys if value})


def finding_named(project: Project, name: str) -> TracedRecord:
    notes = traced_notes(load_review(project.folder), lambda _: "")
    findings = {traced.record.id: traced for traced in notes if traced.record.id}
    for own, traced in findings.items():
        if own.casefold() == name.casefold():
            return traced
    raise refuse(f"there is no finding '{name}'", suggest(name, findings))


def reply(project: Project, kind: Literal["answer", "closure", "reopening"], name: str, by: str, text: str) -> Record:
    finding = finding_named(project, name)
    name = finding.record.id or name
    if kind == "closure" and finding.state == "open" and finding.record.by != by.strip() and not text.strip():
        raise refuse(f"{name} has no answer yet", "Answer it first, or give `--text`.")
    if kind == "reopening" and not finding.closed:
        raise refuse(f"{name} is not closed", "`evidence-gen review answer` adds to it.")
    return new_record(kind, name, by, text)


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
