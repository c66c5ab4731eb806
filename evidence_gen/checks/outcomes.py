"""What the assessment finds, as `results.json` keeps it. Shares are fractions; what does not exist is None."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from evidence_gen.checks.verdicts import Status, Verdict, compose, inconclusive
from evidence_gen.copies import Overlap
from evidence_gen.data.records import FileRecord
from evidence_gen.project.model import Rating, Role
from evidence_gen.stats.measures import Sweep

Basis = Literal["rows", "counts", "reported"]


@dataclass(frozen=True, kw_only=True)
class Check(Verdict):
    id: str
    kind: str
    dataset: str | None
    parameter: str | None
    cause: str | None = None  # the first of `waits_for`, which here holds the ids of checks that wait for no other


@dataclass(frozen=True)
class Gap:
    """Neighbouring bins, `first` to `last`, that hold too few rows."""

    kind: Literal["empty", "starved", "under-sampled"]
    first: int
    last: int
    where: str
    rows: int
    expected: float
    short: int


@dataclass(frozen=True, kw_only=True)
class Measures:
    """One subject's counts in one data set, and the measures of its fit. No verdict rule bears on them."""

    edges: list[float] = field(default_factory=list)
    counts: list[int] | None = None
    target: list[float] | None = None
    counted: int | None = None
    below: int | None = None
    above: int | None = None
    missing: int | None = None
    excluded: int | None = None
    off_grid: int | None = None
    unknown: dict[str, int] = field(default_factory=dict)
    minimum: float | None = None
    maximum: float | None = None
    range_utilisation: float | None = None
    bin_coverage: float | None = None
    kl: float | None = None
    kl_rating: Rating | None = None
    cramers_v: float | None = None
    v_rating: Rating | None = None
    v_per_dof: float | None = None
    chi2: float | None = None
    p_value: float | None = None
    ks: float | None = None
    wasserstein: float | None = None
    kl_terms: list[float] | None = None
    chi2_terms: list[float] | None = None


@dataclass(frozen=True, kw_only=True)
class ParameterResult(Measures, Verdict):
    """One subject in one data set: its measures, the verdict on representativeness, and what explains that."""

    indicative: bool = False  # the gate failed, so the measures decide nothing
    bands: Measures | None = None  # where the verdict rests on bands of several bins
    gaps: list[Gap] = field(default_factory=list)
    sweep: Sweep | None = None
    rows_needed: int | None = None  # the total that would probably settle an inconclusive fit
    further_draws: int | None = None  # the rows or groups to add to reach that total
    effective_rows: float | None = None
    kl_estimate: float | None = None  # of the process behind the data, without what chance adds
    v_estimate: float | None = None
    kl_interval: tuple[float, float] | None = None
    v_interval: tuple[float, float] | None = None
    peaks: list[float] = field(default_factory=list)  # values that recur far more than their neighbours, undeclared
    as_reported: Status | None = None  # the verdict that the reported numbers would give at face value
    impossible: list[str] = field(default_factory=list)  # why no histogram gives the reported numbers
    notes: list[str] = field(default_factory=list)  # what was observed
    advice: list[str] = field(default_factory=list)  # what the author might change; an issued dossier leaves it out

    @property
    def judged(self) -> Measures:
        """The measures that the finding speaks of."""
        return self.bands or self


@dataclass(frozen=True)
class Uncovered:
    """A box of required cells that all hold too few rows: the first and last cell along each parameter."""

    parameters: tuple[str, ...]
    first: tuple[int, ...]
    last: tuple[int, ...]
    cells: int
    where: str


@dataclass(frozen=True)
class Combination:
    parameters: tuple[str, ...]
    required: int
    covered: int


@dataclass(frozen=True)
class PairMap:
    """Rows per cell of two parameters, a list for each cell of the first."""

    parameters: tuple[str, ...]
    edges: list[list[float]]
    counts: list[list[int]]
    required: list[list[bool]]


@dataclass(frozen=True, kw_only=True)
class CompletenessResult(Verdict):
    strength: int
    required: int | None = None
    covered: int | None = None
    combinations: list[Combination] = field(default_factory=list)
    region_count: int = 0
    regions: list[Uncovered] = field(default_factory=list)  # the largest
    maps: list[PairMap] = field(default_factory=list)  # the least covered


