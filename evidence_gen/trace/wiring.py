"""What answers each item of the catalogues, before any record is applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import KINDS
from evidence_gen.checks.outcomes import Check
from evidence_gen.common.serialising import fingerprint
from evidence_gen.common.wording import listing
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.results.model import LACKING_SET, Link, Requirement
from evidence_gen.review import format_1
from evidence_gen.trace import own_requirements
from evidence_gen.trace.catalogue import Answer, Catalogue, Topic, item_id, linked_kinds
from evidence_gen.trace.own_requirements import OWN_KIND, as_requirement

_MOST_FITS = 12  # that are named where a rationale is asked for


@dataclass(frozen=True)
class Wiring:
    id: str
    letter: str
    text: str
    answer: Answer
    checks: Sequence[Check]
    unanswered: Sequence[Requirement]  # what only a record can answer
    asked: Sequence[str]  # the texts of the catalogue's, and of each set that the item needs and the project lacks
    answered: Sequence[tuple[Requirement, Link]] = ()  # by the project file, or by a document that it cites
    own: Sequence[object] = ()  # the applicant's requirements here, each with the hash of its evidence
    fits: Sequence[str] = ()  # that need a rationale
    awaited: Requirement | None = None  # that the items under `verifies` have their requirements

    def fingerprint(self, topics: Mapping[Topic, str]) -> str:
        """What a project does not state is left out, so that a record on a project without it stays current."""
        digests = [topics[topic] for topic in self.answer.bound_to if topic in topics]
        return fingerprint(self.id, self.text, self.asked, digests, *self.own, *self.fits)

    def earlier(self, prints: format_1.EarlierFingerprints) -> list[str]:
        """The fingerprints that format 1 may have given it. It asked for no rationale."""
        topics = [topic for topic in self.answer.bound_to if topic in prints.topics]
        variants = islice(product(*(prints.topics[topic] for topic in topics)), format_1.MOST_TRIES)
        then = replace(self, fits=())
        return [then.fingerprint(dict(zip(topics, digests, strict=True))) for digests in variants]

    @property
    def unchecked(self) -> list[Requirement]:
        """Every requirement that it may link with no check."""
        return [*(each for each, _ in self.answered), *self.unanswered, *filter(None, [self.awaited])]

    @property
    def needs_no_record(self) -> bool:
        """It could take one, but asks nothing of this project."""
        return not self.unanswered and bool(self.answer.applicant or self.answer.rationale or self.answer.verifies)


def requirement(project: Project, kind: str, name: str = "") -> Requirement:
    """One serves a kind of check in every data set. Its id comes from names, so adding a parameter moves none."""
    return Requirement(KINDS[kind].requirement_id(name), KINDS[kind].requirement(project, name), kind)


def wire(assessment: Assessment, checks: Sequence[Check], catalogues: Sequence[Catalogue]) -> dict[str, Wiring]:
    return {
        item_id(name, letter): _wire_item(assessment, checks, name, letter, catalogue, catalogues)
        for catalogue in catalogues
        for name, objective in catalogue.objectives.items()
        for letter in objective.items
    }


def _wire_item(
    assessment: Assessment,
    every: Sequence[Check],
    objective: str,
    letter: str,
    catalogue: Catalogue,
    catalogues: Sequence[Catalogue],
) -> Wiring:
    project = assessment.project
    name, text = item_id(objective, letter), catalogue.objectives[objective].items[letter]
    answer = catalogue.mapping[name]
    roles = {project.role(dataset) for dataset in project.datasets}
    lacking = [role for role in dict.fromkeys((*answer.needs, answer.only)) if role and role not in roles]
    kind_for_role = {kind.lacking_role: kind.name for kind in KINDS.values() if kind.lacking_role in lacking}
    kinds = linked_kinds(answer, catalogues)
    verified = {each.id for each in own_requirements.verified(project, name, answer, kinds)}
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
    replaced = len(answer.checks) == 1 and KINDS[answer.checks[0]].replaces_applicant(project)
    stem = f"DQR-{objective}-{letter}"
    if answer.applicant and not replaced:
        further.append(Requirement(stem, answer.applicant, None))
    if not (checks or sets or further):
        further = [requirement(project, kind) for kind in absent]
    unanswered = [*(each for role, each in sets.items() if role not in kind_for_role), *further]
    wiring = Wiring(name, letter, text, answer, checks, unanswered, [each.text for each in (*sets.values(), *further)])
    return _with_rationale(assessment, _with_own(assessment, wiring, kinds, stem), stem)


def _with_own(assessment: Assessment, wiring: Wiring, kinds: Sequence[str], stem: str) -> Wiring:
    """Adds the applicant's own requirements. `stem` is the id of what the catalogue asks of the applicant."""
    project, answer = assessment.project, wiring.answer
    captured = own_requirements.captured(project, wiring.id, answer)
    verified = own_requirements.verified(project, wiring.id, answer, kinds)
    is_stated = own_requirements.is_stated(assessment, answer.or_stated)
    is_whole = is_stated or not answer.or_stated  # a rule on the format does not state an accuracy
    answered = [(as_requirement(each), own_requirements.capture_link(each, is_whole)) for each in captured]
    answered += [(as_requirement(each), own_requirements.document_link(each)) for each in verified if each.evidence]
    unanswered = list(wiring.unanswered)
    if captured or is_stated:
        unanswered = [each for each in unanswered if each.id != stem]
        if not captured:
            answered.append((Requirement(stem, answer.applicant, None), Link(stem, None, "declared", "keys")))
    unanswered += [as_requirement(each) for each in verified if not (each.rule or each.evidence)]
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
    return replace(wiring, unanswered=unanswered, answered=answered, own=own, awaited=awaited)


def _with_rationale(assessment: Assessment, wiring: Wiring, stem: str) -> Wiring:
    fits = own_requirements.fits_needing_rationale(assessment, wiring.checks) if wiring.answer.rationale else []
    if not fits:
        return wiring
    text = f"The applicant shall give a rationale for each fit that rates below excellent: {listing(fits, _MOST_FITS)}."
    return replace(wiring, unanswered=[*wiring.unanswered, Requirement(f"{stem}-rationale", text, None)], fits=fits)
