"""A target's probability mass per atom (method, "Targets")."""

import math
from collections.abc import Sequence

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.project import families
from evidence_gen.project.model import Target

_TURNS = 50  # of a circle, each way, at the most


def declared_mass(axis: Axis) -> Floats | None:
    """Mass per atom, not yet normalised. None without a target, or where it comes from reference data."""
    target = axis.parameter.target
    if target is None or target.distribution == "empirical":
        return None
    widths = np.diff(axis.extent)
    if target.distribution == "uniform":
        return widths
    if target.weights:
        return np.asarray(widths * (np.array(target.weights) / axis.bins.total(widths))[axis.bins.of_atom])
    tails = _tails(target, axis)
    with np.errstate(all="ignore"):
        return sum((_between(tails, axis.extent + turn * axis.period) for turn in _turns(axis, tails)), 0 * widths)


def _tails(target: Target, axis: Axis) -> families.Tails:
    if target.distribution == "normal":
        return families.normal_tails(target.mean or 0.0, target.std or 1.0)
    circle = {"scale": axis.period / math.tau} if target.distribution == "vonmises" and axis.parameter.circular else {}
    return families.scipy_tails(target.distribution, circle | target.parameters)


def _between(tails: families.Tails, edges: Floats) -> Floats:
    below, above = tails(edges)
    return np.maximum(np.where(below[:-1] < 0.5, np.diff(below), -np.diff(above)), 0)


def _turns(axis: Axis, tails: families.Tails) -> Sequence[int]:
    """The turns of a circle that carry mass. Von Mises is periodic already."""
    if not axis.parameter.circular or (axis.parameter.target and axis.parameter.target.distribution == "vonmises"):
        return [0]
    turns = np.arange(-_TURNS, _TURNS + 2)
    carrying = np.flatnonzero(_between(tails, axis.extent[0] + turns * axis.period) > 1e-18)
    return range(turns[carrying[0]] - 1, turns[carrying[-1]] + 2) if len(carrying) else [0]
