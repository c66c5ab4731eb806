"""Each `performance` value, summed by flight and place, and what `results.json` keeps of that.

A place is the whole set, a scenario, a bin or a cell. Values are cut into whole-numbered digits, which sum exactly.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats, Integers, starts_of_runs
from evidence_gen.common.cells import significant
from evidence_gen.expressions.tree import walk
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.collectors.cells import intervals, joint
from evidence_gen.scan.flights import FlightBlock, Flights, Sums, count_flights
from evidence_gen.scan.placement import PlacedBlock

Part = tuple[str, ...]  # such as ("bins", "h") or ("cells", "h", "tau")
WHOLE: Part = ("set",)  # two places: the rows that are judged, and those outside the ODD
_Totals = tuple[Integers, Counts]  # the codes, as `Sums` has them, and each column's totals for them

_BASE = 32  # bits in a digit, so that 2 billion rows fit into 64
_SMALLEST, _LARGEST = 1e-70, 1e70  # beyond these a value counts as 0 or as infinite, so that its square can be squared
_SORTS = ("infinite", "negative", "above one", "fraction")
_SKIP_MISSING = ("group_max", "group_min", "group_mean")  # which would hide the rows that have no prediction


def parts_of(domain: Domain) -> dict[Part, range]:
    """The places, numbered through."""
    sizes = {WHOLE: 2} | {("scenario", name): 1 for name in domain.scenarios}
    sizes |= {("bins", key): len(each.axis.bins) for key, each in domain.subjects.items() if len(each.axis.bins) > 1}
    sizes |= {("cells", *names): math.prod(domain.shape(names)) for names in domain.combinations}
    ends = np.cumsum(list(sizes.values())).tolist()
    return {part: range(end - size, end) for (part, size), end in zip(sizes.items(), ends, strict=True)}


def count_errors(domain: Domain, block: PlacedBlock, entries: Sequence[str]) -> Flights | None:
    """A set without `group` is one flight here, and has the sums of squares too."""
    if not entries:
        return None
    if ungrouped := block.groups is None:
        block = replace(block, groups=np.zeros((2, block.values.rows), np.uint64))
    return count_flights(domain, block, counters=[partial(_sums, entries=entries, with_squares=ungrouped)])


def _sums(block: FlightBlock, entries: Sequence[str], with_squares: bool) -> Iterator[tuple[str, Sums]]:
    """Only the keys that have something to sum. A key is its entry's name, a line break, and what it counts."""
    columns, summed = block.placed.values.columns, dict[str, Flags | Counts]()
    for name in entries:
        values, *when = map(columns.numbers, columns.recipe.performance[name])
        for call in walk(columns.recipe.performance[name][:1]):
            if call.op in _SKIP_MISSING and call in columns.recipe.over_groups:
                values = np.where(np.isnan(columns.numbers(call.args[0])), np.nan, values)
        holds, sizes = when[0] if when else np.ones(len(values), np.int8), np.abs(values)
        known = (holds == 1) & (sizes <= _LARGEST)
        infinite = (holds == 1) & (sizes > _LARGEST)
        values = np.where(known & (sizes >= _SMALLEST), values, 0)
        if columns.recipe.project.performance[name].statistic == "rms":
            values = values * values
        sorts = infinite, values < 0, values > 1, (values > 0) & (values < 1)
        # Only their totals are read, so they all go to the first flight.
        yield f"{name}\nsorts", Sums.of_totals(len(sorts), np.array([*map(np.count_nonzero, sorts)]))
        own: dict[str, Flags | Counts] = {"rows": known, "missing": (holds != 0) & ~known}
        own |= _digits("sum", values)
        own |= dict(_digits("squares", values * values)) if with_squares else {}
        summed |= {f"{name}\n{key}": column for key, column in own.items() if column.any()}
    if summed:
        size = max(places.stop for places in parts_of(block.domain).values())
        found = _by_place(block, np.stack(list(summed.values()), dtype=np.int64))
        codes, totals = map(np.hstack, zip(*found, strict=True))
        codes, order = np.unique(codes, return_index=True)  # they are all distinct, so this only sorts them
        yield from ((key, Sums.of_totals(size, totals[at][order], codes)) for at, key in enumerate(summed))


