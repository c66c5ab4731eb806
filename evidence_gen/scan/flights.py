"""The table of flights: whole numbers by flight and place, which merge exactly. A flight is any `group`.

The table names flights and shows their values, so `results.json` keeps only what is worked out from it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Counts, Floats, Integers, Positions, sorted_distinct, starts_of_runs
from evidence_gen.common.merging import Merger
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors.cells import intervals
from evidence_gen.scan.group_ends import GroupEnds, Joins, find_joins
from evidence_gen.scan.placement import PlacedBlock

POOLS = 1024  # that the flights are hashed into, once they are too many
STEPS = 2**18  # of the fine scale over a range; the squares of 500 million rows still fit into 64 bits
_PAIR_CELLS = 6600  # those of 12 parameters. With more, no pair is counted by flight, to bound time and memory
_MOST_JOINED = 16  # ranges, in which groups are seen to join


@dataclass(frozen=True)
class Sums:
    """A sparse table of flight × place. Its arrays have the narrowest type, so read it through the methods."""

    places: int
    codes: Counts  # flight × places + place, rising
    values: Counts

    @classmethod
    def of(cls, places: int, codes: Integers, values: Integers | None = None) -> "Sums":
        """Without `values`, each code counts as 1. A sum of 0 has no entry."""
        values = np.ones(len(codes), np.int64) if values is None else values.astype(np.int64, copy=False)
        if (size := int(codes.max(initial=0)) + 1) < 4 * len(codes):  # quicker than sorting
            np.add.at(totals := np.zeros(size, np.int64), codes, values)
            return cls.of_totals(places, totals)
        order = np.argsort(codes, kind="stable")
        starts = starts_of_runs(codes[order])
        return cls.of_totals(places, np.add.reduceat(values[order], starts), codes[order[starts]])

    @classmethod
    def of_totals(cls, places: int, totals: Counts, codes: Integers | None = None) -> "Sums":
        """One total for each of these rising codes, or for every code from 0."""
        held = np.flatnonzero(totals != 0)
        return cls(places, _narrow(held if codes is None else codes[held]), _narrow(totals[held]))

    @classmethod
    def of_rows(cls, flights: Positions, places: Integers, size: int, rows: Counts | None = None) -> "Sums":
        """Each flight's rows in each of `size` places. A row with a greater place is not counted."""
        kept = slice(None) if places.max(initial=0) < size else places < size
        return cls.of(size, (flights * size + places)[kept], None if rows is None else rows[kept])

    def entries(self) -> tuple[Counts, Counts, Counts]:
        """The flight, the place and the value of each entry."""
        flights, places = np.divmod(self.codes.astype(np.int64), self.places)
        return flights, places, self.values.astype(np.int64)

    def moved(self, lines: Integers) -> Counts:
        """The codes, if each flight stood in this line of another table."""
        firsts = np.arange(len(lines)) * self.places
        entries = np.diff(np.searchsorted(self.codes, firsts), append=len(self.codes))
        return np.asarray(self.codes + np.repeat(lines * self.places - firsts, entries))


def _narrow(integers: Integers) -> Counts:
    widest = max(int(integers.max(initial=0)), -int(integers.min(initial=0)))
    return integers.astype(np.min_scalar_type(-widest - 1))


@dataclass(frozen=True)
class Flights:
    """The flights stand in the order of their hashes, which follows their ids. No verdict may depend on that order."""

    marks: Counts  # as `PlacedBlock.group_marks`, rising; or the numbers of the pools
    names: tuple[str, ...]  # the ids, as each flight's first row spells them
    sums: dict[str, Sums]
    ends: GroupEnds
    pooled: bool = False  # each line is then a pool of flights, and has no name
    most: int = limits.FLIGHTS  # before they are pooled

    def dense(self, key: str) -> Counts:
        """One of the sums as flight × place."""
        flights, places, values = self.sums[key].entries()
        table = np.zeros((len(self.marks), self.sums[key].places), np.int64)
        table[flights, places] = values
        return table

    def are_single_rows(self, flights: int) -> bool:
        """Whether nine in ten flights have one row. Of pooled ones, whether they have under two on average."""
        sizes = self.dense("rows")[:, 0]
        return bool(2 * flights > sizes.sum() if self.pooled else (sizes == 1).sum() > 0.9 * len(sizes))

    def joins(self, domain: Domain) -> Joins | None:
        if not (len(self.ends.values) and (names := _joined_in(domain))):
            return None
        rows, totals, squares = np.stack([self.dense(f"moments {name}") for name in names], axis=2).swapaxes(0, 1)
        every = np.maximum(rows.sum(axis=0), 1)
        deviations = np.sqrt(np.maximum(squares.sum(axis=0) / every - (totals.sum(axis=0) / every) ** 2, 1))
        return find_joins(self.ends, self.marks, None if self.pooled else totals / np.maximum(rows, 1), deviations)

    @classmethod
    def merged(cls, tables: Sequence["Flights"]) -> "Flights":
        """Exactly what their rows, in this order, would give as one block."""
        first, marks = tables[0], sorted_distinct(np.concatenate([table.marks for table in tables]))
        pooled = len(marks) > first.most or any(table.pooled for table in tables)
        lines = [table.marks % POOLS if pooled else np.searchsorted(marks, table.marks) for table in tables]
        names: dict[int, str] = {}
        if not pooled:
            for table, own in zip(tables, lines, strict=True):
                for line, name in zip(own.tolist(), table.names, strict=True):
                    names.setdefault(line, name)
        sums = {}
        for key, like in {key: each for table in tables for key, each in table.sums.items()}.items():
            having = [(table.sums[key], own) for table, own in zip(tables, lines, strict=True) if key in table.sums]
            codes = np.concatenate([each.moved(own) for each, own in having])
            sums[key] = Sums.of(like.places, codes, np.concatenate([each.values for each, _ in having]))
        in_order = tuple(names[line] for line in range(len(names)))
        ends = GroupEnds.merged([table.ends for table in tables])
        return cls(np.arange(POOLS) if pooled else marks, in_order, sums, ends, pooled, first.most)


