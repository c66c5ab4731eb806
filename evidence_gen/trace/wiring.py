"""What answers each item of the catalogues: checks, the applicant's requirements, and keys of the project file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import KINDS
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.requirements import RequirementCheck
from evidence_gen.checks.statements import rows_by_kind
from evidence_gen.common.wording import is_placeholder, listing
from evidence_gen.odd.domain import Subject
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import DataRequirement, Project
from evidence_gen.trace.catalogue import Answer, Catalogue, Statement, Wording, item_id, linked_kinds

LACKING_SET = "DQR-SET-"  # and the role
MatrixStatus = Literal["not-met", "inconclusive", "open", "deviation", "declared", "met", "not-applicable"]
# What gives a link its status where there is no check: a review record, the applicant's requirement itself, its
# document, keys of the project file, the other items that are to state the requirements, or what checks left out.
Basis = Literal["record", "requirement", "document", "keys", "items", "untested"]
OWN_KIND = RequirementCheck.name
_MOST_FITS = 12  # that are named where a rationale is asked for


@dataclass(frozen=True)
class Requirement:
    id: str
    text: str
    kind: str | None  # None where only the applicant can answer it


@dataclass(frozen=True)
class Link:
    """From an item, through a requirement, to a check or to the applicant."""

    requirement: str
    check: str | None
    status: MatrixStatus
    basis: Basis = "record"

    @property
    def takes_record(self) -> bool:
        return self.check is None and self.basis == "record"


@dataclass(frozen=True)
class Wiring:
    id: str
    letter: str
    text: str
    answer: Answer
    stem: str  # the id of what the catalogue asks of the applicant
    first: Wording  # that records are bound to
    checks: Sequence[Check] = ()
    unanswered: Sequence[Requirement] = ()  # what only a record can answer
    asked: Sequence[str] = ()  # the texts of the catalogue's requirements, with one for each set that is lacking
    declared: Sequence[tuple[Requirement, Basis]] = ()  # by the project file, or by a document that it cites
    own: Sequence[object] = ()  # the applicant's requirements here, each with the hash of its evidence
    fits: Sequence[str] = ()  # that need a rationale
    awaited: Requirement | None = None  # that the items under `verifies` have their requirements

    @property
    def unchecked(self) -> list[Requirement]:
        """Every requirement that it may link with no check."""
        return [*(each for each, _ in self.declared), *self.unanswered, *filter(None, [self.awaited])]

    @property
    def needs_no_record(self) -> bool:
        """The item can ask something of an applicant, but asks nothing in this project."""
        return not self.unanswered and bool(self.answer.applicant or self.answer.rationale or self.answer.verifies)


def requirement(project: Project, kind: str, name: str = "") -> Requirement:
    """All data sets share it. Its id is made of names, not numbered, so adding a parameter changes no other id."""
    return Requirement(KINDS[kind].requirement_id(name), KINDS[kind].requirement(project, name), kind)


def wire(assessment: Assessment, checks: Sequence[Check], catalogues: Sequence[Catalogue]) -> dict[str, Wiring]:
    wirings = {}
    for catalogue in catalogues:
        for objective, stated in catalogue.objectives.items():
            for letter, text in stated.items.items():
                name, stem = item_id(objective, letter), f"DQR-{objective}-{letter}"
                first = catalogue.first_wording.get(name) or Wording(item=text)
                wiring = Wiring(name, letter, text, catalogue.mapping[name], stem, first)
                kinds = linked_kinds(wiring.answer, catalogues)
                wiring = _with_checks(assessment.project, wiring, kinds, checks)
                wiring = _with_own(assessment, wiring, kinds)
                wirings[name] = _with_untested(assessment, _with_rationale(assessment, wiring))
    return wirings


def _with_checks(project: Project, wiring: Wiring, kinds: Sequence[str], every: Sequence[Check]) -> Wiring:
    """Adds the checks of these kinds, and what the catalogue asks where no check answers it."""
    answer = wiring.answer
    roles = {project.role(dataset) for dataset in project.datasets}
    lacking = [role for role in dict.fromkeys((*answer.needs, answer.only)) if role and role not in roles]
    kind_for_role = {kind.lacking_role: kind.name for kind in KINDS.values() if kind.lacking_role in lacking}
    verified = {each.id for each in _verified(project, wiring, kinds)}
    checks = [
        check
        for kind in dict.fromkeys((*kind_for_role.values(), *kinds, OWN_KIND))
        for check in every
        if check.kind == kind
        and (kind != OWN_KIND or check.parameter in verified)
        and (answer.only is None or check.dataset is None or project.role(check.dataset) == answer.only)
    ]
    sets = {role: Requirement(LACKING_SET + role, f"A {role} set shall be assessed.", None) for role in lacking}
    # With nothing to compute it from, a check is absent rather than passed.
    absent = [kind for kind in answer.checks if not any(check.kind == kind for check in every)]
    further = [requirement(project, kind) for kind in absent if not KINDS[kind].optional]
    # With reference data, the discriminator leaves nothing to ask of the applicant.
    replaced = answer.checks == ("high-dimensional",) and project.feature_reference is not None
    if answer.applicant and not replaced:
        further.append(Requirement(wiring.stem, answer.applicant, None))
    if not (checks or sets or further):
        further = [requirement(project, kind) for kind in absent]
    unanswered = [*(each for role, each in sets.items() if role not in kind_for_role), *further]
    first = {answer.applicant: wiring.first.applicant}
    asked = [first.get(each.text) or each.text for each in (*sets.values(), *further)]
    return replace(wiring, checks=checks, unanswered=unanswered, asked=asked)


def _with_own(assessment: Assessment, wiring: Wiring, kinds: Sequence[str]) -> Wiring:
    """Adds the applicant's own requirements."""
    project, answer, stem = assessment.project, wiring.answer, wiring.stem
    captured = [each for each in project.requirements if answer.captures and each.item == wiring.id]
    verified = _verified(project, wiring, kinds)
    is_stated = _is_stated(assessment, answer.or_stated)
    # The tool cannot tell whether a requirement, even one with a rule, is all that the item asks for.
    declared: list[tuple[Requirement, Basis]] = [(_as_requirement(each), "requirement") for each in captured]
    declared += [(_as_requirement(each), "document") for each in verified if each.evidence]
    if is_stated and not captured:
        declared.append((Requirement(stem, answer.applicant, None), "keys"))
    unanswered = [each for each in wiring.unanswered if each.id != stem or not (captured or is_stated)]
    unanswered += [_as_requirement(each) for each in verified if not (each.rule or each.evidence)]
    cited = assessment.measurements.cited
    own = [
        (stated_as(each, "criterion"), each.evidence and cited[each.evidence].sha256)
        for each in sorted((*captured, *verified), key=lambda each: each.id)
    ]
    awaited = None
    if answer.verifies:
        items = answer.verifies if len(answer.verifies) < 3 else (name.rpartition("(")[0] for name in answer.verifies)
        text = f"The data shall comply with the requirements of {listing(dict.fromkeys(items))}, once they are stated."
        awaited = Requirement(f"{stem}-stated", text, None)
    return replace(wiring, unanswered=unanswered, declared=declared, own=own, awaited=awaited)


