"""Whether a set's files are those that its supplier's checksums describe."""

from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, Exhibit, Scope
from evidence_gen.checks.outcomes import AssessedDataset, Verdict, inconclusive, met, not_met
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.common.wording import count, listing
from evidence_gen.project.model import Project


class IntegrityCheck(CheckKind):
    name, code, chapter = "integrity", "INT", "data"
    optional, follows = True, "origin"

    def scopes(self, project: Project) -> Iterable[Scope]:
        return [Scope(name) for name, dataset in project.datasets.items() if dataset.checksums]

    def requirement(self, project: Project, name: str) -> str:
        return "Each file shall have the SHA-256 that its supplier lists, and each listed file shall be present."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        found = assessment.measurements.datasets[scope.dataset].checksums
        assert found
        listed_in = assessment.project.datasets[scope.dataset].checksums
        faults = {
            f"Other content than {listed_in} lists": found.differing,
            f"Not in {listed_in}": found.unlisted,
            f"In {listed_in}, but absent": found.absent,
        }
        if sentences := [f"{what}: {listing(files, 4)}." for what, files in faults.items() if files]:
            return not_met(" ".join(sentences), "Fetch the files and their list from the supplier again.")
        verdict = met(f"{listed_in} confirms the content of {count(found.matching, 'file')}, the whole set.")
        if assessment.project.datasets[scope.dataset].images:
            images = max(file.images for file in assessment.measurements.datasets[scope.dataset].files)
            confirmed = f"{listed_in} confirms {count(found.matching, 'table')} and {count(found.unread, 'other file')}"
            if found.unlisted_images:
                lacking = count(found.unlisted_images, "image file")
                return inconclusive(f"{confirmed}, but lacks {lacking} in the set's folder.", "List those too.")
            if found.unread < images:
                return inconclusive(f"{confirmed}, too few to be the set's images.", "List the images there too.")
            return met(f"{confirmed}, among them every image in the set's folder.")
        if found.unread:
            unread = count(found.unread, "file")
            return verdict.adding(f"Also listed and present, but neither read nor hashed: {unread}.")
        return verdict

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        measurements = assessment.measurements
        measured, listed_in = measurements.datasets[scope.dataset], assessment.project.datasets[scope.dataset].checksums
        return measured.checksums, file_hashes(measured), measurements.cited[listed_in or ""].sha256

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "provenance"), ("table", "cited")]
