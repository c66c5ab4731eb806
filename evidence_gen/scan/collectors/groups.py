"""How many groups lie in each bin, cell and scenario, and at the ranges' ends, counted as far as the criteria ask."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from evidence_gen.common.arrays import Counts, Positions, sorted_distinct, starts_of_runs
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors import NOWHERE, Collector, lookup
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
    def of(cls, most: int, codes: Iterable[Counts]) -> "FirstGroups":
        distinct = sorted_distinct(np.concatenate([np.zeros(0, np.int64), *codes]))
        return cls(most, distinct[_ranks(distinct >> _MARK_BITS) < most], _MARK_BITS)

    def numbered(self) -> "FirstGroups":
        """With 0, 1, 2 and so on for each place's hashes, once nothing more is merged. So no id leaves a trace."""
        places = self.codes >> self.bits
        return FirstGroups(self.most, places << FirstGroups.bits | _ranks(places))

    def per_place(self, size: int) -> Counts | None:
        return np.bincount(self.codes >> self.bits, minlength=size) if self.most else None


def _ranks(places: Counts) -> Positions:
    return np.arange(len(places)) - np.searchsorted(places, places)


class _GroupsCollector(Collector[FirstGroups]):
    @staticmethod
    def merge(earlier: FirstGroups, later: FirstGroups) -> FirstGroups:
        return FirstGroups.of(earlier.most, [earlier.codes, later.codes]) if earlier.most else earlier


def _group_codes(places: Positions, start: int, size: int, groups: Positions, most: int) -> Counts:
    codes = ((start + places) << _MARK_BITS | groups & (2**_MARK_BITS - 1))[places < size]
    return FirstGroups.of(most, [codes[starts_of_runs(codes)]]).codes


class GroupsPerBin(_GroupsCollector):
    """The bins of all subjects are numbered through. For the default minimum, the table of flights is enough."""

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
                _group_codes(lookup(subject.axis.bins).take(slots), start, len(subject.axis.bins), groups, most)
            )
            start += len(subject.axis.bins)
        return FirstGroups.of(most, codes)


class GroupsPerCell(_GroupsCollector):
    """The cells are numbered as in `Tally.cells`. A cell with a row has a group, so the default needs no count."""

    def collect(self, block: PlacedBlock) -> FirstGroups:
        domain, most = self.domain, self.domain.criteria.completeness.min_per_cell
        if block.group_marks is None or most == 1:
            return FirstGroups()
        return cell_groups(domain, block, domain.counted_combinations, block.group_marks, most)


def cell_groups(
    domain: Domain, block: PlacedBlock, listed: Iterable[tuple[str, ...]], marks: Positions, most: int
) -> FirstGroups:
    """The cells of the `listed` combinations are numbered through. `marks` tells each row's group."""
    cells = {name: lookup(domain.axes[name].cells).take(block.slots_inside[name]) for name in domain.varying}
    groups, codes, start = block.of_inside(marks), [], 0
    for names in listed:
        places = np.zeros(len(groups), np.intp)
        for name, length in zip(names, domain.shape(names), strict=True):
            places = np.minimum(places * length + cells[name], NOWHERE)
        size = math.prod(domain.shape(names))
        codes.append(_group_codes(places, start, size, groups, most))
        start += size
    return FirstGroups.of(most, codes)


_SCENARIO_GROUPS = 100  # are counted even where a scenario needs fewer
_EXTREME_GROUPS = 20
_MOST_RANGES = 20  # with more, their ends are counted but not their corners
_BITS = np.array([[1], [2], [4], [8]], np.uint8)  # of a range's low and high end, or of a pair's corners


@dataclass(frozen=True)
class ScenarioTally:
    rows: int  # inside the ODD
    outside: int
    groups: FirstGroups


class Scenarios(Collector[dict[str, ScenarioTally]]):
    @staticmethod
    def merge(earlier: dict[str, ScenarioTally], later: dict[str, ScenarioTally]) -> dict[str, ScenarioTally]:
        return {
            name: ScenarioTally(
                each.rows + later[name].rows,
                each.outside + later[name].outside,
                _GroupsCollector.merge(each.groups, later[name].groups),
            )
            for name, each in earlier.items()
        }

    def collect(self, block: PlacedBlock) -> dict[str, ScenarioTally]:
        tallies = {}
        for name, scenario in self.domain.scenarios.items():
            holds = block.values.columns.numbers(scenario.when) == 1
            rows = np.flatnonzero(holds if block.inside is None else holds & block.inside)
            groups = FirstGroups()
            if block.group_marks is not None:
                most = max(scenario.min_draws, _SCENARIO_GROUPS)
                codes = _group_codes(np.zeros_like(rows), 0, 1, block.group_marks.take(rows), most)
                groups = FirstGroups.of(most, [codes])
            tallies[name] = ScenarioTally(len(rows), int(np.count_nonzero(holds)) - len(rows), groups)
        return tallies


def extremes(domain: Domain) -> list[tuple[str, ...]]:
    """Each range, which has two ends, and then each pair of ranges, which has four corners."""
    ranges = [name for name, axis in domain.axes.items() if axis.ordered]
    return [*combinations(ranges, 1), *(combinations(ranges, 2) if len(ranges) <= _MOST_RANGES else ())]


class GroupsAtExtremes(_GroupsCollector):
    """An end is a range's first or last cell. The places are numbered through, in the order of `extremes`."""

    def __init__(self, domain: Domain) -> None:
        listed = extremes(domain)
        ranges = [names[0] for names in listed if len(names) == 1]
        self._pairs = np.array([list(map(ranges.index, names)) for names in listed[len(ranges) :]], np.intp)
        self._starts = np.cumsum([0, *(2 ** len(names) for names in listed)])
        self._ends = {}
        for name in ranges:
            cells = domain.axes[name].cells
            of_slot = lookup(cells)
            self._ends[name] = np.select([of_slot == 0, of_slot == len(cells) - 1], [1, 2], 0).astype(np.uint8)

    def collect(self, block: PlacedBlock) -> FirstGroups:
        """Each row gets a bit for the place that it is at, and the bits of a stretch of one group's rows are joined."""
        if block.group_marks is None:
            return FirstGroups()
        if not self._ends:
            return FirstGroups(_EXTREME_GROUPS)
        groups = block.of_inside(block.group_marks)
        stretches = starts_of_runs(groups)
        ends = np.array([table.take(block.slots_inside[name], mode="wrap") for name, table in self._ends.items()])
        first, second = self._pairs.reshape(-1, 2).T
        corners = (ends * ends)[first] * ends[second]  # squared, a high end moves the second range's bit up by two
        reached = np.concatenate([np.bitwise_or.reduceat(bits, stretches, axis=1) for bits in (ends, corners)])
        extreme, stretch = np.nonzero(reached)
        bit, at = np.nonzero(reached[extreme, stretch] & _BITS)
        places, marks = self._starts[extreme[at]] + bit, groups[stretches[stretch[at]]]
        return FirstGroups.of(_EXTREME_GROUPS, [_group_codes(places, 0, self._starts[-1], marks, _EXTREME_GROUPS)])
