"""The fewest rows that meet one parameter's target, by an exhaustive search that shares no code with the tool."""

import heapq
import math

import numpy as np

LIMITS = {"high": (0.05, 0.1), "medium": (0.15, 0.2), "low": (0.3, 0.3)}
LEAST_SHARES = {"high": 0.5, "medium": 0.25, "low": 0.25}
Z = 1.6448536269514722  # the normal distribution's 95% point


def best_counts(floors, shares, total, cost):
    """Adding rows one at a time where a separable convex cost rises least is optimal."""
    counts = list(floors)
    heap = [
        (cost(rows + 1, share) - cost(rows, share), at)
        for at, (rows, share) in enumerate(zip(counts, shares, strict=True))
    ]
    heapq.heapify(heap)
    for _ in range(total - sum(counts)):
        at = heap[0][1]
        counts[at] += 1
        heapq.heapreplace(heap, (cost(counts[at] + 1, shares[at]) - cost(counts[at], shares[at]), at))
    return counts


def is_surely_below(counts, shares, limit):
    """The method's upper bound on V for independent rows, from the whole covariance matrix."""
    total, p = sum(counts), np.array(shares)
    q = np.array(counts) / total
    departure = (q - p) / np.sqrt(p)
    covariance = (np.diag(q) - np.outer(q, q)) / np.sqrt(np.outer(p, p)) / (total - 1)
    unbiased = departure @ departure - np.trace(covariance)
    null = 2 * np.trace(covariance @ covariance)
    variance = null + max(4 * departure @ covariance @ departure - 2 * null, 0)
    unseen = max(limit - math.sqrt(max(unbiased, 0)), 0) / (4 * total * math.sqrt(p.min()))
    at_limit = null + 4 * limit**2 * ((q / p).max() / (total - 1) + unseen)
    bound = unbiased + Z * math.sqrt(max(1.44 * variance, at_limit))
    return departure @ departure < limit**2 and bound < limit**2


def least_rows(counts, weights, tier, min_per_bin):
    """Try every size in turn, by the method's rules. At these limits V decides, which the assertion confirms."""
    shares, (kl_limit, v_limit) = [weight / sum(weights) for weight in weights], LIMITS[tier]
    for total in range(max(sum(counts), 100), 10**5):
        expected = [total * weight / sum(weights) for weight in weights]
        gates = [max(min_per_bin, 5, math.ceil(rows * LEAST_SHARES[tier]) if rows >= 20 else 0) for rows in expected]
        floors = list(map(max, counts, gates))
        surplus = sum(max(rows - due, 0) ** 2 / due for rows, due in zip(floors, expected, strict=True))
        if min(expected) < 5 or sum(floors) > total or surplus / total >= v_limit**2:
            continue
        final = best_counts(floors, shares, total, lambda rows, share: rows**2 / share)
        if is_surely_below(final, shares, v_limit):
            assert sum(p * math.log(p * total / rows) for p, rows in zip(shares, final, strict=True)) < kl_limit
            return total - sum(counts)
    raise AssertionError("no size passes")
