"""Points that the ODD allows, found by sampling: one candidate for each way in which the checks tell points apart."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.common.wording import listing
from evidence_gen.errors import Problem
from evidence_gen.expressions.tree import walk
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.odd.domain import category_places
from evidence_gen.planning.demand import Demand
from evidence_gen.planning.shortfall import NoPlanError, Shortfall
from evidence_gen.planning.sources import HeldRange, Points, SourceColumn, Sources, Variable

ELSEWHERE = -1  # the piece of a point that belongs to another case
_MARGIN = 1e-4  # of an interval's width, kept clear at either end
_LAST_DIGIT = 1e-5  # of the narrowest bin
_DIGITS = 7  # of a source column
_SOME_YEAR = HeldRange(1_767_225_600, 1_798_761_599, whole=True)  # 2026, in which times lie unless more is needed
_AT_RANDOM = 30_000
_PER_PIECE = 10  # the least that are drawn at random
_ROUNDS, _PER_ROUND = 10, 6_000  # of the search for rare points
_SOUGHT = 0.03  # the weight of a point that only the search found, against one that was met at random
# How far from its candidate a point may lie, at each attempt to keep its marks. If all fail, it is the candidate.
_REACHES = (1.0,) * 12 + tuple(0.6**step for step in range(1, 51))


class PointSampler:
    """Draws the values of one free variable."""

    def __init__(self, variable: Variable, sources: Sources, demands: Mapping[str, Demand]) -> None:
        self.variable, self.held = variable, sources.held.get(variable)
        trees = [tree for tree in sources.trees if variable in sources.behind(tree)]
        self.named = np.array([each.value for each in walk(trees) if each.op == "constant" and each.kind != "text"])
        self.axis, self.choices = None, 0  # the number of categories, texts or truth values, if it is no number
        if isinstance(variable, SourceColumn):
            self.held = _SOME_YEAR if variable.kind == "time" else self.held
            self.choices = 2 if variable.kind == "truth" else len(variable.texts)
            self.landmarks = np.unique([0, *self.named, *(self.named - 1), *(self.named + 1)])
            return
        self.axis = axis = sources.domain.axes[variable]
        self.choices = 0 if axis.ordered else axis.size
        self.demands = {key: each for key, each in demands.items() if each.axis.name == variable}
        edges = [each.axis.extent[each.pieces.starts] for each in self.demands.values()]
        self.edges = np.unique(np.concatenate([axis.extent[axis.cells.starts], *edges]))
        bounds = [bound for region in sources.regions for span in region.spans.get(variable, []) for bound in span]
        ends = np.unique(np.clip([*self.edges, *bounds, *self.named], self.edges[0], self.edges[-1]))
        beside_ends = (self.between(ends[:-1], ends[1:], place) for place in (0.0, 1.0))
        self.landmarks = np.unique(np.concatenate([self.named, *beside_ends]))

    def between(self, lows: Floats, highs: Floats, places: Floats | float) -> Floats:
        return np.asarray(lows + (highs - lows) * np.clip(places, _MARGIN, 1 - _MARGIN))

    def anywhere(self, size: int, beyond: bool, random: np.random.Generator) -> Floats:
        """A source column stays within what the data holds, unless `beyond` is set or there is no data."""
        if self.choices:
            return random.permutation(np.arange(size) % self.choices).astype(np.float64)
        if self.axis:
            at = random.permutation(np.arange(size) % (len(self.edges) - 1))
            return self.between(self.edges[at], self.edges[at + 1], random.random(size))
        signs = random.choice([-1, 1], size)
        if self.held is None:
            return np.asarray(signs * 10 ** random.uniform(-3, 13, size))  # up to a time in milliseconds
        within = random.uniform(self.held.low, self.held.high, size)
        steps = signs * ((self.held.high - self.held.low) or 1) * 10 ** random.uniform(-2, 2, size)
        return within + steps if beyond else within

    def changed(self, values: Floats, beyond: bool, random: np.random.Generator) -> Floats:
        """By a step of any length, afresh, or to a landmark: a constant, or just beside an edge or a bound."""
        size, last = len(values), len(self.landmarks) - 1
        afresh = self.anywhere(size, beyond, random)
        if self.choices:
            return afresh
        stepped = values + self._scale(values) * 10 ** random.uniform(-4, 0.5, size) * random.uniform(-1, 1, size)
        near = np.clip(np.searchsorted(self.landmarks, values) + random.integers(-2, 2, size), 0, last)
        constant = random.choice(self.named if len(self.named) else self.landmarks, size)
        ways = [stepped, afresh, self.landmarks[near], constant]
        changed = np.choose(random.choice(4, size, p=[0.4, 0.2, 0.2, 0.2]), ways)
        if self.held and not (self.axis or beyond):
            changed = np.where(self.held.excess(changed) > 0, afresh, changed)
        return np.asarray(changed)

    def _scale(self, values: Floats) -> Floats | float:
        """How far it makes sense to move each value."""
        if self.axis:
            return self.axis.period
        if self.held is None:
            return np.abs(values)
        return np.where(self.held.excess(values) > 0, self.held.excess(values), self.held.high - self.held.low)

    def around(self, own: Floats, pieces: Mapping[str, Counts], reach: float, random: np.random.Generator) -> Floats:
        """Values near `own`. A parameter moves towards a value drawn in its piece, or as far the other way."""
        if self.choices:
            return own
        if self.axis is None:
            values = own + self._scale(own) * reach * random.uniform(-0.5, 0.5, len(own))
            if self.held:  # what would leave the data's range is drawn afresh within it
                leaves = (self.held.excess(values) > 0) & (self.held.excess(own) == 0)
                values = np.where(leaves, self.anywhere(len(own), False, random), values)
        else:
            drawn = np.sum([_in_pieces(each, pieces[key], random) for key, each in self.demands.items()], axis=0)
            values = drawn if reach == 1 else own + (drawn - own) * reach * random.choice([-1, 1], len(own))
        # A scenario may hold one variable to a single value, which leaves the others free.
        return values if reach == 1 else np.where(np.isin(own, self.named), own, values)

    def rounded(self, values: Floats) -> Floats:
        """To the resolution, to whole numbers where the data has only those, or to the digits worth printing."""
        axis, whole = self.axis, bool(self.held and self.held.whole)
        if axis and axis.parameter.value is not None:
            return np.full(len(values), axis.parameter.value)
        if self.choices:
            return np.floor(values)
        if axis is None:
            digits = np.maximum(_DIGITS - 1 - np.floor(np.log10(np.maximum(np.abs(values), 1e-12))), 0)
            return np.asarray(np.rint(values) if whole else np.rint(values * 10**digits) / 10**digits)
        if axis.grid:
            return axis.grid.values(np.rint(values / float(axis.grid.step)))
        # Whole numbers would fail the checks if they left a piece, or a hundredth of the range, empty.
        if whole and np.diff(np.ceil(self.edges)).min() >= 1 and np.ptp(self.edges) >= 100:
            return np.rint(values)
        return np.round(values, -math.floor(math.log10(np.diff(axis.bins.edges).min() * _LAST_DIGIT or 1)))


@dataclass(frozen=True)
class Candidates:
    """Points of one linked set. Their *marks* are all that a check can tell of them."""

    sources: Sources
    demands: Mapping[str, Demand]  # of the set's subjects, before any row is planned
    samplers: Sequence[PointSampler]
    points: Points
    marks: Counts  # mark × point: each subject's piece, then each parameter's cell, then 1 or 0 for each scenario
    weights: Floats  # roughly the part of the ODD that each point stands for

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def pieces(self) -> dict[str, Counts]:
        return dict(zip(self.demands, self.marks, strict=False))

    @cached_property
    def cells(self) -> dict[str, Counts]:
        return dict(zip(self.sources.parameters, self.marks[len(self.demands) :], strict=False))

    @cached_property
    def scenarios(self) -> dict[str, Counts]:
        return dict(zip(self.sources.scenarios, self.marks[len(self.demands) + len(self.cells) :], strict=True))

    def cell_of(self, names: Sequence[str]) -> Counts:
        """Each point's cell in the table of these parameters, as one number."""
        return np.asarray(np.ravel_multi_index([self.cells[name] for name in names], self.sources.domain.shape(names)))

    def reached(self, names: Sequence[str]) -> Flags:
        """Which cells of a combination this set's parameters can take, shaped to broadcast over its table."""
        shape = [len(self.sources.domain.axes[name].cells) if name in self.cells else 1 for name in names]
        flags = np.zeros(shape, bool)
        flags[tuple(self.cells.get(name, np.zeros(len(self), np.int64)) for name in names)] = True
        return flags

    def locate(self, values: Sequence[Floats]) -> tuple[Points, Counts, Flags]:
        """From each sampler's values: the points, their marks, and which lie inside the ODD and pass `where`."""
        free = {each.variable: each.rounded(own) for each, own in zip(self.samplers, values, strict=True)}
        points, inside, scenarios = self.sources.complete(free)
        axes = self.sources.domain.axes
        cells = [_intervals(axes[name], axes[name].cells, points[name]) for name in self.sources.parameters]
        for each in cells:
            inside &= each != ELSEWHERE
        pieces = []
        for demand in self.demands.values():
            own, whole, applies = points[demand.axis.name], axes[demand.axis.name], np.array(True)
            if condition := demand.subject.condition:
                given = axes[condition.given]
                applies = _intervals(given, given.bins, points[condition.given]) == condition.index
                if whole.parameter.categories:  # a case numbers its own categories
                    places = np.full(whole.size + 1, np.nan)
                    places[category_places(demand.subject, whole)] = np.arange(demand.axis.size)
                    own = places[np.nan_to_num(own, nan=-1).astype(np.intp)]
            found = _intervals(demand.axis, demand.pieces, own)
            inside &= ~applies | (found != ELSEWHERE)
            pieces.append(np.where(applies, found, ELSEWHERE))
        return points, np.array([*pieces, *cells, *scenarios.values()], np.int64).reshape(-1, len(inside)), inside

    def joined(self, points: Points, marks: Counts, kept: Flags, weight: float) -> "Candidates":
        """With further points. Of those with equal marks the one nearest to the data stays, with all their weight."""
        marks = np.hstack([self.marks, marks[:, kept]])
        points = {each: np.append(self.points.get(each, []), own[kept]) for each, own in points.items()}
        excess = [each.held.excess(points[each.variable]) for each in self.samplers if each.held and not each.axis]
        order = np.lexsort([np.arange(marks.shape[1]), *excess, *marks])
        is_first = np.append(True, np.diff(marks[:, order]).any(axis=0))[: len(order)]
        weights = np.bincount(np.cumsum(is_first) - 1, np.append(self.weights, np.full(kept.sum(), weight))[order])
        points = {each: own[order[is_first]] for each, own in points.items()}
        return replace(self, points=points, marks=marks[:, order[is_first]], weights=np.maximum(weights, _SOUGHT))

    def features(self) -> Iterator[Counts]:
        """What a plan must be able to reach: each mark, and the cell in each required combination."""
        yield from self.marks + 1
        own = (tuple(name for name in names if name in self.cells) for names in self.sources.domain.combinations)
        yield from (self.cell_of(names) for names in dict.fromkeys(own) if len(names) > 1)

    def around(self, chosen: Counts, random: np.random.Generator) -> Points:
        """Random points with the marks of the chosen candidates. Within a piece they follow the target."""
        points = {variable: values[chosen] for variable, values in self.points.items()}
        if not len(self.marks):
            return points
        rows, exact = np.arange(len(chosen)), len(self.demands) + len(self.cells)
        for reach in _REACHES:
            at = chosen[rows]
            pieces = {key: own[at] for key, own in self.pieces.items()}
            values = [each.around(self.points[each.variable][at], pieces, reach, random) for each in self.samplers]
            tried, marks, fits = self.locate(values)
            fits &= (marks[:exact] == self.marks[:exact, at]).all(axis=0) & (marks >= self.marks[:, at]).all(axis=0)
            for variable, numbers in tried.items():
                points[variable][rows[fits]] = numbers[fits]
            if not len(rows := rows[~fits]):
                break
        return points


