"""`results.json`: the one interface between measuring and reporting."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Final, Literal, get_args

from evidence_gen.checks.kinds import KINDS
from evidence_gen.checks.outcomes import AssessedDataset, Check, IndependenceResult, ParameterResult, Status
from evidence_gen.common.wording import count, listing, measure, percent
from evidence_gen.planning.summary import PlanSummary
from evidence_gen.project.cases import cases_of
from evidence_gen.project.model import Project
from evidence_gen.review.records import CLOSING, Record, Review
from evidence_gen.scan.measurements import Measurements
from evidence_gen.stats.measures import KL_LIMITS, V_LIMITS
from evidence_gen.trace.catalogue import Catalogue, Topic

FORMAT: Final = 2
LACKING_SET = "DQR-SET-"  # and the role
HEADINGS = ("Data set", "Check", "Bins filled", "KL", "V", "Status")
TOPICS = {
    "statuses": "Statuses",
    "records": "Review records",
    "criteria": "Criteria",
    "odd": "ODD and targets",
    "files": "Data",
    "measures": "Measures",
    "document": "Document",
}
MatrixStatus = Literal["not-met", "inconclusive", "open", "deviation", "declared", "met", "not-applicable"]
WORST_FIRST: tuple[MatrixStatus, ...] = get_args(MatrixStatus)


def tally(statuses: Iterable[MatrixStatus]) -> dict[MatrixStatus, int]:
    """How many there are of each status that occurs, the worst first."""
    counted = Counter(statuses)
    return {status: counted[status] for status in WORST_FIRST if counted[status]}


@dataclass(frozen=True, kw_only=True)
class DatasetResult(AssessedDataset):
    plan: PlanSummary | None = None


@dataclass(frozen=True, kw_only=True)
class TracedCheck(Check):
    requirement: str
    standing: MatrixStatus  # its status, or `deviation` while a current one covers it
    fingerprint: str  # of what it judged
    evidence_fingerprint: str  # of that and of any deviation: what a reviewer sees
    items: tuple[str, ...]
    left: str = ""  # of its gap, by deviations on named regions

    @property
    def is_gap(self) -> bool:
        return self.standing in ("not-met", "inconclusive")


@dataclass(frozen=True)
class Requirement:
    id: str
    text: str
    kind: str | None  # None where only the applicant can answer it


@dataclass(frozen=True)
class Link:
    """From an item, through a requirement, to a check or to the applicant."""

    requirement: str
    check: str | None
    status: MatrixStatus
    # What gives the status where there is no check: a review record, the applicant's requirement itself, its
    # document, keys of the project file, or the other items that are to state the requirements.
    basis: Literal["record", "requirement", "document", "keys", "items"] = "record"

    @property
    def takes_record(self) -> bool:
        return self.check is None and self.basis == "record"


@dataclass(frozen=True)
class Item:
    id: str
    letter: str
    text: str
    status: MatrixStatus
    links: tuple[Link, ...]
    support: tuple[Topic, ...]
    fingerprint: str  # of what a declaration on it rests on
    evidence_fingerprint: str  # of that, its checks and its declaration: what a reviewer sees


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
    expired: bool = False  # that is why it is stale
    covers: str = ""  # of the gap, where a deviation names regions
    parts_covered: int | None = None  # the bins or cells that this is
    reopened: bool = False  # a finding was contested or reworded since its last answer
    revised: bool = False  # the journal holds an earlier wording

    @property
    def state(self) -> str:
        """Of a finding."""
        if self.closed:
            return "closed"
        return "answered" if self.replies and not self.reopened else "open"


@dataclass(frozen=True)
class Change:
    topic: Literal["document", "files", "odd", "criteria", "measures", "statuses", "records"]
    text: str
    loosens: bool = False  # it can make a pass easier, so it bears on criteria being fixed beforehand
    subject: str = ""  # the check, item or objective that it is about


@dataclass(frozen=True)
class Freeze:
    """The applicant's record of the ODD and the criteria, and what changed up to the next such record or up to now."""

    date: str
    by: str
    text: str
    changes: tuple[Change, ...]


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
    kept_in_next: bool = False  # the next issue has the same criteria, even if its format gives another fingerprint


@dataclass(frozen=True)
class Changes:
    """Since the issue that this one supersedes."""

    sha256: str  # of the earlier results.json
    history: tuple[IssueRecord, ...]  # all earlier issues, the previous one last
    changes: tuple[Change, ...]
    earlier: dict[str, dict[str, Earlier]] = field(default_factory=dict)  # by data set, then parameter
    doubts: tuple[str, ...] = ()  # why the earlier results may not be the previous issue of this document


