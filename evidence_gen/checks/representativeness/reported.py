"""Measures that somebody else reported: rated, judged as far as they allow, and tested for being possible."""

import math
from dataclasses import replace

import numpy as np

from evidence_gen.checks.base import (
    ResolvedTarget,
)
from evidence_gen.checks.outcomes import (
    Diagnosis,
    Measures,
    ParameterResult,
    Verdict,
    compose,
    inconclusive,
)
from evidence_gen.checks.representativeness.counted import overruled
from evidence_gen.checks.representativeness.impossible import impossibilities
from evidence_gen.checks.representativeness.rules import Fit, judge
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import listing, percent
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.scan.measurements import ReportedRow
from evidence_gen.stats import measures, power

_ASK = "Ask for the counts per bin, and list them under `counts`."


def from_reported(axis: Axis, row: ReportedRow, target: ResolvedTarget, criteria: Criteria) -> ParameterResult:
    factor = math.sqrt(row.bins - 1) if row.v_form == "per-dof" else 1.0
    row = replace(row, cramers_v=row.cramers_v * factor, v_rounding=row.v_rounding * factor)
    verdict = inconclusive(
        f"The measures were computed on {row.bins:,} bins, but the ODD has {len(axis.bins):,}.", _ASK
    )
    diagnosis, shares = Diagnosis(indicative=row.bin_coverage < 1), None
    if axis.parameter.kind == "constant":
        verdict = inconclusive("Measures of fit say nothing of a constant.", _ASK)
    elif target.mass is not None and row.bins == len(axis.bins):
        shares = axis.bins.total(target.mass)
        verdict, diagnosis = _judged(axis, row, shares, target.reference_rows, criteria)
    measured = Measures(
        edges=axis.bins.edges.tolist(),
        target=None if shares is None else shares.tolist(),
        counted=row.rows,
        range_utilisation=row.range_utilisation,
        bin_coverage=row.bin_coverage,
        kl=row.kl,
        kl_rating=measures.rating(row.kl, measures.KL_LIMITS),
        cramers_v=row.cramers_v,
        v_rating=measures.rating(row.cramers_v, measures.V_LIMITS),
        v_per_dof=row.cramers_v / math.sqrt(row.bins - 1) if row.v_form and row.bins > 1 else None,
    )
    verdict = overruled(verdict, axis, target)
    verdict = replace(verdict, finding=f"Reported, not recomputed. {verdict.finding}")
    return compose(ParameterResult, verdict, measured, diagnosis)


def _judged(
    axis: Axis, row: ReportedRow, target: Floats, reference_rows: int | None, criteria: Criteria
) -> tuple[Verdict, Diagnosis]:
    kl_limit, v_limit = measures.band_limits(criteria.band(axis.parameter.tier))
    needed = power.rows_needed(target, v_limit, criteria, reference_rows)
    failure = ""
    if row.bin_coverage < 1:
        failure = f"The bin gate fails: bin coverage is {percent(row.bin_coverage, decimals=2)}."
    verdict = judge(Fit(axis, target, row.rows, reference_rows, row.kl, row.cramers_v, failure, "", needed), criteria)
    impossible = impossibilities(axis, row, target)
    diagnosis = Diagnosis(
        indicative=bool(failure), as_reported=verdict.status, impossible=impossible, rows_needed=needed
    )
    as_reported = f"Taken at face value, the verdict is '{verdict.status.replace('-', ' ')}'."
    if impossible:
        verdict = inconclusive(f"No histogram gives these values: {'; '.join(impossible)}. {as_reported}", _ASK)
    elif verdict.status != "met":
        verdict = replace(verdict, remedy=f"{_ASK} They locate any gap.")
    elif doubts := _unshown(row, kl_limit, v_limit, target, criteria):
        verdict = inconclusive(f"The report does not show {listing(doubts)}. {as_reported}", _ASK)
    return verdict, diagnosis


def _unshown(row: ReportedRow, kl_limit: float, v_limit: float, target: Floats, criteria: Criteria) -> list[str]:
    """What a pass would rest on that the printed numbers leave open."""
    least = power.min_per_bin(criteria)
    # One bin's term of χ² is at most the whole, which bounds how far below its share any bin can lie.
    floor = (row.rows or 0) * (target - (row.cramers_v + row.v_rounding) * np.sqrt(target * (1 - target))).min()
    inexact = row.kl > 0 or row.cramers_v > 0  # two zeros claim a perfect fit
    coarse = 1 / row.bins <= row.coverage_rounding < 0.01  # "100%" of 1,000 bins may be 996; "1.0" is taken as exact
    unshown = {
        "the number of rows": row.rows is None,
        "which form of V it uses": row.v_form is None,
        "enough digits to tell KL from its limit": inexact and row.kl + row.kl_rounding > kl_limit,
        "enough digits to tell V from its limit": inexact and row.cramers_v + row.v_rounding > v_limit,
        "enough digits of bin coverage to rule out an empty bin": coarse and floor <= 0,
        f"that each bin holds {least:,} rows": least > 1 and floor < least,
    }
    return [what for what, is_open in unshown.items() if is_open]
