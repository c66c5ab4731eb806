"""`review.yaml`: what people add. It is a journal; a later record on the same subject replaces an earlier one.

Only `append` writes it, and a build never does.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import AfterValidator, Field

from evidence_gen import limits
from evidence_gen.common.writing import locked, replace_whole, writing_to
from evidence_gen.errors import Problem, ProjectError
from evidence_gen.project.fields import Keyword, Listed, Model, Text
from evidence_gen.project.model import Date, Project
from evidence_gen.project.yaml_file import LOADER, YamlFile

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
_HEADER = "# Written by `evidence-gen review`. A record counts only while its fingerprint matches the evidence.\n"
CLOSING: tuple[RecordKind, ...] = ("deviation", "declaration", "not-applicable")  # the kinds that change a status
TEXT_OPTIONAL: tuple[RecordKind, ...] = ("withdrawal", "freeze", "seen", "retraction", "closure")
REPLIES: tuple[RecordKind, ...] = ("answer", "reply", "closure", "reopening")  # their subject is a finding
TIMES = range(10**12, 10**14)  # in milliseconds since 1970. Any other number only gives an order
_ACTS = {"closure": "Closed", "reopening": "Reopened", "retraction": "Withdrawn"}
Filled = Annotated[str, Field(pattern=r"\S")]


def person(name: str) -> str:
    """What the spellings of a name share. `templates/note-store.js` applies the same rule."""
    return " ".join(unicodedata.normalize("NFKC", name).upper().split())


def _day(time: int) -> str:
    return str(datetime.fromtimestamp(time // 1000, UTC).date()) if time in TIMES else ""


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
    text: Annotated[str, AfterValidator(str.rstrip)] = ""  # an indent stays
    only: tuple[dict[str, Listed[str]], ...] = ()  # the regions that a deviation is limited to
    expires_issue: Text = ""  # the first issue in which it does not count
    expires_date: Date | None = None  # the first document date on which it does not count
    file: str | None = None  # declared evidence, relative to the project
    sha256: str | None = None
    renewal: bool = False
    fingerprint: str = ""  # of what was judged
    evidence: dict[str, Text] = {}  # the same in words, for `review renew` and for later versions
    frozen: Frozen | None = None
    build: str | None = None  # that a reviewer's note was made on
    issue: Text = ""  # of that build
    note: str | None = None  # what the versions of a reviewer's note share
    revision: int = 0  # higher in each later version
    written: int = 0  # when it took its place in a finding's thread, in milliseconds since 1970
    worded: int = 0  # when it got this wording

    @property
    def terms(self) -> str:
        """Such as "by A on 2027-01-02, approved by B; expires at issue 2"."""
        made = f"{'renewed ' if self.renewal else ''}by {self.by}{f' on {self.date}' if self.date else ''}"
        approved = f", approved by {self.approver}" if self.approver else ""
        return f"{made}{approved}{f'; expires {self.expires}' if self.expires else ''}"

    @property
    def dates(self) -> str:
        """Of an entry in a thread, such as "2027-01-02, revised 2027-01-05"."""
        revised = f"revised {_day(self.worded)}".strip() if self.worded > self.written else ""
        return ", ".join(filter(None, (str(self.date or _day(self.written)), revised)))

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


@dataclass(frozen=True)
class TracedRecord:
    """A record in force or gone stale, or a reviewer's note with its replies."""

    record: Record
    stale: str = ""  # why it no longer matches the evidence
    replies: tuple[Record, ...] = ()
    closed: bool = False
    expired: bool = False  # that is why it is stale
    unchecked: bool = False  # it is stale because an earlier version made it, and its evidence cannot be checked
    covers: str = ""  # of the gap, where a deviation names regions
    parts_covered: int | None = None  # the bins or cells that this is
    reopened: bool = False  # a finding was contested or reworded since its last answer
    revised: bool = False  # it had an earlier wording
    closure: str = ""  # such as "closed, accepted by A"
    waiting: tuple[str, ...] = ()  # the reviewers who have not accepted, each as `person` gives the name

    def act(self, entry: Record) -> str:
        """What an entry of the thread does. A closure from the page, or by the finding's reviewer, only accepts."""
        accepts = entry.kind == "closure" and (entry.note or person(entry.by) == person(self.record.by))
        return "Accepted" if accepts else _ACTS.get(entry.kind, entry.kind.capitalize())

    @property
    def state(self) -> str:
        """Of a finding."""
        if self.closed:
            return "closed"
        return "answered" if self.replies and not self.reopened else "open"


def load_review(folder: Path) -> Review:
    """Raises `ProjectError` with every mistake in the file."""
    path = folder / REVIEW_FILE
    if not path.exists():
        return Review()
    document = YamlFile(path, REVIEW_FILE, limits.REVIEW_BYTES)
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
            standing = {name: [each for each in own if not record.replaces(each)] for name, own in standing.items()}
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


def append(project: Project, records: Sequence[Record]) -> list[Record]:
    """Add records after the file's own text, so that its comments stay. Returns them with their ids."""
    if not records:
        return []
    path = project.folder / REVIEW_FILE
    with writing_to(path), locked(path):
        held = load_review(project.folder).records
        records, total = _numbered(records, held), len(held) + len(records)
        text = path.read_bytes().rstrip() + b"\n" if path.exists() else f"{_HEADER}format: 1\nrecords:\n".encode()
        # The way through JSON refuses text that is no Unicode, which YAML would escape and then fail to read.
        stated = [json.loads(record.model_dump_json(exclude_unset=True, exclude_none=True)) for record in records]
        added = yaml.safe_dump(stated, sort_keys=False, allow_unicode=True, width=110).encode()
        indented = b"".join(b"  " + line for line in added.splitlines(keepends=True))
        content = next((text + more for more in (added, indented) if _length(text + more) == total), None)
        if content is None:
            cause = "does not end with its `records` as a list of `- kind: …` entries, so none can be added"
            raise ProjectError(Problem(cause, "Put `records:` last, with one entry below another.", REVIEW_FILE))
        if len(content) > limits.REVIEW_BYTES:
            cause = f"would grow past {limits.REVIEW_BYTES:,} bytes"
            raise ProjectError(Problem(cause, "Remove replaced records.", REVIEW_FILE))
        replace_whole(path, lambda draft: draft.write_bytes(content))
    return records


def _numbered(records: Sequence[Record], held: Sequence[Record]) -> list[Record]:
    """Deviations without an id get the next free one. Those with the same reason share it."""
    taken = (re.fullmatch(r"DEV-([0-9]{1,9})", record.id or "") for record in (*held, *records))
    last = max((int(match[1]) for match in taken if match), default=0)
    reasons = dict.fromkeys(record.text for record in records if record.kind == "deviation" and not record.id)
    ids = {reason: f"DEV-{number}" for number, reason in enumerate(reasons, last + 1)}
    return [
        record.model_copy(update={"id": record.id or ids[record.text]}) if record.kind == "deviation" else record
        for record in records
    ]


def _length(content: bytes) -> int | None:
    try:
        return len(yaml.load(content, LOADER)["records"])
    except (yaml.YAMLError, KeyError, TypeError):
        return None
