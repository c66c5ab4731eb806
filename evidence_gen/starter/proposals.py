"""Which columns become parameters, and of what shape. No target is proposed: one fitted to the data always passes."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from evidence_gen.common.cells import Categories
from evidence_gen.common.wording import listing, name_parts
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.fields import exact
from evidence_gen.starter.columns import IDS, Candidate
from evidence_gen.starter.survey import FEW_NUMBERS, MOST_TEXTS, SCALE, ColumnSummary, Survey

Proposal = dict[str, Any]  # a parameter's keys, and perhaps a `remark`

_REASONS = {"group": IDS, "parameter": "too many columns"}
_MOST_PROPOSED = 12
_FINEST_GRID = 10_000  # points in the range; a finer grid makes no difference to the bins
_UNITS = {name: name for name in ("ft", "m", "km", "kt", "kts", "deg", "rad", "s", "ms", "kg", "fpm")} | {"mps": "m/s"}
_HEADINGS = {"heading", "hdg", "bearing", "azimuth", "course", "track", "yaw", "psi", "direction", "dir"}
_NOT_HEADINGS = {"rate", "speed", "distance", "length", "width", "along", "cross"}
_HALF_TURNS = dict.fromkeys(("", "deg", "degree", "degrees", "°"), 180.0) | {"rad": math.pi}
_MARKERS = {-999, -9999, 9999, -99_999, 99_999, -999_999, 999_999, -9_999_999, 9_999_999}


def propose(columns: Sequence[Candidate], survey: Survey, chosen: bool) -> tuple[dict[str, Proposal], dict[str, str]]:
    """The parameters, and the reason why each other column is left out."""
    parameters, reasons = {}, {}
    for column in columns:
        summary = survey.columns.get(column.name)
        proposal = _proposal(column.name, summary, chosen) if summary else _REASONS.get(column.use, column.use)
        if isinstance(proposal, dict):
            parameters[column.name] = proposal
        elif not chosen:
            reasons[column.name] = proposal
        elif column.wanted:
            cause = f"column '{column.name}' cannot be a parameter: {proposal}"
            raise DataError(Problem(cause, "Remove it from --columns."))
    if not parameters:
        cause = f"no column looks like a parameter: {listing(f'{name} ({why})' for name, why in reasons.items())}"
        raise DataError(Problem(cause, "Name files of one table, or choose its columns with --columns."))
    if not chosen:  # a wide table gives a short file, and constants are the first to go
        for name in sorted(parameters, key=lambda name: "value" in parameters[name])[_MOST_PROPOSED:]:
            del parameters[name]
            reasons[name] = _REASONS["parameter"]
    return parameters, reasons


def _proposal(name: str, summary: ColumnSummary, chosen: bool) -> Proposal | str:
    """The parameter's keys, or the reason to leave the column out."""
    if not summary.count:
        return "no values"
    if not summary.numeric:
        return _categories(summary, chosen)
    reach = max(abs(summary.low), abs(summary.high))
    if reach and not 1e-90 < reach < 1e90:
        return "values too large or too small"
    words = name_parts(name)
    unit = summary.units[0] if summary.units else _unit_in(words)
    proposal = ({"unit": unit} if unit else {}) | _shape(words, unit, summary, reach)
    if suspects := {summary.low, summary.high} & _MARKERS:
        proposal["remark"] = f"If {min(suspects):.0f} marks a missing value, start again with --missing."
    return proposal


def _categories(summary: ColumnSummary, chosen: bool) -> Proposal | str:
    """Up to 30 texts must average 2 rows each. Up to 200, as airports may be, must average 10."""
    spellings = sorted(summary.texts)
    names = sorted((spellings[at] for at in Categories.of(spellings).index.values()), key=str.casefold)
    if len(names) == 1:
        return "one text throughout"
    most = MOST_TEXTS if chosen else max(min(30, summary.count / 2), min(200, summary.count / 10))
    if len(names) > most or len(spellings) > MOST_TEXTS or max(map(len, names)) > 80:
        return "free text, or numbers mixed with text"
    return {"categories": names}


def _unit_in(words: list[str]) -> str:
    """The name's last word, as in `alt_ft`, but not as in `speed_m_s`."""
    is_compound = "per" in words or (len(words) > 2 and words[-2] in _UNITS)
    return _UNITS.get(words[-1], "") if len(words) > 1 and not is_compound else ""


def _shape(words: list[str], unit: str, summary: ColumnSummary, reach: float) -> Proposal:
    span = summary.high - summary.low
    if span <= 1e-10 * reach:
        return {"value": summary.low} | ({"tolerance": float(f"{2 * span:.1g}")} if span else {})
    # Categories are matched as written, so they cannot stand for values in several units.
    if len(summary.numbers) <= min(FEW_NUMBERS, summary.count / 10) and len(summary.units) < 2:
        return {"categories": sorted(summary.numbers)}
    step = Fraction(summary.step or 0, SCALE)
    if summary.count < 20 or span > _FINEST_GRID * step:
        step = Fraction(0)
    # A heading whose values spread over more than half the circle gets all of it. Noise may overshoot the ends.
    if _HEADINGS & set(words) and not _NOT_HEADINGS & set(words) and (half := _HALF_TURNS.get(unit.lower())):
        for low, high in ((-half, half), (0.0, 2 * half)):
            if max(low - summary.low, summary.high - high) <= half / 6 and span > half:
                fits = step and exact(2 * half) % step == 0
                return {"range": [low, high], "circular": True} | ({"resolution": step} if fits else {})
    return {"range": _rounded_outward(summary, step)} | ({"resolution": step} if step else {})


def _rounded_outward(summary: ColumnSummary, resolution: Fraction) -> list[Fraction]:
    """To the largest of 1, 2 or 5 times a power of ten that is at most a tenth of the span, and onto the grid."""
    low, high = exact(summary.low), exact(summary.high)
    power = Fraction(10) ** (math.floor(math.log10(high - low)) - 1)
    step = max(power * factor for factor in (1, 2, 5) if factor == 1 or 10 * power * factor <= high - low)
    if resolution:
        low, high = (round(end / resolution) * resolution for end in (low, high))  # sheds floating-point noise
    for each in filter(None, (max(step, resolution), resolution)):
        low, high = math.floor(low / each) * each, math.ceil(high / each) * each
    return [low, high]