def _in_pieces(demand: Demand, pieces: Counts, random: np.random.Generator) -> Floats:
    """A value from the target in each piece, clear of its ends. 0 for a point of another case."""
    ends = demand.axis.extent[demand.pieces.starts]
    running = np.append(0, np.cumsum(demand.per_atom(np.ones(len(demand.pieces)))))  # rises by 1 in each piece
    values = np.interp(pieces + random.random(len(pieces)), running, demand.axis.extent)
    return np.where(pieces == ELSEWHERE, 0, values + _MARGIN * (ends[pieces] + ends[pieces + 1] - 2 * values))


def _intervals(axis: Axis, partition: Partition, values: Floats) -> Counts:
    ends = axis.cuts[partition.starts]
    if axis.grid is None and not axis.parameter.circular:
        ends[-1] = np.nextafter(ends[-1], np.inf)  # the last interval is closed
    found = np.searchsorted(ends, values, "right") - 1
    return np.where(found < len(partition), found, ELSEWHERE)


def find_candidates(sources: Sources, shortfall: Shortfall) -> Candidates:
    """For one linked set. Raises `NoPlanError` if no point is found in a bin that needs rows."""
    demands = {key: each for key, each in shortfall.demands.items() if each.axis.name in sources.parameters}
    samplers = [PointSampler(variable, sources, demands) for variable in sources.free]
    marks = np.zeros((len(demands) + len(sources.parameters) + len(sources.scenarios), 0), np.int64)
    empty = Candidates(sources, demands, samplers, {}, marks, np.zeros(0))
    found = _search(empty, shortfall, beyond=False)
    if any(each.held and not each.axis for each in samplers):
        # Source columns leave the data's range only for the pieces, cells and scenarios that cannot be had within it.
        wider = _search(empty, shortfall, beyond=True)
        is_new = np.full(len(wider), not len(found))
        for own, others in zip(wider.features(), found.features(), strict=True):
            is_new |= ~np.isin(own, others)
        found = found.joined(wider.points, wider.marks, is_new, float(np.median(found.weights)) if len(found) else 1)
    _check_bins(found)
    return found


