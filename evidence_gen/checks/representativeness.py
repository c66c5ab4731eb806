"""One parameter's counts against its target."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from evidence_gen.checks import hints
from evidence_gen.checks.gaps import describe_gaps, locate_gaps
from evidence_gen.checks.outcomes import ParameterResult, Verdict
from evidence_gen.checks.verdict import NO_TARGET, UNCONFIRMED, Fit, judge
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

V = TypeVar("V", bound=Verdict)


@dataclass(frozen=True)
class ResolvedTarget:
    """A parameter's target as probability per atom, and any reason why a comparison with it settles nothing."""

    mass: Floats | None  # None where no measure can be computed
    reference_rows: int | None = None
    doubt: Verdict | None = None


def with_verdict(result: V, verdict: Verdict) -> V:
    return replace(result, status=verdict.status, finding=verdict.finding, remedy=verdict.remedy)


def from_tally(axis: Axis, tally: ParameterTally, aim: ResolvedTarget, domain: Domain) -> ParameterResult:
    result = from_counts(axis, axis.bins.total(tally.atoms), aim, domain)
    low, high = axis.parameter.bounds
    spanned = axis.ordered and tally.minimum is not None and tally.maximum is not None
    result = replace(
        result,
        below=tally.below,
        above=tally.above,
        missing=tally.missing,
        excluded=tally.excluded,
        off_grid=tally.off_grid if axis.grid else None,
        unknown=tally.unknown,
        minimum=tally.minimum,
        maximum=tally.maximum,
        range_utilisation=min(((tally.maximum or 0) - (tally.minimum or 0)) / (high - low), 1e300) if spanned else None,
    )
    if aim.mass is not None and result.counted and result.v_rating:
        spread = uncertainty(tally.buckets, np.array(result.target)) if len(tally.buckets) else Uncertainty()
        size = power.effective(result.counted, aim.reference_rows)
        draws = power.effective(spread.effective_rows or result.counted, aim.reference_rows)
        swept = sweep(axis, tally.atoms, aim.mass, result.v_rating, size, draws)
        result = replace(
            result, sweep=swept, effective_rows=spread.effective_rows, kl_interval=spread.kl, v_interval=spread.v
        )
    if result.status == "met":
        result = with_verdict(result, _qualified(axis, tally, result, domain.criteria))
    return replace(result, notes=[*filter(None, _notes(axis, tally, result, domain.criteria)), *result.notes])


def is_wound(tally: ParameterTally, criteria: Criteria) -> bool:
    """Whether so many values were wrapped many times over that their counts say little."""
    return bool(tally.wound > criteria.max_outside * tally.atoms.sum())


def _qualified(axis: Axis, tally: ParameterTally, result: ParameterResult, criteria: Criteria) -> Verdict:
    """A pass, with what the counts alone do not show."""
    if axis.parameter.kind == "constant" and (off := tally.below + tally.above):
        return Verdict(status="met", finding=f"{result.finding} Off that value, and so outside the ODD: {off:,}.")
    if is_wound(tally, criteria):
        finding = (
            f"The fit passes, but wrapping can make any data look even. "
            f"More than {TURNS} turns beyond the circle: {count(tally.wound, 'value')}."
        )
        return Verdict(status="inconclusive", finding=finding, remedy="Check the unit, or wrap the values in the file.")
    return result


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


def from_counts(axis: Axis, counts: Floats, aim: ResolvedTarget, domain: Domain) -> ParameterResult:
    rows = int(counts.sum())
    target = None if aim.mass is None else axis.bins.total(aim.mass)
    result = ParameterResult(
        status="inconclusive",
        finding="No row is counted for this parameter.",
        remedy="Supply data with values inside the ODD.",
        edges=axis.bins.edges.tolist(),
        counts=counts.astype(np.int64).tolist(),
        target=None if target is None else target.tolist(),
        counted=rows,
        bin_coverage=int(np.count_nonzero(counts)) / len(counts),
    )
    if axis.parameter.kind == "constant" and rows:
        finding = f"{axis.name} has its constant value, {extent(axis.parameter)}, in {count(rows, 'counted row')}."
        result = with_verdict(result, Verdict(status="met", finding=finding))
    elif target is not None and rows:
        result = _measured(result, axis, counts, target, aim, domain)
    return overruled(result, axis, aim)


def overruled(result: ParameterResult, axis: Axis, aim: ResolvedTarget) -> ParameterResult:
    """No measure counts while the target is undefined or in doubt, and none passes on an unconfirmed range."""
    if axis.parameter.kind != "constant" and axis.parameter.target is None:
        return with_verdict(result, NO_TARGET)
    if aim.doubt:
        return with_verdict(result, aim.doubt)
    return with_verdict(result, UNCONFIRMED) if result.status == "met" and not axis.parameter.confirmed else result


def _measured(
    result: ParameterResult, axis: Axis, counts: Floats, target: Floats, aim: ResolvedTarget, domain: Domain
) -> ParameterResult:
    criteria, rows = domain.criteria, int(counts.sum())
    v_limit = measures.band_limits(criteria.band(axis.parameter.tier))[1]
    chi2_terms = measures.chi2_terms(counts, target)
    kl, v = measures.kl_divergence(counts, target), measures.cramers_v(counts, target)
    gaps = locate_gaps(axis, counts, target, criteria, v_limit)
    needed = power.rows_needed(target, v_limit, criteria, aim.reference_rows)
    failure = _gate_failure(counts, target, criteria)
    shortfall = describe_gaps(axis, gaps) or _excess(axis, counts, target)
    fit = Fit(axis, target, rows, aim.reference_rows, kl, v, failure, shortfall, needed)
    verdict = judge(fit, criteria)
    ks, wasserstein = measures.distances(counts, target, axis.bins.edges, axis.parameter.circular)
    size = power.effective(rows, aim.reference_rows)
    notes = [hints.unreshaped(axis, domain), hints.wider_edges(axis, target, size)] if verdict.status != "met" else []
    return replace(
        with_verdict(result, verdict),
        kl=kl,
        kl_rating=measures.rating(kl, measures.KL_LIMITS),
        cramers_v=v,
        v_rating=measures.rating(v, measures.V_LIMITS),
        v_per_dof=v / (len(counts) - 1) ** 0.5,
        chi2=float(chi2_terms.sum()),
        p_value=fit.p,
        ks=ks if axis.ordered else None,
        wasserstein=wasserstein if axis.ordered else None,
        kl_terms=measures.kl_terms(counts, target).tolist(),
        chi2_terms=chi2_terms.tolist(),
        indicative=bool(failure),
        gaps=gaps if verdict.status != "met" else [],
        rows_needed=needed,
        notes=list(filter(None, notes)),
    )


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
