"""The tally: integer counts, minima and maxima that merge exactly, however the rows were split."""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any, get_args

from evidence_gen.common.arrays import Counts
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors import Collector
from evidence_gen.scan.collectors.cells import Density, RowsPerCell
from evidence_gen.scan.collectors.groups import (
    FirstGroups,
    GroupsAtExtremes,
    GroupsPerBin,
    GroupsPerCell,
    Scenarios,
    ScenarioTally,
)
from evidence_gen.scan.collectors.parameters import CentralValues, Parameters, ParameterTally, Steps
from evidence_gen.scan.collectors.rows import (
    AllRows,
    Classes,
    IncompleteRows,
    LabelTally,
    Period,
    PeriodCovered,
    RowsFiltered,
    RowsFilteredForMissing,
    RowsOutside,
    RowsPerExclusion,
)
from evidence_gen.scan.collectors.rules import Rules, RuleTally
from evidence_gen.scan.placement import PlacedBlock, Placer


@dataclass(frozen=True)
class Tally:
    """All that the assessment knows of some rows. Each field names its collector.

    A field that format 1 lacks needs a default, which is what a tally of that format then holds.
    """

    rows: Annotated[int, AllRows]
    outside: Annotated[int, RowsOutside]
    in_exclusion: Annotated[Counts, RowsPerExclusion]
    parameters: Annotated[dict[str, ParameterTally], Parameters]  # by subject
    cells: Annotated[Counts, RowsPerCell]  # every combination's cells, as `Domain.split` takes them apart
    density: Annotated[Counts, Density]  # the chosen pair's picture, flat
    incomplete: Annotated[int | None, IncompleteRows] = None  # rows that lack any parameter
    filtered: Annotated[int, RowsFiltered] = 0  # dropped by `where`, and not among `rows`
    filtered_missing: Annotated[int, RowsFilteredForMissing] = 0  # of those, for a missing input
    bin_groups: Annotated[FirstGroups, GroupsPerBin] = field(default_factory=FirstGroups)
    cell_groups: Annotated[FirstGroups, GroupsPerCell] = field(default_factory=FirstGroups)
    extreme_groups: Annotated[FirstGroups, GroupsAtExtremes] = field(default_factory=FirstGroups)
    scenarios: Annotated[dict[str, ScenarioTally], Scenarios] = field(default_factory=dict)
    rules: Annotated[RuleTally, Rules] = field(default_factory=RuleTally)
    period: Annotated[Period | None, PeriodCovered] = None
    labels: Annotated[LabelTally | None, Classes] = None
    central_values: Annotated[dict[str, CentralValues], Steps] = field(default_factory=dict)  # by parameter

    def merge(self, later: "Tally") -> "Tally":
        parts = {name: kind.merge(getattr(self, name), getattr(later, name)) for name, kind in _COLLECTORS.items()}
        return Tally(**parts)


_COLLECTORS: dict[str, type[Collector[Any]]] = {each.name: get_args(each.type)[-1] for each in fields(Tally)}


class Counter(Placer):
    """Places and counts blocks against one domain."""

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._collectors = {name: kind(domain) for name, kind in _COLLECTORS.items()}

    def count(self, block: PlacedBlock) -> Tally:
        return Tally(**{name: collector.collect(block) for name, collector in self._collectors.items()})
