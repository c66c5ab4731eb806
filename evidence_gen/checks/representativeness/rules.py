"""The verdict on a fit: the first rule that applies, on unrounded numbers (method, "The verdict")."""

import math
from dataclasses import dataclass, field

import numpy as np

from evidence_gen.checks.outcomes import Gap, ParameterResult
from evidence_gen.checks.representativeness.findings import departing, departures, shares_shown
from evidence_gen.checks.representativeness.gate import Gate, crowded_beyond_chance, join_gaps, short_beyond_chance
from evidence_gen.checks.representativeness.views import View
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.checks.verdicts import ADD_DATA, Verdict, compose, inconclusive, met, not_met
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import about, count, listing, measure, number, percent, quantity
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Estimate, Sample
from evidence_gen.stats.power import PROBABLY

_LEAST_BINS = 10
_GROWTHS = [1.2**step for step in range(1, 64)]  # up to 100,000 times the draws


@dataclass(frozen=True)
class Fit:
    """What the rules look at, whether it was counted here or reported."""

    axis: Axis
    criteria: Criteria
    draws: Draws
    size: float  # the draws that the bounds rest on
    kl: float
    v: float
    v_squared: Estimate | None  # None with too few draws
    gate: Gate
    dataset: str = "data"
    view: View | None = None  # the judged bins. None where the measures were only reported
    finer: dict[int, View] = field(default_factory=dict)  # the default bins, by their rising number of parts
    coarse_step: float = 0  # between the only values that the rows take, if that is too wide for the default bins

    @property
    def limits(self) -> tuple[float, float]:
        return measures.tier_limits(self.criteria, self.axis.parameter.tier)

    def size_on(self, finer: View) -> float:
        """A run of narrow bins scatters as the wider judged ones do, which is more than one narrow bin shows."""
        assert self.view
        return min(self.view.size, finer.size)

    @property
    def is_within(self) -> bool:
        """The paper's rule, which takes the sample for the truth."""
        return not self.gate.failure and self.kl < self.limits[0] and self.v < self.limits[1]


@dataclass(frozen=True)
class Failure:
    """What fails by more than chance explains."""

    view: View | None
    statistic: str
    bins: Flags | None = None  # where it lies. None for a misfit of the whole

    def finding(self, fit: Fit) -> str:
        if self.view is None:
            return f"{fit.axis.name} departs from its target. {self.statistic}"
        bins = departing(self.view, fit.limits[1]) if self.bins is None else self.bins
        return f"{departures(self.view, bins, fit.dataset)} {self.statistic}"


def judge(fit: Fit) -> tuple[ParameterResult, View | None]:
    """The verdict, still without its measures, and the bins that its finding speaks of."""
    failure, doubt, view, is_indicative = _failure(fit), fit.draws.doubt, fit.view, bool(fit.gate.failure)
    if fit.coarse_step:
        step = quantity(fit.coarse_step, fit.axis.parameter.unit)
        finding = f"{fit.axis.name} takes only values {step} apart, which are too few to judge a continuous target by."
        verdict = inconclusive(finding, "Values in between would settle this. Or declare its `resolution`.")
    elif failure and not fit.draws.refuted:
        verdict = not_met(f"{failure.finding(fit)} More of the same data will not mend this.", ADD_DATA)
        view, is_indicative = failure.view, is_indicative or failure.bins is not None
    elif doubt and failure:  # which is a gap of its own, whatever becomes of the draws
        lead = f"{failure.finding(fit)} That is row by row, so it may be chance."
        verdict, view = doubt.after(lead).because(), failure.view
    elif doubt:
        lead = f"The {fit.dataset} set does not show whether {fit.axis.name} follows its target."
        verdict = doubt.after(lead).adding(fit.gate.failure, f"{_v(fit, view)}, row by row.")
    elif reason := _doubt(fit):
        verdict = _unsettled(fit, reason)
    elif suspicion := _suspicion(fit):
        verdict, view = inconclusive(suspicion.finding(fit), ADD_DATA), suspicion.view
    else:
        verdict = too_coarse(fit.axis) or _pass(fit)
    return compose(ParameterResult, verdict, indicative=is_indicative), view


def is_met(fit: Fit) -> bool:
    """What `judge` would say, without the work of saying why."""
    return not (
        fit.coarse_step or fit.draws.doubt or _doubt(fit) or _failure(fit) or _suspicion(fit) or too_coarse(fit.axis)
    )


