"""The sampled rows of one or two tables by cell, and the groups among them that are twins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats, Positions, starts_of_runs
from evidence_gen.copies.comparing.ties import TableTies
from evidence_gen.copies.identity import Words, hash_of
from evidence_gen.copies.row_sample import Places, RowSample, cell_words
from evidence_gen.scan.flights import Flights

FINEST = 22  # the finest cells are 2⁻²² of a range, about what float32 resolves
_TWIN_CELLS, _TWIN_SHARE, _TWIN_ROOM = 8, 0.4, 1000
_SOME, _NEARLY_ALL = 0.1, 0.9  # of the smaller group's rows


@dataclass(frozen=True)
class SampledTable:
    sample: RowSample
    ties: TableTies
    flights: Flights | None  # None without `group`
    ordered: dict[str, bool]  # by parameter, whether it is a range


class Pool:
    """The sampled rows of one or two tables, in an order that does not depend on how they were read."""

    def __init__(self, tables: Sequence[SampledTable]) -> None:
        limit, self.ordered = min(table.sample.limit for table in tables), np.array([*tables[0].ordered.values()])
        samples = [table.sample.below(limit) for table in tables]
        side = np.repeat(np.arange(len(tables)), [len(sample.keys) for sample in samples])
        grouped = np.array([table.flights is not None for table in tables])[side]
        keys = np.concatenate([sample.keys for sample in samples])
        groups = np.where(grouped, np.concatenate([sample.groups for sample in samples]), keys)
        names = hash_of([groups, side.astype(np.uint64)])
        order = np.argsort(hash_of([keys, names]))
        places = np.concatenate([sample.places for sample in samples], axis=1)[:, order]
        self.keys, self.side, self.grouped, self.words = keys[order], side[order], grouped[order], groups[order]
        self.draws = np.where(grouped, 1, np.concatenate([sample.counts for sample in samples]))[order]
        self.group = np.unique(names[order], return_inverse=True)[1]  # a row without a group is its own
        self.places: Places = places
        self.ranges: Places = places[self.ordered]
        self.categories = [cell_words(column, 2**FINEST) for column in places[~self.ordered]]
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

    def twins(self, steps: Floats, between: bool) -> list[tuple[int, int]]:
        """The words of groups that have many of their rows in common, the first table's first."""
        pool = self.pool
        one, other, cells = self.neighbours
        sizes = np.bincount(pool.group)
        smaller = np.minimum(sizes[pool.group[one]], sizes[pool.group[other]])
        found = (cells >= np.maximum(_SOME * smaller, 2)) & (smaller >= _TWIN_CELLS)
        found &= (pool.side[one] != pool.side[other]) == between
        if not found.any():
            return []
        # Groups that keep to a narrow region meet by chance, so a twin must range over many steps for each row.
        order = np.argsort(pool.group)
        starts, places = starts_of_runs(pool.group[order].astype(np.uint64)), pool.ranges[:, order].clip(0, 1)
        spans = np.nan_to_num(np.fmax.reduceat(places, starts, axis=1) - np.fmin.reduceat(places, starts, axis=1))
        found &= np.log1p(spans.T / steps).sum(axis=1)[pool.group[one]] >= np.log(_TWIN_ROOM * smaller)
        # Where further groups hold the same values, twins follow each other in only some cells, so all are counted.
        # That shows nothing where the values are so few that a group takes a good part of them.
        values, keys = len(np.unique(pool.keys)), np.split(pool.keys[order], starts[1:])
        for at in np.flatnonzero(found & (cells < np.maximum(_TWIN_SHARE * smaller, _TWIN_CELLS))):
            shared = np.intersect1d(keys[pool.group[one[at]]], keys[pool.group[other[at]]], assume_unique=True)
            found[at] = len(shared) >= _NEARLY_ALL * smaller[at] and 4 * len(shared) < values
        first, second = np.where(pool.side[one] <= pool.side[other], [one, other], [other, one])[:, found]
        return list(zip(pool.words[first].tolist(), pool.words[second].tolist(), strict=True))
