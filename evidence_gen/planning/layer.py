"""Rows as counts, and moving them along one parameter into the bins that lack them most."""

from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.planning.demand import Demand
from evidence_gen.planning.nodes import distinct, row_groups
from evidence_gen.planning.ties import Tie
from evidence_gen.planning.water import pour

ANY_CELL = -1
_FLAGS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Layer:
    """Rows as tiles that repeat. The rows of one kind share out that kind's nodes, in any order."""

    names: list[str]
    tiles: Counts  # tile × parameter
    repeats: Counts
    pins: Counts | None  # the cell that each tile must stay in, in the layer that covers cells
    per_node: dict[str, Counts]

    @property
    def rows(self) -> int:
        return int(self.repeats.sum())

    def kinds(self, tie: Tie, name: str) -> Counts:
        return tie.nodes[name].kinds if self.pins is None else tie.nodes[name].cell_kinds


def refill(layer: Layer, tie: Tie, demand: Demand, floors: Floats, guess: Floats | None = None) -> Layer:
    """Choose one parameter's nodes by water-filling, as far as the other parameters and the pins allow.

    Tiles with the same options pour together, the most confined first. `guess` is where the rows lie to begin with:
    each node's share of its kind. A second pass then corrects what the first had to assume.
    """
    name = demand.axis.name
    nodes, kinds, column = tie.nodes[name], layer.kinds(tie, name), layer.tiles[:, layer.names.index(name)]
    options, groups = _options(layer, tie, name)
    shares = np.zeros(len(nodes)) if guess is None else guess
    held = np.zeros(options.shape)
    np.add.at(held, (groups, column), layer.repeats)
    sizes, held = held.sum(axis=1).astype(np.int64), held[:, kinds] * shares
    preferred = np.lexsort([-shares, nodes.bins])
    counts = demand.counts + nodes.per_bin(held.sum(axis=0))
    for group in np.argsort(options.sum(axis=1), kind="stable").tolist() * (1 if guess is None else 2):
        open_nodes = preferred[options[group, preferred]]
        chosen = open_nodes[np.append(True, nodes.bins[open_nodes[1:]] != nodes.bins[open_nodes[:-1]])]
        bins = nodes.bins[chosen]
        counts = np.round(counts - nodes.per_bin(held[group]), 6)  # whole again once no guess is left in it
        held[group] = 0
        held[group, chosen] = pour(counts[bins], floors[bins], demand.target[bins], sizes[group])
        counts[bins] += held[group, chosen]
    return _moved(layer, name, groups, held.astype(np.int64), kinds)


def _options(layer: Layer, tie: Tie, name: str) -> tuple[Flags, Counts]:
    """The distinct sets of nodes that tiles can move to, and which set is each tile's."""
    nodes = tie.nodes[name]
    tiles = layer.tiles[:, [layer.names.index(each) for each in tie.names]]
    pins = np.full(len(tiles), ANY_CELL) if layer.pins is None else layer.pins[:, layer.names.index(name)]
    firsts, contexts = row_groups(np.column_stack([np.delete(tiles, tie.names.index(name), axis=1), pins]))
    choices = distinct(nodes.kinds)
    packed = []
    for part in np.array_split(firsts, min(len(firsts), 1 + len(firsts) * len(nodes) // _FLAGS_AT_ONCE)):
        allowed = tie.options(tiles[part], name, choices)[:, np.searchsorted(choices, nodes.kinds)]
        packed.append(np.packbits(allowed & ((pins[part, None] == nodes.cells) | (pins[part, None] < 0)), axis=1))
    sets = np.concatenate(packed)
    examples, groups = row_groups(sets)
    return np.unpackbits(sets[examples], axis=1, count=len(nodes)).astype(bool), groups[contexts]


def _moved(layer: Layer, name: str, groups: Counts, held: Counts, kinds: Counts) -> Layer:
    """Pair each group's tiles with the kinds that it now holds, both in order. A tile is split where it must be."""
    at = layer.names.index(name)
    per_kind = np.zeros_like(held)
    np.add.at(per_kind.T, kinds, held.T)
    filled = np.nonzero(per_kind)
    order = np.lexsort([layer.tiles[:, at], groups])
    old_ends, new_ends = np.cumsum(layer.repeats[order]), np.cumsum(per_kind[filled])
    ends = np.sort(np.concatenate([old_ends, new_ends]))
    repeats = np.diff(ends, prepend=0)
    ends, repeats = ends[repeats > 0], repeats[repeats > 0]
    sources = order[np.searchsorted(old_ends, ends)]
    tiles = layer.tiles[sources]
    tiles[:, at] = filled[1][np.searchsorted(new_ends, ends)]
    pins = None if layer.pins is None else layer.pins[sources]
    return replace(layer, tiles=tiles, repeats=repeats, pins=pins, per_node=layer.per_node | {name: held.sum(axis=0)})
