"""How many rows would meet in a cell by chance, given the steps that their values are rounded to."""

import math

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.copies.comparing.pool import FINEST
from evidence_gen.copies.row_sample import Places

ENOUGH_PAIRS = 30  # to extrapolate from
_LEAST_DIMENSION = 0.75  # a density with a pole shows less than 1


def _gaps(places: Places) -> Floats:
    return np.diff(np.unique(places[np.isfinite(places)]).astype(float))


def _even_step(gaps: Floats) -> float | None:
    """The step, if the levels are plainly those of a grid."""
    even = gaps[1:][np.abs(np.diff(gaps)) < 0.02 * gaps[1:]]
    return float(np.median(even)) if len(even) >= max(len(gaps) / 5, 3) else None


def rounding_step(places: Places) -> float:
    """The step that a column seems to be rounded to, as a share of its range."""
    gaps = _gaps(places)
    return max(_even_step(gaps) or float(gaps.min(initial=1)), 2.0**-FINEST)


def level_step(places: Places) -> float:
    """The step of a column that has levels: even ones, or ones that these distinct rows share. Otherwise 0."""
    gaps = _gaps(places)
    shared = len(gaps) < np.isfinite(places).sum() / 2
    return max(_even_step(gaps) or 0, float(gaps.mean()) if shared and len(gaps) else 0)


class Chance:
    """Extrapolates the pairs of unequal rows in coarse cells to finer cells, by the dimension that they show."""

    def __init__(self, pairs: dict[int, float], steps: Floats) -> None:
        self._pairs, self._steps = pairs, steps

    def pairs(self, level: int | None, cautious: bool = False) -> float:
        """The pairs that a smooth density puts in the cells of this level, or on equal values.

        `cautious` rounds the dimension down: one too many would leave a grid with a derived parameter no ties.
        """
        width = 0.0 if level is None else 2.0**-level
        own = 0.0 if level is None else self._pairs[level]
        narrowest = max(4 * width, 2 * float(self._steps.min()))
        wider = [each for each in self._pairs if 2.0**-each >= narrowest] or [min(self._pairs)]
        base = max((each for each in wider if self._pairs[each] - own >= ENOUGH_PAIRS), default=min(wider))
        pairs = self._pairs[base] - own + 1
        coarser = max(base - 2, min(self._pairs))
        dimension = math.log2(max(self._pairs[coarser] - own + 1, pairs) / pairs) / max(base - coarser, 1)
        if cautious:
            dimension = math.floor(dimension - 0.25)
        # Of the ranges that these cells resolve, those with the widest steps are taken to be the free ones.
        ratios = np.sort(np.maximum(self._steps, width) * 2.0**base)[::-1]
        ratios = ratios[ratios < 1]
        if not len(ratios):
            return math.inf
        least = 1 if level is None else _LEAST_DIMENSION
        ratio = float(np.prod(ratios ** np.clip(max(dimension, least) - np.arange(len(ratios)), 0, 1)))
        return pairs * ratio / (1 - ratio)
