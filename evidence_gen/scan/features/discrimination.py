"""Runs the discriminator on the sampled features of two tables, and keeps its counts (method, "The discriminator")."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.scan.features import Discrimination, FeatureSide, Projection, RowPlace
from evidence_gen.scan.features.sample import FeatureRows, Records
from evidence_gen.stats.accuracy import Pairs
from evidence_gen.stats.coverage import nearest, nearest_others, neighbourhoods
from evidence_gen.stats.discriminator import Pooled, principal_components, run_trials

SEED = 0
FEWEST_DRAWS = 20  # on either side, for anything to be tried
_MOST_RATIO = 4  # of one side's draws to the other's, in the search for neighbours
_LEADING = 48  # components, in which a draw's nearest is sought
_DRAWN_POINTS = 400
_LISTED_ROWS = 6


def discriminate(dataset: FeatureRows, reference: FeatureRows, max_accuracy: float) -> Discrimination:
    """Both hold vectors of one length, or none."""
    tables = dataset, reference
    firsts = [np.sort(np.unique(table.records["draw"], return_index=True)[1]) for table in tables]
    sides = [_side(table) for table in tables]
    if min(map(len, firsts)) < FEWEST_DRAWS:
        return Discrimination(sides[0], sides[1])
    random = np.random.default_rng(SEED)
    # Large draws tend to come early in the sample, so the draws are shuffled.
    firsts = [random.permutation(each) for each in firsts]
    start = len(dataset.records)
    points = principal_components(np.concatenate([table.records["vector"] for table in tables], dtype=np.float64))
    own = [np.unique(table.records["draw"], return_inverse=True)[1] for table in tables]
    pooled = Pooled(points, np.arange(len(points)) < start, np.concatenate([own[0], own[1] + start]))
    for at, part in enumerate(np.split(points, [start])):
        sides[at] = replace(sides[at], beside_nearest=_beside_nearest(tables[at].records[firsts[at]], part[firsts[at]]))
    most = _MOST_RATIO * min(map(len, firsts))
    chosen = random.permutation(np.concatenate([firsts[0][:most], firsts[1][:most] + start]))
    in_set = chosen < start
    found = neighbourhoods(points[chosen], in_set, random)
    least_covered = chosen[_least_covered(points[chosen], in_set, found.uncovered)] - start
    return Discrimination(
        sides[0],
        sides[1],
        tuple(run_trials(pooled, max_accuracy, random)),
        found.coverage,
        (_equal_pairs(dataset.records, reference.records), *found.pairs),
        _projection(points, chosen, in_set, found.uncovered),
        tuple(RowPlace(int(each["file"]), int(each["row"])) for each in reference.records[least_covered]),
    )


def _side(table: FeatureRows) -> FeatureSide:
    sizes = np.unique(table.records["draw"], return_counts=True)[1]
    return FeatureSide(table.rows, table.missing, table.length, len(table.records), len(sizes), int(sizes @ sizes))


def _beside_nearest(records: Records, points: Floats) -> int:
    """The draws whose nearest draw is the next or the previous one in the files."""
    in_order = points[np.lexsort((records["row"], records["file"])), :_LEADING]
    closest = nearest_others(in_order, 1)[0][:, 0]
    return int(np.count_nonzero(np.abs(closest - np.arange(len(closest))) == 1))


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
    places, among = np.flatnonzero(~in_set), points[in_set, :_LEADING]
    own = points[places, :_LEADING]
    distances = ((own - among[nearest(own, among, 1)[:, 0]]) ** 2).sum(axis=1)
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
