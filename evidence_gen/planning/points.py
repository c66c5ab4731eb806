"""From a design to its points, a block at a time and in random order."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Partition
from evidence_gen.planning.demand import Demand
from evidence_gen.planning.design import Design
from evidence_gen.planning.linked import LinkedSet
from evidence_gen.planning.nodes import MARGIN, Nodes, distinct, pieces, rounded
from evidence_gen.planning.rows import PlannedRows

Points = dict[str, Floats]
"""Values in ODD units by parameter. A category is its position in the list."""

_BLOCK_VALUES = 400_000
# How far from its node a point may lie, at each attempt to avoid the exclusions. If all fail, it is the node.
_REACHES = (1.0,) * 8 + tuple(0.5**halvings for halvings in range(1, 21))


def points(design: Design, demands: Mapping[str, Demand], random: np.random.Generator) -> Iterator[Points]:
    """Blocks drawn without replacement, so that the whole is shuffled without ever being held."""
    stages = [[design.covering] if design.covering else [], design.filling]
    added = {
        name: sum(nodes.per_bin(part.per_node[name]) for parts in stages for part in parts if name in part.per_node)
        for linked in design.linked_sets
        for name, nodes in linked.nodes.items()
    }
    masses = {
        name: None if demand.resolved.mass is None else demand.per_atom(added[name] + 0 * demand.target)
        for name, demand in demands.items()
    }
    samplers = [_RowSampler(parts, design.linked_sets, masses, random) for parts in stages if parts]
    left = np.array([sampler.rows for sampler in samplers], np.int64)
    while size := min(int(left.sum()), _BLOCK_VALUES // len(demands)):
        sizes = _take(left, size, random)
        drawn = [sampler.draw(rows) for sampler, rows in zip(samplers, sizes.tolist(), strict=True) if rows]
        order = random.permutation(size)
        yield {name: np.concatenate([part[name] for part in drawn])[order] + 0.0 for name in demands}  # no -0.0


def _take(remaining: Counts, size: int, random: np.random.Generator) -> Counts:
    """Draw without replacement, and subtract the draw from `remaining`. Returns how many of each were drawn."""
    taken = random.multivariate_hypergeometric(remaining, size)
    remaining -= taken
    return taken


def _shuffled(things: Counts, repeats: Counts, random: np.random.Generator) -> Counts:
    return random.permutation(np.repeat(things, repeats))


class _RowSampler:
    """Planned rows of the same size that hold every parameter between them, and what is left of their rows."""

    def __init__(
        self,
        parts: Sequence[PlannedRows],
        linked_sets: Sequence[LinkedSet],
        masses: Mapping[str, Floats | None],
        random: np.random.Generator,
    ) -> None:
        self.parts, self.linked_sets, self.random, self.rows = parts, linked_sets, random, parts[0].rows
        self.repeats = [planned.repeats.copy() for planned in parts]
        self.per_node = {name: rows.copy() for planned in parts for name, rows in planned.per_node.items()}
        self.kinds = {name: parts[0].kinds(linked, name) for linked in linked_sets for name in linked.names}
        pinned = parts[0].pins is not None
        self.samplers = {
            name: _ValueSampler(nodes, pieces(nodes.axis) if pinned else nodes.axis.bins, masses[name])
            for linked in linked_sets
            for name, nodes in linked.nodes.items()
        }

    def draw(self, size: int) -> Points:
        nodes: dict[str, Counts] = {}
        for planned, repeats in zip(self.parts, self.repeats, strict=True):
            tuples = planned.tuples[_shuffled(np.arange(len(repeats)), _take(repeats, size, self.random), self.random)]
            nodes |= {name: self._nodes(name, kinds) for name, kinds in zip(planned.names, tuples.T, strict=True)}
        return {name: values for linked in self.linked_sets for name, values in self._values(linked, nodes).items()}

    def _nodes(self, name: str, kinds: Counts) -> Counts:
        """For each row, one of the nodes that are left of its kind."""
        nodes = kinds.copy()
        shared = np.bincount(self.kinds[name]) > 1
        for kind in distinct(kinds[shared[kinds]]):
            members, rows = np.flatnonzero(self.kinds[name] == kind), np.flatnonzero(kinds == kind)
            taken = _take(self.per_node[name][members], len(rows), self.random)
            self.per_node[name][members] -= taken
            nodes[rows] = _shuffled(members, taken, self.random)
        return nodes

    def _values(self, linked: LinkedSet, nodes: Mapping[str, Counts]) -> Points:
        values = {name: linked.nodes[name].values[nodes[name]] for name in linked.names}
        rows = np.arange(len(nodes[linked.names[0]]))
        for reach in _REACHES:
            tried = {name: self.samplers[name].around(nodes[name][rows], reach, self.random) for name in linked.names}
            excluded = linked.excludes(tried)
            for name in linked.names:
                values[name][rows[~excluded]] = tried[name][~excluded]
            rows = rows[excluded]
            if not len(rows):
                break
        return values


class _ValueSampler:
    """Random values in the interval of a node. Within it they follow the target."""

    def __init__(self, nodes: Nodes, partition: Partition, mass: Floats | None) -> None:
        self.nodes, self.axis, self.partition = nodes, nodes.axis, partition
        if self.axis.ordered and mass is not None:
            weights = mass + np.diff(self.axis.extent) / self.axis.period * 1e-200  # keeps every total above 0
            self.running = np.append(0, np.cumsum(weights / partition.total(weights)[partition.of_atom]))

    def around(self, nodes: Counts, reach: float, random: np.random.Generator) -> Floats:
        """Values near the nodes, rounded for printing. One that then leaves its interval is replaced by its node."""
        own, intervals = self.nodes.values[nodes], self.partition.of_atom[self.nodes.atoms[nodes]]
        if not self.axis.ordered:
            return own
        values = rounded(self.axis, own + (self._drawn(intervals, random) - own) * reach)
        ends = self.axis.cuts[self.partition.starts]
        return np.where((ends[intervals] <= values) & (values < ends[intervals + 1]), values, own)

    def _drawn(self, intervals: Counts, random: np.random.Generator) -> Floats:
        ends = self.axis.extent[self.partition.starts]
        lows, highs = ends[intervals], ends[intervals + 1]
        values = np.interp(intervals + random.random(len(intervals)), self.running, self.axis.extent)
        return values if self.axis.grid else values + MARGIN * (lows + highs - 2 * values)
