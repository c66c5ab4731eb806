"""How often sampled rows meet in one cell, from coarse cells down to equal values (method, "Between sets")."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from evidence_gen.common.arrays import Counts, Positions, sorted_distinct, starts_of_runs
from evidence_gen.copies import Meetings, PartialMatches, Repeats, ValueMatches
from evidence_gen.copies.comparing.chance import ENOUGH_PAIRS, Chance, level_step, rounding_step
from evidence_gen.copies.comparing.pool import FINEST, Pool, PooledCells, SampledTable, equal_groups
from evidence_gen.copies.identity import Words, hash_of, may_recur
from evidence_gen.copies.row_sample import Places, cell_words

_FEWEST_NEAR = 5  # pairs, for a size of cell to be kept
_PEAKS = 4  # the most frequent points are left to the check for sentinels and clipping
_FINE_LEVELS = 100  # a parameter with fewer may be swept


def _are_sweeps(pool: Pool) -> bool:
    """Whether every range has only a few levels, which the rows combine."""
    values = len(sorted_distinct(pool.keys))
    return all(len(np.unique(column)) <= values / 4 for column in pool.ranges)


def _pairs_by_margins(pool: Pool, level: int | None) -> float:
    """The pairs between two sweeps, which meet wherever their levels do."""
    return _pairs_at_random(pool, (column if level is None else cell_words(column, 2**level) for column in pool.ranges))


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
        # Two flights that meet once meet many times.
        groups = np.sort([pool.group[one], pool.group[other]], axis=0)
        between, within = (np.unique(groups[:, each], axis=1).shape[1] for each in (crossing, ~crossing))
        if between < max(within, _FEWEST_NEAR):
            continue
        others = words[:at] + words[at + 1 :]
        if sum(len(sorted_distinct(column)) >= _FINE_LEVELS for column in others) >= 2:
            yield PartialMatches(name, between, within, _rounded(_pairs_at_random(pool, others)), int(crossing.sum()))


def _lone_pairs(pool: Pool, words: Words) -> tuple[Positions, Positions]:
    """The two rows of each word that just two rows have, if those are of different groups."""
    rows = np.flatnonzero(may_recur([words])[0])
    rows = rows[np.argsort(words[rows])]
    starts = starts_of_runs(words[rows])
    starts = starts[np.diff(starts, append=len(rows)) == 2]
    one, other = rows[starts], rows[starts + 1]
    apart = pool.group[one] != pool.group[other]
    return one[apart], other[apart]


def _levels(pool: Pool) -> Iterator[PooledCells]:
    return (PooledCells(pool, level) for level in range(FINEST + 1))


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
    pool, smaller = Pool([one, other], ordered), int(sizes[1] < sizes[0])
    ratio = sizes[1] / sizes[0]
    doubles = _rounded(ratio * one.ties.doubles + other.ties.doubles / ratio)
    grouped = one.grouped or other.grouped
    counted = (int(shared[0]), int(shared[1]), doubles, sizes[smaller], int(pool.sampled[smaller]), grouped)
    if not (pool.sampled.all() and any(ordered)):
        return ValueMatches(*counted)
    steps, equal = np.array([rounding_step(column) for column in pool.ranges]), PooledCells(pool, None)
    pairs, near = {}, []
    for cells in _levels(pool):
        assert cells.level is not None
        pairs[cells.level] = cells.pairs_between - equal.pairs_between
        if pairs[cells.level] < _FEWEST_NEAR:
            break
        if cells.level > 1:
            near.append(cells)
    chance, sweeps = Chance(pairs, steps), _are_sweeps(pool)
    equal_within = equal.mixing()[2]

    def meetings(cells: PooledCells) -> Meetings:
        expected, twins = chance.pairs(cells.level), cells.twins(steps, between=True)
        if cells.level is None:
            along, found = 0, equal.pairs_between
            twins = twins or equal_groups(pool, steps, between=True)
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
    pool = Pool([table], ordered)
    _, first, value = np.unique(pool.keys, return_index=True, return_inverse=True)
    draws, places = np.bincount(value, pool.draws), pool.ranges[:, first]
    # One point of the ranges may be several values, which differ in a category.
    point = np.unique(hash_of(cell_words(column, 2**FINEST) for column in places), return_inverse=True)[1]
    peaks = np.isin(point, np.argsort(-np.bincount(point, draws - 1), kind="stable")[:_PEAKS])
    at_peaks = sum(each - 1 for each in ties.heaviest[: max(int((peaks & (draws > 1)).sum()), _PEAKS)])
    # The rows that recur may be rounded more coarsely than the others.
    steps = np.array([max(rounding_step(each), level_step(each), level_step(each[draws > 1])) for each in places])
    chance = Chance(_unequal_pairs(pool, first), steps)
    # Distinct values are paired, since repeats would swell the pairs of draws.
    expected = chance.pairs(None, cautious=True) * ties.values / len(first)
    twins = equal_groups(pool, steps, between=False) or PooledCells(pool, None).twins(steps, between=False)
    return Repeats(ties.draws, ties.values, ties.recurring, at_peaks, _rounded(expected), twins)


def _unequal_pairs(pool: Pool, rows: Positions) -> dict[int, float]:
    pairs = {}
    for level in range(FINEST + 1):
        sizes = np.diff(starts_of_runs(np.sort(pool.cells(level)[rows])), append=len(rows))
        pairs[level] = float(sizes @ (sizes - 1.0)) / 2
        if pairs[level] < ENOUGH_PAIRS:
            break
    return pairs
