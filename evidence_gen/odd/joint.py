"""What the ODD says of two parameters together."""

from collections.abc import Mapping, Sequence

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.mass import linked

_POINTS = 200  # in each cell
_MOST_POINTS = 200_000
_FEWEST_POINTS = 8
_MOSTLY_EXCLUDED = 0.5


def are_tied(domain: Domain, one: str, other: str) -> bool:
    """Whether one is derived from the other, or has a target for each case of the other."""
    return any(
        first in (*domain.depends_on(second), domain.axes[second].parameter.given)
        for first, second in ((one, other), (other, one))
    )


def kept_share(domain: Domain, pair: Sequence[str], atoms: Mapping[str, Floats]) -> Floats:
    """How much of each cell of a pair the exclusions leave, with each parameter spread as its `atoms` are.

    It is 0 where less than half as much is left as in the best cell: a sliver's share is too uncertain to judge by.
    """
    required = domain.required(pair).astype(float)
    names, regions = linked(pair[0], domain.regions)
    points = min(_POINTS, _MOST_POINTS // required.size)
    if pair[1] not in names or points < _FEWEST_POINTS:
        return required
    random = np.random.default_rng(0)
    values = {}
    for name in names:
        axis = domain.axes[name]
        parts = axis.cells.starts if name in pair else np.array([0, axis.size])
        values[name] = _points_in(axis, atoms[name], parts.tolist(), random.permutation(points))
    values[pair[0]] = values[pair[0]][:, None]
    excluded = np.zeros((*required.shape, points), bool)
    with np.errstate(all="ignore"):
        for region in regions:
            excluded |= region.holds(values)
    kept = required * (1 - excluded.mean(axis=2))
    return np.where(kept < _MOSTLY_EXCLUDED * kept.max(), 0.0, kept)


def _points_in(axis: Axis, atoms: Floats, starts: Sequence[int], ranks: Counts) -> Floats:
    """For each stretch of atoms, evenly spaced quantiles of its rows, in the order of `ranks`."""
    reached = np.append(0, np.cumsum(atoms + 1e-3))  # a little for every atom, so that an empty stretch has points
    low, high = reached[starts[:-1], None], reached[starts[1:], None]
    at = np.searchsorted(reached, low + (high - low) * (ranks + 0.5) / len(ranks), "right") - 1
    at = np.minimum(at, axis.size - 1)
    is_point = axis.grid is not None or axis.parameter.kind == "categorical"
    return np.asarray(axis.cuts[at] if is_point else (axis.cuts[at] + axis.cuts[at + 1]) / 2)
