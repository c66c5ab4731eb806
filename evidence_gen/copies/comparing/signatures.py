"""Flights whose signatures lie closer together than chance brings any two (method, "Copies of flights")."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.copies import FEWEST_ROWS, FEWEST_SIGNATURES
from evidence_gen.scan.flights import STEPS, Flights
from evidence_gen.stats.coverage import nearest

_CHANCE = 0.002  # that any pair of honest flights is flagged
_MOST_COPIES = 4  # altered ones of one flight, which still stand out together
_FARTHER = 6  # neighbours, that show the dimension around one signature
_FOR_DIMENSION = 256  # signatures of the larger side


@dataclass(frozen=True)
class Signatures:
    """Each parameter's mean and standard deviation, for the flights that have enough rows and that move."""

    marks: Positions  # as in the table of flights
    values: Floats  # flight × (means, then deviations); infinite where a flight lacks the parameter
    scatter: Floats  # flight × parameter: how far chance moves the sum of its values, in ranges

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, flights: Flights, parameters: Sequence[str]) -> "Signatures":
        rows, sums, squares = np.stack([flights.dense(f"moments {name}").T for name in parameters], axis=2)
        means = sums / rows
        deviations = np.sqrt(np.maximum(squares / rows - means**2, 0))
        kept = ((rows >= FEWEST_ROWS) & (deviations > 1)).any(axis=1) & (not flights.pooled)
        values = np.nan_to_num(np.hstack([means, deviations]), nan=np.inf)
        return cls(flights.marks[kept], values[kept], np.nan_to_num(deviations * np.sqrt(rows) / STEPS)[kept])


class SignatureSearch:
    """Among the flights of one table, or between those of two. A pair is given by its marks."""

    def __init__(self, sides: Sequence[Signatures]) -> None:
        self._sides, self._marks = sides, np.concatenate([each.marks for each in sides])
        # Sorting by content also makes the result independent of the flights' numbers.
        self._distinct, places = np.unique(np.vstack([each.values for each in sides]), axis=0, return_inverse=True)
        self._places = np.split(places.ravel(), [len(sides[0].marks)])[: len(sides)]
        self._holders = np.full((len(sides), len(self._distinct)), -1)  # a flight of each side with each signature
        for holders, own, side in zip(self._holders, self._places, sides, strict=True):
            holders[own] = side.marks
        self.finds_near = len(self._distinct) >= FEWEST_SIGNATURES and all(len(each.marks) for each in sides)

    def equal(self, steps: Floats) -> Iterator[tuple[int, int]]:
        """`steps` are those in which the parameters are recorded. Few levels give equal signatures by chance."""
        own, originals = self._sides[0], self._holders[-1, self._places[0]]
        # The sum of a flight's values could have had about scatter/step other results, and so could that of squares.
        surprise = 2 * np.log1p(own.scatter / np.maximum(steps, 1 / STEPS)).sum(axis=1)
        found = (originals >= 0) & (surprise > math.log(max(len(self._marks), 1) ** 2 / _CHANCE))
        return zip(own.marks[found].tolist(), originals[found].tolist(), strict=True)

    @property
    def has_equal(self) -> bool:
        return len(self._distinct) < len(self._marks)

    def near(self) -> Iterator[tuple[int, int]]:
        if self.finds_near:
            known = np.ma.masked_invalid(self._distinct)
            scales = np.hypot(*known.std(axis=0).filled(0).reshape(2, -1))  # one for a mean and its deviation
            points = ((known - known.mean(axis=0)) / np.tile(np.maximum(scales, 1), 2)).filled(0)
            held = self._holders >= 0
            for pair in _near_pairs(points, held[held.sum(axis=1).argmin()]):
                for one, other in (pair, pair[::-1])[: len(held)]:
                    if held[0, one] and held[-1, other]:
                        yield int(self._holders[0, one]), int(self._holders[-1, other])


def _near_pairs(points: Floats, asked: Flags) -> list[tuple[int, ...]]:
    """The ratio test: by chance, a neighbour is under x times as far as the next with a probability of at most x^d.

    The dimension d follows from how the distances grow: from the second to the third neighbour over all points (Facco
    et al., 2017), or over a point's own farther neighbours where that gives less.
    """
    rows = np.flatnonzero(asked | (np.arange(len(points)) % (len(points) // _FOR_DIMENSION + 1) == 0))
    closest, squares = nearest(points[rows], points, _MOST_COPIES + _FARTHER + 1, rows)
    apart = np.maximum(np.sqrt(squares), 1e-12)
    growth = np.log(apart[:, 1:] / apart[:, :-1])
    spacings = np.maximum(growth * np.arange(1, growth.shape[1] + 1), 1e-9)  # each is exponential, with the mean 1/d
    overall = min(math.log(2) / float(np.median(spacings[:, 1])), points.shape[1])
    pairs = set()
    for k in range(_MOST_COPIES):
        dimension = np.minimum(overall, 1 / spacings[:, k + 1 : k + 1 + _FARTHER].mean(axis=1))
        found = asked[rows] & (dimension * growth[:, k] > math.log(asked.sum() / _CHANCE))
        # Two unusual flights may lie far from all others, yet no closer together than flights usually do.
        found &= apart[:, k] < np.median(apart[:, 1]) / 2
        pairs |= {tuple(sorted((rows[at], other))) for at in np.flatnonzero(found) for other in closest[at, : k + 1]}
    return sorted(pairs)
