"""Finding each value's atom exactly, several times faster than a binary search."""

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Floats
from evidence_gen.odd.axis import Axis

Slots = NDArray[np.intp]
"""Slot 0 is below the range, 1 to `axis.size` are the atoms, then come above the range, and missing."""

_MOST_STEPS = 6


class Locator:
    """An evenly spaced guide gives a slot that is at most a few short. Comparing with the true cuts finishes it."""

    def __init__(self, axis: Axis) -> None:
        cuts = axis.cuts.copy()
        if axis.grid is None:
            cuts[-1] = np.nextafter(cuts[-1], np.inf)  # the last atom is closed
        self.cuts = cuts
        self.size = axis.size
        self._next_cut = np.append(cuts, np.nan)
        for self._marks in (axis.size, 4 * axis.size):
            self._scale = self._marks / (cuts[-1] - cuts[0]) if axis.size > 1 else 0.0
            self._origin = cuts[0] - (cuts[-1] - cuts[0]) / self._marks / 2
            marks = self._guide(cuts, clip=True)
            self._steps = int(np.bincount(marks).max())
            if self._steps == 1:
                break
        starts = np.searchsorted(marks, np.arange(self._marks + 1))
        self._starts = None if np.array_equal(marks, np.arange(self._marks + 1)) else starts

    def _guide(self, values: Floats, clip: bool) -> Slots:
        """Never falls as the value rises, which is all that exactness needs."""
        position: Floats = values - self._origin
        position *= self._scale
        if clip:
            np.fmin(np.fmax(position, 0, out=position), self._marks, out=position)
        return position.astype(np.intp)

    def slots(self, values: Floats, lowest: float, highest: float) -> Slots:
        """`lowest` and `highest` are NaN if any value is."""
        if self._steps > _MOST_STEPS:
            slots = np.searchsorted(self.cuts, values, "right")
        else:
            slots = self._guide(values, clip=not (self.cuts[0] <= lowest and highest < self.cuts[-1]))
            if self._starts is not None:
                slots = self._starts.take(slots)
            for _ in range(self._steps):
                slots += values >= self._next_cut.take(slots)
        if np.isnan(lowest):
            slots[np.isnan(values)] = self.size + 2
        return slots
