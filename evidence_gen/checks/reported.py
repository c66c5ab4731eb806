"""Measures that somebody else reported: rated, judged as far as they allow, and tested for being possible."""

import math
from dataclasses import replace

import numpy as np

from evidence_gen.checks.bounds import impossibilities
from evidence_gen.checks.outcomes import ParameterResult, Verdict
from evidence_gen.checks.representativeness import ResolvedTarget, overruled, with_verdict
from evidence_gen.checks.verdict import Fit, judge
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import listing, percent
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.scan.measurements import ReportedRow
from evidence_gen.stats import measures, power

_ASK = "Ask for the counts per bin, and list them under `counts`."


def from_reported(axis: Axis, row: ReportedRow, aim: ResolvedTarget, criteria: Criteria) -> ParameterResult:
    factor = math.sqrt(row.bins - 1) if row.v_form == "per-dof" else 1.0
    row = replace(row, cramers_v=row.cramers_v * factor, v_rounding=row.v_rounding * factor)
    result = ParameterResult(
        status="inconclusive",
        finding=f"The measures were computed on {row.bins:,} bins, but the ODD has {len(axis.bins):,}.",
        remedy=_ASK,
        edges=axis.bins.edges.tolist(),
        counted=row.rows,
        range_utilisation=row.range_utilisation,
        bin_coverage=row.bin_coverage,
        kl=row.kl,
        kl_rating=measures.rating(row.kl, measures.KL_LIMITS),
        cramers_v=row.cramers_v,
        v_rating=measures.rating(row.cramers_v, measures.V_LIMITS),
        v_per_dof=row.cramers_v / math.sqrt(row.bins - 1) if row.v_form and row.bins > 1 else None,
        indicative=row.bin_coverage < 1,
    )
    if axis.parameter.kind == "constant":
        result = replace(result, finding="Measures of fit say nothing of a constant.")
    elif aim.mass is not None and row.bins == len(axis.bins):
        result = _judged(result, axis, row, axis.bins.total(aim.mass), aim, criteria)
    result = overruled(result, axis, aim)
    return replace(result, finding=f"Reported, not recomputed. {result.finding}")


def _judged(
    result: ParameterResult, axis: Axis, row: ReportedRow, target: Floats, aim: ResolvedTarget, criteria: Criteria
) -> ParameterResult:
    kl_limit, v_limit = measures.band_limits(criteria.band(axis.parameter.tier))
    needed = power.rows_needed(target, v_limit, criteria, aim.reference_rows)
    failure = f"The bin gate fails: bin coverage is {percent(row.bin_coverage, decimals=2)}." * (row.bin_coverage < 1)
    fit = Fit(axis, target, row.rows, aim.reference_rows, row.kl, row.cramers_v, failure, "", needed)
    verdict = judge(fit, criteria)
    impossible = impossibilities(axis, row, target)
    result = replace(
        result, target=target.tolist(), as_reported=verdict.status, impossible=impossible, rows_needed=needed
    )
    as_reported = f"Taken at face value, the verdict is '{verdict.status.replace('-', ' ')}'."
    if impossible:
        finding = f"No histogram gives these values: {'; '.join(impossible)}. {as_reported}"
    elif verdict.status == "met" and (doubts := _unshown(row, kl_limit, v_limit, target, criteria)):
        finding = f"The report does not show {listing(doubts)}. {as_reported}"
    else:
        return with_verdict(result, replace(verdict, remedy=verdict.remedy and f"{_ASK} They locate any gap."))
    return with_verdict(result, Verdict(status="inconclusive", finding=finding, remedy=_ASK))


def _unshown(row: ReportedRow, kl_limit: float, v_limit: float, target: Floats, criteria: Criteria) -> list[str]:
    """What a pass would rest on that the printed numbers leave open."""
    least = power.min_per_bin(criteria)
    # One bin's term of χ² is at most the whole, which bounds how far below its share any bin can lie.
    floor = (row.rows or 0) * (target - (row.cramers_v + row.v_rounding) * np.sqrt(target * (1 - target))).min()
    inexact = row.kl > 0 or row.cramers_v > 0  # two zeros claim a perfect fit
    coarse = 1 / row.bins <= row.coverage_rounding < 0.01  # "100%" of 1,000 bins may be 996; "1.0" is taken as exact
    return [
        *["the number of rows"] * (row.rows is None),
        *["which form of V it uses"] * (row.v_form is None),
        *["enough digits to tell KL from its limit"] * (inexact and row.kl + row.kl_rounding > kl_limit),
        *["enough digits to tell V from its limit"] * (inexact and row.cramers_v + row.v_rounding > v_limit),
        *["enough digits of bin coverage to rule out an empty bin"] * bool(coarse and floor <= 0),
        *[f"that each bin holds {least:,} rows"] * bool(least > 1 and floor < least),
    ]