def _digits(key: str, values: Floats) -> Iterator[tuple[str, Counts]]:
    """Each value to 33 significant bits, as digits that are keyed by their power of two. Usual values need two."""
    rest = ((values.view(np.int64) + 2**19) & -(2**20)).view(np.float64)
    while largest := np.abs(rest).max(initial=0):
        power = (math.frexp(largest)[1] - 1 + _BASE // 2) // _BASE * _BASE - _BASE // 2
        digits = np.trunc(rest * 2.0**-power)
        rest = rest - digits * 2.0**power
        yield f"{key} {power}", digits.astype(np.int64)


def _by_place(block: FlightBlock, table: Counts) -> Iterator[_Totals]:
    """The totals in each part. Flights move slowly, so rows that repeat all cells are first summed into one."""
    domain, placed, parts = block.domain, block.placed, parts_of(block.domain)
    outside = np.zeros(len(block.flights), bool) if placed.inside is None else ~placed.inside
    slots = {key: each.slots * ~outside if outside.any() else each.slots for key, each in placed.columns.items()}
    cells = {name: intervals(domain.axes[name].cells, slots[name]) for name in domain.varying}
    starts = starts_of_runs(block.flights, outside, *cells.values())
    runs = block.flights[starts], np.add.reduceat(table, starts, axis=1)
    cells, size = {name: each[starts] for name, each in cells.items()}, max(each.stop for each in parts.values())
    places: Flags | Integers
    for (kind, *names), part in parts.items():
        if kind == "set":
            places = outside[starts] & (not placed.values.columns.recipe.is_robustness)
        elif kind == "scenario":
            places = outside | (placed.values.columns.numbers(domain.scenarios[names[0]].when) != 1)
        elif kind == "bins":
            places = intervals(domain.subjects[names[0]].axis.bins, slots[names[0]])
        else:
            places = joint([cells[name] for name in names], domain.shape(names))
        flights, summed = runs if kind in ("set", "cells") else (block.flights, table)
        yield _totals(flights, summed, places, part, size)


def _totals(flights: Integers, table: Counts, places: Flags | Integers, part: range, size: int) -> _Totals:
    """A row whose place is beyond the part is in none."""
    width, rows = len(part) + 1, len(places)
    slots = flights * width + np.minimum(places, len(part), dtype=np.intp)
    if (most := slots.max()) < 8 * rows:
        codes = np.arange(most + 1)
    else:
        codes, slots = np.unique(slots, return_inverse=True)
    totals = np.zeros((len(table), len(codes)), np.int64)
    for total, column in zip(totals, table, strict=True):
        np.add.at(total, slots, column)
    flights, own = np.divmod(codes, width)
    held = totals.any(axis=0) & (own < len(part))
    return (flights * size + part.start + own)[held], totals.compress(held, axis=1)


@dataclass(frozen=True)
class Errors:
    """One entry in one set. The lists are by place. For a root mean square, the values are the squares."""

    rows: list[int]  # with a value
    missing: list[int]  # the rows that lack one, or for which `when` is undecided
    flights: list[int]
    first_flights: list[int]  # those that are in no earlier place of the same part
    draws: list[float]  # Kish's number of the flights
    mean: list[float]
    standard_error: list[float]  # by the jackknife over flights
    sorts: dict[str, int]  # the rows of each of `_SORTS`
    pooled: bool = False  # the flights are then pools of flights


@np.errstate(all="ignore")
def summarise_errors(domain: Domain, table: Flights, name: str, grouped: bool) -> Errors:
    *starts, size = 0, *(places.stop for places in parts_of(domain).values())
    own = {key.partition("\n")[2]: sums for key, sums in table.sums.items() if key.partition("\n")[0] == name}
    counted = own.get("rows") or Sums.of(size, np.zeros(0, np.int64))
    flight, place, rows = counted.entries()

    def per_place(weights: Floats | Integers) -> Floats:
        return np.asarray(np.bincount(place, weights, size), float)

    def added(what: str) -> tuple[Floats, Floats]:
        """By flight and place, and by place. The digits are summed as whole numbers, and then in one order."""
        each, whole = np.zeros(len(rows)), np.zeros(size)
        for key in sorted(key for key in own if key.partition(" ")[0] == what):
            (_, places, digits), scale = own[key].entries(), 2.0 ** int(key.partition(" ")[2] or 0)
            np.add.at(totals := np.zeros(size, np.int64), places, digits)
            whole += totals * scale
            if what == "sum":
                each[np.searchsorted(counted.codes, own[key].codes)] += digits * scale
        return each, whole

    (sums, total), count = added("sum"), per_place(rows)
    mean, flights, first, draws = total / count, count, count, count
    if grouped:
        flights, draws = per_place(np.ones_like(rows)), count**2 / per_place(rows.astype(float) ** 2)
        first = per_place(np.diff(flight * len(starts) + np.searchsorted(starts, place, "right"), prepend=-1) != 0)
        variance = per_place(((sums - mean[place] * rows) / (count[place] - rows)) ** 2) * (flights - 1) / flights
    else:
        variance = np.maximum(added("squares")[1] - mean * total, 0) / count / (count - 1)
    # Rounding takes out the trace that the order of the flights leaves in a sum of floats.
    spread = np.where(variance > (mean * 1e-12) ** 2, significant(np.sqrt(variance), 8), 0)
    whole_numbers = (each.astype(np.int64).tolist() for each in (count, added("missing")[1], flights, first))
    floats = (np.nan_to_num(each, posinf=0).tolist() for each in (significant(draws, 8), mean, spread))
    sorts = dict(zip(_SORTS, table.dense(f"{name}\nsorts").sum(axis=0).tolist(), strict=True))
    return Errors(*whole_numbers, *floats, sorts=sorts, pooled=table.pooled)  # type: ignore[misc]
