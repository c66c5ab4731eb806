"""The rows read, those that a filter dropped, those outside the ODD, and those that lack a parameter."""

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.scan.collectors import Sum
from evidence_gen.scan.placement import PlacedBlock


class AllRows(Sum[int]):
    def collect(self, block: PlacedBlock) -> int:
        return block.values.rows


class RowsFiltered(Sum[int]):
    def collect(self, block: PlacedBlock) -> int:
        return block.values.filtered


class RowsFilteredForMissing(Sum[int]):
    def collect(self, block: PlacedBlock) -> int:
        return block.values.filtered_missing


class RowsOutside(Sum[int]):
    def collect(self, block: PlacedBlock) -> int:
        return 0 if block.kept is None else block.values.rows - len(block.kept)


class RowsPerExclusion(Sum[Counts]):
    def collect(self, block: PlacedBlock) -> Counts:
        return np.array([np.count_nonzero(flags) for flags in block.excluded], np.int64)


class IncompleteRows(Sum[int]):
    """Inside the ODD or outside."""

    def collect(self, block: PlacedBlock) -> int:
        if not block.has_missing:
            return 0
        lacking = np.zeros(block.values.rows, bool)
        for column in block.values.parameters.values():
            lacking |= np.isnan(column.numbers)
        return int(np.count_nonzero(lacking))
