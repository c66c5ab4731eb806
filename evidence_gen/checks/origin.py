"""The checks on where the data comes from: each set's origin, its supplier's checksums, and that a test set exists."""

from collections import Counter
from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.outcomes import Verdict, inconclusive, met, not_met
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.common.wording import count, is_placeholder, listing
from evidence_gen.project.model import DataKind, Dataset, Project
from evidence_gen.scan.measurements import Measured


class OriginCheck(CheckKind):
    name, code, chapter = "origin", "ORG", "data"
    tables = ("files",)

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return map(CheckScope, project.datasets)

    def requirement(self, project: Project, name: str) -> str:
        return "Each data set shall state its origin."

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        origin = assessment.project.datasets[scope.dataset].origin
        if not is_placeholder(origin):
            return met(f"The stated origin is: {origin.removesuffix('.')}.")
        finding = f"No origin is stated: '{origin}' is a placeholder." if origin else "No origin is stated."
        return not_met(finding, "Add `origin` to the data set.")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        return assessment.project.datasets[scope.dataset].origin, file_hashes(measured)


def rows_by_kind(dataset: Dataset, measured: Measured) -> dict[DataKind | None, int]:
    """The key None counts a plan's rows, and those whose kind is not stated. Imported results have no rows."""
    rows: Counter[DataKind | None] = Counter()
    if measured.tally is None:
        return {}
    for file in measured.files:
        rows[None if file.planned else file.kind or dataset.kind] += file.kept
    return {kind: amount for kind, amount in rows.most_common() if amount}


class IntegrityCheck(CheckKind):
    name, code, chapter = "integrity", "INT", "data"
    tables = ("provenance", "cited")
    optional, follows = True, "origin"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope(name) for name, dataset in project.datasets.items() if dataset.checksums]

    def requirement(self, project: Project, name: str) -> str:
        return "Each file shall have the SHA-256 that its supplier lists, and each listed file shall be present."

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        stated, measured = assessment.project.datasets[scope.dataset], assessment.measurements.datasets[scope.dataset]
        found, listed_in = measured.checksums, stated.checksums
        assert found
        faults = {
            f"Other content than {listed_in} lists": found.differing,
            f"Not in {listed_in}": found.unlisted,
            f"In {listed_in}, but absent": found.absent,
        }
        if sentences := [f"{what}: {listing(files, 4)}." for what, files in faults.items() if files]:
            return not_met(" ".join(sentences), "Fetch the files and their list from the supplier again.")
        verdict = met(f"{listed_in} confirms the content of {count(found.matching, 'file')}, the whole set.")
        if stated.images:
            confirmed = f"{listed_in} confirms {count(found.matching, 'table')} and {count(found.unread, 'other file')}"
            if found.unlisted_images:
                lacking = count(found.unlisted_images, "image file")
                return inconclusive(f"{confirmed}, but lacks {lacking} in the set's folder.", "List those too.")
            if found.unread < max(file.images for file in measured.files):
                return inconclusive(f"{confirmed}, too few to be the set's images.", "List the images there too.")
            return met(f"{confirmed}, among them every image in the set's folder.")
        if found.unread:
            unread = count(found.unread, "file")
            return verdict.adding(f"Also listed and present, but neither read nor hashed: {unread}.")
        return verdict

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measurements = assessment.measurements
        measured, listed_in = measurements.datasets[scope.dataset], assessment.project.datasets[scope.dataset].checksums
        return measured.checksums, file_hashes(measured), measurements.cited[listed_in or ""].sha256


class LackingTestSetCheck(CheckKind):
    name, code, chapter, about = "test-set", "SET-test", "data", "all datasets"
    tables = ("files",)
    optional = True
    lacking_role = "test"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [] if project.test_sets else [CheckScope()]

    def requirement(self, project: Project, name: str) -> str:
        return "A test set shall be assessed."

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        return inconclusive(
            "No data set has the test role, so nothing shows that the test data covers the ODD.",
            "Add the test set, or give one `role: test`. If it is assessed elsewhere, record a deviation.",
        )

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        return assessment.bindings.odd, {name: assessment.project.role(name) for name in assessment.project.datasets}
