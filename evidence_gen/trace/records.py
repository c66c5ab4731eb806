"""`review.yaml`: what people add. It is a journal; a later record on the same subject replaces an earlier one."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from evidence_gen.project.fields import Keyword, Model, Text
from evidence_gen.project.yaml_file import YamlFile

REVIEW_FILE = "review.yaml"
RecordKind = Literal["deviation", "declaration", "not-applicable", "withdrawal", "seen", "finding", "answer", "closure"]
CLOSING: tuple[RecordKind, ...] = ("deviation", "declaration", "not-applicable")  # the kinds that change a status
TEXT_OPTIONAL: tuple[RecordKind, ...] = ("withdrawal", "seen", "closure")
Filled = Annotated[str, Field(pattern=r"\S")]


class Record(Model):
    """`subject` is a check or an item, or for an answer and a closure, a finding."""

    kind: Keyword[RecordKind]
    subject: Filled
    by: Filled
    text: Text = ""
    file: str | None = None  # declared evidence, relative to the project
    sha256: str | None = None
    fingerprint: str = ""  # of what was judged
    id: str | None = None  # of a finding
    build: str | None = None  # that a reviewer's note was made on


class Review(Model):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    records: tuple[Record, ...] = ()


def load_review(folder: Path) -> Review:
    """Raises `ProjectError` with every mistake in the file."""
    path = folder / REVIEW_FILE
    if not path.exists():
        return Review()
    document = YamlFile.read(path, REVIEW_FILE)
    review = document.validate(Review)
    for at, record in enumerate(review.records):
        if not (record.text or record.kind in TEXT_OPTIONAL or (record.file and record.sha256)):
            document.report(("records", at), f"has a {record.kind} with no text", "Give the reason or the statement.")
    if document.problems:
        raise document.error()
    return review


def file_hash(path: Path) -> str | None:
    """None if the file cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def declared_files(review: Review, folder: Path) -> dict[str, str | None]:
    """The present hash of each file that a record cites."""
    return {record.file: file_hash(folder / record.file) for record in review.records if record.file}
