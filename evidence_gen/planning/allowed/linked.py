"""Variables that hang together, and where their points fall."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.odd.subjects import category_places
from evidence_gen.planning.allowed.nodes import TrialValues
from evidence_gen.planning.needs.demand import Demand
from evidence_gen.planning.sources import Points, Sources

ELSEWHERE = -1  # the piece of a point that belongs to another case


@dataclass(frozen=True)
class Located:
    """Points with all that a check can tell of them."""

    points: Points
    inside: Flags  # the ODD and the set's `where`
    marks: Counts  # mark × point: each subject's piece, then each parameter's cell, then 1 or 0 for each scenario

    def __len__(self) -> int:
        return len(self.inside)

    def take(self, places: Counts) -> "Located":
        points = {variable: values[places] for variable, values in self.points.items()}
        return Located(points, self.inside[places], self.marks[:, places])

    def joined(self, other: "Located") -> "Located":
        points = {variable: np.append(values, other.points[variable]) for variable, values in self.points.items()}
        return Located(points, np.append(self.inside, other.inside), np.hstack([self.marks, other.marks]))


@dataclass(frozen=True)
class LinkedSet:
    """Exclusions, expressions and cases link variables. A parameter that none of them names is a set of its own."""

    sources: Sources
    demands: Mapping[str, Demand]  # by subject, before any row is planned

    @property
    def names(self) -> list[str]:
        return list(self.sources.parameters)

    @property
    def is_alone(self) -> bool:
        return len(self.demands) == len(self.sources.free) == 1 and not self.sources.computed

    @cached_property
    def trials(self) -> list[TrialValues]:
        """For each free variable."""
        edges: dict[object, list[Floats]] = {}
        for name in self.names:
            axis = self.sources.domain.axes[name]
            own = (demand.pieces.edges for demand in self.demands.values() if demand.axis.name == name)
            edges[name] = [axis.cuts[axis.cells.starts], *own]
        return [TrialValues(variable, self.sources, edges.get(variable, [])) for variable in self.sources.free]

    def pieces(self, located: Located) -> dict[str, Counts]:
        return dict(zip(self.demands, located.marks, strict=False))

    def cells(self, located: Located) -> Counts:
        """Parameter × point."""
        return located.marks[len(self.demands) : len(self.demands) + len(self.names)]

    def scenarios(self, located: Located) -> dict[str, Counts]:
        return dict(zip(self.sources.scenarios, located.marks[len(self.demands) + len(self.names) :], strict=True))

    def locate(self, free: Points) -> Located:
        points, inside, scenarios = self.sources.complete(free)
        axes = self.sources.domain.axes
        cells = [_intervals(axes[name], axes[name].cells, points[name]) for name in self.names]
        for each in cells:
            inside &= each != ELSEWHERE
        pieces = []
        for demand in self.demands.values():
            found, applies = _intervals(demand.axis, demand.pieces, self._seen_by(demand, points)), np.array(True)
            if condition := demand.subject.condition:
                given = axes[condition.given]
                applies = _intervals(given, given.bins, points[condition.given]) == condition.index
            inside &= ~applies | (found != ELSEWHERE)
            pieces.append(np.where(applies, found, ELSEWHERE))
        marks = np.array([*pieces, *cells, *scenarios.values()], np.int64).reshape(-1, len(inside))
        return Located(points, inside, marks)

    def _seen_by(self, demand: Demand, points: Points) -> Floats:
        """A case numbers its own categories."""
        values, whole = points[demand.axis.name], self.sources.domain.axes[demand.axis.name]
        if not (demand.subject.condition and whole.parameter.categories):
            return values
        own = np.full(whole.size + 1, np.nan)
        own[category_places(demand.subject, whole)] = np.arange(demand.axis.size)
        return own[np.where(np.isnan(values), -1, values).astype(np.intp)]


def _intervals(axis: Axis, partition: Partition, values: Floats) -> Counts:
    ends = axis.cuts[partition.starts]
    if axis.grid is None and not axis.parameter.circular:
        ends[-1] = np.nextafter(ends[-1], np.inf)  # the last interval is closed
    found = np.searchsorted(ends, values, "right") - 1
    return np.where(found < len(partition), found, ELSEWHERE)
