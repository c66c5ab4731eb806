"""The functions and operators on numbers. NaN is missing, and a missing argument gives a missing result."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from evidence_gen.common.arrays import Floats


def _power(base: Floats, exponent: Floats) -> Floats:
    """IEEE 754 gives 1 for NaN ** 0 and for 1 ** NaN."""
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, np.power(base, exponent))


def _hypot(*sides: Floats) -> Floats:
    return np.sqrt(reduce(np.add, map(np.square, sides)))


def _arctan2(y: Floats, x: Floats) -> Floats:
    """Adding zero turns −0 into 0, so that the angle does not depend on how a zero was written."""
    return np.arctan2(y + 0.0, x + 0.0)


_OF_ONE = (
    *("abs", "sqrt", "log", "log10", "exp", "floor", "ceil", "degrees", "radians"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan"),
)
NUMERIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "**": _power,
    "negative": np.negative,
    "positive": np.positive,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "hypot": _hypot,
    "arctan2": _arctan2,
    **{name: getattr(np, name) for name in _OF_ONE},
}
COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
CALENDAR = ("hour", "month", "year")

ARGUMENTS: dict[str, tuple[int, int | None]] = {
    "where": (3, 3),
    "arctan2": (2, 2),
    **dict.fromkeys(("min", "max", "hypot"), (2, None)),
    **dict.fromkeys((*CALENDAR, "time"), (1, 2)),
    **dict.fromkeys(("missing", "column", *_OF_ONE), (1, 1)),
}
"""The fewest and the most, for each function that can be called."""
