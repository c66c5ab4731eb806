"""From a design to its points, a block at a time and in random order."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Partition
from evidence_gen.planning.demand import Demand
from evidence_gen.planning.design import Design
from evidence_gen.planning.layer import Layer
from evidence_gen.planning.nodes import MARGIN, Nodes, distinct, pieces, rounded
from evidence_gen.planning.ties import Tie

Points = dict[str, Floats]
"""Values in ODD units by parameter. A category is its position in the list."""

_BLOCK_VALUES = 400_000
# How far from its node a point may stray, at each attempt to draw one that is allowed. The node itself always is.
_REACHES = (1.0,) * 8 + tuple(0.5**halvings for halvings in range(1, 21))


def points(design: Design, demands: Mapping[str, Demand], random: np.random.Generator) -> Iterator[Points]:
    """Blocks drawn without replacement, so that the whole is shuffled without ever being held."""
    parts = [[design.covering] if design.covering else [], design.topping]
    sources = [_Source(layers, design.ties, demands, random) for layers in parts if layers]
    left = np.array([source.rows for source in sources], np.int64)
    while size := min(int(left.sum()), _BLOCK_VALUES // len(demands)):
        sizes = _take(left, size, random)
        drawn = [source.draw(rows) for source, rows in zip(sources, sizes.tolist(), strict=True) if rows]
        order = random.permutation(size)
        yield {name: np.concatenate([part[name] for part in drawn])[order] + 0.0 for name in demands}


def _take(urn: Counts, size: int, random: np.random.Generator) -> Counts:
    """Take this many out of the urn, and say how many of each."""
    taken = random.multivariate_hypergeometric(urn, size)
    urn -= taken
    return taken


def _shuffled(things: Counts, repeats: Counts, random: np.random.Generator) -> Counts:
    return random.permutation(np.repeat(things, repeats))


class _Source:
    """Layers of the same size that hold every parameter between them, and what is left of their rows."""

    def __init__(
        self, layers: Sequence[Layer], ties: Sequence[Tie], demands: Mapping[str, Demand], random: np.random.Generator
    ) -> None:
        self.layers, self.ties, self.random, self.rows = layers, ties, random, layers[0].rows
        self.repeats = [layer.repeats.copy() for layer in layers]
        self.per_node = {name: rows.copy() for layer in layers for name, rows in layer.per_node.items()}
        self.kinds = {name: layers[0].kinds(tie, name) for tie in ties for name in tie.names}
        pinned = layers[0].pins is not None
        self.scatters = {
            name: _Scatter(nodes, pieces(nodes.axis) if pinned else nodes.axis.bins, demands[name].aim.mass)
            for tie in ties
            for name, nodes in tie.nodes.items()
        }

    def draw(self, size: int) -> Points:
        nodes: dict[str, Counts] = {}
        for layer, repeats in zip(self.layers, self.repeats, strict=True):
            tiles = layer.tiles[_shuffled(np.arange(len(repeats)), _take(repeats, size, self.random), self.random)]
            nodes |= {name: self._nodes(name, kinds) for name, kinds in zip(layer.names, tiles.T, strict=True)}
        return {name: values for tie in self.ties for name, values in self._values(tie, nodes).items()}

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

    def _values(self, tie: Tie, nodes: Mapping[str, Counts]) -> Points:
        values = {name: tie.nodes[name].values[nodes[name]] for name in tie.names}
        rows = np.arange(len(nodes[tie.names[0]]))
        for reach in _REACHES:
            tried = {name: self.scatters[name].around(nodes[name][rows], reach, self.random) for name in tie.names}
            excluded = tie.excludes(tried)
            for name in tie.names:
                values[name][rows[~excluded]] = tried[name][~excluded]
            if not len(rows := rows[excluded]):
                break
        return values


class _Scatter:
    """Random values in the interval of a node. Within it they follow the target."""

    def __init__(self, nodes: Nodes, partition: Partition, mass: Floats | None) -> None:
        self.nodes, self.axis, self.partition = nodes, nodes.axis, partition
        if self.axis.ordered and mass is not None:
            weights = mass + np.diff(self.axis.extent) / self.axis.period * 1e-200  # no interval is left without any
            self.running = np.append(0, np.cumsum(weights / partition.total(weights)[partition.of_atom]))

    def around(self, nodes: Counts, reach: float, random: np.random.Generator) -> Floats:
        """As they will be printed. One that rounding would carry out of its interval is the node's own value."""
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
