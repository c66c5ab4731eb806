"""Small assessments, through real files and the public API."""

import numpy as np
from support import UNIFORM, write_project

import evidence_gen


def assess(folder, odd, data=None, datasets=None, **top):
    return evidence_gen.assess(write_project(folder, odd, data, datasets, **top), cache=False)


def one(folder, parameter, values, **top):
    """The result of one parameter, x, in one test set."""
    return assess(folder, {"x": parameter}, {"test": {"x": values}}, **top).datasets["test"].parameters["x"]


def target(distribution, **arguments):
    return UNIFORM | {"distribution": distribution, **arguments}


def weighted(weights, **more):
    """The categories 0, 1, 2 … with these weights."""
    return {"categories": list(range(len(weights))), "target": target("weights", weights=list(weights)), **more}


def repeated(counts, spread=False):
    """Shuffled whole numbers, `counts[i]` of them equal to i; with `spread`, evenly spaced from i up to i + 1."""
    values = [at + spread * (np.arange(rows) + 0.5) / max(rows, 1) for at, rows in enumerate(counts)]
    return np.random.default_rng(0).permutation(np.concatenate(values).astype(float if spread else int))


def even(rows, seed=0):
    """Shuffled values that fill [0, 1] perfectly evenly."""
    return np.random.default_rng(seed).permutation((np.arange(rows) + 0.5) / rows)
