"""From one block's values to its tally (method, "Bins and rows")."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.cells import NOWHERE, CellCounter, joint, lookup
from evidence_gen.scan.locate import Locator, Slots
from evidence_gen.scan.tally import BUCKETS, Neighbours, ParameterTally, Tally
from evidence_gen.values.parameters import Values


@dataclass(frozen=True)
class _Placed:
    """One column of a block in its slots."""

    slots: Slots
    per_slot: Counts
    lowest: float | None
    highest: float | None


class Counter:
    """Counts blocks against one domain. Holds no state, so threads share it."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._locators = {name: Locator(axis) for name, axis in domain.axes.items()}
        self._bins = {name: lookup(axis.bins) for name, axis in domain.axes.items()}
        self._cells = CellCounter(domain)
        self._pictures = {name: lookup(domain.axes[name].picture) for name in domain.density}

    def count(self, rows: int, columns: Mapping[str, Values], buckets: Slots | None) -> tuple[Tally, Flags | None]:
        """The tally, and which rows are inside the ODD; None if all are. `buckets` holds each row's, with groups."""
        placed = {name: self._place(name, column.numbers) for name, column in columns.items()}
        numbers = {name: column.numbers for name, column in columns.items()}
        excluded = [region.holds(numbers) for region in self.domain.regions]
        inside = self._inside(placed, excluded)
        kept = None if inside is None else np.flatnonzero(inside)
        slots = {name: column.slots if kept is None else column.slots.take(kept) for name, column in placed.items()}
        if kept is not None and self.domain.criteria.scope == "odd":
            scoped, buckets = slots, None if buckets is None else buckets.take(kept)
        else:
            scoped = {name: column.slots for name, column in placed.items()}
        has_missing = any(column.per_slot[-1] for column in placed.values())
        return Tally(
            rows,
            0 if kept is None else rows - len(kept),
            np.array([np.count_nonzero(flags) for flags in excluded], np.int64),
            {name: self._parameter(name, columns[name], placed[name], scoped[name], buckets) for name in columns},
            self._cells.count(slots, has_missing),
            self._count_density(slots, has_missing),
        ), inside

    def _place(self, name: str, values: Floats) -> _Placed:
        locator = self._locators[name]
        lowest, highest = values.min(initial=np.inf), values.max(initial=-np.inf)
        slots = locator.slots(values, lowest, highest)
        if not (math.isfinite(lowest) and math.isfinite(highest)):
            finite = values[np.isfinite(values)]
            lowest, highest = finite.min(initial=np.inf), finite.max(initial=-np.inf)
        ends = (float(lowest) + 0.0, float(highest) + 0.0) if lowest <= highest else (None, None)
        return _Placed(slots, np.bincount(slots, minlength=locator.size + 3), *ends)

    def _inside(self, placed: Mapping[str, _Placed], excluded: Sequence[Flags]) -> Flags | None:
        reasons = [flags for flags in excluded if flags.any()]
        for column in placed.values():
            reasons += [column.slots == slot for slot in (0, len(column.per_slot) - 2) if column.per_slot[slot]]
        return ~np.logical_or.reduce(reasons) if reasons else None

    def _parameter(
        self, name: str, values: Values, placed: _Placed, scoped: Slots, buckets: Slots | None
    ) -> ParameterTally:
        axis = self.domain.axes[name]
        per_slot = placed.per_slot if scoped is placed.slots else np.bincount(scoped, minlength=axis.size + 3)
        atoms = per_slot[1:-2]
        counted = int(atoms.sum())
        below, above, missing = placed.per_slot[[0, -2, -1]].tolist()
        bins = self._bins[name].take(scoped)
        if counted < len(bins):
            present = bins != NOWHERE
            bins, buckets = bins[present], None if buckets is None else buckets[present]
        categorical = axis.parameter.kind == "categorical"
        above = 0 if categorical else above  # an unknown category is `excluded`
        return ParameterTally(
            atoms,
            below,
            above,
            missing,
            len(placed.slots) - counted - below - above - missing,
            values.off_grid,
            None if categorical else placed.lowest,
            None if categorical else placed.highest,
            values.unknown,
            _count_buckets(axis, bins, buckets),
            Neighbours(int(bins[0]), int(bins[-1]), int(np.einsum("i,i", bins[:-1], bins[1:]))) if counted else None,
            values.wound,
        )

    def _count_density(self, slots: Mapping[str, Slots], has_missing: bool) -> Counts:
        if not self._pictures:
            return np.zeros(0, np.int64)
        shape = [len(self.domain.axes[name].picture) for name in self._pictures]
        return joint([table.take(slots[name]) for name, table in self._pictures.items()], shape, has_missing)


def _count_buckets(axis: Axis, bins: Slots, buckets: Slots | None) -> Counts:
    if buckets is None or axis.parameter.kind == "constant":
        return np.zeros(0, np.int64)
    return joint([buckets, bins], (BUCKETS, len(axis.bins)), False)
