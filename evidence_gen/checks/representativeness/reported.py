"""Measures that somebody else reported: rated, judged as far as they allow, and tested for being possible."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.checks.representativeness.counted import overruled
from evidence_gen.checks.representativeness.gate import Gate, expects_too_little, probably_enough
from evidence_gen.checks.representativeness.rules import Fit, judge
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.checks.verdicts import Status, compose, inconclusive
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, listing, number, percent
from evidence_gen.data.records import ReportedRow
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Estimate, Noise

_ASK = "The counts per bin would settle this. Ask for them, and list them under `counts`."


def from_reported(axis: Axis, row: ReportedRow, draws: Draws, target: ResolvedTarget, own: Criteria) -> ParameterResult:
    factor = math.sqrt(row.bins - 1) if row.v_form == "per-dof" else 1.0
    row = replace(row, cramers_v=row.cramers_v * factor, v_rounding=row.v_rounding * factor)
    if axis.parameter.kind == "constant" or axis.parameter.is_coverage_only:
        verdict = inconclusive("Measures of fit say nothing of a constant, or of how much data each bin holds.", _ASK)
    elif target.mass is None or row.bins != len(axis.bins):
        finding = f"The measures were computed on {row.bins:,} bins, but the ODD has {len(axis.bins):,}."
        verdict = inconclusive(finding, _ASK)
    else:
        verdict = _judged(axis, row, draws, axis.bins.total(target.mass), target, own)
    return compose(
        ParameterResult,
        verdict,
        overruled(verdict, axis, target).after("Reported, not recomputed."),
        row,  # for its KL, V, bin coverage and range utilisation
        indicative=row.bin_coverage < 1,
        edges=axis.bins.edges.tolist(),
        counted=row.rows,
        kl_rating=measures.rating(row.kl, measures.KL_LIMITS),
        v_rating=measures.rating(row.cramers_v, measures.V_LIMITS),
        v_per_dof=row.cramers_v / math.sqrt(row.bins - 1) if row.v_form and row.bins > 1 else None,
    )


def _judged(
    axis: Axis, row: ReportedRow, draws: Draws, shares: Floats, target: ResolvedTarget, criteria: Criteria
) -> ParameterResult:
    gate = _gate(row, shares, target.reference_rows, criteria)
    of_reference = _noise(row, shares, target.reference.draws if target.reference else None)
    estimate = Estimate(row.cramers_v**2, _noise(row, shares, row.rows), of_reference)
    fit = Fit(axis, criteria, draws, row.rows or 0, row.kl, row.cramers_v, estimate, gate)
    face_value: Status = "met" if fit.is_within else "not-met"
    impossible = list(_impossibilities(axis, row, shares))
    as_reported = f"{gate.failure} Taken at face value, the verdict is '{face_value.replace('-', ' ')}'.".strip()
    unshown = _unshown(row, *fit.limits, shares, criteria)
    if impossible:
        verdict = inconclusive(f"No histogram gives these values: {'; '.join(impossible)}. {as_reported}", _ASK)
    elif not row.rows or (unshown and fit.is_within):
        verdict = inconclusive(f"The report does not show {listing(unshown)}. {as_reported}", _ASK)
    elif (verdict := judge(fit)[0]).status == "not-met":
        verdict = replace(verdict, remedy=f"{_ASK} They locate any gap.")
    elif verdict.status == "met":
        verdict = verdict.adding("The report has no counts per bin, so a bin with too few rows may go unseen.")
    return compose(ParameterResult, verdict, target=shares.tolist(), as_reported=face_value, impossible=impossible)


def _gate(row: ReportedRow, shares: Floats, reference_rows: int | None, criteria: Criteria) -> Gate:
    rows = row.rows or 0
    thin = expects_too_little(shares, rows, reference_rows)
    growth = max(probably_enough(power.LEAST_DRAWS) / max(rows * float(shares.min()), 1e-300), 1.5)
    if row.bin_coverage == 1:
        return Gate(thin=thin, growth=growth if thin else 1.0)
    # The empty bins may be the thinnest, and even those should have held this much.
    empty = max(round(row.bins * (1 - row.bin_coverage)), 1)
    expected = power.effective(rows, reference_rows) * float(np.sort(shares)[empty - 1])
    is_real = expected > -math.log((1 - criteria.confidence) / (10 * row.bins))
    return Gate(f"Some bins are empty: bin coverage is {percent(row.bin_coverage, decimals=2)}.", is_real, thin, growth)


def _noise(row: ReportedRow, shares: Floats, draws: float | None) -> Noise:
    """That of independent rows, wherever the departure lies: no share exceeds its target by more than V √P."""
    if not draws:
        return Noise()
    scale = 1 / math.sqrt(shares.min())
    largest, freedom = 1 + row.cramers_v * scale, row.bins - 1
    return Noise(freedom, math.sqrt(2 * freedom), largest * row.cramers_v**2, largest, scale).after(draws)


def _unshown(row: ReportedRow, kl_limit: float, v_limit: float, target: Floats, criteria: Criteria) -> list[str]:
    """What a pass would rest on that the printed numbers leave open."""
    least = power.draws_needed(criteria)
    # One bin's term of χ², or of KL, is at most the whole, which bounds how far below its share any bin can lie.
    by_v = target - (row.cramers_v + row.v_rounding) * np.sqrt(target * (1 - target))
    by_kl = target * np.exp(-1 - (row.kl + row.kl_rounding) / target)
    floor = (row.rows or 0) * np.maximum(by_v, by_kl).min()
    inexact = row.kl > 0 or row.cramers_v > 0  # two zeros claim a perfect fit
    coarse = 1 / row.bins <= row.coverage_rounding < 0.01  # "100%" of 1,000 bins may be 996; "1.0" is taken as exact
    unshown = {
        "the number of rows": not row.rows,
        "which form of V it uses": row.v_form is None,
        "enough digits to tell KL from its limit": inexact and row.kl + row.kl_rounding > kl_limit,
        "enough digits to tell V from its limit": inexact and row.cramers_v + row.v_rounding > v_limit,
        "enough digits of bin coverage to rule out an empty bin": coarse and floor < 1,
        f"that each bin holds {least:,} rows": inexact and bool(row.rows) and floor < least,
    }
    return [what for what, is_open in unshown.items() if is_open]


def _impossibilities(axis: Axis, row: ReportedRow, target: Floats) -> Iterator[str]:
    """The bounds that any histogram obeys and this row breaks, allowing for rounding. Its V is in the form of Eq. 5."""
    # The fewest and the most filled bins that round to the coverage. They cross where no number does.
    slack = 1e-9 + (0 if row.bin_coverage == 1 else row.coverage_rounding)
    fewest, most = math.ceil(row.bins * (row.bin_coverage - slack)), math.floor(row.bins * (row.bin_coverage + slack))
    if most < fewest:
        share = percent(row.bin_coverage, decimals=2)
        yield f"a bin coverage of {share} is not a whole number of the {row.bins:,} bins"
    yield from _impossible_measures(row, target, empty=min(max(row.bins - max(fewest, most), 0), row.bins - 1))
    if row.rows is not None and row.rows < (filled := min(fewest, most)):
        yield f"{count(row.rows, 'row')} cannot fill {filled:,} bins"
    if (used := row.range_utilisation) is not None and row.bin_coverage >= 1 and axis.ordered:
        # Data in the first bin and in the last spans all those between, less a step where it is snapped to a grid.
        least = (axis.bins.edges[-2] - axis.bins.edges[1] - (float(axis.grid.step) if axis.grid else 0)) / axis.period
        if used + row.utilisation_rounding < least * (1 - 1e-9):
            yield f"data in every bin spans at least {percent(least)} of the range, not {percent(used)}"


def _impossible_measures(row: ReportedRow, target: Floats, empty: int) -> Iterator[str]:
    masses, printed_v = np.sort(target), number(row.cramers_v, 4)
    lowest_v, highest_v = max(row.cramers_v - row.v_rounding, 0), row.cramers_v + row.v_rounding
    # With target mass m in empty bins, V² ≥ m / (1 − m). The thinnest bins give the least m.
    least_v = math.sqrt(masses[:empty].sum() / masses[empty:].sum())
    if highest_v < least_v * (1 - 1e-9):
        yield f"with {count(empty, 'empty bin')}, V is at least {number(least_v, 3)}, not {printed_v}"
    # No bin is short by more than the fraction d = V / √min(P), so KL ≤ Σ (P − Q)² / Q ≤ V² / (1 − d).
    reach = highest_v / math.sqrt(masses[0])
    if reach < 1 and row.kl - row.kl_rounding > (most_kl := highest_v**2 / (1 - reach)):
        yield f"with V = {printed_v}, KL is at most {number(most_kl, 3)}, not {number(row.kl)}"
    # Pinsker's inequality: with t the total variation distance, KL ≥ 2t² ≥ Σ (P − Q)² ≥ V² min(P).
    least_kl = lowest_v**2 * float(masses[0])
    if row.bin_coverage >= 1 and row.kl + row.kl_rounding < least_kl:
        yield f"with V = {printed_v}, KL is at least {number(least_kl, 3)}, not {number(row.kl)}"
