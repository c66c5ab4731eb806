"""Causes of a misfit that more data would not mend: markers of missing values, clipping, and keys the project lacks."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from evidence_gen.checks.outcomes import Gap
from evidence_gen.checks.representativeness.views import declared_peaks, find_steps
from evidence_gen.checks.verdicts import Verdict, inconclusive
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import listing, percent, quantity
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors.parameters import ParameterTally

_LEAST_SHARE = 0.005
_TIMES = 5  # a peak holds this many times the rows of its larger neighbour
_DEVIANCE = 25  # five standard deviations


def undeclared_peaks(axis: Axis, tally: ParameterTally, mass: Floats | None) -> dict[float, float]:
    """Each peak's value and its share of the rows. `mass` is a declared target's, which may itself have peaks."""
    filled = np.flatnonzero(tally.atoms)
    if steps := find_steps(axis, tally.atoms):  # beside a stray row, every step would stand out
        filled = filled[steps.home[filled] == filled]
    if not axis.ordered or len(filled) < 2:
        return {}
    counts, total = tally.atoms[filled].astype(float), int(tally.atoms.sum())
    alone = (np.diff(axis.bins.starts) == 1)[axis.bins.of_atom]  # an atom that is a whole bin is left to the fit
    candidates = (counts > _LEAST_SHARE * total) & ~(declared_peaks(axis) | alone)[filled]
    peaks = {}
    for at in np.flatnonzero(candidates).tolist():
        beside = [other for other in (at - 1, at + 1) if 0 <= other < len(filled)]
        usual = counts[beside]
        if mass is not None and axis.grid:
            usual = usual * np.maximum(mass[filled[at]] / np.maximum(mass[filled[beside]], 1e-300), 1)
        if _stands_out(counts[at] - _two_groups(axis, tally, filled[at]), usual):
            peaks[_value_in(axis, filled[at])] = counts[at] / total
    return peaks


def _two_groups(axis: Axis, tally: ParameterTally, atom: int) -> float:
    """The rows of the atom's bin that its two longest groups may account for. A flight may well hold one value."""
    return float(np.sort(tally.scatter.table[:, axis.bins.of_atom[atom]])[-2:].sum()) if tally.scatter else 0.0


def _stands_out(rows: float, usual: Floats) -> bool:
    """Whether the atom's rows exceed its neighbours' beyond chance, by a likelihood ratio test."""
    if rows <= _TIMES * usual.max():
        return False
    counts = np.append(usual, rows)
    return bool(2 * (counts * np.log(counts / counts.mean())).sum() > _DEVIANCE)


def _value_in(axis: Axis, atom: int) -> float:
    """The value with the fewest digits that the atom holds."""
    low, high = float(axis.cuts[atom]), float(axis.cuts[atom + 1])
    closed = atom == axis.size - 1 and not (axis.grid or axis.parameter.circular)
    for places in range(-math.ceil(math.log10(max(abs(low), abs(high)))), 120):
        for value in (round(low, places), round(high, places), round((low + high) / 2, places)):
            on_grid = not axis.grid or value == low or axis.grid.size > axis.size
            if on_grid and (low <= value < high or (closed and value == high)):
                return value + 0.0
    return low


def peak_doubt(axis: Axis, peaks: dict[float, float]) -> Verdict | None:
    if not peaks:
        return None
    unit = axis.parameter.unit
    where = listing(f"{quantity(value, unit)} ({percent(share)} of the rows)" for value, share in peaks.items())
    finding = f"Far more rows lie at {where} than beside it, as from a marker of missing values or from clipping."
    if axis.parameter.circular:
        finding += " A marker beyond the circle, such as −999, is wrapped onto it."
    values = ", ".join(repr(value).removesuffix(".0") for value in sorted({*axis.parameter.peaks, *peaks}))
    remedy = (
        "If it is a marker, add `csv: {missing: VALUE}` with the value as the file has it. "
        f"If it rightly recurs, add `peaks: [{values}]` to {axis.name}."
    )
    return inconclusive(finding, remedy)


def lacking_keys(axis: Axis, gaps: Sequence[Gap], domain: Domain) -> Iterator[str]:
    """Keys of the target that may explain its gaps."""
    target, last = axis.parameter.target, len(axis.bins) - 1
    assert target
    # Rounding within a range leaves each end point half a step, so the two end bins are short, and no others.
    only_the_ends = {(gap.first, gap.last) for gap in gaps if gap.rows} == {(0, 0), (last, last)}
    if only_the_ends and axis.grid and not (axis.parameter.circular or target.rounded):
        yield "If the values were rounded, set `rounded: true` in the target."
    if any(axis.name in region.names for region in domain.regions) and not (target.reshape or target.files):
        yield "An exclusion cuts into this parameter. If the target describes it before that cut, set `reshape: true`."
