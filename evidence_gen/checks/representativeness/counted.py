"""One subject's counts against its target."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.checks.base import NO_TARGET, UNCONFIRMED, ResolvedTarget
from evidence_gen.checks.outcomes import Diagnosis, Measures, Verdict, inconclusive, met
from evidence_gen.checks.representativeness import causes, finer
from evidence_gen.checks.representativeness.gate import describe_gaps, judge_gate, locate_gaps
from evidence_gen.checks.representativeness.rules import Fit, judge, judge_coverage
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.common.arrays import Floats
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


def fit_of(axis: Axis, counted: Counted, target: ResolvedTarget, criteria: Criteria) -> Fit:
    assert target.mass is not None
    sample, shares = counted.sample, axis.bins.total(target.mass)
    comparison = Comparison(sample, shares, target.reference)
    gate = judge_gate(
        comparison, counted.groups_per_bin, counted.draws.noun, criteria, axis.parameter.tier, axis.ordered
    )
    kl, v = measures.kl_divergence(sample.counts, shares), measures.cramers_v(sample.counts, shares)
    return Fit(axis, criteria, counted.draws, sample.draws, kl, v, comparison.v_squared, comparison, gate)


def from_counts(axis: Axis, counted: Counted, target: ResolvedTarget, domain: Domain) -> Findings:
    counts, tally = counted.sample.counts, counted.tally
    rows = int(counts.sum())
    measured = Measures(
        edges=axis.bins.edges.tolist(),
        counts=counts.astype(np.int64).tolist(),
        target=None if target.mass is None else axis.bins.total(target.mass).tolist(),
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
        measured = _with_fit(measured, axis, counts, target)
        verdict, diagnosis = _judged(axis, counted, target, domain)
        if tally:
            verdict, diagnosis = _within_bins(verdict, diagnosis, axis, counted, target, domain.criteria)
    return overruled(verdict, axis, target), _with_losses(measured, axis, tally) if tally else measured, diagnosis


def overruled(verdict: Verdict, axis: Axis, target: ResolvedTarget) -> Verdict:
    """No measure counts while the target is undefined or in doubt, and none passes on a weak or unconfirmed one."""
    if axis.parameter.kind != "constant" and axis.parameter.target is None:
        return NO_TARGET
    if target.doubt or verdict.status == "not-met":
        return target.doubt or verdict
    return target.weakness or (UNCONFIRMED if verdict.status == "met" and not axis.parameter.confirmed else verdict)


def _with_fit(measured: Measures, axis: Axis, counts: Floats, target: ResolvedTarget) -> Measures:
    shares = np.array(measured.target)
    kl, v = measures.kl_divergence(counts, shares), measures.cramers_v(counts, shares)
    chi2_terms, size = measures.chi2_terms(counts, shares), power.effective(counts.sum(), target.reference_rows)
    ks, wasserstein = measures.distances(counts, shares, axis.bins.edges, axis.parameter.circular)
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
    assert target.mass is not None
    criteria, sample, shares = domain.criteria, counted.sample, axis.bins.total(target.mass)
    fit = fit_of(axis, counted, target, criteria)
    gaps = locate_gaps(axis, sample.counts, shares, criteria, fit.limits[1])
    judged = judge(replace(fit, shortfall=describe_gaps(axis, gaps) or _excess(axis, sample.counts, shares)))
    diagnosis = Diagnosis(indicative=bool(fit.gate.failure))
    if judged.verdict.status != "met":
        size = power.effective(sample.counts.sum(), target.reference_rows)
        advice = [causes.unrounded(axis, gaps), causes.unreshaped(axis, domain), causes.wider_edges(axis, shares, size)]
        diagnosis = replace(diagnosis, gaps=gaps, advice=list(filter(None, advice)))
    if judged.growth:
        rows = math.ceil(sample.counts.sum() * judged.growth)
        diagnosis = replace(diagnosis, rows_needed=rows, further_draws=fit.further_draws(judged.growth))
    return judged.verdict, diagnosis if counted.draws.doubt else _with_intervals(diagnosis, fit, sample)


def _covered(axis: Axis, counted: Counted, criteria: Criteria) -> tuple[Verdict, Diagnosis]:
    """Clipped or wrapped values could fill a bin that no real value reaches."""
    verdict, gaps = judge_coverage(axis, counted.sample, counted.draws, counted.groups_per_bin, criteria)
    if not (tally := counted.tally):
        return verdict, Diagnosis(gaps=gaps)
    peaks = causes.undeclared_peaks(axis, tally, None)
    if verdict.status == "met":
        verdict = _overwrapped(tally, criteria) or causes.peak_doubt(axis, peaks) or verdict
    return verdict, Diagnosis(gaps=gaps, peaks=list(peaks))


def _with_intervals(diagnosis: Diagnosis, fit: Fit, sample: Sample) -> Diagnosis:
    confidence = fit.criteria.confidence
    if fit.v_squared:
        low, high = map(math.sqrt, fit.v_squared.interval(confidence))
        estimate = math.sqrt(max(fit.v_squared.value, 0))
        diagnosis = replace(
            diagnosis, v_estimate=estimate, v_interval=(low, high), effective_rows=sample.effective_rows
        )
    if fit.kl_estimate:
        interval = fit.kl_estimate.interval(confidence)
        diagnosis = replace(diagnosis, kl_estimate=max(fit.kl_estimate.value, 0.0), kl_interval=interval)
    return diagnosis


def _within_bins(
    verdict: Verdict, diagnosis: Diagnosis, axis: Axis, counted: Counted, target: ResolvedTarget, criteria: Criteria
) -> tuple[Verdict, Diagnosis]:
    """Look for peaks, wrapped values and a misfit at finer bins. Each denies a pass, and may explain a failure."""
    tally = counted.tally
    assert tally and target.mass is not None
    peaks = causes.undeclared_peaks(axis, tally, None if target.reference else target.mass)
    confidence = finer.confidence(criteria)
    fails_at = (
        None
        if counted.draws.refuted
        else finer.fails_at(axis, tally.atoms, counted.sample, target, criteria, confidence)
    )
    peaked = causes.peak_doubt(axis, peaks)
    notes, advice = [], []
    if verdict.status == "met":
        verdict = _overwrapped(tally, criteria) or peaked or _hidden_misfit(axis, fails_at) or verdict
    elif peaked:
        notes.append(peaked.finding)
        advice.append(peaked.remedy)
    if verdict.status != "met" and (found := causes.undeclared_step(axis, tally.atoms)):
        notes.append(f"The counted values all appear to be multiples of {quantity(found, axis.parameter.unit)}.")
        advice.append(f"If the values are recorded in such steps, declare `resolution: {found:g}`.")
    if tally.off_grid and axis.grid:
        step = quantity(float(axis.grid.step), axis.parameter.unit)
        notes.append(f"More than a quarter of a step off the grid of {step}: {count(tally.off_grid, 'value')}.")
    swept = sweep(axis, tally.atoms, target.mass, power.effective(tally.atoms.sum(), target.reference_rows), fails_at)
    return verdict, replace(diagnosis, sweep=swept, peaks=list(peaks), notes=notes, advice=advice + diagnosis.advice)


def _overwrapped(tally: ParameterTally, criteria: Criteria) -> Verdict | None:
    if not is_overwrapped(tally, criteria):
        return None
    finding = (
        "The fit passes, but wrapping can make any data look even. "
        f"More than {TURNS} turns beyond the circle: {count(tally.wound, 'value')}."
    )
    return inconclusive(finding, CHECK_WRAPPING)


def _hidden_misfit(axis: Axis, bins: int | None) -> Verdict | None:
    if bins is None:
        return None
    finding = f"The fit passes at {len(axis.bins):,} bins, but fails at {bins} by more than chance explains."
    remedy = f"Set `bins: {bins}` to see where. If only each bin's share is claimed, state the target as `weights`."
    return inconclusive(finding, remedy)


def _excess(axis: Axis, counts: Floats, target: Floats) -> str:
    """Where the misfit is greatest, for when no bin is short by much."""
    at = int(measures.chi2_terms(counts, target).argmax())
    where = axis.span(axis.bins, at, at)
    expected = round(counts.sum() * target[at])
    return f"{axis.name} departs most at {where}: {count(counts[at], 'row')}, {expected:,} expected."
