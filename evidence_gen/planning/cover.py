"""Rows that between them hit every uncovered cell: a greedy covering array that keeps out of the exclusions."""

from collections.abc import Sequence

import numpy as np

from evidence_gen.checks.completeness import describe_box
from evidence_gen.common.arrays import Counts
from evidence_gen.planning.linked import LinkedSet
from evidence_gen.planning.nodes import distinct
from evidence_gen.planning.open_cells import OpenCells
from evidence_gen.planning.rows import ANY_CELL, PlannedRows, reallocate
from evidence_gen.planning.shortfall import NoPlanError, Shortfall, no_plan

_BATCHES = 6  # a batch starts from one in this many of a combination's open cells; its rows do not see each other
_SCORES_AT_ONCE = 2_000_000


def cover(shortfall: Shortfall, linked_sets: Sequence[LinkedSet]) -> PlannedRows:
    """Each row is pinned to the cells that it is needed for. Within those, it goes to the bins that lack most."""
    planned = _CoveringArray(shortfall, linked_sets).build()
    for linked in linked_sets:
        for name in linked.names:
            demand = shortfall.demands[name]
            planned = reallocate(planned, linked, demand, demand.floors(max(shortfall.lower_bound, planned.rows)))
    return planned


class _CoveringArray:
    """Each row starts from an open cell. The other parameters then take the cell that hits most others, in turn."""

    def __init__(self, shortfall: Shortfall, linked_sets: Sequence[LinkedSet]) -> None:
        self.domain, self.linked_sets = shortfall.domain, linked_sets
        self.names = list(self.domain.axes)
        self.open = OpenCells(self.domain, shortfall.cells)
        self.random = np.random.default_rng(0)  # the size of a plan does not depend on its seed
        self.linked_to = {name: linked for linked in linked_sets for name in linked.names}
        self.nodes = [self.linked_to[name].nodes[name] for name in self.names]
        self.choices = [distinct(nodes.cell_kinds) for nodes in self.nodes]
        self.columns = {
            name: [self.names.index(each) for each in linked.names] for name, linked in self.linked_to.items()
        }

    def build(self) -> PlannedRows:
        batches = []
        while self.open.per_combination.any():
            batches.append(self._batch(int(self.open.per_combination.argmax())))
        tuples, repeats, pins = map(np.concatenate, zip(*batches, strict=True))
        return PlannedRows(self.names, tuples, repeats, pins, {})

    def _batch(self, combination: int) -> tuple[Counts, Counts, Counts]:
        members, starting_cells = self.open.members[combination], self._starting_cells(combination)
        pins = np.full((len(starting_cells), len(self.names)), ANY_CELL)
        pins[:, members] = self.open.coordinates(starting_cells)[1]
        tuples = np.zeros_like(pins)
        for linked in self.linked_sets:
            columns = self.columns[linked.names[0]]
            tuples[:, columns] = self._start(linked, columns, pins[:, columns])
        cells = np.column_stack([nodes.cells[column] for nodes, column in zip(self.nodes, tuples.T, strict=True)])
        chosen = pins[0] != ANY_CELL
        for at in np.flatnonzero(~chosen).tolist():
            if self.open.along(at).any():
                tuples[:, at] = self._best(at, tuples, self.open.gains(cells, chosen, at))
                cells[:, at], chosen[at] = self.nodes[at].cells[tuples[:, at]], True
        repeats, needed = self.open.close(cells)
        return tuples, repeats, np.where(needed, cells, ANY_CELL)

    def _starting_cells(self, combination: int) -> Counts:
        places, left = self.open.of(combination), int(np.count_nonzero(self.open.per_combination))
        size = len(places) if left == 1 else len(places) // _BATCHES
        most = _SCORES_AT_ONCE // (left * max(map(len, self.choices)))
        return self.random.choice(places, max(min(size, most), 1), replace=False)

    def _start(self, linked: LinkedSet, columns: list[int], pins: Counts) -> Counts:
        """An allowed tuple in each row's pinned cells: a random one, or else the first that a search finds."""
        among = [self.choices[at] for at in columns]
        starts, stops = np.zeros_like(pins), np.zeros_like(pins)
        for place, at in enumerate(columns):
            cells, pinned = self.nodes[at].cells[self.choices[at]], pins[:, place]
            starts[:, place] = np.searchsorted(cells, pinned)
            stops[:, place] = np.where(pinned == ANY_CELL, len(cells), np.searchsorted(cells, pinned, "right"))
        if not linked.regions:
            return among[0][starts]
        tuples = linked.draw(starts, stops, self.random, among)
        for row in np.flatnonzero(linked.excludes(linked.values(tuples))):
            found = linked.allowed(
                [own[start:stop] for own, start, stop in zip(among, starts[row], stops[row], strict=True)]
            )
            if not len(found):
                raise self._no_free_point(linked, pins[row])
            tuples[row] = found[0]
        return tuples

    def _best(self, at: int, tuples: Counts, gains: Counts) -> Counts:
        """Between equal gains, a cell's chance is in proportion to the open cells along it."""
        name, choices, along = self.names[at], self.choices[at], self.open.along(at)
        cells, linked = self.nodes[at].cells[choices], self.linked_to[name]
        draws = self.random.random(gains.shape)
        chances = np.where(along > 0, draws ** (1 / np.maximum(along, 1)), 0)
        scores = (gains + chances)[:, cells]
        if linked.regions:
            scores = np.where(linked.options(tuples[:, self.columns[name]], name, choices), scores, -1)
        return np.asarray(choices[scores.argmax(axis=1)])

    def _no_free_point(self, linked: LinkedSet, pins: Counts) -> NoPlanError:
        pinned = {name: cell for name, cell in zip(linked.names, pins.tolist(), strict=True) if cell != ANY_CELL}
        cells = list(pinned.values())
        return no_plan(
            f"Completeness requires a row at {describe_box(self.domain, list(pinned), cells, cells)}, since no single "
            "exclusion holds all of it, but no point was found there that the exclusions together leave free.",
            "Add one exclusion that holds the whole cell, or record a deviation.",
        )
