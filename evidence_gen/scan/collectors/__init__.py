"""A collector counts one thing in a block of rows, for a field of `Tally`. `common/merging.py` merges the counts."""

import math
from collections.abc import Sequence

import numpy as np

from evidence_gen.common.arrays import Counts, Integers, Positions
from evidence_gen.odd.axis import Partition
from evidence_gen.scan.placement import Slots

NOWHERE = 2**31  # the interval of a value that is not counted; it puts any joint code past the last cell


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
