"""Runs the discriminator on the sampled features of two tables, and keeps its counts (method, "The discriminator")."""

from dataclasses import replace
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.copies.identity import hash_of
from evidence_gen.scan.features import Discrimination, FeatureSide, Projection, RowPlace
from evidence_gen.scan.features.sample import FeatureRows, Records
from evidence_gen.stats.accuracy import Pairs
from evidence_gen.stats.coverage import nearest, neighbourhoods
from evidence_gen.stats.discriminator import principal_components, run_trials

SEED = 0
FEWEST_DRAWS = 20  # on either side, for anything to be tried
_MOST_RATIO = 4  # of one side's draws to the other's, in the search for neighbours
_LEADING = 48  # components, in which a draw's nearest is sought
_DRAWN_POINTS = 400
_LISTED_ROWS = 6
_THREAD_LIMIT = Lock()  # the limit holds for the whole process, so builds on several threads take turns


def discriminate(dataset: FeatureRows, reference: FeatureRows, max_accuracy: float) -> Discrimination:
    """Both hold vectors of one length, or none."""
    with _THREAD_LIMIT, threadpool_limits(1):  # so that no sum depends on the number of cores
        sides = [_side(dataset), _side(reference)]
        if min(side.draws for side in sides) < FEWEST_DRAWS:
            return Discrimination(sides[0], sides[1])
        records = np.concatenate([_by_draw(dataset.records), _by_draw(reference.records)])
        first = np.arange(len(records)) < len(dataset.records)
        starts = np.append(True, (records["draw"][1:] != records["draw"][:-1]) | (first[1:] != first[:-1]))
        firsts = [np.flatnonzero(starts & side) for side in (first, ~first)]  # one row of each draw
        vectors = records["vector"].astype(np.float64)
        points, random = principal_components(vectors), np.random.default_rng(SEED)
        for at, rows in enumerate(firsts):
            sides[at] = replace(sides[at], beside_nearest=_beside_nearest(records[rows], points[rows]))
        most = _MOST_RATIO * min(map(len, firsts))
        chosen = random.permutation(np.concatenate([rows[:most] for rows in firsts]))
        in_set = first[chosen]
        coverage, uncovered, pairs = neighbourhoods(points[chosen], in_set, random)
        least_covered = chosen[_least_covered(points[chosen], in_set, uncovered)]
        return Discrimination(
            sides[0],
            sides[1],
            tuple(run_trials(vectors, points, first, np.cumsum(starts) - 1, max_accuracy, random)),
            coverage,
            (_equal_pairs(dataset.records, reference.records), *pairs),
            _projection(points, chosen, in_set, uncovered),
            tuple(RowPlace(int(each["file"]), int(each["row"])) for each in records[least_covered]),
        )


def _by_draw(records: Records) -> Records:
    """The draws in a random order that their vectors alone decide, whatever their numbers and places in the files."""
    draws = np.unique(records["draw"], return_inverse=True)[1]
    contents = np.zeros(len(records), np.uint64)
    np.add.at(contents, draws, hash_of([records["content"]]))
    within = hash_of([records["content"], contents[draws]])
    return records[np.lexsort((within, draws, contents[draws]))]


def _side(table: FeatureRows) -> FeatureSide:
    sizes = np.unique(table.records["draw"], return_counts=True)[1]
    return FeatureSide(table.rows, table.missing, table.length, len(table.records), len(sizes), int(sizes @ sizes))


def _beside_nearest(records: Records, points: Floats) -> int:
    """The draws whose nearest draw is the next or the previous one in the files."""
    in_order = points[np.lexsort((records["row"], records["file"])), :_LEADING]
    places = np.arange(len(points))
    return int(np.count_nonzero(np.abs(nearest(in_order, in_order, 1, places)[0][:, 0] - places) == 1))


def _equal_pairs(one: Records, other: Records) -> Pairs:
    """The vectors that exactly two draws hold. One that recurs widely, such as a black frame's, is no sign."""
    holders = [_once_per_draw(one), _once_per_draw(other)]
    vectors, counts = np.unique(np.concatenate(holders), return_counts=True)
    twice = vectors[counts == 2]
    between = int(np.count_nonzero(np.isin(twice, holders[0]) & np.isin(twice, holders[1])))
    return Pairs("equal", between, len(twice) - between, (len(holders[0]), len(holders[1])))


def _once_per_draw(records: Records) -> NDArray[np.uint64]:
    """The vectors' hashes. Without groups every row counts; with groups, equal vectors of one group count once."""
    if np.array_equal(records["content"], records["draw"]):
        return records["content"]
    return np.unique(np.stack([records["content"], records["draw"]], axis=1), axis=0)[:, 0]


def _least_covered(points: Floats, in_set: Flags, uncovered: Flags) -> Positions:
    """The uncovered draws of the reference first, and of each sort those that lie furthest from the set."""
    places = np.flatnonzero(~in_set)
    distances = nearest(points[places, :_LEADING], points[in_set, :_LEADING], 1)[1][:, 0]
    return places[np.lexsort((-distances, ~uncovered[places]))[:_LISTED_ROWS]]


def _projection(points: Floats, chosen: Positions, in_set: Flags, uncovered: Flags) -> Projection:
    variances = np.append(points.var(axis=0), 0)
    plane = np.column_stack([points[chosen, :2], np.zeros(len(chosen))])[:, :2]
    low, high = plane.min(axis=0), plane.max(axis=0)
    scaled = np.rint((plane - low) / np.maximum(high - low, 1) * Projection.STEPS).astype(np.int64)
    most = min(_DRAWN_POINTS, int(in_set.sum()), int((~in_set).sum()))
    dataset, reference = np.flatnonzero(in_set)[:most], np.flatnonzero(~in_set)[:most]
    first, second = (round(100 * each / max(variances.sum(), 1)) for each in variances[:2])
    return Projection(
        (first, second),
        scaled[dataset].ravel(),
        scaled[reference[~uncovered[reference]]].ravel(),
        scaled[reference[uncovered[reference]]].ravel(),
    )
