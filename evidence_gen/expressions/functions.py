"""The functions on numbers and times. NaN is missing, and a missing argument gives a missing result.

A time is the seconds since 1970 in UTC.
"""

from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache, reduce
from zoneinfo import ZoneInfo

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
"""The fewest and the most arguments of each function that can be called."""


EARLIEST, LATEST = -11_676_096_000, 32_503_680_000  # the years 1600 and 3000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = 86_400
_SPAN = 512 * _DAY  # a zone's changes of offset are found and cached for this long at a time


def find_zone(name: str) -> tzinfo | None:
    """None for an unknown name, and for `localtime`, which differs from machine to machine."""
    try:
        return None if name == "localtime" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def iso_seconds(text: str, zone: tzinfo = UTC) -> float | None:
    """None if the text is not ISO 8601. `zone` applies where it names none."""
    try:
        moment = datetime.fromisoformat(text.strip().upper().replace(" UTC", "Z"))
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def calendar_part(part: str, seconds: Floats, zone: tzinfo | None) -> Floats:
    """The hour with its fraction, the month or the year."""
    known = (seconds >= EARLIEST) & (seconds <= LATEST)
    if not known.any():
        return np.full(np.shape(seconds), np.nan)
    local = np.where(known, seconds, seconds[known][0])
    if zone:
        local = local + _offsets(local, zone)
    days = np.floor(local / _DAY)
    if part == "hour":
        values = (local - days * _DAY) / 3600
    else:
        months = days.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        values = months % 12 + 1.0 if part == "month" else months // 12 + 1970.0
    return np.where(known, values, np.nan)


def _offsets(seconds: Floats, zone: tzinfo) -> Floats:
    spans = range(int(seconds.min() // _SPAN), int(seconds.max() // _SPAN) + 1)
    starts, offsets = np.array([change for span in spans for change in _changes(zone, span)], np.float64).T
    first, last = np.searchsorted(starts, [seconds.min(), seconds.max()], "right")
    return np.asarray(offsets[first - 1 if first == last else np.searchsorted(starts, seconds, "right") - 1])


@lru_cache(maxsize=4096)
def _changes(zone: tzinfo, span: int) -> list[tuple[int, float]]:
    """The second from which each offset holds. No zone changes twice in a day."""

    def offset(second: int) -> float:
        return ((_EPOCH + timedelta(seconds=second)).astimezone(zone).utcoffset() or timedelta()).total_seconds()

    changes = [(span * _SPAN, offset(span * _SPAN))]
    for day in range(span * _SPAN, (span + 1) * _SPAN, _DAY):
        if offset(day + _DAY) != changes[-1][1]:
            second = day + bisect_left(range(day, day + _DAY), True, key=lambda each: offset(each) != changes[-1][1])
            changes.append((second, offset(second)))
    return changes
