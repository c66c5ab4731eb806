"""How often sampled rows meet in one cell, from coarse cells down to equal values (method, "Between sets")."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats, Positions, sorted_distinct, starts_of_runs
from evidence_gen.scan.comparing.row_sample import Places, RowSample, cell_words
from evidence_gen.scan.comparing.ties import TableTies
from evidence_gen.scan.measurements import Meetings, PartialMatches, Repeats, Twins, ValueMatches
from evidence_gen.values.identity import Words, hash_of, may_recur

_FINEST = 22  # the finest cells are 2⁻²² of a range, about what float32 resolves
_ENOUGH_PAIRS = 30  # to extrapolate from
_LEAST_DIMENSION = 0.75  # a density with a pole shows less than 1
_FEWEST_NEAR = 5  # pairs, for a size of cell to be kept
_PEAKS = 4  # the most frequent points are left to the check for sentinels and clipping
_TWIN_CELLS, _TWIN_SHARE, _TWIN_ROOM = 8, 0.4, 1000
_FINE_LEVELS = 100  # a parameter with fewer may be swept
_EQUAL_SURPRISE = 40  # −ln of the chance that two groups take the same cells


@dataclass(frozen=True)
class SampledTable:
    sample: RowSample
    ties: TableTies
    grouped: bool


class _Pool:
    """The sampled rows of one or two tables, in an order that does not depend on how they were read."""

    def __init__(self, tables: Sequence[SampledTable], ordered: Sequence[bool]) -> None:
        limit = min(table.sample.limit for table in tables)
        samples = [table.sample.below(limit) for table in tables]
        side = np.repeat(np.arange(len(tables)), [len(sample.keys) for sample in samples])
        grouped = np.array([table.grouped for table in tables])[side]
        keys = np.concatenate([sample.keys for sample in samples])
        groups = np.where(grouped, np.concatenate([sample.groups for sample in samples]), keys)
        names = hash_of([groups, side.astype(np.uint64)])
        order = np.argsort(hash_of([keys, names]))
        places = np.concatenate([sample.places for sample in samples], axis=1)[:, order]
        self.keys, self.side, self.grouped = keys[order], side[order], grouped[order]
        self.draws = np.where(grouped, 1, np.concatenate([sample.counts for sample in samples]))[order]
        self.group = np.unique(names[order], return_inverse=True)[1]  # a row without a group is its own
        self.places: Places = places
        self.ranges: Places = places[np.array(ordered)]
        self.categories = [cell_words(column, 2**_FINEST) for column in places[~np.array(ordered)]]
        self.sampled = np.bincount(self.side, self.draws, len(tables))

    def cells(self, level: int | None) -> Words:
        """Each row's cell, of 2^level along every range. None stands for equal values."""
        if level is None:
            return self.keys
        return hash_of([*(cell_words(column, 2**level) for column in self.ranges), *self.categories])


def _stable_order(words: Words) -> Positions:
    """A stable `argsort`, as a plain sort of the words' high bits and their positions. That is several times faster."""
    bits = np.uint64(len(words).bit_length())
    spare = np.uint64(64 - int(words.max(initial=1)).bit_length())
    packed = np.sort((words << spare >> bits << bits) | np.arange(len(words), dtype=np.uint64))
    order: Positions = (packed & ((np.uint64(1) << bits) - np.uint64(1))).view(np.intp)
    return order[np.argsort(words[order], kind="stable")]  # quick, since they are nearly in order


