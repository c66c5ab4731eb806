"""Exclusions as geometry: which points, and which whole boxes, lie inside one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.project.categories import Categories, as_number
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Exclusion


@dataclass(frozen=True)
class Region:
    """One exclusion. Each named parameter lies in one of its closed spans, and the linear sum within its bounds.

    A category's value is its position in the list.
    """

    spans: dict[str, list[tuple[float, float]]]
    exclusion: Exclusion

    @property
    def names(self) -> tuple[str, ...]:
        return self.exclusion.names

    def holds(self, values: Mapping[str, Floats]) -> Flags:
        """Whether each point is inside. A missing value (NaN) never is."""
        return self.holds_box(values, values)

    def holds_box(self, lows: Mapping[str, Floats], highs: Mapping[str, Floats]) -> Flags:
        """Whether each box is wholly inside. The conditions are convex, so its corners decide. Arrays broadcast."""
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
        return np.asarray(reduce(np.logical_and, conditions))


def make_region(exclusion: Exclusion, axes: Mapping[str, Axis]) -> Region:
    return Region({name: _spans(axes[name], typed) for name, typed in exclusion.where.items()}, exclusion)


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
