"""Parameters that exclusions tie together, and the combinations of their nodes that remain allowed.

A *tile* is one node for each parameter of a tie. It stands for all combinations of nodes of the same kinds.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.regions import Region
from evidence_gen.odd.reshape import linked
from evidence_gen.planning.nodes import Nodes, distinct, make_nodes, row_groups

_MOST_TILES = 40_000  # with more combinations than this, a sample stands for them
_SAMPLED_TILES = 12_000
_MOST_TRIED = 2_000_000  # in the search for one allowed tile
_REDRAWS = 12


@dataclass(frozen=True)
class Tie:
    """A parameter that no exclusion names is a tie of its own, with one tile."""

    nodes: dict[str, Nodes]
    regions: Sequence[Region]

    @property
    def names(self) -> list[str]:
        return list(self.nodes)

    def excludes(self, values: Mapping[str, Floats]) -> Flags:
        """Which points lie in an exclusion. The arrays broadcast."""
        nowhere = np.zeros(np.broadcast_shapes(*{each.shape for each in values.values()}), bool)
        return reduce(np.logical_or, (region.holds(values) for region in self.regions), nowhere)

    def values(self, tiles: Counts) -> dict[str, Floats]:
        return {name: nodes.values[tiles[:, at]] for at, (name, nodes) in enumerate(self.nodes.items())}

    def options(self, tiles: Counts, name: str, choices: Counts) -> Flags:
        """For each tile, which of these nodes `name` could move to while the others stay."""
        held = {other: values[:, None] for other, values in self.values(tiles).items()}
        moved = np.broadcast_to(self.nodes[name].values[choices], (len(tiles), len(choices)))
        return ~self.excludes(held | {name: moved})

    @cached_property
    def tiles(self) -> Counts:
        """The allowed tiles. A sample of them still holds each kind of node that some allowed point was found for."""
        kinds = [distinct(nodes.kinds) for nodes in self.nodes.values()]
        if _at_most(kinds, _MOST_TILES):
            return self._every_allowed(kinds)
        found = [self._some_allowed(kinds)]
        for at, own in enumerate(kinds):
            for kind in sorted(set(own.tolist()) - set(found[0][:, at].tolist())):
                found.append(self.allowed([*kinds[:at], np.array([kind]), *kinds[at + 1 :]])[:20])
        tiles = np.concatenate(found)
        return tiles[row_groups(tiles[:, ::-1])[0]] if len(tiles) else tiles

    def allowed(self, choices: Sequence[Counts]) -> Counts:
        """Allowed tiles made of these nodes: all of them, or some where there are too many to try."""
        return self._every_allowed(choices) if _at_most(choices, _MOST_TRIED) else self._some_allowed(choices)

    def draw(self, starts: Counts, stops: Counts, random: np.random.Generator, among: Sequence[Counts]) -> Counts:
        """For each row, random nodes `among[start:stop]`. Those that an exclusion holds are drawn again a few times."""
        places = random.integers(starts, stops)
        for _ in range(_REDRAWS):
            tiles = np.column_stack([own[column] for own, column in zip(among, places.T, strict=True)])
            values, again = self.values(tiles), np.zeros(tiles.shape, bool)
            for region in self.regions:
                again |= region.holds(values)[:, None] & np.array([name in region.names for name in self.nodes])
            if not again.any():
                break
            places[again] = random.integers(starts[again], stops[again])
        return tiles

    def _every_allowed(self, choices: Sequence[Counts]) -> Counts:
        values = (nodes.values[own] for nodes, own in zip(self.nodes.values(), choices, strict=True))
        places = np.nonzero(~self.excludes(dict(zip(self.nodes, np.ix_(*values), strict=True))))
        return np.column_stack([own[column] for own, column in zip(choices, places, strict=True)])

    def _some_allowed(self, choices: Sequence[Counts]) -> Counts:
        stops = np.tile([len(own) for own in choices], (_SAMPLED_TILES, 1))
        tiles = self.draw(np.zeros_like(stops), stops, np.random.default_rng(0), choices)
        return tiles[~self.excludes(self.values(tiles))]


def _at_most(choices: Sequence[Counts], combinations: int) -> bool:
    return math.prod(map(len, choices)) <= combinations and len(choices) <= 32  # as many dimensions as broadcast


def make_ties(domain: Domain) -> list[Tie]:
    """Every parameter is in exactly one."""
    ties: list[Tie] = []
    tied: set[str] = set()
    for name in domain.axes:
        if name not in tied:
            names, regions = linked(name, domain.regions)
            ties.append(Tie({each: make_nodes(domain.axes[each], regions) for each in names}, regions))
            tied.update(names)
    return ties