def _v(fit: Fit, view: View | None) -> str:
    bins, v = (view.name, view.v) if view else (count(len(fit.axis.bins), "bin"), fit.v)
    return f"On {bins}, the misfit V = {measure(v, measures.V_LIMITS)}"


def _limit(fit: Fit, value: float) -> str:
    return f"the limit of {number(value)} ({fit.axis.parameter.tier} tier)"


def _failure(fit: Fit) -> Failure | None:
    """A hole is named on the finest bins that show it, and a misfit of the whole on the judged ones."""
    (kl_limit, v_limit), confidence = fit.limits, fit.criteria.confidence
    finest_first = list(reversed(fit.finer.values()))
    for view in finest_first:
        if hole := starved(fit, view, confidence):
            return hole
    if fit.gate.is_real:
        return Failure(fit.view, f"{fit.gate.failure} {_v(fit, fit.view)}.", fit.gate.failing)
    if fit.v_squared and fit.v_squared.is_above(v_limit**2, confidence):
        return misfit(fit, fit.view)
    if fit.kl > kl_limit and (bound := fit.view and fit.view.comparison.kl) and bound.is_above(kl_limit, confidence):
        kl = f"KL = {measure(fit.kl, measures.KL_LIMITS)}, which is above {_limit(fit, kl_limit)}"
        return Failure(fit.view, f"{_v(fit, fit.view)} and {kl} by more than chance explains.")
    for view in finest_first:
        if view.v > v_limit and (bound := view.comparison.v_squared) and bound.is_above(v_limit**2, confidence):
            return misfit(fit, view)
    return None


def misfit(fit: Fit, view: View | None) -> Failure:
    return Failure(view, f"{_v(fit, view)}, which is above {_limit(fit, fit.limits[1])} by more than chance explains.")


def starved(fit: Fit, view: View, confidence: float) -> Failure | None:
    """On bins that are finer than the judged ones."""
    share, size = fit.criteria.least_share(fit.axis.parameter.tier), fit.size_on(view)
    failing = view.counts <= share * view.expected
    if not (failing.any() and (bins := short_beyond_chance(view, failing, size, share, confidence)).any()):
        return None
    lack = f"below {percent(share, share)} of the expected rows" if view.counts[bins].any() else "empty"
    return Failure(view, f"Rows are too few in {bins.sum():,} of {view.name} ({lack}). {_v(fit, view)}.", bins)


def _suspicion(fit: Fit) -> Failure | None:
    """What the bands cannot show, and the finer bins show too weakly to refute the fit: an empty end, or a spike."""
    for view in reversed(fit.finer.values()):
        size, empty = fit.size_on(view), view.counts == 0
        for end in (np.logical_and.accumulate(empty), np.logical_and.accumulate(empty[::-1])[::-1]):
            if view.comparison.target[end].sum() * size >= power.LEAST_EXPECTED:
                return Failure(view, f"Chance seldom leaves so much of the range empty. {_v(fit, view)}.", end)
        if (bins := crowded_beyond_chance(view, size, fit.limits[1], fit.criteria.confidence)).any():
            limit = _limit(fit, fit.limits[1])
            return Failure(view, f"Chance does not explain so many. {_v(fit, view)}, against {limit}.", bins)
    return None


def _doubt(fit: Fit) -> str:
    """Why the draws at hand support no pass. It continues a sentence that gives V."""
    gate, (kl_limit, v_limit), criteria = fit.gate, fit.limits, fit.criteria
    if gate.failure:
        return f". {gate.failure}"
    if fit.size < criteria.min_draws - 1e-9:
        return f", but a pass takes at least {count(criteria.min_draws, fit.draws.noun)}."
    if gate.thin or fit.v_squared is None:
        return f", but {gate.thin or 'there is no confidence bound'}."
    if fit.v >= v_limit or not fit.v_squared.is_below(v_limit**2, criteria.confidence):
        return f", and the true V may lie on either side of {_limit(fit, v_limit)}."
    if fit.kl >= kl_limit:
        return f", but KL = {measure(fit.kl, measures.KL_LIMITS)} is not below {_limit(fit, kl_limit)}."
    return ""


def _unsettled(fit: Fit, reason: str) -> Verdict:
    draws = count(size := math.floor(fit.size + 1e-9), fit.draws.noun)
    draws = draws if fit.draws.groups in (None, size) else f"the equivalent of {draws}"
    lead = f"With {draws}, the {fit.dataset} set does not show whether {fit.axis.name} follows its target."
    if fit.view and fit.gate.failure:
        lead = Failure(fit.view, f"With {draws}, that may be chance.", fit.gate.failing).finding(fit)
    shown = shares_shown(fit.view, fit.criteria.confidence) if fit.view and fit.v_squared else ""
    verdict = _what_settles(fit, lead).adding(shown, _v(fit, fit.view) + reason)
    return verdict.because("sampling") if size < fit.criteria.min_draws and not fit.gate.failure else verdict


