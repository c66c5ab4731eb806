"""Whether each region that is taken out of the ODD has its reason."""

from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, Scope
from evidence_gen.checks.outcomes import Verdict, met, not_met
from evidence_gen.common.wording import is_placeholder, listing
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project


class ExclusionsCheck(CheckKind):
    name, code, chapter, about = "exclusions", "EXC", "odd", "odd"
    optional = True

    def scopes(self, project: Project) -> Iterable[Scope]:
        return [Scope()] if project.exclusions else []

    def requirement(self, project: Project, name: str) -> str:
        return "Each exclusion from the ODD shall have a rationale."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        exclusions = assessment.project.exclusions
        if bare := [str(at) for at, exclusion in enumerate(exclusions, 1) if is_placeholder(exclusion.rationale)]:
            return not_met(f"No rationale is stated for exclusion {listing(bare)}.", "Add `rationale`.")
        return met(f"Each exclusion states its rationale ({len(exclusions)} in all).")

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        return stated_as(assessment.project.exclusions, "definition", "reason")
