"""Which cells hold no point of the ODD, given the exclusions and the derived parameters.

Each cell starts as one box over the inputs. Interval arithmetic discards the boxes that hold no point, and the rest
are halved. A cell is impossible only once all its boxes are discarded, so in doubt it stays required.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.common.cells import Categories, category_number, cell_key
from evidence_gen.expressions.intervals import ANY_NUMBER, SOME_TEXT, YES, Bounder, Interval, Keys
from evidence_gen.expressions.tree import Node, walk
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.odd.regions import Region

_MARGIN = 1e-9  # of a cell's width, left off each end, so that touching at a boundary does not count
_MOST_HALVINGS = 60
_MOST_BOXES = 20_000
_MOST_CATEGORIES = 100
_MOST_STEPS = 200_000  # how often a part of an expression may be bounded, over all halvings of all combinations

Variable = tuple[str, str]
"""("parameter", name) or ("column", name)."""
Boxes = dict[Variable, Interval]


def _variables(tree: Node, axes: Mapping[str, Axis]) -> Iterator[Variable]:
    for node in walk([tree]):
        if node.op in ("parameter", "derived") and node.value in axes:
            yield "parameter", node.value
        elif node.op in ("column", "provided") and node.kind == "number":
            yield "column", node.value


def _of_region(region: Region) -> list[Variable]:
    named = [("parameter", name) for name in region.names]
    return [*named, *_variables(region.when, region.axes)] if region.when else named


@dataclass(frozen=True, eq=False)
class Constraints:
    """Exclusions and derived parameters that share inputs, directly or through one another."""

    axes: Mapping[str, Axis]
    variables: tuple[Variable, ...]
    regions: tuple[Region, ...]
    derived: Mapping[str, Node]

    @cached_property
    def parameters(self) -> list[str]:
        return [name for sort, name in self.variables if sort == "parameter"]

    @cached_property
    def _nodes(self) -> list[Node]:
        return list(walk([*self.derived.values(), *(region.when for region in self.regions if region.when)]))

    def impossible(self, partitions: Mapping[str, Partition]) -> Flags:
        """The cells that hold no point of the ODD, for partitions of some of the `parameters`.

        All constraints are tried on the whole cells. Only the nearest are searched further, which keeps the boxes few.
        """
        steps = _MOST_STEPS // (2 * math.comb(len(self.parameters), len(partitions)))
        nearest = self._around(list(partitions))
        return self._searched(partitions, min(steps, len(self._nodes))) | nearest._searched(partitions, steps)

    def _around(self, names: Sequence[str]) -> "Constraints":
        """The constraints that rest on nothing but these parameters and their inputs."""
        known: set[Variable] = {("parameter", name) for name in names}
        known.update(
            each for name in names if name in self.derived for each in _variables(self.derived[name], self.axes)
        )
        inputs = {name: set(_variables(tree, self.axes)) - {("parameter", name)} for name, tree in self.derived.items()}
        derived = {name: tree for name, tree in self.derived.items() if inputs[name] <= known}
        known.update(("parameter", name) for name in derived)
        regions = tuple(region for region in self.regions if known.issuperset(_of_region(region)))
        return Constraints(self.axes, tuple(sorted(known)), regions, derived)

    def _searched(self, partitions: Mapping[str, Partition], steps: int) -> Flags:
        """The cells that are shown to be impossible within `steps`. Bounding one part of an expression is a step."""
        shape = [len(partition) for partition in partitions.values()]
        size = math.prod(shape)
        if len(self._nodes) > steps:
            return np.zeros(shape, bool)
        halvings = min(_MOST_HALVINGS, steps // len(self._nodes) - 1) if self._nodes and size <= _MOST_BOXES else 0
        flags = np.zeros(size, bool)
        for start in range(0, size, _MOST_BOXES):
            cells = np.arange(start, min(start + _MOST_BOXES, size))
            places = dict(zip(partitions, np.unravel_index(cells, shape) if shape else (), strict=True))
            boxes = {each: self._start(each, partitions, places, len(cells)) for each in self.variables}
            with np.errstate(all="ignore"):
                flags[cells] = self._search(boxes, len(cells), halvings)
        return flags.reshape(shape)

    def _start(
        self, variable: Variable, partitions: Mapping[str, Partition], places: Mapping[str, Positions], count: int
    ) -> Interval:
        sort, name = variable
        if sort == "column":
            return Interval(np.full(count, -np.inf), np.full(count, np.inf))
        axis = self.axes[name]
        lows, highs = axis.corners(partitions.get(name, axis.bins))
        if name in partitions:
            low, high = lows[places[name]], highs[places[name]]
        else:
            low, high = np.full(count, lows[0]), np.full(count, highs[-1])
        box = Interval(low, np.maximum(low, high))
        return box if name in self.derived else _interior(axis, box)

    def _search(self, boxes: Boxes, count: int, halvings: int) -> Flags:
        free = [each for each in self.variables if each[0] == "column" or each[1] not in self.derived]
        cell_of, possible = np.arange(count), np.zeros(count, bool)
        for turn in range(halvings + 1):
            left = ~self._empty(boxes, len(cell_of))
            middles = {each: self._middle(each, boxes[each]) for each in free}
            centres = boxes | {each: Interval(middle, middle) for each, middle in middles.items()}
            possible[cell_of[left & ~self._empty(centres, len(cell_of))]] = True
            left &= ~possible[cell_of]
            cell_of = cell_of[left]
            if not (free and 0 < len(cell_of) <= _MOST_BOXES) or turn == halvings:
                break
            boxes = self._halved({each: _taken(box, left) for each, box in boxes.items()}, free[turn % len(free)])
            cell_of = np.tile(cell_of, 2)
        possible[cell_of] = True
        return ~possible

    def _is_categorical(self, variable: Variable) -> bool:
        return variable[0] == "parameter" and bool(self.axes[variable[1]].parameter.categories)

    def _middle(self, variable: Variable, box: Interval) -> Floats:
        """Where to halve each box. A box with an infinite side is cut further out each time."""
        if self._is_categorical(variable):
            return np.asarray(np.floor((box.low + box.high) / 2))
        no_low, no_high = np.isinf(box.low), np.isinf(box.high)
        choices = [np.zeros(1), box.high - 15 * np.abs(box.high) - 1, box.low + 15 * np.abs(box.low) + 1]
        return np.asarray(np.select([no_low & no_high, no_low, no_high], choices, (box.low + box.high) / 2))

    def _halved(self, boxes: Boxes, variable: Variable) -> Boxes:
        box, middle = boxes[variable], self._middle(variable, boxes[variable])
        upper = np.minimum(middle + 1, box.high) if self._is_categorical(variable) else middle
        doubled = {each: Interval(np.tile(other.low, 2), np.tile(other.high, 2)) for each, other in boxes.items()}
        return doubled | {variable: Interval(np.concatenate([box.low, upper]), np.concatenate([middle, box.high]))}

    def _reaches_text(self, name: str, bounder: Bounder, cell: Interval) -> Flags:
        """Whether a derived text can be one of the cell's categories. A text that is not tried may be any of them."""
        tree, names = self.derived[name], self.axes[name].parameter.categories or ()
        categories, places = Categories.of(names), {cell_key(each): at for at, each in enumerate(names)}
        if len(places) < len(names):  # expressions do not tell categories such as 1.1 and 1.10 apart
            return YES
        constants = [node.value for node in self._nodes if node.op == "constant" and node.kind == "text"]
        tried = frozenset(map(cell_key, (*constants, *names[:_MOST_CATEGORIES])))
        reached: Flags = bounder.among(tree, tried).low == 0
        for key in tried:
            if (at := places.get(key, categories.find(key))) is not None:
                reached = reached | ((bounder.among(tree, frozenset([key])).high == 1) & cell.holds(at))
        return reached

    def _empty(self, boxes: Boxes, count: int) -> Flags:
        """The boxes that surely hold no point of the ODD."""
        ranges = {name: boxes["parameter", name] for name in self.parameters}

        def inputs(node: Node) -> Interval | None:
            if node.op == "parameter":
                return SOME_TEXT if node.kind == "text" else _as_numbers(self.axes[node.value], ranges[node.value])
            return replace(boxes["column", node.value], may_miss=YES) if node.kind == "number" else None

        bounder = Bounder(inputs, lambda name, keys: _has_category(self.axes[name], ranges[name], keys))
        empty = np.zeros(count, bool)
        for name, tree in self.derived.items():
            if tree.kind == "text":
                empty |= ~self._reaches_text(name, bounder, ranges[name])
            else:
                axis, bounds = self.axes[name], bounder.bounds(tree)
                empty |= ~_reaches(axis, bounds, ranges[name])
                ranges[name] = _narrowed(axis, bounds, ranges[name])
        lows, highs = {name: box.low for name, box in ranges.items()}, {name: box.high for name, box in ranges.items()}
        for region in self.regions:
            surely = bounder.bounds(region.when).surely_true if region.when else YES
            empty |= surely & region.bounds_hold(lows, highs)
        return empty


