"""The earliest and the latest time in a set's rows."""

from dataclasses import dataclass

import numpy as np

from evidence_gen.scan.collectors import Collector
from evidence_gen.scan.placement import PlacedBlock


@dataclass(frozen=True)
class Period:
    ends: tuple[float, ...] = ()  # in seconds since 1970; empty if no row has a time
    undated: int = 0


class PeriodCovered(Collector[Period | None]):
    def collect(self, block: PlacedBlock) -> Period | None:
        columns = block.values.columns
        if columns.recipe.time is None:
            return None
        seconds = columns.numbers(columns.recipe.time)
        known = seconds[np.isfinite(seconds)]
        return Period((float(known.min()), float(known.max())) if len(known) else (), len(seconds) - len(known))

    @staticmethod
    def merge(earlier: Period | None, later: Period | None) -> Period | None:
        if earlier is None or later is None:
            return None
        ends = (*earlier.ends, *later.ends)
        return Period((min(ends), max(ends)) if ends else (), earlier.undated + later.undated)
