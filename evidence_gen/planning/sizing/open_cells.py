"""The cells that still lack rows, while rows are chosen to cover them."""

from collections.abc import Mapping

import numpy as np

from evidence_gen.common.arrays import Counts, Flags
from evidence_gen.odd.domain import Domain


class OpenCells:
    """Parameters go by their place in the ODD. A batch of rows is a table of cells, row × parameter.

    A last parameter with one cell pads the combinations that are narrower than others.
    """

    def __init__(self, domain: Domain, lacking: Mapping[tuple[str, ...], Counts]) -> None:
        places = {name: at for at, name in enumerate(domain.axes)}
        self.lacking = np.concatenate([rows.ravel() for rows in lacking.values()])
        width = max(map(len, lacking))
        self.members = np.array(
            [[places[name] for name in names] + [len(places)] * (width - len(names)) for names in lacking]
        )
        self._sizes = np.array([*domain.shape(list(places)), 1])
        shapes = self._sizes[self.members]
        self._strides = np.cumprod(shapes[:, ::-1], axis=1)[:, ::-1] // shapes
        self._offsets = np.append(0, np.cumsum(shapes.prod(axis=1)))
        self._firsts = np.append(0, np.cumsum(self._sizes))
        self.per_combination = np.zeros(len(self.members), np.int64)
        self._per_cell = np.zeros(self._firsts[-1], np.int64)
        self._update_counts(np.flatnonzero(self.lacking), 1)

    def along(self, parameter: int) -> Counts:
        """How many open cells lie in each of one parameter's cells."""
        return self._per_cell[self._firsts[parameter] : self._firsts[parameter + 1]]

    def of(self, combination: int) -> Counts:
        """A combination's open cells, as places in `lacking`."""
        start, stop = self._offsets[combination : combination + 2]
        return np.asarray(start + np.flatnonzero(self.lacking[start:stop]))

    def coordinates(self, places: Counts) -> tuple[Counts, Counts]:
        """The combination of each place in `lacking`, and its cell along each member."""
        combinations = np.searchsorted(self._offsets, places, "right") - 1
        within = (places - self._offsets[combinations])[:, None]
        return combinations, within // self._strides[combinations] % self._sizes[self.members[combinations]]

    def gains(self, batch: Counts, chosen: Flags, parameter: int) -> Counts:
        """For each row and each cell of `parameter`, the open cells that it would hit with the chosen parameters."""
        own = self.members == parameter
        useful = np.flatnonzero(own.any(axis=1) & (own | chosen[self.members]).all(axis=1) & (self.per_combination > 0))
        strides = self._strides[useful][own[useful]]
        starts = self._places(batch, useful) - batch[:, parameter, None] * strides
        places = starts[:, :, None] + strides[:, None] * np.arange(self._sizes[parameter])
        return np.asarray(np.count_nonzero(self.lacking[places], axis=1))

    def close(self, batch: Counts) -> tuple[Counts, Flags]:
        """Repeat each row until it closes a cell. Returns the repeats, and the parameters that its hits rest on."""
        useful = np.flatnonzero(self.per_combination)
        places = self._places(batch, useful)
        lacking = self.lacking[places]
        repeats = np.where(lacking > 0, lacking, lacking.max()).min(axis=1)
        rows, columns = np.nonzero(lacking)
        needed = np.zeros(batch.shape, bool)
        needed[rows[:, None], self.members[useful[columns]]] = True
        np.subtract.at(self.lacking, places[rows, columns], repeats[rows])
        hit = np.sort(places[rows, columns])
        closed = hit[(np.diff(hit, prepend=-1) > 0) & (self.lacking[hit] <= 0)]
        self.lacking[closed] = 0
        self._update_counts(closed, -1)
        return repeats, needed

    def _places(self, batch: Counts, combinations: Counts) -> Counts:
        within = (batch[:, self.members[combinations]] * self._strides[combinations]).sum(axis=2)
        return np.asarray(self._offsets[combinations] + within)

    def _update_counts(self, places: Counts, change: int) -> None:
        combinations, cells = self.coordinates(places)
        np.add.at(self.per_combination, combinations, change)
        np.add.at(self._per_cell, self._firsts[self.members[combinations]] + cells, change)
