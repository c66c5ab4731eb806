"""Numbers as the ODD sees them: converted to its unit, snapped to its grid and wrapped onto its circle."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.odd.axis import TURNS, Axis
from evidence_gen.project.grid import Grid


@dataclass(frozen=True)
class Values:
    """NaN is missing. A category is its position in the list, and an unknown one is infinite."""

    numbers: Floats
    off_grid: int = 0
    unknown: dict[str, int] = field(default_factory=dict)
    far_wrapped: int = 0  # values more than `TURNS` turns away from a circular range


@dataclass(frozen=True)
class Conversion:
    """value = (cell + offset) × scale + shift"""

    offset: float = 0.0
    scale: float = 1.0
    shift: float = 0.0


def _reach(axis: Axis) -> float:
    return float(max(abs(axis.cuts[0]), abs(axis.cuts[-1])))


def converted(cells: Floats, axis: Axis, conversion: Conversion) -> Floats:
    """In the parameter's unit."""
    if conversion == Conversion():
        return cells
    values = (cells + conversion.offset) * conversion.scale + conversion.shift
    return _denoised(values, _reach(axis) + abs(conversion.offset * conversion.scale) + abs(conversion.shift))


def number_values(cells: Floats, axis: Axis, conversion: Conversion) -> Values:
    cells, reach = converted(cells, axis, conversion), _reach(axis)
    if not axis.parameter.circular:
        return _snapped(cells, axis.grid, False) if axis.grid else Values(cells)
    low, high = axis.parameter.bounds
    far_wrapped = int(np.count_nonzero((cells < low - TURNS * axis.period) | (cells > high + TURNS * axis.period)))
    values = _snapped(cells, axis.grid, True) if axis.grid else Values(_wrapped(cells, axis, reach))
    return replace(values, far_wrapped=far_wrapped)


def _denoised(values: Floats, reach: float) -> Floats:
    """Rounded to 14 digits of `reach`, so that 82.4 − 90 is the edge −7.6 and not its neighbour."""
    scale = 10.0 ** (13 - math.floor(math.log10(reach or 1)))
    return np.where(np.abs(values) <= 10 * reach, np.rint(values * scale) / scale, values)


def _wrapped(values: Floats, axis: Axis, reach: float) -> Floats:
    low, high = axis.parameter.bounds
    beyond = np.flatnonzero((values < low) | (values >= high))
    beyond = beyond[np.isfinite(values[beyond])]
    if not len(beyond):
        return values
    turned = _denoised(low + np.mod(values[beyond] - low, axis.period), reach + axis.period)
    values = values.copy()
    values[beyond] = np.where((turned >= high) | (turned < low), low, turned)
    return values


def _snapped(values: Floats, grid: Grid, circular: bool) -> Values:
    """The nearest multiple of the step. A tie in decimal, such as 0.35 for 0.1, goes to the even one."""
    steps = values / float(grid.step)
    multiples = np.rint(steps)
    far = np.flatnonzero(np.abs(steps - multiples) > 0.25)
    halves = np.floor(steps[far]) + 0.5
    multiples[far] = np.where(grid.values(halves) == values[far], np.rint(halves), multiples[far])
    if circular:
        beyond = np.flatnonzero(((multiples < grid.first) | (multiples > grid.last)) & np.isfinite(multiples))
        multiples[beyond] = grid.first + np.mod(multiples[beyond] - grid.first, grid.size)
    return Values(grid.values(multiples), len(far))