class _Cells:
    """A pool's draws by cell. The rows of one group in one cell are one draw."""

    def __init__(self, pool: _Pool, level: int | None) -> None:
        self.pool, self.level = pool, level
        words = pool.cells(level)
        groups = pool.group.astype(np.uint64)
        if pool.grouped.any():
            # Within a cell, the groups come in an order of its own, so that neighbours are random pairs.
            order = _stable_order((words << np.uint64(24)) | (hash_of([words, groups]) >> np.uint64(40)))
        else:
            order = np.argsort(words)
        words, groups = words[order], groups[order]
        starts = starts_of_runs(words)
        # Pairs of rows, by which the density is followed from one size of cell to the next.
        rows = [np.add.reduceat(pool.draws[order] * (pool.side[order] == side), starts) for side in (0, 1)]
        self.pairs_between = float(rows[0] @ rows[1].astype(float))
        first = np.append(True, (words[1:] != words[:-1]) | (groups[1:] != groups[:-1]))
        self.rows: Positions = order[first]
        words = words[first]
        self.follows: Flags = words[1:] == words[:-1]  # whether the next draw is in the same cell
        starts = starts_of_runs(words)
        draws, side = pool.draws[self.rows], pool.side[self.rows]
        self.a, self.b = (np.add.reduceat(draws * (side == each), starts).astype(float) for each in (0, 1))
        self.shared = int(np.count_nonzero(self.a * self.b))

    @cached_property
    def neighbours(self) -> tuple[Positions, Positions, Counts]:
        """A row of each of two groups, and the number of cells in which the two follow each other."""
        one, other = self.rows[:-1][self.follows], self.rows[1:][self.follows]
        groups = self.pool.group[one], self.pool.group[other]
        pairs = (np.minimum(*groups) * len(self.pool.group) + np.maximum(*groups)).view(np.uint64)
        order = _stable_order(pairs)
        starts = starts_of_runs(pairs[order])
        return one[order[starts]], other[order[starts]], np.diff(starts, append=len(order))

    def mixing(self) -> tuple[float, float, float]:
        """How far the tables meet more often than each meets itself, its deviation by chance, and the pairs within.

        The first has a mean of 0 if both tables have one distribution, and a lower one otherwise.
        """
        ratio = self.b.sum() / self.a.sum()
        a, b = (each[self.a + self.b > 1] for each in (self.a, self.b))
        within = (ratio * a * (a - 1) + b * (b - 1) / ratio) / 2
        variance = float(((a + b) / (a + b - 1)).sum()) / 2
        if self.pool.grouped.any():  # two flights that meet once meet many times
            cells = self.neighbours[2]
            variance += float((cells * (cells - 1.0)).sum())
        return float(((a * b - within) / (a + b - 1)).sum()), math.sqrt(variance), float(within.sum())

    def twins(self, steps: Floats, between: bool) -> Twins | None:
        """Pairs of groups that have much of their way in common, in cells that are too many for that to be chance."""
        pool = self.pool
        if not pool.grouped.all():
            return None
        one, other, cells = self.neighbours
        sizes = np.bincount(pool.group)
        smaller = np.minimum(sizes[pool.group[one]], sizes[pool.group[other]])
        found = (cells >= _TWIN_CELLS) & (cells >= _TWIN_SHARE * smaller)
        found &= (pool.side[one] != pool.side[other]) == between
        widths = np.maximum(steps, 0 if self.level is None else 2.0**-self.level)
        return _twins(pool, pool.group[one[found]], smaller[found], widths, math.log(_TWIN_ROOM))


def _twins(pool: _Pool, groups: Positions, draws: Counts, widths: Floats, room: Floats | float) -> Twins | None:
    """Of these groups, which each have a twin, those that span at least e^room cells for each of their draws."""
    if not len(groups):
        return None
    order = np.argsort(pool.group)
    starts, places = starts_of_runs(pool.group[order].astype(np.uint64)), pool.ranges[:, order].clip(0, 1)
    spans = np.nan_to_num(np.fmax.reduceat(places, starts, axis=1) - np.fmin.reduceat(places, starts, axis=1))
    found = np.log1p(spans[:, groups].T / widths).sum(axis=1) >= room + np.log(draws)
    return Twins(int(found.sum()), int(draws[found].sum())) if found.any() else None


def _equal_groups(pool: _Pool, steps: Floats, between: bool) -> Twins | None:
    """Groups with the very same values, which are no neighbours in a cell if there are many of them."""
    if not pool.grouped.all():
        return None
    sizes, sums = np.bincount(pool.group), np.zeros(pool.group.max() + 1, np.uint64)
    np.add.at(sums, pool.group, pool.keys)
    if between:
        first = np.bincount(pool.group, pool.side) == 0
        copies = first & np.isin(sums, sums[~first])
    else:
        copies = np.ones(len(sums), bool)
        copies[np.unique(sums, return_index=True)[1]] = False
    groups = np.flatnonzero(copies & (sizes >= _TWIN_CELLS))
    return _twins(pool, groups, sizes[groups], steps, np.maximum(_EQUAL_SURPRISE / sizes[groups], math.log(2)))


def _gaps(places: Places) -> Floats:
    return np.diff(np.unique(places[np.isfinite(places)]).astype(float))


def _even_step(gaps: Floats) -> float | None:
    """The step, if the levels are plainly those of a grid."""
    even = gaps[1:][np.abs(np.diff(gaps)) < 0.02 * gaps[1:]]
    return float(np.median(even)) if len(even) >= max(len(gaps) / 5, 3) else None


def _step(places: Places) -> float:
    """The step that a column seems to be rounded to, as a share of its range."""
    gaps = _gaps(places)
    return max(_even_step(gaps) or float(gaps.min(initial=1)), 2.0**-_FINEST)


def _level_step(places: Places) -> float:
    """The step of a column that has levels: even ones, or ones that these distinct rows share. Otherwise 0."""
    gaps = _gaps(places)
    shared = len(gaps) < np.isfinite(places).sum() / 2
    return max(_even_step(gaps) or 0, float(gaps.mean()) if shared and len(gaps) else 0)


