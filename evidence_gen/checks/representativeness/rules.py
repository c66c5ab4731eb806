"""The verdict on a fit: the first rule that applies, on unrounded numbers (method, "The verdict")."""

import math
from dataclasses import dataclass

import numpy as np

from evidence_gen.checks.base import ADD_DATA
from evidence_gen.checks.outcomes import Gap, Verdict, inconclusive, met, not_met
from evidence_gen.checks.representativeness.gate import Gate, join_gaps
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import about, count, listing, measure, number, percent
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Comparison, Estimate, Sample
from evidence_gen.stats.power import PROBABLY

LEAST_BINS = 10
_NOT_CHANCE = "More of the same data will not mend this."
_GROWTHS = [1.2**step for step in range(1, 64)]  # up to 100,000 times the draws


@dataclass(frozen=True)
class Fit:
    """What the rules look at, whether it was counted here or reported."""

    axis: Axis
    criteria: Criteria
    draws: Draws
    size: float  # the draws that the counted rows come from
    kl: float
    v: float
    v_squared: Estimate | None  # None with too few draws
    comparison: Comparison | None  # None where the measures were only reported
    gate: Gate
    shortfall: str = ""  # where rows are lacking, as a sentence

    @property
    def kl_estimate(self) -> Estimate | None:
        """Worked out on demand, since most of a plan's trials do not need it."""
        return self.comparison.kl if self.comparison else None

    @property
    def limits(self) -> tuple[float, float]:
        return measures.tier_limits(self.criteria, self.axis.parameter.tier)

    @property
    def is_within(self) -> bool:
        """The paper's rule, which takes the sample for the truth."""
        return not self.gate.failure and self.kl < self.limits[0] and self.v < self.limits[1]

    def further_draws(self, growth: float) -> int:
        """The rows or groups, like those at hand, that make the draws this many times as many."""
        return about(max(self.draws.groups or 0, self.size) * (growth - 1))


@dataclass(frozen=True)
class Judged:
    verdict: Verdict
    growth: float | None = None  # of the draws, that would probably settle an inconclusive verdict


def judge(fit: Fit) -> Judged:
    if not fit.draws.refuted and (failure := _failure(fit)):
        return Judged(not_met(" ".join(filter(None, (failure, fit.shortfall, _NOT_CHANCE))), ADD_DATA))
    if fit.draws.doubt:
        rows_show = f"Row by row, {_values(fit)}." if not fit.gate.failure else f"{fit.gate.failure} {fit.shortfall}"
        return Judged(fit.draws.doubt.adding(rows_show.strip()))
    if doubt := _doubt(fit):
        growth, remedy = _what_settles(fit)
        return Judged(inconclusive(doubt, remedy), growth)
    return Judged(too_coarse(fit.axis) or _pass(fit))


def is_met(fit: Fit) -> bool:
    """What `judge` would say, without the work of saying why."""
    return not (fit.draws.doubt or _failure(fit) or _doubt(fit) or too_coarse(fit.axis))


def _values(fit: Fit) -> str:
    return f"KL = {measure(fit.kl, measures.KL_LIMITS)} and V = {measure(fit.v, measures.V_LIMITS)}"


def _root(square: float) -> str:
    return measure(math.sqrt(max(square, 0)), measures.V_LIMITS, 3)


def _limit(fit: Fit, value: float) -> str:
    return f"the limit of {number(value)} ({fit.axis.parameter.tier} tier)"


def _failure(fit: Fit) -> str:
    """What fails by more than chance explains."""
    (kl_limit, v_limit), confidence = fit.limits, fit.criteria.confidence
    if fit.gate.is_real:
        return fit.gate.failure
    if fit.v_squared and fit.v_squared.is_above(v_limit**2, confidence):
        least = fit.v_squared.lower(confidence)
        bound = f"Allowing for chance it is at least {_root(least)}, above {_limit(fit, v_limit)}."
        return f"{fit.gate.failure} V = {measure(fit.v, measures.V_LIMITS)}. {bound}".strip()
    if fit.kl_estimate and fit.kl_estimate.is_above(kl_limit, confidence):
        least = fit.kl_estimate.lower(confidence)
        bound = f"Allowing for chance it is at least {measure(least, measures.KL_LIMITS, 3)}"
        return f"KL = {measure(fit.kl, measures.KL_LIMITS)}. {bound}, above {_limit(fit, kl_limit)}."
    return ""


def _doubt(fit: Fit) -> str:
    """Why the draws at hand support no pass."""
    gate, (kl_limit, v_limit), least = fit.gate, fit.limits, fit.criteria.min_draws
    draws = count(math.floor(fit.size + 1e-9), "draw")
    if gate.failure:
        return f"{gate.failure} {fit.shortfall} With {draws}, that may be chance.".replace("  ", " ")
    if fit.size < least - 1e-9:
        return f"Too little to judge: {draws}; the minimum is {least:,}."
    if gate.thin or fit.v_squared is None:
        return f"Too little to judge: with {draws}, {gate.thin or 'there is no confidence bound'}."
    if not fit.v_squared.is_below(v_limit**2, fit.criteria.confidence):
        low, high = map(_root, fit.v_squared.interval(fit.criteria.confidence))
        reach = f"V may lie anywhere from {low} to {high}, either side of {_limit(fit, v_limit)}"
        if fit.v_squared.interval(fit.criteria.confidence)[0] > v_limit**2:
            reach = f"V is probably above {_limit(fit, v_limit)}, but a perfect fit is not ruled out"
        return f"{_values(fit)}. With {draws}, {reach}."
    if not fit.is_within:
        limit = _limit(fit, v_limit if fit.v >= v_limit else kl_limit)
        return f"{_values(fit)}, not below {limit}, but with {draws} chance could explain that."
    return ""


