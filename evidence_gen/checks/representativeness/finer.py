"""Whether wide bins hide a misfit: the same test at up to 100 bins, as the paper's sweep asks."""

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness.causes import declared_peaks
from evidence_gen.checks.representativeness.gate import short_beyond_chance
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Comparison, Sample


def is_stated_per_bin(axis: Axis) -> bool:
    """Weights, or typed edges on reference data, claim nothing of the shape within a bin."""
    target = axis.parameter.target
    return target is not None and bool(target.weights or (target.files and axis.parameter.edges))


def has_finer_bins(axis: Axis) -> bool:
    """Whether there is any partition to try."""
    if not axis.ordered or is_stated_per_bin(axis):
        return False
    return bool(axis.parameter.edges) or len(axis.bins) < len(axis.picture)


def confidence(criteria: Criteria) -> float:
    """Stricter than the project's confidence, since three finer binnings are tried and any one can deny a pass."""
    return 1 - (1 - criteria.confidence) / 10


def fails_at(
    axis: Axis, atoms: Counts | Floats, sample: Sample, target: ResolvedTarget, criteria: Criteria, level: float
) -> int | None:
    """The fewest finer bins at which the fit fails by more than chance, if there are any."""
    if target.mass is None or not has_finer_bins(axis):
        return None
    kept = ~declared_peaks(axis)
    counts, mass = (axis.picture.total(np.where(kept, each, 0)) for each in (atoms, target.mass))
    if not (counts.any() and mass.any()):
        return None
    limit = measures.tier_limits(criteria, axis.parameter.tier)[1]
    # Groups are not counted in the finer bins, so the worst bin's design effect stands for all.
    size, reference = sample.cautious_rows, target.reference
    joint_size = power.effective(size, int(reference.cautious_rows) if reference else None)
    for joined in (5, 2, 1):
        starts = np.arange(0, len(counts), joined)
        if len(starts) <= len(axis.bins) and not axis.parameter.edges:
            continue
        found, shares = (np.add.reduceat(each / each.sum(), starts) for each in (counts, mass))
        thick = shares * joint_size >= 1  # the others are judged as one
        if not thick.all():
            found, shares = (np.append(each[thick], each[~thick].sum()) for each in (found, shares))
            found, shares = found[shares > 0], shares[shares > 0]
        finer_reference = Sample(shares * reference.cautious_rows, reference.cautious_rows) if reference else None
        estimate = Comparison(Sample(found * size, size), shares, finer_reference).v_squared
        least = criteria.least_share(axis.parameter.tier)
        starved = short_beyond_chance(found, shares, found <= least * shares, joint_size, least, level, True)
        if starved.any() or (estimate and estimate.lower(level) > limit**2):
            return len(starts)
    return None
