"""How many rows a plan has, and in which bins and cells. No point is made here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen import limits
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.planning.balance import fill_bins
from evidence_gen.planning.cover import cover
from evidence_gen.planning.demand import Demand, bisect, past_gates
from evidence_gen.planning.linked import LinkedSet
from evidence_gen.planning.rows import PlannedRows
from evidence_gen.planning.shortfall import NoPlanError, Shortfall, check_size, no_plan
from evidence_gen.project.descriptions import span

_TOLERANCE = 0.01  # of the size, at which the search for a smaller plan stops
_GROWTH = 4
_SMALL = 1000  # rows, below which the allowance for chance outweighs the misfit
_MOST_TIMES = 30  # the search stops at this multiple of the size that the set would need without exclusions


class OutOfTriesError(Exception):
    """The search was cut short, which says nothing of whether a plan exists."""


@dataclass(frozen=True)
class Design:
    """Rows that cover cells, and further rows that fill the bins, which are designed for each linked set."""

    linked_sets: Sequence[LinkedSet]
    covering: PlannedRows | None
    filling: Sequence[PlannedRows]

    @property
    def rows(self) -> int:
        covering = self.covering.rows if self.covering else 0
        filling = self.filling[0].rows if self.filling else 0
        return covering + filling


def design(shortfall: Shortfall, linked_sets: Sequence[LinkedSet], tries: float = math.inf) -> Design:
    """A design that the assessment's own verdict has passed. Raises `NoPlanError` if none is found.

    `tries` limits how many sizes are tried. It changes no design, but may raise `OutOfTriesError`.
    """
    check_size(shortfall, shortfall.lower_bound)
    for linked in linked_sets:
        _check_reach(linked, shortfall.demands)
    demands = dict(shortfall.demands)
    covering, spent, start = None, 0, shortfall.lower_bound
    if len(shortfall.cells):
        covering = cover(shortfall, linked_sets)
        for linked in linked_sets:
            demands |= _after(covering, linked, shortfall.demands)
        spent = covering.rows
        start = max(demand.least(max(shortfall.lower_bound - spent, 0)) for demand in demands.values())
    check_size(shortfall, spent + start)
    return Design(linked_sets, covering, _Search(linked_sets, demands, limits.PLAN_ROWS - spent, tries).smallest(start))


def _after(planned: PlannedRows, linked: LinkedSet, demands: Mapping[str, Demand]) -> dict[str, Demand]:
    return {name: demands[name].plus(nodes.per_bin(planned.per_node[name])) for name, nodes in linked.nodes.items()}


def _check_reach(linked: LinkedSet, demands: Mapping[str, Demand]) -> None:
    """A bin that fails the gate must have room for a point."""
    remedy = "Narrow the range or the categories instead, or choose `edges` that join the bin to a neighbour."
    if not len(linked.tuples):
        raise no_plan(f"The exclusions leave no point for {listing(linked.names)}.", "Check their bounds.")
    for column, (name, nodes) in zip(linked.tuples.T, linked.nodes.items(), strict=True):
        reached = nodes.per_bin(np.bincount(column, minlength=len(nodes))[nodes.kinds]) > 0
        for at in np.flatnonzero(~reached & (demands[name].floors(0) > demands[name].counts)).tolist():
            where = span(nodes.axis.parameter, nodes.axis.bins.edges.tolist(), at, at)
            cause = (
                f"{name} needs rows in the bin {where}, but no point was found there that the exclusions leave free."
            )
            raise no_plan(cause, remedy)


class _Search:
    """Tries sizes from the lower bound up, in growing steps, then narrows in on the first that passes."""

    def __init__(
        self, linked_sets: Sequence[LinkedSet], demands: Mapping[str, Demand], room: int, tries: float
    ) -> None:
        self.linked_sets, self.demands, self.room, self.tries = linked_sets, demands, room, tries
        self.order = sorted(
            range(len(linked_sets)), key=lambda at: bool(linked_sets[at].regions)
        )  # the cheap ones first
        self.found: dict[int, list[PlannedRows]] = {}

    def smallest(self, start: int) -> list[PlannedRows]:
        if self._passes(start):
            return self.found[start]
        size = max(start + max(demand.counted for demand in self.demands.values()), _SMALL)
        most = min(_MOST_TIMES * size, self.room)
        failing, step = start, max(int(start * _TOLERANCE), 1)
        rows = min(start + step, most)
        while not self._passes(rows):
            if rows == most:
                raise self._unreachable(most)
            failing, step = rows, step * _GROWTH
            rows = min(start + step, most)
        return self.found[bisect(self._passes, failing, rows, _TOLERANCE)]

    def _passes(self, size: int) -> bool:
        self.tries -= 1
        if self.tries < 0:
            raise OutOfTriesError
        rows = min(past_gates(self.demands.values(), size), self.room)
        parts = {}
        for at in list(self.order):
            linked = self.linked_sets[at]
            if rows:
                parts[at] = fill_bins(linked, self.demands, rows)
            after = _after(parts[at], linked, self.demands) if rows else self.demands
            if not all(after[name].met() for name in linked.names):
                self.order.remove(at)
                self.order.insert(0, at)  # it is the likeliest to fail again
                return False
        self.found[size] = [parts[at] for at in sorted(parts)]
        return True

    def _unreachable(self, most: int) -> NoPlanError:
        linked = self.linked_sets[self.order[0]]
        names = [name for name in linked.names if self.demands[name].measured]
        tried = f"No plan of up to {count(most, 'row')} was found that meets the target of {listing(names)}"
        if not linked.regions:
            first = self.demands[names[0]]
            share = percent(first.domain.criteria.least_share(first.axis.parameter.tier))
            return no_plan(f"{tried} with {share} of the expected rows in every bin.", "Lower `min_share`.")
        return no_plan(
            f"{tried}: the exclusions leave too little room.",
            "If a target describes its parameter before the exclusions cut into it, set `reshape: true`.",
        )
