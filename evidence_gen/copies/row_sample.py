"""A bounded sample of a table's rows, chosen by where they lie, so that a row and its near copy are kept together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Counts, Floats, Positions, starts_of_runs
from evidence_gen.copies.identity import GROUP_WORD, Digests, Words, compared_values, float_words, hash_of
from evidence_gen.odd.axis import Axis

SAMPLE_ROWS = 2**15
COUNT_BITS = np.uint64(24)  # of a digest's second word; the others name the group
NO_LIMIT = 2**64 - 1
_REGIONS = (0, 4096, 64, 16, 8)  # along an axis, by the number of axes that choose the sample
_CHOOSING = len(_REGIONS) - 1  # the most axes that choose the sample
_MOST_RANGES = 8  # that set a row's cell within its region
_OFFSET = 0.381966  # of a cell, so that no round number lies on an edge

Places = NDArray[np.float32]
"""A row for each parameter and a column for each row of data: 0 is the low end of the range, and 1 the high end."""


def distinct(words: Words, counts: Counts) -> tuple[Positions, Counts]:
    """A position for each distinct word, and the sum of its counts."""
    ordered = np.sort(words)
    if not (ordered[1:] == ordered[:-1]).any():
        return np.arange(len(words)), counts
    order, starts = np.argsort(words), starts_of_runs(ordered)
    return order[starts], np.add.reduceat(counts[order], starts)


def cell_words(places: Places, cells: float) -> Words:
    """The number of each place's cell, as the bits of a float. Missing values have a cell of their own."""
    return float_words(np.floor(places * np.float64(cells) + _OFFSET))


def _places(values: Floats, axis: Axis) -> Places:
    low, high = axis.parameter.bounds
    return ((compared_values(values, axis) - low) / (high - low or 1)).astype(np.float32)


def _distinct_rows(hashes: Words, groups: Digests | None) -> tuple[Positions, Words, Counts]:
    """For each set of equal rows in one group: the position of one, the group's word or 0, and their number."""
    words = np.zeros_like(hashes) if groups is None else groups[1] & np.uint64(GROUP_WORD)
    rows, counts = distinct(hashes + words, np.ones(len(hashes), np.int64))
    return rows, words[rows], counts


def value_digests(hashes: Words, groups: Digests | None) -> Digests:
    """A digest for each row. Without groups it needs only one word."""
    return hashes[np.newaxis] if groups is None else np.stack([hashes, (groups[1] << COUNT_BITS) | np.uint64(1)])


def distinct_digests(hashes: Words, groups: Digests | None) -> Digests:
    """One digest for all equal rows of a group, which takes a sort."""
    rows, words, counts = _distinct_rows(hashes, groups)
    return np.stack([hashes[rows], (words << COUNT_BITS) | counts.astype(np.uint64)])


@dataclass(frozen=True)
class RowSample:
    """All distinct rows whose key is below the limit. A key hashes a region, a cell within it, and the values."""

    keys: Words
    groups: Words
    counts: Counts
    places: Places
    limit: int = NO_LIMIT

    def below(self, limit: int) -> "RowSample":
        if limit >= self.limit:
            return self
        return replace(self.only(np.flatnonzero(self.keys < np.uint64(limit))), limit=limit)

    def only(self, rows: Positions) -> "RowSample":
        places = self.places.take(rows, axis=1)
        return RowSample(self.keys[rows], self.groups[rows], self.counts[rows], places, self.limit)

    def bounded(self) -> "RowSample":
        if len(self.keys) <= SAMPLE_ROWS:
            return self
        return self.below(int(np.partition(self.keys, SAMPLE_ROWS)[SAMPLE_ROWS]))


