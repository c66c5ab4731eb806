"""Whether few enough rows lie outside the ODD."""

from collections.abc import Iterator

from evidence_gen.checks.base import UNCONFIRMED, Assessment, CheckKind, Exhibit, Scope, judge_share, unsupplied
from evidence_gen.checks.bindings import file_hashes
from evidence_gen.checks.outcomes import AssessedDataset, Verdict
from evidence_gen.common.wording import listing, percent
from evidence_gen.project.model import Project


class OutsideCheck(CheckKind):
    name, code, chapter = "outside", "OUT", "data"
    criteria = ("max_outside",)
    listed_when_met = True

    def requirement(self, project: Project, name: str) -> str:
        return f"At most {percent(project.criteria.max_outside)} of each data set's rows shall lie outside the ODD."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        project, dataset = assessment.project, assessment.datasets[scope.dataset]
        if dataset.outside is None:
            return unsupplied("rows outside the ODD")
        remedy = "Reassess the ODD, check the units, or remove those rows."
        verdict = judge_share("Outside the ODD", dataset.outside, dataset, project.criteria.max_outside, remedy)
        if verdict.status == "met" and not all(parameter.confirmed for parameter in project.odd.values()):
            return UNCONFIRMED
        causes = [f"{text} ({rows:,})" for rows, text in sorted(_causes(dataset), key=lambda cause: -cause[0]) if rows]
        return verdict.adding(f"Causes: {listing(causes, 4)}.") if causes else verdict

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        if measured.tally is None:
            return file_hashes(measured)
        causes = {text: rows for rows, text in _causes(assessment.datasets[scope.dataset]) if rows}
        return measured.tally.rows, measured.tally.outside, causes, assessment.bindings.odd

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "rows")]


def _causes(dataset: AssessedDataset) -> Iterator[tuple[int, str]]:
    for name, result in dataset.parameters.items():
        yield result.below or 0, f"{name} too low"
        yield result.above or 0, f"{name} too high"
        yield from ((rows, f"unknown {name} '{text}'") for text, rows in result.unknown.items())
    yield from ((rows, f"exclusion {at}") for at, rows in enumerate(dataset.in_exclusion or (), 1))