def _search(found: Candidates, shortfall: Shortfall, beyond: bool) -> Candidates:
    """Random points, then rounds of points near the rarest so far and in the lacking cells not yet reached."""
    random, samplers = np.random.default_rng(0), found.samplers  # the size of a plan does not depend on its seed
    size = _PER_PIECE * max((len(each.pieces) for each in found.demands.values()), default=1)
    is_plain = len(samplers) == 1 and not (found.sources.trees or found.sources.regions)
    size = size if is_plain else max(size, _AT_RANDOM)
    found = found.joined(*found.locate([each.anywhere(size, beyond, random) for each in samplers]), 1)
    rounds = 0 if is_plain else _ROUNDS
    for _ in range(rounds):
        values = [each.anywhere(_PER_ROUND, beyond, random) for each in samplers]
        if len(found):
            rarity = sum((1 / np.bincount(each)[each] for each in found.features()), np.full(len(found), 1e-9))
            originals = random.choice(len(found), _PER_ROUND, p=rarity / rarity.sum())
            values = [found.points[each.variable][originals] for each in samplers]
        changes = random.random((len(samplers), _PER_ROUND)) < min(2 / len(samplers), 0.7)
        for at, each in enumerate(samplers):
            values[at] = np.where(changes[at], each.changed(values[at], beyond, random), values[at])
        _aim_at_missing_cells(values, found, shortfall, random)
        found = found.joined(*found.locate(values), 0)
    return found


