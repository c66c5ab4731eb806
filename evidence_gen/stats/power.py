"""How many rows a bin, and a parameter, need before a verdict means something."""

import math
from functools import cache

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.project.model import Criteria, Power, Tier
from evidence_gen.stats.measures import SIGNIFICANCE

LEAST_EXPECTED = 5  # rows in a bin
LEAST_DRAWS = 5  # in a bin
SHARE_APPLIES_FROM = 20  # expected rows
PROBABLY = 0.84  # a normal value stays below this many standard deviations four times in five


def min_per_bin(criteria: Criteria) -> int:
    gate = criteria.min_per_bin
    return _detecting_count(gate.power, gate.fraction) if isinstance(gate, Power) else gate


def draws_needed(criteria: Criteria) -> int:
    """In every bin, for a pass."""
    return max(min_per_bin(criteria), LEAST_DRAWS)


@cache
def _detecting_count(power: float, fraction: float) -> int:
    """The least expected count at which an exact one-sided Poisson test detects a bin with `fraction` of its share."""
    from scipy import special

    # The normal approximation is well within a factor of two, which bounds the search.
    estimate = ((special.ndtri(1 - SIGNIFICANCE) + special.ndtri(power) * math.sqrt(fraction)) / (1 - fraction)) ** 2
    expected = np.arange(max(3, int(estimate * 0.9) - 5), int(estimate * 1.1) + 50)
    rejected_up_to = np.floor(special.pdtrik(SIGNIFICANCE, expected))
    return int(expected[np.argmax(special.pdtr(rejected_up_to, fraction * expected) >= power)])


def share_floor(expected: Floats, criteria: Criteria, tier: Tier) -> Floats:
    """The rows that each bin must hold for its share, which is at least one."""
    share = np.where(at_least(expected, SHARE_APPLIES_FROM), criteria.least_share(tier) * expected, 0)
    return np.maximum(np.ceil(share * (1 - 1e-12)), 1)


def gate(expected: Floats, criteria: Criteria, tier: Tier) -> Floats:
    """The rows that each bin must hold."""
    return np.maximum(share_floor(expected, criteria, tier), min_per_bin(criteria))


def at_least(expected: Floats, limit: float) -> np.ndarray:
    """Expected counts carry rounding error, so 500 rows in 100 equal bins must still expect 5 each."""
    return expected >= limit * (1 - 1e-9)


def effective(rows: float, reference_rows: int | None) -> float:
    """The size of a one-sample test as noisy as the comparison with a reference of this size."""
    return rows * reference_rows / (rows + reference_rows) if reference_rows else rows


def rows_for(effective_rows: float, reference_rows: int | None) -> int | None:
    """The inverse of `effective`. None if no number of rows makes up for so small a reference."""
    if reference_rows is not None and reference_rows <= effective_rows:
        return None
    rows = effective_rows * reference_rows / (reference_rows - effective_rows) if reference_rows else effective_rows
    return math.ceil(rows * (1 - 1e-10)) if rows < 1e15 else None


def rows_to_judge(target: Floats, reference_rows: int | None) -> int | None:
    """The counted rows from which every bin expects enough. None if no number would do."""
    return rows_for(LEAST_EXPECTED / target.min(), reference_rows)
