"""The functions on numbers and times. NaN is missing, and a missing argument gives a missing result.

A time is the seconds since 1970 in UTC.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, lru_cache, reduce
from importlib.resources import files
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np

from evidence_gen.common.arrays import Flags, Floats


def _power(base: Floats, exponent: Floats) -> Floats:
    """IEEE 754 gives 1 for NaN ** 0 and for 1 ** NaN."""
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, np.power(base, exponent))


def _hypot(*sides: Floats) -> Floats:
    return np.sqrt(reduce(np.add, map(np.square, sides)))


def _arctan2(y: Floats, x: Floats) -> Floats:
    """Adding zero turns −0 into 0, so that the angle does not depend on how a zero was written."""
    return np.arctan2(y + 0.0, x + 0.0)


@dataclass(frozen=True)
class Units:
    """What a function does with its arguments' units. By default it takes any, and the result's is unknown."""

    agree: bool = False  # they must all be the same
    keeps: Literal["unit", "steps", ""] = ""  # "steps" if the zero may move, as from MSL to AGL or from degC to K
    takes: str = ""
    gives: str = ""


@dataclass(frozen=True)
class Function:
    compute: Callable[..., Floats] | None  # None if the evaluator has a case for it
    arguments: tuple[int, int | None] | None = (1, 1)  # the fewest and the most; None for an operator
    units: Units = Units()


_SAME, _SUM = Units(agree=True, keeps="unit"), Units(agree=True, keeps="steps")
CALENDAR = ("hour", "month", "year")
FUNCTIONS = {
    "+": Function(np.add, None, _SUM),
    "-": Function(np.subtract, None, _SUM),
    "*": Function(np.multiply, None),
    "/": Function(np.divide, None),
    "//": Function(np.floor_divide, None),
    "%": Function(np.mod, None, _SUM),
    "**": Function(_power, None),
    "negative": Function(np.negative, None, _SUM),
    "positive": Function(np.positive, None, _SAME),
    "compare": Function(None, None, Units(agree=True)),
    "where": Function(None, (3, 3), _SAME),
    "min": Function(lambda *values: reduce(np.minimum, values), (2, None), _SAME),
    "max": Function(lambda *values: reduce(np.maximum, values), (2, None), _SAME),
    "hypot": Function(_hypot, (2, None), _SUM),
    "arctan2": Function(_arctan2, (2, 2), Units(agree=True, gives="rad")),
    "degrees": Function(np.degrees, units=Units(takes="rad", gives="deg")),
    "radians": Function(np.radians, units=Units(takes="deg", gives="rad")),
    **{name: Function(getattr(np, name), units=_SAME) for name in ("abs", "floor", "ceil")},
    **{name: Function(getattr(np, name)) for name in ("sqrt", "log", "log10", "exp")},
    **{name: Function(getattr(np, name), units=Units(takes="rad")) for name in ("sin", "cos", "tan")},
    **{name: Function(getattr(np, name), units=Units(gives="rad")) for name in ("arcsin", "arccos", "arctan")},
    **dict.fromkeys(CALENDAR, Function(None, (1, 2), Units(takes="s"))),
    "time": Function(None, (1, 2)),
    **dict.fromkeys(("group_max", "group_min", "group_mean", "previous"), Function(None, units=_SAME)),
    "group_count": Function(None, (0, 0)),
    **dict.fromkeys(("missing", "column"), Function(None)),
}
NUMERIC = {name: each.compute for name, each in FUNCTIONS.items() if each.compute}
ARGUMENTS = {name: each.arguments for name, each in FUNCTIONS.items() if each.arguments}
COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}

EARLIEST, LATEST = -11_676_096_000, 32_503_680_000  # the years 1600 and 3000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = 86_400


def in_doubt(numbers: Floats) -> Flags:
    """Which numbers of no stated form are not seconds since 1970 for the years 2001 to 2031.

    Serial days lie below those, and dates such as 2026060112 above.
    """
    return (numbers < 978_307_200) | (numbers >= 1_956_528_000)


def zone_names() -> list[str]:
    return files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()


@cache
def find_zone(name: str) -> ZoneInfo:
    """The rules are those of the tzdata package, since the system's differ by machine."""
    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, name)


def iso_seconds(text: str, zone: tzinfo = UTC) -> float | None:
    """None if the text is not ISO 8601. `zone` applies where it names none."""
    try:
        moment = datetime.fromisoformat(text.strip().upper().replace(" UTC", "Z"))
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def calendar_part(part: str, seconds: Floats, zone: str | None) -> Floats:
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


def _offsets(seconds: Floats, zone: str) -> Floats:
    """No zone changes twice in a day. So only on a day that ends in another offset is each second looked up."""
    days, day_of = np.unique(seconds // _DAY * _DAY, return_inverse=True)
    first, last = (np.array([_offset(day + end, zone) for day in days.tolist()]) for end in (0, _DAY))
    offsets, changing = np.array(first[day_of]), (first != last)[day_of]
    offsets[changing] = [_offset(second, zone) for second in np.floor(seconds[changing]).tolist()]
    return offsets


@lru_cache(maxsize=2**15)
def _offset(second: float, zone: str) -> float:
    local = (_EPOCH + timedelta(seconds=second)).astimezone(find_zone(zone))
    return (local.utcoffset() or timedelta()).total_seconds()
