"""The gaps and deviations as the walkthrough shows them: one step for each chapter that has any."""

from collections.abc import Iterable
from functools import cached_property
from typing import get_args

from evidence_gen.checks.kinds import KINDS
from evidence_gen.project.model import Chapter
from evidence_gen.rendering.cross_references import CrossReferences, ReferenceKey, check_evidence
from evidence_gen.rendering.outline import Outline
from evidence_gen.results.model import ObjectiveRow, TracedCheck


class Tour:
    def __init__(self, outline: Outline) -> None:
        self._results = outline.results
        deviated = (check for check in outline.results.checks if check.standing == "deviation")
        self.unmet = [*outline.gaps, *deviated]  # the worst first

    @cached_property
    def by_chapter(self) -> dict[str, list[TracedCheck]]:
        chapters = {
            name: [check for check in self.unmet if KINDS[check.kind].chapter == name] for name in get_args(Chapter)
        }
        return {name: checks for name, checks in chapters.items() if checks}

    def under(self, objectives: Iterable[ObjectiveRow]) -> dict[str, list[TracedCheck]]:
        """Those of `by_chapter` that bear on these objectives."""
        items = {item.id for objective in objectives for item in objective.items}
        own = {name: [each for each in checks if items & set(each.items)] for name, checks in self.by_chapter.items()}
        return {name: checks for name, checks in own.items() if checks}

    def exhibits(self, check: TracedCheck, references: CrossReferences) -> list[ReferenceKey]:
        """The check's most telling figure or table, and any examples of the rows at fault."""
        examples = [("table", name) for name in KINDS[check.kind].examples if references.is_numbered("table", name)]
        return [*check_evidence(self._results, check)[:1], *examples]
