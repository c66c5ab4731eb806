"""A bounded random sample of a table's feature vectors. It does not depend on how the rows were split into blocks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.copies.identity import Digests, hash_of
from evidence_gen.values.cells import KEPT_LENGTH, Vectors, folded, unequal_lengths

SAMPLE_ROWS = 2**12

Records = NDArray[np.void]


def _record(length: int) -> np.dtype[np.void]:
    """`content` hashes the vector. `draw` hashes the group, or without one the vector. `row` counts from 1."""
    words = [("key", "<u8"), ("content", "<u8"), ("draw", "<u8"), ("file", "<i8"), ("row", "<i8")]
    return np.dtype([*words, ("vector", "<f4", (min(length, KEPT_LENGTH),))])


@dataclass(frozen=True)
class FeatureRows:
    """The feature vectors of the rows inside the ODD."""

    rows: int
    missing: int  # of those, with no vector, or with a number in it that is not finite
    length: int  # as recorded; 0 while no row has a vector
    records: Records  # of all the others, or of a sample

    @classmethod
    def of(
        cls,
        features: Vectors,
        parameters: Iterable[Floats],
        inside: Flags | None,
        groups: Digests | None,
        kept: Positions | None,
    ) -> "FeatureRows":
        """`kept` is each row's place in its block, where a filter has dropped some."""
        length, vectors = features.shape[1], folded(features)
        inside = np.ones(len(features), np.bool_) if inside is None else inside
        chosen = np.flatnonzero(inside & np.isfinite(vectors).all(axis=1) & (length > 0))
        vectors = vectors[chosen] + np.float32(0)  # minus zero is zero
        records = np.zeros(len(chosen), _record(length))
        factors = hash_of([np.arange(vectors.shape[1], dtype=np.uint64)]) | np.uint64(1)
        records["vector"] = vectors
        records["content"] = np.einsum("ij,j->i", vectors.view(np.uint32), factors)
        records["draw"] = records["content"] if groups is None else groups[0, chosen]
        words = (np.asarray(each[chosen], np.float64).view(np.uint64) for each in parameters)
        records["key"] = hash_of([records["content"], *words])
        records["row"] = 1 + (chosen if kept is None else kept[chosen])
        return cls(int(inside.sum()), int(inside.sum()) - len(chosen), length, records)


class FeatureSampler:
    """Keeps the rows with the lowest keys.

    A key hashes a row's vector and parameters, and the vectors before it in its group: equal vectors, such as black
    frames, are then sampled one by one, and a group's number and place do not matter. Without groups, the row's
    number stands in for those vectors.
    """

    def __init__(self) -> None:
        self._rows = self._missing = self._length = 0
        self._pieces: list[Records] = []
        self._highest = np.uint64(2**64 - 1)
        self._draw = self._sum = np.zeros(1, np.uint64)  # of the last row

    def add_block(self, block: FeatureRows | None, rows_before: int, file: str) -> None:
        if block:
            records = block.records
            records["row"] += rows_before
            ungrouped = np.array_equal(records["content"], records["draw"])
            place = records["row"].astype(np.uint64) if ungrouped else self._running_sums(records)
            records["key"] = hash_of([records["key"], place])
            self._add(block, file)

    def _running_sums(self, records: Records) -> NDArray[np.uint64]:
        """Of the vectors' hashes, since the group last changed."""
        draws = np.append(self._draw, records["draw"])
        sums = np.cumsum(np.append(self._sum, hash_of([records["content"]])))
        starts = np.maximum.accumulate(np.where(draws[1:] != draws[:-1], np.arange(1, len(draws)), 0))
        running = sums[1:] - np.where(starts, sums[starts - 1], np.uint64(0))
        self._draw, self._sum = draws[-1:], running[-1:]
        return running

    def add_file(self, sample: FeatureRows | None, place: int, file: str) -> None:
        if sample:
            sample.records["file"] = place
            self._add(sample, file)

    def _add(self, more: FeatureRows, file: str) -> None:
        if self._length and more.length not in (0, self._length):
            raise unequal_lengths(self._length, more.length).named(file)
        self._rows, self._missing = self._rows + more.rows, self._missing + more.missing
        if more.length:
            self._length = more.length
            self._pieces.append(more.records[more.records["key"] <= self._highest])
        if sum(map(len, self._pieces)) > 2 * SAMPLE_ROWS:
            self._pieces = [self.sample().records]
            self._highest = self._pieces[0]["key"][-1]

    def sample(self) -> FeatureRows:
        """In the order of the keys, which is a random one."""
        records = np.concatenate([np.zeros(0, _record(self._length)), *self._pieces])
        lowest = np.argsort(records["key"], kind="stable")[:SAMPLE_ROWS]
        return FeatureRows(self._rows, self._missing, self._length, records[lowest])
