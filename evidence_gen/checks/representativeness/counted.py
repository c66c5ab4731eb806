"""One parameter's counts against its target."""

from dataclasses import replace

import numpy as np

from evidence_gen.checks.base import NO_TARGET, UNCONFIRMED, ResolvedTarget
from evidence_gen.checks.outcomes import (
    Diagnosis,
    Measures,
    ParameterResult,
    Verdict,
    compose,
    inconclusive,
    met,
)
from evidence_gen.checks.representativeness import hints
from evidence_gen.checks.representativeness.gaps import describe_gaps, locate_gaps
from evidence_gen.checks.representativeness.rules import Fit, judge
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, percent, quantity
from evidence_gen.odd.axis import TURNS, Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.project.descriptions import extent, span
from evidence_gen.project.model import Criteria
from evidence_gen.scan.collectors.parameters import ParameterTally
from evidence_gen.stats import measures, power
from evidence_gen.stats.jackknife import Uncertainty, uncertainty
from evidence_gen.stats.sweep import sweep


def from_tally(axis: Axis, tally: ParameterTally, target: ResolvedTarget, domain: Domain) -> ParameterResult:
    verdict, measured, diagnosis = _assess(axis, axis.bins.total(tally.atoms), target, domain)
    measured = _with_losses(measured, axis, tally)
    if target.mass is not None and measured.counted and measured.v_rating:
        spread = uncertainty(tally.buckets, np.array(measured.target)) if len(tally.buckets) else Uncertainty()
        size = power.effective(measured.counted, target.reference_rows)
        draws = power.effective(spread.effective_rows or measured.counted, target.reference_rows)
        swept = sweep(axis, tally.atoms, target.mass, measured.v_rating, size, draws)
        diagnosis = replace(
            diagnosis, sweep=swept, effective_rows=spread.effective_rows, kl_interval=spread.kl, v_interval=spread.v
        )
    if verdict.status == "met":
        verdict = _qualified(verdict, axis, tally, domain.criteria)
    result = compose(ParameterResult, verdict, measured, diagnosis)
    return replace(result, notes=[*filter(None, _notes(axis, tally, result, domain.criteria)), *result.notes])


def from_counts(axis: Axis, counts: Floats, target: ResolvedTarget, domain: Domain) -> ParameterResult:
    return compose(ParameterResult, *_assess(axis, counts, target, domain))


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


def _qualified(passed: Verdict, axis: Axis, tally: ParameterTally, criteria: Criteria) -> Verdict:
    """A pass, with what the counts alone do not show."""
    if axis.parameter.kind == "constant" and (off := tally.below + tally.above):
        return passed.adding(f"Off that value, and so outside the ODD: {off:,}.")
    if is_overwrapped(tally, criteria):
        finding = (
            f"The fit passes, but wrapping can make any data look even. "
            f"More than {TURNS} turns beyond the circle: {count(tally.wound, 'value')}."
        )
        return inconclusive(finding, "Check the unit, or wrap the values in the file.")
    return passed


def _notes(axis: Axis, tally: ParameterTally, result: ParameterResult, criteria: Criteria) -> list[str]:
    notes = [hints.undeclared_grid(axis, tally.atoms) if result.status != "met" and result.kl is not None else ""]
    if tally.off_grid and axis.grid:
        step = quantity(float(axis.grid.step), axis.parameter.unit)
        notes.append(f"More than a quarter of a step off the grid of {step}: {count(tally.off_grid, 'value')}.")
    if result.sweep and result.sweep.worsens_at and result.status == "met":
        notes.append(f"At {result.sweep.worsens_at} bins V rates worse, by more than sampling explains.")
    limit = measures.band_limits(criteria.band(axis.parameter.tier))[1]
    if result.v_interval and result.status == "met" and result.v_interval[1] >= limit:
        notes.append(
            "The 95% interval for V reaches beyond the limit: other groups from the same source might not pass."
        )
    if result.v_interval and axis.parameter.target and axis.parameter.target.files:
        notes.append("The 95% intervals take the reference data as exact, so they are too narrow where it is small.")
    return notes


