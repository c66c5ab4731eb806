"""One subject's counts against its target."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.outcomes import Measures, ParameterResult
from evidence_gen.checks.representativeness import causes
from evidence_gen.checks.representativeness.gate import judge_gate, locate_gaps
from evidence_gen.checks.representativeness.rules import Fit, judge, judge_coverage, misfit, starved
from evidence_gen.checks.representativeness.views import Steps, View, finer_views, has_default_bins, judged_starts
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.checks.verdicts import NO_TARGET, UNCONFIRMED, Verdict, compose, inconclusive, met
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import count, quantity
from evidence_gen.odd.axis import TURNS, Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.project.descriptions import extent
from evidence_gen.project.model import Criteria
from evidence_gen.scan.collectors.parameters import ParameterTally
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Sample

CHECK_WRAPPING = "Check the unit, or wrap the values in the file."


@dataclass(frozen=True)
class Counted:
    """What is known of one subject's rows."""

    sample: Sample
    draws: Draws
    tally: ParameterTally | None = None  # None for imported counts
    groups_per_bin: Floats | None = None
    dataset: str = "data"  # its name, for the finding
    steps: Steps | None = None


def as_recorded(axis: Axis, counted: Counted, target: ResolvedTarget) -> tuple[ResolvedTarget, float]:
    """The target as the rows' undeclared step would show it, and that step or 0. A declared grid must be filled."""
    steps = counted.steps
    if not steps or steps.is_coarse or axis.grid or target.mass is None:
        return target, 0
    mass = np.bincount(steps.home, target.mass, len(target.mass)).astype(np.float64)
    shares = axis.bins.total(mass)
    if has_default_bins(axis.parameter) and not np.add.reduceat(shares, judged_starts(axis, shares)).all():
        return target, 0  # it lies on too few values to make bands of
    return replace(target, mass=mass), steps.size


def fit_of(axis: Axis, counted: Counted, target: ResolvedTarget, criteria: Criteria) -> Fit:
    """All that `judge` needs. `target` must have a mass."""
    step = coarse_step = 0.0
    if has_default_bins(axis.parameter):
        target, step = as_recorded(axis, counted, target)
        coarse_step = counted.steps.size if counted.steps and not (step or axis.grid) else 0
    bins = View.of_bins(axis, counted.sample, target)
    starts = judged_starts(axis, bins.comparison.target)
    view = bins.joined(starts)
    gate = judge_gate(view, counted.groups_per_bin if view.is_own else None, counted.draws.noun, criteria)
    return Fit(
        axis,
        criteria,
        counted.draws,
        view.comparison.sample.draws,
        measures.kl_divergence(view.counts, view.comparison.target),
        view.v,
        view.comparison.v_squared,
        gate,
        counted.dataset,
        view,
        {} if view.is_own else dict(finer_views(bins, view, step)),
        coarse_step,
    )


def hidden_misfit(
    fit: Fit, atoms: Counts | Floats, target: ResolvedTarget, step: float, confidence: float | None = None
) -> tuple[int, Verdict] | None:
    """The fewest equal bins, finer than the typed ones, on which the fit fails by more than chance explains.

    By default the confidence is stricter than the project's, since any of three binnings can deny a pass.
    """
    assert fit.view and target.mass is not None
    confidence = confidence or 1 - (1 - fit.criteria.confidence) / 10
    finest = fit.view.within_bins(atoms, target.mass)
    for bins, view in finer_views(finest, fit.view, step) if finest else ():
        failure, estimate = starved(fit, view, confidence), view.comparison.v_squared
        if failure or (estimate and estimate.lower(confidence) > fit.limits[1] ** 2):
            return bins, inconclusive(
                f"{(failure or misfit(fit, view)).finding(fit)} "
                f"The parameter's own {len(fit.axis.bins):,} bins are too wide to show this.",
                f"Set `bins: {bins}` to judge it. If only each bin's share is claimed, state the target as `weights`.",
            )
    return None


