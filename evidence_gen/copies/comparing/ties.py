"""Rows with equal values, within a table and between tables, counted over all rows (method, "Copies of rows")."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.common.merging import by_field
from evidence_gen.copies.identity import Digests, Words, may_recur
from evidence_gen.copies.row_sample import COUNT_BITS, distinct

HEAVIEST = 64


@dataclass(frozen=True)
class TableTies:
    """A draw is a row, or where there are groups, all rows of one group that have equal values."""

    draws: int
    values: int  # distinct
    recurring: int  # values that several draws hold
    doubles: int  # values that exactly two draws hold
    heaviest: tuple[int, ...]  # the draws that hold each of the most frequent values

    def merge(self, other: "TableTies") -> "TableTies":
        return by_field(self, other, heaviest=tuple(sorted(self.heaviest + other.heaviest, reverse=True)[:HEAVIEST]))


@dataclass(frozen=True)
class Ties:
    tables: list[TableTies]
    shared: dict[tuple[int, int], Counts]  # by the tables' positions: values in both, and those that are once in each

    def merge(self, other: "Ties") -> "Ties":
        return by_field(self, other, tables=list(map(TableTies.merge, self.tables, other.tables)))


def rows_of(digests: Digests) -> Counts:
    """How many rows each digest of values stands for."""
    return np.asarray(digests[1] & np.uint64(2 ** int(COUNT_BITS) - 1)).view(np.int64)


def count_ties(sides: list[Digests], grouped: Sequence[bool]) -> Ties:
    """Counts the equal values in one range of parts. `sides` holds each table's digests."""
    found, tables = [], []
    for digests, flags, has_groups in zip(sides, may_recur([each[0] for each in sides]), grouped, strict=True):
        kept = digests.compress(flags | (rows_of(digests) > 1), axis=1)  # so that there is less to sort
        values, draws = _draws_by_value(kept, has_groups)
        found.append((values, values[draws == 1]))
        lone, several = digests.shape[1] - kept.shape[1], np.sort(draws[draws > 1])[::-1]
        doubles, heaviest = int((several == 2).sum()), tuple(several[:HEAVIEST].tolist())
        tables.append(TableTies(lone + int(draws.sum()), lone + len(values), len(several), doubles, heaviest))
    shared = {}
    for one, other in combinations(range(len(sides)), 2):
        in_both = (np.intersect1d(*words, assume_unique=True) for words in zip(found[one], found[other], strict=True))
        shared[one, other] = np.array(list(map(len, in_both)), np.int64)
    return Ties(tables, shared)


def _draws_by_value(digests: Digests, grouped: bool) -> tuple[Words, Counts]:
    values, draws = digests[0], rows_of(digests)
    if grouped:
        values = values[distinct(values + (digests[1] >> COUNT_BITS), draws)[0]]
        draws = np.ones(len(values), np.int64)
    rows, draws = distinct(values, draws)
    return values[rows], draws
