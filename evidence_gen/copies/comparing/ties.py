"""Rows with equal values, within a table and between tables, counted over all rows (method, "Copies of rows")."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evidence_gen.common.arrays import Counts, starts_of_runs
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
        heaviest = tuple(sorted(self.heaviest + other.heaviest, reverse=True)[:HEAVIEST])
        return TableTies(
            self.draws + other.draws,
            self.values + other.values,
            self.recurring + other.recurring,
            self.doubles + other.doubles,
            heaviest,
        )


@dataclass(frozen=True)
class Ties:
    tables: list[TableTies]
    shared: dict[tuple[int, int], Counts]  # by the tables' positions: values in both, and those that are once in each

    def merge(self, other: "Ties") -> "Ties":
        tables = [one.merge(more) for one, more in zip(self.tables, other.tables, strict=True)]
        return Ties(tables, {pair: values + other.shared[pair] for pair, values in self.shared.items()})


def rows_of(digests: Digests) -> Counts:
    """How many rows each digest of values stands for."""
    return np.asarray(digests[1] & np.uint64(2 ** int(COUNT_BITS) - 1)).view(np.int64)


def without_lone(sides: list[Digests]) -> list[Digests]:
    """Drops nearly all digests of rows that equal no other row, so that the exact comparison has less to sort."""
    recurring = may_recur([digests[0] for digests in sides])
    return [
        digests.compress(flags | (rows_of(digests) > 1), axis=1)
        for digests, flags in zip(sides, recurring, strict=True)
    ]


def count_ties(sides: list[Digests], grouped: Sequence[bool]) -> Ties:
    """Counts the equal values in one range of parts. `sides` holds each table's digests."""
    found, tables = [], []
    for digests, kept, has_groups in zip(sides, without_lone(sides), grouped, strict=True):
        values, draws = _draws_by_value(kept, has_groups)
        found.append((values, draws))
        lone, several = digests.shape[1] - kept.shape[1], np.sort(draws[draws > 1])[::-1]
        doubles, heaviest = int((several == 2).sum()), tuple(several[:HEAVIEST].tolist())
        tables.append(TableTies(lone + int(draws.sum()), lone + len(values), len(several), doubles, heaviest))
    pairs = combinations(range(len(sides)), 2)
    return Ties(tables, {(a, b): _in_both(found[a], found[b]) for a, b in pairs})


def _in_both(*tables: tuple[Words, Counts]) -> Counts:
    shared = np.intersect1d(tables[0][0], tables[1][0], assume_unique=True)
    lone = shared
    for values, draws in tables:
        lone = np.setdiff1d(lone, values[draws > 1], assume_unique=True)
    return np.array([len(shared), len(lone)], np.int64)


def _draws_by_value(digests: Digests, grouped: bool) -> tuple[Words, Counts]:
    if not grouped:
        rows, draws = distinct(digests[0], rows_of(digests))
        return digests[0, rows], draws
    rows, _ = distinct(digests[0] + (digests[1] >> COUNT_BITS), rows_of(digests))
    ordered = np.sort(digests[0, rows])
    starts = starts_of_runs(ordered)
    return ordered[starts], np.diff(starts, append=len(ordered))
