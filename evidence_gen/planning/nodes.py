"""The few values that stand for a parameter while a plan is designed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.odd.regions import Region
from evidence_gen.planning.within_bins import divided

MARGIN = 1e-4  # of an interval's width, kept clear at either end
_LAST_DIGIT = 1e-5  # of the narrowest bin


@dataclass(frozen=True)
class Nodes:
    """Rising values, at least one for each stretch between the edges of bins, cells and exclusions.

    Nodes that no exclusion tells apart are of one *kind*, which is named by the first of them.
    """

    axis: Axis
    values: Floats
    atoms: Counts
    kinds: Counts

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def bins(self) -> Counts:
        return self.axis.bins.of_atom[self.atoms]

    @cached_property
    def cells(self) -> Counts:
        return self.axis.cells.of_atom[self.atoms]

    @cached_property
    def cell_kinds(self) -> Counts:
        """The kinds, divided by cell."""
        return _first_alike(self.kinds * len(self.axis.cells) + self.cells)

    def per_bin(self, per_node: Counts | Floats) -> Floats:
        return np.bincount(self.bins, per_node, len(self.axis.bins)).astype(np.float64)


def make_nodes(axis: Axis, every: Sequence[Region]) -> Nodes:
    if axis.parameter.value is not None:
        return Nodes(axis, np.array([axis.parameter.value]), np.zeros(1, np.int64), np.zeros(1, np.int64))
    regions = [region for region in every if axis.name in region.names]
    spans = np.array([span for region in regions for span in region.spans.get(axis.name, [])]).reshape(-1, 2)
    places = _places(axis.name, regions)
    values = _between(axis, spans, places) if axis.ordered and not axis.grid else _on_steps(axis, spans, places)
    if places == (0.5,):
        inside = (values[:, None] >= spans[:, 0]) & (values[:, None] <= spans[:, 1])
        kinds = _first_alike(row_groups(np.packbits(inside, axis=1))[1])
    else:
        kinds = np.arange(len(values))
    return Nodes(axis, values, _atoms_of(axis, values), kinds)


def pieces(axis: Axis) -> Partition:
    """The intervals that lie in one bin and in one cell."""
    return divided(axis, axis.bins, axis.cells)


def _atoms_of(axis: Axis, values: Floats) -> Counts:
    return np.clip(np.searchsorted(axis.cuts, values, "right") - 1, 0, axis.size - 1)


def rounded(axis: Axis, values: Floats) -> Floats:
    """To the resolution, or to as many digits as are worth printing."""
    if axis.grid:
        return axis.grid.values(np.rint(values / float(axis.grid.step)))
    if not axis.ordered:
        return np.rint(values)
    return np.round(values, -math.floor(math.log10(np.diff(axis.bins.edges).min() * _LAST_DIGIT or 1)))


def distinct(numbers: Counts) -> Counts:
    """The sorted values of small whole numbers, without the import that a first `np.unique` costs."""
    return np.flatnonzero(np.bincount(numbers))


def row_groups(table: np.ndarray) -> tuple[Counts, Counts]:
    """The first of each set of equal rows, and the set that each row is in."""
    order = np.lexsort(table.T) if table.shape[1] else np.arange(len(table))
    starts_group = np.append(True, (table[order[1:]] != table[order[:-1]]).any(axis=1))
    groups = np.empty(len(table), np.int64)
    groups[order] = np.cumsum(starts_group) - 1
    return order[starts_group], groups


def _first_alike(keys: Counts) -> Counts:
    firsts, groups = row_groups(keys[:, None])
    return firsts[groups]


def _places(name: str, regions: Sequence[Region]) -> tuple[float, ...]:
    """Where in a stretch the nodes lie, from 0 to 1: at the end that is farthest from the linear exclusions."""
    ends = {
        float(sign * exclusion.linear[name] < 0)
        for exclusion in (region.exclusion for region in regions if name in region.exclusion.linear)
        for bound, sign in ((exclusion.at_least, 1), (exclusion.at_most, -1))
        if bound is not None
    }
    if len(ends) == 2 or any(name in region.named_by_when for region in regions):
        return (0.0, 0.5, 1.0)
    return tuple(ends) or (0.5,)


def _stretches(edges: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """The intervals between the edges, split at the bounds, as columns of their lower and upper ends."""
    ends = np.sort(np.concatenate([edges, np.clip(bounds, edges[0], edges[-1])]))
    wide = np.flatnonzero(np.diff(ends))
    return ends[wide, None], ends[wide + 1, None]


def _between(axis: Axis, spans: Floats, places: Sequence[float]) -> Floats:
    lows, highs = _stretches(pieces(axis).edges, spans.ravel())
    values = lows + (highs - lows) * np.clip(places, MARGIN, 1 - MARGIN)
    short = rounded(axis, values)
    values = np.where((lows < short) & (short < highs), short, values)
    return np.where(values < highs, values, lows).ravel()


def _on_steps(axis: Axis, spans: Floats, places: Sequence[float]) -> Floats:
    """Grid points and categories, counted in whole steps."""
    step = float(axis.grid.step) if axis.grid else 1.0
    bounds = np.concatenate([np.ceil(spans[:, 0] / step - 1e-9), np.floor(spans[:, 1] / step + 1e-9) + 1])
    lows, highs = _stretches(np.rint(pieces(axis).edges / step), bounds)
    steps = np.rint(lows + (highs - 1 - lows) * np.array(places)).ravel()
    return rounded(axis, steps[np.append(True, np.diff(steps) > 0)] * step)
