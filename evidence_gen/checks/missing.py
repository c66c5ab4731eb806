"""Whether few enough values of each parameter are missing, and few enough rows lack any."""

from collections.abc import Iterator

from evidence_gen.checks.base import Assessment, CheckKind, Exhibit, Scope, judge_share, unsupplied
from evidence_gen.checks.bindings import file_hashes
from evidence_gen.checks.outcomes import AssessedDataset, Verdict, inconclusive
from evidence_gen.common.wording import percent
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Project

_REMEDY = "Find out why values are missing, and fill them in. For a column with a lower rate, set `hold`."


class MissingCheck(CheckKind):
    """A check with a parameter's name is on its values. One without is on the set's incomplete rows."""

    name, code, chapter = "missing", "MIS", "data"
    criteria = ("max_missing",)

    def scopes(self, project: Project) -> Iterator[Scope]:
        for key, dataset in project.datasets.items():
            yield from (Scope(key, name) for name in project.odd)
            if _limits_rows(project) and not (dataset.counts or dataset.reported):
                yield Scope(key)

    def requirement(self, project: Project, name: str) -> str:
        if not name:
            limit = project.criteria.incomplete_limit
            return f"At most {percent(limit, limit)} of each data set's rows shall lack any parameter."
        return f"{name} shall be missing in at most {percent(project.criteria.max_missing)} of each data set's rows."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        dataset = assessment.datasets[scope.dataset]
        if not scope.name:
            return _judge_rows(dataset, assessment.project.criteria.incomplete_limit)
        if (missing := dataset.parameters[scope.name].missing) is None:
            return unsupplied("missing values")
        return judge_share("Missing", missing, dataset, assessment.project.criteria.max_missing, _REMEDY)

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        if measured.tally is None:
            return file_hashes(measured)
        if not scope.name:  # its limit is bound here, so that it leaves records on single parameters current
            return measured.tally.rows, measured.tally.incomplete, assessment.project.criteria.incomplete_limit
        return measured.tally.rows, measured.tally.parameters[scope.name].missing

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "rows")]


def _limits_rows(project: Project) -> bool:
    """Whether the limit on rows was set, or asks more than the parameters' own limits do together."""
    criteria = project.criteria
    together = min(float(len(project.odd) * exact(criteria.max_missing)), 1.0)
    return criteria.max_incomplete is not None or criteria.incomplete_limit < together


def _judge_rows(dataset: AssessedDataset, limit: float) -> Verdict:
    if dataset.incomplete is None:
        return inconclusive("The version that read the data did not count incomplete rows.", "Assess the data again.")
    return judge_share("Lacking one parameter or more", dataset.incomplete, dataset, limit, _REMEDY)
