"""The forms in which a column can hold times, other than ISO 8601. A form is stated as the column's unit."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from evidence_gen.project.units import conversion, may_mean

FORMS = "'seconds since 1970', 'milliseconds since 1970', 'excel', 'datenum', 'yyyymmdd' or 'dd/mm/yyyy hh:mm'"
DAY = 86_400
UNIX = "seconds since 1970-01-01"

_NAMED = {"excel": "days since 1899-12-30", "datenum": "days since -1-12-31, proleptic_gregorian calendar"}
# Section 4.4 of the CF conventions. cftime's own parser passes over what it cannot read, such as the zone -6:00.
_SINCE = re.compile(
    r"(?P<step>\w+) since (?P<year>-?\d{1,4})(?:-(?P<month>\d\d?)-(?P<day>\d\d?))?"
    r"(?:[t ](?P<hour>\d\d?)(?::(?P<minute>\d\d?)(?::(?P<second>\d\d?(?:\.\d*)?))?)?)?"
    r" ?(?:z|utc|gmt)?(?: ?(?P<sign>[ +-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
    r"(?:, (?P<calendar>\w+) calendar)?"
)
_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")
# The parts of a pattern, in the order in which they are replaced. `mm` after the hour is the minutes.
_PARTS = {"yyyy": "%Y", "yy": "%y", "ddd": "%j", "dd": "%d", r"hh(\W?)mm": r"%H\1%M", "hh": "%H"}
_PARTS |= {"mmm": "%b", "mm": "%m", "ss": "%S", "f+$": "%f", "am/pm": "%p"}


@dataclass(frozen=True)
class Count:
    """A number n is the time n × `step` + `start`, in seconds since 1970."""

    step: float
    start: float
    calendar: str = ""  # if its days are not the real ones, as in a climate model's year of 360 days


@cache
def time_form(unit: str) -> Count | str | None:
    """A count, a pattern for `strptime`, or None if the unit is no form of time. Raises ValueError with the cause."""
    text = " ".join(unit.casefold().split())
    text = _NAMED.get(text, text)
    if " since " in text:
        return _count(text)
    if "yy" not in text:
        return None
    for part, code in _PARTS.items():
        text = re.sub(part, code, text, count=1)
    if re.search(r"[a-su-y]|%", re.sub("%[A-Za-z]", "", text)) or not re.search("%[mbj]", text):
        raise ValueError("a date is spelled with yyyy, mm and dd, and a time of day with hh, mm and ss")
    return text.replace("%H", "%I") if "%p" in text else text


def contradicts(stated: str, declared: str) -> bool:
    """Whether the project declares a unit or a form of time that the file's own cannot mean."""
    with suppress(ValueError):  # the project may replace a form that cannot be read
        if form := time_form(stated):
            return form != time_form(declared)
    declared = _NAMED.get(declared.casefold(), declared)
    return not may_mean(stated, declared.partition(" since ")[0])


def _count(text: str) -> Count:
    if not (match := _SINCE.fullmatch(text)):
        raise ValueError("its start is not written like 2026-01-31 14:30:00")
    import cftime

    part, calendar = match.groupdict("0"), match["calendar"] or "standard"
    year, month, day = (int(match[name] or 1) for name in ("year", "month", "day"))
    start = cftime.date2num(cftime.datetime(year, month, day, calendar=calendar), UNIX, calendar)
    start += int(part["hour"]) * 3600 + int(part["minute"]) * 60 + float(part["second"])
    zone = int(part["zone_hours"]) * 3600 + int(part["zone_minutes"]) * 60
    start += zone if part["sign"] == "-" else -zone
    step, _ = conversion(part["step"], "seconds")
    return Count(float(f"{step:.12g}"), float(start), "" if calendar in _REAL_CALENDARS else calendar)
