"""The vetted units, and conversion between them. pint does the arithmetic, and is loaded only when two units differ."""

import math
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from typing import Any

DEFINITIONS = ("mach = [mach]", "image_pixel = [image_pixel]", "nato_mil = turn / 6400")

# docs/data-files.md lists the vetted units. pint reads these spellings as people mean them.
AS_IN_PINT = """
    m meter meters metre metres km kilometer kilometers kilometre kilometres
    cm centimeter centimeters centimetre centimetres mm millimeter millimeters millimetre millimetres
    um µm μm micrometer micrometre nanometer nanometers nanometre nanometres
    ft foot feet hft kft yd yard yards mi mile miles nmi nautical_mile nautical_miles
    s sec secs second seconds min mins minute minutes h hr hrs hour hours d day days
    ms msec millisecond milliseconds us µs μs usec microsecond microseconds ns nanosecond nanoseconds
    hertz kHz MHz GHz kt kts kn knot knots mach standard_gravity
    deg degs degree degrees ° rad radian radians mrad milliradian milliradians nato_mil gon
    arcmin arcminute arcsec arcsecond revolution revolutions turn turns
    degC celsius degF fahrenheit degK K kelvin degR rankine
    Pa pascal pascals hPa hectopascal hectopascals kPa kilopascal MPa bar mbar millibar millibars atm psi inHg mmHg
    kg kilogram kilograms gram grams mg t tonne tonnes slug slugs N newton newtons daN kN lbf kgf
    L liter liters litre litres mL ml gal gals gallon gallons qt quart quarts
    J joule joules kJ W watt watts kW hp Wh kWh V volt volts mV A amp ampere amperes mA Ah mAh
    lx lux klx cd % percent ppm
"""

# The other spellings, by pint's name for their unit. One that stands under several units means whichever of them fits
# the other side of a conversion.
SPELLINGS = {
    # Length
    "meter": "M mt",
    "millimeter": "MM",
    "micrometer": "micron microns",
    "nanometer": "nm",
    "hectofoot": "FL",
    "inch": "in inch inches",
    "mile": "SM statute_mile statute_miles",
    "nautical_mile": "NM nm",
    "image_pixel": "px pixel pixels",
    # Frequency, speed and acceleration
    "hertz": "Hz",
    "megahertz": "MHZ Mhz mhz",
    "foot / minute": "fpm",
    "foot / second": "fps",
    "meter / second": "mps",
    "kilometer / hour": "kph kmh",
    "mile / hour": "mph",
    "mach": "Ma M",
    "standard_gravity": "g G",
    # Angle
    "degree": "grad",
    "gon": "grad",
    "milliradian": "mil mils",
    "nato_mil": "mil mils",
    "turn": "rev rotations",
    "turn / minute": "rpm",
    "turn / second": "rps Hz",
    "degree / second": "dps",
    # Temperature and pressure
    "degC": "C ℃",
    "degF": "F ℉",
    "millibar": "mb",
    "force_pound / foot ** 2": "psf",
    "inch_Hg": "Hg in inch inches",
    "millimeter_Hg": "Hg",
    "inch_H2O": "inWC in inch inches",
    # Mass, force, volume, flow and others
    "kilogram": "kgs",
    "gram": "g",
    "metric_ton": "mt",
    "pound": "lb lbs lbm pound pounds",
    "force_pound": "lb lbs pound pounds",
    "newton * meter": "Nm",
    "gallon": "USG",
    "pound / hour": "pph",
    "gallon / hour": "gph",
    "liter / hour": "lph",
    "ampere": "amps",
    "percent": "pct %RPM",
}

# In another case, these are other units: Mm is not mm, and mHz is not MHz.
CASE_MATTERS = frozenset(
    "mm MM ms mg ml mL MHz MHZ Mhz mhz MPa mV mA Ma mAh t d A N K".split()  # noqa: SIM905 (as in the table above)
)

