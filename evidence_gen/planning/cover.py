"""Rows that between them hit every uncovered cell: a greedy covering array that keeps out of the exclusions."""

from collections.abc import Sequence

import numpy as np

from evidence_gen.checks.completeness import describe_box
from evidence_gen.common.arrays import Counts
from evidence_gen.planning.cells import OpenCells
from evidence_gen.planning.layer import ANY_CELL, Layer, refill
from evidence_gen.planning.nodes import distinct
from evidence_gen.planning.shortfall import NoPlanError, Shortfall, no_plan
from evidence_gen.planning.ties import Tie

_BATCHES = 6  # a batch starts from one in this many of a combination's open cells; its rows do not see each other
_SCORES_AT_ONCE = 2_000_000


def cover(shortfall: Shortfall, ties: Sequence[Tie]) -> Layer:
    """Each row is pinned to the cells that it is needed for. Within those, it goes to the deepest deficits."""
    layer = _Coverer(shortfall, ties).layer()
    for tie in ties:
        for name in tie.names:
            demand = shortfall.demands[name]
            layer = refill(layer, tie, demand, demand.floors(max(shortfall.lower_bound, layer.rows)))
    return layer


class _Coverer:
    """Each row starts from an open cell. The other parameters then take the cell that hits most others, in turn."""

    def __init__(self, shortfall: Shortfall, ties: Sequence[Tie]) -> None:
        self.domain, self.ties = shortfall.domain, ties
        self.names = list(self.domain.axes)
        self.open = OpenCells(self.domain, shortfall.cells)
        self.random = np.random.default_rng(0)  # the size of a plan does not depend on its seed
        self.tie_of = {name: tie for tie in ties for name in tie.names}
        self.nodes = [self.tie_of[name].nodes[name] for name in self.names]
        self.choices = [distinct(nodes.cell_kinds) for nodes in self.nodes]
        self.columns = {name: [self.names.index(each) for each in tie.names] for name, tie in self.tie_of.items()}

    def layer(self) -> Layer:
        batches = []
        while self.open.per_combination.any():
            batches.append(self._batch(int(self.open.per_combination.argmax())))
        tiles, repeats, pins = map(np.concatenate, zip(*batches, strict=True))
        return Layer(self.names, tiles, repeats, pins, {})

    def _batch(self, combination: int) -> tuple[Counts, Counts, Counts]:
        members, seeds = self.open.members[combination], self._seeds(combination)
        pins = np.full((len(seeds), len(self.names)), ANY_CELL)
        pins[:, members] = self.open.coordinates(seeds)[1]
        tiles = np.zeros_like(pins)
        for tie in self.ties:
            columns = self.columns[tie.names[0]]
            tiles[:, columns] = self._start(tie, columns, pins[:, columns])
        cells = np.column_stack([nodes.cells[column] for nodes, column in zip(self.nodes, tiles.T, strict=True)])
        chosen = pins[0] != ANY_CELL
        for at in np.flatnonzero(~chosen).tolist():
            if self.open.along(at).any():
                tiles[:, at] = self._best(at, tiles, self.open.gains(cells, chosen, at))
                cells[:, at], chosen[at] = self.nodes[at].cells[tiles[:, at]], True
        repeats, needed = self.open.close(cells)
        return tiles, repeats, np.where(needed, cells, ANY_CELL)

    def _seeds(self, combination: int) -> Counts:
        places, left = self.open.of(combination), int(np.count_nonzero(self.open.per_combination))
        size = len(places) if left == 1 else len(places) // _BATCHES
        most = _SCORES_AT_ONCE // (left * max(map(len, self.choices)))
        return self.random.choice(places, max(min(size, most), 1), replace=False)

    def _start(self, tie: Tie, columns: list[int], pins: Counts) -> Counts:
        """An allowed tile in each row's pinned cells: a random one, or else the first that a search finds."""
        among = [self.choices[at] for at in columns]
        starts, stops = np.zeros_like(pins), np.zeros_like(pins)
        for place, at in enumerate(columns):
            cells, pinned = self.nodes[at].cells[self.choices[at]], pins[:, place]
            starts[:, place] = np.searchsorted(cells, pinned)
            stops[:, place] = np.where(pinned == ANY_CELL, len(cells), np.searchsorted(cells, pinned, "right"))
        if not tie.regions:
            return among[0][starts]
        tiles = tie.draw(starts, stops, self.random, among)
        for row in np.flatnonzero(tie.excludes(tie.values(tiles))):
            found = tie.allowed([own[a:b] for own, a, b in zip(among, starts[row], stops[row], strict=True)])
            if not len(found):
                raise self._emptied(tie, pins[row])
            tiles[row] = found[0]
        return tiles

    def _best(self, at: int, tiles: Counts, gains: Counts) -> Counts:
        """Between equal gains, a cell's chance is in proportion to the open cells along it."""
        name, choices, along = self.names[at], self.choices[at], self.open.along(at)
        cells, tie = self.nodes[at].cells[choices], self.tie_of[name]
        chances = self.random.random(gains.shape) ** (1 / np.maximum(along, 1)) * (along > 0)
        scores = (gains + chances)[:, cells]
        if tie.regions:
            scores = np.where(tie.options(tiles[:, self.columns[name]], name, choices), scores, -1)
        return np.asarray(choices[scores.argmax(axis=1)])

    def _emptied(self, tie: Tie, pins: Counts) -> NoPlanError:
        pinned = {name: cell for name, cell in zip(tie.names, pins.tolist(), strict=True) if cell != ANY_CELL}
        cells = list(pinned.values())
        return no_plan(
            f"Completeness requires a row at {describe_box(self.domain, list(pinned), cells, cells)}, since no single "
            "exclusion holds all of it, but no point was found there that the exclusions together leave free.",
            "Add one exclusion that holds the whole cell, or record a deviation.",
        )
