"""Sharing rows among the tuples of a linked set, so that all of its parameters come near their targets at once."""

from collections.abc import Mapping

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.planning.allocation import allocate_fractions, allocate_rows, apportion
from evidence_gen.planning.demand import Demand
from evidence_gen.planning.linked import LinkedSet
from evidence_gen.planning.nodes import Nodes
from evidence_gen.planning.rows import PlannedRows, reallocate

_MOST_SWEEPS = 60
_SETTLED = 1e-3  # the fitting stops once a sweep moves less than this share of the rows
_CONCESSION = 0.2  # of a parameter's slack in V, for each factor of e by which a bin is harder to reach
_TINY = 1e-9  # rows; keeps every weight above zero, so that it can grow again


def fill_bins(linked: LinkedSet, demands: Mapping[str, Demand], rows: int) -> PlannedRows:
    """`rows` rows, at least one, that fill the linked parameters' bins as well as its exclusions allow."""
    if not linked.regions:
        return _fill_alone(linked, demands[linked.names[0]], rows)
    weights = np.ones(len(linked.tuples))
    marginals = [
        _Marginal(linked.nodes[name], demands[name], linked.tuples[:, at].copy(), rows)
        for at, name in enumerate(linked.names)
    ]
    for _ in range(_MOST_SWEEPS):
        moved = [marginal.scale(weights) for marginal in marginals]
        if max(moved) < _SETTLED * rows:
            break
    repeats = apportion(weights, rows)
    planned = PlannedRows(linked.names, linked.tuples[repeats > 0], repeats[repeats > 0], None, {})
    for marginal in marginals:
        planned = reallocate(planned, linked, marginal.demand, marginal.floors, marginal.shares)
    return planned


def _fill_alone(linked: LinkedSet, demand: Demand, rows: int) -> PlannedRows:
    nodes = linked.nodes[demand.axis.name]
    per_node = np.zeros(len(nodes), np.int64)
    first_of_bin = np.searchsorted(nodes.bins, np.arange(len(demand.counts)))
    per_node[first_of_bin] = allocate_rows(demand.counts, demand.floors(rows), demand.target, rows)
    return PlannedRows(linked.names, linked.tuples, np.array([rows]), None, {demand.axis.name: per_node})


class _Marginal:
    """One parameter's marginal in iterative proportional fitting.

    Plain fitting never settles where the exclusions rule out the parameters' ideals together. Here each one asks for
    less in the bins that the others make hard to reach, in proportion to the slack that it has.
    """

    def __init__(self, nodes: Nodes, demand: Demand, column: Counts, rows: int) -> None:
        self.nodes, self.demand, self.column, self.rows = nodes, demand, column, rows
        self.floors = demand.floors(rows)
        self.shares = np.zeros(len(nodes))  # of each node in its kind
        self._log_factors = np.zeros(len(nodes))
        self._concession = _CONCESSION * demand.slack(rows)
        self._open = np.flatnonzero(np.bincount(column, minlength=len(nodes))[nodes.kinds])
        self._kinds = nodes.kinds[self._open]
        opens_bin = np.diff(nodes.bins[self._open], prepend=-1) > 0
        self._starts, self._bin_of = np.flatnonzero(opens_bin), np.cumsum(opens_bin) - 1
        self._bins = nodes.bins[self._open][opens_bin]

    def scale(self, weights: Floats) -> float:
        """Scale the tuples' weights, in place, to what this parameter asks for. Returns how many rows that moved."""
        had = np.bincount(self.column, weights, len(self.nodes)) + _TINY**2
        asked = self._asked(np.log(had[self._kinds]) - self._log_factors[self._kinds])
        wanted = np.bincount(self._kinds, asked, len(self.nodes)) + _TINY**2
        self.shares[self._open] = asked / wanted[self._kinds]
        self._log_factors += np.log(wanted / had)
        weights *= (wanted / had)[self.column]
        return float(np.abs(wanted - had).sum()) / 2

    def _asked(self, log_reach: Floats) -> Floats:
        """Rows for each open node, given how much weight the other parameters offer it."""
        reach = np.exp(np.maximum(log_reach - log_reach.max(), -200))
        bins, easiest = self._bins, np.maximum.reduceat(reach, self._starts)
        target = self.demand.target[bins] * easiest**self._concession
        per_bin = allocate_fractions(self.demand.counts[bins], self.floors[bins], target, self.rows) + _TINY
        return np.asarray(reach * (per_bin / np.add.reduceat(reach, self._starts))[self._bin_of])
