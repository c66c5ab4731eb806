"""The rows and groups in each scenario, and the groups at the ranges' ends and the pairs' corners."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evidence_gen.common.arrays import starts_of_runs
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors import Collector, lookup
from evidence_gen.scan.collectors.groups import FirstGroups, GroupsCollector, group_codes
from evidence_gen.scan.placement import PlacedBlock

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
                GroupsCollector.merge(each.groups, later[name].groups),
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
                groups = FirstGroups(most, group_codes(np.zeros_like(rows), 0, 1, block.group_marks.take(rows), most))
            tallies[name] = ScenarioTally(len(rows), int(np.count_nonzero(holds)) - len(rows), groups)
        return tallies


def extremes(domain: Domain) -> list[tuple[str, ...]]:
    """Each range, which has two ends, and then each pair of ranges, which has four corners."""
    ranges = [name for name, axis in domain.axes.items() if axis.ordered]
    return [*combinations(ranges, 1), *(combinations(ranges, 2) if len(ranges) <= _MOST_RANGES else ())]


class GroupsAtExtremes(GroupsCollector):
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
        return FirstGroups(_EXTREME_GROUPS, group_codes(places, 0, self._starts[-1], marks, _EXTREME_GROUPS))