_PHRASES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?:\bdeg(?:rees?)?\.?|[°º])[ _]?([CFKR])\b", r"deg\1"),
    (r"\bdeg(?:rees?)?[ _](celsius|fahrenheit|kelvin)\b", r"\1"),
    (r"\bin(?:ch|ches)?\.?[ _-]?Hg\b", "inHg"),
    (r"\bmm[ _-]Hg\b", "mmHg"),
    (r"\b(nautical|statute|nato) (?=mil)", r"\1_"),
    (r"\bdeg(?:rees?)?[ _]?(?:north|east|N|E)\b", "deg"),  # as the CF conventions write latitude and longitude
    (r"\b(deg|rad|ft|km|kg|lbs?)p(s|sec|min|h|hr)\b", r"\1/\2"),
    (r"\bftpm\b", "fpm"),
    (r"\b(m|ft?)ps[s2]\b", lambda match: "m/s^2" if match[1] in "mM" else "ft/s^2"),
    (r" per ", "/"),
    (r"(?<=[a-z])-(?=[a-z])", "*"),
)
# X-Plane joins a datum to its unit, as in `ktgs`, `mphas` and `ftagl`.
_DATUM = re.compile(
    r"(?:(?<=^K)|\s+)([ICTE]AS)$|(?:(?<=^kt)|(?<=^kts)|(?<=^mph))[\s_]*([ICTE]?AS|GS)$"
    r"|(?:[\s_]+|(?<=^ft)|(?<=^m)|(?<=^deg))(AGL|A?MSL|HAE|WGS(?:-?84)?|baro|QNH|QFE|STD|true|mag(?:netic)?)$",
    re.IGNORECASE,
)
_NAMES_DATUM = re.compile(r"(?:agl|a?msl|baro|qnh|true|mag)$", re.IGNORECASE)
_SAME_DATUM = {"AMS": "MSL", "WGS": "HAE", "QNH": "BAR", "AS": ""}
# Words joined by /, * or spaces, each with a small power.
_WORD = r"(?:(?![¹²³])[^\W\d]|[°%℃℉])+"
_POWER = r"(?:\^|\*\*)-?\d|⁻?[¹²³]|-?\d"
_FACTOR = re.compile(rf"(/?) ?({_WORD})({_POWER})?")
_SPELLING = re.compile(rf"(?:1 ?/ ?)?{_WORD}(?:{_POWER})?(?:(?: ?[/*·] ?| ){_WORD}(?:{_POWER})?){{0,3}}")
_PLAIN_POWER = str.maketrans("⁻¹²³", "-123", "^*")
_UTC_OFFSET = re.compile(r"(?i:UTC|GMT) ?[+−-] ?0?[1-9][\d:.]*")
_ZONE_NAME = r"(?:[A-Z]|[CEMW]E|A[CEKW]|NZ)[DS]T|[CEW]ET|MES?Z|(?:Africa|America|Asia|Australia|Europe|Pacific|US)/.+"
OTHER_ZONE = re.compile(rf"{_UTC_OFFSET.pattern}|{_ZONE_NAME}|(?i:local(?: time)?|lcl|lt)")
_LONGEST = 60
_LOCK = threading.Lock()


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in DEFINITIONS:
        registry.define(definition)
    return registry


@lru_cache(maxsize=1024)
def _units_spelt(word: str) -> list[str]:
    """The units that a word may mean as it is written, or else in any other case."""
    spellings = [(unit, spelling) for unit, listed in SPELLINGS.items() for spelling in listed.split()]
    spellings += [(spelling, spelling) for spelling in AS_IN_PINT.split()]
    exact = [unit for unit, spelling in spellings if spelling == word]
    folded = word.casefold()
    return exact or [unit for unit, each in spellings if each.casefold() == folded and each not in CASE_MATTERS]


def _meanings(text: str) -> list[str]:
    """Each way to read the text, in pint's words. Empty if it is not made of vetted units."""
    if len(text) > _LONGEST:
        return []
    text = " ".join(text.split())
    for phrase, word in _PHRASES:
        text = re.sub(phrase, word, text, flags=re.IGNORECASE)
    if not _SPELLING.fullmatch(text):
        return []
    factors = []
    for divides, word, power in _FACTOR.findall(text):
        exponent = int(power.translate(_PLAIN_POWER) or 1)
        units = _units_spelt(word)
        factors.append([f"({unit}) ** {-exponent if divides else exponent}" for unit in units if exponent])
    return [" * ".join(choice) for choice in product(*factors)]


def _split(text: str) -> tuple[str, str]:
    """The unit, and what it is measured from: `ft AGL` is ft and AGL, `KIAS` is kt and IAS, and `FL` is from STD."""
    if len(text) > _LONGEST or not (match := _DATUM.search(text)):
        return text, "STD" if text.upper() == "FL" else ""
    unit, datum = text[: match.start()], (match[1] or match[2] or match[3]).upper()[:3]
    return "kt" if unit.upper() == "K" and match[1] else unit, _SAME_DATUM.get(datum, datum)


def without_zero(text: str, keep_start: bool = False) -> str:
    """The unit without its datum, and without the start of a count of time: `ft AGL` is ft, and `s since 1970` is s."""
    return _split(text if keep_start else text.partition(" since ")[0])[0]


def is_unit(text: str) -> bool:
    """Whether the text is made of vetted units."""
    return bool(_meanings(_split(text.strip())[0]))


def resembles_unit(text: str) -> bool:
    """Whether the text may be meant as a unit, vetted or not: `furlong` and `ft radio` may, and `left` may not."""
    words = text.split()
    if is_unit(text) or (words and words[0].casefold() != "in" and is_unit(words[0])):
        return True
    if re.search(r" since \d", text) or _UTC_OFFSET.fullmatch(text):
        return True
    if len(text) > _LONGEST or not _SPELLING.fullmatch(text):
        return False
    with _LOCK:
        return all(_registry().parse_unit_name(word) for _, word, _ in _FACTOR.findall(text))


