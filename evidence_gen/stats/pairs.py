"""A table of two parameters against what is expected of it, on grids of several sizes (method, "Dependence")."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import NormalDist

import numpy as np

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.stats.bounds import beyond_chance

_BANDS = (2, 3, 5, 10)  # the numbers of bands that are tried along one parameter, besides its own cells
_FITTING_ROUNDS = 50
_SELDOM = 4  # standard deviations
_RARE_BLOCK = 0.25  # of the product of its margins; the ODD or the reference all but rules such a block out


def bands(weights: Floats, number: int, ordered: bool) -> Positions:
    """The band of each cell, for at most this many bands of about equal weight. Categories are joined by size."""
    order = np.arange(len(weights)) if ordered else np.argsort(-weights, kind="stable")
    order = order[weights[order] > 0]
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    found = np.zeros(len(weights), np.intp)
    found[order] = np.unique((middles * number).astype(np.intp), return_inverse=True)[1]
    return np.maximum.accumulate(found) if ordered else found


@dataclass(frozen=True)
class Blocks:
    """A pair's cells joined into blocks: the band of each cell of the first parameter, and of the second."""

    across: Positions
    up: Positions

    @cached_property
    def shape(self) -> tuple[int, int]:
        return int(self.across.max()) + 1, int(self.up.max()) + 1

    def total(self, table: Floats) -> Floats:
        blocks = self.across[:, None] * self.shape[1] + self.up
        totals = np.bincount(blocks.ravel(), table.ravel(), math.prod(self.shape))
        return np.asarray(totals, np.float64).reshape(self.shape)

    def cells_of(self, block: int) -> tuple[Flags, Flags]:
        across, up = divmod(block, self.shape[1])
        return self.across == across, self.up == up


def grids(table: Floats, ordered: tuple[bool, bool]) -> list[Blocks]:
    """The finest first. They follow from the margins alone, which say nothing of dependence."""
    choices = []
    for margin, is_ordered in zip((table.sum(axis=1), table.sum(axis=0)), ordered, strict=True):
        every = [*(bands(margin, number, is_ordered) for number in _BANDS), np.arange(len(margin))]
        choices.append({each.tobytes(): each for each in every if each.any()}.values())
    found = [Blocks(across, up) for across, up in product(*choices)]
    return sorted(found, key=lambda grid: (-math.prod(grid.shape), max(grid.shape)))


def fitted_to_margins(pattern: Floats, table: Floats) -> Floats:
    """The pattern with its rows and columns scaled to the table's margins (iterative proportional fitting)."""
    fitted, margins = pattern.astype(float), (table.sum(axis=1, keepdims=True), table.sum(axis=0, keepdims=True))
    for _ in range(_FITTING_ROUNDS):
        for axis, margin in zip((1, 0), margins, strict=True):
            fitted *= margin / np.maximum(fitted.sum(axis=axis, keepdims=True), 1e-100)
        if np.abs(fitted.sum(axis=1, keepdims=True) - margins[0]).max() <= 1e-4 * margins[0].max():
            break
    return fitted


@dataclass(frozen=True)
class Hole:
    """A block that holds too little, by more than chance explains."""

    across: Flags
    up: Flags
    found: float  # shares of the pair's rows
    expected: float


@dataclass(frozen=True)
class PairGate:
    """The bin gate on a pair. The tables hold shares, which are taken to scatter as those of `size` rows."""

    found: Floats
    expected: Floats
    ordered: tuple[bool, bool]
    size: float
    least_share: float
    confidence: float

    @cached_property
    def grids(self) -> list[Blocks]:
        return grids(self.expected, self.ordered)

    def hole(self, pairs: int) -> Hole | None:
        """The block that lacks most. Chance is allowed for over all blocks, all grids and this many pairs."""
        if not (self.found < self.least_share * self.expected).any():
            return None
        return max(self._holes(pairs), key=lambda hole: hole.expected - hole.found, default=None)

    def _holes(self, pairs: int) -> Iterator[Hole]:
        for grid in self.grids:
            found, expected = grid.total(self.found).ravel(), grid.total(self.expected).ravel()
            starved = np.flatnonzero(found < self.least_share * expected)
            if not len(starved):
                continue
            held, due = self.size * found[starved], self.size * expected[starved]
            level = (1 - self.confidence) / (pairs * len(self.grids) * len(found))
            real = beyond_chance(held, due, level) & beyond_chance(held, self.least_share * due, 1 - self.confidence)
            if real.any():
                block = int(starved[np.where(real, due - held, 0).argmax()])
                yield Hole(*grid.cells_of(block), float(found[block]), float(expected[block]))

    def shown_on(self) -> tuple[int, int] | None:
        """The grid on which every block holds its least share with confidence, or None."""
        if not self.grids:
            return None
        grid, _, margins = self.margins()
        return grid.shape if (margins >= 0).all() else None

    def margins(self) -> tuple[Blocks, Flags, Floats]:
        """The grid that is tried, its blocks that matter, and the standard deviations that each has to spare.

        It is the finest on which chance would seldom fail a block, or else the coarsest.
        """
        quantile = NormalDist().inv_cdf(self.confidence)
        enough = ((_SELDOM + quantile * math.sqrt(self.least_share)) / max(1 - self.least_share, 1e-9)) ** 2
        for grid in self.grids:
            expected = grid.total(self.expected)
            matters = expected > _RARE_BLOCK * np.outer(expected.sum(axis=1), expected.sum(axis=0))
            if self.size * expected[matters].min() >= enough:
                break
        held, least = self.size * grid.total(self.found)[matters], self.size * self.least_share * expected[matters]
        # The square root of a Poisson count has a standard deviation of a half.
        return grid, matters, 2 * (np.sqrt(held) - np.sqrt(least)) - quantile