def too_coarse(axis: Axis) -> Verdict | None:
    """A few equal bins cannot show a shape. Typed edges, weights and a grid's points may be as few as wanted."""
    parameter, bins = axis.parameter, len(axis.bins)
    regimes = parameter.edges or (parameter.target and parameter.target.weights)
    if not axis.ordered or bins >= _LEAST_BINS or regimes or (axis.grid and axis.grid.size == bins):
        return None
    finding = f"The {bins} bins of {axis.name} are too coarse to show the shape of a distribution."
    return inconclusive(finding, f"At least {_LEAST_BINS} bins would settle this. Or type the regimes as `edges`.")


def _pass(fit: Fit) -> Verdict:
    rating = measures.worse(measures.rating(fit.kl, measures.KL_LIMITS), measures.rating(fit.v, measures.V_LIMITS))
    confidence = fit.criteria.confidence
    verdict = met(
        f"In the {fit.dataset} set, {fit.axis.name} follows its target. {_v(fit, fit.view)}, and the true V is below "
        f"{_limit(fit, fit.limits[1])} with {percent(confidence, confidence)} confidence. "
        f"Rated {rating}: {measures.IMPLICATIONS[rating]}."
    )
    if fit.finer and not (finest := fit.finer[max(fit.finer)]).counts.all():
        return verdict.adding(f"{departures(finest, finest.counts == 0, fit.dataset)} That may be chance.")
    return verdict


def _what_settles(fit: Fit, finding: str) -> Verdict:
    least = max(fit.gate.growth, fit.criteria.min_draws / fit.size)
    growths = [least, *(growth for growth in _GROWTHS if growth > least)] if least > 1 else _GROWTHS
    has_reference = bool(fit.v_squared and fit.v_squared.reference.trace)
    # Where only a far larger set would make up for a small reference, it is better to enlarge the reference too.
    most = max(20, 2 * least) if has_reference else 1e5
    growth, reference = next((each for each in growths if each < most and _would_settle(fit, each, 1)), None), ""
    if growth is None and has_reference:
        growth = next((each for each in growths if each < 1e5 and _would_settle(fit, each, each)), None)
        reference = f", and a reference {number(growth, 2)} times as large," if growth else ""
    if not growth:
        return inconclusive(finding, f"No practical amount of such data would settle this. Use wider bins. {ADD_DATA}")
    further = about(max(fit.draws.groups or 0, fit.size) * (growth - 1))
    remedy = f"About {count(further, f'more {fit.draws.noun}')} like these{reference} would probably settle this."
    rows = math.ceil(fit.view.counts.sum() * growth) if fit.view else None
    return compose(ParameterResult, inconclusive(finding, remedy), rows_needed=rows, further_draws=further)


def _would_settle(fit: Fit, growth: float, reference_growth: float) -> bool:
    estimate, limit, confidence = fit.v_squared, fit.limits[1] ** 2, fit.criteria.confidence
    if estimate is None:
        return True
    side = -1 if estimate.value - estimate.spread / 2 < limit else 1
    # An estimate close to the limit is as likely as not 0.67 standard deviations from it in truth.
    truth = max(limit + side * max(abs(estimate.value - limit), 0.67 * estimate.spread), 0)
    spread = estimate.after(truth, growth, reference_growth).spread
    unlucky = estimate.after(truth - side * PROBABLY * spread, growth, reference_growth)
    if side > 0:
        return unlucky.is_above(limit, confidence)
    return unlucky.observed < limit and unlucky.is_below(limit, confidence)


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
    gaps = join_gaps(axis, axis.bins, kinds, counts, np.zeros(len(counts)), short)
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
        return inconclusive(finding, f"More {draws.noun}s there would settle this. Or use wider bins."), gaps
    if (size := math.floor(sample.draws + 1e-9)) < criteria.min_draws:
        finding = f"Every bin holds data, but a pass takes {count(criteria.min_draws, draws.noun)}, not {size:,}."
        return inconclusive(finding, f"More {draws.noun}s would settle this.").because("sampling"), gaps
    return met(f"Every bin holds at least {count(needed, draws.noun)}. No share is claimed."), gaps
