"""The rows inside the ODD per cell: of every combination of parameters, and of the density figure."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np

from evidence_gen.common.arrays import Counts, Integers
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors import NOWHERE, Intervals, Sum, joint
from evidence_gen.scan.placement import PlacedBlock

_SHARED_CELLS = 2**16  # in a larger table, summing costs more than the pass that it saves

_Head = tuple[int, ...]
"""The places of all parameters of a combination but the last."""


class RowsPerCell(Sum):
    """Combinations that differ only in their last parameter are counted in one go, which keeps threads busy.

    For that, the cells of all parameters are numbered through, one parameter after another.
    """

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._sizes = domain.shape(domain.varying)
        self._starts = np.cumsum([0, *self._sizes]).tolist()
        starts = zip(domain.varying, self._starts, strict=False)
        self._intervals = {name: Intervals(domain.axes[name].cells, start) for name, start in starts}
        self._heads = list(combinations(range(len(self._sizes) - 1), domain.strength - 1)) if domain.varying else []

    def collect(self, block: PlacedBlock) -> Counts:
        """In the order of `Domain.counted_combinations`."""
        slots = block.slots_inside
        cells = np.array([each.of(slots[name], block.has_missing) for name, each in self._intervals.items()])
        counts = [np.zeros(0, np.int64)]
        for head, table in self._tables(cells, block):
            left_out = self._starts[-1] - table.shape[1]
            rest = [start - left_out for start in self._starts[head[-1] + 1 if head else 0 :]]
            counts += [table[:, start:end].ravel() for start, end in pairwise(rest)]
        for names in self.domain.further_combinations:
            places = np.zeros(cells.shape[1], np.intp)
            for at in map(self.domain.varying.index, names):
                places = np.minimum(places * self._sizes[at] + cells[at] - self._starts[at], NOWHERE // 2)
            counts.append(joint([places], [math.prod(self.domain.shape(names))], True))
        return np.concatenate(counts)

    def _tables(self, cells: Integers, block: PlacedBlock) -> Iterator[tuple[_Head, Counts]]:
        """For each head, the rows by its cell and by the cell of each later parameter.

        Two neighbouring heads of one parameter share a pass over the rows, unless either lacks a value.
        """
        complete = [not block.columns[name].per_slot[-1] for name in self._intervals]
        heads = deque(self._heads)
        while heads:
            head = heads.popleft()
            both = (*head, *heads[0]) if heads and len(head) == 1 else ()
            if both and all(complete[at] for at in both) and math.prod(self._shape(both)) < _SHARED_CELLS:
                table = self._count(cells, both, both[-1], block.has_missing)
                yield head, table.sum(axis=1)
                yield heads.popleft(), table.sum(axis=0)
            else:
                table = self._count(cells, head, head[-1] + 1 if head else 0, block.has_missing)
                yield head, table.reshape(-1, table.shape[-1])

    def _shape(self, head: _Head) -> list[int]:
        return [*(self._sizes[at] for at in head), self._starts[-1]]

    def _count(self, cells: Integers, head: _Head, rest: int, has_missing: bool) -> Counts:
        own, shape = [cells[at] - self._starts[at] for at in head], self._shape(head)
        later = cells[rest:]
        if math.prod(shape) > _SHARED_CELLS:  # with the head's own cells, memory would grow as their square
            later, shape[-1] = later - self._starts[rest], shape[-1] - self._starts[rest]
        return joint([*own, later], shape, has_missing).reshape(shape)


class Density(Sum):
    def __init__(self, domain: Domain) -> None:
        self._intervals = {name: Intervals(domain.axes[name].picture) for name in domain.density}
        self._shape = [len(domain.axes[name].picture) for name in domain.density]

    def collect(self, block: PlacedBlock) -> Counts:
        if not self._intervals:
            return np.zeros(0, np.int64)
        intervals = [each.of(block.slots_inside[name], block.has_missing) for name, each in self._intervals.items()]
        return joint(intervals, self._shape, block.has_missing)
