"""The checks on the ODD itself: each target and each exclusion must state its reasons."""

from collections.abc import Iterable

from evidence_gen.checks.base import NO_TARGET, UNCONFIRMED, Assessment, CheckKind, CheckScope
from evidence_gen.checks.outcomes import Verdict, met, not_met
from evidence_gen.common.wording import is_placeholder, listing
from evidence_gen.project.cases import cases_of
from evidence_gen.project.descriptions import SOURCES, distribution
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project


class TargetCheck(CheckKind):
    name, code, chapter, about = "target", "TGT", "odd", "odd"
    tables = ("targets",)

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return (CheckScope(name=name) for name in project.varying)

    def requirement(self, project: Project, name: str) -> str:
        if name and _claims_no_share(project, name):
            return f"{name} shall have a rationale for claiming coverage only."
        return f"{name or 'Each parameter that varies'} shall have a target distribution with a source and a rationale."

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        parameter = assessment.project.odd[scope.name]
        target = parameter.target
        if target is None:
            return not_met(NO_TARGET.finding, NO_TARGET.remedy)
        targets = [subject.parameter.target or target for subject in assessment.domain.judged(scope.name)]
        for rationale in (each.rationale for each in (target, *targets)):
            if rationale and is_placeholder(rationale):
                finding = f"The target states no rationale: '{rationale}' is a placeholder."
                return not_met(finding, "State the target's `rationale`.")
        coverage_only = _claims_no_share(assessment.project, scope.name)
        needed = ("rationale",) if coverage_only else ("source", "rationale")
        if lacking := [key for key in needed if not all(getattr(each, key) for each in targets)]:
            keys = listing(f"`{key}`" for key in lacking)
            return not_met(f"The target states no {listing(lacking, joint='or')}.", f"Add {keys} to the target.")
        if not parameter.confirmed:
            return UNCONFIRMED
        if coverage_only or target.source is None:
            return met("The target is coverage only, with a rationale. No share is claimed.")
        stated = distribution(target, parameter.unit)
        return met(f"The target is {stated}, from {SOURCES[target.source]}, with a rationale.")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        bindings = assessment.bindings
        return bindings.shape(scope.name), bindings.target(scope.name), bindings.reasons(scope.name)


def _claims_no_share(project: Project, name: str) -> bool:
    return all(each.is_coverage_only for each in cases_of(name, project.odd).values() or [project.odd[name]])


class ExclusionsCheck(CheckKind):
    name, code, chapter, about = "exclusions", "EXC", "odd", "odd"
    optional = True

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope()] if project.exclusions else []

    def requirement(self, project: Project, name: str) -> str:
        return "Each exclusion from the ODD shall have a rationale."

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        exclusions = assessment.project.exclusions
        if bare := [str(at) for at, exclusion in enumerate(exclusions, 1) if is_placeholder(exclusion.rationale)]:
            return not_met(f"No rationale is stated for exclusion {listing(bare)}.", "Add `rationale`.")
        return met(f"Each exclusion states its rationale ({len(exclusions)} in all).")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        return stated_as(assessment.project.exclusions, "definition", "reason")
