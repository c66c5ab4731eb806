"""Moving whole rows between candidates until every bin has its floor and every subject's V is small enough."""

from collections.abc import Sequence

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.planning.effort import Effort
from evidence_gen.planning.needs.demand import Demand

_MOST_MOVES = 1_500  # of one length
_MOST_FAILURES = 20  # in a row
_RESTS = 60  # the moves for which an entry that found no better place is left alone
_LEAST_PROGRESS = 0.98  # of what remains, over that many moves
_HOPELESS = 1  # V² over what is allowed, as a multiple of that, once the moves are fine
_FINE = 10  # moves to a bin's rows
_FLOOR_COST = 1e3  # of a row that a bin lacks, where the steepest change in V counts 1
_NEAR_IDEAL = 1e-4  # between moves that are about as good


def exchange(
    rows: Counts, ideal: Floats, lot: Counts, subjects: Sequence[tuple[Demand, Counts]], later: int, effort: Effort
) -> None:
    """Changes `rows` in place, within each lot. Each subject comes with the piece of each entry."""
    bins = _Bins(subjects, rows, later)
    starts = np.searchsorted(lot, np.arange(lot[-1] + 2))
    has_choice = (np.diff(starts) > 1)[lot]
    step = 4 ** int(np.log(max(rows.max() / 4, 1)) / np.log(4))
    while step:
        rests_until, failures, remaining = np.zeros(len(rows), np.int64), 0, (np.inf, np.inf)
        for move in range(_MOST_MOVES):
            movable = np.flatnonzero((rows >= step) & has_choice & (rests_until <= move))
            if not any(bins.remaining()) or failures == _MOST_FAILURES or not len(movable):
                break
            if move % _RESTS == 0:
                before, remaining = remaining, bins.remaining()
                if all(now >= _LEAST_PROGRESS * then for now, then in zip(remaining, before, strict=True)):
                    break
            effort.spend(bins.slots.size)
            adding, removing = bins.costs(step)
            surplus = _NEAR_IDEAL * np.log(rows[movable] / (ideal[movable] + 0.01))
            source = movable[(removing[bins.slots[:, movable]].sum(axis=0) - surplus).argmin()]
            own, within = bins.slots[:, source], slice(starts[lot[source]], starts[lot[source] + 1])
            adding[own] = -removing[own]
            costs = adding[bins.slots[:, within]].sum(axis=0) + removing[own].sum()
            best = int((costs + _NEAR_IDEAL * np.log((rows[within] + step) / (ideal[within] + 0.01))).argmin())
            if costs[best] < -1e-7:
                rows[source] -= step
                rows[within.start + best] += step
                bins.move(source, within.start + best, step)
                failures = 0
            else:
                rests_until[source], failures = move + _RESTS, failures + 1
        if not later and bins.remaining()[1] > _HOPELESS and step * _FINE < rows.sum() / bins.most:
            return
        step //= 4


class _Bins:
    """Those of all subjects, numbered through. The last takes the entries that belong to another case."""

    def __init__(self, subjects: Sequence[tuple[Demand, Counts]], rows: Counts, later: int) -> None:
        self._demands, self._later = [demand for demand, _ in subjects], later
        sizes = [len(demand.target) for demand in self._demands]
        firsts, self.most = np.cumsum([0, *sizes]), max(sizes)
        self.slots = np.array(
            [
                np.append(demand.bin_of_piece + first, firsts[-1])[pieces]
                for (demand, pieces), first in zip(subjects, firsts, strict=False)
            ]
        )
        self._subject = np.repeat(np.arange(len(sizes)), sizes)
        self._target = np.concatenate([demand.target for demand in self._demands])
        self._counts = np.concatenate([*(demand.counts for demand in self._demands), [0]])
        self._counts += np.bincount(self.slots.ravel(), np.tile(rows, len(sizes)), len(self._counts))
        self._totals = np.full(len(sizes), -1.0)
        self._floors = np.zeros(len(self._target))
        self._update()
        added = (int(total) - demand.counted + later for demand, total in zip(self._demands, self._totals, strict=True))
        self._allowed = (
            np.array([demand.allowed_v(rows) for demand, rows in zip(self._demands, added, strict=True)]) ** 2
        )

    def move(self, source: int, destination: int, rows: int) -> None:
        self._counts[self.slots[:, source]] -= rows
        self._counts[self.slots[:, destination]] += rows
        self._update()

    def _update(self) -> None:
        counts = self._counts[:-1]
        totals = np.bincount(self._subject, counts)
        for at in np.flatnonzero(totals != self._totals).tolist():
            demand = self._demands[at]
            self._floors[self._subject == at] = demand.floors(int(totals[at]) - demand.counted + self._later)
        self._totals, self._sizes = totals, np.maximum(totals, 1)[self._subject]
        self._ratios = counts / (self._target * self._sizes)
        self._v_squared = np.bincount(self._subject, self._ratios * counts / self._sizes) - 1

    def remaining(self) -> tuple[float, float]:
        """The rows that the floors lack, and by what share the worst V² is too large."""
        lacking = np.maximum(self._floors - self._counts[:-1], 0).sum()
        return float(lacking), max(float((self._v_squared / self._allowed).max()) - 1, 0)

    def costs(self, step: int) -> tuple[Floats, Floats]:
        """Of adding and of removing `step` rows in each bin. The subject that most exceeds its V counts most."""
        weights = (np.maximum(self._v_squared / self._allowed, 0.2) ** 3 / self._allowed)[self._subject]
        slope = 2 * weights * (self._ratios - 1 - self._v_squared[self._subject]) / self._sizes
        curve = weights * step / (self._target * self._sizes**2)
        scale = max(float((np.abs(slope) + curve).max()), 1e-300)
        short = (self._floors - self._counts[:-1]) / step
        adding = (curve + slope) / scale - _FLOOR_COST * np.clip(short, 0, 1)
        removing = (curve - slope) / scale + _FLOOR_COST * np.clip(short + 1, 0, 1)
        return np.append(adding, 0), np.append(removing, 0)
