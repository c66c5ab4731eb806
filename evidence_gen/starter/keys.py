"""Likely `id` and `group` columns. They are only ever suggested, in comments.

The data can rule a key out, but cannot prove one. Row numbers make any two sets look independent, and a group that
is too fine counts one flight as many draws.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evidence_gen.common.wording import listing
from evidence_gen.starter.columns import Candidate, Use
from evidence_gen.starter.survey import KeyColumns, Survey


def possible_keys(columns: Sequence[Candidate]) -> tuple[list[KeyColumns], list[KeyColumns]]:
    """The groups and the ids to try, best first. A counter alone names a row's place, not the data point."""

    def first(use: Use) -> list[str]:
        return [column.name for column in columns if column.use == use and column.readable][:2]

    places = (first("counter") + first("id"))[:2] + first("time")[:1]
    pairs: list[KeyColumns] = [(group, place) for group in first("group") for place in places]
    return [(name,) for name in first("group")], [*((name,) for name in first("id")), *pairs]


@dataclass(frozen=True)
class Keys:
    """The first group and id that no set's rows contradict. Either may be empty."""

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