def too_coarse(axis: Axis) -> Verdict | None:
    """A few equal bins cannot show a shape. Typed edges, weights and a grid's points may be as few as wanted."""
    parameter, bins = axis.parameter, len(axis.bins)
    regimes = (
        parameter.edges or (parameter.target and parameter.target.weights) or (axis.grid and axis.grid.size == bins)
    )
    if not axis.ordered or bins >= LEAST_BINS or regimes:
        return None
    finding = f"Too little to judge: {bins} bins are too coarse to show the shape of a distribution."
    return inconclusive(finding, f"Use at least {LEAST_BINS} bins, or type the regimes as `edges`.")


def _pass(fit: Fit) -> Verdict:
    assert fit.v_squared
    rating = measures.worse(measures.rating(fit.kl, measures.KL_LIMITS), measures.rating(fit.v, measures.V_LIMITS))
    confidence = fit.criteria.confidence
    # Counts that are more even than chance leaves them give a bound of 0, which no sample can show.
    bound = f"at most {_root(upper)}, " if (upper := fit.v_squared.upper(confidence)) else ""
    return met(
        f"The bin gate is passed; {_values(fit)}. With {percent(confidence, confidence)} confidence, V is "
        f"{bound}below {_limit(fit, fit.limits[1])}. "
        f"Rated {rating}: {measures.IMPLICATIONS[rating]}."
    )


def _what_settles(fit: Fit) -> tuple[float | None, str]:
    least = max(fit.gate.growth, fit.criteria.min_draws / fit.size)
    growths = [least, *(growth for growth in _GROWTHS if growth > least)] if least > 1 else _GROWTHS
    has_reference = bool(fit.v_squared and fit.v_squared.reference.trace)
    # Where only a far larger set would make up for a small reference, it is better to enlarge the reference too.
    most = max(20, 2 * least) if has_reference else 1e5
    growth, reference = next((each for each in growths if each < most and _would_settle(fit, each, 1)), None), ""
    if growth is None and has_reference:
        growth = next((each for each in growths if each < 1e5 and _would_settle(fit, each, each)), None)
        reference = f", and a reference {number(growth, 2)} times as large," if growth else ""
    if growth:
        further = count(fit.further_draws(growth), f"more {fit.draws.noun}")
        return growth, f"More of the same data will do: about {further}{reference} would probably settle this."
    return None, f"No practical amount of the same data would settle this. Use wider bins. {ADD_DATA}"


def _would_settle(fit: Fit, growth: float, reference_growth: float) -> bool:
    estimate, limit = fit.v_squared, fit.limits[1] ** 2
    if estimate is None:
        return True
    # An estimate close to the limit is as likely as not this far from it in truth.
    distance = max(abs(estimate.value - limit), 0.67 * estimate.spread)
    if estimate.value - estimate.spread / 2 < limit:
        truth = max(limit - distance, 0)
        spread = estimate.after(truth, growth, reference_growth).spread
        unlucky = estimate.after(truth + PROBABLY * spread, growth, reference_growth)
        return unlucky.observed < limit and unlucky.is_below(limit, fit.criteria.confidence)
    truth = limit + distance
    spread = estimate.after(truth, growth, reference_growth).spread
    unlucky = estimate.after(truth - PROBABLY * spread, growth, reference_growth)
    return unlucky.is_above(limit, fit.criteria.confidence)


def judge_coverage(
    axis: Axis, sample: Sample, draws: Draws, groups_per_bin: Floats | None, criteria: Criteria
) -> tuple[Verdict, list[Gap]]:
    """The verdict where the target claims no share: the bin gate alone.

    A bin below `min_per_bin` is then a plain fact about the data, as an empty cell is.
    """
    counts, least, needed = sample.counts, power.min_per_bin(criteria), power.draws_needed(criteria)
    at_most = counts if groups_per_bin is None else groups_per_bin
    at_least = sample.draws_per_bin if groups_per_bin is None else groups_per_bin
    failing = at_most < least
    thin = (at_least < needed) | (sample.draws_per_bin < power.LEAST_DRAWS)
    kinds = np.select([counts == 0, failing, thin], [0, 1, 2], -1).tolist()
    short = np.maximum(needed - np.minimum(at_least, counts), 1)
    gaps = join_gaps(axis, kinds, counts, np.zeros(len(counts)), short)
    bins = f"of {count(len(counts), 'bin')}"
    if failing.any():
        lack = "no row" if least == 1 else f"fewer than {count(least, draws.noun)}"
        where = listing((gap.where for gap in gaps if gap.kind != "under-sampled"), 4)
        return not_met(f"{axis.name} has {lack} in {int(failing.sum()):,} {bins}: {where}.", ADD_DATA), gaps
    if draws.doubt:
        return draws.doubt.adding("Every bin holds rows."), gaps
    if thin.any():
        where = listing((gap.where for gap in gaps), 4)
        finding = f"Fewer than {count(needed, draws.noun)} are shown to lie in {int(thin.sum()):,} {bins}: {where}."
        return inconclusive(finding, f"Add {draws.noun}s there, or use wider bins."), gaps
    if (size := math.floor(sample.draws + 1e-9)) < criteria.min_draws:
        finding = f"Too little to judge: {count(size, 'draw')}; the minimum is {criteria.min_draws:,}."
        return inconclusive(finding, f"Add {draws.noun}s."), gaps
    return met(f"Every bin holds at least {count(needed, draws.noun)}. No share is claimed."), gaps
