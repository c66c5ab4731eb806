"""How many groups lie in each bin, cell and scenario, and at the ranges' ends, counted as far as the criteria ask."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from evidence_gen.common.arrays import Counts, Integers, Positions, sorted_distinct, starts_of_runs
from evidence_gen.odd.axis import Partition
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors.cells import intervals, joint, lookup
from evidence_gen.scan.placement import PlacedBlock
from evidence_gen.stats.power import LEAST_DRAWS, min_per_bin

_MARK_BITS = 40  # of a code; the other 23 hold any bin or cell


@dataclass(frozen=True)
class FirstGroups:
    """For each bin or cell, the hashes of up to `most` of its groups. Keeping the lowest makes merging exact."""

    most: int = 0  # 0 where the groups were not counted
    codes: Counts = field(default_factory=lambda: np.zeros(0, np.int64))  # the bin or cell, then the hash; sorted
    bits: int = 24  # that the hash takes

    @classmethod
    def of(cls, most: int, groups: Positions, parts: Iterable[tuple[Integers, int]]) -> "FirstGroups":
        """A part has each row's place, and the number of places. Those of all parts are numbered through."""
        found, start = [np.zeros(0, np.int64)], 0
        for places, size in parts:
            codes = ((start + places) << _MARK_BITS | groups & (2**_MARK_BITS - 1))[places < size]
            found.append(_lowest(codes[starts_of_runs(codes)], most))
            start += size
        return cls(most, np.concatenate(found), _MARK_BITS)

    def merge(self, later: "FirstGroups") -> "FirstGroups":
        return replace(self, codes=_lowest(np.append(self.codes, later.codes), self.most)) if self.most else self

    def numbered(self) -> "FirstGroups":
        """With 0, 1, 2 and so on for each place's hashes, once nothing more is merged. So no id leaves a trace."""
        places = self.codes >> self.bits
        return FirstGroups(self.most, places << FirstGroups.bits | _ranks(places))

    def per_place(self, size: int) -> Counts | None:
        return np.bincount(self.codes >> self.bits, minlength=size) if self.most else None


def _ranks(places: Counts) -> Positions:
    return np.arange(len(places)) - np.searchsorted(places, places)


def _lowest(codes: Counts, most: int) -> Counts:
    distinct = sorted_distinct(codes)
    return distinct[_ranks(distinct >> _MARK_BITS) < most]


def groups_per_bin(domain: Domain, block: PlacedBlock) -> FirstGroups:
    """The bins of all subjects are numbered through. For the default minimum, the table of flights is enough."""
    criteria = (domain.criteria.overridden(axis.parameter.criteria) for axis in domain.axes.values())
    if block.group_marks is None or (most := max(map(min_per_bin, criteria), default=0)) <= LEAST_DRAWS:
        return FirstGroups()
    bins = {key: subject.axis.bins for key, subject in domain.subjects.items()}
    parts = ((intervals(own, block.counted_slots(key)), len(own)) for key, own in bins.items())
    return FirstGroups.of(most, block.of_counted(block.group_marks), parts)


def groups_per_cell(domain: Domain, block: PlacedBlock) -> FirstGroups:
    """The cells are numbered as in `Tally.cells`. A cell with a row has a group, so the default needs no count."""
    most = domain.criteria.completeness.min_per_cell
    if block.group_marks is None or most == 1:
        return FirstGroups()
    return cell_groups(domain, block, domain.counted_combinations, block.group_marks, most)


def cell_groups(
    domain: Domain, block: PlacedBlock, listed: Iterable[tuple[str, ...]], marks: Positions, most: int
) -> FirstGroups:
    """The cells of the `listed` combinations are numbered through. `marks` tells each row's group."""
    cells = {name: intervals(domain.axes[name].cells, block.slots_inside[name]) for name in domain.varying}
    shapes = ((names, domain.shape(names)) for names in listed)
    parts = ((joint([cells[name] for name in names], shape), math.prod(shape)) for names, shape in shapes)
    return FirstGroups.of(most, block.of_inside(marks), parts)


_SCENARIO_GROUPS = 100  # are counted even where a scenario needs fewer
_EXTREME_GROUPS = 20
_MOST_RANGES = 20  # with more, their ends are counted but not their corners
_BITS = np.array([[1], [2], [4], [8]], np.uint8)  # of a range's low and high end, or of a pair's corners


@dataclass(frozen=True)
class ScenarioTally:
    rows: int  # inside the ODD
    outside: int
    groups: FirstGroups


def scenarios(domain: Domain, block: PlacedBlock) -> dict[str, ScenarioTally]:
    tallies = {}
    for name, scenario in domain.scenarios.items():
        holds = block.values.columns.numbers(scenario.when) == 1
        rows, groups = np.flatnonzero(holds if block.inside is None else holds & block.inside), FirstGroups()
        if block.group_marks is not None:
            most = max(scenario.min_draws, _SCENARIO_GROUPS)
            groups = FirstGroups.of(most, block.group_marks.take(rows), [(np.zeros_like(rows), 1)])
        tallies[name] = ScenarioTally(len(rows), int(np.count_nonzero(holds)) - len(rows), groups)
    return tallies


def extremes(domain: Domain) -> list[tuple[str, ...]]:
    """Each range, which has two ends, and then each pair of ranges, which has four corners."""
    ranges = [name for name, axis in domain.axes.items() if axis.ordered]
    return [*combinations(ranges, 1), *(combinations(ranges, 2) if len(ranges) <= _MOST_RANGES else ())]


def groups_at_extremes(domain: Domain, block: PlacedBlock) -> FirstGroups:
    """An end is a range's first or last cell. The places are numbered through, in the order of `extremes`.

    Each row gets a bit for the place that it is at, and the bits of a stretch of one group's rows are joined.
    """
    if block.group_marks is None:
        return FirstGroups()
    if not (listed := extremes(domain)):
        return FirstGroups(_EXTREME_GROUPS)
    ranges, groups = [names[0] for names in listed if len(names) == 1], block.of_inside(block.group_marks)
    ends = np.array([_end_bits(domain.axes[name].cells).take(block.slots_inside[name], mode="wrap") for name in ranges])
    first, second = np.triu_indices(len(ranges) if len(ranges) <= _MOST_RANGES else 0, 1)
    corners = (ends * ends)[first] * ends[second]  # squared, a high end moves the second range's bit up by two
    stretches, starts = starts_of_runs(groups), np.cumsum([0, *(2 ** len(names) for names in listed)])
    reached = np.concatenate([np.bitwise_or.reduceat(bits, stretches, axis=1) for bits in (ends, corners)])
    extreme, stretch = np.nonzero(reached)
    bit, at = np.nonzero(reached[extreme, stretch] & _BITS)
    return FirstGroups.of(_EXTREME_GROUPS, groups[stretches[stretch[at]]], [(starts[extreme[at]] + bit, starts[-1])])


def _end_bits(cells: Partition) -> Integers:
    """By slot, 1 at the low end and 2 at the high one."""
    return np.select([lookup(cells) == 0, lookup(cells) == len(cells) - 1], [1, 2], 0).astype(np.uint8)
