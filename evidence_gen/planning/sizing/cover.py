"""Rows that between them hit every cell that lacks rows: a greedy covering array over the candidates' cells."""

from collections.abc import Mapping, Sequence

import numpy as np

from evidence_gen.common.arrays import Counts, Flags
from evidence_gen.odd.domain import Domain
from evidence_gen.planning.allowed.candidates import Candidates, row_groups
from evidence_gen.planning.effort import Effort
from evidence_gen.planning.sizing.open_cells import OpenCells

ANY_CELL = -1
_BATCHES = 6  # a batch starts from one in this many of a combination's open cells; its rows do not see each other
_PER_CELL = 20  # the effort of closing one
_SCORES_AT_ONCE = 2_000_000


def cover(
    domain: Domain, lacking: Mapping[tuple[str, ...], Counts], linked_sets: Sequence[Candidates], effort: Effort
) -> tuple[Counts, Counts]:
    """The cells that each row is needed in, as row × parameter, and how often it is repeated."""
    array, batches = _CoveringArray(domain, lacking, linked_sets, effort), []
    while array.open.per_combination.any():
        batches.append(array.batch(int(array.open.per_combination.argmax())))
    pins, repeats = map(np.concatenate, zip(*batches, strict=True))
    return pins[:, :-1], repeats


class _CoveringArray:
    """Each row starts from an open cell. The other parameters then take the cell that hits most others, in turn."""

    def __init__(
        self,
        domain: Domain,
        lacking: Mapping[tuple[str, ...], Counts],
        linked_sets: Sequence[Candidates],
        effort: Effort,
    ) -> None:
        self.open, self.effort = OpenCells(domain, lacking), effort
        self.random = np.random.default_rng(0)  # the size of a plan does not depend on its seed
        places = {name: at for at, name in enumerate(domain.axes)}
        self.width = len(places) + 1
        # For each linked set, its parameters' places and the cells that they can have together.
        self.sets = [
            ([places[name] for name in each.linked.names], each.cells[:, row_groups(each.cells.T)[0]])
            for each in linked_sets
            if each.linked.names
        ]

    def batch(self, combination: int) -> tuple[Counts, Counts]:
        members, starting_cells = self.open.members[combination], self._starting_cells(combination)
        self.effort.spend(_PER_CELL * len(starting_cells) * (self.width + len(self.open.members)))
        cells, chosen = np.zeros((len(starting_cells), self.width), np.int64), np.zeros(self.width, bool)
        cells[:, members], chosen[members], chosen[-1] = self.open.coordinates(starting_cells)[1], True, True
        for places, together in self.sets:
            if not chosen[places].all():
                self._choose(cells, chosen, places, together)
        repeats, needed = self.open.close(cells)
        return np.where(needed, cells, ANY_CELL), repeats

    def _starting_cells(self, combination: int) -> Counts:
        places, left = self.open.of(combination), int(np.count_nonzero(self.open.per_combination))
        size = len(places) if left == 1 else len(places) // _BATCHES
        members = set(self.open.members[combination].tolist())
        widths = [
            max(together.shape[1], left * int(together.max() + 1)) for own, together in self.sets if set(own) - members
        ]
        return self.random.choice(places, max(min(size, _SCORES_AT_ONCE // max(widths, default=1)), 1), replace=False)

    def _choose(self, cells: Counts, chosen: Flags, places: list[int], together: Counts) -> None:
        self.effort.spend(len(cells) * together.size)
        possible = np.ones((len(cells), together.shape[1]), bool)
        for at, own in sorted(zip(places, together, strict=True), key=lambda pair: not chosen[pair[0]]):
            if not chosen[at]:
                cells[:, at] = own[np.where(possible, self._scores(cells, chosen, at)[:, own], -1).argmax(axis=1)]
                chosen[at] = True
            possible &= own == cells[:, at, None]

    def _scores(self, cells: Counts, chosen: Flags, at: int) -> np.ndarray:
        """Between equal gains, a cell's chance is in proportion to the open cells along it."""
        gains, along = self.open.gains(cells, chosen, at), self.open.along(at)
        chances = np.where(along > 0, self.random.random(gains.shape) ** (1 / np.maximum(along, 1)), 0)
        return np.asarray(gains + chances)