def _assess(axis: Axis, counts: Floats, target: ResolvedTarget, domain: Domain) -> tuple[Verdict, Measures, Diagnosis]:
    rows = int(counts.sum())
    shares = None if target.mass is None else axis.bins.total(target.mass)
    measured = Measures(
        edges=axis.bins.edges.tolist(),
        counts=counts.astype(np.int64).tolist(),
        target=None if shares is None else shares.tolist(),
        counted=rows,
        bin_coverage=int(np.count_nonzero(counts)) / len(counts),
    )
    verdict = inconclusive("No row is counted for this parameter.", "Supply data with values inside the ODD.")
    diagnosis = Diagnosis()
    if axis.parameter.kind == "constant" and rows:
        verdict = met(f"{axis.name} has its constant value, {extent(axis.parameter)}, in {count(rows, 'counted row')}.")
    elif shares is not None and rows:
        verdict, measured, diagnosis = _fitted(measured, axis, counts, shares, target, domain)
    return overruled(verdict, axis, target), measured, diagnosis


def overruled(verdict: Verdict, axis: Axis, target: ResolvedTarget) -> Verdict:
    """No measure counts while the target is undefined or in doubt, and none passes on an unconfirmed range."""
    if axis.parameter.kind != "constant" and axis.parameter.target is None:
        return NO_TARGET
    if target.doubt:
        return target.doubt
    return UNCONFIRMED if verdict.status == "met" and not axis.parameter.confirmed else verdict


def _fitted(
    measured: Measures, axis: Axis, counts: Floats, shares: Floats, target: ResolvedTarget, domain: Domain
) -> tuple[Verdict, Measures, Diagnosis]:
    criteria, rows = domain.criteria, int(counts.sum())
    v_limit = measures.band_limits(criteria.band(axis.parameter.tier))[1]
    chi2_terms = measures.chi2_terms(counts, shares)
    kl, v = measures.kl_divergence(counts, shares), measures.cramers_v(counts, shares)
    gaps = locate_gaps(axis, counts, shares, criteria, v_limit)
    needed = power.rows_needed(shares, v_limit, criteria, target.reference_rows)
    failure = _gate_failure(counts, shares, criteria)
    shortfall = describe_gaps(axis, gaps) or _excess(axis, counts, shares)
    fit = Fit(axis, shares, rows, target.reference_rows, kl, v, failure, shortfall, needed)
    verdict = judge(fit, criteria)
    ks, wasserstein = measures.distances(counts, shares, axis.bins.edges, axis.parameter.circular)
    measured = replace(
        measured,
        kl=kl,
        kl_rating=measures.rating(kl, measures.KL_LIMITS),
        cramers_v=v,
        v_rating=measures.rating(v, measures.V_LIMITS),
        v_per_dof=v / (len(counts) - 1) ** 0.5,
        chi2=float(chi2_terms.sum()),
        p_value=fit.p,
        ks=ks if axis.ordered else None,
        wasserstein=wasserstein if axis.ordered else None,
        kl_terms=measures.kl_terms(counts, shares).tolist(),
        chi2_terms=chi2_terms.tolist(),
    )
    if verdict.status == "met":
        return verdict, measured, Diagnosis(rows_needed=needed)
    size = power.effective(rows, target.reference_rows)
    notes = list(filter(None, [hints.unreshaped(axis, domain), hints.wider_edges(axis, shares, size)]))
    return verdict, measured, Diagnosis(indicative=bool(failure), gaps=gaps, rows_needed=needed, notes=notes)


def _gate_failure(counts: Floats, target: Floats, criteria: Criteria) -> str:
    least = power.min_per_bin(criteria)
    failing = counts < power.gate(counts.sum() * target, criteria)
    empty, few = int((counts == 0).sum()), int((counts < least).sum())
    reasons = (
        (empty, "empty"),
        (few - empty, f"below the minimum of {least:,} rows"),
        (int(failing.sum()) - few, f"below {percent(criteria.min_share, criteria.min_share)} of the expected rows"),
    )
    found = [(bins, reason) for bins, reason in reasons if bins]
    parts = found[0][1] if len(found) == 1 else ", ".join(f"{bins:,} {reason}" for bins, reason in found)
    return f"The bin gate fails in {failing.sum():,} of {len(counts):,} bins ({parts})." if failing.any() else ""


def _excess(axis: Axis, counts: Floats, target: Floats) -> str:
    """Where the misfit is greatest, for when no bin is short by much."""
    at = int(measures.chi2_terms(counts, target).argmax())
    where = span(axis.parameter, axis.bins.edges.tolist(), at, at)
    expected = round(counts.sum() * target[at])
    return f"{axis.name} departs most at {where}: {count(counts[at], 'row')}, {expected:,} expected."
