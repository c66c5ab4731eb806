"""Adding rows to the bins that are lowest against their target, which minimises both KL and χ²."""

import numpy as np

from evidence_gen.common.arrays import Counts, Floats


def best_counts(floors: Floats, target: Floats, total: float) -> Floats:
    """max(floor, λ × target) for each bin, with the λ at which they sum to `total`, or else the floors."""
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
