"""All that a bound tree can give on boxes of its inputs. The answer may be too wide, and is never too narrow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import cast

import numpy as np

from evidence_gen.common.arrays import Flags
from evidence_gen.expressions import intervals
from evidence_gen.expressions.intervals import ANY_NUMBER, NO, YES, Interval, between
from evidence_gen.expressions.texts import text_key
from evidence_gen.expressions.tree import Node


@dataclass(frozen=True)
class Choices:
    """Where each text is possible, by `text_key`. Where `other` is set, any text that is not listed is possible too."""

    listed: Mapping[str, Flags]
    other: Flags = NO
    may_miss: Flags = NO

    def allows(self, key: str) -> Flags:
        return self.listed.get(key, self.other)


Bounds = Interval | Choices
BoxInputs = Callable[[Node], Bounds | None]
"""A name's bounds. With None, a derived column's follow from its expression, and any other name can be anything."""

_CALENDAR = {"hour": (0, np.nextafter(24, 0)), "month": (1, 12), "year": (1599, 3000)}


class Bounder:
    def __init__(self, inputs: BoxInputs) -> None:
        self._inputs = inputs
        self._derived: dict[Node, Bounds] = {}

    def interval(self, node: Node) -> Interval:
        """For any kind but text. A condition lies within 0 and 1."""
        return cast(Interval, self.bounds(node))

    def bounds(self, node: Node) -> Bounds:
        if node.op not in ("parameter", "column", "provided", "derived"):
            with np.errstate(all="ignore"):
                return self._computed(node)
        if (given := self._inputs(node)) is not None:
            return given
        if node.op == "derived":
            if node.args[0] not in self._derived:
                self._derived[node.args[0]] = self.bounds(node.args[0])
            return self._derived[node.args[0]]
        if node.kind == "text":
            return Choices({}, YES, YES)
        return between(0, 1, YES) if node.kind == "truth" else ANY_NUMBER

    def _computed(self, node: Node) -> Bounds:
        args = [self.bounds(each) for each in node.args]
        numbers = cast(list[Interval], args)
        match node.op:
            case "constant":
                return Choices({text_key(node.value): YES}) if node.kind == "text" else between(node.value, node.value)
            case "compare":
                return _all([_compared(test, *pair) for test, pair in zip(node.value, pairwise(args), strict=True)])
            case "and":
                return _all(numbers)
            case "or":
                return _negated(_all([_negated(each) for each in numbers]))
            case "not":
                return _negated(numbers[0])
            case "in":
                return _among(args[0], node.args[1:])
            case "missing":
                return between(0, 1)
            case "where":
                return _chosen(numbers[0], args[1], args[2])
        if node.op in _CALENDAR:
            return between(*_CALENDAR[node.op], YES)
        return intervals.apply(node.op, numbers)


def _any(flags: Iterable[Flags]) -> Flags:
    return reduce(np.logical_or, flags, NO)


def _truth(always: Flags, sometimes: Flags, may_miss: Flags) -> Interval:
    return Interval(np.asarray(always, np.float64), np.asarray(sometimes, np.float64), may_miss)


def _negated(condition: Interval) -> Interval:
    return Interval(1 - condition.high, 1 - condition.low, condition.may_miss)


def _all(conditions: Sequence[Interval]) -> Interval:
    decided = _any(_negated(each).surely_true for each in conditions)
    always, never = ~_any(each.low == 0 for each in conditions), _any(each.high == 0 for each in conditions)
    return _truth(always, ~never, _any(each.may_miss for each in conditions) & ~decided)


def _compared(test: str, left: Bounds, right: Bounds) -> Interval:
    may_miss = left.may_miss | right.may_miss
    if test == "!=":
        return _negated(_compared("==", left, right))
    if isinstance(left, Choices) or isinstance(right, Choices):
        one, other = cast(Choices, left), cast(Choices, right)
        for first, second in ((one, other), (other, one)):
            if len(second.listed) == 1 and not second.other.any():
                matches = _among_keys(first, list(second.listed))
                return Interval(matches.low, matches.high, may_miss)
        return between(0, 1, may_miss)
    if test in (">", ">="):
        left, right = right, left
    if test in ("<", ">"):
        return _truth(left.high < right.low, left.low < right.high, may_miss)
    if test in ("<=", ">="):
        return _truth(left.high <= right.low, left.low <= right.high, may_miss)
    same = (left.high <= right.low) & (right.high <= left.low)
    return _truth(same, (left.low <= right.high) & (right.low <= left.high), may_miss)


def _among_keys(texts: Choices, keys: Sequence[str]) -> Interval:
    unlisted = texts.other | _any(flags for key, flags in texts.listed.items() if key not in keys)
    sometimes = _any(map(texts.allows, keys))
    return _truth(sometimes & ~unlisted, sometimes, texts.may_miss)


def _among(value: Bounds, listed: Sequence[Node]) -> Interval:
    if isinstance(value, Choices):
        return _among_keys(value, [text_key(entry.value) for entry in listed])
    sometimes = _any(value.holds(entry.value) for entry in listed)
    return _truth(sometimes & (value.low == value.high), sometimes, value.may_miss)


def _chosen(condition: Interval, first: Bounds, second: Bounds) -> Bounds:
    yes, no = condition.high == 1, condition.low == 0
    may_miss = condition.may_miss | (yes & first.may_miss) | (no & second.may_miss)
    if isinstance(first, Choices) and isinstance(second, Choices):
        listed = {
            key: (yes & first.allows(key)) | (no & second.allows(key)) for key in {**first.listed, **second.listed}
        }
        return Choices(listed, (yes & first.other) | (no & second.other), may_miss)
    one, other = cast(Interval, first), cast(Interval, second)
    low = np.minimum(np.where(yes, one.low, np.inf), np.where(no, other.low, np.inf))
    return Interval(low, np.maximum(np.where(yes, one.high, -np.inf), np.where(no, other.high, -np.inf)), may_miss)