def same_unit(one: str, other: str) -> bool:
    """Whether two spellings name one unit. `nm` is ambiguous by itself, but beside `NM` it means nautical miles."""
    if {one, other} == {"nm", "NM"}:
        return True
    try:
        return conversion(one, other) == (1, 0)
    except ValueError:
        return False


def may_mean(stated: str, declared: str) -> bool:
    """Whether the unit that a file states can mean the one that the project declares, as `nm` can mean `NM`."""
    if stated == declared or not is_unit(stated):
        return True
    try:
        return (1, 0) in _conversions(stated, declared)
    except ValueError:
        return False


@lru_cache(maxsize=1024)
def units_in(name: str) -> tuple[str, ...]:
    """The units that a column's name may end with, as `alt_ft_agl` and `vs, m/s` do. The longest comes first."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    words = [word for word in re.findall(r"[\w°%^]+", spaced.replace("_", " ")) if word.casefold() != "per"]
    datum = ""
    if words and (match := _NAMES_DATUM.search(words[-1])):
        words[-1:], datum = filter(None, [words[-1][: match.start()]]), f" {match[0].upper()}"
    endings = []
    for start in range(max(len(words) - 3, 1), len(words)):
        ending = "/".join(words[start:])
        if words[start - 1].casefold() not in ("of", "to"):  # as in `time_of_day`
            endings += ["ms", "m/s"] if ending == "ms" else [ending]  # as in `delay_ms` and `wind_ms`
    return tuple(ending + datum for ending in endings if is_unit(ending))


def other_unit_in(name: str, unit: str) -> str:
    """A unit that a column's name ends with, if it would need converting to this one, or has another datum."""
    for hinted in units_in(name):
        with suppress(ValueError):
            is_same = (1, 0) in _conversions(without_zero(hinted), without_zero(unit))
            return "" if is_same and may_mean(hinted, unit) else hinted
    return ""


@cache
def conversion(source: str, target: str) -> tuple[float, float]:
    """The `scale` and `shift` for which target = source × scale + shift. Raises ValueError with the cause."""
    if source == target or not source:
        return 1.0, 0.0
    if "1" in (source, target):
        return (_one_in(target) if source == "1" else 1 / _one_in(source)), 0.0
    found = _conversions(source, target)
    if len(found) > 1:
        with _LOCK:
            old, new = (set(map(_registry().parse_units, _meanings(_split(each)[0]))) for each in (source, target))
        if old == new:  # as for `mil` and `mils`, whichever is meant
            return 1.0, 0.0
        plain = "'NM' or 'nanometer', 'deg' or 'gon', 'NATO mil' or 'mrad', 'inHg', 'mmHg' or 'inWC'"
        raise ValueError(f"'{source}' to '{target}' is ambiguous; write a unit with one meaning, such as {plain}")
    return found.pop()


def _one_in(unit: str) -> float:
    """The CF conventions write 1 for a pure number: a fraction, a count, a Mach number, a load factor or radians."""
    if not is_unit(unit) or any(same_unit(unit, each) for each in ("mach", "g", "rad")):
        return 1.0
    try:
        return 100 * conversion("%", unit)[0]
    except ValueError:
        raise ValueError(f"'1' is a pure number, and '{unit}' is not") from None


def _conversions(source: str, target: str) -> set[tuple[float, float]]:
    """A scale and a shift for each reading in which both units measure the same thing. Raises ValueError if none."""
    if not target:
        raise ValueError(f"the parameter has no unit for '{source}'")
    (old, old_datum), (new, new_datum) = _split(source), _split(target)
    if old_datum and new_datum and old_datum != new_datum:
        raise ValueError(f"'{source}' and '{target}' differ by more than their unit")
    if old == new:
        return {(1.0, 0.0)}
    for text in (old, new):
        if not _meanings(text):
            raise ValueError(f"'{text}' is not a known unit")
    found = {each for pair in product(_meanings(old), _meanings(new)) if (each := _linear(*pair))}
    if not found:
        raise ValueError(f"'{source}' and '{target}' measure different things")
    return found


def _linear(source: str, target: str) -> tuple[float, float] | None:
    with _LOCK:
        registry = _registry()
        old, new = registry.parse_units(source), registry.parse_units(target)
        # Root units keep the radian, so an angle is not taken for a percentage.
        if registry.get_root_units(old, check_nonmult=False)[1] != registry.get_root_units(new, check_nonmult=False)[1]:
            return None
        try:
            shift, far = (registry.Quantity(value, old).to(new).magnitude for value in (0.0, 2.0**30))
        except TypeError:  # a temperature, and a difference of temperatures
            return None
    scale = (far - shift) / 2.0**30
    return (1.0, 0.0) if math.isclose(scale, 1, rel_tol=1e-12) and not shift else (float(scale), float(shift))
