"""What answers each item of the catalogues, before any record is applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from evidence_gen.checks.kinds import KINDS
from evidence_gen.checks.outcomes import Check
from evidence_gen.common.serialising import fingerprint
from evidence_gen.project.model import Project
from evidence_gen.trace import format_1
from evidence_gen.trace.catalogue import Answer, Catalogue, Topic, item_id, linked_kinds
from evidence_gen.trace.results import LACKING_SET, Requirement


@dataclass(frozen=True)
class Wiring:
    id: str
    letter: str
    text: str
    answer: Answer
    checks: Sequence[Check]
    unanswered: Sequence[Requirement]  # what no check answers
    asked: Sequence[str]  # the texts of those, and of each set that the item needs and the project lacks

    def fingerprint(self, topics: Mapping[Topic, str]) -> str:
        return fingerprint(self.id, self.text, self.asked, [topics[topic] for topic in self.answer.bound_to])

    def earlier(self, prints: format_1.EarlierFingerprints) -> list[str]:
        """The fingerprints that format 1 may have given it."""
        topics = self.answer.bound_to
        variants = islice(product(*(prints.topics[topic] for topic in topics)), format_1.MOST_TRIES)
        return [self.fingerprint(dict(zip(topics, digests, strict=True))) for digests in variants]


def requirement(project: Project, kind: str, name: str = "") -> Requirement:
    """One serves a kind of check in every data set. Its id comes from names, so adding a parameter moves none."""
    parts = ("DQR", KINDS[kind].code, name)
    return Requirement("-".join(filter(None, parts)), KINDS[kind].requirement(project, name), kind)


def wire(project: Project, checks: Sequence[Check], catalogues: Sequence[Catalogue]) -> dict[str, Wiring]:
    return {
        item_id(name, letter): _wire_item(project, checks, name, letter, catalogue, catalogues)
        for catalogue in catalogues
        for name, objective in catalogue.objectives.items()
        for letter in objective.items
    }


def _wire_item(
    project: Project,
    every: Sequence[Check],
    objective: str,
    letter: str,
    catalogue: Catalogue,
    catalogues: Sequence[Catalogue],
) -> Wiring:
    name, text = item_id(objective, letter), catalogue.objectives[objective].items[letter]
    answer = catalogue.mapping[name]
    roles = {project.role(dataset) for dataset in project.datasets}
    lacking = [role for role in dict.fromkeys((*answer.needs, answer.only)) if role and role not in roles]
    kind_for_role = {kind.lacking_role: kind.name for kind in KINDS.values() if kind.lacking_role in lacking}
    checks = [
        check
        for kind in dict.fromkeys((*kind_for_role.values(), *linked_kinds(answer, catalogues)))
        for check in every
        if check.kind == kind
        and (answer.only is None or check.dataset is None or project.role(check.dataset) == answer.only)
    ]
    sets = {role: Requirement(LACKING_SET + role, f"A {role} set shall be assessed.", None) for role in lacking}
    # With nothing to compute it from, a check is absent rather than passed.
    absent = [kind for kind in answer.checks if not any(check.kind == kind for check in every)]
    further = [requirement(project, kind) for kind in absent if not KINDS[kind].optional]
    if answer.applicant:
        further.append(Requirement(f"DQR-{objective}-{letter}", answer.applicant, None))
    if not (checks or sets or further):
        further = [requirement(project, kind) for kind in absent]
    unanswered = [*(each for role, each in sets.items() if role not in kind_for_role), *further]
    return Wiring(name, letter, text, answer, checks, unanswered, [each.text for each in (*sets.values(), *further)])
