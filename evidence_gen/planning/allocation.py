"""Arithmetic on counts: which bins added rows go to, and the least number of rows that passes a test."""

from collections.abc import Callable

import numpy as np

from evidence_gen.common.arrays import Counts, Floats

BEYOND_REACH = 10**15  # rows; counts are no longer exact as floats much past this


def best_counts(floors: Floats, target: Floats, total: float) -> Floats:
    """max(floor, λ × target) for each bin, with the λ at which they sum to `total`. This minimises both KL and χ²."""
    order = np.argsort(floors / target, kind="stable")
    left_at_floor = floors.sum() - np.cumsum(floors[order])
    scale = float(((total - left_at_floor) / np.cumsum(target[order])).min())
    return np.maximum(floors, scale * target)


def allocate_fractions(counts: Floats, floors: Floats, target: Floats, rows: float) -> Floats:
    """Each bin's part of `rows`. Bins below their floor come first, then those farthest below the target."""
    short = np.maximum(floors - counts, 0)
    if short.sum() > rows:
        return short * (rows / float(short.sum()))
    return best_counts(counts + short, target, counts.sum() + rows) - counts


def allocate_rows(counts: Floats, floors: Floats, target: Floats, rows: int) -> Counts:
    """`allocate_fractions` in whole rows. Those left over from rounding down go where they add least to χ²."""
    added = np.floor(allocate_fractions(counts, floors, target, rows)).astype(np.int64)
    filled = counts + added
    order = np.lexsort([(2 * filled + 1) / target, filled >= floors])
    added[order[: rows - added.sum()]] += 1
    return added


def whole_rows(fractions: Floats) -> Counts:
    """Whole numbers whose running total follows that of the fractions."""
    return np.asarray(np.diff(np.rint(np.cumsum(fractions)), prepend=0), np.int64)


def first_that(passes: Callable[[int], bool], start: int, guess: int) -> int:
    """The least number from `start` up that passes, or else one that is beyond reach."""
    if start >= BEYOND_REACH or passes(start):
        return start
    failing, number = start, max(4 * start, guess)
    while not passes(number):
        if number >= BEYOND_REACH:
            return number
        failing, number = number, 4 * number
    return bisect(passes, failing, number)


def bisect(passes: Callable[[int], bool], failing: int, passing: int, tolerance: float = 0) -> int:
    """A number that passes, within this share of one that fails."""
    while passing - failing > max(1, tolerance * passing):
        middle = (failing + passing) // 2
        failing, passing = (failing, middle) if passes(middle) else (middle, passing)
    return passing
