"""The tally: integer counts, minima and maxima that merge exactly, however the rows were split."""

from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any

import numpy as np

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
from evidence_gen.scan.collectors.rows import Classes, LabelTally, Period, PeriodCovered
from evidence_gen.scan.collectors.rules import Rules, RuleTally
from evidence_gen.scan.flights import Flights
from evidence_gen.scan.placement import PlacedBlock, Placer
from evidence_gen.scan.scatter import Scatter


@dataclass(frozen=True)
class Tally:
    """All that the assessment knows of some rows. A field names its collector, unless it is a plain sum.

    A field that format 1 lacks needs a default, which is what a tally of that format then holds.
    """

    rows: int
    outside: int
    in_exclusion: Counts
    parameters: Annotated[dict[str, ParameterTally], Parameters]  # by subject
    cells: Annotated[Counts, RowsPerCell]  # every combination's cells, as `Domain.split` takes them apart
    density: Annotated[Counts, Density]  # the chosen pair's picture, flat
    incomplete: int | None = None  # rows that lack any parameter, inside the ODD or outside
    filtered: int = 0  # dropped by `where`, and not among `rows`
    filtered_missing: int = 0  # of those, for a missing input
    bin_groups: Annotated[FirstGroups, GroupsPerBin] = field(default_factory=FirstGroups)
    cell_groups: Annotated[FirstGroups, GroupsPerCell] = field(default_factory=FirstGroups)
    extreme_groups: Annotated[FirstGroups, GroupsAtExtremes] = field(default_factory=FirstGroups)
    scenarios: Annotated[dict[str, ScenarioTally], Scenarios] = field(default_factory=dict)
    rules: Annotated[RuleTally, Rules] = field(default_factory=RuleTally)
    period: Annotated[Period | None, PeriodCovered] = None
    labels: Annotated[LabelTally | None, Classes] = None
    central_values: Annotated[dict[str, CentralValues], Steps] = field(default_factory=dict)  # by parameter

    def merge(self, later: "Tally") -> "Tally":
        sums = {name: getattr(self, name) + getattr(later, name) for name in _SUMS}
        parts = {name: kind.merge(getattr(self, name), getattr(later, name)) for name, kind in _COLLECTORS.items()}
        return Tally(**sums, **parts)

    def with_flights(self, flights: Flights | None) -> "Tally":
        """Adds what the checks need of the table of flights, once all rows are counted."""
        if flights is None:
            return self
        parameters = dict(self.parameters)
        for key, tally in self.parameters.items():
            if sums := flights.sums.get(f"bins {key}"):
                parameters[key] = replace(tally, scatter=Scatter.of(*sums.entries(), sums.places, flights.pooled))
        scenarios = {name: replace(each, groups=each.groups.numbered()) for name, each in self.scenarios.items()}
        parts: dict[str, Any] = {
            name: each.numbered() for name, each in vars(self).items() if type(each) is FirstGroups
        }
        return replace(self, parameters=parameters, scenarios=scenarios, **parts)


_MARKS = {each.name: mark for each in fields(Tally) for mark in getattr(each.type, "__metadata__", ())}
_COLLECTORS: dict[str, type[Collector[Any]]] = {name: mark for name, mark in _MARKS.items() if isinstance(mark, type)}
_SUMS = [each.name for each in fields(Tally) if each.name not in _COLLECTORS]


class Counter(Placer):
    """Places and counts blocks against one domain."""

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._collectors = {name: kind(domain) for name, kind in _COLLECTORS.items()}

    def count(self, block: PlacedBlock) -> Tally:
        values = block.values
        lacking = [np.isnan(column.numbers) for column in values.parameters.values()] if block.has_missing else []
        return Tally(
            rows=values.rows,
            outside=0 if block.kept is None else values.rows - len(block.kept),
            in_exclusion=np.array([np.count_nonzero(flags) for flags in block.excluded], np.int64),
            incomplete=int(np.count_nonzero(np.logical_or.reduce(lacking))),
            filtered=len(values.dropped),
            filtered_missing=values.filtered_missing,
            **{name: collector.collect(block) for name, collector in self._collectors.items()},
        )
