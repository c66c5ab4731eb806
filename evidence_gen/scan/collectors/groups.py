"""How many groups each bin and each cell holds, counted as far as `min_per_bin` and `min_per_cell` ask."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from evidence_gen.common.arrays import Counts, Positions, sorted_distinct
from evidence_gen.scan.collectors import NOWHERE, Collector, lookup
from evidence_gen.scan.placement import PlacedBlock
from evidence_gen.stats.power import LEAST_DRAWS, min_per_bin

_MARK_BITS = 24


@dataclass(frozen=True)
class FirstGroups:
    """For each place, the marks of up to `most` of its groups. Keeping the lowest makes merging exact."""

    most: int = 0  # 0 where the groups were not counted
    codes: Counts = field(default_factory=lambda: np.zeros(0, np.int64))  # the place, then the mark; sorted

    @classmethod
    def of(cls, most: int, codes: Iterable[Counts]) -> "FirstGroups":
        distinct = sorted_distinct(np.concatenate([np.zeros(0, np.int64), *codes]))
        places = distinct >> _MARK_BITS
        return cls(most, distinct[np.arange(len(places)) - np.searchsorted(places, places) < most])

    def per_place(self, size: int) -> Counts | None:
        return np.bincount(self.codes >> _MARK_BITS, minlength=size) if self.most else None


class GroupsCollector(Collector[FirstGroups]):
    @staticmethod
    def merge(earlier: FirstGroups, later: FirstGroups) -> FirstGroups:
        return FirstGroups.of(earlier.most, [earlier.codes, later.codes]) if earlier.most else earlier


def group_codes(places: Positions, start: int, size: int, groups: Positions, most: int) -> Counts:
    codes = ((start + places) << _MARK_BITS | groups & (2**_MARK_BITS - 1))[places < size]
    return FirstGroups.of(most, [codes[:1], codes[1:][codes[1:] != codes[:-1]]]).codes


class GroupsPerBin(GroupsCollector):
    """The bins of all subjects are numbered through. For the default minimum, the buckets of groups are enough."""

    def collect(self, block: PlacedBlock) -> FirstGroups:
        criteria = self.domain.criteria
        most = max(
            (min_per_bin(criteria.overridden(axis.parameter.criteria)) for axis in self.domain.axes.values()), default=0
        )
        if block.group_marks is None or most <= LEAST_DRAWS:
            return FirstGroups()
        codes, start = [], 0
        for key, subject in self.domain.subjects.items():
            slots, groups = block.columns[key].slots, block.group_marks
            if self.domain.criteria.scope == "odd":
                slots, groups = block.slots_inside[key], block.of_inside(groups)
            codes.append(
                group_codes(lookup(subject.axis.bins).take(slots), start, len(subject.axis.bins), groups, most)
            )
            start += len(subject.axis.bins)
        return FirstGroups.of(most, codes)


class GroupsPerCell(GroupsCollector):
    """The cells are numbered as in `Tally.cells`. A cell with a row has a group, so the default needs no count."""

    def collect(self, block: PlacedBlock) -> FirstGroups:
        domain, most = self.domain, self.domain.criteria.completeness.min_per_cell
        if block.group_marks is None or most == 1:
            return FirstGroups()
        cells = {name: lookup(domain.axes[name].cells).take(block.slots_inside[name]) for name in domain.varying}
        groups, codes, start = block.of_inside(block.group_marks), [], 0
        for names in domain.counted_combinations:
            places = np.zeros(len(groups), np.intp)
            for name, length in zip(names, domain.shape(names), strict=True):
                places = np.minimum(places * length + cells[name], NOWHERE)
            size = math.prod(domain.shape(names))
            codes.append(group_codes(places, start, size, groups, most))
            start += size
        return FirstGroups.of(most, codes)
