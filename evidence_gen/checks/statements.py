"""The checks on what the project must state: the reasons for its ODD, and where its data comes from."""

from collections import Counter
from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.verdicts import NO_TARGET, UNCONFIRMED, Verdict, inconclusive, met, not_met
from evidence_gen.common.wording import count, is_placeholder, listing
from evidence_gen.project.cases import cases_of
from evidence_gen.project.descriptions import SOURCES, distribution
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import DataKind, Dataset, Project
from evidence_gen.scan.measurements import Measured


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
    shall = "Each exclusion from the ODD shall have a rationale."

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope()] if project.exclusions else []

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        exclusions = assessment.project.exclusions
        if bare := [str(at) for at, exclusion in enumerate(exclusions, 1) if is_placeholder(exclusion.rationale)]:
            return not_met(f"No rationale is stated for exclusion {listing(bare)}.", "Add `rationale`.")
        return met(f"Each exclusion states its rationale ({len(exclusions)} in all).")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        return stated_as(assessment.project.exclusions, "definition", "reason")


class OriginCheck(CheckKind):
    name, code, chapter = "origin", "ORG", "data"
    tables = ("files",)
    shall = "Each data set shall state its origin."

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return map(CheckScope, project.datasets)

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
    shall = "Each file shall have the SHA-256 that its supplier lists, and each listed file shall be present."

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope(name) for name, dataset in project.datasets.items() if dataset.checksums]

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
        if not stated.images:
            verdict = met(f"{listed_in} confirms the content of {count(found.matching, 'file')}, the whole set.")
            unread = f"Also listed and present, but neither read nor hashed: {count(found.unread, 'file')}."
            return verdict.adding(unread) if found.unread else verdict
        confirmed = f"{listed_in} confirms {count(found.matching, 'table')} and {count(found.unread, 'other file')}"
        if found.unlisted_images or found.unread < max(file.images for file in measured.files):
            lacking = count(found.unlisted_images, "image file") if found.unlisted_images else "images"
            return inconclusive(f"{confirmed}, but lacks {lacking} of the set.", "List every image there too.")
        return met(f"{confirmed}, among them every image in the set's folder.")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measurements = assessment.measurements
        measured, listed_in = measurements.datasets[scope.dataset], assessment.project.datasets[scope.dataset].checksums
        return measured.checksums, file_hashes(measured), measurements.cited[listed_in or ""].sha256


class LackingTestSetCheck(CheckKind):
    name, code, chapter, about = "test-set", "SET-test", "data", "all datasets"
    tables = ("files",)
    optional = True
    lacking_role = "test"
    shall = "A test set shall be assessed."

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [] if project.test_sets else [CheckScope()]

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        return inconclusive(
            "No data set has the test role, so nothing shows that the test data covers the ODD.",
            "Add the test set, or give one `role: test`. If it is assessed elsewhere, record a deviation.",
        )

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        return assessment.bindings.odd, {name: assessment.project.role(name) for name in assessment.project.datasets}
