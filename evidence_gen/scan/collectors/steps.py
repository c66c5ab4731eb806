"""The distinct values nearest to the middle of a parameter's range, whose spacing shows the data's resolution."""

from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.scan.collectors import Collector
from evidence_gen.scan.placement import PlacedBlock

KEPT = 48


@dataclass(frozen=True)
class CentralValues:
    """In the parameter's unit, as recorded: not snapped to its grid."""

    middle: float
    values: tuple[float, ...]  # rising
    rows: tuple[int, ...]


class Steps(Collector[dict[str, CentralValues]]):
    """For each range that states its resolution or its accuracy."""

    def collect(self, block: PlacedBlock) -> dict[str, CentralValues]:
        found = {}
        for name, axis in self.domain.axes.items():
            if axis.parameter.required_step is not None:
                low, high = axis.parameter.bounds
                values, rows = np.unique(block.values.columns.recorded(name), return_counts=True)
                within = (values >= low) & (values <= high)
                found[name] = _nearest((low + high) / 2, values[within] + 0.0, rows[within])
        return found

    @staticmethod
    def merge(earlier: dict[str, CentralValues], later: dict[str, CentralValues]) -> dict[str, CentralValues]:
        merged = {}
        for name, first in earlier.items():
            values, places = np.unique([*first.values, *later[name].values], return_inverse=True)
            rows = np.zeros(len(values), np.int64)
            np.add.at(rows, places, np.array([*first.rows, *later[name].rows], np.int64))
            merged[name] = _nearest(first.middle, values, rows)
        return merged


def _nearest(middle: float, values: Floats, rows: Counts) -> CentralValues:
    """`values` are distinct and rising."""
    at = int(np.searchsorted(values, middle))
    around = np.arange(max(at - KEPT, 0), min(at + KEPT, len(values)))
    kept = np.sort(around[np.argsort(np.abs(values[around] - middle), kind="stable")[:KEPT]])
    return CentralValues(middle, tuple(values[kept].tolist()), tuple(rows[kept].tolist()))
