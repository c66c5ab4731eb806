"""Whether two tables' histograms have the same random ups and downs, as a table and its disguised copy do."""

import math

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import FINE, Axis

_PARTS = (FINE, 2000, 1000, 400, 200, 120)
_RANDOM = (0.6, 1.6)  # the mean square of the contrasts, which is 1 for independent rows
_FEWEST = 25  # contrasts
_DEVIATIONS = 5.0


def noise_correlation(axis: Axis, one: Counts, other: Counts) -> float | None:
    """The correlation of the noise in two tables' atoms, if it is beyond chance.

    A sweep or a rounded column has ups and downs that honest tables share, so one table must look random at all scales.
    """
    if not axis.ordered:
        return None
    finest = axis.equal_parts(FINE)
    rows = np.stack([finest.total(one), finest.total(other)])
    contrasts = [_contrasts(rows.reshape(2, parts // 4, 4, -1).sum(axis=3)) for parts in _PARTS]
    contrasts = [each for each in contrasts if each.shape[1] >= _FEWEST]
    if not any(all(_looks_random(each[side]) for each in contrasts) for side in (0, 1)):
        return None
    found = [_correlation(*each) for each in contrasts if _looks_random(each[0]) and _looks_random(each[1])]
    return max(filter(None, found), default=None)


def _contrasts(fours: Floats) -> Floats:
    """Of every four neighbouring parts, the outer two less the inner two: no slope of the density moves that."""
    fours = fours[:, (fours.sum(axis=2) > 0).all(axis=0)]
    return np.asarray(fours @ np.array([1, -1, -1, 1]) / np.sqrt(fours.sum(axis=2)))


def _looks_random(contrasts: Floats) -> bool:
    allowance = 2 * math.sqrt(2 / len(contrasts))
    return _RANDOM[0] / (1 + allowance) < float(np.mean(contrasts**2)) < _RANDOM[1] + allowance


def _correlation(one: Floats, other: Floats) -> float | None:
    correlation = float(one @ other / math.sqrt((one @ one) * (other @ other)))
    deviations = math.atanh(min(correlation, 0.999999)) * math.sqrt(len(one) - 3) if correlation > 0 else 0
    # Both may rise and fall with the density. A copy also differs less from its original than chance would have it.
    too_close = float(np.mean((one - other) ** 2)) < 2 * (1 - 2 * math.sqrt(2 / len(one)))
    return correlation if deviations > _DEVIATIONS and too_close else None