def flight_merger() -> Merger[Flights]:
    def entries(table: Flights) -> int:
        return len(table.ends.marks) + sum(len(sums.codes) for sums in table.sums.values())

    return Merger(Flights.merged, entries)


@dataclass(frozen=True)
class FlightBlock:
    """What each of the `COUNTERS` is given."""

    domain: Domain
    placed: PlacedBlock
    flights: Positions  # of each row
    starts: Positions  # of each stretch of one flight's rows

    def totals(self, *columns: Integers) -> Sums:
        """Each flight's total of each column, over all rows."""
        totals = np.stack([np.add.reduceat(column, self.starts, dtype=np.int64) for column in columns], axis=1)
        codes = self.flights[self.starts, np.newaxis] * len(columns) + np.arange(len(columns))
        return Sums.of(len(columns), codes.ravel(), totals.ravel())


def on_fine_scale(values: Floats, axis: Axis) -> Counts:
    """In `STEPS` of the range, from its middle. A value beyond the range counts as its end, and a missing one as 0."""
    low, high = axis.cuts[0], axis.cuts[-1]
    steps = (np.clip(values, low, high) - (low + high) / 2) * (STEPS / (high - low or 1))
    steps[np.isnan(steps)] = 0
    return np.asarray(np.rint(steps, out=steps), np.int64)


def _rows(block: FlightBlock) -> Iterator[tuple[str, Sums]]:
    yield "rows", block.totals(np.ones(len(block.flights), np.int8))


def rows_per_bin(block: FlightBlock) -> Iterator[tuple[str, Sums]]:
    """The rows that each subject's tally counts."""
    flights = block.placed.of_counted(block.flights)
    for key, subject in block.domain.subjects.items():
        if subject.parameter.kind != "constant":
            bins = intervals(subject.axis.bins, block.placed.counted_slots(key))
            yield f"bins {key}", Sums.of_rows(flights, bins, len(subject.axis.bins))


def _moments(block: FlightBlock) -> Iterator[tuple[str, Sums]]:
    """Each parameter's values, inside the ODD or outside: their number, their sum and the sum of their squares."""
    for name in block.domain.varying:
        values = block.placed.values.parameters[name].numbers
        steps = on_fine_scale(values, block.domain.axes[name])
        yield f"moments {name}", block.totals((~np.isnan(values)).view(np.int8), steps, steps * steps)


def pair_key(pair: Iterable[str]) -> str:
    return "cells " + " × ".join(pair)


def _pairs(block: FlightBlock) -> Iterator[tuple[str, Sums]]:
    """The rows in each cell of each pair. Flights move slowly, so rows that repeat all cells are counted in one go."""
    axes, slots = block.domain.axes, block.placed.slots_inside
    sizes = {name: len(axes[name].cells) for name in block.domain.varying}
    if not 0 < sum(one * other for one, other in combinations(sizes.values(), 2)) <= _PAIR_CELLS:
        return
    flights = block.placed.of_inside(block.flights)
    cells = {name: intervals(axes[name].cells, slots[name]) for name in sizes}
    starts = starts_of_runs(flights, *cells.values())
    rows = np.diff(starts, append=len(flights))
    flights, cells = flights[starts], {name: each[starts] for name, each in cells.items()}
    for one, other in combinations(sizes, 2):
        places = cells[one] * sizes[other] + cells[other]
        yield pair_key((one, other)), Sums.of_rows(flights, places, sizes[one] * sizes[other], rows)


def _joined_in(domain: Domain) -> list[str]:
    return [name for name in domain.varying if domain.axes[name].ordered][:_MOST_JOINED]


def _ends(domain: Domain, placed: PlacedBlock, marks: Positions, starts: Positions) -> GroupEnds:
    rows, values = GroupEnds.rows_to_keep(starts, len(marks)), placed.values.parameters
    columns = [on_fine_scale(values[name].numbers[rows], domain.axes[name]) for name in _joined_in(domain)]
    return GroupEnds(marks[rows], np.array(columns, np.int64).T.ravel())


FlightCounter = Callable[[FlightBlock], Iterable[tuple[str, Sums]]]
COUNTERS: tuple[FlightCounter, ...] = (_rows, rows_per_bin, _moments, _pairs)


def count_flights(
    domain: Domain,
    placed: PlacedBlock,
    name_rows: Callable[[Positions], Iterable[str]] = lambda rows: map(str, rows),
    counters: Sequence[FlightCounter] = COUNTERS,
    most: int = limits.FLIGHTS,
) -> Flights | None:
    """One block's table, or None without `group`. `name_rows` gives the ids that some rows hold."""
    if placed.group_marks is None:
        return None
    starts = starts_of_runs(placed.group_marks)
    marks = sorted_distinct(of_stretch := placed.group_marks[starts])
    names: tuple[str, ...] = ()
    if pooled := len(marks) > most:
        marks, lines = np.arange(POOLS), of_stretch % POOLS
    else:
        _, first, lines = np.unique(of_stretch, return_index=True, return_inverse=True)
        names = tuple(name_rows(starts[first]))
    block = FlightBlock(domain, placed, np.repeat(lines, np.diff(starts, append=len(placed.group_marks))), starts)
    sums = {key: sums for counter in counters for key, sums in counter(block)}
    return Flights(marks, names, sums, _ends(domain, placed, placed.group_marks, starts), pooled, most)
