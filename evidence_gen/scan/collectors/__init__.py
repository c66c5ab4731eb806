"""A collector counts one thing in a block of rows, and merges two such counts. `Tally` lists the collectors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from evidence_gen.common.arrays import Counts, Integers, Positions
from evidence_gen.odd.axis import Partition
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.placement import PlacedBlock, Slots

T = TypeVar("T")

NOWHERE = 2**31  # the interval of a value that is not counted; it puts any joint code past the last cell


class Collector(ABC, Generic[T]):
    """Keeps no state between blocks, so threads share it."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def collect(self, block: PlacedBlock) -> T:
        """What there is to count in these rows."""

    @staticmethod
    @abstractmethod
    def merge(earlier: T, later: T) -> T:
        """Exactly what the rows of both would give as one block, wherever they were split."""


class Sum(Collector[Counts]):
    @staticmethod
    def merge(earlier: Counts, later: Counts) -> Counts:
        return earlier + later


def lookup(partition: Partition, start: int = 0) -> Positions:
    """The interval of each slot, numbered from `start`."""
    return np.concatenate([[NOWHERE], start + partition.of_atom, [NOWHERE, NOWHERE]])


class Intervals:
    """Finds the interval of each row, numbered from `start`. Narrow integers make all later arithmetic quicker."""

    def __init__(self, partition: Partition, start: int = 0) -> None:
        self._wide = lookup(partition, start)
        self._narrow = self._wide.astype(np.min_scalar_type(start + len(partition)))

    def of(self, slots: Slots, has_missing: bool) -> Integers:
        """`has_missing` says that some rows may be `NOWHERE`."""
        return (self._wide if has_missing else self._narrow).take(slots, mode="wrap")  # the quickest mode


def joint(intervals: Sequence[Integers], shape: Sequence[int], has_missing: bool) -> Counts:
    """Rows per cell of the product of some partitions, flat. `has_missing` says that some rows may be `NOWHERE`.

    The last may have several rows, each of which is counted with the others.
    """
    size = math.prod(shape)
    kind = np.intp if has_missing else np.min_scalar_type(size)
    codes = intervals[0].astype(kind, copy=False)
    for interval, length in zip(intervals[1:], shape[1:], strict=True):
        codes = codes * length + interval.astype(kind, copy=False)
    return np.bincount((np.minimum(codes, size) if has_missing else codes).ravel(), minlength=size)[:size]
