"""Which columns become parameters, and why the others do not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evidence_gen import limits
from evidence_gen.common.wording import listing
from evidence_gen.data.names import split_unit
from evidence_gen.errors import DataError, Problem, suggest
from evidence_gen.starter.columns import Candidate
from evidence_gen.starter.parameters import Proposal, from_numbers, from_texts
from evidence_gen.starter.survey import Survey

MOST_PROPOSED = 12
_SURPLUS = f"beyond the {MOST_PROPOSED} proposed"
_REASONS = dict.fromkeys(("group", "id", "counter"), "ids and counters") | {"time": "timestamps", "split": "set names"}


@dataclass
class Choice:
    """Narrowed twice: by the first rows, and then by all of them."""

    chosen: Sequence[str]  # by the user
    named_only: bool  # the user has named the columns that matter
    left_out: dict[str, list[str]] = field(default_factory=dict)  # by reason

    def leave_out(self, reason: str, names: Iterable[str]) -> None:
        for name in names:
            if self.chosen:
                raise DataError(
                    Problem(f"column '{name}' cannot be a parameter: {reason}", "Remove it from --columns.")
                )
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
            proposal = self._proposal(column, survey)
            if proposal.keys:
                proposals[column.name] = proposal
            else:
                self.leave_out(proposal.remark, [column.name])
        if not proposals:
            reasons = "; ".join(f"{reason}: {listing(names)}" for reason, names in self.left_out.items())
            cause = (
                f"no column looks like a parameter ({reasons})" if survey.rows or not columns else "there are no rows"
            )
            raise DataError(Problem(cause, "Name files of one table, or choose its columns with --columns."))
        return proposals if self.chosen else self._few(proposals)

    def _proposal(self, column: Candidate, survey: Survey) -> Proposal:
        if column.name in survey.numbers:
            return from_numbers(column, survey.numbers[column.name])
        return from_texts(column, survey.texts[column.name], bool(self.chosen))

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
