"""The sampled rows of one or two tables by cell, and the groups among them that are twins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats, Positions, starts_of_runs
from evidence_gen.copies import Twins
from evidence_gen.copies.comparing.ties import TableTies
from evidence_gen.copies.identity import Words, hash_of
from evidence_gen.copies.row_sample import Places, RowSample, cell_words

FINEST = 22  # the finest cells are 2⁻²² of a range, about what float32 resolves
_TWIN_CELLS, _TWIN_SHARE, _TWIN_ROOM = 8, 0.4, 1000
_EQUAL_SURPRISE = 40  # −ln of the chance that two groups take the same cells


@dataclass(frozen=True)
class SampledTable:
    sample: RowSample
    ties: TableTies
    grouped: bool


class Pool:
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
        self.categories = [cell_words(column, 2**FINEST) for column in places[~np.array(ordered)]]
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


class PooledCells:
    """A pool's draws by cell. The rows of one group in one cell are one draw."""

    def __init__(self, pool: Pool, level: int | None) -> None:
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
        if self.pool.grouped.any():  # two flights that share one cell tend to share many, which adds variance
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


def _twins(pool: Pool, groups: Positions, draws: Counts, widths: Floats, room: Floats | float) -> Twins | None:
    """Counts the groups with a twin that range widely, over e^room cells for each draw. Narrow ones meet by chance."""
    if not len(groups):
        return None
    order = np.argsort(pool.group)
    starts, places = starts_of_runs(pool.group[order].astype(np.uint64)), pool.ranges[:, order].clip(0, 1)
    spans = np.nan_to_num(np.fmax.reduceat(places, starts, axis=1) - np.fmin.reduceat(places, starts, axis=1))
    found = np.log1p(spans[:, groups].T / widths).sum(axis=1) >= room + np.log(draws)
    return Twins(int(found.sum()), int(draws[found].sum())) if found.any() else None


def equal_groups(pool: Pool, steps: Floats, between: bool) -> Twins | None:
    """Groups that have all their values in common. `PooledCells.twins` misses those if many groups share a cell."""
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
