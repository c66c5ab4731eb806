"""The gaps and deviations as the walkthrough shows them: one step for each kind of check that has any."""

from collections.abc import Iterable
from functools import cached_property

from evidence_gen.rendering.cross_references import ReferenceKey, check_evidence
from evidence_gen.rendering.outline import Outline
from evidence_gen.trace.results import ObjectiveRow, TracedCheck


class Tour:
    def __init__(self, outline: Outline) -> None:
        self._results = outline.results
        deviated = (check for check in outline.results.checks if check.standing == "deviation")
        self.unmet = [*outline.gaps, *deviated]  # the worst first

    @cached_property
    def by_kind(self) -> dict[str, list[TracedCheck]]:
        groups: dict[str, list[TracedCheck]] = {}
        for check in self.unmet:
            groups.setdefault(check.kind, []).append(check)
        return groups

    def under(self, objectives: Iterable[ObjectiveRow]) -> dict[str, list[TracedCheck]]:
        """Those of `by_kind` that bear on these objectives."""
        items = {item.id for objective in objectives for item in objective.items}
        own = {kind: [each for each in checks if items & set(each.items)] for kind, checks in self.by_kind.items()}
        return {kind: checks for kind, checks in own.items() if checks}

    def exhibit(self, check: TracedCheck) -> ReferenceKey | None:
        """The check's most telling figure, or else table."""
        keys = check_evidence(self._results, check)
        return next((key for sort in ("figure", "table") for key in keys if key[0] == sort), None)