def sample_block(
    axes: Sequence[Axis], columns: Sequence[Floats], hashes: Words, groups: Digests | None, limit: int
) -> RowSample:
    """Drops the rows whose key reaches `limit`, which earlier blocks have set. Merging would drop them anyway."""
    places = [_places(column, axis) for column, axis in zip(columns, axes, strict=True)]
    rows, words, counts = _distinct_rows(hashes, groups)
    table, keys = np.array(places).take(rows, axis=1), hashes[rows]
    if ranges := [at for at, axis in enumerate(axes) if axis.ordered][:_MOST_RANGES]:
        regions = _REGIONS[len(ranges[:_CHOOSING])]
        cells = hash_of(cell_words(table[ranges], 16 * regions))
        keys = _region_keys(cell_words(table[ranges[:_CHOOSING]], regions))
        keys |= (cells >> np.uint64(48) << np.uint64(32)) | (hashes[rows] >> np.uint64(32))
    return RowSample(keys, words, counts, table).below(limit).bounded()


def _region_keys(cells: Iterable[Words]) -> Words:
    """The lowest key that a row in these regions can have."""
    return hash_of(cells) << np.uint64(48)


class RegionFilter:
    """Tells from their atoms which rows lie in regions that the sample has left out, so that they cost no more."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self._axes = [axis for axis in axes if axis.ordered][:_CHOOSING]
        self._regions = _REGIONS[len(self._axes)]
        self._shape = [self._regions + 1] * len(self._axes)  # the offset adds a region

    @cached_property
    def _keys(self) -> Words:
        """The lowest key in each region, and then 0 for the rows whose region their atoms do not tell."""
        cells = np.indices(self._shape, np.float64).reshape(len(self._shape), -1)
        return np.append(_region_keys(map(float_words, cells)), np.uint64(0))

    @cached_property
    def _terms(self) -> dict[str, NDArray[np.int16]]:
        """By parameter, what each slot adds to the number of its region."""
        terms, unknown = {}, len(self._keys) - 1
        for at, axis in enumerate(self._axes):
            cells = cell_words(_places(axis.cuts, axis), self._regions).view(np.float64)
            known = (cells[:-1] == cells[1:]) & (cells[1:] >= 0) & (cells[1:] <= self._regions)
            of_atom = np.where(known, cells[1:] * (self._regions + 1) ** (len(self._axes) - 1 - at), unknown)
            terms[axis.name] = np.concatenate([[unknown], of_atom, [unknown, unknown]]).astype(np.int16)
        return terms

    def candidates(self, slots: Mapping[str, Positions], limit: int) -> Positions | slice:
        """The rows whose key may be below the limit."""
        if limit == NO_LIMIT or not self._axes:
            return slice(None)
        terms = [of_slot.take(slots[name], mode="wrap") for name, of_slot in self._terms.items()]
        region = np.add.reduce(terms, dtype=np.int16)
        return np.flatnonzero((self._keys < np.uint64(limit)).take(region, mode="clip"))


class Sampler:
    """Merges samples. The result does not depend on how the rows were split."""

    def __init__(self) -> None:
        self.limit = NO_LIMIT
        self._pieces: list[RowSample] = []
        self._rows = 0

    def add(self, sample: RowSample) -> None:
        self.limit = min(self.limit, sample.limit)
        self._pieces.append(sample.below(self.limit))
        self._rows += len(self._pieces[-1].keys)
        if self._rows > 2 * SAMPLE_ROWS:
            self._pieces = [self.merged()]
            self.limit, self._rows = self._pieces[0].limit, len(self._pieces[0].keys)

    def merged(self) -> RowSample:
        if len(self._pieces) == 1:
            return self._pieces[0]
        pieces = [piece.below(self.limit) for piece in self._pieces]
        keys, groups = np.concatenate([p.keys for p in pieces]), np.concatenate([p.groups for p in pieces])
        rows, counts = distinct(keys + groups * np.uint64(2**24 + 1), np.concatenate([p.counts for p in pieces]))
        places = np.concatenate([piece.places for piece in pieces], axis=1)
        return RowSample(keys[rows], groups[rows], counts, places.take(rows, axis=1), self.limit).bounded()
