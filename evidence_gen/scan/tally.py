"""The tally: integer counts, minima and maxima that merge exactly, however the rows were split."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.project.categories import first_names

BUCKETS = 64  # of hashed groups, for the jackknife


def _none() -> Counts:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Neighbours:
    """Over the counted rows in file order: the first and last bin, and the sum of each bin times the next."""

    first: int
    last: int
    products: int

    def then(self, later: "Neighbours") -> "Neighbours":
        return Neighbours(self.first, later.last, self.products + self.last * later.first + later.products)


@dataclass(frozen=True)
class ParameterTally:
    """Where each row went for one parameter: rows = sum(atoms) + below + above + missing + excluded."""

    atoms: Counts
    below: int = 0
    above: int = 0
    missing: int = 0
    excluded: int = 0
    off_grid: int = 0  # more than a quarter of a step from the resolution's grid
    minimum: float | None = None
    maximum: float | None = None
    unknown: dict[str, int] = field(default_factory=dict)
    buckets: Counts = field(default_factory=_none)  # bucket × bin, flat; empty without groups
    neighbours: Neighbours | None = None
    wound: int = 0  # more than `TURNS` turns away from a circular range

    def __add__(self, later: "ParameterTally") -> "ParameterTally":
        ends = [end for end in (self.minimum, self.maximum, later.minimum, later.maximum) if end is not None]
        both = self.neighbours.then(later.neighbours) if self.neighbours and later.neighbours else None
        return ParameterTally(
            self.atoms + later.atoms,
            self.below + later.below,
            self.above + later.above,
            self.missing + later.missing,
            self.excluded + later.excluded,
            self.off_grid + later.off_grid,
            min(ends, default=None),
            max(ends, default=None),
            first_names(Counter(self.unknown) + Counter(later.unknown)) if later.unknown else self.unknown,
            self.buckets + later.buckets,
            both or self.neighbours or later.neighbours,
            self.wound + later.wound,
        )


@dataclass(frozen=True)
class Tally:
    """All that the assessment knows of some rows. Only `neighbours` depends on their order."""

    rows: int
    outside: int
    in_exclusion: Counts  # rows per exclusion
    parameters: dict[str, ParameterTally]
    cells: Counts  # every combination's cells, as `Domain.split` takes them apart
    density: Counts  # the chosen pair's picture, flat

    def __add__(self, later: "Tally") -> "Tally":
        return Tally(
            self.rows + later.rows,
            self.outside + later.outside,
            self.in_exclusion + later.in_exclusion,
            {name: tally + later.parameters[name] for name, tally in self.parameters.items()},
            self.cells + later.cells,
            self.density + later.density,
        )
