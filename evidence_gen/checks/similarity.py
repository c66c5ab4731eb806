"""Whether the training and validation data are distributed like the test data (method, "Similarity")."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit, unsupplied
from evidence_gen.checks.outcomes import (
    AssessedDataset,
    PairGap,
    SimilarityResult,
    Verdict,
    compose,
    first_doubt,
    inconclusive,
    met,
    not_met,
)
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.pair_tables import MOST_GAPS, PairTables
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, listing, measure, number
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.stats.bounds import FEWEST_GROUPS, Estimate, Sample
from evidence_gen.stats.measures import tier_limits
from evidence_gen.stats.pairs import Blocks, bands

_DRAWS_PER_BLOCK = 50  # on finer bands chance would drown the measure


class SimilarityCheck(CheckKind):
    name, code, chapter = "similarity", "SIM", "representativeness"
    criteria = ("tiers", "confidence", "min_draws", "scope", "completeness")
    optional, follows = True, "representativeness"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        names = [name for name in project.datasets if project.role(name) in ("training", "validation")]
        return map(CheckScope, names) if project.test_sets and project.varying else ()

    def requirement(self, project: Project, name: str) -> str:
        return (
            "No parameter and no pair shall be found to differ between the training or validation data "
            "and the test data by more than the limit for V."
        )

    def judge(self, assessment: Assessment, scope: CheckScope) -> SimilarityResult:
        project, tables = assessment.project, assessment.pair_tables
        name, tests = scope.dataset, project.test_sets
        if obstacle := first_doubt(_obstacle(assessment, each) for each in (name, *tests)):
            return compose(SimilarityResult, obstacle)
        found = [each for test in tests for each in _differences(project, name, test, tables)]
        above = sorted((each for each in found if each.v > each.limit), key=lambda each: -each.v / each.limit)
        beyond = [each for each in above if each.least_v(len(found)) > each.limit]
        suspect = beyond or [each for each in above if each.least_v(len(found)) > 0]
        if suspect:
            named = listing(dict.fromkeys(" × ".join(each.names) for each in suspect), 4)
            if beyond:
                finding = f"The set differs from the test data by more than the limit, beyond chance, in {named}."
                verdict = not_met(
                    finding, "Collect or split the sets alike. If they differ on purpose, record a deviation."
                )
            else:
                finding = f"The set differs from the test data in {named}, and perhaps by more than the limit."
                verdict = inconclusive(finding, "Add draws to the smaller set, or collect or split the sets alike.")
            verdict = verdict.adding(f"At worst, {suspect[0].finding}")
            gaps = [_gap(each, name, tables) for each in suspect[:MOST_GAPS]]
            return compose(SimilarityResult, verdict, largest_v=max(each.v for each in found), gaps=gaps)
        return _no_difference(found, [name, *tests], assessment)

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        is_checked = CheckScope(dataset) in self.scopes(assessment.project)
        return {"similarity": assessment.result(self.name, CheckScope(dataset))} if is_checked else {}

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        project, bindings = assessment.project, assessment.bindings
        sets = {}
        for name in (scope.dataset, *project.test_sets):
            measured = assessment.measurements.datasets[name]
            margins = {each: bindings.counted(measured, each) for each in project.varying}
            counts = (margins, bindings.cells(measured.tally)) if measured.tally else file_hashes(measured)
            sets[name] = counts, int(assessment.draws[name].effective)
        return bindings.odd, {name: stated_as(each, "criterion") for name, each in project.odd.items()}, sets

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        return (name for gap in _gaps(dataset) for name in gap.parameters)

    def exhibits(self, dataset: AssessedDataset | None, scope: CheckScope) -> list[Exhibit]:
        """A parameter that differs shows in its histograms, and a pair in its maps."""
        figures = [
            ("figure", self.name, scope.dataset) if gap.maps else ("figure", "distribution", *gap.parameters)
            for gap in _gaps(dataset)
            if gap.maps or len(gap.parameters) == 1
        ]
        return [*dict.fromkeys(figures), ("table", "joint")]


def _gaps(dataset: AssessedDataset | None) -> list[PairGap]:
    return dataset.similarity.gaps if dataset and dataset.similarity else []


@dataclass(frozen=True)
class _Difference:
    """How far the set differs from one test set, in one parameter or one pair."""

    names: tuple[str, ...]
    test: str
    limit: float  # for V
    confidence: float
    low: Estimate | None  # of V², erring low where the scatter is only bounded. None with too few draws
    high: Estimate | None  # the same, erring high

    @property
    def v(self) -> float:
        return math.sqrt(max(self.low.value, 0)) if self.low else 0.0

    def least_v(self, comparisons: int) -> float:
        """The lower bound, allowing for chance over this many comparisons."""
        return math.sqrt(self.low.lower(1 - (1 - self.confidence) / (2 * comparisons))) if self.low else 0.0

    @property
    def finding(self) -> str:
        v = measure(self.v, [self.limit], 2)
        return f"{' × '.join(self.names)} differs from {self.test} by V = {v}; the limit is {number(self.limit, 2)}."


def _obstacle(assessment: Assessment, name: str) -> Verdict | None:
    if name not in assessment.pair_tables:
        return unsupplied(f"the rows of {name}")
    if assessment.measurements.datasets[name].planned_rows:
        finding = f"The set {name} includes rows from a plan, which are no evidence."
        return inconclusive(finding, "Put the data collected at those points in their place.").because(
            f"sampling/{name}"
        )
    if doubt := assessment.draws[name].doubt:
        return inconclusive(f"In {name}: {doubt.finding}", doubt.remedy).because(*doubt.waits_for)
    return None


def _no_difference(found: Sequence[_Difference], names: Sequence[str], assessment: Assessment) -> SimilarityResult:
    """Finding nothing says little with few draws, so the verdict says how much could have gone unseen."""
    if few := [name for name in names if assessment.result("sampling", CheckScope(name)).status != "met"]:
        finding = f"There are too few draws in {listing(few)} for a comparison."
        verdict = inconclusive(finding, "Close the gap in sampling.")
        return compose(SimilarityResult, verdict.because(*(f"sampling/{name}" for name in few)))
    if unsettled := [" × ".join(each.names) for each in found if each.high is None]:
        finding = f"Too few draws have a value for a comparison of {listing(dict.fromkeys(unsettled), 4)}."
        return compose(SimilarityResult, inconclusive(finding, "Supply data with values inside the ODD."))
    bound = max(math.sqrt(each.high.upper(each.confidence)) for each in found if each.high)
    pairs = len({each.names for each in found if len(each.names) == 2})
    compared = count(len({each.names for each in found}) - pairs, "parameter")
    verdict = met(
        f"No difference from {listing(names[1:])} beyond the limit is found, in {compared} and {count(pairs, 'pair')}. "
        f"The draws do not rule out a V of up to {bound:.2f}."
    )
    return compose(SimilarityResult, verdict, largest_v=max(each.v for each in found), v_bound=bound)


def _gap(difference: _Difference, name: str, tables: Mapping[str, PairTables]) -> PairGap:
    maps = [tables[each].map(difference.names) for each in (name, difference.test) if len(difference.names) == 2]
    return PairGap(difference.names, difference.finding, [each for each in maps if each], [])


def _differences(project: Project, name: str, test: str, tables: Mapping[str, PairTables]) -> Iterator[_Difference]:
    sides, domain = (tables[name], tables[test]), tables[name].domain
    criteria = {each: project.criteria_for(name, each) for each in domain.varying}
    limits = {each: tier_limits(criteria[each], project.odd[each].tier)[1] for each in domain.varying}
    for each in domain.varying:
        estimate = _of_parameter([side.samples[each] for side in sides], domain.axes[each].ordered)
        yield _Difference((each,), test, limits[each], criteria[each].confidence, estimate, estimate)
    if domain.strength == 1:  # pairs are not counted
        return
    for pair in combinations(domain.varying, 2):
        low = high = _of_pair(pair, sides)
        if low and any(side.draws.groups is not None for side in sides):
            high = replace(low, own=replace(low.own, trace=0), reference=replace(low.reference, trace=0))
        limit = math.hypot(*(limits[each] for each in pair))  # what two margins at their limits give by themselves
        yield _Difference(pair, test, limit, max(criteria[each].confidence for each in pair), low, high)


def _of_parameter(samples: Sequence[Sample], ordered: bool) -> Estimate | None:
    if not all(each.counts.any() for each in samples):
        return None
    number_of_bands = max(int(min(each.effective_rows for each in samples)) // _DRAWS_PER_BLOCK, 2)
    band_of = bands(samples[0].shares + samples[1].shares, number_of_bands, ordered)
    joined = []
    for each in samples:
        groups = None if each.groups is None else np.array([np.bincount(band_of, row) for row in each.groups], float)
        joined.append(Sample(np.bincount(band_of, each.counts).astype(float), each.draws, groups))
    return _v_squared(*joined)


def _of_pair(pair: tuple[str, str], sides: Sequence[PairTables]) -> Estimate | None:
    tables = [np.asarray(side.table(pair), float) for side in sides]
    if not all(table.any() for table in tables):
        return None
    sizes = [side.size(pair, table.sum()) for side, table in zip(sides, tables, strict=True)]
    pooled: Floats = tables[0] / tables[0].sum() + tables[1] / tables[1].sum()
    number_of_bands = max(math.isqrt(int(min(sizes)) // _DRAWS_PER_BLOCK), 2)
    across, up = (sides[0].domain.axes[name].ordered for name in pair)
    grid = Blocks(bands(pooled.sum(axis=1), number_of_bands, across), bands(pooled.sum(axis=0), number_of_bands, up))
    return _v_squared(*(Sample(grid.total(table).ravel(), size) for table, size in zip(tables, sizes, strict=True)))


def _v_squared(one: Sample, other: Sample) -> Estimate | None:
    """Neither set is the target, so the departure is scaled by their mean, or by one draw's share if larger."""
    freedom = min(one.freedom, other.freedom)
    if freedom < FEWEST_GROUPS - 1 or not min(one.draws, other.draws):
        return None
    mean = np.maximum((one.shares + other.shares) / 2, 1 / min(one.draws, other.draws))
    scale = 1 / np.sqrt(mean)
    departure = (one.shares - other.shares) * scale
    return Estimate(float((departure**2).sum()), one.noise(scale, departure), other.noise(scale, departure), freedom)
