"""One subject's counts against its target."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.checks.base import NO_TARGET, UNCONFIRMED, ResolvedTarget
from evidence_gen.checks.outcomes import Diagnosis, Measures, Verdict, inconclusive, met
from evidence_gen.checks.representativeness import causes
from evidence_gen.checks.representativeness.gate import judge_gate, locate_gaps
from evidence_gen.checks.representativeness.rules import Failure, Fit, judge, judge_coverage, misfit, starved
from evidence_gen.checks.representativeness.steps import Steps
from evidence_gen.checks.representativeness.views import View, finer_views, has_default_bins, judged_starts, within_bins
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import count, quantity
from evidence_gen.odd.axis import TURNS, Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.project.descriptions import extent
from evidence_gen.project.model import Criteria
from evidence_gen.scan.collectors.parameters import ParameterTally
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Comparison, Sample
from evidence_gen.stats.measures import sweep

Findings = tuple[Verdict, Measures, Diagnosis]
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
    shares = axis.bins.total(mass := steps.recorded(target.mass))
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
) -> tuple[int, Failure] | None:
    """The fewest equal bins, finer than the typed ones, on which the fit fails by more than chance explains.

    By default the confidence is stricter than the project's, since any of three binnings can deny a pass.
    """
    assert fit.view and target.mass is not None
    confidence = confidence or 1 - (1 - fit.criteria.confidence) / 10
    finest = within_bins(fit.view, atoms, target.mass)
    for parts, view in finer_views(finest, fit.view, step) if finest else ():
        if hole := starved(fit, view, confidence):
            return parts, hole
        if (estimate := view.comparison.v_squared) and estimate.lower(confidence) > fit.limits[1] ** 2:
            return parts, misfit(fit, view)
    return None


def from_counts(axis: Axis, counted: Counted, target: ResolvedTarget, domain: Domain) -> Findings:
    counts, tally = counted.sample.counts, counted.tally
    rows = int(counts.sum())
    shares = None if target.mass is None else axis.bins.total(target.mass)
    has_measures = shares is not None and shares.all()  # a reference may leave default bins empty
    measured = Measures(
        edges=axis.bins.edges.tolist(),
        counts=counts.astype(np.int64).tolist(),
        target=shares.tolist() if shares is not None and has_measures else None,
        counted=rows,
        bin_coverage=int(np.count_nonzero(counts)) / len(counts),
    )
    verdict = inconclusive("No row is counted for this parameter.", "Supply data with values inside the ODD.")
    diagnosis = Diagnosis()
    if axis.parameter.kind == "constant" and rows:
        verdict = met(f"{axis.name} has its constant value, {extent(axis.parameter)}, in {count(rows, 'counted row')}.")
        if tally and (off := tally.below + tally.above):
            verdict = verdict.adding(f"Off that value, and so outside the ODD: {off:,}.")
    elif axis.parameter.is_coverage_only and rows:
        verdict, diagnosis = _covered(axis, counted, domain.criteria)
    elif target.mass is not None and rows:
        measured = _with_fit(measured, axis, target) if has_measures else measured
        verdict, diagnosis = _judged(axis, counted, target, domain)
    return overruled(verdict, axis, target), _with_losses(measured, axis, tally) if tally else measured, diagnosis


def overruled(verdict: Verdict, axis: Axis, target: ResolvedTarget) -> Verdict:
    """No measure counts while the target is undefined or in doubt, and none passes on a weak or unconfirmed one."""
    if axis.parameter.kind != "constant" and axis.parameter.target is None:
        return NO_TARGET
    if target.doubt or verdict.status == "not-met":
        return target.doubt or verdict
    return target.weakness or (UNCONFIRMED if verdict.status == "met" and not axis.parameter.confirmed else verdict)


def _with_fit(measured: Measures, axis: Axis, target: ResolvedTarget) -> Measures:
    counts, shares = np.array(measured.counts, float), np.array(measured.target)
    kl, v = measures.kl_divergence(counts, shares), measures.cramers_v(counts, shares)
    chi2_terms, size = measures.chi2_terms(counts, shares), power.effective(counts.sum(), target.reference_rows)
    ks, wasserstein = measures.distances(counts, shares, np.array(measured.edges), axis.parameter.circular)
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
    low, high = axis.parameter.bounds
    utilisation = None
    if axis.ordered and tally.minimum is not None and tally.maximum is not None:
        utilisation = min((tally.maximum - tally.minimum) / (high - low), 1e300)
    return replace(
        measured,
        below=tally.below,
        above=tally.above,
        missing=tally.missing,
        excluded=tally.excluded,
        off_grid=tally.off_grid if axis.grid else None,
        unknown=tally.unknown,
        minimum=tally.minimum,
        maximum=tally.maximum,
        range_utilisation=utilisation,
    )


def is_overwrapped(tally: ParameterTally, criteria: Criteria) -> bool:
    """Whether so many values were wrapped many times over that their counts say little."""
    return bool(tally.wound > criteria.max_outside * tally.atoms.sum())


def _judged(axis: Axis, counted: Counted, target: ResolvedTarget, domain: Domain) -> tuple[Verdict, Diagnosis]:
    criteria = domain.criteria
    fit = fit_of(axis, counted, target, criteria)
    judged = judge(fit)
    assert fit.view and judged.view
    verdict, diagnosis = judged.verdict, Diagnosis(indicative=judged.is_starved or bool(fit.gate.failure))
    if not judged.view.is_own:
        diagnosis = replace(diagnosis, bands=_measures_of(judged.view, target))
    if verdict.status != "met":
        located = judged.view
        if verdict.status == "not-met" and fit.finer:  # in as much detail as the values have
            recorded, step = as_recorded(axis, counted, target)
            located = View.of_bins(axis, counted.sample, recorded).thickened(1e-300, 2 * step)
        gaps = locate_gaps(located, criteria, fit.limits[1])
        size = power.effective(fit.view.counts.sum(), target.reference_rows)
        wider = causes.wider_edges(axis, fit.view.comparison.target, size) if fit.view.is_own else ""
        advice = [causes.unrounded(axis, gaps), causes.unreshaped(axis, domain), wider]
        diagnosis = replace(diagnosis, gaps=gaps, advice=list(filter(None, advice)))
    if judged.growth:
        rows = math.ceil(fit.view.counts.sum() * judged.growth)
        diagnosis = replace(diagnosis, rows_needed=rows, further_draws=fit.further_draws(judged.growth))
    if not counted.draws.doubt:
        diagnosis = _with_intervals(diagnosis, judged.view.comparison, criteria.confidence)
    return _within_bins(verdict, diagnosis, fit, counted, target) if counted.tally else (verdict, diagnosis)


def _measures_of(view: View, target: ResolvedTarget) -> Measures:
    counts, shares = view.counts.astype(np.int64).tolist(), view.comparison.target.tolist()
    return _with_fit(Measures(edges=view.bins.edges.tolist(), counts=counts, target=shares), view.axis, target)


def _covered(axis: Axis, counted: Counted, criteria: Criteria) -> tuple[Verdict, Diagnosis]:
    """Clipped or wrapped values could fill a bin that no real value reaches."""
    verdict, gaps = judge_coverage(axis, counted.sample, counted.draws, counted.groups_per_bin, criteria)
    if not (tally := counted.tally):
        return verdict, Diagnosis(gaps=gaps)
    peaks = causes.undeclared_peaks(axis, tally, None)
    if verdict.status == "met":
        verdict = _overwrapped(tally, criteria) or causes.peak_doubt(axis, peaks) or verdict
    return verdict, Diagnosis(gaps=gaps, peaks=list(peaks))


def _with_intervals(diagnosis: Diagnosis, process: Comparison, confidence: float) -> Diagnosis:
    if v_squared := process.v_squared:
        low, high = map(math.sqrt, v_squared.interval(confidence))
        estimate, rows = math.sqrt(max(v_squared.value, 0)), process.sample.effective_rows
        diagnosis = replace(diagnosis, v_estimate=estimate, v_interval=(low, high), effective_rows=rows)
    if kl := process.kl:
        diagnosis = replace(diagnosis, kl_estimate=max(kl.value, 0.0), kl_interval=kl.interval(confidence))
    return diagnosis


def _within_bins(
    verdict: Verdict, diagnosis: Diagnosis, fit: Fit, counted: Counted, target: ResolvedTarget
) -> tuple[Verdict, Diagnosis]:
    """Peaks, wrapped values and a misfit within typed bins each deny a pass, and may explain a failure."""
    axis, tally, unit = fit.axis, counted.tally, fit.axis.parameter.unit
    assert tally and target.mass is not None
    peaks = causes.undeclared_peaks(axis, tally, None if target.reference else target.mass)
    peaked = causes.peak_doubt(axis, peaks)
    hidden = None if fit.draws.refuted else hidden_misfit(fit, tally.atoms, *as_recorded(axis, counted, target))
    notes, advice = [], []
    if verdict.status == "met":
        verdict = _overwrapped(tally, fit.criteria) or peaked or (_denied(fit, *hidden) if hidden else verdict)
    elif peaked:
        verdict = verdict.because()  # more draws would not settle it
        notes.append(peaked.finding)
        advice.append(peaked.remedy)
    if (steps := counted.steps) and (verdict.status != "met" or fit.finer):
        notes.append(f"The counted values appear to lie in steps of {quantity(steps.size, unit)}.")
        if steps.are_multiples:
            advice.append(f"If the values are recorded in such steps, declare `resolution: {steps.size:g}`.")
    if tally.off_grid and axis.grid:
        step = quantity(float(axis.grid.step), unit)
        notes.append(f"More than a quarter of a step off the grid of {step}: {count(tally.off_grid, 'value')}.")
    size = power.effective(tally.atoms.sum(), target.reference_rows)
    swept = sweep(axis, tally.atoms, target.mass, size, hidden[0] if hidden else None)
    return verdict, replace(diagnosis, sweep=swept, peaks=list(peaks), notes=notes, advice=advice + diagnosis.advice)


def _overwrapped(tally: ParameterTally, criteria: Criteria) -> Verdict | None:
    if not is_overwrapped(tally, criteria):
        return None
    finding = (
        "The fit passes, but wrapping can make any data look even. "
        f"More than {TURNS} turns beyond the circle: {count(tally.wound, 'value')}."
    )
    return inconclusive(finding, CHECK_WRAPPING)


def _denied(fit: Fit, bins: int, failure: Failure) -> Verdict:
    finding = f"{failure.finding(fit)} The parameter's own {len(fit.axis.bins):,} bins are too wide to show this."
    remedy = f"Set `bins: {bins}` to judge it. If only each bin's share is claimed, state the target as `weights`."
    return inconclusive(finding, remedy)
