"""Unit conversion through pint, which is loaded only when two spellings differ."""

import re
import threading
from contextlib import suppress
from functools import cache
from typing import Any

_AVIATION = {
    "NM": "nautical_mile",
    "kts": "knot",
    "fpm": "(ft/min)",
    "fps": "(ft/s)",
    "FL": "hectofoot",
    "kph": "(km/h)",
    "mb": "millibar",
}
# What these mean where pint's first reading (coulomb, farad, gram, one per second) does not fit the other unit.
_SECOND_MEANINGS = {"C": "degC", "F": "degF", "g": "standard_gravity", "G": "standard_gravity", "Hz": "revolution/s"}
_DATUM = re.compile(r"(?:(?<=^K)|\s+)([ICTE]AS)$|\s+(AGL|A?MSL|HAE|true|mag(?:netic)?)$", re.IGNORECASE)
# Words joined by /, * or spaces, each with a small power. pint would evaluate any arithmetic.
_FACTOR = r"(?:[^\W\d]|[°%])+\d?(?:(?:\^|\*\*)-?\d|⁻[¹²³])?"
_SPELLING = re.compile(rf"(?:1 ?/ ?)?{_FACTOR}(?:(?: ?[/*·] ?| ){_FACTOR}){{0,5}}")
_LOCK = threading.Lock()


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@cache
def _parse(text: str) -> Any:
    """The pint unit that `text` spells as typed or else in lower case, or None."""
    if len(text) > 60 or not _SPELLING.fullmatch(text):
        return None
    for spelling in (text, text.lower()):
        spelling = re.sub(r"[A-Za-z]+", lambda word: _AVIATION.get(word[0], word[0]), spelling)
        try:
            with _LOCK:
                return _registry().parse_units(re.sub(r"(?<=[A-Za-z])(\d)", r"**\1", spelling))
        except Exception:  # pint's parser raises errors of many families
            continue
    return None


def _split(text: str) -> tuple[str, str]:
    """The unit, and what it is measured from: `ft AGL` is ft and AGL, `KIAS` is kt and IAS."""
    if not (datum := _DATUM.search(text)):
        return text, ""
    unit = text[: datum.start()]
    return "kt" if unit.upper() == "K" and datum[1] else unit, (datum[1] or datum[2]).upper()[:3].replace("AMS", "MSL")


def is_unit(text: str) -> bool:
    """Whether the text names a known unit."""
    return _parse(_split(text.strip())[0]) is not None


def same_unit(one: str, other: str) -> bool:
    """Whether two spellings name one unit. `nm` is whichever of its two meanings the other says."""
    if {one, other} in ({"nm", "NM"}, {"nm", "nanometer"}):
        return True
    try:
        scale, shift = conversion(one, other)
    except ValueError:
        return False
    return abs(scale - 1) < 1e-12 and shift == 0


@cache
def conversion(source: str, target: str) -> tuple[float, float]:
    """The `scale` and `shift` for which target = source × scale + shift. Raises ValueError with the cause."""
    if source == target or not source:
        return 1.0, 0.0
    (old, old_datum), (new, new_datum) = _split(source), _split(target)
    if old_datum and new_datum and old_datum != new_datum:
        raise ValueError(f"'{source}' and '{target}' differ by more than their unit")
    try:
        return _linear(old, new)
    except ValueError:
        with suppress(ValueError):
            return _linear(_SECOND_MEANINGS.get(old, old), _SECOND_MEANINGS.get(new, new))
        raise


def _linear(source: str, target: str) -> tuple[float, float]:
    if source == target:
        return 1.0, 0.0
    for text in (source, target):
        if re.search(r"\bnm\b", text):
            raise ValueError("'nm' may mean nautical miles or nanometres; write 'NM' or 'nanometer'")
        if _parse(text) is None:
            raise ValueError(f"'{text}' is not a known unit" if text else f"the parameter has no unit for '{source}'")
    with _LOCK:
        registry = _registry()
        old, new = _parse(source), _parse(target)
        # Root units keep the radian, so an angle is not taken for a percentage.
        if registry.get_root_units(old, check_nonmult=False)[1] != registry.get_root_units(new, check_nonmult=False)[1]:
            raise ValueError(f"'{source}' and '{target}' measure different things")
        try:
            shift, one, far = (registry.Quantity(value, old).to(new).magnitude for value in (0.0, 1.0, 2.0**30))
        except TypeError as error:
            raise ValueError(f"'{source}' cannot be converted to '{target}'") from error
    scale = (far - shift) / 2.0**30
    if not abs(one - shift - scale) <= 1e-6 * abs(scale):
        raise ValueError(f"'{source}' is not a linear multiple of '{target}'")
    return float(scale), float(shift)
