"""Uncertainty for correlated rows, by deleting one bucket of hashed groups at a time."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.stats.measures import chi2_terms, kl_terms

_FEWEST_BUCKETS = 10


@dataclass(frozen=True)
class Uncertainty:
    effective_rows: float | None = None
    kl: tuple[float, float] | None = None
    v: tuple[float, float] | None = None


def uncertainty(buckets: Counts, target: Floats) -> Uncertainty:
    """The effective sample size, and 95% intervals for the KL and V of the process that the groups come from."""
    table = buckets.reshape(-1, len(target)).astype(np.float64)
    table = table[table.sum(axis=1) > 0]
    if len(table) < _FEWEST_BUCKETS:
        return Uncertainty()
    counts = table.sum(axis=0)
    samples = np.vstack([counts, counts - table])  # all rows first, then each deletion
    low, high = _interval(chi2_terms(samples, target).sum(axis=1) / samples.sum(axis=1))
    kl = _interval(kl_terms(samples, target).sum(axis=1)) if samples.min() > 0 else None
    return Uncertainty(_effective_rows(samples), kl, (math.sqrt(low), math.sqrt(high)))


def _interval(estimates: Floats) -> tuple[float, float]:
    """Bias-corrected, and clipped at 0. V is jackknifed as V², which is smooth at 0."""
    whole, deleted = estimates[0], estimates[1:]
    scale = np.abs(estimates).max() or 1.0  # squares of a huge V² would overflow
    freedom = len(deleted) - 1
    centre = whole + freedom * (whole - deleted.mean())
    margin = _student(freedom) * scale * math.sqrt(freedom * (deleted / scale).var())
    return max(float(centre - margin), 0.0), max(float(centre + margin), 0.0)


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t (Abramowitz and Stegun, 26.7.5), within 0.002 from 9 degrees of freedom."""
    z = NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _effective_rows(samples: Floats) -> float:
    """Rows divided by the mean design effect of the bin shares (Rao and Scott), at most the rows themselves."""
    rows, filled = samples[0].sum(), samples[0] > 0
    shares = (samples / samples.sum(axis=1, keepdims=True))[:, filled]
    spread = ((len(samples) - 2) * shares[1:].var(axis=0) / shares[0]).sum()
    return float(min(rows, (filled.sum() - 1) / spread) if spread > 0 else rows)