def from_counts(axis: Axis, counted: Counted, target: ResolvedTarget, domain: Domain) -> ParameterResult:
    counts, tally = counted.sample.counts, counted.tally
    rows = int(counts.sum())
    if not rows:
        found = inconclusive("No row is counted for this parameter.", "Supply data with values inside the ODD.")
    elif axis.parameter.kind == "constant":
        found = met(f"{axis.name} has its constant value, {extent(axis.parameter)}, in {count(rows, 'counted row')}.")
        if tally and (off := tally.below + tally.above):
            found = found.adding(f"Off that value, and so outside the ODD: {off:,}.")
    elif axis.parameter.is_coverage_only:
        verdict, gaps = judge_coverage(axis, counted.sample, counted.draws, counted.groups_per_bin, domain.criteria)
        covered = compose(ParameterResult, verdict, gaps=gaps)
        found = _unless_artefacts(covered, axis, tally, None, domain.criteria) if tally else covered
    else:
        found = NO_TARGET if target.mass is None else _judged(axis, counted, target, domain)
    shares = None if target.mass is None else axis.bins.total(target.mass)
    measured = _measures(axis, axis.bins.edges, counts, shares, target)
    measured = _with_losses(measured, axis, tally) if tally else measured
    result = compose(ParameterResult, found, measured, counted=rows, bin_coverage=float((counts > 0).mean()))
    return result.with_verdict(overruled(found, axis, target))


def overruled(verdict: Verdict, axis: Axis, target: ResolvedTarget) -> Verdict:
    """No measure counts while the target is undefined or in doubt, and none passes on a weak or unconfirmed one."""
    if axis.parameter.kind != "constant" and axis.parameter.target is None:
        return NO_TARGET
    if target.doubt or verdict.status == "not-met":
        return target.doubt or verdict
    return target.weakness or (UNCONFIRMED if verdict.status == "met" and not axis.parameter.confirmed else verdict)


def _measures(axis: Axis, edges: Floats, counts: Floats, shares: Floats | None, target: ResolvedTarget) -> Measures:
    measured = Measures(edges=edges.tolist(), counts=counts.astype(np.int64).tolist())
    if shares is None or not shares.all():  # a reference may leave default bins empty
        return measured
    measured = replace(measured, target=shares.tolist())
    if not counts.any() or axis.parameter.kind == "constant":
        return measured
    kl, v = measures.kl_divergence(counts, shares), measures.cramers_v(counts, shares)
    chi2_terms, size = measures.chi2_terms(counts, shares), power.effective(counts.sum(), target.reference_rows)
    ks, wasserstein = measures.distances(counts, shares, edges, axis.parameter.circular)
    return replace(
        measured,
        kl=kl,
        kl_rating=measures.rating(kl, measures.KL_LIMITS),
        cramers_v=v,
        v_rating=measures.rating(v, measures.V_LIMITS),
        v_per_dof=v / (len(counts) - 1) ** 0.5,
        chi2=float(chi2_terms.sum()),
        p_value=math.exp(measures.log_p_value(v**2 * size, len(counts) - 1)),
        ks=ks if axis.ordered else None,
        wasserstein=wasserstein if axis.ordered else None,
        kl_terms=measures.kl_terms(counts, shares).tolist(),
        chi2_terms=chi2_terms.tolist(),
    )


def _with_losses(measured: Measures, axis: Axis, tally: ParameterTally) -> Measures:
    """Adds the tally's extremes and its rows that are not counted, which `Measures` keeps under the same names."""
    low, high = axis.parameter.bounds
    utilisation = None
    if axis.ordered and tally.minimum is not None and tally.maximum is not None:
        utilisation = min((tally.maximum - tally.minimum) / (high - low), 1e300)
    off_grid = tally.off_grid if axis.grid else None
    return compose(Measures, measured, tally, off_grid=off_grid, range_utilisation=utilisation)


