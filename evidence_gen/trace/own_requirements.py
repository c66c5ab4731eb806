"""How the applicant's own requirements, and what the project file states, answer an item."""

from collections.abc import Sequence

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.origin import rows_by_kind
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.requirements import RequirementCheck
from evidence_gen.common.wording import is_placeholder
from evidence_gen.project.cases import cases_of
from evidence_gen.project.model import DataRequirement, Project
from evidence_gen.results.model import Link, Requirement
from evidence_gen.trace.catalogue import Answer, Statement

OWN_KIND = RequirementCheck.name


def as_requirement(own: DataRequirement) -> Requirement:
    return Requirement(own.id, own.text, OWN_KIND if own.rule else None)


def captured(project: Project, item: str, answer: Answer) -> list[DataRequirement]:
    """Those that answer the item by being stated."""
    return [each for each in project.requirements if answer.captures and each.item == item]


def verified(project: Project, item: str, answer: Answer, kinds: Sequence[str]) -> list[DataRequirement]:
    """Those that the data must comply with, for the item. `kinds` are the kinds of check that it links."""
    items = {*answer.verifies} if answer.captures else {*answer.verifies, item}
    return [each for each in project.requirements if OWN_KIND in kinds or each.item in items]


def capture_link(own: DataRequirement, can_be_met: bool) -> Link:
    """The tool can tell that a rule is a requirement on the data, but not that a sentence or a document is."""
    return Link(own.id, None, "met" if can_be_met and own.rule and not own.evidence else "declared", "requirement")


def document_link(own: DataRequirement) -> Link:
    return Link(own.id, None, "declared", "document")


def is_stated(assessment: Assessment, statement: Statement | None) -> bool:
    project = assessment.project
    match statement:
        case "accuracy":
            numeric = [each for each in project.odd.values() if each.kind == "continuous"]
            return bool(numeric) and all(each.accuracy for each in numeric)
        case "traces-to":
            return not any(is_placeholder(each.traces_to) for each in project.odd.values())
        case "real-test-data":
            measured = assessment.measurements.datasets
            kinds = [rows_by_kind(project.datasets[name], measured[name]) for name in project.test_sets]
            return bool(kinds) and all(set(each) == {"real"} for each in kinds)
    return False


def fits_needing_rationale(assessment: Assessment, checks: Sequence[Check]) -> list[str]:
    """Stefani et al. accept a rating below excellent only with a rationale. A gap has its deviation instead."""
    fits = []
    for check in checks:
        if not (check.kind == "representativeness" and check.status == "met" and check.dataset and check.parameter):
            continue
        cases = [each.key(check.parameter) for each in cases_of(check.parameter, assessment.project.odd)]
        for subject in cases or [check.parameter]:
            result = assessment.datasets[check.dataset].parameters[subject]
            ratings = {"KL": result.kl_rating, "V": result.v_rating}
            if lesser := [f"{name} {rating}" for name, rating in ratings.items() if rating not in (None, "excellent")]:
                fits.append(f"{subject} in {check.dataset} ({', '.join(lesser)})")
    return sorted(fits)
