"""`review.yaml`: what people add. It is a journal; a later record on the same subject replaces an earlier one."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from evidence_gen.project.fields import Keyword, Listed, Model, Text
from evidence_gen.project.model import Date, Project
from evidence_gen.project.yaml_file import YamlFile

REVIEW_FILE = "review.yaml"
RecordKind = Literal[
    "deviation",
    "declaration",
    "not-applicable",
    "withdrawal",
    "freeze",
    "seen",
    "finding",
    "retraction",
    "answer",
    "reply",
    "closure",
    "reopening",
]
CLOSING: tuple[RecordKind, ...] = ("deviation", "declaration", "not-applicable")  # the kinds that change a status
TEXT_OPTIONAL: tuple[RecordKind, ...] = ("withdrawal", "freeze", "seen", "retraction", "closure")
REPLIES: tuple[RecordKind, ...] = ("answer", "reply", "closure", "reopening")  # their subject is a finding
Filled = Annotated[str, Field(pattern=r"\S")]


class Frozen(Model):
    """The project as `review freeze` found it."""

    project: Project
    references: dict[str, str] = {}  # by parameter, a digest of its empirical target's files
    lookups: dict[str, str] = {}  # the hash of each one's file
    cited: dict[str, str] = {}  # by path, the hash of each evidence file, requirement table and list of checksums


class Record(Model):
    """`subject` is a check or an item; for one of `REPLIES`, a finding; for a withdrawal, also a deviation."""

    kind: Keyword[RecordKind]
    subject: Filled
    id: str | None = None  # of a finding or a deviation. A deviation on several checks has a record for each
    date: Date | None = None
    by: Filled
    approver: Text = ""
    text: Text = ""
    only: tuple[dict[str, Listed[str]], ...] = ()  # the regions that a deviation is limited to
    expires_issue: Text = ""  # the first issue in which it does not count
    expires_date: Date | None = None  # the first document date on which it does not count
    file: str | None = None  # declared evidence, relative to the project
    sha256: str | None = None
    renewal: bool = False
    fingerprint: str = ""  # of what was judged
    evidence: dict[str, Text] = {}  # that in words, for `review renew`. It decides nothing
    frozen: Frozen | None = None
    build: str | None = None  # that a reviewer's note was made on
    note: str | None = None  # what the versions of a reviewer's note share
    revision: int = 0  # higher in each later version

    @property
    def terms(self) -> str:
        """Such as "by A on 2027-01-02, approved by B; expires at issue 2"."""
        made = f"{'renewed ' if self.renewal else ''}by {self.by}{f' on {self.date}' if self.date else ''}"
        approved = f", approved by {self.approver}" if self.approver else ""
        return f"{made}{approved}{f'; expires {self.expires}' if self.expires else ''}"

    @property
    def expires(self) -> str:
        limits = {"at issue": self.expires_issue, "on": self.expires_date}
        return " or ".join(f"{word} {limit}" for word, limit in limits.items() if limit)

    @property
    def title(self) -> str:
        """Such as "deviation DEV-3"."""
        kind = "not-applicable record" if self.kind == "not-applicable" else self.kind
        return f"{kind} {self.id}" if self.id else kind

    def replaces(self, earlier: "Record") -> bool:
        """Deviations on different regions of one check stand side by side. Any other record takes the place."""
        if self.kind == "withdrawal":
            return self.subject in (earlier.subject, earlier.id)
        side_by_side = self.only and earlier.only and self.only != earlier.only
        return self.subject == earlier.subject and (not side_by_side or (bool(self.id) and self.id == earlier.id))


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
        if (record.kind == "freeze") != (record.frozen is not None):
            cause = "must have both `kind: freeze` and `frozen`, or neither"
            document.report(("records", at), cause, "Make it with `evidence-gen review freeze`.")
        if record.only and record.kind != "deviation":
            document.report(("records", at), f"limits a {record.kind} to regions", "Only a deviation takes `only`.")
    if document.problems:
        raise document.error()
    return review


def standing_records(review: Review) -> dict[str, list[Record]]:
    """By subject, the deviations, declarations and not-applicable records that are neither replaced nor withdrawn."""
    standing: dict[str, list[Record]] = {}
    for record in review.records:
        if record.kind in CLOSING:
            kept = [each for each in standing.get(record.subject, []) if not record.replaces(each)]
            standing[record.subject] = [*kept, record]
        elif record.kind == "withdrawal":
            for subject in [record.subject] if record.subject in standing else standing:
                standing[subject] = [each for each in standing[subject] if not record.replaces(each)]
    return standing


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
