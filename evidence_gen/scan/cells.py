"""Counting the cells of every combination of parameters."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.odd.axis import Partition
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.locate import Slots

NOWHERE = 2**31  # the interval of a value that is not counted; it puts any joint code past the last cell


def lookup(partition: Partition, start: int = 0) -> Slots:
    """The interval of each slot, numbered from `start`."""
    return np.concatenate([[NOWHERE], start + partition.of_atom, [NOWHERE, NOWHERE]])


def joint(intervals: Sequence[Slots], shape: Sequence[int], has_missing: bool) -> Counts:
    """Rows per cell of the product of some partitions, flat. `has_missing` says that some rows may be `NOWHERE`.

    The last may have several rows, each of which is counted with the others.
    """
    size, codes = math.prod(shape), intervals[0]
    for interval, length in zip(intervals[1:], shape[1:], strict=True):
        codes = codes * length + interval
    return np.bincount((np.minimum(codes, size) if has_missing else codes).ravel(), minlength=size)[:size]


class CellCounter:
    """Combinations that differ only in their last parameter are counted in one go, which keeps threads busy.

    For that, the cells of all parameters are numbered through, one parameter after another.
    """

    def __init__(self, domain: Domain) -> None:
        self._sizes = domain.shape(domain.varying)
        self._starts = np.cumsum([0, *self._sizes]).tolist()
        starts = zip(domain.varying, self._starts, strict=False)
        self._lookups = {name: lookup(domain.axes[name].cells, start) for name, start in starts}
        self._heads = list(combinations(range(len(self._sizes) - 1), domain.strength - 1)) if domain.varying else []

    def count(self, slots: Mapping[str, Slots], has_missing: bool) -> Counts:
        """In the order of `Domain.combinations`."""
        cells = np.empty((len(self._lookups), len(next(iter(slots.values())))), np.intp)
        for row, (name, table) in zip(cells, self._lookups.items(), strict=True):
            table.take(slots[name], out=row, mode="wrap")  # the default mode would copy
        counts = [np.zeros(0, np.int64)]
        for head in self._heads:
            rest = head[-1] + 1 if head else 0
            own = [cells[at] - self._starts[at] for at in head]
            table = joint([*own, cells[rest:]], [*(self._sizes[at] for at in head), self._starts[-1]], has_missing)
            counts += [table.reshape(-1, self._starts[-1])[:, a:b].ravel() for a, b in pairwise(self._starts[rest:])]
        return np.concatenate(counts)
