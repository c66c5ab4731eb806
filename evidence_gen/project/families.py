"""Distribution families by name. `scipy.stats` takes a second to import, so the common ones do without it."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evidence_gen.common.arrays import Floats

Tails = Callable[[Floats], tuple[Floats, Floats]]
"""The probabilities below and above each point. Having both keeps either far tail accurate."""

BUILT_IN = ("uniform", "normal", "weights", "empirical")


def scipy_family(name: str) -> Any:
    """The `scipy.stats` distribution of this name, or None."""
    if name in BUILT_IN or not name.isidentifier():
        return None
    from scipy import stats

    family = getattr(stats, name, None)
    return family if isinstance(family, stats.rv_continuous | stats.rv_discrete) else None


def names() -> list[str]:
    """Every name that `distribution` accepts."""
    from scipy import stats

    return [*BUILT_IN, *(name for name in stats.__all__ if scipy_family(name))]


def is_discrete(name: str) -> bool:
    return hasattr(scipy_family(name), "pmf")


def shapes(name: str) -> list[str]:
    """The arguments that a SciPy family cannot do without."""
    family = scipy_family(name)
    return family.shapes.replace(",", " ").split() if family and family.shapes else []


def arguments(name: str) -> list[str]:
    """All arguments of a SciPy family; none for any other name."""
    return [*shapes(name), "loc", *([] if is_discrete(name) else ["scale"])] if scipy_family(name) else []


def normal_tails(mean: float, std: float) -> Tails:
    def tails(points: Floats) -> tuple[Floats, Floats]:
        scores = (points - mean) / (std * math.sqrt(2))
        small = np.array([math.erfc(score) for score in np.abs(scores).tolist()]) / 2
        return np.where(scores < 0, small, 1 - small), np.where(scores < 0, 1 - small, small)

    return tails


def scipy_tails(name: str, values: Mapping[str, float]) -> Tails:
    frozen = scipy_family(name)(**values)
    return lambda points: (frozen.cdf(points), frozen.sf(points))
