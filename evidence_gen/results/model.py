"""`results.json`, the one interface between measuring and reporting: what it holds, concluding it, and reading it."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Final, Literal

from pydantic import ValidationError

from evidence_gen.checks.kinds import KINDS
from evidence_gen.checks.outcomes import AssessedDataset, IndependenceResult, ParameterResult
from evidence_gen.checks.performance import performance_of
from evidence_gen.checks.rows import filtered_share
from evidence_gen.checks.shared.errors import PerformanceResult
from evidence_gen.checks.verdicts import Status, compose
from evidence_gen.common import serialising
from evidence_gen.common.serialising import fingerprint
from evidence_gen.common.wording import count, listing, measure, percent
from evidence_gen.errors import DataError, Problem
from evidence_gen.planning.summary import PlanSummary, summarise
from evidence_gen.project.cases import cases_of
from evidence_gen.project.changes import Change
from evidence_gen.project.model import Project
from evidence_gen.review.freezes import Freeze, freezes, snapshot
from evidence_gen.review.records import CLOSING, Review, TracedRecord
from evidence_gen.review.validity import apply_review
from evidence_gen.scan.measurements import Measurements
from evidence_gen.stats.measures import KL_LIMITS, V_LIMITS
from evidence_gen.stats.power import min_per_bin
from evidence_gen.trace.catalogue import Catalogue
from evidence_gen.trace.evidence import Evidence, criteria_fingerprint
from evidence_gen.trace.matrix import Item, ObjectiveRow, TracedCheck, trace_matrix
from evidence_gen.trace.wiring import LACKING_SET, Requirement

RESULTS_FILE = "results.json"
FORMAT: Final = 3
HEADINGS = ("Data set", "Check", "Bins filled", "KL", "V", "Status")


@dataclass(frozen=True, kw_only=True)
class DatasetResult(AssessedDataset):
    plan: PlanSummary | None = None
    performance: dict[str, PerformanceResult] = field(default_factory=dict)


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
    kept_in_next: bool = False  # the next issue has the same criteria, although its version may digest them otherwise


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

    format: Literal[1, 2, 3]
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
    def consequences(self) -> dict[str, list[TracedCheck]]:
        """By the id of each gap that waits for no other open gap, the gaps that wait for it. Each gap stands once."""
        open_ids = {gap.id for gap in self.gaps}
        found: dict[str, list[TracedCheck]] = {gap.id: [] for gap in self.gaps if open_ids.isdisjoint(gap.waits_for)}
        for gap in self.gaps:
            if gap.id not in found:
                found[next(name for name in gap.waits_for if name in found)].append(gap)
        return found

    def error_at(self, dataset: str, subject: str, where: str) -> str:
        """How the model does at one of a set's gaps, in sentences. For uncovered cells, `subject` is empty."""
        return " ".join(
            result.at_gap(gap, name, tested_on)
            for tested_on, each in self.datasets.items()
            for name, result in each.performance.items()
            for gap in result.gaps
            if (gap.dataset, gap.subject, gap.where) == (dataset, subject, where)
        )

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

    @property
    def open_items(self) -> list[Item]:
        """Those that wait for the applicant, also where a gap gives them a worse status."""
        return [item for item in self.item.values() if any(link.status == "open" for link in item.links)]

    @property
    def open_findings(self) -> list[TracedRecord]:
        """An answer does not close a finding."""
        return [traced for traced in self.records if traced.record.kind == "finding" and not traced.closed]

    @property
    def outstanding(self) -> dict[str, str]:
        """All that `--strict` fails on, counted in words, by the dossier's table that lists it."""
        lists: dict[str, tuple[Sized, str]] = {
            "gaps": (self.gaps, "gap"),
            "open": (self.open_items, "open item"),
            "stale": (self.stale_records, "stale or expired record"),
            "findings": (self.open_findings, "open finding"),
        }
        return {table: count(len(listed), noun) for table, (listed, noun) in lists.items() if listed}

    @cached_property
    def check(self) -> dict[str, TracedCheck]:
        return {check.id: check for check in self.checks}

    @cached_property
    def item(self) -> dict[str, Item]:
        return {item.id: item for objective in self.matrix for item in objective.items}

    @cached_property
    def evidence(self) -> Evidence:
        """What review records are applied to. Results that were read from a file work it out again."""
        return Evidence(self.project, self.measurements, self.catalogues)

    def keeping(self, evidence: Evidence) -> "Results":
        """Fills the cache of `evidence`, so that trying a record does not judge the data a second time."""
        vars(self)["evidence"] = evidence
        return self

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
                if check.kind == "outside" and (share := filtered_share(self.datasets[check.dataset or ""])):
                    name += f", with {share} filtered out"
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
    judged = result.judged
    return (
        "" if result.bin_coverage is None else percent(result.bin_coverage),
        "" if judged.kl is None else f"{measure(judged.kl, KL_LIMITS)} {judged.kl_rating}",
        "" if judged.cramers_v is None else f"{measure(judged.cramers_v, V_LIMITS)} {judged.v_rating}",
    )


def conclude(
    evidence: Evidence, review: Review, declared_files: Mapping[str, str | None], versions: Mapping[str, str]
) -> Results:
    """This reads no file, so `verify` can repeat it from what the results hold."""
    assessment = evidence.assessment
    project, measurements = assessment.project, assessment.measurements
    reviewed, records = apply_review(evidence, review, declared_files)
    matrix = trace_matrix(evidence, reviewed)
    frozen = freezes(review, snapshot(project, measurements))
    return Results(
        format=FORMAT,
        build=fingerprint(matrix.fingerprint, frozen) if frozen else matrix.fingerprint,
        versions=dict(versions),
        project=project,
        criteria_fingerprint=criteria_fingerprint(assessment.bindings),
        min_per_bin=min_per_bin(project.criteria),
        datasets={
            name: compose(
                DatasetResult, assessed, plan=summarise(assessment, name), performance=performance_of(assessment, name)
            )
            for name, assessed in assessment.datasets.items()
        },
        independence=assessment.independence,
        checks=matrix.checks,
        requirements=matrix.requirements,
        matrix=matrix.objectives,
        records=records,
        freezes=frozen,
        catalogues=evidence.catalogues,
        review=review,
        declared_files=dict(declared_files),
        measurements=measurements,
    )


def results_path(path: Path) -> Path:
    return path / RESULTS_FILE if path.is_dir() else path


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        remedy = "Name a results.json, or the folder that `assess` or `build` wrote."
        raise DataError(Problem(f"cannot be read: {error.strerror}", remedy, str(path))) from None


def parse_results(content: bytes, name: str) -> Results:
    try:
        return serialising.parse(Results, content)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and isinstance(first["input"], int):
            cause = f"has format {first['input']}, and this version reads up to {FORMAT}"
            remedy = "Upgrade evidence-gen."
        else:
            cause = f"is not a valid results file: {serialising.first_error(error)}"
            remedy = "Use a results.json as `assess` or `build` wrote it."
        raise DataError(Problem(cause, remedy, name)) from None


def read_results(path: Path) -> Results:
    """Read a `results.json`, or the one in a build folder."""
    file = results_path(path)
    return parse_results(read_bytes(file), str(file))
