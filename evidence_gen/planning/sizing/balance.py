"""Sharing rows among a linked set's candidates, so that all of its subjects come near their targets at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.planning.allocation import allocate_fractions, allocate_rows, whole_rows
from evidence_gen.planning.allowed.candidates import Candidates
from evidence_gen.planning.effort import Effort
from evidence_gen.planning.needs.demand import Demand
from evidence_gen.planning.sizing.exchange import exchange

_MOST_SWEEPS = 40
_SETTLED = 4e-3  # the fitting stops once a sweep moves less than this share of the rows
_CONCESSION = 0.4  # of the V that a subject is allowed, for each factor of e by which a bin is harder to reach
_WITHIN_BINS = 0.15  # the same, between the pieces of a bin
_TINY = 1e-9  # rows; keeps every weight above zero, so that it can grow again
_MOST_OPTIONS = 300  # for rows that are pinned to cells


@dataclass(frozen=True)
class Placed:
    """Lots of rows, each shared among some candidates. The entries are in the order of their lots."""

    lots: Counts
    candidates: Counts
    rows: Counts

    def added_to(self, demands: Mapping[str, Demand], among: Candidates) -> dict[str, Demand]:
        """The linked set's demands once these rows are planned."""
        return {
            key: demands[key].plus(
                np.bincount(pieces[self.candidates] + 1, self.rows, len(demands[key].pieces) + 1)[1:]
            )
            for key, pieces in among.pieces.items()
        }


def place(
    among: Candidates, demands: Mapping[str, Demand], lots: Sequence[tuple[Counts, int]], later: int, effort: Effort
) -> Placed:
    """Each lot is the candidates that it may go to, and its rows. `later` further rows will follow them."""
    random, total = np.random.default_rng(0), sum(rows for _, rows in lots)
    own = [demands[key] for key in among.pieces]
    options = [members for members, _ in lots]
    if len(lots) > 1 and not among.linked.is_alone:
        options = [random.permutation(members)[: max(_MOST_OPTIONS, 2 * rows)] for members, rows in lots]
    lot, candidates = np.repeat(np.arange(len(lots)), list(map(len, options))), np.concatenate(options)
    pieces = [each[candidates] for each in among.pieces.values()]
    if among.linked.is_alone:
        rows = _alone(own[0], pieces[0], lot, [rows for _, rows in lots], later)
    else:
        sizes = np.array([rows for _, rows in lots])
        marginals = [_Marginal(demand, each, total, later) for demand, each in zip(own, pieces, strict=True)]
        ideal = _fitted(among.weights[candidates], marginals, lot, sizes, effort)
        order = np.lexsort([random.random(len(lot)), *pieces[:1], lot])
        rows = np.zeros(len(lot), np.int64)
        rows[order] = whole_rows(ideal[order])
        if own:
            exchange(rows, ideal, lot, list(zip(own, pieces, strict=True)), later, effort)
    used = np.flatnonzero(rows)
    return Placed(lot[used], candidates[used], rows[used])


def _alone(demand: Demand, pieces: Counts, lot: Counts, sizes: Sequence[int], later: int) -> Counts:
    """One lot after another, those with the fewest options first, each to the bins that lack most."""
    bins, counts, floors = demand.bin_of_piece[pieces], demand.counts.copy(), demand.floors(sum(sizes) + later)
    shares = demand.within_bins(sum(sizes) + later)[pieces] + _TINY
    starts, rows = np.searchsorted(lot, np.arange(len(sizes) + 1)), np.zeros(len(pieces), np.int64)
    for at in np.argsort(np.diff(starts), kind="stable").tolist():
        own = slice(starts[at], starts[at + 1])
        opens_bin = np.diff(bins[own], prepend=-1) > 0
        reached, bin_of = bins[own][opens_bin], np.cumsum(opens_bin) - 1
        added = allocate_rows(counts[reached], floors[reached], demand.target[reached], sizes[at])
        counts[reached] += added
        rows[own] = whole_rows(shares[own] * (added / np.bincount(bin_of, shares[own]))[bin_of])
    return rows


def _fitted(weights: Floats, marginals: Sequence["_Marginal"], lot: Counts, sizes: Counts, effort: Effort) -> Floats:
    """Iterative proportional fitting."""
    weights = weights * (sizes / np.bincount(lot, weights))[lot]
    for _ in range(_MOST_SWEEPS):
        effort.spend(len(marginals) * (len(weights) + 10_000))
        before, moved = weights.copy(), [marginal.scale(weights) for marginal in marginals]
        weights = np.maximum(weights, 1e-200)
        weights *= (sizes / np.bincount(lot, weights))[lot]
        # Lots may hold a marginal off its ideal for good. Then it is enough that a whole sweep changes nothing.
        change = max(moved, default=0) if len(sizes) == 1 else np.abs(weights - before).sum()
        if change < _SETTLED * sizes.sum():
            break
    return weights


class _Marginal:
    """One subject's part in the fitting.

    Plain fitting never settles where the ODD rules out the subjects' ideals together. Here each one asks for less in
    the bins that the others make hard to reach, in proportion to the misfit that it is allowed.
    """

    def __init__(self, demand: Demand, pieces: Counts, rows: int, later: int) -> None:
        self._demand, self._slots, self._later = demand, pieces + 1, later
        self._open = np.flatnonzero(np.bincount(self._slots, minlength=len(demand.pieces) + 1)[1:])
        bins = demand.bin_of_piece[self._open]
        opens_bin = np.diff(bins, prepend=-1) > 0
        self._starts, self._bin_of, self._bins = np.flatnonzero(opens_bin), np.cumsum(opens_bin) - 1, bins[opens_bin]
        self._shares = demand.within_bins(rows + later)[self._open] + _TINY
        self._concession = min(_CONCESSION * demand.allowed_v(rows + later), 1)
        self._log_factors = np.zeros(len(self._open))

    def scale(self, weights: Floats) -> float:
        """Scale the weights, in place, to what this subject asks for, and return the rows that moved.

        A case keeps the rows that it has.
        """
        if not len(self._open):
            return 0
        factors = np.ones(len(self._demand.pieces) + 1)
        had = np.bincount(self._slots, weights, len(factors))[self._open + 1] + _TINY**2
        factors[self._open + 1] = self._asked(np.log(had) - self._log_factors, float(had.sum())) / had
        self._log_factors += np.log(factors[self._open + 1])
        weights *= factors[self._slots]
        return float((had * np.abs(factors[self._open + 1] - 1)).sum())

    def _asked(self, log_reach: Floats, rows: float) -> Floats:
        """Rows for each open piece, given how much weight the other subjects offer it."""
        demand, bins = self._demand, self._bins
        reach = np.exp(np.maximum(log_reach - log_reach.max(), -200))
        target = demand.target[bins] * np.maximum.reduceat(reach, self._starts) ** self._concession
        per_bin = allocate_fractions(demand.counts[bins], demand.floors(round(rows) + self._later)[bins], target, rows)
        shares = self._shares * reach**_WITHIN_BINS
        per_share = (np.maximum(per_bin, 0) + _TINY) / np.add.reduceat(shares, self._starts)
        return np.asarray(shares * per_share[self._bin_of])
