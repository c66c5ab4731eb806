"""Bounds that the measures of any histogram obey. Each allows for the rounding of the printed values."""

import math

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, number, percent
from evidence_gen.data.records import ReportedRow
from evidence_gen.odd.axis import Axis


def impossibilities(axis: Axis, row: ReportedRow, target: Floats) -> list[str]:
    """The bounds that the row breaks. Its V is in the form of Eq. 5."""
    measures = (_empty_bins(row, target), _divergence(row, target), _pinsker(row, target))
    broken = (_coverage(row), *measures, _rows(row), _utilisation(axis, row))
    return list(filter(None, broken))


def _populated(row: ReportedRow) -> tuple[int, int]:
    """The fewest and the most bins that round to the coverage. They cross where no number does."""
    slack = 1e-9 + (0 if row.bin_coverage == 1 else row.coverage_rounding)
    return math.ceil(row.bins * (row.bin_coverage - slack)), math.floor(row.bins * (row.bin_coverage + slack))


def _coverage(row: ReportedRow) -> str:
    fewest, most = _populated(row)
    share = percent(row.bin_coverage, decimals=2)
    return f"a bin coverage of {share} is not a whole number of the {row.bins:,} bins" if most < fewest else ""


def _empty_bins(row: ReportedRow, target: Floats) -> str:
    """With target mass m in empty bins, V² ≥ m / (1 − m). The thinnest bins give the least m."""
    empty = min(max(row.bins - max(_populated(row)), 0), row.bins - 1)
    masses = np.sort(target)
    least = math.sqrt(masses[:empty].sum() / masses[empty:].sum())
    if row.cramers_v + row.v_rounding >= least * (1 - 1e-9):
        return ""
    return f"with {count(empty, 'empty bin')}, V is at least {number(least, 3)}, not {number(row.cramers_v, 4)}"


def _divergence(row: ReportedRow, target: Floats) -> str:
    """No bin is short by more than the fraction d = V / √min(P), so KL ≤ Σ (P − Q)² / Q ≤ V² / (1 − d)."""
    v = row.cramers_v + row.v_rounding
    reach = v / math.sqrt(target.min())
    if reach >= 1 or row.kl - row.kl_rounding <= (most := v**2 / (1 - reach)):
        return ""
    return f"with V = {number(row.cramers_v, 4)}, KL is at most {number(most, 3)}, not {number(row.kl)}"


def _pinsker(row: ReportedRow, target: Floats) -> str:
    """With t the total variation distance, KL ≥ 2t² ≥ Σ (P − Q)² ≥ V² min(P)."""
    least = max(row.cramers_v - row.v_rounding, 0) ** 2 * float(target.min())
    if row.bin_coverage < 1 or row.kl + row.kl_rounding >= least:
        return ""
    return f"with V = {number(row.cramers_v, 4)}, KL is at least {number(least, 3)}, not {number(row.kl)}"


def _rows(row: ReportedRow) -> str:
    fewest = min(_populated(row))
    return f"{count(row.rows, 'row')} cannot fill {fewest:,} bins" if row.rows is not None and row.rows < fewest else ""


def _utilisation(axis: Axis, row: ReportedRow) -> str:
    """Data in the first bin and in the last spans all those between, less a step where it is snapped to a grid."""
    if row.range_utilisation is None or row.bin_coverage < 1 or not axis.ordered:
        return ""
    edges = axis.bins.edges
    least = (edges[-2] - edges[1] - (float(axis.grid.step) if axis.grid else 0)) / axis.period
    if row.range_utilisation + row.utilisation_rounding >= least * (1 - 1e-9):
        return ""
    return f"data in every bin spans at least {percent(least)} of the range, not {percent(row.range_utilisation)}"
