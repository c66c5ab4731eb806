"""The cells of two parameters, joined into a grid of blocks (method, "Dependence")."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Floats, Positions
from evidence_gen.odd.domain import Domain

GRIDS = (5, 3, 2)  # bands along each parameter. The coarser grids are for sets with few draws
_FITTING_ROUNDS = 50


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
