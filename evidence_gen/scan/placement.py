"""Each value of a block in its atom, and each row inside or outside the ODD (method, "Bins and rows")."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats, Positions
from evidence_gen.copies.identity import Digests, marks_of
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain, Subject, category_places

if TYPE_CHECKING:
    from evidence_gen.values.source import BlockValues

Slots = Positions
"""Slot 0 is below the range, 1 to `axis.size` are the atoms, then come above the range, and missing."""

_MOST_STEPS = 6


@dataclass(frozen=True)
class PlacedColumn:
    slots: Slots
    per_slot: Counts  # of a case's own rows; in `slots`, the rows of other cases count as missing
    lowest: float | None  # of the finite values
    highest: float | None


@dataclass(frozen=True)
class PlacedBlock:
    """What every collector is given."""

    values: BlockValues
    columns: Mapping[str, PlacedColumn]  # by subject
    excluded: Sequence[Flags]  # for each exclusion
    inside: Flags | None  # None if all rows are inside the ODD
    groups: Digests | None
    scope: str = "odd"  # whether a parameter's bins count only the rows inside the ODD, as `Criteria.scope` says

    @cached_property
    def kept(self) -> Positions | None:
        return None if self.inside is None else np.flatnonzero(self.inside)

    def of_inside(self, per_row: Positions) -> Positions:
        return per_row if self.kept is None else per_row.take(self.kept)

    @cached_property
    def slots_inside(self) -> dict[str, Slots]:
        return {key: self.of_inside(column.slots) for key, column in self.columns.items()}

    def of_counted(self, per_row: Positions) -> Positions:
        return self.of_inside(per_row) if self.scope == "odd" else per_row

    def counted_slots(self, key: str) -> Slots:
        return self.slots_inside[key] if self.scope == "odd" else self.columns[key].slots

    @cached_property
    def has_missing(self) -> bool:
        return any(column.per_slot[-1] for column in self.columns.values())

    @cached_property
    def group_marks(self) -> Positions | None:
        """For each row, 52 bits of its group's digest."""
        return None if self.groups is None else marks_of(self.groups)


class Placer:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._locators = {key: Locator(subject.axis) for key, subject in domain.subjects.items()}

    def place(self, values: BlockValues, groups: Digests | None) -> PlacedBlock:
        numbers = {name: column.numbers for name, column in values.parameters.items()}
        columns = {name: self._locators[name].place(numbers[name]) for name in self.domain.axes}
        for name, cases in self.domain.cases.items():
            given = self.domain.axes[name].parameter.given
            case_of_slot = np.concatenate([[-1], self.domain.axes[given].bins.of_atom, [-1, -1]])
            case_of_row = case_of_slot.take(columns[given].slots)
            for at, case in enumerate(cases):
                columns[case.key] = self._place_case(case, numbers[name], np.flatnonzero(case_of_row == at))
        excluded = [region.holds(numbers, values.columns.numbers) for region in self.domain.regions]
        outside = [flags for flags in excluded if flags.any()]
        for column in columns.values():
            below_and_above = (0, len(column.per_slot) - 2)
            outside += [column.slots == slot for slot in below_and_above if column.per_slot[slot]]
        inside = ~np.logical_or.reduce(outside) if outside else None
        return PlacedBlock(values, columns, excluded, inside, groups, self.domain.criteria.scope)

    def _place_case(self, case: Subject, numbers: Floats, rows: Positions) -> PlacedColumn:
        own = numbers.take(rows)
        if case.parameter.categories:
            listed = np.where(np.isnan(own), np.nan, np.inf)
            for at, place in enumerate(category_places(case, self.domain.axes[case.axis.name])):
                listed[own == place] = at
            own = listed
        column = self._locators[case.key].place(own)
        slots = np.full(len(numbers), case.axis.size + 2, np.intp)
        slots[rows] = column.slots
        return replace(column, slots=slots)


class Locator:
    """Finds each value's atom exactly, several times faster than a binary search.

    An evenly spaced guide gives a slot that is at most a few short. Comparing with the true cuts finishes it.
    """

    def __init__(self, axis: Axis) -> None:
        cuts = axis.cuts.copy()
        if axis.grid is None:
            cuts[-1] = np.nextafter(cuts[-1], np.inf)  # the last atom is closed
        self.cuts = cuts
        self.size = axis.size
        self._next_cut = np.append(cuts, np.nan)
        for marks_per_atom in (1, 4):
            self._marks = marks_per_atom * axis.size
            self._scale = self._marks / (cuts[-1] - cuts[0]) if axis.size > 1 else 0.0
            self._origin = cuts[0] - (cuts[-1] - cuts[0]) / self._marks / 2
            marks = self._guide(cuts, clip=True)
            self._steps = int(np.bincount(marks).max())
            if self._steps == 1:
                break
        starts = np.searchsorted(marks, np.arange(self._marks + 1))
        self._starts = None if np.array_equal(marks, np.arange(self._marks + 1)) else starts

    def _guide(self, values: Floats, clip: bool) -> Slots:
        """A first guess of each slot. Rounding cannot make it fall as the value rises, so `_slots` can correct it."""
        position: Floats = values - self._origin
        position *= self._scale
        if clip:
            np.fmin(np.fmax(position, 0, out=position), self._marks, out=position)
        return position.astype(np.intp)

    def place(self, values: Floats) -> PlacedColumn:
        lowest, highest = values.min(initial=np.inf), values.max(initial=-np.inf)
        slots = self._slots(values, lowest, highest)
        if not (math.isfinite(lowest) and math.isfinite(highest)):
            finite = values[np.isfinite(values)]
            lowest, highest = finite.min(initial=np.inf), finite.max(initial=-np.inf)
        ends = (float(lowest) + 0.0, float(highest) + 0.0) if lowest <= highest else (None, None)
        return PlacedColumn(slots, np.bincount(slots, minlength=self.size + 3), *ends)

    def _slots(self, values: Floats, lowest: float, highest: float) -> Slots:
        """`lowest` and `highest` are NaN if any value is."""
        if self._steps > _MOST_STEPS:
            slots = np.searchsorted(self.cuts, values, "right")
        else:
            slots = self._guide(values, clip=not (self.cuts[0] <= lowest and highest < self.cuts[-1]))
            if self._starts is not None:
                slots = self._starts.take(slots)
            for _ in range(self._steps):
                slots += values >= self._next_cut.take(slots, mode="wrap")  # the quickest mode
        if np.isnan(lowest):
            slots[np.isnan(values)] = self.size + 2
        return slots
