"""The step in which values are recorded, where the ODD declares none, and the target as such values would show it."""

from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis

_STRAYS = 0.05  # of the rows may lie between the steps, and a value with this share of the usual rows is ignored
_FEWEST_STEPS = 20  # in the range. With fewer, it matters too much whether values were rounded or cut off


@dataclass(frozen=True)
class Steps:
    size: float
    is_coarse: bool
    are_multiples: bool  # of the size, as `resolution` would make them
    home: Counts  # for each atom, the atom in which its values are recorded

    def recorded(self, mass: Floats) -> Floats:
        return np.bincount(self.home, mass, len(mass)).astype(np.float64)


def find_steps(axis: Axis, atoms: Counts | Floats) -> Steps | None:
    """The evenly spaced values that nearly all rows lie on, if they are further apart than any declared resolution."""
    filled = np.flatnonzero(atoms > _STRAYS * (atoms**2.0).sum() / max(atoms.sum(), 1))
    if not axis.ordered or len(filled) < 5 or atoms.sum() < 3 * len(filled):
        return None
    middles, width = (axis.extent[:-1] + axis.extent[1:]) / 2, np.diff(axis.extent)[filled].max()
    spacings = np.diff(middles[filled])
    single = spacings[spacings < spacings.min() * 1.5 + width * (spacings.min() > 2.5 * width)].mean()
    multiples = np.append(0, np.cumsum(np.rint(spacings / single)))
    step, start = np.polyfit(multiples, middles[filled], 1)
    if step < 1.9 * width or np.abs(start + step * multiples - middles[filled]).max() > width:
        return None
    nearest = np.rint((middles - start) / step)
    home = np.clip(np.searchsorted(axis.extent, start + step * nearest) - 1, 0, axis.size - 1)
    # A value may lie right on an edge, so where it was seen, its rows tell on which side.
    seen = np.searchsorted(multiples, nearest).clip(max=len(filled) - 1)
    home = np.where(multiples[seen] == nearest, filled[seen], home)
    if atoms[home != np.arange(axis.size)].sum() > _STRAYS * atoms.sum():
        return None
    size = float(f"{step:.3g}")
    are_multiples = np.abs(np.rint(middles[filled] / size) * size - middles[filled]).max() <= width
    return Steps(size, bool(axis.period < (_FEWEST_STEPS - 0.1) * step), bool(are_multiples), home)
