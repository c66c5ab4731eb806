"""Interval arithmetic on numbers: bounds on all that a function gives while its arguments stay within theirs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import cast

import numpy as np

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.expressions.functions import NUMERIC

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


def apply(op: str, args: Sequence[Interval]) -> Interval:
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
