"""Where each row goes, subject by subject."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.project.categories import first_names
from evidence_gen.scan.collectors import NOWHERE, Collector, Intervals, joint
from evidence_gen.scan.collectors.neighbours import Neighbours, neighbours_of
from evidence_gen.scan.placement import BUCKETS, PlacedBlock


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
    buckets: Counts = field(default_factory=_none)  # bucket × bin, flat; empty without groups
    neighbours: Neighbours | None = None
    wound: int = 0  # values wrapped over more than `TURNS` turns; the name is that of the stored key

    @property
    def rows(self) -> int:
        return int(self.atoms.sum()) + self.below + self.above + self.missing + self.excluded

    def merge(self, later: "ParameterTally") -> "ParameterTally":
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
        per_bucket = _none()
        if groups is not None and axis.parameter.kind != "constant":
            per_bucket = joint([groups & (BUCKETS - 1), bins], (BUCKETS, len(axis.bins)), False)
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
            per_bucket,
            neighbours_of(bins, groups, axis.bins.total(atoms)) if counted and not subject.condition else None,
            values.far_wrapped,
        )
