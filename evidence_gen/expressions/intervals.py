"""Interval arithmetic: bounds on all that an expression can give while its inputs stay within theirs.

The bounds may be too wide, and are never too narrow.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise, product
from typing import cast

import numpy as np

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.cells import cell_key
from evidence_gen.expressions.functions import NUMERIC
from evidence_gen.expressions.tree import OVER_GROUP, Node

NO, YES = cast(Flags, np.False_), cast(Flags, np.True_)  # they broadcast like arrays


@dataclass(frozen=True)
class Interval:
    """Closed bounds on the values that are not missing, for each of many boxes. Arrays broadcast."""

    low: Floats
    high: Floats
    may_miss: Flags = NO  # the value may be missing somewhere in the box

    @property
    def surely_true(self) -> Flags:
        return np.asarray((self.low == 1) & ~self.may_miss)

    def holds(self, value: float) -> Flags:
        return (self.low <= value) & (value <= self.high)


def between(low: float, high: float, may_miss: Flags = NO) -> Interval:
    return Interval(np.array(low, np.float64), np.array(high, np.float64), may_miss)


ANY_NUMBER = between(-np.inf, np.inf, YES)

_DOMAINS = {"sqrt": (0, np.inf), "log": (0, np.inf), "log10": (0, np.inf), "arcsin": (-1, 1), "arccos": (-1, 1)}


def _apply(op: str, args: Sequence[Interval]) -> Interval:
    result = _bounds(op, args)
    unknown = np.isnan(result.low) | np.isnan(result.high)
    may_miss = reduce(np.logical_or, [each.may_miss for each in args], result.may_miss)
    return _widened(Interval(result.low, result.high, may_miss), unknown)


def _widened(interval: Interval, unknown: Flags) -> Interval:
    if not unknown.any():
        return interval
    low, high = np.where(unknown, -np.inf, interval.low), np.where(unknown, np.inf, interval.high)
    return Interval(low, high, interval.may_miss | unknown)


def _bounds(op: str, args: Sequence[Interval]) -> Interval:
    first, last = args[0], args[-1]
    match op:
        case "min" | "max" | "hypot":
            rising = [_magnitude(each) for each in args] if op == "hypot" else args
            return Interval(NUMERIC[op](*(each.low for each in rising)), NUMERIC[op](*(each.high for each in rising)))
        case "abs":
            return _magnitude(first)
        case "/" | "//":
            return _widened(_at_corners(op, args), last.holds(0))
        case "%":
            return _remainder(first, last)
        case "**":
            return _power(first, last)
        case "sin" | "cos":
            return _wave(op, first)
        case "tan":
            return _widened(_at_corners(op, args), _passes(first, np.pi / 2, np.pi))
        case "arctan2":
            corners, cut = _at_corners(op, args), first.holds(0) & (last.low <= 0)
            return Interval(np.where(cut, -np.pi, corners.low), np.where(cut, np.pi, corners.high))
        case "*":
            return _widened(
                _at_corners(op, args), _zero_times_infinity(first, last) | _zero_times_infinity(last, first)
            )
    if op in _DOMAINS:
        low, high = _DOMAINS[op]
        corners = _at_corners(op, [Interval(np.clip(first.low, low, high), np.clip(first.high, low, high))])
        return Interval(corners.low, corners.high, (first.low < low) | (first.high > high))
    return _at_corners(op, args)


def _at_corners(op: str, args: Sequence[Interval]) -> Interval:
    """For a function that is monotonic in each argument."""
    values = [NUMERIC[op](*corner) for corner in product(*((each.low, each.high) for each in args))]
    return Interval(reduce(np.minimum, values), reduce(np.maximum, values))


def _zero_times_infinity(one: Interval, other: Interval) -> Flags:
    return one.holds(0) & (np.isinf(other.low) | np.isinf(other.high))


def _magnitude(x: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(x.low, -x.high), 0), np.maximum(-x.low, x.high))


def _passes(x: Interval, start: float, period: float) -> Flags:
    """Whether the interval holds `start` plus a multiple of the period."""
    return np.asarray(np.ceil((x.low - start) / period - 1e-12) <= np.floor((x.high - start) / period + 1e-12))


def _wave(op: str, x: Interval) -> Interval:
    corners, peak = _at_corners(op, [x]), np.pi / 2 if op == "sin" else 0.0
    low = np.where(_passes(x, peak + np.pi, 2 * np.pi), -1, corners.low)
    return Interval(low, np.where(_passes(x, peak, 2 * np.pi), 1, corners.high), np.isinf(x.low) | np.isinf(x.high))


def _remainder(x: Interval, divisor: Interval) -> Interval:
    one_turn = (divisor.low == divisor.high) & (x.low // divisor.low == x.high // divisor.low) & ~divisor.holds(0)
    return Interval(
        np.where(one_turn, x.low % divisor.low, np.minimum(divisor.low, 0)),
        np.where(one_turn, x.high % divisor.low, np.maximum(divisor.high, 0)),
        divisor.holds(0) | np.isinf(x.low) | np.isinf(x.high),
    )


def _power(base: Interval, exponent: Interval) -> Interval:
    whole = (exponent.low == exponent.high) & (exponent.low % 1 == 0)
    even, size = whole & (exponent.low % 2 == 0), _magnitude(base)
    folded = Interval(np.where(even, size.low, base.low), np.where(even, size.high, base.high))
    monotonic = (base.low > 0) | even | (whole & ~base.holds(0)) | ((whole | (base.low == 0)) & (exponent.low > 0))
    return _widened(_at_corners("**", [folded, exponent]), ~monotonic)


@dataclass(frozen=True)
class Choices:
    """Where each text is possible, by `cell_key`. Where `other` is set, any text that is not listed is possible too."""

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
        if node.op not in ("parameter", "column", "provided", "derived", *OVER_GROUP):
            with np.errstate(all="ignore"):
                return self._computed(node)
        if node.op not in OVER_GROUP and (given := self._inputs(node)) is not None:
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
                return Choices({cell_key(node.value): YES}) if node.kind == "text" else between(node.value, node.value)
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
        return _apply(node.op, numbers)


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
        return _among_keys(value, [cell_key(entry.value) for entry in listed])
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
