"""The classifier two-sample test (Lopez-Paz and Oquab, 2017), and the altered data that shows its power.

See docs/method.md, "The discriminator". Only counts leave this module.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import RidgeClassifier

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.stats.accuracy import SPLITS, Control, Hits, Trial

_GRID = 2**20  # steps in the vectors' root-mean-square distance from their mean
_LEAST_VARIANCE = 1e-7  # of the mean variance, for a component to be kept
_SCALES = 8  # the most that a column's deviation may be above or below the median one
_PRODUCTS = 5  # leading components, whose products the trees see
_LEVELS = 16  # quantiles of each feature, between which the trees may cut
_NARROWING = 0.8  # of the way to the limit, since trees learn other differences less well than this one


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


def run_trials(
    vectors: Floats, components: Floats, first: Flags, draws: Positions, accuracy: float, random: np.random.Generator
) -> Iterator[Trial]:
    """`first` marks the rows of one sample, and `draws` numbers the draws of both from 0.

    Each classifier is also tried on altered data: the training draws are dealt out afresh, and one side's rows are
    weighted so that a perfect classifier would reach `accuracy` at most.
    """
    whitened = components / (components.std(axis=0) + 1)
    radii = np.linalg.norm(whitened, axis=1)
    leading = whitened[:, :_PRODUCTS]
    one, other = np.triu_indices(leading.shape[1], 1)
    # Trees cut along one feature at a time, so they get the numbers as recorded, and turned, and combined.
    columns = [*vectors.T, *whitened.T, *(leading[:, one] * leading[:, other]).T, radii]
    levels = np.column_stack([np.floor(_LEVELS * _quantiles(column)) for column in columns])
    narrowed = np.exp(-2 * _NARROWING * ndtri(accuracy) * ndtri(_quantiles(radii)))  # shifts the radius's normal score
    sides = [np.unique(draws[side]) for side in (first, ~first)]
    for kind, features in (("linear", whitened), ("boosted", levels)):
        hits, controls = [], []
        for _ in range(SPLITS):
            halves = [random.permutation(side)[: len(side) // 2] for side in sides]
            training = np.isin(draws, np.concatenate(halves))
            right = _classify(kind, features, training, first, np.ones(len(first))) == first
            hits.append([_hits(right[side], draws[side]) for side in (first & ~training, ~first & ~training)])
            altered = np.isin(draws, random.permutation(np.concatenate(halves))[: len(halves[0])])
            weights = _cut(whitened, accuracy, random) if kind == "linear" else narrowed / narrowed.mean()
            says = _classify(kind, features, training, altered, np.where(altered, weights, 1))[~training]
            weights = weights[~training]
            controls.append(np.array([weights.sum(), weights @ says, len(says), (~says).sum()]))
        own, reference = np.sum(hits, axis=0).tolist()
        yield Trial(kind, Hits(*own), Hits(*reference), Control(*map(round, np.sum(controls, axis=0))))


def _quantiles(values: Floats) -> Floats:
    quantiles: Floats = (rankdata(values) - 0.5) / len(values)
    return quantiles


def _cut(whitened: Floats, accuracy: float, random: np.random.Generator) -> Floats:
    """Weights that cut one end off, in a random direction."""
    along = whitened @ random.normal(size=whitened.shape[1])
    return np.where(along <= np.quantile(along, 2 - 2 * accuracy), 1.0, 0.0)


def _classify(kind: str, features: Floats, training: Flags, labels: Flags, weights: Floats) -> Flags:
    """The label that the classifier gives each row, once it has seen the training rows."""
    labels, weights = labels[training], weights[training]
    totals = np.bincount(labels, weights, minlength=2)
    if not totals.all():  # the cut has left nothing to learn from
        return np.zeros(len(features), np.bool_)
    if kind == "linear":
        model = RidgeClassifier(alpha=len(labels))
    else:
        model = HistGradientBoostingClassifier(
            max_iter=12, max_depth=2, min_samples_leaf=max(len(labels) // 20, 2), early_stopping=False, random_state=0
        )
    balanced = weights * len(labels) / 2 / totals[labels.astype(np.intp)]
    says: Flags = model.fit(features[training], labels, sample_weight=balanced).predict(features)
    return says


def _hits(right: Flags, draws: Positions) -> list[int]:
    """The fields of `Hits`."""
    rows, hits = np.bincount(draws), np.bincount(draws[right], minlength=draws.max() + 1)
    return [int(total) for total in (rows.sum(), hits.sum(), rows @ rows, rows @ hits, hits @ hits)]
