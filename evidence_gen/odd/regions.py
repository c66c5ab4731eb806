"""Exclusions as geometry: which points, and which whole boxes, lie inside one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.cells import Categories, as_number, category_number
from evidence_gen.expressions.binding import Scope
from evidence_gen.expressions.evaluation import Evaluator, Texts, Value
from evidence_gen.expressions.tree import OVER_GROUP, Node, names_in
from evidence_gen.odd.axis import Axis
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Exclusion


@dataclass(frozen=True)
class Region:
    """One exclusion. Each named parameter lies in one of its closed spans, the linear sum within its bounds,
    and `when` holds. A category's value is its position in the list.
    """

    spans: dict[str, list[tuple[float, float]]]
    exclusion: Exclusion
    when: Node | None
    axes: Mapping[str, Axis]

    @cached_property
    def named_by_when(self) -> tuple[str, ...]:
        """The parameters that `when` rests on."""
        return names_in(self.when, "parameter") if self.when else ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.exclusion.names, *self.named_by_when)))

    @cached_property
    def further_columns(self) -> tuple[str, ...]:
        """What `when` rests on besides parameters. With any, a point of the ODD does not tell whether it is inside."""
        return names_in(self.when, "column", "provided", *OVER_GROUP) if self.when else ()

    def holds(self, values: Mapping[str, Floats], evaluate: Callable[[Node], Floats] | None = None) -> Flags:
        """Whether each point is inside. One that a missing value (NaN) leaves undecided is not. Arrays broadcast.

        Rows of data bring their own way to `evaluate`, which knows the further columns too.
        """
        inside = self.bounds_hold(values, values)
        if self.when is None:
            return inside
        evaluate = evaluate or on_points(self.axes, values).numbers
        return np.asarray(inside & (evaluate(self.when) == 1))

    def bounds_hold(self, lows: Mapping[str, Floats], highs: Mapping[str, Floats]) -> Flags:
        """Whether `where` and `linear` hold in all of each box. They are convex, so its corners decide."""
        conditions = [
            reduce(np.logical_or, [(lows[name] >= low) & (highs[name] <= high) for low, high in spans])
            for name, spans in self.spans.items()
        ]
        for bound, sign in ((self.exclusion.at_least, 1), (self.exclusion.at_most, -1)):
            if bound is not None:
                signed = {name: sign * factor for name, factor in self.exclusion.linear.items()}
                terms = [factor * (lows if factor > 0 else highs)[name] for name, factor in signed.items()]
                # The slack keeps 0.1 + 0.2 on a bound of 0.3.
                with np.errstate(invalid="ignore", over="ignore"):
                    conditions.append(reduce(np.add, [term + 1e-14 * np.abs(term) for term in terms]) >= sign * bound)
        return np.asarray(reduce(np.logical_and, conditions, np.array(True)))


def make_region(exclusion: Exclusion, axes: Mapping[str, Axis], scope: Scope) -> Region:
    spans = {name: _spans(axes[name], typed) for name, typed in exclusion.where.items()}
    when = scope.bind(exclusion.when, "truth", parameters_first=True) if exclusion.when else None
    return Region(spans, exclusion, when, axes)


def _spans(axis: Axis, typed: tuple[str, ...]) -> list[tuple[float, float]]:
    if axis.parameter.categories:
        listed = {float(at) for at in map(Categories.of(axis.parameter.categories).find, typed) if at is not None}
        firsts, lasts = (sorted(at for at in listed if at + step not in listed) for step in (-1, 1))
        return list(zip(firsts, lasts, strict=True))  # neighbours are one span, so that a box can hold several
    low, high = (exact(as_number(text) or 0.0) for text in (typed[0], typed[-1]))
    if not axis.parameter.circular:
        return [(float(low), float(high))]
    start, end = map(exact, axis.parameter.bounds)
    period = end - start
    length = high - low if high >= low else (high - low) % period
    if length >= period:
        return [(float(start), float(end))]
    first = start + (low - start) % period
    return [(float(first), float(first + length)), (float(first - period), float(first + length - period))]


def on_points(axes: Mapping[str, Axis], values: Mapping[str, Floats]) -> Evaluator:
    """A file's column, a lookup and a parameter that is not given count as missing."""

    def inputs(node: Node) -> Value | None:
        if node.op != "parameter" or node.value not in values:
            return None
        numbers, categories = values[node.value], axes[node.value].parameter.categories
        if not categories:
            return numbers
        texts = Texts(np.where(np.isfinite(numbers), numbers, -1).astype(np.intp), categories)
        return texts if node.kind == "text" else texts.per_row([category_number(name) for name in categories])

    return Evaluator(inputs)
