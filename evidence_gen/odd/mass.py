"""A target's probability mass per atom (method, "Targets"), as declared or reshaped by the exclusions.

A reshaped target is the marginal of the product of the targets over what the exclusions leave. That integral is a sum
over a grid of nodes. Ranges and categories are exact, but for the density being taken as even within an atom. Linear
inequalities and expressions use the midpoint rule. Where a target is `rounded`, a value is removed if it lies in an
exclusion before rounding or after it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.odd.axis import FINE, Axis
from evidence_gen.odd.regions import Region
from evidence_gen.project import families
from evidence_gen.project.model import Parameter, Target

_MOST_TURNS = 50  # how often a target is wrapped around a circle, in each direction
_GRID = 4_000_000  # nodes in all
_FEWEST = 8  # nodes along a parameter of a linear inequality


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
    turns = np.arange(-_MOST_TURNS, _MOST_TURNS + 2)
    carrying = np.flatnonzero(masses(axis.extent[0] + turns * axis.period) > 1e-18)
    return range(turns[carrying[0]] - 1, turns[carrying[-1]] + 2) if len(carrying) else [0]


@dataclass(frozen=True)
class _Nodes:
    """An axis in pieces, each of which has a mass, lies in one atom and is judged at one node."""

    values: Floats
    node_of: Counts
    atom_of: Counts
    mass: Floats

    @property
    def probability(self) -> Floats:
        return np.bincount(self.node_of, self.mass) / float(self.mass.sum())


def linked(name: str, regions: Sequence[Region]) -> tuple[list[str], list[Region]]:
    """The parameters that exclusions tie to this one, directly or through others, and those exclusions."""
    names = [name]
    for known in names:  # grows as it is walked
        tied = (other for region in regions if known in region.names for other in region.names)
        names += [other for other in dict.fromkeys(tied) if other not in names]
    return names, [region for region in regions if region.names and region.names[0] in names]


def reshaped_mass(name: str, axes: Mapping[str, Axis], masses: Mapping[str, Floats], every: Sequence[Region]) -> Floats:
    """Mass per atom, not yet normalised. Raises ValueError if the grid would be too large."""
    names, regions = linked(name, every)
    if not regions:
        return masses[name]
    if further := [column for region in regions for column in region.further_columns]:
        raise ValueError(f"an exclusion rests on '{further[0]}', which is no parameter and so has no target")
    uneven = {other for region in regions for other in (*region.exclusion.linear, *region.named_by_when)}
    sloped = [other for other in names if other in uneven and not axes[other].parameter.categories]
    counts = {other: axes[other].size if other in uneven and other not in sloped else 1 for other in names}
    nodes = {other: _nodes(axes[other], masses[other], regions, count) for other, count in counts.items()}
    room = _GRID / math.prod(len(node.values) for other, node in nodes.items() if other not in sloped)
    for other in sloped:  # the reshaped parameter is first, and gets at least five nodes a bin
        share = room ** (1 / (len(sloped) - sloped.index(other)))
        count = max(int(share), 5 * len(axes[name].bins) if other == name else _FEWEST)
        nodes[other] = _nodes(axes[other], masses[other], regions, count)
        room /= len(nodes[other].values)
    if room < 0.25:
        raise ValueError(f"its exclusions tie {len(names)} parameters together, too many to integrate over")
    kept = _kept({other: node.values for other, node in nodes.items()}, regions)
    if any(axes[other].is_rounded for other in names):
        kept &= _kept({other: _recorded(axes[other], node.values) for other, node in nodes.items()}, regions)
    share_kept = kept * 1.0
    for other in reversed(names[1:]):  # sums over every axis but the first, which is the reshaped parameter's
        share_kept = (share_kept * nodes[other].probability).sum(axis=-1)
    own = nodes[name]
    return np.bincount(own.atom_of, own.mass * share_kept[own.node_of], axes[name].size).astype(np.float64)


def _kept(values: Mapping[str, Floats], regions: Sequence[Region]) -> Flags:
    """Which combinations of these values lie in no exclusion."""
    points = dict(zip(values, np.ix_(*values.values()), strict=True))
    nowhere = np.zeros([len(each) for each in values.values()], bool)
    return ~reduce(np.logical_or, [region.holds(points) for region in regions], nowhere)


def _recorded(axis: Axis, values: Floats) -> Floats:
    if axis.grid and axis.is_rounded:
        return axis.grid.values(np.rint(values / float(axis.grid.step)))
    return values


def _stretch(values: Floats, spans: Floats) -> Counts:
    """How many ends of spans lie before each value."""
    return np.searchsorted(np.sort(spans[:, 0]), values, "right") + np.searchsorted(np.sort(spans[:, 1]), values)


def _nodes(axis: Axis, mass: Floats, regions: Sequence[Region], count: int) -> _Nodes:
    """About `count` nodes, and a new one wherever an exclusion has a bound."""
    spans = np.array([span for region in regions for span in region.spans.get(axis.name, [])]).reshape(-1, 2)
    values, atom_of, share = _pieces(axis, spans)
    labels = _stretch(values, spans) + np.arange(len(values)) * count // len(values)
    if axis.is_rounded:
        labels += _stretch(_recorded(axis, values), spans)
        if axis.size <= count:  # there is room for every node to round to one grid point
            labels += atom_of
    _, first, node_of, size = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    middles = (values[first] + values[first + size - 1]) / 2
    return _Nodes(middles, node_of, atom_of, mass[atom_of] * share)


def _pieces(axis: Axis, spans: Floats) -> tuple[Floats, Counts, Floats]:
    """The atoms, split at the spans' ends: each piece's middle, its atom, and its share of that atom."""
    if not axis.ordered:
        return axis.cuts[:-1], np.arange(axis.size), np.ones(axis.size)
    if axis.grid is None:
        return _split(axis.extent, spans)
    # Measure in steps, where a closed span ends half a step beyond its last point.
    step = float(axis.grid.step)
    ends = np.column_stack([np.ceil(spans[:, 0] / step - 1e-9), np.floor(spans[:, 1] / step + 1e-9) + 1]) - 0.5
    if axis.is_rounded:
        fine = np.linspace(axis.extent[0], axis.extent[-1], FINE + 1)
        return _split(axis.extent, np.concatenate([spans.ravel(), ends.ravel() * step, fine]))
    middles, atom_of, share = _split(np.rint(axis.cuts / step) - 0.5, ends)
    return axis.grid.values(middles), atom_of, share


def _split(extent: Floats, at: Floats) -> tuple[Floats, Counts, Floats]:
    edges = np.union1d(extent, np.clip(at, extent[0], extent[-1]))
    middles = (edges[:-1] + edges[1:]) / 2
    atom_of = np.searchsorted(extent, edges[:-1], "right") - 1
    return middles, atom_of, np.diff(edges) / np.diff(extent)[atom_of]
