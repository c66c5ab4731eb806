"""Which columns become parameters, `group` and `id`. No target is proposed: one fitted to the data always passes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from evidence_gen import limits
from evidence_gen.common.cells import Categories
from evidence_gen.common.wording import listing
from evidence_gen.data.names import split_unit
from evidence_gen.errors import DataError, Problem, suggest
from evidence_gen.project.fields import exact
from evidence_gen.starter.columns import Candidate, Use
from evidence_gen.starter.survey import SCALE, ColumnSummary, KeyColumns, NumberSummary, Survey

MOST_PROPOSED = 12
_SURPLUS = f"beyond the {MOST_PROPOSED} proposed"
_REASONS = dict.fromkeys(("group", "id", "counter"), "ids and counters") | {"time": "timestamps", "split": "set names"}
_REASONS["pixels"] = "an image's size, or positions in it"
_MOST_CATEGORIES = 30  # unless the user chose the column
_MOST_FULL_CATEGORIES, _FULL = 200, 10  # more are proposed where they average this many rows, as airports may
_FINEST_GRID = 10_000  # points in the range; a finer grid makes no difference to the bins
_HEADINGS = {"heading", "hdg", "bearing", "azimuth", "course", "track", "yaw", "psi", "direction", "dir"}
_NOT_HEADINGS = {"rate", "speed", "distance", "length", "width", "along", "cross"}
_HALF_TURNS = dict.fromkeys(("", "deg", "degree", "degrees", "°"), 180.0) | {"rad": math.pi}
_MARKERS = {-999, -9999, 9999, -99_999, 99_999, -999_999, 999_999, -9_999_999, 9_999_999}


@dataclass(frozen=True)
class Proposal:
    """A parameter's keys and a remark on them, or no keys and the reason to leave the column out."""

    keys: dict[str, Any]
    remark: str = ""


def _proposal(column: Candidate, summary: ColumnSummary, chosen: bool) -> Proposal:
    if summary.numbers:
        return _from_numbers(column, summary.numbers)
    spellings = sorted(summary.distinct or ())
    names = sorted((spellings[at] for at in Categories.of(spellings).index.values()), key=str.casefold)
    if len(names) == 1:
        return Proposal({}, "one text throughout")
    few = len(names) <= min(_MOST_CATEGORIES, summary.count / 2)
    full = len(names) <= min(_MOST_FULL_CATEGORIES, summary.count / _FULL) and not column.mixed
    if names and (chosen or few or full):
        return Proposal({"categories": names})
    if stray := column.mixed:
        return Proposal({}, f"numbers mixed with text such as {stray[:20]!r} (see --missing)")
    return Proposal({}, "free text, or too many different values")


def _from_numbers(column: Candidate, numbers: NumberSummary) -> Proposal:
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
    if not resolution or step > resolution:
        low, high = _widened(low, high, step)
    return _widened(low, high, resolution) if resolution else [low, high]


def _widened(low: Fraction, high: Fraction, step: Fraction) -> list[Fraction]:
    return [math.floor(low / step) * step, math.ceil(high / step) * step]


