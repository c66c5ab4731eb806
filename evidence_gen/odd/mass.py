"""A target's probability mass per atom (method, "Targets")."""

import math
from collections.abc import Sequence

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.project import families
from evidence_gen.project.model import Parameter, Target

_TURNS = 50  # of a circle, each way, at the most


def is_declared(parameter: Parameter) -> bool:
    """Whether the project file states one distribution for it."""
    target = parameter.target
    return target is not None and not target.given and target.distribution not in ("empirical", "none")


def declared_mass(axis: Axis) -> Floats | None:
    """Mass per atom, not yet normalised. None unless the project file states one distribution for the axis."""
    target = axis.parameter.target
    if target is None or not is_declared(axis.parameter):
        return None
    widths = np.diff(axis.extent)
    if target.distribution == "uniform":
        return widths
    if target.weights:
        return np.asarray(widths * (np.array(target.weights) / axis.bins.total(widths))[axis.bins.of_atom])
    masses = _family(target, axis)
    with np.errstate(all="ignore"):
        return sum((masses(axis.extent + turn * axis.period) for turn in _turns(target, axis, masses)), 0 * widths)


def _family(target: Target, axis: Axis) -> families.Masses:
    if target.distribution == "normal":
        return families.normal_masses(target.mean or 0.0, target.std or 1.0)
    fills_circle = target.distribution in families.PERIODIC and axis.parameter.circular
    scale = {"scale": axis.period / math.tau} if fills_circle else {}
    return families.scipy_masses(target.distribution, scale | target.parameters)


def _turns(target: Target, axis: Axis, masses: families.Masses) -> Sequence[int]:
    """The turns of a circle that carry mass. A periodic family needs no wrapping."""
    if not axis.parameter.circular or target.distribution in families.PERIODIC:
        return [0]
    turns = np.arange(-_TURNS, _TURNS + 2)
    carrying = np.flatnonzero(masses(axis.extent[0] + turns * axis.period) > 1e-18)
    return range(turns[carrying[0]] - 1, turns[carrying[-1]] + 2) if len(carrying) else [0]
