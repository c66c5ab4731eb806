"""What is counted of each parameter: its rows by atom, the bins of consecutive rows, and the values at its middle."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen.common.arrays import Counts, Floats, Integers, Positions
from evidence_gen.common.cells import first_names
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.scan.collectors import NOWHERE, Collector, Intervals
from evidence_gen.scan.placement import PlacedBlock
from evidence_gen.scan.scatter import Scatter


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
        """Those of both stretches of rows, and of the pair that they form where they meet."""
        parts = [self, following]
        if self.last_group is None or self.last_group != following.first_group:
            a, b = self.last, following.first
            parts.append(Neighbours(a, b, a * b, 1, a, b, a * a, b * b, int(b > a), int(b < a), max(b - a, 0)))
        sums = {name: sum(getattr(part, name) for part in parts) for name in _SUMS}
        return replace(self, last=following.last, last_group=following.last_group, **sums)


_CAMPAIGN = 20  # a file with one in so many of the rows is one
_SUMS = ("products", "pairs", "earlier", "later", "earlier_squares", "later_squares", "rises", "falls", "risen")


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


class Campaigns:
    """The files that each hold a large part of a table's rows. Such a file may fill the gaps of another."""

    def __init__(self) -> None:
        self._largest: list[tuple[int, dict[str, Neighbours]]] = []

    def add(self, rows: int, parameters: dict[str, "ParameterTally"]) -> None:
        sums = {key: each.neighbours for key, each in parameters.items() if each.neighbours and each.neighbours.pairs}
        self._largest = sorted([*self._largest, (rows, sums)], key=lambda file: file[0])[-_CAMPAIGN:]

    def shares(self, rows: int, parameters: dict[str, "ParameterTally"]) -> dict[str, float]:
        """By parameter, the share of its variance that lies in their means."""
        shares: dict[str, float] = defaultdict(float)
        for size, file in self._largest:
            for key, own in file.items():
                whole = parameters[key].neighbours
                if (
                    whole
                    and rows > size >= rows / _CAMPAIGN
                    and (spread := whole.pairs * whole.earlier_squares - whole.earlier**2)
                ):
                    shares[key] += (own.earlier * whole.pairs - whole.earlier * own.pairs) ** 2 / (
                        own.pairs * whole.pairs * spread
                    )
        return dict(shares)


def _dot(first: Integers, second: Integers) -> int:
    return int(np.einsum("i,i", first, second, dtype=np.int64))


def _none() -> Counts:
    return np.zeros(0, np.int64)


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
    buckets: Counts = field(default_factory=_none)  # what formats 1 and 2 had for `scatter`: 64 pools × bin, flat
    neighbours: Neighbours | None = None
    wound: int = 0  # values wrapped over more than `TURNS` turns; the name is that of the stored key
    scatter: Scatter | None = None  # with groups, once all rows are counted

    @property
    def rows(self) -> int:
        return int(self.atoms.sum()) + self.below + self.above + self.missing + self.excluded

    def merge(self, later: "ParameterTally") -> "ParameterTally":
        ends = [end for end in (self.minimum, self.maximum, later.minimum, later.maximum) if end is not None]
        both = self.neighbours.then(later.neighbours) if self.neighbours and later.neighbours else None
        summed = ("atoms", "below", "above", "missing", "excluded", "off_grid", "wound")
        return ParameterTally(
            minimum=min(ends, default=None),
            maximum=max(ends, default=None),
            unknown=first_names(Counter(self.unknown) + Counter(later.unknown)) if later.unknown else self.unknown,
            neighbours=both or self.neighbours or later.neighbours,
            **{name: getattr(self, name) + getattr(later, name) for name in summed},
        )


class Parameters(Collector[dict[str, ParameterTally]]):
    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._bins = {key: Intervals(subject.axis.bins) for key, subject in domain.subjects.items()}

    @staticmethod
    def merge(earlier: dict[str, ParameterTally], later: dict[str, ParameterTally]) -> dict[str, ParameterTally]:
        return {key: tally.merge(later[key]) for key, tally in earlier.items()}

    def collect(self, block: PlacedBlock) -> dict[str, ParameterTally]:
        return {key: self._tally(subject, block) for key, subject in self.domain.subjects.items()}

    def _tally(self, subject: Subject, block: PlacedBlock) -> ParameterTally:
        axis, column = subject.axis, block.columns[subject.key]
        slots, per_slot, groups = column.slots, column.per_slot, block.group_marks
        if block.inside is not None and self.domain.criteria.scope == "odd":
            slots = block.slots_inside[subject.key]
            per_slot = np.bincount(slots, minlength=axis.size + 3)
            groups = None if groups is None else block.of_inside(groups)
        atoms = per_slot[1:-2]
        counted = int(atoms.sum())
        bins = self._bins[subject.key].of(slots, counted < len(slots))
        if counted < len(bins):
            present = bins != NOWHERE
            bins, groups = bins[present], None if groups is None else groups[present]
        below, above, missing = column.per_slot[[0, -2, -1]].tolist()
        categorical = axis.parameter.kind == "categorical"
        if categorical and not subject.condition:
            above = 0  # an unknown category is `excluded`
        values = block.values.parameters[axis.name]
        return ParameterTally(
            atoms,
            below,
            above,
            missing,
            int(column.per_slot.sum()) - counted - below - above - missing,
            0 if subject.condition else values.off_grid,
            None if categorical else column.lowest,
            None if categorical else column.highest,
            {} if subject.condition else values.unknown,
            neighbours=None
            if subject.condition or not counted
            else neighbours_of(bins, groups, axis.bins.total(atoms)),
            wound=values.far_wrapped,
        )


KEPT = 48


@dataclass(frozen=True)
class CentralValues:
    """In the parameter's unit, as recorded: not snapped to its grid."""

    middle: float
    values: tuple[float, ...]  # rising
    rows: tuple[int, ...]


class Steps(Collector[dict[str, CentralValues]]):
    """For each range that states its resolution or its accuracy."""

    def collect(self, block: PlacedBlock) -> dict[str, CentralValues]:
        found = {}
        for name, axis in self.domain.axes.items():
            if axis.parameter.required_step is not None:
                low, high = axis.parameter.bounds
                values, rows = np.unique(block.values.columns.recorded(name), return_counts=True)
                within = (values >= low) & (values <= high)
                found[name] = _nearest((low + high) / 2, values[within] + 0.0, rows[within])
        return found

    @staticmethod
    def merge(earlier: dict[str, CentralValues], later: dict[str, CentralValues]) -> dict[str, CentralValues]:
        merged = {}
        for name, first in earlier.items():
            values, places = np.unique(first.values + later[name].values, return_inverse=True)
            rows = np.bincount(places, first.rows + later[name].rows).astype(np.int64)
            merged[name] = _nearest(first.middle, values, rows)
        return merged


def _nearest(middle: float, values: Floats, rows: Counts) -> CentralValues:
    """`values` are distinct and rising."""
    at = int(np.searchsorted(values, middle))
    around = np.arange(max(at - KEPT, 0), min(at + KEPT, len(values)))
    kept = np.sort(around[np.argsort(np.abs(values[around] - middle), kind="stable")[:KEPT]])
    return CentralValues(middle, tuple(values[kept].tolist()), tuple(rows[kept].tolist()))
