"""Deals units at random, then swaps pairs of them while that balances the sets (docs/split.md).

A unit is a flight, or the flights that `disjoint` keys hold together.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from evidence_gen.common.arrays import Counts, Floats, Positions

_MOVABLE = 1000  # units. The others are so many that chance balances them, but for what these can make up
_SHAKES = 8  # times that a few units are mixed up, to leave a state that no single swap improves


@dataclass(frozen=True)
class Units:
    sizes: Counts  # in flights
    rows: csr_array  # unit × bin, scaled so that a set's squared departures add up to its V² from the whole
    holds: csr_array  # unit × place, 1 where it has a row there. A place is a bin, a cell, a scenario or a class
    needed: Counts  # of each place, the units that every set should have there
    costs: Floats  # of each place, for each of those that a set lacks, as a V²


def deal(units: Units, shares: Floats, fixed: Positions, seed: int) -> Positions:
    """Each unit's set. `fixed` holds those that are settled, and −1 for the others."""
    random = np.random.default_rng(seed)
    free = random.permutation(np.flatnonzero(fixed < 0))
    members = _at_random(units.sizes, shares, fixed, free)
    weight = (units.rows**2).sum(axis=1) + units.holds @ units.costs
    movable = free[np.argsort(-weight[free] * random.random(len(free)))[:_MOVABLE]]
    least, best = np.inf, members
    for _ in range(1 + _SHAKES * (len(members) <= _MOVABLE // 2)):
        if (cost := _swap(units, shares, members, movable)) < least:
            least, best = cost, members
        members, shaken = best.copy(), random.permutation(movable)[:30]
        members[shaken] = members[shaken[::-1]]
    return best


def _at_random(sizes: Counts, shares: Floats, fixed: Positions, free: Positions) -> Positions:
    """The largest unit first, each to the set that lacks the most flights. The last ones go to any set without."""
    members, sets = fixed.copy(), range(len(shares))
    lacking = (shares * sizes.sum() - np.bincount(fixed + 1, sizes, len(shares) + 1)[1:]).tolist()
    empty = set(sets) - set(fixed.tolist())
    for dealt, unit in enumerate(free[np.argsort(-sizes[free], kind="stable")].tolist()):
        members[unit] = member = max(empty if len(free) - dealt <= len(empty) else sets, key=lacking.__getitem__)
        lacking[member] -= int(sizes[unit])
        empty.discard(member)
    return members


def _swap(units: Units, shares: Floats, members: Positions, movable: Positions) -> float:
    """Makes the best swap between each two sets in turn, in `members`. Returns the cost that is left."""
    in_set, weights = np.eye(len(shares))[members], shares**-2
    departures, spare = (units.rows.T @ (in_set - shares)).T, (units.holds.T @ in_set).T - units.needed  # by set
    rows, holds = units.rows[movable].toarray(), units.holds[movable].toarray()
    products = rows @ rows.T
    distances = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    for _ in movable:  # far more rounds than it takes
        before = members[movable]
        for a, b in combinations(np.unique(before).tolist(), 2):
            one, other = np.flatnonzero(members[movable] == a), np.flatnonzero(members[movable] == b)
            along = 2 * rows @ (weights[a] * departures[a] - weights[b] * departures[b])
            change = (weights[a] + weights[b]) * distances[one][:, other] + along[other] - along[one, np.newaxis]
            # Where only one of the two holds a place, its set may open a hole there, and the other set fill one.
            tight = np.minimum(spare[a], spare[b]) <= 0
            first, second, of_a, of_b = holds[one][:, tight], holds[other][:, tight], spare[a, tight], spare[b, tight]
            change += (first * units.costs[tight] * (1.0 * (of_a <= 0) - (of_b < 0))) @ (1 - second).T
            change += (1 - first) @ (second * units.costs[tight] * (1.0 * (of_b <= 0) - (of_a < 0))).T
            at = np.unravel_index(change.argmin(), change.shape)
            if change[at] < -1e-9:
                leaves, joins = one[at[0]], other[at[1]]
                members[movable[[leaves, joins]]] = b, a
                for totals, table in ((departures, rows), (spare, holds)):
                    totals[[a, b]] += np.outer([1, -1], table[joins] - table[leaves])
        if (members[movable] == before).all():
            break
    return float((weights @ departures**2).sum() + (np.maximum(-spare, 0) @ units.costs).sum())
