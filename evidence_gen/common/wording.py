"""Numbers and intervals as people read them. Messages, findings and the dossier all use these."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal

_TIGHT_UNITS = {"deg": "°", "°": "°", "degree": "°", "degrees": "°"}
_PUT_OFF = re.compile(
    r"(tb[acds]|t b [acd]|fixme|lorem ipsum|to be (added|advised|completed|confirmed|decided|defined|determined|done"
    r"|filled|provided|specified|supplied|written))\b"
)
_SAYS_NOTHING = re.compile(
    r"|to ?do|to follow|n ?a|x{2,}|none|null|nil|unknown|pending|later|placeholder|fill (me )?in"
    r"|not (applicable|available|known|stated)|origin|source|rationale|reason|statement|text"
    r"|where the data comes from|deleted|reserved"
)
_SPELT_OUT = re.compile(  # as in "TBS (time-based separation)", or the other way round
    r"\b(TB([ACDS]))\W+(?i:(?!to\b|the\b)t\w+\W+b\w+\W+\2)|(?i:\b(?!to\b|the\b)t\w+\W+b\w+\W+(\w)\w+ \((TB\3)\))"
)
_BLANK_LEFT = re.compile(r"\bTB[CDS]\b|(\.\.\.|…)$|^<[^<>]*>\.?$")
STUB_BYTES = 256

RECORDING_WORDS = ("flight", "sortie", "encounter", "episode", "sequence", "video", "clip", "recording")
TRACK_WORDS = ("trajectory", "callsign", "icao24")
_BATCH_WORDS = ("run", "scenario", "mission", "session", "trial", "scene", "unit", "engine", "subject", "serial")
FLIGHT_WORDS = (*RECORDING_WORDS, *TRACK_WORDS, *_BATCH_WORDS, "group")
"""They name the column that tells flights apart. A batch may also be a stratum, such as one of three missions."""
CLASS_WORDS = ("category", "class")  # COCO's `category_id` is a label, and no group
_ID_WORDS = {"id", "uuid", "guid", "key", "index", "idx", "hash", "unnamed"}
NUMBERING_WORDS = ("id", "key", "uuid", "no", "nr", "num", "number", "name", "index", "idx")


def number(value: float, digits: int = 12) -> str:
    """Up to `digits` significant digits, with thousands separated and a true minus sign."""
    rounded = f"{value + 0.0:.{digits}g}"
    plain = value == 0 or 1e-6 <= abs(value) < 1e15
    return (f"{Decimal(rounded):,f}" if plain else rounded).replace("-", "−")


def fold(text: str) -> str:
    """Text without its case, its surrounding spaces and its choice of Unicode composition."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def name_parts(name: str) -> list[str]:
    """The words of a column's or file's name: `relAlt_ft2` is rel, alt and ft. `icao24` is no airport's `icao`."""
    return re.findall(r"icao24|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def name_subject(name: str) -> str:
    """What a column counts or names: `flight` for `flight_key`, `FlightNum` and `test flight`."""
    return next((part for part in reversed(name_parts(name)) if part not in NUMBERING_WORDS), "")


def may_name_flights(name: str) -> bool:
    """For `init` and the checks alike: `test_flight_id`, `FlightNum`, `mission` and `track_id` may."""
    subject = name_subject(name)
    return subject in FLIGHT_WORDS or (subject not in CLASS_WORDS and not _ID_WORDS.isdisjoint(name_parts(name)[-1:]))


def with_unit(text: str, unit: str) -> str:
    return text + _TIGHT_UNITS.get(unit, f" {unit}" if unit else "")


def quantity(value: float, unit: str, digits: int = 12) -> str:
    return with_unit(number(value, digits), unit)


def count(amount: float, noun: str) -> str:
    """Such as "1 row" or "19,700 rows"."""
    return f"{round(amount):,} {noun if round(amount) == 1 else noun + 's'}"


def about(amount: float) -> int:
    """Rounded up to two significant digits, for an estimate of how much more is needed."""
    step = 10 ** max(len(str(math.ceil(amount))) - 2, 0)
    return int(math.ceil(amount / step - 1e-9) * step)


def measure(value: float, limits: Iterable[float] = (), decimals: int = 4) -> str:
    """Enough decimals that the printed value is on the same side of every limit as the true one."""
    if value >= 1e6:
        return f"{value:.3g}"
    bounds = list(limits)
    places = decimals if value < 100 else min(decimals, 1)
    while places < 17 and any(_side(round(value, places), limit) != _side(value, limit) for limit in bounds):
        places += 1
    return f"{value:,.{places}f}"


def _side(value: float, limit: float) -> int:
    return int(value > limit) - int(value < limit)


def percent(share: float, *limits: float, decimals: int = 1) -> str:
    """A share that never prints as 0%, 100% or a limit unless it is exactly that."""
    value = round(share * 100, 12)
    text = measure(value, [0, 100, *(round(limit * 100, 12) for limit in limits)], decimals if value % 1 else 0)
    return f"{text.removesuffix('.0')}%"


def moment(seconds: float) -> str:
    """Seconds since 1970 as a time in UTC, or as they are if no calendar holds them."""
    try:
        return (datetime(1970, 1, 1) + timedelta(seconds=round(seconds))).isoformat(" ")
    except (OverflowError, ValueError):
        return f"{seconds:g} s"


def listing(words: Iterable[str], most: int = 6, joint: str = "and") -> str:
    """Such as "a, b and c", or "a, b and 4 more"."""
    items = list(words)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def category(name: str) -> str:
    """In quotes if it holds a comma, so that it reads as one name in a list or a sentence."""
    return f"“{name}”" if "," in name else name


def from_to(low: float, high: float, unit: str, digits: int = 12) -> str:
    return f"{quantity(low, unit if unit in _TIGHT_UNITS else '', digits)} to {quantity(high, unit, digits)}"


def is_unfinished(text: str) -> bool:
    """Whether a requirement is a placeholder, or still has one in it, as in "accurate to TBD m"."""
    return is_placeholder(text) or bool(_BLANK_LEFT.search(_without_terms(text.strip())))


def unicode_text(content: bytes) -> str:
    """A file's text, whether it is in UTF-8 or, as PowerShell writes it, in UTF-16."""
    return content.decode(json.detect_encoding(content), errors="replace")


def holds_nothing(start: bytes) -> bool:
    """Whether a document is blank, or says no more than a placeholder. `start` is up to `STUB_BYTES` of it."""
    return len(start) < STUB_BYTES and is_placeholder(unicode_text(start))


def is_placeholder(text: str | None) -> bool:
    """Whether text stands in for a statement: it is empty, only punctuation, a prompt, or puts the matter off."""
    typed = _without_terms((text or "").strip())
    words = " ".join(re.findall(r"[^\W_]+", typed.casefold()))
    is_task = re.match(r"\W*(TODO\b|(?i:to.?do):)", typed)  # a sentence may start with "To do" or "Todo"
    return bool(is_task or _PUT_OFF.match(words) or _SAYS_NOTHING.fullmatch(words))


def _without_terms(text: str) -> str:
    """An abbreviation that the text spells out is a term of its own, and puts nothing off."""
    for term in {match[1] or match[4] for match in _SPELT_OUT.finditer(text)}:
        text = text.replace(term, "term")
    return text


def hash_change(before: str, after: str) -> str:
    return f"SHA-256 {before[:8]}… → {after[:8]}…"
