"""How many rows a plan has, and in which bins and cells. No point is made here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen import limits
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.planning.balance import top_up
from evidence_gen.planning.cover import cover
from evidence_gen.planning.demand import Demand, bisect, past_gates
from evidence_gen.planning.layer import Layer
from evidence_gen.planning.shortfall import NoPlanError, Shortfall, check_size, no_plan
from evidence_gen.planning.ties import Tie
from evidence_gen.project.descriptions import span

_TOLERANCE = 0.01  # of the size, at which the search for a smaller plan stops
_GROWTH = 4
_MOST_TIMES = 30  # the size that the set would have without exclusions; past it, the set's own rows hardly count


class OutOfTriesError(Exception):
    """The search was cut short, which says nothing of whether a plan exists."""


@dataclass(frozen=True)
class Design:
    """Rows that cover cells, and further rows that top up the bins. Those are designed for each tie apart."""

    ties: Sequence[Tie]
    covering: Layer | None
    topping: Sequence[Layer]

    @property
    def rows(self) -> int:
        return (self.covering.rows if self.covering else 0) + (self.topping[0].rows if self.topping else 0)


def design(shortfall: Shortfall, ties: Sequence[Tie], tries: float = math.inf) -> Design:
    """A design that the assessment's own verdict has passed. Raises `NoPlanError` if none is found.

    `tries` limits how many sizes are tried. It changes no design, but may raise `OutOfTriesError`.
    """
    check_size(shortfall, shortfall.lower_bound)
    for tie in ties:
        _check_reach(tie, shortfall.demands)
    covering = cover(shortfall, ties) if len(shortfall.cells) else None
    demands = shortfall.demands | {
        name: demand for tie in ties if covering for name, demand in _after(covering, tie, shortfall.demands).items()
    }
    spent = covering.rows if covering else 0
    start = max(shortfall.lower_bound - spent, 0)
    if covering:
        start = max(demand.least(start) for demand in demands.values())
    check_size(shortfall, spent + start)
    return Design(ties, covering, _Search(ties, demands, limits.PLAN_ROWS - spent, tries).smallest(start))


def _after(layer: Layer, tie: Tie, demands: Mapping[str, Demand]) -> dict[str, Demand]:
    return {name: demands[name].plus(nodes.per_bin(layer.per_node[name])) for name, nodes in tie.nodes.items()}


def _check_reach(tie: Tie, demands: Mapping[str, Demand]) -> None:
    """A bin that fails the gate must have room for a point."""
    remedy = "Narrow the range or the categories instead, or choose `edges` that join the bin to a neighbour."
    if not len(tie.tiles):
        raise no_plan(f"The exclusions leave no point for {listing(tie.names)}.", "Check their bounds.")
    for column, (name, nodes) in zip(tie.tiles.T, tie.nodes.items(), strict=True):
        reached = nodes.per_bin(np.bincount(column, minlength=len(nodes))[nodes.kinds]) > 0
        for at in np.flatnonzero(~reached & (demands[name].floors(0) > demands[name].counts)).tolist():
            where = span(nodes.axis.parameter, nodes.axis.bins.edges.tolist(), at, at)
            cause = (
                f"{name} needs rows in the bin {where}, but no point was found there that the exclusions leave free."
            )
            raise no_plan(cause, remedy)


class _Search:
    """Tries sizes from the lower bound up, in growing steps, then narrows in on the first that passes."""

    def __init__(self, ties: Sequence[Tie], demands: Mapping[str, Demand], room: int, tries: float) -> None:
        self.ties, self.demands, self.room, self.tries = ties, demands, room, tries
        self.order = sorted(range(len(ties)), key=lambda at: bool(ties[at].regions))  # the cheap ones first
        self.found: dict[int, list[Layer]] = {}

    def smallest(self, start: int) -> list[Layer]:
        if self._passes(start):
            return self.found[start]
        most = min(_MOST_TIMES * (start + max(demand.counted for demand in self.demands.values())), self.room)
        failing, step = start, max(int(start * _TOLERANCE), 1)
        while not self._passes(rows := min(start + step, most)):
            if rows == most:
                raise self._unreachable(most)
            failing, step = rows, step * _GROWTH
        return self.found[bisect(self._passes, failing, rows, _TOLERANCE)]

    def _passes(self, size: int) -> bool:
        self.tries -= 1
        if self.tries < 0:
            raise OutOfTriesError
        rows = min(past_gates(self.demands.values(), size), self.room)
        layers = {}
        for at in list(self.order):
            tie = self.ties[at]
            if rows:
                layers[at] = top_up(tie, self.demands, rows)
            after = _after(layers[at], tie, self.demands) if rows else self.demands
            if not all(after[name].met() for name in tie.names):
                self.order.sort(key=lambda other: other != at)  # it is the likeliest to fail again
                return False
        self.found[size] = [layers[at] for at in sorted(layers)]
        return True

    def _unreachable(self, most: int) -> NoPlanError:
        tie = self.ties[self.order[0]]
        names = [name for name in tie.names if self.demands[name].measured]
        tried = f"No plan of up to {count(most, 'row')} was found that meets the target of {listing(names)}"
        if not tie.regions:
            share = percent(self.demands[names[0]].domain.criteria.min_share)
            return no_plan(f"{tried} with {share} of the expected rows in every bin.", "Lower `min_share`.")
        return no_plan(
            f"{tried}: the exclusions leave too little room.",
            "If a target describes its parameter before the exclusions cut into it, set `reshape: true`.",
        )
