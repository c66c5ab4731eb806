"""Distribution families by name. `scipy.stats` takes a second to import, so the common ones do without it."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Floats

Masses = Callable[[Floats], Floats]
"""The probability between each of some rising edges and the next."""

BUILT_IN = ("uniform", "normal", "weights", "empirical", "none")
PERIODIC = ("vonmises", "wrapcauchy")  # they repeat every 2π × `scale`
_TOO_SLOW = ("gausshyper", "ksone", "kstwo", "levy_stable", "studentized_range")
REFUSED = {
    "poisson_binom": "takes a list, and a target's arguments are single numbers",
    **dict.fromkeys(_TOO_SLOW, "takes SciPy too long to compute"),
}

# SciPy works out these families' cdf point by point, as a sum or an integral from the start of the support.
_SUMMED = (
    *("betabinom", "betanbinom", "hypergeom", "logser", "nchypergeom_fisher"),
    *("nchypergeom_wallenius", "nhypergeom", "zipf", "zipfian"),
)
_INTEGRATED = ("genhyperbolic", "norminvgauss", "skewnorm")  # each has a smooth density on the whole line
_FEW_EDGES = 200  # up to here the cdf is quick enough, and the intervals may be too wide for one quadrature rule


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

    return [*BUILT_IN, *(name for name in stats.__all__ if scipy_family(name) and name not in REFUSED)]


def is_discrete(name: str) -> bool:
    return hasattr(scipy_family(name), "pmf")


def shapes(name: str) -> list[str]:
    """The arguments that a SciPy family cannot do without."""
    family = scipy_family(name)
    return family.shapes.replace(",", " ").split() if family and family.shapes else []


def arguments(name: str) -> list[str]:
    """All arguments of a SciPy family; none for any other name."""
    return [*shapes(name), "loc", *([] if is_discrete(name) else ["scale"])] if scipy_family(name) else []


def argument_named(key: str, name: str) -> str | None:
    """The family's argument that a key stands for. Case counts only where it tells two apart, as `n` and `N`."""
    known = arguments(name)
    return key if key in known else next((each for each in known if each.lower() == key.lower()), None)


def normal_masses(mean: float, std: float) -> Masses:
    def masses(edges: Floats) -> Floats:
        scores = (edges - mean) / (std * math.sqrt(2))
        small = np.array([math.erfc(score) for score in np.abs(scores).tolist()]) / 2
        return _between(np.where(scores < 0, small, 1 - small), np.where(scores < 0, 1 - small, small))

    return masses


def scipy_masses(name: str, values: Mapping[str, float]) -> Masses:
    frozen = scipy_family(name)(**values)

    def masses(edges: Floats) -> Floats:
        if name == "wrapcauchy":
            return _repeated(frozen, edges)
        if name in _INTEGRATED and len(edges) > _FEW_EDGES:
            return _integrated(frozen, edges)
        if name in _SUMMED:
            return _summed(frozen, edges)
        if is_discrete(name):
            edges = np.floor(edges)  # some families interpolate between whole numbers
        return _between(frozen.cdf(edges), frozen.sf(edges))

    return masses


def _between(below: Floats, above: Floats) -> Floats:
    """From the probabilities below and above each edge. Having both keeps either far tail accurate."""
    return np.maximum(np.where(below[:-1] < 0.5, np.diff(below), -np.diff(above)), 0)


def _repeated(frozen: Any, edges: Floats) -> Floats:
    """For a periodic family that SciPy defines over one turn only."""
    start, end = frozen.support()
    turns, rest = np.divmod(edges - start, end - start)
    return np.asarray(np.maximum(np.diff(turns + frozen.cdf(start + rest)), 0))


def _integrated(frozen: Any, edges: Floats) -> Floats:
    """The density over each interval, by Gauss–Legendre quadrature."""
    nodes, weights = np.polynomial.legendre.leggauss(8)
    halves = np.diff(edges)[:, None] / 2
    return np.asarray((frozen.pdf(edges[:-1, None] + halves * (1 + nodes)) * halves * weights).sum(axis=1))


def _summed(frozen: Any, edges: Floats) -> Floats:
    """Raises ValueError if the edges hold too many whole numbers."""
    first, last = math.floor(edges[0]) + 1, math.floor(edges[-1])  # as with a cdf, the lowest edge is left out
    if last - first >= limits.SUMMED_VALUES:
        raise ValueError(f"this family is summed value by value, over at most {limits.SUMMED_VALUES:,} of them")
    points = np.arange(first, last + 1)
    return np.bincount(np.searchsorted(edges, points) - 1, frozen.pmf(points), len(edges) - 1).astype(np.float64)
