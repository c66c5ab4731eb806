"""Whether few enough rows lie outside the ODD."""

from collections.abc import Iterator

from evidence_gen.checks.base import UNCONFIRMED, Assessment, CheckKind, Exhibit, Scope, judge_share, unsupplied
from evidence_gen.checks.outcomes import AssessedDataset, Verdict
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.common.wording import listing, percent
from evidence_gen.odd.domain import Domain
from evidence_gen.project.descriptions import exceptions
from evidence_gen.project.model import Project

_REMEDY = (
    "Check the units, and reassess the ODD. If those rows are rightly outside it, "
    "select them with `where` into a set of their own with `role: robustness`."
)


class OutsideCheck(CheckKind):
    name, code, chapter = "outside", "OUT", "data"
    criteria = ("max_outside",)
    listed_when_met = True

    def requirement(self, project: Project, name: str) -> str:
        text = f"At most {percent(project.criteria.max_outside)} of each data set's rows shall lie outside the ODD."
        return text + exceptions(project, "", lambda criteria: percent(criteria.max_outside))

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        project, dataset = assessment.project, assessment.datasets[scope.dataset]
        if dataset.outside is None:
            return unsupplied("rows outside the ODD")
        limit = project.criteria_for(scope.dataset).max_outside
        verdict = judge_share("Outside the ODD", dataset.outside, dataset, limit, _REMEDY)
        if verdict.status == "met" and not all(parameter.confirmed for parameter in project.odd.values()):
            return UNCONFIRMED
        causes = main_causes(assessment.domain, dataset)
        return verdict.adding(f"Causes: {causes}.") if causes else verdict

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        if measured.tally is None:
            return file_hashes(measured)
        causes = {text: rows for rows, text in _causes(assessment.domain, assessment.datasets[scope.dataset]) if rows}
        return measured.tally.rows, measured.tally.outside, causes, assessment.bindings.odd

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "rows")]


def main_causes(domain: Domain, dataset: AssessedDataset) -> str:
    """Why rows lie outside the ODD, the most frequent first. One row may have several."""
    ranked = sorted(_causes(domain, dataset), key=lambda cause: -cause[0])
    return listing([f"{text} ({rows:,})" for rows, text in ranked if rows], 4)


def _causes(domain: Domain, dataset: AssessedDataset) -> Iterator[tuple[int, str]]:
    for name, axis in domain.axes.items():
        result = dataset.parameters[name]
        for case in domain.cases.get(name, ()):
            own, (low, high) = dataset.parameters[case.key], case.parameter.bounds
            if case.parameter.categories != axis.parameter.categories:
                yield own.above or 0, f"{name} not allowed where {case.condition}"
            elif axis.ordered:
                if low > axis.parameter.bounds[0]:
                    yield own.below or 0, f"{name} too low where {case.condition}"
                if high < axis.parameter.bounds[1]:
                    yield own.above or 0, f"{name} too high where {case.condition}"
        yield result.below or 0, f"{name} too low"
        yield result.above or 0, f"{name} too high"
        yield from ((rows, f"unknown {name} '{text}'") for text, rows in result.unknown.items())
    yield from ((rows, f"exclusion {at}") for at, rows in enumerate(dataset.in_exclusion or (), 1))
