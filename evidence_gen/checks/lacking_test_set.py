"""The gap of a project in which no data set has the test role."""

from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, Exhibit, Scope
from evidence_gen.checks.outcomes import AssessedDataset, Verdict, inconclusive
from evidence_gen.project.model import Project


class LackingTestSetCheck(CheckKind):
    name, code, chapter, about = "test-set", "SET-test", "data", "all datasets"
    optional = True
    lacking_role = "test"

    def scopes(self, project: Project) -> Iterable[Scope]:
        return [] if project.test_sets else [Scope()]

    def requirement(self, project: Project, name: str) -> str:
        return "A test set shall be assessed."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        return inconclusive(
            "No data set has the test role, so nothing shows that the test data covers the ODD.",
            "Add the test set, or give one `role: test`. If it is assessed elsewhere, record a deviation.",
        )

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        return assessment.bindings.odd, {name: assessment.project.role(name) for name in assessment.project.datasets}

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "files")]
