"""How the fit depends on the number of bins (the paper's Figure 4), from the atoms of one tally."""

import math
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import FINE, SWEEP, Axis
from evidence_gen.project.model import Rating
from evidence_gen.stats import measures
from evidence_gen.stats.power import LEAST_EXPECTED


@dataclass(frozen=True)
class Sweep:
    """The fit against the number of equal bins."""

    bins: list[int]
    cramers_v: list[float]
    log10_p: list[float]
    worsens_at: int | None  # the fewest bins at which V rates worse than sampling explains


def sweep(axis: Axis, atoms: Counts, mass: Floats, rating: Rating, size: float, draws: float) -> Sweep | None:
    """`size` is the row count for p, and `draws` the one that sampling noise goes by."""
    if not axis.ordered or (axis.parameter.target and axis.parameter.target.weights):
        return None
    bins, vs, logs, worsens_at = [], [], [], None
    fine = axis.equal_parts(FINE)
    totals = np.stack([fine.total(atoms), fine.total(mass)])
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
        # Even a perfect sample scores χ² = k − 1 ± √(2(k − 1)). Take off four of those deviations.
        explained = (count - 1 + 4 * math.sqrt(2 * (count - 1))) / draws
        beyond_chance = measures.rating(math.sqrt(max(v * v - explained, 0)), measures.V_LIMITS)
        if measures.worse(beyond_chance, rating) != rating and np.all(size * target >= LEAST_EXPECTED):
            worsens_at = worsens_at or count
    return Sweep(bins, vs, logs, worsens_at) if bins else None
