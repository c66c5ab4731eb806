"""Whether the training and validation data are distributed like the test data (method, "Similarity")."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evidence_gen.checks.base import Assessment, CheckScope, JointCheck
from evidence_gen.checks.outcomes import PairGap, SimilarityResult
from evidence_gen.checks.representativeness.views import judged_starts
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.pair_tables import MOST_GAPS, PairTables, named
from evidence_gen.checks.verdicts import RESPLIT, Verdict, compose, first_doubt, inconclusive, met, not_met, unsupplied
from evidence_gen.common.wording import listing, measure, number, percent
from evidence_gen.odd.joint import GRIDS, Grid
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.stats.bounds import FEWEST_GROUPS, Estimate, Sample
from evidence_gen.stats.measures import tier_limits

_ROWS_PER_BLOCK = 50  # independent ones; on a finer grid chance would drown the measure
_CLOSE = 0.25  # of the limit. Two sets can each meet a target, on opposite sides of it, and differ by twice the limit


class SimilarityCheck(JointCheck):
    name, code = "similarity", "SIM"
    criteria = ("tiers", "confidence", "min_draws", "scope", "completeness")
    shall = (
        "Each parameter shall be shown to differ between the training or validation data and the test data "
        "by less than the limit for V, and no pair shall be found to differ by more."
    )

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        names = [name for name in project.datasets if project.role(name) in ("training", "validation")]
        return map(CheckScope, names) if project.test_sets and project.varying else ()

    def judge(self, assessment: Assessment, scope: CheckScope) -> SimilarityResult:
        name, tests = scope.dataset, assessment.project.test_sets
        if imported := [each for each in (name, *tests) if each not in assessment.pair_tables]:
            return compose(SimilarityResult, unsupplied(f"the rows of {listing(imported)}"))
        if doubt := first_doubt(map(assessment.doubt_about, (name, *tests))):
            return compose(SimilarityResult, doubt)
        found = [each for test in tests for each in _differences(assessment, name, test)]
        found.sort(key=lambda each: -round(each.v / each.limit, 9))
        suspect = [each for each in found if each.v > each.limit and each.least_v(len(found)) > 0]
        # With few draws the limit is slight beside chance, so alike sets are also ruled out far more strictly.
        beyond = [each for each in suspect if each.least_v(len(found)) > each.limit and each.least_v(100 * len(found))]
        if differing := beyond or suspect:
            finding = f"The {name} set differs from the test data in {named(each.names for each in differing)}."
            remedy = "Collect or split the sets alike. If they differ on purpose, record a deviation."
            verdict = (not_met if beyond else inconclusive)(f"{finding} {differing[0].finding}", remedy)
            verdict = verdict.adding(f"Chance {'does not' if beyond else 'may'} explain the excess over the limit.")
        else:
            verdict = _without_difference(assessment, name, found)
        gaps = []
        for each in differing[:MOST_GAPS]:
            sides = [assessment.pair_tables[side] for side in (name, each.test) if len(each.names) == 2]
            gaps.append(PairGap(each.names, each.finding, [one for side in sides for one in side.maps(each.names)], []))
        largest = max((each.v for each in found if each.estimate), default=None)
        bounds = [each.most_v for each in found if len(each.names) == 1]
        bound = max(bounds) if math.inf not in bounds else None
        return compose(SimilarityResult, verdict, largest_v=largest, v_bound=bound, gaps=gaps)

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        project, bindings = assessment.project, assessment.bindings
        sets = {}
        for name in (scope.dataset, *project.test_sets):
            measured = assessment.measurements.datasets[name]
            margins = {each: bindings.counted(measured, each) for each in project.varying}
            counts = (margins, bindings.cells(measured.tally)) if measured.tally else file_hashes(measured)
            sets[name] = counts, int(assessment.draws[name].effective)
        return bindings.odd, {name: stated_as(each, "criterion") for name, each in project.odd.items()}, sets


@dataclass(frozen=True)
class _Difference:
    """How far the set differs from one test set, in one parameter or one pair."""

    names: tuple[str, ...]
    test: str
    limit: float  # for V
    confidence: float
    estimate: Estimate | None  # of V². None with too few draws
    fits: Mapping[str, str]  # by check id, both sets' statuses against the parameter's target, if it has one
    of_rows: float | None = None  # V itself, where both sets are split from one source and so share one process

    @property
    def v(self) -> float:
        return math.sqrt(max(self.estimate.value, 0)) if self.estimate else 0.0

    def least_v(self, comparisons: int) -> float:
        """The lower bound, allowing for chance over this many comparisons."""
        return math.sqrt(self.estimate.lower(1 - (1 - self.confidence) / (2 * comparisons))) if self.estimate else 0.0

    @property
    def most_v(self) -> float:
        if self.of_rows is not None:
            return self.of_rows
        return math.sqrt(self.estimate.upper(self.confidence)) if self.estimate else math.inf

    @property
    def is_alike(self) -> bool:
        is_close = self.of_rows is None and set(self.fits.values()) == {"met"} and self.v < _CLOSE * self.limit
        return is_close or self.most_v < self.limit

    @property
    def finding(self) -> str:
        misfit = f"the misfit V against {self.test} is about {measure(self.v, [self.limit], 2)}"
        return f"For {named([self.names])}, {misfit}; the limit is {number(self.limit, 2)}."


def _without_difference(assessment: Assessment, name: str, found: Sequence[_Difference]) -> Verdict:
    """Every parameter must be shown to be alike. Pairs can only refute."""
    tests, noun = assessment.project.test_sets, assessment.draws[name].noun
    if few := [each for each in (name, *tests) if assessment.result("sampling", CheckScope(each)).status != "met"]:
        finding = f"There are too few {noun}s in {listing(few)} to show that the sets are alike."
        return inconclusive(finding, "Close the gap in sampling.").because(*(f"sampling/{each}" for each in few))
    singles = [each for each in found if len(each.names) == 1]
    if not (unshown := [each for each in singles if not each.is_alike]):
        confidence, pairs = min(each.confidence for each in singles), len(found) - len(singles)
        shown = f"with {percent(confidence, confidence)} confidence, or both sets meet the target and hardly differ"
        if all(each.of_rows is not None for each in singles):
            shown = "between their rows, which are split from one source"
        verdict = met(f"The {name} set is like {listing(tests)} in each parameter: V is below its limit {shown}.")
        return verdict.adding("No pair is found to differ, which does not show that none does.") if pairs else verdict
    worst, which = max(unshown, key=lambda each: each.most_v / each.limit), named(each.names for each in unshown)
    if worst.of_rows is not None:
        finding = f"The rows of {name} and {worst.test} differ in {which}, by V = {worst.of_rows:.2f} at most."
        return inconclusive(f"{finding} That is not below the limit.", RESPLIT)
    reach = f"{worst.finding} The true V may be up to {worst.most_v:.2f}." if worst.estimate else "Too few have values."
    finding = f"The {noun}s do not show whether the {name} set is like the test data in {which}. {reach}"
    verdict = inconclusive(finding, f"More {noun}s in the smaller set would settle this.")
    if any(each.least_v(1) or set(each.fits.values()) - {"met"} != {"inconclusive"} for each in unshown):
        return verdict
    return verdict.because(*(check for each in unshown for check, status in each.fits.items() if status != "met"))


def _differences(assessment: Assessment, name: str, test: str) -> Iterator[_Difference]:
    project, domain = assessment.project, assessment.domain
    sides = assessment.pair_tables[name], assessment.pair_tables[test]
    criteria = {each: project.criteria_for(name, each) for each in domain.varying}
    limits = {each: tier_limits(criteria[each], project.odd[each].tier)[1] for each in domain.varying}
    for each in domain.varying:
        axis, mass = domain.axes[each], assessment.targets[name][each].mass
        one, other = (side.samples[each] for side in sides)
        starts = judged_starts(axis, (one.shares + other.shares) / 2 if mass is None else axis.bins.total(mass))
        one, other = one.joined(starts), other.joined(starts)
        estimate, of_rows = _v_squared(one, other), None
        if estimate and {name, test} <= set(project.split_sets):
            mean = np.maximum((one.shares + other.shares) / 2, 1e-300)
            of_rows = math.sqrt(((one.shares - other.shares) ** 2 / mean).sum())
        fit = assessment.kinds["representativeness"]
        scopes = [CheckScope(side, each) for side in (name, test) if estimate and mass is not None]
        fits = {fit.check_id(scope): assessment.result(fit.name, scope).status for scope in scopes}
        yield _Difference((each,), test, limits[each], criteria[each].confidence, estimate, fits, of_rows)
    for pair in combinations(domain.varying, 2) if domain.strength > 1 else ():
        limit = math.hypot(*(limits[each] for each in pair))  # what two margins at their limits give by themselves
        yield _Difference(pair, test, limit, max(criteria[each].confidence for each in pair), _of_pair(pair, sides), {})


def _of_pair(pair: tuple[str, str], sides: Sequence[PairTables]) -> Estimate | None:
    """On the finest grid that both sets can fill. All blocks scatter as the worst one does, so V errs low."""
    tables = [np.asarray(side.table(pair), float) for side in sides]
    if not all(table.any() for table in tables):
        return None
    for bands in GRIDS:
        sizes = [side.size(pair, table.sum(), bands) for side, table in zip(sides, tables, strict=True)]
        if min(sizes) >= _ROWS_PER_BLOCK * bands**2:
            break
    grid = Grid.of(sides[0].domain, pair, tables[0] / tables[0].sum() + tables[1] / tables[1].sum(), bands)
    return _v_squared(*(Sample(grid.total(table), size) for table, size in zip(tables, sizes, strict=True)))


def _v_squared(one: Sample, other: Sample) -> Estimate | None:
    """Neither set is the target, so the departure is scaled by their mean, or by one draw's share if larger."""
    freedom = min(one.freedom, other.freedom)
    if freedom < FEWEST_GROUPS - 1 or not (one.counts.any() and other.counts.any()):
        return None
    mean = np.maximum((one.shares + other.shares) / 2, 1 / min(one.draws, other.draws))
    scale = 1 / np.sqrt(mean)
    departure = (one.shares - other.shares) * scale
    return Estimate(float((departure**2).sum()), one.noise(scale, departure), other.noise(scale, departure), freedom)
