"""From a column's summary to a parameter. A target is never proposed: one fitted to the data would always pass."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from evidence_gen.common.cells import Categories
from evidence_gen.project.fields import exact
from evidence_gen.starter.columns import Candidate
from evidence_gen.starter.summaries import SCALE, NumberSummary, TextSummary

_MOST_CATEGORIES = 30  # unless the user chose the column
_MOST_FULL_CATEGORIES, _FULL = 200, 10  # more are proposed where they average this many rows, as airports may
_FINEST_GRID = 10_000  # points in the range; a finer grid makes no difference to the bins
_HEADINGS = {"heading", "hdg", "bearing", "azimuth", "course", "track", "yaw", "psi", "direction", "dir"}
_NOT_HEADINGS = {"rate", "speed", "distance", "length", "width", "along", "cross"}
_HALF_TURNS = dict.fromkeys(("", "deg", "degree", "degrees", "°"), 180.0) | {"rad": math.pi}
_MARKERS = {sign * (10**digits - 1) for sign in (1, -1) for digits in range(4, 8)} | {-999}


@dataclass(frozen=True)
class Proposal:
    """A parameter's keys and a remark on them, or no keys and the reason to leave the column out."""

    keys: dict[str, Any]
    remark: str = ""


def from_texts(column: Candidate, texts: TextSummary, chosen: bool) -> Proposal:
    if texts.numbers:
        return from_numbers(column, texts.numbers)
    spellings = sorted(texts.distinct or ())
    names = sorted((spellings[at] for at in Categories.of(spellings).index.values()), key=str.casefold)
    if len(names) == 1:
        return Proposal({}, "one text throughout")
    few = len(names) <= min(_MOST_CATEGORIES, texts.count / 2)
    full = len(names) <= min(_MOST_FULL_CATEGORIES, texts.count / _FULL) and not column.mixed
    if names and (chosen or few or full):
        return Proposal({"categories": names})
    if stray := column.mixed:
        return Proposal({}, f"numbers mixed with text such as {stray[:20]!r} (see --missing)")
    return Proposal({}, "free text, or too many different values")


def from_numbers(column: Candidate, numbers: NumberSummary) -> Proposal:
    if not numbers.count:
        return Proposal({}, "no values")
    reach = max(abs(numbers.low), abs(numbers.high))
    if reach and not 1e-90 < reach < 1e90:
        return Proposal({}, "values too large or too small")
    suspects = sorted({numbers.low, numbers.high} & _MARKERS)
    remark = f"If {suspects[0]:.0f} marks a missing value, start again with --missing." if suspects else ""
    return Proposal(({"unit": column.unit} if column.unit else {}) | _shape(column, numbers, reach), remark)


def _shape(column: Candidate, numbers: NumberSummary, reach: float) -> dict[str, Any]:
    if numbers.low == numbers.high:
        return {"value": numbers.low}
    if numbers.high - numbers.low < 1e-10 * reach:
        return {"value": numbers.low, "tolerance": float(f"{2 * (numbers.high - numbers.low):.1g}")}
    # Categories are matched as written, so they cannot stand for values in several units.
    if numbers.distinct and numbers.count >= 10 * len(numbers.distinct) and len(column.stated_units) < 2:
        return {"categories": sorted(numbers.distinct)}
    step = _resolution(numbers)
    if circle := _circle(column, numbers):
        fits = step and (circle[1] - circle[0]) % step == 0
        return {"range": circle, "circular": True} | ({"resolution": step} if fits else {})
    return {"range": _rounded_outward(numbers, step)} | ({"resolution": step} if step else {})


def _resolution(numbers: NumberSummary) -> Fraction | None:
    step = Fraction(numbers.step or 0, SCALE)
    return step if step and numbers.count >= 20 and numbers.high - numbers.low <= _FINEST_GRID * step else None


def _circle(column: Candidate, numbers: NumberSummary) -> list[Fraction] | None:
    """The whole circle, for a heading whose values spread over more than half of it. Noise may overshoot the ends."""
    if not _HEADINGS & set(column.words) or _NOT_HEADINGS & set(column.words):
        return None
    if not (half := _HALF_TURNS.get(column.unit.lower())):
        return None
    for low, high in ((-half, half), (0.0, 2 * half)):
        if max(low - numbers.low, numbers.high - high) <= half / 6 and numbers.high - numbers.low > half:
            return [exact(low), exact(high)]
    return None


def _rounded_outward(numbers: NumberSummary, resolution: Fraction | None) -> list[Fraction]:
    """To the largest of 1, 2 or 5 times a power of ten that is at most a tenth of the span, and onto the grid."""
    low, high = exact(numbers.low), exact(numbers.high)
    power = Fraction(10) ** (math.floor(math.log10(high - low)) - 1)
    step = max(power * factor for factor in (1, 2, 5) if factor == 1 or 10 * power * factor <= high - low)
    if resolution:
        low, high = (round(end / resolution) * resolution for end in (low, high))  # sheds floating-point noise
    units = [step] if step > (resolution or 0) else []
    for unit in filter(None, (*units, resolution)):
        low, high = math.floor(low / unit) * unit, math.ceil(high / unit) * unit
    return [low, high]
