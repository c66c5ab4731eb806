"""Where in their bins added rows belong."""

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness import finer
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.planning.allocation import best_counts

_TINY = 1e-200  # keeps every share above 0


def divided(axis: Axis, *partitions: Partition) -> Partition:
    """The intervals that no edge of these partitions runs through."""
    starts = np.flatnonzero(np.bincount(np.concatenate([partition.starts for partition in partitions])))
    return Partition(axis.cuts[starts], starts)


def smooth_mass(axis: Axis, target: ResolvedTarget) -> Floats:
    """The target per atom. Points that followed the chance in a reference would pass for copies of it."""
    widths = np.diff(axis.extent) + _TINY if axis.ordered else np.ones(axis.size)
    if target.mass is None:
        return np.asarray(widths / widths.sum())
    if not target.reference_rows:
        return target.mass
    is_shaped = _is_uneven(axis, target.mass * target.reference_rows, widths)
    parts = divided(axis, axis.bins, axis.picture) if is_shaped else axis.bins
    return scaled(widths, parts, parts.total(target.mass))


def per_atom(axis: Axis, mass: Floats, held: Floats | None, added: Counts | Floats) -> Floats:
    """The rows added to each bin, spread as `mass` lies, but first where the rows `held` per atom leave holes."""
    if held is None or finer.is_stated_per_bin(axis) or not _is_uneven(axis, held, mass):
        return scaled(mass, axis.bins, added)
    parts = divided(axis, axis.bins, axis.picture)
    counts, shares = parts.total(held), parts.total(mass) + _TINY
    bin_of_part, rows = axis.bins.of_atom[parts.starts[:-1]], np.zeros(len(parts))
    for at in np.flatnonzero(added):
        own = bin_of_part == at
        rows[own] = best_counts(counts[own], shares[own], counts[own].sum() + added[at]) - counts[own]
    return scaled(mass, parts, rows)


def scaled(weights: Floats, partition: Partition, totals: Counts | Floats) -> Floats:
    """The weights per atom, brought to these totals per interval."""
    positive = weights + _TINY
    return np.asarray(positive / partition.total(positive)[partition.of_atom] * totals[partition.of_atom])


def _is_uneven(axis: Axis, rows: Counts | Floats, weights: Floats) -> bool:
    """Whether the rows per atom lie otherwise within the bins than the weights, by more than chance."""
    if not axis.ordered:
        return False
    parts = divided(axis, axis.bins, axis.picture)
    expected = parts.total(scaled(weights, axis.bins, axis.bins.total(rows)))
    return bool(((parts.total(rows) - expected) ** 2 / np.maximum(expected, 1)).sum() > 2 * len(parts))
