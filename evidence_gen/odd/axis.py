"""A parameter's partition, exact to the typed decimals (method, "Bins and rows"), and numbers as it sees them.

Bins, completeness cells and the sweep's partitions are all unions of *atoms*, the finest intervals that any of them
needs. The scan converts, snaps and wraps each value, and places it in one atom. Everything else is a sum over atoms.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import category, listing
from evidence_gen.project.descriptions import span
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Parameter
from evidence_gen.project.model.parameters import Grid

DEFAULT_BINS = 100
FINE = 6000
TURNS = 5  # a value further from its circle suggests a wrong unit: degrees taken for radians reach 57 turns
SWEEP = tuple(count for count in range(2, 1001) if FINE % count == 0)


@dataclass(frozen=True)
class Partition:
    """Consecutive intervals of an axis. Interval i holds the atoms from `starts[i]` up to `starts[i + 1]`."""

    edges: Floats
    starts: Counts

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def of_atom(self) -> Counts:
        """The interval that each atom belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def total(self, per_atom: Floats | Counts | Sequence[int]) -> Floats:
        """Sums per interval. Exact for counts, which stay far below 2⁵³."""
        sums = np.add.reduceat(np.concatenate([per_atom, [0]], dtype=np.float64), self.starts[:-1])
        return np.where(self.starts[1:] > self.starts[:-1], sums, 0)


@dataclass(frozen=True)
class Axis:
    """A parameter with its atoms. Atom i is [cuts[i], cuts[i + 1]), the last one closed.

    On a grid, the cuts are grid points, so that no atom is empty. Category i is the atom [i, i + 1).
    """

    name: str
    parameter: Parameter
    grid: Grid | None
    cuts: Floats
    bins: Partition
    cells: Partition

    @property
    def size(self) -> int:
        return len(self.cuts) - 1

    @property
    def ordered(self) -> bool:
        return self.parameter.kind == "continuous"

    @property
    def period(self) -> float:
        return float(exact(self.parameter.bounds[1]) - exact(self.parameter.bounds[0]))

    def span(self, partition: Partition, first: int, last: int) -> str:
        """The intervals `first` to `last` in words."""
        return span(self.parameter, partition.edges.tolist(), first, last)

    def describe(self, partition: Partition, places: Sequence[int]) -> str:
        """Some categories, or a run of neighbouring intervals, after the parameter's name."""
        if categories := self.parameter.categories:
            return f"{self.name} {listing((category(categories[at]) for at in places), 4, 'or')}"
        return f"{self.name} {self.span(partition, places[0], places[-1])}"

    def equal_parts(self, count: int) -> Partition:
        """The range in `count` equal intervals, for a divisor of `FINE`."""
        return _partition(self.cuts, self.grid, _equal_edges(self.parameter, count))

    @cached_property
    def finest(self) -> Partition:
        """The sweep's `FINE` equal intervals."""
        return self.equal_parts(FINE)

    @cached_property
    def picture(self) -> Partition:
        """The intervals of the two-parameter density."""
        if not self.ordered:
            return self.bins if len(self.bins) <= 100 else _coarsen(self.bins, 100)
        if self.grid and self.grid.size <= 100:
            return _coarsen(Partition(self.extent, np.arange(self.size + 1)), 100)
        return self.equal_parts(100)

    @property
    def is_rounded(self) -> bool:
        """Whether the target describes continuous values, which are then rounded to the grid."""
        return bool(self.grid and self.parameter.target and self.parameter.target.rounded)

    @cached_property
    def extent(self) -> Floats:
        """The stretch of the real line that each atom stands for.

        A grid point stands for half a step either side. If its values were rounded, that stops at the range's ends.
        """
        if self.grid is None:
            return self.cuts
        edges = self.cuts - float(self.grid.step) / 2
        return np.clip(edges, *self.parameter.bounds) if self.is_rounded else edges

    def corners(self, partition: Partition) -> tuple[Floats, Floats]:
        """The lowest and highest value of each interval; on a grid, its first and last point."""
        lows, highs = self.cuts[partition.starts[:-1]], self.cuts[partition.starts[1:]]
        if self.parameter.kind == "categorical":
            return lows, highs - 1
        if self.grid:
            return lows, self.grid.values(np.rint(highs / float(self.grid.step)) - 1)
        return lows, highs


def _equal_edges(parameter: Parameter, count: int) -> tuple[Sequence[int], int]:
    """The edges of equal intervals, as numerators over one denominator."""
    low, high = map(exact, parameter.bounds)
    denominator = math.lcm(low.denominator, high.denominator)
    start, width = int(low * denominator) * count, int((high - low) * denominator)
    return range(start, start + width * count + 1, width), denominator * count


def _typed_edges(edges: Iterable[float]) -> tuple[Sequence[int], int]:
    fractions = [exact(edge) for edge in edges]
    denominator = math.lcm(*(fraction.denominator for fraction in fractions))
    return [int(fraction * denominator) for fraction in fractions], denominator


def _rounded(edges: tuple[Sequence[int], int]) -> Floats:
    numerators, denominator = edges
    return np.array([numerator / denominator for numerator in numerators])  # int / int rounds once


def _cuts(grid: Grid | None, edges: tuple[Sequence[int], int]) -> Floats:
    """Where the intervals start; on a grid, at the first point on or above each edge."""
    if grid is None:
        return _rounded(edges)
    numerators, denominator = edges
    over, under = grid.step.denominator, denominator * grid.step.numerator
    multiples = [-(-numerator * over // under) for numerator in numerators[:-1]]
    return grid.values(np.array([*multiples, grid.last + 1], np.float64))


def _partition(cuts: Floats, grid: Grid | None, edges: tuple[Sequence[int], int]) -> Partition:
    return Partition(_rounded(edges), np.searchsorted(cuts, _cuts(grid, edges)))


def _coarsen(partition: Partition, most: int) -> Partition:
    keep = np.unique(np.linspace(0, len(partition), min(most, len(partition)) + 1).round().astype(np.int64))
    return Partition(partition.edges[keep], partition.starts[keep])


def make_axis(name: str, parameter: Parameter, default_cells: int) -> Axis:
    """Cut a parameter as the ODD says, never as the data lies."""
    if parameter.kind != "continuous":
        count = len(parameter.categories) if parameter.categories else 1
        cuts = np.arange(count + 1.0) if parameter.categories else np.array(parameter.bounds)
        whole = Partition(cuts, np.arange(count + 1))
        return Axis(name, parameter, None, cuts, whole, whole)
    grid = Grid.of(parameter)
    if parameter.edges:
        bins = _typed_edges(parameter.edges)
        cells = _equal_edges(parameter, parameter.cells) if parameter.cells else bins
    else:
        count = parameter.bins or min(DEFAULT_BINS, grid.size if grid else DEFAULT_BINS)
        bins = _equal_edges(parameter, count)
        cells = _equal_edges(parameter, parameter.cells or min(default_cells, count))
    every = np.sort(np.concatenate([_cuts(grid, edges) for edges in (bins, cells, _equal_edges(parameter, FINE))]))
    cuts = every[np.append(True, np.diff(every) > 0)]
    return Axis(name, parameter, grid, cuts, _partition(cuts, grid, bins), _partition(cuts, grid, cells))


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
