"""The rows inside the ODD per cell: of every combination of parameters, and of the density figure."""

import math
from itertools import combinations, pairwise

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors import NOWHERE, Sum, joint, lookup
from evidence_gen.scan.placement import PlacedBlock


class Cells(Sum[Counts]):
    """Combinations that differ only in their last parameter are counted in one go, which keeps threads busy.

    For that, the cells of all parameters are numbered through, one parameter after another.
    """

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._sizes = domain.shape(domain.varying)
        self._starts = np.cumsum([0, *self._sizes]).tolist()
        starts = zip(domain.varying, self._starts, strict=False)
        self._lookups = {name: lookup(domain.axes[name].cells, start) for name, start in starts}
        self._heads = list(combinations(range(len(self._sizes) - 1), domain.strength - 1)) if domain.varying else []

    def collect(self, block: PlacedBlock) -> Counts:
        """In the order of `Domain.counted_combinations`."""
        slots = block.slots_inside
        cells = np.empty((len(self._lookups), len(next(iter(slots.values()), ()))), np.intp)
        for row, (name, table) in zip(cells, self._lookups.items(), strict=True):
            table.take(slots[name], out=row, mode="wrap")  # the default mode would copy
        counts = [np.zeros(0, np.int64)]
        for head in self._heads:
            rest = head[-1] + 1 if head else 0
            own = [cells[at] - self._starts[at] for at in head]
            shape = [*(self._sizes[at] for at in head), self._starts[-1]]
            table = joint([*own, cells[rest:]], shape, block.has_missing).reshape(-1, self._starts[-1])
            counts += [table[:, start:end].ravel() for start, end in pairwise(self._starts[rest:])]
        for names in self.domain.further_combinations:
            places = np.zeros(cells.shape[1], np.intp)
            for at in map(self.domain.varying.index, names):
                places = np.minimum(places * self._sizes[at] + cells[at] - self._starts[at], NOWHERE // 2)
            counts.append(joint([places], [math.prod(self.domain.shape(names))], True))
        return np.concatenate(counts)


class Density(Sum[Counts]):
    def __init__(self, domain: Domain) -> None:
        self._lookups = {name: lookup(domain.axes[name].picture) for name in domain.density}
        self._shape = [len(domain.axes[name].picture) for name in domain.density]

    def collect(self, block: PlacedBlock) -> Counts:
        if not self._lookups:
            return np.zeros(0, np.int64)
        intervals = [table.take(block.slots_inside[name]) for name, table in self._lookups.items()]
        return joint(intervals, self._shape, block.has_missing)