def _taken(box: Interval, flags: Flags) -> Interval:
    return Interval(box.low[flags], box.high[flags])


def _interior(axis: Axis, box: Interval) -> Interval:
    if not axis.ordered or axis.grid:
        return box
    margin = (box.high - box.low) * _MARGIN
    return Interval(box.low + margin, box.high - margin)


def _narrowed(axis: Axis, bounds: Interval, cell: Interval) -> Interval:
    """The part of its cell that a derived parameter can take."""
    inner = _interior(axis, cell)
    if not axis.ordered or axis.grid or axis.parameter.circular:
        return inner
    return Interval(np.clip(inner.low, bounds.low, bounds.high), np.clip(inner.high, bounds.low, bounds.high))


def _reaches(axis: Axis, bounds: Interval, cell: Interval) -> Flags:
    """Whether a derived value can fall in the cell, once it is snapped and wrapped."""
    if axis.parameter.categories:
        numbers = np.array([category_number(name) for name in axis.parameter.categories])[cell.low.astype(np.intp)]
        return np.asarray((cell.low < cell.high) | ~((numbers < bounds.low) | (numbers > bounds.high)))
    half_step = float(axis.grid.step) / 2 if axis.grid else 0.0
    low, high = cell.low - half_step, cell.high + half_step
    if axis.parameter.circular:
        turns = np.floor((bounds.high - low) / axis.period)
        return np.asarray(np.isinf(turns) | (bounds.low <= high + turns * axis.period))
    closed = (high >= axis.cuts[-1]) | (axis.grid is not None)
    return np.asarray((bounds.high >= low) & ((bounds.low < high) | (closed & (bounds.low == high))))


