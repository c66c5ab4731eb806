"""Which columns become parameters, `group` and `id`, and why the others do not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evidence_gen import limits
from evidence_gen.common.wording import listing
from evidence_gen.data.names import split_unit
from evidence_gen.errors import DataError, Problem, suggest
from evidence_gen.starter.columns import Candidate, Use
from evidence_gen.starter.parameters import Proposal, from_numbers, from_texts
from evidence_gen.starter.survey import KeyColumns, Survey

MOST_PROPOSED = 12
_SURPLUS = f"beyond the {MOST_PROPOSED} proposed"
_REASONS = dict.fromkeys(("group", "id", "counter"), "ids and counters") | {"time": "timestamps", "split": "set names"}
_REASONS["pixels"] = "an image's size, or positions in it"


@dataclass
class Choice:
    """Narrowed twice: by the first rows, and then by all of them."""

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
        proposals = {}
        for column in columns if survey.rows else ():
            if column.name in survey.numbers:
                proposal = from_numbers(column, survey.numbers[column.name])
            else:
                proposal = from_texts(column, survey.texts[column.name], bool(self.chosen))
            if proposal.keys:
                proposals[column.name] = proposal
            else:
                self.leave_out(proposal.remark, [column.name])
        if not proposals:
            reasons = "; ".join(f"{reason}: {listing(names)}" for reason, names in self.left_out.items())
            empty = columns and not survey.rows
            cause = "there are no rows" if empty else f"no column looks like a parameter ({reasons})"
            raise DataError(Problem(cause, "Name files of one table, or choose its columns with --columns."))
        return proposals if self.chosen else self._few(proposals)

    def _few(self, proposals: Mapping[str, Proposal]) -> dict[str, Proposal]:
        """The first in the files' order, where constants come last."""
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
    """The groups and the ids to try, best first. A counter alone names a row's place, not the data point."""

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
        for key in filter(None, (self.group, self.id) if dataset in self.surveys else ()):
            own = self.surveys[dataset].keys[key]
            if others := [name for name, each in self.surveys.items() if name != dataset and own.meets(each.keys[key])]:
                return f"values of {listing(key)} also occur in {listing(others)}"
        return ""
