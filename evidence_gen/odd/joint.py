"""Two parameters together: what the ODD says of them, and their cells joined into blocks (method, "Dependence")."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts, Floats, Positions
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.mass import linked

_POINTS = 200  # in each cell
_MOST_POINTS = 200_000
_FEWEST_POINTS = 8
_MOSTLY_EXCLUDED = 0.5
GRIDS = (5, 3, 2)  # bands along each parameter. The coarser grids are for sets with few draws
_FITTING_ROUNDS = 50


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


def _bands(weights: Floats, number: int, ordered: bool) -> Positions:
    """The band of each cell, for at most this many bands of about equal weight. Categories are joined by size."""
    order = np.arange(len(weights)) if ordered else np.argsort(-weights, kind="stable")
    order = order[weights[order] > 0]
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    found = np.zeros(len(weights), np.intp)
    found[order] = np.unique((middles * number).astype(np.intp), return_inverse=True)[1]
    return np.maximum.accumulate(found) if ordered else found


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, int]
    blocks: Positions  # the block of each cell, with the cells flat

    @classmethod
    def of(cls, domain: Domain, pair: Sequence[str], table: Floats, bands: int) -> "Grid":
        """It follows from the table's margins and any declared targets, which say nothing of dependence."""
        sides = []
        for name, margin in zip(pair, (table.sum(axis=1), table.sum(axis=0)), strict=True):
            axis, mass = domain.axes[name], domain.mass(name)
            weights = margin / margin.sum() + (0 if mass is None else axis.cells.total(mass))
            sides.append(_bands(weights, bands, axis.ordered))
        shape = int(sides[0].max()) + 1, int(sides[1].max()) + 1
        return cls(shape, np.add.outer(sides[0] * shape[1], sides[1]).ravel())

    def total(self, table: Floats) -> Floats:
        """The sum of each block, flat."""
        return np.asarray(np.bincount(self.blocks, table.ravel(), math.prod(self.shape)), np.float64)


def fitted_to_margins(pattern: Floats, table: Floats) -> Floats:
    """The pattern with its rows and columns scaled to the table's margins (iterative proportional fitting)."""
    fitted, margins = pattern.astype(float), (table.sum(axis=1, keepdims=True), table.sum(axis=0, keepdims=True))
    for _ in range(_FITTING_ROUNDS):
        for axis, margin in zip((1, 0), margins, strict=True):
            fitted *= margin / np.maximum(fitted.sum(axis=axis, keepdims=True), 1e-100)
        if np.abs(fitted.sum(axis=1, keepdims=True) - margins[0]).max() <= 1e-4 * margins[0].max():
            break
    return fitted
