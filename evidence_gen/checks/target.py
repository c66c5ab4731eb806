"""Whether each parameter has a target distribution, and says where it comes from."""

from collections.abc import Iterable

from evidence_gen.checks.base import NO_TARGET, UNCONFIRMED, Assessment, CheckKind, Exhibit, Scope
from evidence_gen.checks.outcomes import (
    AssessedDataset,
    Verdict,
    met,
    not_met,
)
from evidence_gen.common.wording import is_placeholder, listing
from evidence_gen.project.descriptions import SOURCES, distribution
from evidence_gen.project.model import Project


class TargetCheck(CheckKind):
    name, code, chapter, about = "target", "TGT", "odd", "odd"

    def scopes(self, project: Project) -> Iterable[Scope]:
        return (Scope(name=name) for name in project.varying)

    def requirement(self, project: Project, name: str) -> str:
        return f"{name or 'Each parameter that varies'} shall have a target distribution with a source and a rationale."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        parameter = assessment.project.odd[scope.name]
        target = parameter.target
        if target is None:
            return not_met(NO_TARGET.finding, NO_TARGET.remedy)
        if target.rationale and is_placeholder(target.rationale):
            finding = f"The target states no rationale: '{target.rationale}' is a placeholder."
            return not_met(finding, "State the target's `rationale`.")
        if target.source is None or not target.rationale:
            lacking = [key for key in ("source", "rationale") if not getattr(target, key)]
            keys = listing(f"`{key}`" for key in lacking)
            return not_met(f"The target states no {listing(lacking, joint='or')}.", f"Add {keys} to the target.")
        if not parameter.confirmed:
            return UNCONFIRMED
        stated = distribution(target, parameter.unit)
        return met(f"The target is {stated}, from {SOURCES[target.source]}, with a rationale.")

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        bindings = assessment.bindings
        return bindings.shape(scope.name), bindings.target(scope.name), bindings.reasons(scope.name)

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "targets")]
