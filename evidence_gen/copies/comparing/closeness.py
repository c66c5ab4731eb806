"""How often sampled rows meet in one cell, and how often they would by chance (method, "Copies of rows")."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from evidence_gen.common.arrays import Counts, Floats, Positions, sorted_distinct, starts_of_runs
from evidence_gen.copies import Meetings, PartialMatches, Repeats, ValueMatches
from evidence_gen.copies.comparing.pool import FINEST, Pool, PooledCells, SampledTable
from evidence_gen.copies.comparing.ties import HEAVIEST, TableTies
from evidence_gen.copies.identity import Words, hash_of, may_recur
from evidence_gen.copies.row_sample import Places, cell_words

_ENOUGH_PAIRS = 30  # to extrapolate from
_LEAST_DIMENSION = 0.75  # under 1, since values that pile up at one point thin out more slowly
_FEWEST_NEAR = 5  # pairs, for a size of cell to be kept
_PEAKS = 4  # the most frequent points are left to the check for sentinels and clipping
_COMPLETE = 0.9  # of the parameters that the fullest row has, for a row to count as a repeat
_FINE_LEVELS = 100  # a parameter with fewer distinct values may be a planned sweep, whose values match by design


def _are_sweeps(pool: Pool) -> bool:
    """Whether every range has only a few levels, which the rows combine."""
    values = len(sorted_distinct(pool.keys))
    return all(len(np.unique(column)) <= values / 4 for column in pool.ranges)


def _pairs_at_random(pool: Pool, columns: Iterable[Places | Words]) -> float:
    """The pairs between the tables that would agree in all these columns, if each column were shuffled by itself."""
    pairs = float(pool.sampled.prod())
    for column in columns:
        cell = np.unique(column, return_inverse=True)[1]
        shares = [np.bincount(cell, pool.draws * (pool.side == side)) / pool.sampled[side] for side in (0, 1)]
        pairs *= float(shares[0] @ shares[1])
    return pairs


def _partial_matches(pool: Pool, names: Sequence[str]) -> Iterator[PartialMatches]:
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
        # Pairs of groups are counted, since two flights that agree in one row tend to agree in many.
        groups = np.sort([pool.group[one], pool.group[other]], axis=0)
        between, within = (np.unique(groups[:, each], axis=1).shape[1] for each in (crossing, ~crossing))
        if between < max(within, _FEWEST_NEAR):
            continue
        others = words[:at] + words[at + 1 :]
        if sum(len(sorted_distinct(column)) >= _FINE_LEVELS for column in others) >= 2:
            yield PartialMatches(name, between, within, _rounded(_pairs_at_random(pool, others)), int(crossing.sum()))


def _lone_pairs(pool: Pool, words: Words) -> tuple[Positions, Positions]:
    """The pairs of rows from different groups that share a word which no third row has."""
    rows = np.flatnonzero(may_recur([words])[0])
    rows = rows[np.argsort(words[rows])]
    starts = starts_of_runs(words[rows])
    starts = starts[np.diff(starts, append=len(rows)) == 2]
    one, other = rows[starts], rows[starts + 1]
    apart = pool.group[one] != pool.group[other]
    return one[apart], other[apart]


def _rounded(value: float) -> float:
    return float(f"{min(value, 1e30):.5g}")


@np.errstate(all="ignore")
def match_values(one: SampledTable, other: SampledTable, shared: Counts) -> ValueMatches | None:
    """`shared` counts the values in both, as `Ties` does. None where a table is empty."""
    sizes = (one.ties.draws, other.ties.draws)
    if not all(sizes):
        return None
    pool, smaller = Pool([one, other]), int(sizes[1] < sizes[0])
    ratio = sizes[1] / sizes[0]
    doubles = _rounded(ratio * one.ties.doubles + other.ties.doubles / ratio)
    grouped = bool(one.flights or other.flights)
    counted = (int(shared[0]), int(shared[1]), doubles, sizes[smaller], int(pool.sampled[smaller]), grouped)
    if not (pool.sampled.all() and pool.ordered.any()):
        return ValueMatches(*counted)
    steps, equal = np.array([_rounding_step(column) for column in pool.ranges]), PooledCells(pool, None)
    pairs, near = {}, []
    for level in range(FINEST + 1):
        cells = PooledCells(pool, level)
        pairs[level] = cells.pairs_between - equal.pairs_between
        if pairs[level] < _FEWEST_NEAR:
            break
        if level > 1:
            near.append(cells)
    chance, sweeps = _Chance(pairs, steps), _are_sweeps(pool)
    equal_within = equal.mixing()[2]

    def meetings(cells: PooledCells) -> Meetings:
        expected = chance.pairs(cells.level)
        if cells.level is None:
            along, found = 0, equal.pairs_between
        else:
            along, found = 2**cells.level, pairs[cells.level]
        if sweeps:  # their rows meet by design wherever both use the same levels
            levels = (cell_words(column, along) if along else column for column in pool.ranges)
            expected = max(expected, _pairs_at_random(pool, levels) - (equal.pairs_between if along else 0))
        (mixing, deviation, within), shared_cells = cells.mixing(), cells.shared
        if along:
            within, shared_cells = max(within - equal_within, 0), max(shared_cells - equal.shared, 0)
        expected, mixing, deviation, within = map(_rounded, (expected, mixing, deviation, within))
        return Meetings(along, int(found), expected, mixing, deviation, within, shared_cells)

    draws = (equal.a, equal.b)[smaller]
    alone = _rounded(float((draws / (equal.a + equal.b)).sum() / draws.sum()))
    # Cells in which the tables meet no more often than expected in either way show no copy.
    telling = [each for each in map(meetings, near) if each.mixing > 0 or each.pairs > each.expected]
    return ValueMatches(*counted, alone, meetings(equal), tuple(telling), tuple(_partial_matches(pool, [*one.ordered])))


@np.errstate(all="ignore")
def find_repeats(table: SampledTable) -> Repeats | None:
    """None where no values recur, or there is no range by which a copy could be told from chance."""
    ties = table.ties
    if not (ties.recurring and any(table.ordered.values()) and len(table.sample.keys)):
        return None
    pool = Pool([table])
    held = np.isfinite(table.sample.places).sum(axis=0)
    if not (complete := held >= _COMPLETE * held.max()).all():  # the others tie by chance, in what values they have
        scale = ties.draws / pool.sampled[0]
        pool = Pool([replace(table, sample=table.sample.only(np.flatnonzero(complete)))])
        ties = _estimated_ties(pool, scale)
    _, first, value = np.unique(pool.keys, return_index=True, return_inverse=True)
    draws, places = np.bincount(value, pool.draws), pool.ranges[:, first]
    # One point of the ranges may be several values, which differ in a category.
    point = np.unique(hash_of(cell_words(column, 2**FINEST) for column in places), return_inverse=True)[1]
    peaks = np.isin(point, np.argsort(-np.bincount(point, draws - 1), kind="stable")[:_PEAKS])
    at_peaks = sum(each - 1 for each in ties.heaviest[: max(int((peaks & (draws > 1)).sum()), _PEAKS)])
    # The rows that recur may be rounded more coarsely than the others.
    steps = np.array([max(_rounding_step(each), _level_step(each), _level_step(each[draws > 1])) for each in places])
    chance = _Chance(_unequal_pairs(pool, first), steps)
    # Distinct values are paired, since repeats would swell the pairs of draws.
    expected = chance.pairs(None, cautious=True) * ties.values / len(first)
    return Repeats(ties.draws, ties.values, ties.recurring, at_peaks, _rounded(expected))


def _estimated_ties(pool: Pool, scale: float) -> TableTies:
    """Those of the rows that a sample stands for, which are `scale` times as many."""
    draws = np.sort(np.bincount(np.unique(pool.keys, return_inverse=True)[1], pool.draws))[::-1]
    counts = np.rint(scale * np.array([draws.sum(), len(draws), (draws > 1).sum(), (draws == 2).sum()]))
    total, values, recurring, doubles = map(int, counts)
    heaviest = tuple(round(scale * (each - 1)) + 1 for each in draws[:HEAVIEST])
    return TableTies(total, values, recurring, doubles, heaviest)


def recorded_steps(pool: Pool) -> tuple[Floats, Floats]:
    """As shares of each range: the step that it seems to be rounded to, and the usual gap between its levels."""
    places = pool.ranges[:, np.unique(pool.keys, return_index=True)[1]]
    return np.array(list(map(_rounding_step, places))), np.array(list(map(_level_step, places)))


def _unequal_pairs(pool: Pool, rows: Positions) -> dict[int, float]:
    pairs = {}
    for level in range(FINEST + 1):
        sizes = np.diff(starts_of_runs(np.sort(pool.cells(level)[rows])), append=len(rows))
        pairs[level] = float(sizes @ (sizes - 1.0)) / 2
        if pairs[level] < _ENOUGH_PAIRS:
            break
    return pairs


def _gaps(places: Places) -> Floats:
    return np.diff(np.unique(places[np.isfinite(places)]).astype(float))


def _even_step(gaps: Floats) -> float | None:
    """The step, if the levels are plainly those of a grid."""
    even = gaps[1:][np.abs(np.diff(gaps)) < 0.02 * gaps[1:]]
    return float(np.median(even)) if len(even) >= max(len(gaps) / 5, 3) else None


def _rounding_step(places: Places) -> float:
    """The step that a column seems to be rounded to, as a share of its range."""
    gaps = _gaps(places)
    return max(_even_step(gaps) or float(gaps.min(initial=1)), 2.0**-FINEST)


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

        `cautious` rounds the dimension down, which predicts more pairs. Otherwise a grid in which one parameter follows
        from the others would be expected to have no equal rows.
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