@dataclass(frozen=True, kw_only=True)
class Results:
    """Everything that a dossier shows, and the counts that it all follows from."""

    format: Literal[1, 2]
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
    freezes: tuple[Freeze, ...] = ()
    catalogues: tuple[Catalogue, ...]
    review: Review
    declared_files: dict[str, str | None]
    measurements: Measurements

    @property
    def gaps(self) -> list[TracedCheck]:
        """The checks that are not met or inconclusive and have no current deviation, the not met first."""
        return sorted((check for check in self.checks if check.is_gap), key=lambda check: check.status != "not-met")

    @property
    def cautions(self) -> list[str]:
        """What a reader must know beside the statuses, as sentences."""
        cautions = list(self.changes.doubts if self.changes else ())
        for name, dataset in self.datasets.items():
            if dataset.planned_rows:
                rows = count(dataset.planned_rows, "row")
                cautions.append(
                    f"{name} counts {rows} from a plan. They are no evidence, so its checks stay inconclusive."
                )
            blank = sum(file.blank_rows for file in dataset.files)
            if dataset.basis == "rows" and blank > self.project.criteria_for(name).max_missing * (dataset.rows or 0):
                cautions.append(f"{name} has {count(blank, 'wholly blank row')} between its data, which are not rows.")
        for check in self.checks:
            if check.standing == "deviation" and (role := KINDS[check.kind].lacking_role):
                cautions.append(f"No {role} set was assessed. A deviation stands in for it.")
        if loosened := sum(change.loosens for freeze in self.freezes for change in freeze.changes):
            since = f"since the ODD and the criteria were frozen on {self.freezes[0].date}"
            cautions.append(f"{count(loosened, 'change')} {since} can make a pass easier.")
        for item in self.item.values():
            closed = (link.requirement for link in item.links if link.status != "open" and link.takes_record)
            if roles := [name.removeprefix(LACKING_SET) for name in closed if name.startswith(LACKING_SET)]:
                lacking = listing(roles, joint="or")
                cautions.append(
                    f"No {lacking} set was assessed. In {item.id}, the applicant's record stands in for it."
                )
        return cautions

    @property
    def stale_records(self) -> list[TracedRecord]:
        """The deviations, declarations and not-applicable records that no longer count."""
        return [traced for traced in self.records if traced.stale and traced.record.kind in CLOSING]

    @cached_property
    def check(self) -> dict[str, TracedCheck]:
        return {check.id: check for check in self.checks}

    @cached_property
    def item(self) -> dict[str, Item]:
        return {item.id: item for objective in self.matrix for item in objective.items}

    def __repr__(self) -> str:
        return f"<Results of {self.project.document.title!r}: {len(self.checks)} checks, {len(self.gaps)} gaps>"

    def verdict_rows(self) -> list[tuple[str, ...]]:
        """The verdict table, under `HEADINGS`. Missing values and paperwork show only where they are not met."""
        rows: list[tuple[str, ...]] = []
        for check in self.checks:
            if check.kind == "representativeness" and check.dataset and check.parameter:
                results = self.datasets[check.dataset].parameters
                rows.append((check.dataset, check.parameter, *_measures(results[check.parameter]), check.standing))
                for condition in cases_of(check.parameter, self.project.odd):
                    case = results[key := condition.key(check.parameter)]
                    rows.append((check.dataset, key, *_measures(case), case.status))
            elif check.status != "met" or KINDS[check.kind].listed_when_met:
                name = f"{check.kind}: {check.parameter}" if check.parameter else check.kind
                rows.append((check.dataset or "", f"({name})", "", "", "", check.standing))
        return rows

    def _repr_html_(self) -> str:
        """Notebooks show the verdict table."""
        head = "".join(f"<th>{heading}</th>" for heading in HEADINGS)
        rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in self.verdict_rows())
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        caption = f"<caption>{escape(self.project.document.title)}</caption>"
        return f'<table class="tex2jax_ignore mathjax_ignore">{caption}<tr>{head}</tr>{body}</table>'


def _measures(result: ParameterResult) -> tuple[str, str, str]:
    return (
        "" if result.bin_coverage is None else percent(result.bin_coverage),
        "" if result.kl is None else f"{measure(result.kl, KL_LIMITS)} {result.kl_rating}",
        "" if result.cramers_v is None else f"{measure(result.cramers_v, V_LIMITS)} {result.v_rating}",
    )
