"""Nearest neighbours among a few thousand points with whole-number coordinates."""

import numpy as np

from evidence_gen.common.arrays import Floats, Positions

_ENTRIES = 2**19  # of the table of distances that is held at once


def nearest(points: Floats, among: Floats, count: int) -> Positions:
    """For each point, the places of its `count` nearest in `among`, in no order."""
    found = np.empty((len(points), count), np.intp)
    squares, doubled = (among**2).sum(axis=1), -2 * among.T
    step = max(_ENTRIES // len(among), 1)
    for start in range(0, len(points), step):
        distances = points[start : start + step] @ doubled
        distances += squares
        found[start : start + step] = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return found


def nearest_others(points: Floats, count: int) -> tuple[Positions, Floats]:
    """Each point's `count` nearest other points and their squared distances, the nearest first."""
    found = nearest(points, points, count + 1)
    distances = np.stack([((points - points[column]) ** 2).sum(axis=1) for column in found.T], axis=1)
    distances[found == np.arange(len(points))[:, np.newaxis]] = np.inf
    order = np.lexsort((found, distances))[:, :count]
    return np.take_along_axis(found, order, axis=1), np.take_along_axis(distances, order, axis=1)
