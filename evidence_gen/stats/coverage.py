"""Nearest neighbours: which draws of a reference have no draw of a set near them, and which draws come in pairs."""

import math

import numpy as np

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.stats.accuracy import Coverage, Pairs

DEPTHS = (3, 12, 48)  # leading components; a gap in a few of them is a gap in all, but noise in the rest can hide it
_PERMUTATIONS = 199
_CHANCE = 0.001  # that a draw of the reference is uncovered at one depth, where the distributions are equal
_CLOSE = 4  # times nearer than the next neighbour
_ENTRIES = 2**19  # of the table of distances that is held at once


def neighbourhoods(points: Floats, in_set: Flags, random: np.random.Generator) -> tuple[Coverage, Flags, list[Pairs]]:
    """`points` holds one row for each draw, on principal components, in a random order. Flags mark the uncovered."""
    reference = int((~in_set).sum())
    count = min(max(math.ceil(math.log(_CHANCE) / math.log(reference / len(points))), 3), len(points) - 1)
    leading = [points[:, :depth] for depth in sorted({min(depth, points.shape[1]) for depth in DEPTHS})]
    graphs, distances = zip(*(nearest(each, each, count, np.arange(len(points))) for each in leading), strict=True)
    # Each bit of a row is one way to divide the draws between the two sides. The first is the true one.
    divisions = np.packbits(
        np.stack([in_set, *(random.permutation(in_set) for _ in range(_PERMUTATIONS))], axis=1), axis=1
    )
    reached = np.bitwise_and.reduce([np.bitwise_or.reduce(divisions[graph], axis=1) for graph in graphs]) | divisions
    uncovered = np.unpackbits(~reached, axis=1, count=_PERMUTATIONS + 1).astype(np.bool_)
    uncovered[:, 0] |= _in_long_runs(points, in_set)
    totals = uncovered.sum(axis=0)
    coverage = Coverage(reference, int(totals[0]), count, int(totals[1:].max()))
    return coverage, uncovered[:, 0], _pairs(graphs[-1][:, 0], distances[-1], in_set)


def _in_long_runs(points: Floats, in_set: Flags) -> Flags:
    """The reference's draws in a stretch of any one component with none of the set's. Chance hardly gives one."""
    shortest = math.log(_CHANCE / points.size) / math.log(1 - in_set.mean())
    found = np.zeros(len(points), np.bool_)
    for component in points.T:
        order = np.argsort(component, kind="stable")
        run = np.cumsum(in_set[order])
        found[order] |= np.bincount(run, ~in_set[order])[run] >= shortest
    return found & ~in_set


def _pairs(closest: Positions, distances: Floats, in_set: Flags) -> list[Pairs]:
    places = np.arange(len(closest))
    mutual = (closest[closest] == places) & (places < closest)
    close = mutual & (distances[:, 0] * _CLOSE**2 < distances[:, 1])
    between, draws = in_set != in_set[closest], (int(in_set.sum()), int((~in_set).sum()))
    return [
        Pairs("close", int((close & between).sum()), int((close & ~between).sum()), draws),
        Pairs("nearest", int((mutual & between).sum()), int((mutual & ~between).sum()), draws),
    ]


def nearest(points: Floats, among: Floats, count: int, own: Positions | None = None) -> tuple[Positions, Floats]:
    """For each point, the places of its `count` nearest in `among` and their squared distances, the nearest first.

    `own` is a place for each point that it passes over, since it stands there itself.
    """
    found, halves = np.empty((len(points), count), np.intp), (among**2).sum(axis=1) / 2
    for part in np.array_split(np.arange(len(points)), len(points) * len(among) // _ENTRIES + 1):
        closeness, lines = points[part] @ among.T, np.arange(len(part))
        closeness -= halves
        if own is not None:
            closeness[lines, own[part]] = -np.inf
        for rank in range(count):
            found[part, rank] = closeness.argmax(axis=1)
            closeness[lines, found[part, rank]] = -np.inf
    return found, np.stack([((points - among[places]) ** 2).sum(axis=1) for places in found.T], axis=1)
