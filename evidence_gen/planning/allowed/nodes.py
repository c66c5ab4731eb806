"""Values worth trying for one variable: a few that stand for all, random ones, and ones near others."""

import math
from collections.abc import Sequence

import numpy as np

from evidence_gen.common.arrays import Floats
from evidence_gen.expressions.tree import walk
from evidence_gen.odd.axis import Axis
from evidence_gen.planning.sources import Column, Sources, Variable

MARGIN = 1e-4  # of an interval's width, kept clear at either end
_LAST_DIGIT = 1e-5  # of the narrowest bin
_DIGITS = 7  # of a column that is no parameter
_MAGNITUDES = (-3, 6)  # powers of ten that such a column is tried between
_YEAR = 365 * 86_400
_SOME_YEAR = 1_767_225_600  # 2026 begins
_YEARS = (-56, 50)  # from then, that are tried where an expression asks for the year
_NAMED = 0.2  # the share of the trials that are a constant of an expression


class TrialValues:
    """Of one free variable. `edges` are the values at which a point changes its bin or cell."""

    def __init__(self, variable: Variable, sources: Sources, edges: Sequence[Floats]) -> None:
        self.variable = variable
        self.axis = None if isinstance(variable, Column) else sources.domain.axes[variable]
        self.per_second = variable.per_second if isinstance(variable, Column) else 0
        trees = [tree for tree in sources.trees if variable in sources.behind(tree)]
        constants = [node for node in walk(trees) if node.op == "constant" and node.kind != "text"]
        named = np.array([node.value for node in constants if (node.kind == "time") == bool(self.per_second)], float)
        self.years = _YEARS if any(node.op == "year" for node in walk(trees)) else (-1 if len(named) else 0, 1)
        if self.axis:
            low, high = self.axis.parameter.bounds if self.axis.ordered else (0, -1)
            self.named = rounded(self.axis, named[(low <= named) & (named <= high)])
            self.nodes = _nodes(self.axis, sources, np.concatenate(edges), self.named, bool(trees))
        elif self.per_second:
            self.named = np.concatenate([named, named + 1, named - 1]) * self.per_second
            self.nodes = np.append(_SOME_YEAR * self.per_second, self.named)
        else:
            assert isinstance(variable, Column)
            self.named = np.concatenate([named, named + 1, named - 1]) if variable.kind == "number" else named[:0]
            usual = {"number": [1, 0], "truth": [0, 1], "text": range(len(variable.texts))}
            self.nodes = np.concatenate([np.array(usual[variable.kind], float), self.named])

    def anywhere(self, size: int, random: np.random.Generator) -> Floats:
        variable = self.variable
        if self.axis and self.axis.ordered:
            return rounded(self.axis, random.uniform(self.axis.extent[0], self.axis.extent[-1], size))
        if self.per_second:
            return self._later(random.choice(self.nodes, size), _YEAR * random.uniform(*self.years, size))
        if isinstance(variable, Column) and variable.kind == "number":
            return _short(random.choice([-1, 1], size) * 10 ** random.uniform(*_MAGNITUDES, size))
        return random.choice(self.nodes, size)

    def changed(self, values: Floats, random: np.random.Generator) -> Floats:
        """By a step of any length, or to a node or a constant."""
        size = len(values)
        choices = [self.near(values, 10 ** random.uniform(-3, 0.5, size), random), self.anywhere(size, random)]
        choices += [random.choice(each if len(each) else self.nodes, size) for each in (self.nodes, self.named)]
        return np.asarray(np.choose(random.choice(4, size, p=[0.9 - 2 * _NAMED, 0.1, _NAMED, _NAMED]), choices))

    def near(self, values: Floats, reach: Floats | float, random: np.random.Generator) -> Floats:
        steps = reach * random.uniform(-0.5, 0.5, len(values))
        if self.axis:
            return rounded(self.axis, values + steps * self.axis.period) if self.axis.ordered else values
        assert isinstance(self.variable, Column)
        if self.per_second:
            return self._later(values, steps * 7200)
        return _short(values * (1 + steps)) if self.variable.kind == "number" else values

    def beside(self, values: Floats, reach: float, typical: float, random: np.random.Generator) -> Floats:
        """For a column. A number near 0 moves as far as a `typical` one, or many points would lie almost at 0."""
        assert isinstance(self.variable, Column)
        if self.variable.kind != "number" or self.per_second:
            return self.near(values, reach / 2, random)
        return _short(values + np.maximum(np.abs(values), typical) * reach * random.uniform(-0.5, 0.5, len(values)))

    def _later(self, times: Floats, seconds: Floats) -> Floats:
        return times + np.rint(seconds) * self.per_second