def is_overwrapped(tally: ParameterTally, criteria: Criteria) -> bool:
    """Whether so many values were wrapped many times over that their counts say little."""
    return bool(tally.wound > criteria.max_outside * tally.atoms.sum())


def _judged(axis: Axis, counted: Counted, target: ResolvedTarget, domain: Domain) -> ParameterResult:
    criteria, fit = domain.criteria, fit_of(axis, counted, target, domain.criteria)
    result, view = judge(fit)
    assert view
    if not view.is_own:
        result = replace(result, bands=_measures(axis, view.bins.edges, view.counts, view.comparison.target, target))
    if not counted.draws.doubt and (v_squared := view.comparison.v_squared):
        low, high = map(math.sqrt, v_squared.interval(criteria.confidence))
        estimate, rows = math.sqrt(max(v_squared.value, 0)), view.comparison.sample.effective_rows
        result = replace(result, v_estimate=estimate, v_interval=(low, high), effective_rows=rows)
    if not counted.draws.doubt and (kl := view.comparison.kl):
        result = replace(result, kl_estimate=max(kl.value, 0.0), kl_interval=kl.interval(criteria.confidence))
    if result.status == "not-met" and fit.finer:  # the gaps are located in as much detail as the values have
        recorded, step = as_recorded(axis, counted, target)
        view = View.of_bins(axis, counted.sample, recorded).thickened(1e-300, 2 * step)
    if result.status != "met":
        gaps = locate_gaps(view, criteria, fit.limits[1])
        result = replace(result, gaps=gaps, advice=list(causes.lacking_keys(axis, gaps, domain)))
    return _within_bins(result, fit, counted, target) if counted.tally else result


def _unless_artefacts(
    result: ParameterResult, axis: Axis, tally: ParameterTally, mass: Floats | None, criteria: Criteria
) -> ParameterResult:
    """Clipped or wrapped values can fill bins that no real value reaches. That denies a pass, and may explain a gap."""
    peaks = causes.undeclared_peaks(axis, tally, mass)
    result, doubt = replace(result, peaks=list(peaks)), causes.peak_doubt(axis, peaks)
    if result.status == "met" and is_overwrapped(tally, criteria):
        wound = f"More than {TURNS} turns beyond the circle: {count(tally.wound, 'value')}."
        doubt = inconclusive(f"The fit passes, but wrapping can make any data look even. {wound}", CHECK_WRAPPING)
    if doubt and result.status != "met":  # more draws would not settle it, so it waits for no other check
        return replace(result, notes=[doubt.finding], advice=[doubt.remedy, *result.advice]).because()
    return result.with_verdict(doubt or result)


def _within_bins(result: ParameterResult, fit: Fit, counted: Counted, target: ResolvedTarget) -> ParameterResult:
    """What the places of the values within the bins add to the verdict."""
    axis, tally, unit = fit.axis, counted.tally, fit.axis.parameter.unit
    assert tally and target.mass is not None
    result = _unless_artefacts(result, axis, tally, None if target.reference else target.mass, fit.criteria)
    hidden = None if fit.draws.refuted else hidden_misfit(fit, tally.atoms, *as_recorded(axis, counted, target))
    if hidden and result.status == "met":
        result = result.with_verdict(hidden[1])
    if (steps := counted.steps) and (result.status != "met" or fit.finer):
        result.notes.append(f"The counted values appear to lie in steps of {quantity(steps.size, unit)}.")
        result.advice.append(f"If the values are multiples of such a step, declare `resolution: {steps.size:g}`.")
    if tally.off_grid and axis.grid:
        step, values = quantity(float(axis.grid.step), unit), count(tally.off_grid, "value")
        result.notes.append(f"More than a quarter of a step off the grid of {step}: {values}.")
    size = power.effective(tally.atoms.sum(), target.reference_rows)
    return replace(result, sweep=measures.sweep(axis, tally.atoms, target.mass, size, hidden[0] if hidden else None))
