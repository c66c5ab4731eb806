"""Interval arithmetic: bounds on all that an expression can give while its inputs stay within theirs.

The bounds may be too wide, and are never too narrow.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from typing import cast

import numpy as np

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.cells import cell_key
from evidence_gen.expressions.functions import NUMERIC
from evidence_gen.expressions.tree import NAMES, OVER_GROUP, Node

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


ANY_NUMBER, _ANY_TRUTH = between(-np.inf, np.inf, YES), between(0, 1, YES)
SOME_TEXT = between(-np.inf, np.inf)  # texts have no order, so their bounds only tell whether they may be missing
Keys = frozenset[str]  # texts, by `cell_key`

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


_CALENDAR = {"hour": (0, np.nextafter(24, 0)), "month": (1, 12), "year": (1599, 3000)}


@dataclass(frozen=True)
class Bounder:
    """The bounds of a condition lie within 0 and 1."""

    inputs: Callable[[Node], Interval | None]  # a parameter's or a column's bounds. With None, it can be anything
    has_category: Callable[[str, Keys], Interval] = lambda parameter, keys: _ANY_TRUTH
    _known: dict[tuple[Node, Keys | None], Interval] = field(default_factory=dict)

    def bounds(self, node: Node) -> Interval:
        if node.op == "derived":
            return self._shared(node.args[0])
        if node.op in (*NAMES, *OVER_GROUP):
            given = self.inputs(node) if node.op in NAMES else None
            return given or (_ANY_TRUTH if node.kind == "truth" else ANY_NUMBER)
        with np.errstate(all="ignore"):
            return self._computed(node)

    def among(self, text: Node, keys: Keys) -> Interval:
        """The condition that a text is one of these."""
        match text.op:
            case "constant":
                return between(cell_key(text.value) in keys, cell_key(text.value) in keys)
            case "parameter":
                return self.has_category(text.value, keys)
            case "derived":
                return self._shared(text.args[0], keys)
            case "where":
                return _chosen(self._shared(text.args[0]), *(self.among(each, keys) for each in text.args[1:]))
        return _ANY_TRUTH

    def _shared(self, node: Node, keys: Keys | None = None) -> Interval:
        """For a part that is asked for again and again, such as a derived column."""
        if (node, keys) not in self._known:
            self._known[node, keys] = self.bounds(node) if keys is None else self.among(node, keys)
        return self._known[node, keys]

    def _computed(self, node: Node) -> Interval:
        match node.op:
            case "constant":
                return SOME_TEXT if node.kind == "text" else between(node.value, node.value)
            case "compare":
                return _all(list(map(self._compared, node.value, node.args, node.args[1:])))
            case "in":
                return self._listed(node.args[0], node.args[1:])
        args = [self.bounds(each) for each in node.args]
        match node.op:
            case "and":
                return _all(args)
            case "or":
                return _negated(_all([_negated(each) for each in args]))
            case "not":
                return _negated(args[0])
            case "missing":
                return between(0, 1)
            case "where":
                return _chosen(*args)
        return between(*_CALENDAR[node.op], YES) if node.op in _CALENDAR else _apply(node.op, args)

    def _compared(self, test: str, left: Node, right: Node) -> Interval:
        if test == "!=":
            return _negated(self._compared("==", left, right))
        for text, other in ((left, right), (right, left)):
            while other.op == "derived":
                (other,) = other.args
            if other.op == "constant" and other.kind == "text":
                return self._listed(text, [other])
        return _ordered(test, self._shared(left), self._shared(right))

    def _listed(self, node: Node, constants: Sequence[Node]) -> Interval:
        if node.kind == "text":
            return self.among(node, frozenset(cell_key(each.value) for each in constants))
        value = self.bounds(node)
        sometimes = _any(value.holds(each.value) for each in constants)
        return _truth(sometimes & (value.low == value.high), sometimes, value.may_miss)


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


def _ordered(test: str, left: Interval, right: Interval) -> Interval:
    may_miss = left.may_miss | right.may_miss
    if test in (">", ">="):
        left, right = right, left
    if test in ("<", ">"):
        return _truth(left.high < right.low, left.low < right.high, may_miss)
    if test in ("<=", ">="):
        return _truth(left.high <= right.low, left.low <= right.high, may_miss)
    same = (left.high <= right.low) & (right.high <= left.low)
    return _truth(same, (left.low <= right.high) & (right.low <= left.high), may_miss)


def _chosen(condition: Interval, first: Interval, second: Interval) -> Interval:
    yes, no = condition.high == 1, condition.low == 0
    low = np.minimum(np.where(yes, first.low, np.inf), np.where(no, second.low, np.inf))
    high = np.maximum(np.where(yes, first.high, -np.inf), np.where(no, second.high, -np.inf))
    return Interval(low, high, condition.may_miss | (yes & first.may_miss) | (no & second.may_miss))