class _Chance:
    """Extrapolates the pairs of unequal rows in coarse cells to finer cells, by the dimension that they show."""

    def __init__(self, pairs: dict[int, float], steps: Floats) -> None:
        self._pairs, self._steps = pairs, steps

    def pairs(self, level: int | None, cautious: bool = False) -> float:
        """The pairs that a smooth density puts in the cells of this level, or on equal values.

        `cautious` rounds the dimension down: one too many would leave a grid with a derived parameter no ties.
        """
        width = 0.0 if level is None else 2.0**-level
        own = 0.0 if level is None else self._pairs[level]
        narrowest = max(4 * width, 2 * float(self._steps.min()))
        wider = [each for each in self._pairs if 2.0**-each >= narrowest] or [min(self._pairs)]
        base = max((each for each in wider if self._pairs[each] - own >= _ENOUGH_PAIRS), default=min(wider))
        pairs = self._pairs[base] - own + 1
        coarser = max(base - 2, min(self._pairs))
        dimension = math.log2(max(self._pairs[coarser] - own + 1, pairs) / pairs) / max(base - coarser, 1)
        if cautious:
            dimension = math.floor(dimension - 0.25)
        # Of the ranges that these cells resolve, those with the widest steps are taken to be the free ones.
        ratios = np.sort(np.maximum(self._steps, width) * 2.0**base)[::-1]
        ratios = ratios[ratios < 1]
        if not len(ratios):
            return math.inf
        least = 1 if level is None else _LEAST_DIMENSION
        ratio = float(np.prod(ratios ** np.clip(max(dimension, least) - np.arange(len(ratios)), 0, 1)))
        return pairs * ratio / (1 - ratio)


def _are_sweeps(pool: _Pool) -> bool:
    """Whether every range has only a few levels, which the rows combine."""
    values = len(sorted_distinct(pool.keys))
    return all(len(np.unique(column)) <= values / 4 for column in pool.ranges)


def _pairs_by_margins(pool: _Pool, level: int | None) -> float:
    """The pairs between two sweeps, which meet wherever their levels do."""
    return _pairs_at_random(pool, (column if level is None else cell_words(column, 2**level) for column in pool.ranges))


def _pairs_at_random(pool: _Pool, columns: Iterable[Places | Words]) -> float:
    """The pairs between the tables that would agree in all these columns, if each column were shuffled by itself."""
    pairs = float(pool.sampled.prod())
    for column in columns:
        cell = np.unique(column, return_inverse=True)[1]
        shares = [np.bincount(cell, pool.draws * (pool.side == side)) / pool.sampled[side] for side in (0, 1)]
        pairs *= float(shares[0] @ shares[1])
    return pairs


def _partial_matches(pool: _Pool, names: Sequence[str]) -> Iterator[PartialMatches]:
    """For each parameter, the draws that agree in all the others. Two of those must be too fine for a sweep."""
    if len(names) < 3:
        return
    words = [hash_of([cell_words(column, 2**30) + np.uint64(at)]) for at, column in enumerate(pool.places)]
    whole = np.sum(words, axis=0)
    for at, name in enumerate(names):
        one, other = _lone_pairs(pool, whole - words[at])
        differing = words[at][one] != words[at][other]
        one, other = one[differing], other[differing]
        crossing = pool.side[one] != pool.side[other]
        # Two flights that meet once meet many times.
        groups = np.sort([pool.group[one], pool.group[other]], axis=0)
        between, within = (np.unique(groups[:, each], axis=1).shape[1] for each in (crossing, ~crossing))
        if between < max(within, _FEWEST_NEAR):
            continue
        others = words[:at] + words[at + 1 :]
        if sum(len(sorted_distinct(column)) >= _FINE_LEVELS for column in others) >= 2:
            yield PartialMatches(name, between, within, _rounded(_pairs_at_random(pool, others)), int(crossing.sum()))


def _lone_pairs(pool: _Pool, words: Words) -> tuple[Positions, Positions]:
    """The two rows of each word that just two rows have, if those are of different groups."""
    rows = np.flatnonzero(may_recur([words])[0])
    rows = rows[np.argsort(words[rows])]
    starts = starts_of_runs(words[rows])
    starts = starts[np.diff(starts, append=len(rows)) == 2]
    one, other = rows[starts], rows[starts + 1]
    apart = pool.group[one] != pool.group[other]
    return one[apart], other[apart]


def _levels(pool: _Pool) -> Iterator[_Cells]:
    return (_Cells(pool, level) for level in range(_FINEST + 1))


