"""What distributions are counted for: each parameter as a whole, and each case of a target with `given`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from evidence_gen.common.arrays import Counts, Flags
from evidence_gen.common.cells import Categories
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.project.cases import Condition
from evidence_gen.project.model import Parameter


@dataclass(frozen=True)
class Subject:
    """What one distribution is counted, judged and drawn for. Tallies, results and figures are keyed by `key`.

    A case has an axis of its own, under its parameter's name. The parameter as a whole then has counts but no target.
    """

    key: str
    axis: Axis
    condition: Condition | None = None

    @property
    def parameter(self) -> Parameter:
        """The range, bins, tier and target that hold here."""
        return self.axis.parameter

    @property
    def title(self) -> str:
        return f"{self.axis.name} where {self.condition}" if self.condition else self.key


def category_places(case: Subject, whole: Axis) -> Counts:
    """Where each of the case's categories stands among the parameter's."""
    known = Categories.of(whole.parameter.categories or ())
    return np.array([known.find(category) for category in case.parameter.categories or ()], np.int64)


def _in_range_of(case: Subject, whole: Axis, partition: Partition) -> Flags:
    """The intervals of the whole parameter that reach into the case's range. Touching its end does not count."""
    if whole.parameter.categories:
        allowed = np.bincount(category_places(case, whole), minlength=whole.size)
        return np.diff(np.cumsum(np.append(0, allowed))[partition.starts]) > 0
    lows, highs = whole.cuts[partition.starts[:-1]], whole.cuts[partition.starts[1:]]
    return np.asarray((lows < case.axis.cuts[-1]) & (highs > case.axis.cuts[0]))


def in_no_case(
    cases: Sequence[Sequence[Subject]], axes: Mapping[str, Axis], partitions: Mapping[str, Partition]
) -> Flags:
    """The cells that no case allows. `cases` holds those of each of some parameters with the same `given`."""
    allowed = np.zeros([len(partition) for partition in partitions.values()], bool)
    for together in zip(*cases, strict=True):
        condition = together[0].condition
        assert condition
        along = {name: np.ones(len(partition), bool) for name, partition in partitions.items()}
        for case in together:
            along[case.axis.name] = _in_range_of(case, axes[case.axis.name], partitions[case.axis.name])
        if condition.given in partitions:
            first, end = axes[condition.given].bins.starts[condition.index : condition.index + 2]
            starts = partitions[condition.given].starts
            along[condition.given] = (starts[:-1] < end) & (starts[1:] > first)
        allowed |= reduce(np.logical_and.outer, along.values())
    return ~allowed
