"""How each counted row's bin relates to the next row's, where the two belong to different draws."""

from dataclasses import dataclass, fields
from operator import attrgetter

import numpy as np

from evidence_gen.common.arrays import Floats, Integers, Positions


@dataclass(frozen=True)
class Neighbours:
    """Sums over pairs of consecutive rows, of the earlier row's bin a and the later row's bin b."""

    first: int  # the bins at either end, to join with the rows before and after
    last: int
    products: int  # Σ ab
    pairs: int = 0
    earlier: int = 0  # Σ a
    later: int = 0
    earlier_squares: int = 0
    later_squares: int = 0
    rises: int = 0  # pairs with b > a
    falls: int = 0
    risen: int = 0  # Σ (b − a) over the rises
    first_group: int | None = None
    last_group: int | None = None

    def then(self, following: "Neighbours") -> "Neighbours":
        parts = [self, following]
        if self.last_group is None or self.last_group != following.first_group:
            a, b = self.last, following.first
            parts.append(Neighbours(a, b, a * b, 1, a, b, a * a, b * b, int(b > a), int(b < a), max(b - a, 0)))
        sums = dict(zip(_SUMS, map(sum, zip(*map(attrgetter(*_SUMS), parts), strict=True)), strict=True))
        return Neighbours(
            self.first, following.last, **sums, first_group=self.first_group, last_group=following.last_group
        )


_SUMS = [field.name for field in fields(Neighbours)[2:-2]]


def neighbours_of(bins: Integers, groups: Positions | None, per_bin: Floats) -> Neighbours:
    """`bins` and `groups` have an entry for each of at least one row."""
    first, last = int(bins[0]), int(bins[-1])
    earlier, later = bins[:-1], bins[1:]
    if groups is None:  # all rows but one are on each side, so the counts give the sums
        places, counts = np.arange(len(per_bin)), per_bin.astype(np.int64)
        total, squares = int((counts * places).sum()), int((counts * places**2).sum())
        sums = total - last, total - first, squares - last**2, squares - first**2
    else:
        between = np.flatnonzero(groups[:-1] != groups[1:])
        earlier, later = earlier.take(between), later.take(between)
        sums = int(earlier.sum()), int(later.sum()), _dot(earlier, earlier), _dot(later, later)
    return Neighbours(
        first,
        last,
        _dot(earlier, later),
        len(later),
        *sums,
        int(np.count_nonzero(later > earlier)),
        int(np.count_nonzero(later < earlier)),
        int(np.maximum(earlier, later).sum()) - sums[0],
        None if groups is None else int(groups[0]),
        None if groups is None else int(groups[-1]),
    )


def _dot(first: Integers, second: Integers) -> int:
    return int(np.einsum("i,i", first, second, dtype=np.int64))
