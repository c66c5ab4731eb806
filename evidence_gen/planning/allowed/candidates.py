"""Points of the ODD to choose a plan among: one for each way in which the checks can tell points apart."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.planning.allowed.linked import LinkedSet, Located
from evidence_gen.planning.effort import Effort

_MOST_NODES = 60_000  # with more combinations of nodes than this, a sample stands for them
_PER_CELL = 10  # the nodes that are tried all the same, for each cell of a large table
_NODES_AT_MOST = 2_000_000
_AT_RANDOM = 20_000
_ROUNDS = 10
_PER_ROUND = 6_000
_SOUGHT = 0.03  # the weight of a point that was sought out, against one that was met at random
_MOST_COMBINATIONS = 60  # that guide the search
_MOST_DIMENSIONS = 32  # that NumPy broadcasts
_LOCATING = 12  # the effort for a mark of a point


@dataclass(frozen=True)
class Candidates:
    linked: LinkedSet
    located: Located
    weights: Floats  # roughly the part of the ODD that each stands for

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def pieces(self) -> dict[str, Counts]:
        return self.linked.pieces(self.located)

    @cached_property
    def cells(self) -> Counts:
        return self.linked.cells(self.located)

    @cached_property
    def scenarios(self) -> dict[str, Counts]:
        return self.linked.scenarios(self.located)


def row_groups(table: np.ndarray) -> tuple[Counts, Counts]:
    """The first of each set of equal rows, and the set that each row is in."""
    order = np.lexsort(table.T[::-1]) if table.shape[1] else np.arange(len(table))
    starts_group = np.append(True, (table[order[1:]] != table[order[:-1]]).any(axis=1))[: len(table)]
    groups = np.empty(len(table), np.int64)
    groups[order] = np.cumsum(starts_group) - 1
    return order[starts_group], groups


def find_candidates(linked: LinkedSet, effort: Effort) -> Candidates:
    """The nodes in every combination, and where those do not tell all, random points and a search from the rarest."""
    random, sources = np.random.default_rng(0), linked.sources  # the size of a plan does not depend on its seed
    nodes = [each.nodes for each in linked.trials]
    combinations = math.prod(map(len, nodes))
    is_whole = combinations <= _most_nodes(linked) and len(nodes) <= _MOST_DIMENSIONS
    if is_whole:
        values = [each.ravel() for each in np.meshgrid(*nodes, indexing="ij")]
    else:
        values = [random.permutation(np.resize(each, _sample_size(nodes))) for each in nodes]
    found = _distinct(linked, *_inside(linked, values, _SOUGHT, effort))
    is_hidden = bool(sources.computed or (sources.columns and linked.names) or not is_whole)
    if is_hidden or sources.trees or any(region.exclusion.linear for region in sources.regions):
        size = _AT_RANDOM if is_hidden else min(4 * combinations, _AT_RANDOM)
        found = _with(found, [each.anywhere(size, random) for each in linked.trials], 1, effort)
    if is_hidden or not (len(found) and all(flags.any() for flags in found.scenarios.values())):
        for _ in range(_ROUNDS):
            found = _with(found, _near_the_rarest(found, random), _SOUGHT, effort)
    return found


def _most_nodes(linked: LinkedSet) -> int:
    """A sample would miss many of the cells of a large table."""
    domain, own = linked.sources.domain, frozenset(linked.names)
    tables = map(domain.shape, set(map(own.intersection, domain.combinations)))
    return min(max(_MOST_NODES, _PER_CELL * max(map(math.prod, tables), default=0)), _NODES_AT_MOST)


def _sample_size(nodes: list[Floats]) -> int:
    return max(_AT_RANDOM, _PER_CELL * max(map(len, nodes)))


def _inside(linked: LinkedSet, values: list[Floats], weight: float, effort: Effort) -> tuple[Located, Floats]:
    effort.spend(_LOCATING * len(values[0]) * (len(linked.demands) + len(linked.sources.trees)))
    located = linked.locate(dict(zip(linked.sources.free, values, strict=True)))
    return located.take(np.flatnonzero(located.inside)), np.full(located.inside.sum(), weight)


def _distinct(linked: LinkedSet, located: Located, weights: Floats) -> Candidates:
    """A point that tells nothing new only adds to the weight of the first like it."""
    firsts, groups = row_groups(located.marks.T)
    return Candidates(linked, located.take(firsts), np.bincount(groups, weights, len(firsts)).astype(np.float64))


def _with(found: Candidates, values: list[Floats], weight: float, effort: Effort) -> Candidates:
    located, weights = _inside(found.linked, values, weight, effort)
    return _distinct(found.linked, found.located.joined(located), np.append(found.weights, weights))


def _near_the_rarest(found: Candidates, random: np.random.Generator) -> list[Floats]:
    """Changed copies of the points whose bins and cells are rarest, since those lie next to the ones not yet found."""
    linked = found.linked
    if not len(found):
        return [each.changed(each.anywhere(_PER_ROUND, random), random) for each in linked.trials]
    projected = (
        tuple(at for at, name in enumerate(linked.names) if name in names)
        for names in linked.sources.domain.combinations
    )
    keys = list(found.located.marks + 1)
    for members in [each for each in dict.fromkeys(projected) if len(each) > 1][:_MOST_COMBINATIONS]:
        cells = found.cells[list(members)]
        keys.append(np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1) + 1)))
    rarity = sum((1 / np.bincount(key)[key] for key in keys), np.full(len(found), 1e-9))
    originals = random.choice(len(found), _PER_ROUND, p=rarity / rarity.sum())
    chance = min(2 / len(linked.trials), 0.7)
    values = [found.located.points[each.variable][originals] for each in linked.trials]
    return [
        np.where(random.random(_PER_ROUND) < chance, each.changed(own, random), own)
        for each, own in zip(linked.trials, values, strict=True)
    ]
