"""Likely causes of a gap that lie in the project file rather than in the data."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.checks.representativeness.rules import LEAST_BINS
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import quantity
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.odd.mass import declared_mass
from evidence_gen.stats.power import LEAST_EXPECTED, at_least


@dataclass(frozen=True)
class Hint:
    observed: str
    advice: str


def undeclared_grid(axis: Axis, atoms: Counts) -> Hint | None:
    """Whether all rows sit on the multiples of a step that is coarser than the declared one, if there is one."""
    filled = np.flatnonzero(atoms)
    if not axis.ordered or len(filled) < 5 or atoms.sum() < 3 * len(filled):
        return None
    lows, highs = axis.extent[filled], axis.extent[filled + 1]
    width, spacings = (highs - lows).max(), np.diff(lows + highs) / 2
    single = spacings[spacings < spacings.min() * 1.5 + width * (spacings.min() > 2.5 * width)]
    for digits in (1, 2, 3, 4):
        step = float(f"{single.mean():.{digits}g}")
        on_multiples = np.floor(highs / step + 1e-9) >= lows / step - 1e-9
        if step > 1.9 * width and on_multiples.all() and math.isclose(step, single.mean(), rel_tol=0.1):
            return Hint(
                f"The counted values all appear to be multiples of {quantity(step, axis.parameter.unit)}.",
                f"If the values are recorded in such steps, declare `resolution: {step:g}`.",
            )
    return None


def undeclared_rounding(axis: Axis, atoms: Counts) -> Hint | None:
    """Whether the grid's end points hold, beside their neighbours, what rounding within the range would leave them."""
    target = axis.parameter.target
    if axis.grid is None or axis.size < 3 or axis.parameter.circular or target is None or target.rounded:
        return None
    rounded = axis.parameter.model_copy(update={"target": target.model_copy(update={"rounded": True})})
    ends, neighbours = [0, -1], [1, -2]
    masses = declared_mass(axis), declared_mass(replace(axis, parameter=rounded))
    expected = [atoms[neighbours] * mass[ends] / mass[neighbours] for mass in masses if mass is not None and mass.all()]
    if len(expected) < 2:
        return None
    whole, halved = expected
    can_tell = (whole - halved).sum() > 3 * math.sqrt(whole.sum())
    nearer = atoms[ends].sum() < (whole + halved).sum() / 2
    fits = np.abs(atoms[ends] - halved) <= 0.2 * halved + 3 * np.sqrt(halved + 1)
    if not (can_tell and nearer and fits.all()):
        return None
    return Hint(
        "The end points of the range hold too few rows, as they do where continuous values are rounded.",
        "If the values were rounded, set `rounded: true` in the target.",
    )


def unreshaped(axis: Axis, domain: Domain) -> str:
    target = axis.parameter.target
    beside = any(axis.name in region.names for region in domain.regions)
    if not (beside and target and not target.reshape and target.distribution != "empirical"):
        return ""
    return "An exclusion cuts into this parameter. If the target describes it before that cut, set `reshape: true`."


def wider_edges(axis: Axis, target: Floats, rows: float) -> str:
    """Edges that join thin bins until each expects enough rows, drawn from the target alone."""
    thin = ~at_least(rows * target, LEAST_EXPECTED)
    weighted = axis.parameter.target and axis.parameter.target.weights  # which are one per bin
    if not axis.ordered or weighted or not thin.any() or thin.all():
        return ""
    kept, gathered = [0], 0.0
    for at, expected in enumerate((rows * target).tolist(), 1):
        gathered += expected
        if gathered >= LEAST_EXPECTED:
            kept, gathered = [*kept, at], 0.0
    kept[-1] = len(target)
    if not LEAST_BINS < len(kept) <= 201:
        return ""
    edges = ", ".join(repr(edge).removesuffix(".0") for edge in axis.bins.edges[kept].tolist())
    return f"The target's thin bins can be joined, whatever the data in them. In place of `bins`: `edges: [{edges}]`."