@dataclass(frozen=True, kw_only=True)
class SamplingResult(Verdict):
    draws: float | None = None
    groups: int | None = None
    correlation: float | None = None
    refuted: bool = False  # the data contradicts what the set states of its draws


@dataclass(frozen=True)
class PairGap:
    """A pair with a starved region, or a parameter or pair that differs from the test data."""

    parameters: tuple[str, ...]
    finding: str
    maps: list[PairMap]  # the set's, and then any test set's
    marked: list[int]  # the region's cells, flat


@dataclass(frozen=True, kw_only=True)
class DependenceResult(Verdict):
    held: int  # pairs that are tested
    tied: int  # by `given` or an expression
    declared: int  # under `dependent`
    coarsest: tuple[int, int] | None = None  # if all pairs pass, the coarsest grid that any passes on
    failing: list[tuple[str, str]] = field(default_factory=list)
    gaps: list[PairGap] = field(default_factory=list)  # the worst of them


@dataclass(frozen=True, kw_only=True)
class SimilarityResult(Verdict):
    largest_v: float | None = None  # of any parameter or pair, without what chance adds
    v_bound: float | None = None  # the largest V of any one parameter that the draws do not rule out
    gaps: list[PairGap] = field(default_factory=list)  # the worst


@dataclass(frozen=True, kw_only=True)
class ScenarioResult(Verdict):
    rows: int | None = None
    draws: int | None = None
    or_more: bool = False  # the groups were counted no further


@dataclass(frozen=True)
class Extreme:
    """The draws at a range's two ends or a pair's four corners, low before high. None marks an excluded place."""

    parameters: tuple[str, ...]
    draws: list[int | None]
    most: int | None  # the count of groups stops at this number


@dataclass(frozen=True, kw_only=True)
class AssessedDataset:
    role: Role | None
    basis: Basis
    rows: int | None
    outside: int | None
    in_exclusion: list[int] | None
    filtered: int = 0  # the rows that `where` dropped, which are not among `rows`
    filtered_missing: int = 0  # of those, for a missing input
    files: tuple[FileRecord, ...]
    parameters: dict[str, ParameterResult]  # by subject
    representativeness: Status  # the worst of its parameters
    sampling: SamplingResult
    completeness: CompletenessResult
    loop: Literal["representativeness", "completeness", "sufficient"] | None  # its stage in Figure 1, if it has one
    density: PairMap | None = None
    dependence: DependenceResult | None = None
    similarity: SimilarityResult | None = None
    scenarios: dict[str, ScenarioResult] = field(default_factory=dict)
    extremes: list[Extreme] = field(default_factory=list)
    incomplete: int | None = None  # rows that lack any parameter

    @property
    def planned_rows(self) -> int:
        """The rows of files that are marked as a plan's points, which may not have been simulated yet."""
        return sum(file.kept for file in self.files if file.planned)

    def without_verdicts(self) -> Self:
        """For a robustness set, which lies outside the ODD on purpose, and keeps only its counts.

        No check reads these statuses. They are inconclusive so that no script takes one for a pass.
        """
        unjudged = inconclusive("This is not judged for a robustness set.", "")
        measures = {key: compose(Measures, result) for key, result in self.parameters.items()}
        return replace(
            self,
            parameters={key: compose(ParameterResult, unjudged, each) for key, each in measures.items()},
            representativeness=unjudged.status,
            sampling=compose(SamplingResult, unjudged, groups=self.sampling.groups),
            completeness=compose(CompletenessResult, unjudged, strength=self.completeness.strength),
            loop=None,
        )


@dataclass(frozen=True, kw_only=True)
class PairResult(Verdict):
    sets: tuple[str, str]
    visible: float | None  # the least share of the smaller set that its values would show to be a copy


@dataclass(frozen=True, kw_only=True)
class IndependenceResult(Verdict):
    status: Status | Literal["open"]  # type: ignore[assignment]  # open: there is nothing to compare, and no check
    shared_rows: int | None = None
    shared_groups: int | None = None
    overlap: Overlap | None = None  # of the test sets with all others, as are the two counts
    pairs: list[PairResult] = field(default_factory=list)  # in the order of `Measurements.pairs`
