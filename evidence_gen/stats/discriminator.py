"""Classifiers that try to tell two samples of vectors apart, and the altered data that they are tried on.

See docs/method.md, "The discriminator". Only counts leave this module.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np
from scipy.special import ndtri

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.stats.accuracy import SPLITS, ClassifierKind, Control, Hits, Trial
from evidence_gen.stats.coverage import nearest

_GRID = 2**20  # steps in the vectors' root-mean-square distance from their mean
_LEAST_VARIANCE = 1e-7  # of the mean variance, for a component to be kept
_SCALES = 8  # the most that a column's deviation may be above or below the median one
_PRODUCTS = 5  # leading components, whose products the classifier by spread sees
_VOTING_COMPONENTS = 12
_ROWS_PER_VOTER = 16

Classifier = Callable[[Floats], Flags]
"""Whether it takes each row for one of the first sample."""


def principal_components(vectors: Floats) -> Floats:
    """Each row's coordinates, as whole numbers: distances are then exact, on any number of threads."""
    low, high = np.quantile(vectors, [0.002, 0.998], axis=0, method="nearest")
    centred = np.clip(vectors, 2 * low - high, 2 * high - low)  # so that one wild value cannot hide all else
    centred -= centred.mean(axis=0)
    centred = centred[:, np.ptp(centred, axis=0) > 0]
    if not centred.size:
        return np.zeros((len(vectors), 1))
    deviations = centred.std(axis=0)
    usual = np.quantile(deviations, 0.5, method="lower")
    centred *= np.clip(deviations, usual / _SCALES, usual * _SCALES) / deviations  # nor one column's unit
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    axes = axes[:, variances > _LEAST_VARIANCE * variances.mean()][:, ::-1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    coordinates: Floats = np.rint(centred @ (axes * (_GRID / np.sqrt(variances.sum()))))
    return coordinates


@dataclass(frozen=True)
class Pooled:
    """The rows of both samples."""

    points: Floats  # from `principal_components`
    first: Flags
    draws: Positions  # numbered from 0, each within one sample


def _linear(training: Floats, first: Flags, draws: int) -> Classifier:
    """Fisher's discriminant on principal components. Its ridge grows with their number for each draw."""
    means, variances = (training[first].mean(axis=0), training[~first].mean(axis=0)), training.var(axis=0)
    ridge = np.median(variances) * min(4 * len(variances) / draws, 10) + 1
    weights = (means[0] - means[1]) / (variances + ridge)
    threshold = (means[0] + means[1]) @ weights / 2
    return lambda points: points @ weights > threshold


def _spread_features(points: Floats, scale: Floats) -> Floats:
    """The products of the leading components, and the distance from the centre in ever wider bands of components."""
    whitened = points / scale
    leading = np.tanh(whitened[:, :_PRODUCTS] / 2)
    rows, columns = np.triu_indices(leading.shape[1], 1)
    starts = [0, *(2**power for power in range((points.shape[1] - 1).bit_length()))]
    bands = np.add.reduceat(whitened**2, starts, axis=1)
    return np.hstack([leading[:, rows] * leading[:, columns], np.cbrt(bands)])


def _by_spread(training: Floats, first: Flags, scale: Floats) -> Classifier:
    features = _spread_features(training, scale)
    means = features[first].mean(axis=0), features[~first].mean(axis=0)
    covariance = np.atleast_2d(np.cov(features.T))
    weights = np.linalg.solve(covariance + np.diag(0.1 * covariance.diagonal() + 1e-9), means[0] - means[1])
    threshold = (means[0] + means[1]) @ weights / 2
    return lambda points: _spread_features(points, scale) @ weights > threshold


def _by_neighbours(training: Floats, first: Flags) -> Classifier:
    """The nearest training rows vote, each sample with the same weight in all."""
    voters = max(len(training) // _ROWS_PER_VOTER, 5)

    def classify(points: Floats) -> Flags:
        found = nearest(points[:, :_VOTING_COMPONENTS], training[:, :_VOTING_COMPONENTS], voters)
        votes: Flags = first[found].sum(axis=1) * len(first) > voters * first.sum()
        return votes

    return classify


def _by_component(training: Floats, first: Flags) -> Classifier:
    """One threshold on the component whose values or sizes differ most, however little of the variance it holds."""
    features = np.hstack([training, np.abs(training)])
    differences = (features[first].mean(axis=0) - features[~first].mean(axis=0)) / (features.std(axis=0) + 1)
    best = int(np.abs(differences).argmax())
    by_size, component = divmod(best, training.shape[1])
    sign = np.sign(differences[best])
    values = sign * features[:, best]
    below = [np.searchsorted(np.sort(values[side]), values, "right") / side.sum() for side in (first, ~first)]
    threshold = values[(below[1] - below[0]).argmax()]
    return lambda points: sign * (np.abs(points[:, component]) if by_size else points[:, component]) > threshold


def _hits(right: Flags, draws: Positions) -> list[int]:
    """The fields of `Hits`."""
    rows, hits = np.bincount(draws), np.bincount(draws[right], minlength=draws.max() + 1)
    return [int(total) for total in (rows.sum(), hits.sum(), rows @ rows, rows @ hits, hits @ hits)]


class _Split:
    """Half of each sample's draws are held out."""

    def __init__(self, pooled: Pooled, accuracy: float, random: np.random.Generator) -> None:
        self._pooled, self._accuracy, self._random = pooled, accuracy, random
        sides = [np.unique(pooled.draws[side]) for side in (pooled.first, ~pooled.first)]
        self._trained_on = [random.permutation(side)[: len(side) // 2] for side in sides]
        self._training = np.isin(pooled.draws, np.concatenate(self._trained_on))
        self._scale = pooled.points.std(axis=0) + 1

    def _train(self, kind: ClassifierKind, training: Floats, first: Flags) -> Classifier:
        if kind == "position":
            return _linear(training, first, sum(map(len, self._trained_on)))
        if kind == "spread":
            return _by_spread(training, first, self._scale)
        return _by_component(training, first) if kind == "component" else _by_neighbours(training, first)

    def hits(self, kind: ClassifierKind) -> tuple[list[int], list[int]]:
        points, first, training = self._pooled.points, self._pooled.first, self._training
        says_first = self._train(kind, points[training], first[training])(points[~training])
        is_first, draws = first[~training], self._pooled.draws[~training]
        return _hits(says_first[is_first], draws[is_first]), _hits(~says_first[~is_first], draws[~is_first])

    def control(self, kind: ClassifierKind) -> list[int]:
        """The fields of `Control`. The training draws are divided at random again, and one side is altered."""
        training, held_out = self._pooled.points[self._training], self._pooled.points[~self._training]
        chosen = self._random.permutation(np.concatenate(self._trained_on))[: len(self._trained_on[0])]
        altered = np.isin(self._pooled.draws[self._training], chosen)
        if kind == "spread":
            factor = self._narrowing()
            classify = self._train(kind, training * np.where(altered, factor, 1)[:, np.newaxis], altered)
            on_plain, on_altered = classify(held_out), classify(held_out * factor)
        else:
            remains = self._cut(kind)
            kept = ~altered | remains[self._training]
            if not altered[kept].any():  # nothing is left to learn from, which counts as guessing
                return [2, 1, 2, 1]
            on_plain = self._train(kind, training[kept], altered[kept])(held_out)
            on_altered = on_plain[remains[~self._training]]
        return [len(on_altered), on_altered.sum(), len(on_plain), (~on_plain).sum()]

    def _cut(self, kind: ClassifierKind) -> Flags:
        """The rows that remain once an end is cut off. A perfect classifier then has the given accuracy."""
        points = self._pooled.points
        along = points[:, self._random.integers(points.shape[1]) if kind == "component" else 0]
        if kind == "position":
            along = np.rint(points @ (self._random.choice([-1, 1], len(self._scale)) * _GRID / self._scale))
        remains: Flags = along <= np.quantile(along, 2 - 2 * self._accuracy)
        return remains

    def _narrowing(self) -> float:
        """The factor at which a perfect classifier would have the given accuracy, on normal data."""
        radii = np.linalg.norm(self._pooled.points / self._scale, axis=1)
        return float(np.exp(-2 * ndtri(self._accuracy) * np.log(radii + 1e-3).std()))


def run_trials(pooled: Pooled, accuracy: float, random: np.random.Generator) -> Iterator[Trial]:
    """`accuracy` is the best that any classifier could reach on the altered data."""
    splits = [_Split(pooled, accuracy, random) for _ in range(SPLITS)]
    for kind in get_args(ClassifierKind):
        own, other = np.sum([split.hits(kind) for split in splits], axis=0).tolist()
        control = np.sum([split.control(kind) for split in splits], axis=0).tolist()
        yield Trial(kind, Hits(*own), Hits(*other), Control(*control))