@dataclass
class Choice:
    """The columns that become parameters. The first rows rule some out, and the survey of all rows rules out more."""

    chosen: Sequence[str]  # by the user
    named_only: bool  # the user has named the columns that matter
    left_out: dict[str, list[str]] = field(default_factory=dict)  # by reason

    def leave_out(self, reason: str, names: Iterable[str]) -> None:
        for name in names:
            if self.chosen:
                cause = f"column '{name}' cannot be a parameter: {reason}"
                raise DataError(Problem(cause, "Remove it from --columns."))
            self.left_out.setdefault(reason, []).append(name)

    def to_survey(self, columns: Sequence[Candidate], partial: Sequence[str]) -> list[Candidate]:
        """`partial` names the columns that some file lacks."""
        if self.chosen:
            columns = list({column.name: column for column in _named(self.chosen, columns, partial)}.values())
        else:
            self.leave_out("not in every file", partial)
        kept: list[Candidate] = []
        for column in columns:
            if reason := self._objection(column, len(kept)):
                self.leave_out(reason, [column.name])
            else:
                kept.append(column)
        return kept

    def _objection(self, column: Candidate, kept: int) -> str:
        if kept >= limits.PARAMETERS:
            return f"beyond the limit of {limits.PARAMETERS}" if self.chosen else _SURPLUS
        if not column.readable or len(column.name) > 200 or column.name == "<<":
            return "binary content, or an unusable name"
        if self.chosen:
            return ""
        return "not named by --header" if self.named_only and column.unnamed else _REASONS.get(column.use, "")

    def parameters(self, columns: Sequence[Candidate], survey: Survey) -> dict[str, Proposal]:
        remedy = "Name files of one table, or choose its columns with --columns."
        if columns and not survey.rows:
            raise DataError(Problem("there are no rows", remedy))
        proposals = {}
        for column in columns:
            proposal = _proposal(column, survey.columns[column.name], bool(self.chosen))
            if proposal.keys:
                proposals[column.name] = proposal
            else:
                self.leave_out(proposal.remark, [column.name])
        if not proposals:
            reasons = "; ".join(f"{reason}: {listing(names)}" for reason, names in self.left_out.items())
            raise DataError(Problem(f"no column looks like a parameter ({reasons})", remedy))
        return proposals if self.chosen else self._few(proposals)

    def _few(self, proposals: Mapping[str, Proposal]) -> dict[str, Proposal]:
        """The first proposals in the files' order, with constants last, so that a wide table gives a short file."""
        kept = set(sorted(proposals, key=lambda name: "value" in proposals[name].keys)[:MOST_PROPOSED])
        self.left_out[_SURPLUS] = [name for name in proposals if name not in kept] + self.left_out.get(_SURPLUS, [])
        self.left_out = {reason: names for reason, names in self.left_out.items() if names}
        return {name: proposal for name, proposal in proposals.items() if name in kept}


def _named(names: Sequence[str], columns: Sequence[Candidate], partial: Sequence[str]) -> Iterable[Candidate]:
    known = {column.name.casefold(): column for column in columns} | {column.name: column for column in columns}
    for name in names:
        spellings = (name, name.casefold(), split_unit(name)[0].casefold())
        if not (column := next((known[each] for each in spellings if each in known), None)):
            cause = f"column '{name}' is not in every file" if name in partial else f"there is no column '{name}'"
            raise DataError(Problem(cause, suggest(name, (each.name for each in columns))))
        yield column


def possible_keys(columns: Sequence[Candidate]) -> tuple[list[KeyColumns], list[KeyColumns]]:
    """The groups and the ids to try, best first. A counter is an id only with its group, as `step` is with `flight`."""

    def first(use: Use) -> list[str]:
        return [column.name for column in columns if column.use == use and column.readable][:2]

    places = (first("counter") + first("id"))[:2] + first("time")[:1]
    pairs: list[KeyColumns] = [(group, place) for group in first("group") for place in places]
    return [(name,) for name in first("group")], [*((name,) for name in first("id")), *pairs]


@dataclass(frozen=True)
class Keys:
    """The first group and id that no set's rows contradict. Either may be empty, and both are only suggested.

    The data cannot prove a key: row numbers make any two sets look independent, and too fine a group splits a flight.
    """

    group: KeyColumns
    id: KeyColumns
    surveys: Mapping[str, Survey]  # of the sets that have rows

    @classmethod
    def among(cls, groups: Sequence[KeyColumns], ids: Sequence[KeyColumns], surveys: Mapping[str, Survey]) -> "Keys":
        filled = {name: survey for name, survey in surveys.items() if survey.rows}
        sketches = [(key, sketch) for survey in filled.values() for key, sketch in survey.keys.items()]
        unfit = {key for key, sketch in sketches if sketch.blank or (key in ids and sketch.repeats)}
        group, identity = (next((key for key in keys if key not in unfit), ()) for keys in (groups, ids))
        return cls(group, identity, filled)

    def shared(self, dataset: str) -> str:
        """Says which other sets hold some of this one's groups or ids."""
        if dataset not in self.surveys:
            return ""
        for key in filter(None, (self.group, self.id)):
            own = self.surveys[dataset].keys[key]
            if others := [name for name, each in self.surveys.items() if name != dataset and own.meets(each.keys[key])]:
                return f"values of {listing(key)} also occur in {listing(others)}"
        return ""
