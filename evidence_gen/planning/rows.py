"""Rows as counts, and moving them along one parameter into the bins that lack them most."""

from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.planning.allocation import allocate_rows
from evidence_gen.planning.demand import Demand
from evidence_gen.planning.linked import LinkedSet
from evidence_gen.planning.nodes import distinct, row_groups

ANY_CELL = -1
_FLAGS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class PlannedRows:
    """Rows as tuples that repeat. The rows of one kind share out that kind's nodes, in any order."""

    names: list[str]
    tuples: Counts  # tuple × parameter
    repeats: Counts
    pins: Counts | None  # the cell that each tuple must stay in, where the rows cover cells
    per_node: dict[str, Counts]

    @property
    def rows(self) -> int:
        return int(self.repeats.sum())

    def kinds(self, linked: LinkedSet, name: str) -> Counts:
        return linked.nodes[name].kinds if self.pins is None else linked.nodes[name].cell_kinds


def reallocate(
    planned: PlannedRows, linked: LinkedSet, demand: Demand, floors: Floats, guess: Floats | None = None
) -> PlannedRows:
    """Choose one parameter's nodes with `allocate_rows`, as far as the other parameters and the pins allow.

    Tuples with the same options are allocated together, fewest options first. `guess` is where the rows lie at
    first: each node's share of its kind. A second pass then corrects what the first had to assume.
    """
    name = demand.axis.name
    nodes, kinds, column = linked.nodes[name], planned.kinds(linked, name), planned.tuples[:, planned.names.index(name)]
    options, groups = _options(planned, linked, name)
    shares = np.zeros(len(nodes)) if guess is None else guess
    placed = np.zeros(options.shape)
    np.add.at(placed, (groups, column), planned.repeats)
    sizes, placed = placed.sum(axis=1).astype(np.int64), placed[:, kinds] * shares
    preferred = np.lexsort([-shares, nodes.bins])
    counts = demand.counts + nodes.per_bin(placed.sum(axis=0))
    order = np.argsort(options.sum(axis=1), kind="stable").tolist()
    if guess is not None:
        order = [*order, *order]
    for group in order:
        open_nodes = preferred[options[group, preferred]]
        chosen = open_nodes[np.append(True, nodes.bins[open_nodes[1:]] != nodes.bins[open_nodes[:-1]])]
        bins = nodes.bins[chosen]
        counts = np.round(counts - nodes.per_bin(placed[group]), 6)  # removes the rounding error of the guessed shares
        placed[group] = 0
        placed[group, chosen] = allocate_rows(counts[bins], floors[bins], demand.target[bins], sizes[group])
        counts[bins] += placed[group, chosen]
    return _moved(planned, name, groups, placed.astype(np.int64), kinds)


def _options(planned: PlannedRows, linked: LinkedSet, name: str) -> tuple[Flags, Counts]:
    """The distinct sets of nodes that tuples can move to, and which set is each tuple's."""
    nodes = linked.nodes[name]
    tuples = planned.tuples[:, [planned.names.index(each) for each in linked.names]]
    pins = np.full(len(tuples), ANY_CELL) if planned.pins is None else planned.pins[:, planned.names.index(name)]
    firsts, contexts = row_groups(np.column_stack([np.delete(tuples, linked.names.index(name), axis=1), pins]))
    choices = distinct(nodes.kinds)
    packed = []
    for part in np.array_split(firsts, min(len(firsts), 1 + len(firsts) * len(nodes) // _FLAGS_AT_ONCE)):
        allowed = linked.options(tuples[part], name, choices)[:, np.searchsorted(choices, nodes.kinds)]
        in_pinned_cell = (pins[part, None] == nodes.cells) | (pins[part, None] == ANY_CELL)
        packed.append(np.packbits(allowed & in_pinned_cell, axis=1))
    sets = np.concatenate(packed)
    examples, groups = row_groups(sets)
    return np.unpackbits(sets[examples], axis=1, count=len(nodes)).astype(bool), groups[contexts]


def _moved(planned: PlannedRows, name: str, groups: Counts, placed: Counts, kinds: Counts) -> PlannedRows:
    """Pair each group's tuples with the kinds that it now holds, both in order. A tuple is split where it must be."""
    at = planned.names.index(name)
    per_kind = np.zeros_like(placed)
    np.add.at(per_kind.T, kinds, placed.T)
    filled = np.nonzero(per_kind)
    order = np.lexsort([planned.tuples[:, at], groups])
    old_ends, new_ends = np.cumsum(planned.repeats[order]), np.cumsum(per_kind[filled])
    ends = np.sort(np.concatenate([old_ends, new_ends]))
    repeats = np.diff(ends, prepend=0)
    ends, repeats = ends[repeats > 0], repeats[repeats > 0]
    sources = order[np.searchsorted(old_ends, ends)]
    tuples = planned.tuples[sources]
    tuples[:, at] = filled[1][np.searchsorted(new_ends, ends)]
    pins = None if planned.pins is None else planned.pins[sources]
    return replace(
        planned, tuples=tuples, repeats=repeats, pins=pins, per_node=planned.per_node | {name: placed.sum(axis=0)}
    )
