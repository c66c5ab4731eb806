"""The measures of fit between counts and a target's masses. Equation numbers are the paper's."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import SWEEP, Axis
from evidence_gen.project.model import Criteria, Rating, Tier

EMPTY_BIN = 1e-6
SIGNIFICANCE = 0.05
RATINGS: tuple[Rating, ...] = ("excellent", "good", "moderate", "poor", "fail")
KL_LIMITS = (0.05, 0.15, 0.30, 0.50)  # Table 1
V_LIMITS = (0.10, 0.20, 0.30, 0.40)  # Table 2
IMPLICATIONS: dict[Rating, str] = {
    "excellent": "strong evidence of representativeness",
    "good": "generally acceptable, with a rationale",
    "moderate": "mitigation or targeted sampling is recommended",
    "poor": "the coverage argument is weakened",
    "fail": "the claim of representativeness is at risk",
}


def rating(value: float, limits: tuple[float, ...]) -> Rating:
    return RATINGS[sum(value >= limit for limit in limits)]


def worse(*ratings: Rating) -> Rating:
    return max(ratings, key=RATINGS.index)


def tier_limits(criteria: Criteria, tier: Tier) -> tuple[float, float]:
    """What KL and V must stay below to get the rating that the criteria ask of this tier."""
    band = RATINGS.index(criteria.band(tier))
    return KL_LIMITS[band], V_LIMITS[band]


def kl_terms(counts: Floats, target: Floats) -> Floats:
    """Each bin's part of Eq. 2, in nats. Empty bins get a floor before the shares are renormalised."""
    shares = np.where(counts > 0, counts / counts.sum(axis=-1, keepdims=True), EMPTY_BIN)
    return np.asarray(target * np.log(target * shares.sum(axis=-1, keepdims=True) / shares))


def chi2_terms(counts: Floats, target: Floats) -> Floats:
    """Each bin's part of Eq. 3."""
    expected = counts.sum(axis=-1, keepdims=True) * target
    return np.asarray((counts - expected) ** 2 / expected)


def kl_divergence(counts: Floats, target: Floats) -> float:
    return max(float(kl_terms(counts, target).sum()), 0.0)


def cramers_v(counts: Floats, target: Floats) -> float:
    """Eq. 5, which is Cohen's w."""
    v = math.sqrt(chi2_terms(counts, target).sum() / counts.sum())
    # 550 against 450 is exactly 0.1, which the target's rounding error must not turn into a pass.
    return next((limit for limit in V_LIMITS if math.isclose(v, limit, rel_tol=1e-10)), v)


def log_p_value(chi2: float, freedom: int) -> float:
    """The natural logarithm of the χ² test's p, which stays finite where p itself underflows.

    For whole degrees of freedom the upper tail is a finite sum (Abramowitz and Stegun, 26.4.4 and 26.4.5).
    """
    if (x := chi2 / 2) <= 0:
        return 0.0
    half = freedom % 2 / 2
    orders, log_factorials = _series(freedom)
    terms = orders * math.log(x) - x - log_factorials
    if half:
        tail = math.log(math.erfc(math.sqrt(x))) if x < 700 else -x - math.log(math.pi * x) / 2 - 1 / (2 * x)
        terms = np.append(terms, tail)
    return min(float(terms.max() + np.log(np.exp(terms - terms.max()).sum())), 0.0)


@lru_cache
def _series(freedom: int) -> tuple[Floats, Floats]:
    """The order of each term of that sum, and the logarithm of its factorial."""
    half = freedom % 2 / 2
    orders = np.arange(freedom // 2, dtype=np.float64) + half
    return orders, math.lgamma(half + 1) + np.cumsum(np.log(np.where(orders == half, 1, orders)))


def distances(counts: Floats, target: Floats, edges: Floats, circular: bool) -> tuple[float, float]:
    """The Kolmogorov–Smirnov distance at the bin edges, and the Wasserstein distance between the bins' middles."""
    excess = np.cumsum(counts / counts.sum() - target)
    middles = (edges[:-1] + edges[1:]) / 2
    steps = np.diff(middles, append=middles[0] + edges[-1] - edges[0])
    # On a circle, mass may move either way round: the cheapest flow is offset by the weighted median.
    order = np.argsort(excess, kind="stable")
    offset = excess[order][np.searchsorted(np.cumsum(steps[order]), steps.sum() / 2)] if circular else 0.0
    return float(np.abs(excess).max()), float((np.abs(excess - offset) * steps).sum())


@dataclass(frozen=True)
class Sweep:
    """The fit against the number of equal bins."""

    bins: list[int]
    cramers_v: list[float]
    log10_p: list[float]
    worsens_at: int | None  # the fewest bins at which the fit fails by more than chance


def sweep(axis: Axis, atoms: Counts, mass: Floats, size: float, worsens_at: int | None) -> Sweep | None:
    """How the fit depends on the number of bins (the paper's Figure 4). `size` is the row count that p rests on."""
    if not axis.ordered or (axis.parameter.target and axis.parameter.target.weights):
        return None
    bins, vs, logs = [], [], []
    totals = np.stack([axis.finest.total(atoms), axis.finest.total(mass)])
    for count in SWEEP:
        if axis.grid and count > axis.grid.size:
            break
        counts, target = totals.reshape(2, count, -1).sum(axis=2)
        if target.min() < 1e-280:
            continue
        v = cramers_v(counts, target)
        bins.append(count)
        vs.append(v)
        logs.append(log_p_value(v * v * size, count - 1) / math.log(10))
    return Sweep(bins, vs, logs, worsens_at) if bins else None
