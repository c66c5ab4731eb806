"""Whether each row of a set obeys one of the applicant's rules."""

from collections.abc import Iterable

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.outcomes import AssessedDataset
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.verdicts import Verdict, inconclusive, met, no_rows, not_met, unsupplied
from evidence_gen.common.wording import count, percent
from evidence_gen.project.effects import stated_as
from evidence_gen.project.expressions import parameters_in
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Project
from evidence_gen.scan.collectors.rows import Violations
from evidence_gen.scan.tally import Tally


class RequirementCheck(CheckKind):
    name, code, chapter = "requirement", "OWN", "data"
    optional, follows = True, "missing"
    examples = ("violations",)

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope(dataset, name) for dataset in project.datasets for name in project.rules_of(dataset)]

    def requirement_id(self, name: str) -> str:
        return name or super().requirement_id(name)

    def requirement(self, project: Project, name: str) -> str:
        return project.requirement(name).text if name else "Each data set shall obey the applicant's rules."

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        measured = assessment.measurements.datasets[scope.dataset]
        if (tally := measured.tally) is None:
            return unsupplied("single rows")
        if not tally.rows:
            return no_rows(tally.filtered)
        found, limit = tally.rules.by_requirement[scope.name], assessment.project.requirement(scope.name).max_violations
        finding = " ".join([_counted(found, tally.rows, limit), *reservations(tally, scope.name)])
        if found.rows > (exact(limit) * tally.rows if limit < 1 else limit):
            return not_met(finding, "Correct those rows at their source, or record a deviation.")
        if found.rows and limit >= tally.rows:
            return inconclusive(f"{finding} A set of this size could not fail.", "Give `max_violations` as a share.")
        return met(finding).unless_planned(measured.planned_rows)

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        return parameters_in(project, project.requirement(scope.name).rule or "")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        """A count cannot tell other violations from those that were justified, so the files are bound too."""
        stated = stated_as(assessment.project.requirement(scope.name), "criterion", without=("item", "datasets"))
        measured = assessment.measurements.datasets[scope.dataset]
        found = measured.tally.rules.by_requirement[scope.name] if measured.tally else None
        return stated, found and (found.rows, found.undecided), file_hashes(measured)


def _counted(found: Violations, rows: int, limit: float) -> str:
    if not found.rows:
        return f"The rule holds in all of {count(rows, 'row')}."
    finding = f"The rule is broken in {found.rows:,} of {count(rows, 'row')}; it allows {allowance(limit)}."
    if found.undecided:
        finding += f" An input is missing in {found.undecided:,} of them."
    return f"{finding} The first is {found.examples[0].place}."


def reservations(tally: Tally, requirement: str) -> list[str]:
    """What the count of violations does not cover."""
    sentences = []
    if tally.rules.by_requirement[requirement].exempt == tally.rows:
        sentences.append("What precedes its first “or” holds in every row, so no row tested the rest.")
    if tally.filtered:
        sentences.append(f"It was not verified on {count(tally.filtered, 'row')} that the set's filter dropped.")
    return sentences


def allowance(max_violations: float) -> str:
    if not max_violations:
        return "none"
    return percent(max_violations, max_violations) if max_violations < 1 else count(max_violations, "row")
