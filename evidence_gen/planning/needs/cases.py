"""A case gets its rows through the bin of the parameter that it is given by."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evidence_gen.planning.needs.demand import Demand

_KEPT = 0.5  # of its target share of further rows, for a case whose bin may be too full to get any


def needs_of_cases(demands: Mapping[str, Demand]) -> dict[str, int]:
    """The rows that each case needs alone."""
    return {key: demand.least() for key, demand in demands.items() if demand.subject.condition}


def with_reserves(demands: Mapping[str, Demand], needs: Mapping[str, int], further: int = 0) -> dict[str, Demand]:
    """The demands, with room in the given parameters' bins for what the cases need and a part of any further rows."""
    reserving = dict(demands)
    for key, rows in needs.items():
        condition = demands[key].subject.condition
        assert condition
        if given := reserving.get(condition.given):
            at, reserved = condition.index, given.reserved + np.zeros(len(given.counts))
            reserved[at] = max(reserved[at], given.counts[at] + rows + int(_KEPT * further * given.target[at]))
            reserving[condition.given] = replace(given, reserved=reserved)
    return reserving


def wholes(demands: Mapping[str, Demand]) -> list[Demand]:
    """Those that every row counts for."""
    return [demand for demand in demands.values() if not demand.subject.condition]
