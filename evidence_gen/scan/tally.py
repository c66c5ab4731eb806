"""The tally: integer counts, minima and maxima that merge exactly, however the rows were split."""

from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.scan.collectors import cells, groups
from evidence_gen.scan.collectors.groups import FirstGroups, ScenarioTally
from evidence_gen.scan.collectors.parameters import CentralValues, ParameterTally, central_values, parameter_tally
from evidence_gen.scan.collectors.rows import LabelTally, Period, RuleTally, label_tally, period, rule_tally
from evidence_gen.scan.flights import Flights
from evidence_gen.scan.placement import PlacedBlock, Placer
from evidence_gen.scan.scatter import Scatter


@dataclass(frozen=True)
class Tally:
    """All that the assessment knows of some rows.

    A field that format 1 lacks needs a default, which is what a tally of that format then holds.
    """

    rows: int
    outside: int
    in_exclusion: Counts
    parameters: dict[str, ParameterTally]  # by subject
    cells: Counts  # every combination's cells, as `Domain.split` takes them apart
    density: Counts  # the chosen pair's picture, flat
    incomplete: int | None = None  # rows that lack any parameter, inside the ODD or outside
    filtered: int = 0  # dropped by `where`, and not among `rows`
    filtered_missing: int = 0  # of those, for a missing input
    bin_groups: FirstGroups = field(default_factory=FirstGroups)
    cell_groups: FirstGroups = field(default_factory=FirstGroups)
    extreme_groups: FirstGroups = field(default_factory=FirstGroups)
    scenarios: dict[str, ScenarioTally] = field(default_factory=dict)
    rules: RuleTally = field(default_factory=RuleTally)
    period: Period | None = None
    labels: LabelTally | None = None
    central_values: dict[str, CentralValues] = field(default_factory=dict)  # by parameter

    def with_flights(self, flights: Flights | None) -> "Tally":
        """Adds what the checks need of the table of flights, once all rows are counted."""
        if flights is None:
            return self
        parameters = dict(self.parameters)
        for key, tally in self.parameters.items():
            if sums := flights.sums.get(f"bins {key}"):
                parameters[key] = replace(tally, scatter=Scatter.of(*sums.entries(), sums.places, flights.pooled))
        scenarios = {name: replace(each, groups=each.groups.numbered()) for name, each in self.scenarios.items()}
        parts = {name: getattr(self, name).numbered() for name in ("bin_groups", "cell_groups", "extreme_groups")}
        return replace(self, parameters=parameters, scenarios=scenarios, **parts)


class Counter(Placer):
    """Places and counts blocks against one domain."""

    def count(self, block: PlacedBlock) -> Tally:
        domain, values = self.domain, block.values
        lacking = [np.isnan(column.numbers) for column in values.parameters.values()] if block.has_missing else []
        return Tally(
            rows=values.rows,
            outside=0 if block.kept is None else values.rows - len(block.kept),
            in_exclusion=np.array([np.count_nonzero(flags) for flags in block.excluded], np.int64),
            incomplete=int(np.count_nonzero(np.logical_or.reduce(lacking))),
            filtered=len(values.dropped),
            filtered_missing=values.filtered_missing,
            parameters={key: parameter_tally(subject, block) for key, subject in domain.subjects.items()},
            cells=cells.rows_per_cell(domain, block),
            density=cells.density(domain, block),
            bin_groups=groups.groups_per_bin(domain, block),
            cell_groups=groups.groups_per_cell(domain, block),
            extreme_groups=groups.groups_at_extremes(domain, block),
            scenarios=groups.scenarios(domain, block),
            rules=rule_tally(block),
            period=period(block),
            labels=label_tally(block),
            central_values=central_values(domain, block),
        )