def _aim_at_missing_cells(
    values: Sequence[Floats], found: Candidates, shortfall: Shortfall, random: np.random.Generator
) -> None:
    """Move half the trial values into such cells, often to a corner, since an exclusion may leave only that."""
    tables = {names: rows for names, rows in shortfall.cells.items() if len(found.cells.keys() & names) > 1}
    missing = {names: np.argwhere((rows > 0) & ~found.reached(names)) for names, rows in tables.items()}
    missing = {names: cells for names, cells in missing.items() if len(cells)}
    for at, (names, cells) in enumerate(missing.items()):
        rows = np.arange(at, _PER_ROUND // 2, len(missing))
        aimed = dict(zip(names, random.choice(cells, len(rows)).T, strict=True))
        for each, own in zip(found.samplers, values, strict=True):
            if each.axis and (cell := aimed.get(each.axis.name)) is not None:
                ends = each.axis.extent[each.axis.cells.starts]
                own[rows] = each.between(ends[cell], ends[cell + 1], random.uniform(-1, 2, len(rows)))


def _check_bins(among: Candidates) -> None:
    rules = "the set's `where`" if among.sources.filters else "the exclusions, cases and expressions"
    remedy = "Widen what rules it out, narrow the range or the categories, or join the bin to a neighbour with `edges`."
    if not len(among):
        names = listing(each if isinstance(each, str) else each.name for each in among.sources.free)
        raise NoPlanError(Problem(f"No value of {names} was found under {rules}.", "Check their bounds."))
    for key, demand in among.demands.items():
        pieces, axis = among.pieces[key], demand.axis
        reached = np.bincount(demand.bin_of_piece[pieces[pieces != ELSEWHERE]], minlength=len(axis.bins)) > 0
        for at in np.flatnonzero(~reached & (demand.floors(0) > demand.counts)).tolist():
            where = axis.span(axis.bins, at, at)
            cause = f"{demand.subject.title} needs rows in the bin {where}, but no point was found there under {rules}."
            raise NoPlanError(Problem(cause, remedy))
