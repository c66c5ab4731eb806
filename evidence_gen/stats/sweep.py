"""How the fit depends on the number of bins (the paper's Figure 4), from the atoms of one tally."""

import math
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import SWEEP, Axis
from evidence_gen.stats import measures


@dataclass(frozen=True)
class Sweep:
    """The fit against the number of equal bins."""

    bins: list[int]
    cramers_v: list[float]
    log10_p: list[float]
    worsens_at: int | None  # the fewest bins at which the fit fails by more than chance


def sweep(axis: Axis, atoms: Counts, mass: Floats, size: float, worsens_at: int | None) -> Sweep | None:
    """`size` is the row count for p."""
    if not axis.ordered or (axis.parameter.target and axis.parameter.target.weights):
        return None
    bins, vs, logs = [], [], []
    totals = np.stack([axis.finest.total(atoms), axis.finest.total(mass)])
    for count in SWEEP:
        if axis.grid and count > axis.grid.size:
            break
        counts, target = totals.reshape(2, count, -1).sum(axis=2)
        if target.min() < 1e-280:
            continue
        v = measures.cramers_v(counts, target)
        bins.append(count)
        vs.append(v)
        logs.append(measures.log_p_value(v * v * size, count - 1) / math.log(10))
    return Sweep(bins, vs, logs, worsens_at) if bins else None
