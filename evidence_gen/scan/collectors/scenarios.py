"""The rows and groups in each scenario, and the groups at the ranges' ends and the pairs' corners."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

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
        self._extremes = extremes(domain)
        self._ends = {}
        for name in {names[0] for names in self._extremes}:
            cells = domain.axes[name].cells
            of_slot = lookup(cells)
            self._ends[name] = np.select([of_slot == 0, of_slot == len(cells) - 1], [1, 2], 0).astype(np.uint8)

    def collect(self, block: PlacedBlock) -> FirstGroups:
        """Each row gets a bit for the place that it is at, and the bits of a stretch of one group's rows are joined."""
        if block.group_marks is None:
            return FirstGroups()
        groups = block.of_inside(block.group_marks)
        stretches = np.flatnonzero(np.diff(groups, prepend=-1))
        groups = groups.take(stretches)
        ends = {name: table.take(block.slots_inside[name]) for name, table in self._ends.items()}
        codes, start = [], 0
        for names in self._extremes:
            # Squared, the first range's high end moves the second range's bit up by two.
            bits = ends[names[0]] if len(names) == 1 else ends[names[0]] * ends[names[0]] * ends[names[1]]
            reached, size = np.bitwise_or.reduceat(bits, stretches), 2 ** len(names)
            some = np.flatnonzero(reached)
            places, at = np.nonzero(reached.take(some) & _BITS[:size])
            codes.append(group_codes(places, start, size, groups.take(some.take(at)), _EXTREME_GROUPS))
            start += size
        return FirstGroups.of(_EXTREME_GROUPS, codes)
