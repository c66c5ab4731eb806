"""`results.json`: the one interface between measuring and reporting."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from evidence_gen.assess.outcomes import Check, CheckKind, DatasetResult, IndependenceResult, Status
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.trace.catalogue import Catalogue, Topic
from evidence_gen.trace.records import Record, Review

FORMAT = 1
TOPICS = {
    "criteria": "Criteria",
    "odd": "ODD and targets",
    "files": "Data",
    "measures": "Measures",
    "statuses": "Statuses",
    "records": "Review records",
    "document": "Document",
}
MatrixStatus = Literal["not-met", "inconclusive", "open", "deviation", "declared", "met", "not-applicable"]
WORST_FIRST: tuple[MatrixStatus, ...] = (
    "not-met",
    "inconclusive",
    "open",
    "deviation",
    "declared",
    "met",
    "not-applicable",
)


@dataclass(frozen=True, kw_only=True)
class TracedCheck(Check):
    requirement: str
    standing: MatrixStatus  # its status, or `deviation` while a current one covers it
    fingerprint: str
    items: tuple[str, ...]

    @property
    def is_gap(self) -> bool:
        return self.standing in ("not-met", "inconclusive")


@dataclass(frozen=True)
class Requirement:
    id: str
    text: str
    kind: CheckKind | None  # None where only the applicant can answer it


@dataclass(frozen=True)
class Link:
    """From an item, through a requirement, to a check or to the applicant."""

    requirement: str
    check: str | None
    status: MatrixStatus


@dataclass(frozen=True)
class Item:
    id: str
    letter: str
    text: str
    status: MatrixStatus
    links: tuple[Link, ...]
    support: tuple[Topic, ...]
    fingerprint: str  # of what a declaration on it rests on
    evidence_fingerprint: str  # of that and of all its checks: what a reviewer sees


@dataclass(frozen=True)
class ObjectiveRow:
    id: str
    title: str
    section: str
    note: str
    partial: bool
    status: MatrixStatus
    items: tuple[Item, ...]


@dataclass(frozen=True)
class TracedRecord:
    """A record in force or gone stale, or a reviewer's note with its replies."""

    record: Record
    stale: str = ""  # why it no longer matches the evidence
    replies: tuple[Record, ...] = ()
    closed: bool = False


@dataclass(frozen=True)
class Change:
    topic: Literal["document", "files", "odd", "criteria", "measures", "statuses", "records"]
    text: str
    loosens: bool = False  # it can make a pass easier, so it bears on criteria being fixed beforehand


@dataclass(frozen=True)
class Earlier:
    """A parameter's result in the previous issue."""

    status: Status
    edges: list[float]
    counts: list[int] | None
    kl: float | None
    cramers_v: float | None


@dataclass(frozen=True)
class IssueRecord:
    issue: str
    date: str
    criteria_fingerprint: str


@dataclass(frozen=True)
class Changes:
    """Since the issue that this one supersedes."""

    sha256: str  # of the earlier results.json
    history: tuple[IssueRecord, ...]  # all earlier issues, the previous one last
    changes: tuple[Change, ...]
    earlier: dict[str, dict[str, Earlier]] = field(default_factory=dict)  # by data set, then parameter


@dataclass(frozen=True, kw_only=True)
class Results:
    """Everything that a dossier shows, and the counts that it all follows from."""

    format: Literal[1]
    build: str  # a fingerprint of all the evidence
    versions: dict[str, str]
    project: Project
    criteria_fingerprint: str  # of the criteria, the ODD and its targets
    min_per_bin: int
    datasets: dict[str, DatasetResult]
    independence: IndependenceResult
    checks: tuple[TracedCheck, ...]
    requirements: tuple[Requirement, ...]
    matrix: tuple[ObjectiveRow, ...]
    records: tuple[TracedRecord, ...]
    changes: Changes | None = None
    catalogues: tuple[Catalogue, ...]
    review: Review
    declared_files: dict[str, str | None]
    measurements: Measurements

    @property
    def gaps(self) -> list[TracedCheck]:
        """The checks that are not met or inconclusive and have no current deviation, the not met first."""
        return sorted((check for check in self.checks if check.is_gap), key=lambda check: check.status != "not-met")

    @property
    def planned_rows(self) -> dict[str, int]:
        """By data set, the rows of files that are marked as a plan's points, which may not have been simulated yet."""
        rows = {name: sum(file.rows for file in each.files if file.planned) for name, each in self.datasets.items()}
        return {name: amount for name, amount in rows.items() if amount}

    @cached_property
    def check(self) -> dict[str, TracedCheck]:
        return {check.id: check for check in self.checks}

    @cached_property
    def item(self) -> dict[str, Item]:
        return {item.id: item for objective in self.matrix for item in objective.items}

    def __repr__(self) -> str:
        return f"<Results of {self.project.document.title!r}: {len(self.checks)} checks, {len(self.gaps)} gaps>"

    def _repr_html_(self) -> str:
        """Notebooks show the verdict table."""
        from evidence_gen.trace.table import as_html

        return as_html(self)