def _rounded(value: float) -> float:
    return float(f"{min(value, 1e30):.5g}")


@np.errstate(all="ignore")
def match_values(
    one: SampledTable, other: SampledTable, shared: Counts, ordered: Sequence[bool], names: Sequence[str]
) -> ValueMatches | None:
    """`shared` counts the values in both, as `Ties` does. `names` are the parameters. None where a table is empty."""
    sizes = (one.ties.draws, other.ties.draws)
    if not all(sizes):
        return None
    pool, smaller = _Pool([one, other], ordered), int(sizes[1] < sizes[0])
    ratio = sizes[1] / sizes[0]
    doubles = _rounded(ratio * one.ties.doubles + other.ties.doubles / ratio)
    grouped = one.grouped or other.grouped
    counted = (int(shared[0]), int(shared[1]), doubles, sizes[smaller], int(pool.sampled[smaller]), grouped)
    if not (pool.sampled.all() and any(ordered)):
        return ValueMatches(*counted)
    steps, equal = np.array([_step(column) for column in pool.ranges]), _Cells(pool, None)
    pairs, near = {}, []
    for cells in _levels(pool):
        assert cells.level is not None
        pairs[cells.level] = cells.pairs_between - equal.pairs_between
        if pairs[cells.level] < _FEWEST_NEAR:
            break
        if cells.level > 1:
            near.append(cells)
    chance, sweeps = _Chance(pairs, steps), _are_sweeps(pool)
    equal_within = equal.mixing()[2]

    def meetings(cells: _Cells) -> Meetings:
        expected, twins = chance.pairs(cells.level), cells.twins(steps, between=True)
        if cells.level is None:
            along, found = 0, equal.pairs_between
            twins = twins or _equal_groups(pool, steps, between=True)
        else:
            along, found = 2**cells.level, pairs[cells.level]
        if sweeps:
            expected = max(expected, _pairs_by_margins(pool, cells.level) - (equal.pairs_between if along else 0))
        (mixing, deviation, within), shared_cells = cells.mixing(), cells.shared
        if along:
            within, shared_cells = max(within - equal_within, 0), max(shared_cells - equal.shared, 0)
        expected, mixing, deviation, within = map(_rounded, (expected, mixing, deviation, within))
        return Meetings(along, int(found), expected, mixing, deviation, within, shared_cells, twins)

    draws = (equal.a, equal.b)[smaller]
    alone = _rounded(float((draws / (equal.a + equal.b)).sum() / draws.sum()))
    # Cells in which the tables meet no more often than expected in either way show no copy.
    telling = [each for each in map(meetings, near) if each.mixing > 0 or each.twins or each.pairs > each.expected]
    return ValueMatches(*counted, alone, meetings(equal), tuple(telling), tuple(_partial_matches(pool, names)))


@np.errstate(all="ignore")
def find_repeats(table: SampledTable, ordered: Sequence[bool]) -> Repeats | None:
    """None where no values recur, or there is no range by which a copy could be told from chance."""
    ties = table.ties
    if not (ties.recurring and any(ordered) and len(table.sample.keys)):
        return None
    pool = _Pool([table], ordered)
    _, first, value = np.unique(pool.keys, return_index=True, return_inverse=True)
    draws, places = np.bincount(value, pool.draws), pool.ranges[:, first]
    # One point of the ranges may be several values, which differ in a category.
    point = np.unique(hash_of(cell_words(column, 2**_FINEST) for column in places), return_inverse=True)[1]
    peaks = np.isin(point, np.argsort(-np.bincount(point, draws - 1), kind="stable")[:_PEAKS])
    at_peaks = sum(each - 1 for each in ties.heaviest[: max(int((peaks & (draws > 1)).sum()), _PEAKS)])
    # The rows that recur may be rounded more coarsely than the others.
    steps = np.array([max(_step(each), _level_step(each), _level_step(each[draws > 1])) for each in places])
    chance = _Chance(_unequal_pairs(pool, first), steps)
    # Distinct values are paired, since repeats would swell the pairs of draws.
    expected = chance.pairs(None, cautious=True) * ties.values / len(first)
    twins = _equal_groups(pool, steps, between=False) or _Cells(pool, None).twins(steps, between=False)
    return Repeats(ties.draws, ties.values, ties.recurring, at_peaks, _rounded(expected), twins)


def _unequal_pairs(pool: _Pool, rows: Positions) -> dict[int, float]:
    pairs = {}
    for level in range(_FINEST + 1):
        sizes = np.diff(starts_of_runs(np.sort(pool.cells(level)[rows])), append=len(rows))
        pairs[level] = float(sizes @ (sizes - 1.0)) / 2
        if pairs[level] < _ENOUGH_PAIRS:
            break
    return pairs
