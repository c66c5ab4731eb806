"""Whether each data set says where it comes from, and what kind of data it holds."""

from collections import Counter
from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, Exhibit, Scope
from evidence_gen.checks.outcomes import AssessedDataset, Verdict, met, not_met
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.common.wording import is_placeholder
from evidence_gen.project.model import DataKind, Dataset, Project
from evidence_gen.scan.measurements import Measured


class OriginCheck(CheckKind):
    name, code, chapter = "origin", "ORG", "data"

    def scopes(self, project: Project) -> Iterable[Scope]:
        return map(Scope, project.datasets)

    def requirement(self, project: Project, name: str) -> str:
        return "Each data set shall state its origin."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        origin = assessment.project.datasets[scope.dataset].origin
        if not is_placeholder(origin):
            return met(f"The stated origin is: {origin.removesuffix('.')}.")
        if origin:
            return not_met(f"No origin is stated: '{origin}' is a placeholder.", "State the data set's `origin`.")
        return not_met("No origin is stated.", "Add `origin` to the data set.")

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        return assessment.project.datasets[scope.dataset].origin, file_hashes(measured)

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "files")]


def rows_by_kind(dataset: Dataset, measured: Measured) -> dict[DataKind | None, int]:
    """None stands for the rows whose kind is not stated, and a plan's. Imported results have no rows."""
    rows: Counter[DataKind | None] = Counter()
    for file in measured.files if measured.tally else ():
        rows[None if file.planned else file.kind or dataset.kind] += file.kept
    return {kind: amount for kind, amount in rows.most_common() if amount}
