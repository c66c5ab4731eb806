"""Whether few enough values of each parameter are missing."""

from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, Exhibit, Scope, judge_share, unsupplied
from evidence_gen.checks.bindings import file_hashes
from evidence_gen.checks.outcomes import AssessedDataset, Verdict
from evidence_gen.common.wording import percent
from evidence_gen.project.model import Project


class MissingCheck(CheckKind):
    name, code, chapter = "missing", "MIS", "data"
    criteria = ("max_missing",)

    def scopes(self, project: Project) -> Iterable[Scope]:
        return (Scope(dataset, name) for dataset in project.datasets for name in project.odd)

    def requirement(self, project: Project, name: str) -> str:
        return f"{name} shall be missing in at most {percent(project.criteria.max_missing)} of each data set's rows."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        dataset = assessment.datasets[scope.dataset]
        if (missing := dataset.parameters[scope.name].missing) is None:
            return unsupplied("missing values")
        remedy = "Find out why values are missing, and fill them in. For a column with a lower rate, set `hold`."
        return judge_share("Missing", missing, dataset, assessment.project.criteria.max_missing, remedy)

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        if measured.tally is None:
            return file_hashes(measured)
        return measured.tally.rows, measured.tally.parameters[scope.name].missing

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "rows")]