def find_constraints(
    axes: Mapping[str, Axis], regions: Sequence[Region], derived: Mapping[str, Node]
) -> list[Constraints]:
    """The groups of linked constraints that hold an expression, and by itself each exclusion that holds none."""
    of_derived = {name: list(_variables(tree, axes)) for name, tree in derived.items()}
    of_region = [_of_region(region) for region in regions]
    sets: list[dict[Variable, None]] = []
    for variables in (*of_derived.values(), *of_region):
        joined = [each for each in sets if not each.keys().isdisjoint(variables)]
        sets = [each for each in sets if each not in joined]
        sets.append(dict.fromkeys([*(variable for each in joined for variable in each), *variables]))
    found = [Constraints(axes, tuple(_of_region(each)), (each,), {}) for each in regions if not each.when]
    for members in sets:
        own = tuple(region for region, used in zip(regions, of_region, strict=True) if used and used[0] in members)
        trees = {name: tree for name, tree in derived.items() if ("parameter", name) in members}
        if trees or any(region.when for region in own):
            found.append(Constraints(axes, tuple(sorted(members)), own, trees))
    return found


def _has_category(axis: Axis, box: Interval, keys: Keys) -> Interval:
    """The condition that a parameter is one of these texts. Its box holds places in the list of its categories."""
    before = np.cumsum([0, *(cell_key(name) in keys for name in axis.parameter.categories or ())])
    held = before[box.high.astype(np.intp) + 1] - before[box.low.astype(np.intp)]
    return Interval(1.0 * (held > box.high - box.low), 1.0 * (held > 0))


def _as_numbers(axis: Axis, box: Interval) -> Interval:
    """What a parameter's box stands for in arithmetic."""
    if not axis.parameter.categories:
        return box
    numbers = np.array([category_number(name) for name in axis.parameter.categories])
    if np.isnan(numbers).any():
        return ANY_NUMBER
    single, first = box.low == box.high, numbers[box.low.astype(np.intp)]
    return Interval(np.where(single, first, numbers.min()), np.where(single, first, numbers.max()))
