"""Each row's interval and cell, and the rows inside the ODD per cell: of every combination, and of the density."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from evidence_gen.common.arrays import Counts, Integers, Positions
from evidence_gen.odd.axis import Partition
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.placement import PlacedBlock, Slots

NOWHERE = 2**31  # the interval of a value that is not counted; it puts any joint code past the last cell
_SHARED_CELLS = 2**16  # in a larger table, summing costs more than the pass that it saves


def lookup(partition: Partition, start: int = 0) -> Positions:
    """The interval of each slot, numbered from `start`."""
    return np.concatenate([[NOWHERE], start + partition.of_atom, [NOWHERE, NOWHERE]])


def intervals(partition: Partition, slots: Slots, has_missing: bool = True, start: int = 0) -> Integers:
    """The interval of each row. Where none can be `NOWHERE`, narrow integers make all later arithmetic quicker."""
    kind = np.intp if has_missing else np.min_scalar_type(start + len(partition))
    return lookup(partition, start).astype(kind).take(slots, mode="wrap")  # the quickest mode


def joint(sides: Sequence[Integers], shape: Sequence[int], has_missing: bool = True) -> Integers:
    """Each row's cell in a product of partitions, from its interval in each. A row in none is past the last."""
    size = math.prod(shape)
    kind = np.intp if has_missing else np.min_scalar_type(size)
    cells = sides[0].astype(kind, copy=False)
    for side, length in zip(sides[1:], shape[1:], strict=True):
        cells = cells * length + side.astype(kind, copy=False)
    return np.minimum(cells, size) if has_missing else cells


def count_joint(sides: Sequence[Integers], shape: Sequence[int], has_missing: bool) -> Counts:
    """Rows per cell, flat. The last side may have several rows, each of which is counted with the others."""
    size = math.prod(shape)
    return np.bincount(joint(sides, shape, has_missing).ravel(), minlength=size)[:size]


def rows_per_cell(domain: Domain, block: PlacedBlock) -> Counts:
    """In the order of `Domain.counted_combinations`.

    Combinations with one *head*, which differ only in their last parameter, are counted in one go, which keeps threads
    busy. For that, the cells of all parameters are numbered through, one parameter after another.
    """
    names, sizes, has_missing = domain.varying, domain.shape(domain.varying), block.has_missing
    starts, slots = np.cumsum([0, *sizes]).tolist(), block.slots_inside
    cells = np.array(
        [intervals(domain.axes[name].cells, slots[name], has_missing, starts[at]) for at, name in enumerate(names)]
    )
    complete = [not block.columns[name].per_slot[-1] for name in names]

    def count(head: Sequence[int], first: int) -> Counts:
        """The rows by their cell in each parameter of the head, and by that in each parameter from `first` on."""
        later, shape = cells[first:], [*(sizes[at] for at in head), starts[-1]]
        if math.prod(shape) > _SHARED_CELLS:  # with the head's own cells, memory would grow as their square
            later, shape[-1] = later - starts[first], shape[-1] - starts[first]
        return count_joint([*(cells[at] - starts[at] for at in head), later], shape, has_missing).reshape(shape)

    def apart(table: Counts, first: int) -> list[Counts]:
        """The table of each parameter from `first` on, flat."""
        left_out = starts[-1] - table.shape[-1]
        return [table[..., start - left_out : end - left_out].ravel() for start, end in pairwise(starts[first:])]

    counts = [np.zeros(0, np.int64)]
    heads = deque(combinations(range(len(names) - 1), domain.strength - 1) if names else ())
    while heads:
        head = heads.popleft()
        first = max(head, default=-1) + 1
        both = (*head, *heads[0]) if heads and len(head) == 1 else ()
        is_small = math.prod(sizes[at] for at in both) * starts[-1] < _SHARED_CELLS
        if both and is_small and all(complete[at] for at in both):
            table = count((*head, *heads.popleft()), first)  # two heads of one parameter share a pass over the rows
            counts += apart(table.sum(axis=1), first) + apart(table.sum(axis=0), first + 1)
        else:
            counts += apart(count(head, first), first)
    for further in domain.further_combinations:
        sides = [cells[at] - starts[at] for at in map(names.index, further)]
        counts.append(count_joint(sides, domain.shape(further), has_missing))
    return np.concatenate(counts)


def density(domain: Domain, block: PlacedBlock) -> Counts:
    pictures = {name: domain.axes[name].picture for name in domain.density}
    if not pictures:
        return np.zeros(0, np.int64)
    sides = [intervals(picture, block.slots_inside[name], block.has_missing) for name, picture in pictures.items()]
    return count_joint(sides, list(map(len, pictures.values())), block.has_missing)