def rounded(axis: Axis, values: Floats) -> Floats:
    """To the resolution, or to as many digits as are worth printing."""
    if axis.grid:
        return axis.grid.values(np.rint(values / float(axis.grid.step)))
    if not axis.ordered:
        return np.rint(values)
    return np.round(values, -math.floor(math.log10(np.diff(axis.bins.edges).min() * _LAST_DIGIT or 1)))


def _short(values: Floats) -> Floats:
    scale = 10 ** np.maximum(_DIGITS - 1 - np.floor(np.log10(np.maximum(np.abs(values), 1e-12))), 0)
    return np.asarray(np.rint(values * scale) / scale)


def _nodes(axis: Axis, sources: Sources, edges: Floats, named: Floats, in_expression: bool) -> Floats:
    """Rising values, at least one for each stretch between the edges of bins, cells and exclusions."""
    if axis.parameter.value is not None:
        return np.array([axis.parameter.value])
    if not axis.ordered:
        return np.arange(float(axis.size))
    spans = np.array([span for region in sources.regions for span in region.spans.get(axis.name, [])]).reshape(-1, 2)
    spans = np.concatenate([spans, np.column_stack([named, named])])
    places = (0.0, 0.5, 1.0) if in_expression else _places(axis.name, sources)
    return _on_steps(axis, edges, spans, places) if axis.grid else _between(axis, edges, spans, places)


def _places(name: str, sources: Sources) -> tuple[float, ...]:
    """Where in a stretch the nodes lie, from 0 to 1: at the end that is farthest from the linear exclusions."""
    ends = {
        float(sign * exclusion.linear[name] < 0)
        for exclusion in (region.exclusion for region in sources.regions if name in region.exclusion.linear)
        for bound, sign in ((exclusion.at_least, 1), (exclusion.at_most, -1))
        if bound is not None
    }
    return (0.0, 0.5, 1.0) if len(ends) == 2 else tuple(ends) or (0.5,)


def _stretches(edges: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """The intervals between the edges, split at the bounds, as columns of their lower and upper ends."""
    ends = np.sort(np.concatenate([edges, np.clip(bounds, edges.min(), edges.max())]))
    wide = np.flatnonzero(np.diff(ends))
    return ends[wide, None], ends[wide + 1, None]


def _between(axis: Axis, edges: Floats, spans: Floats, places: Sequence[float]) -> Floats:
    lows, highs = _stretches(edges, spans.ravel())
    values = lows + (highs - lows) * np.clip(places, MARGIN, 1 - MARGIN)
    short = rounded(axis, values)
    values = np.where((lows < short) & (short < highs), short, values)
    return np.where(values < highs, values, lows).ravel()


def _on_steps(axis: Axis, edges: Floats, spans: Floats, places: Sequence[float]) -> Floats:
    """Grid points, counted in whole steps."""
    assert axis.grid
    step = float(axis.grid.step)
    bounds = np.concatenate([np.ceil(spans[:, 0] / step - 1e-9), np.floor(spans[:, 1] / step + 1e-9) + 1])
    lows, highs = _stretches(np.rint(edges / step), bounds)
    steps = np.rint(lows + (highs - 1 - lows) * np.array(places)).ravel()
    return rounded(axis, steps[np.append(True, np.diff(steps) > 0)] * step)
