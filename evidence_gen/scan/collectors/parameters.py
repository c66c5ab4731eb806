"""What is counted of each parameter: its rows by atom, the bins of consecutive rows, and the values at its middle."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen.common.arrays import Counts, Floats, Integers, Positions
from evidence_gen.common.cells import first_names
from evidence_gen.common.merging import by_field
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.scan.collectors.cells import NOWHERE, intervals
from evidence_gen.scan.placement import PlacedBlock
from evidence_gen.scan.scatter import Scatter

KEPT = 48  # central values
_CAMPAIGN = 20  # a file counts as a campaign if it holds one in so many of the rows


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

    def merge(self, following: "Neighbours") -> "Neighbours":
        """Those of both stretches of rows, and of the pair that they form where they meet."""
        ends = {"first": self.first, "first_group": self.first_group}
        ends |= {"last": following.last, "last_group": following.last_group}
        both = by_field(self, following, **ends)
        if self.last_group is not None and self.last_group == following.first_group:
            return both
        a, b = self.last, following.first
        return by_field(
            both, Neighbours(a, b, a * b, 1, a, b, a * a, b * b, int(b > a), int(b < a), max(b - a, 0)), **ends
        )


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
    rises, falls = int(np.count_nonzero(later > earlier)), int(np.count_nonzero(later < earlier))
    risen = int(np.maximum(earlier, later).sum()) - sums[0]
    ends = (None, None) if groups is None else (int(groups[0]), int(groups[-1]))
    return Neighbours(first, last, _dot(earlier, later), len(later), *sums, rises, falls, risen, *ends)


def _dot(first: Integers, second: Integers) -> int:
    return int(np.einsum("i,i", first, second, dtype=np.int64))


@dataclass(frozen=True)
class ParameterTally:
    """Where each row went for one parameter: rows = sum(atoms) + below + above + missing + excluded.

    A case has only the rows that meet its condition. Those in a category that it does not allow are `above`.
    """

    atoms: Counts
    below: int = 0
    above: int = 0
    missing: int = 0
    excluded: int = 0
    off_grid: int = 0  # more than a quarter of a step from the resolution's grid
    minimum: float | None = None
    maximum: float | None = None
    unknown: dict[str, int] = field(default_factory=dict)
    buckets: Counts = field(default_factory=lambda: np.zeros(0, np.int64))  # `scatter` before format 3: 64 pools × bin
    neighbours: Neighbours | None = None
    wound: int = 0  # values wrapped over more than `TURNS` turns; the name is that of the stored key
    scatter: Scatter | None = None  # with groups, once all rows are counted

    @property
    def rows(self) -> int:
        return int(self.atoms.sum()) + self.below + self.above + self.missing + self.excluded

    def merge(self, later: "ParameterTally") -> "ParameterTally":
        ends = [end for end in (self.minimum, self.maximum, later.minimum, later.maximum) if end is not None]
        unknown = first_names(Counter(self.unknown) + Counter(later.unknown)) if later.unknown else self.unknown
        lowest, highest = min(ends, default=None), max(ends, default=None)
        unscattered = {"scatter": None, "buckets": self.buckets[:0]}  # these tell of one table's flights
        return by_field(self, later, minimum=lowest, maximum=highest, unknown=unknown, **unscattered)


def parameter_tally(subject: Subject, block: PlacedBlock) -> ParameterTally:
    axis, column, slots = subject.axis, block.columns[subject.key], block.counted_slots(subject.key)
    atoms = (column.per_slot if slots is column.slots else np.bincount(slots, minlength=axis.size + 3))[1:-2]
    counted, values = int(atoms.sum()), block.values.parameters[axis.name]
    below, above, missing = column.per_slot[[0, -2, -1]].tolist()
    categorical = axis.parameter.kind == "categorical"
    if categorical and not subject.condition:
        above = 0  # an unknown category is `excluded`
    excluded = int(column.per_slot.sum()) - counted - below - above - missing
    tally = ParameterTally(atoms, below, above, missing, excluded, wound=values.far_wrapped)
    if not categorical:
        tally = replace(tally, minimum=column.lowest, maximum=column.highest)
    if subject.condition:
        return tally
    bins = intervals(axis.bins, slots, counted < len(slots))
    groups = None if block.group_marks is None else block.of_counted(block.group_marks)
    if counted < len(bins):
        present = bins != NOWHERE
        bins, groups = bins[present], None if groups is None else groups[present]
    neighbours = neighbours_of(bins, groups, axis.bins.total(atoms)) if counted else None
    return replace(tally, off_grid=values.off_grid, unknown=values.unknown, neighbours=neighbours)


class Campaigns:
    """The files that each hold a large part of a table's rows. Such a file may fill the gaps of another."""

    def __init__(self) -> None:
        self._largest: list[tuple[int, dict[str, Neighbours]]] = []

    def add(self, rows: int, parameters: dict[str, ParameterTally]) -> None:
        sums = {key: each.neighbours for key, each in parameters.items() if each.neighbours and each.neighbours.pairs}
        self._largest = sorted([*self._largest, (rows, sums)], key=lambda file: file[0])[-_CAMPAIGN:]

    def shares(self, rows: int, parameters: dict[str, ParameterTally]) -> dict[str, float]:
        """By parameter, the share of its variance that lies in their means."""
        shares: dict[str, float] = defaultdict(float)
        for file in (file for size, file in self._largest if rows > size >= rows / _CAMPAIGN):
            for key, own in file.items():
                whole = parameters[key].neighbours
                if whole and (spread := whole.pairs * whole.earlier_squares - whole.earlier**2):
                    offset = own.earlier * whole.pairs - whole.earlier * own.pairs
                    shares[key] += offset**2 / (own.pairs * whole.pairs * spread)
        return dict(shares)


@dataclass(frozen=True)
class CentralValues:
    """In the parameter's unit, as recorded: not snapped to its grid."""

    middle: float
    values: tuple[float, ...]  # rising
    rows: tuple[int, ...]

    def merge(self, later: "CentralValues") -> "CentralValues":
        values, places = np.unique(self.values + later.values, return_inverse=True)
        return _nearest(self.middle, values, np.bincount(places, self.rows + later.rows).astype(np.int64))


def central_values(domain: Domain, block: PlacedBlock) -> dict[str, CentralValues]:
    """For each range that states its resolution or its accuracy."""
    found = {}
    for name, axis in domain.axes.items():
        if axis.parameter.required_step is not None:
            low, high = axis.parameter.bounds
            values, rows = np.unique(block.values.columns.recorded(name), return_counts=True)
            within = (values >= low) & (values <= high)
            found[name] = _nearest((low + high) / 2, values[within] + 0.0, rows[within])
    return found


def _nearest(middle: float, values: Floats, rows: Counts) -> CentralValues:
    """`values` are distinct and rising."""
    at = int(np.searchsorted(values, middle))
    around = np.arange(max(at - KEPT, 0), min(at + KEPT, len(values)))
    kept = np.sort(around[np.argsort(np.abs(values[around] - middle), kind="stable")[:KEPT]])
    return CentralValues(middle, tuple(values[kept].tolist()), tuple(rows[kept].tolist()))