def _passed_fits(assessment: Assessment, wiring: Wiring) -> list[tuple[str, Subject]]:
    """The data set and the subject of each fit behind the item that is met."""
    passed = (check for check in wiring.checks if check.kind == "representativeness" and check.status == "met")
    return [(check.dataset or "", each) for check in passed for each in assessment.domain.judged(check.parameter or "")]


def _with_rationale(assessment: Assessment, wiring: Wiring) -> Wiring:
    """Stefani et al. accept a rating below excellent only with a rationale. A gap has its deviation instead."""
    fits = []
    for dataset, subject in _passed_fits(assessment, wiring):
        judged = assessment.datasets[dataset].parameters[subject.key].judged
        ratings = {"KL": judged.kl_rating, "V": judged.v_rating}
        if lesser := [f"{name} {rating}" for name, rating in ratings.items() if rating not in (None, "excellent")]:
            fits.append(f"{subject.key} in {dataset} ({', '.join(lesser)})")
    if not (fits and wiring.answer.rationale):
        return wiring
    fits.sort()
    text = f"The applicant shall give a rationale for each fit that rates below excellent: {listing(fits, _MOST_FITS)}."
    rationale = Requirement(f"{wiring.stem}-rationale", text, None)
    return replace(wiring, unanswered=[*wiring.unanswered, rationale], fits=fits)


def _with_untested(assessment: Assessment, wiring: Wiring) -> Wiring:
    """A check can be met without testing what the item claims. The item is then `declared` at best."""
    passed, fits = [check for check in wiring.checks if check.status == "met"], _passed_fits(assessment, wiring)
    covered = [subject.axis.name for _, subject in fits if subject.parameter.is_coverage_only]
    reported = [dataset for dataset, _ in fits if assessment.datasets[dataset].basis == "reported"]
    origins = [check.dataset or "" for check in passed if check.kind == "origin" and wiring.answer.captures]
    untested = {
        "No fit was tested where the applicant claims coverage only": covered,
        "No fit was tested where the measures were only reported": reported,
        "The tool has not verified the origin that these sets state": origins,
    }
    sentences = [f"{text}: {listing(dict.fromkeys(names), _MOST_FITS)}." for text, names in untested.items() if names]
    if not sentences:
        return wiring
    caveat = Requirement(f"{wiring.stem}-untested", " ".join(sentences), None)
    return replace(wiring, declared=[*wiring.declared, (caveat, "untested")])


def _as_requirement(own: DataRequirement) -> Requirement:
    return Requirement(own.id, own.text, OWN_KIND if own.rule else None)


def _verified(project: Project, wiring: Wiring, kinds: Sequence[str]) -> list[DataRequirement]:
    """Those that the data must comply with, for the item. `kinds` are the kinds of check that it links."""
    items = wiring.answer.verifies if wiring.answer.captures else (*wiring.answer.verifies, wiring.id)
    return [each for each in project.requirements if OWN_KIND in kinds or each.item in items]


def _is_stated(assessment: Assessment, statement: Statement | None) -> bool:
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
