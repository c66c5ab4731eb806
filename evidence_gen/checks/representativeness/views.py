"""The bins on which a fit is judged, and the finer ones that can only refute it (method, "The verdict")."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.project.model import Parameter
from evidence_gen.stats.bounds import Comparison, Sample
from evidence_gen.stats.measures import cramers_v

_FEWEST_BANDS = 5  # a target that lies in fewer is judged on its bins
_STRAYS = 0.05  # of the rows may lie between the steps, and a value with this share of the usual rows is ignored
_FEWEST_STEPS = 20  # in the range. With fewer, it matters too much whether values were rounded or cut off


@dataclass(frozen=True)
class View:
    """A subject's rows and its target on one partition of its range."""

    axis: Axis
    bins: Partition
    comparison: Comparison

    @classmethod
    def of_bins(cls, axis: Axis, sample: Sample, target: ResolvedTarget) -> "View":
        assert target.mass is not None
        return cls(axis, axis.bins, Comparison(sample, axis.bins.total(target.mass), target.reference))

    def joined(self, starts: Counts) -> "View":
        """With neighbouring bins taken together. `starts` holds the first bin of each band."""
        if len(starts) == len(self.bins):
            return self
        old, ends = self.comparison, np.append(starts, len(self.bins))
        reference = old.reference and old.reference.joined(starts)
        comparison = Comparison(old.sample.joined(starts), np.add.reduceat(old.target, starts), reference)
        return View(self.axis, Partition(self.bins.edges[ends], self.bins.starts[ends]), comparison)

    def thickened(self, least_share: float, least_width: float) -> "View":
        """With bins joined until each has this much of the target, and of the range."""
        view = self.joined(gathered(np.diff(self.bins.edges), least_width))
        return view.joined(gathered(view.comparison.target, least_share))

    def within_bins(self, atoms: Counts | Floats, mass: Floats) -> "View | None":
        """The rows in 100 equal parts of the range. Groups are not counted there, so the worst bin stands for all."""
        axis, sample, reference = self.axis, self.comparison.sample, self.comparison.reference
        if not hides_finer_bins(axis):
            return None
        counts, shares = (axis.picture.total(np.where(declared_peaks(axis), 0, each)) for each in (atoms, mass))
        if not (counts.any() and shares.any()):
            return None
        shares /= shares.sum()
        reference = reference and Sample(shares * reference.cautious_rows, reference.cautious_rows)
        return View(axis, axis.picture, Comparison(Sample(counts, sample.cautious_rows), shares, reference))

    @property
    def counts(self) -> Floats:
        return self.comparison.sample.counts

    @property
    def expected(self) -> Floats:
        return self.comparison.target * float(self.counts.sum())

    @property
    def size(self) -> float:
        """The independent rows that a single bin's count may be taken for."""
        return self.comparison.size(self.axis.ordered)

    @property
    def is_own(self) -> bool:
        """Whether these are the parameter's bins, as they are counted and drawn."""
        return self.bins is self.axis.bins

    @property
    def name(self) -> str:
        noun = "categories" if not self.axis.ordered else "bins" if self.is_own else "bands"
        return f"{len(self.bins):,} {noun}"

    @property
    def v(self) -> float:
        return cramers_v(self.counts, self.comparison.target)


def gathered(weights: Floats, least: float) -> Counts:
    """Where runs of neighbours start that each weigh at least this much. What is left over joins the last run."""
    starts, held = [0], 0.0
    for after, weight in enumerate(weights.tolist(), 1):
        held += weight
        if held >= least * (1 - 1e-9):
            starts.append(after)
            held = 0.0
    return np.array(starts[:-1] or [0])


def tenths(shares: Floats) -> Counts:
    """Where ten bands of about equal share start. There are fewer where single bins hold more than a tenth."""
    tenth = np.floor(10 * (np.cumsum(shares) - shares / 2) + 1e-9)  # in which each bin's middle lies
    starts = np.flatnonzero(np.diff(tenth, prepend=-1))
    return starts[gathered(np.add.reduceat(shares, starts), 0.05)]


def has_default_bins(parameter: Parameter) -> bool:
    is_typed = parameter.bins or parameter.edges or (parameter.target and parameter.target.weights)
    return parameter.kind == "continuous" and not is_typed


def judged_starts(axis: Axis, shares: Floats) -> Counts:
    """The first bin of each band that a pass rests on. Bins that the project types are each judged alone."""
    if has_default_bins(axis.parameter) and len(starts := tenths(shares)) >= _FEWEST_BANDS:
        return starts
    return np.arange(len(shares))


def is_stated_per_bin(axis: Axis) -> bool:
    """Weights, or typed edges on reference data, claim nothing of the shape within a bin."""
    target = axis.parameter.target
    return target is not None and bool(target.weights or (target.files and axis.parameter.edges))


def hides_finer_bins(axis: Axis) -> bool:
    """Whether the target claims a shape within typed bins that 100 equal ones would show."""
    if not axis.ordered or is_stated_per_bin(axis):
        return False
    return bool(axis.parameter.edges) or len(axis.bins) < len(axis.picture)


def declared_peaks(axis: Axis) -> Flags:
    """The atoms that hold a value of `peaks`, with those beside them unless there is a grid."""
    values = np.array(axis.parameter.peaks, float)
    if axis.parameter.circular:
        values[values == axis.parameter.bounds[1]] = axis.parameter.bounds[0]
    atoms = np.searchsorted(axis.extent, values, "right") - 1
    flags = np.zeros(axis.size, bool)
    reach = 0 if axis.grid and axis.grid.size == axis.size else 1
    for step in range(-reach, reach + 1):
        flags[np.clip(atoms + step, 0, axis.size - 1)] = True
    return flags


def finer_views(finest: View, judged: View, step: float) -> Iterator[tuple[int, View]]:
    """`finest` in fives, in twos and as it is, each with its number of equal parts.

    Those parts are joined further until each expects a draw, and spans two of the steps that values are recorded in.
    """
    for together in (5, 2, 1):
        starts = np.arange(0, len(finest.bins), together)
        if len(starts) > len(judged.bins) or judged.axis.parameter.edges:
            yield len(starts), finest.joined(starts).thickened(1 / judged.size, 2 * step)


@dataclass(frozen=True)
class Steps:
    """The step in which values are recorded, where the ODD declares none. No bin can be judged more finely."""

    size: float
    is_coarse: bool
    home: Counts  # for each atom, the atom in which its values are recorded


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
    return Steps(float(f"{step:.3g}"), bool(axis.period < (_FEWEST_STEPS - 0.1) * step), home)
