"""The rows that lack one parameter or more, inside the ODD or outside."""

import numpy as np

from evidence_gen.scan.collectors import Sum
from evidence_gen.scan.placement import PlacedBlock


class IncompleteRows(Sum[int]):
    def collect(self, block: PlacedBlock) -> int:
        if not block.has_missing:
            return 0
        lacking = np.zeros(block.values.rows, bool)
        for column in block.values.parameters.values():
            lacking |= np.isnan(column.numbers)
        return int(np.count_nonzero(lacking))
