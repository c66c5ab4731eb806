"""The traceability matrix: objective → item → requirement → check."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.verdicts import compose
from evidence_gen.common.serialising import fingerprint
from evidence_gen.trace.catalogue import Topic, item_id
from evidence_gen.trace.evidence import EDITION, Evidence, Fingerprints
from evidence_gen.trace.wiring import Link, MatrixStatus, Requirement, Wiring, requirement

WORST_FIRST: tuple[MatrixStatus, ...] = get_args(MatrixStatus)


def tally(statuses: Iterable[MatrixStatus]) -> dict[MatrixStatus, int]:
    """How many there are of each status that occurs, the worst first."""
    counted = Counter(statuses)
    return {status: counted[status] for status in WORST_FIRST if counted[status]}


def worst(statuses: Iterable[MatrixStatus]) -> MatrixStatus:
    """`not-applicable` comes last, so it is the result only where there is nothing else."""
    return min(statuses, key=WORST_FIRST.index)


@dataclass(frozen=True, kw_only=True)
class TracedCheck(Check):
    requirement: str
    standing: MatrixStatus  # its status, or `deviation` while a current one covers it
    fingerprint: str  # of what it judged
    evidence_fingerprint: str  # of that and of any deviation: what a reviewer sees
    items: tuple[str, ...]
    left: str = ""  # of its gap, by deviations on named regions

    @property
    def is_gap(self) -> bool:
        return self.standing in ("not-met", "inconclusive")


@dataclass(frozen=True)
class Item:
    id: str
    letter: str
    text: str
    status: MatrixStatus
    links: tuple[Link, ...]
    support: tuple[Topic, ...]
    fingerprint: str  # of what a declaration on it rests on
    evidence_fingerprint: str  # of that, its checks and its declaration: what a reviewer sees


@dataclass(frozen=True)
class ObjectiveRow:
    id: str
    title: str
    section: str
    note: str
    partial: bool
    status: MatrixStatus
    items: tuple[Item, ...]

    @property
    def caveat(self) -> str:
        """What follows its status or its name, wherever the status is shown."""
        return " (partly traced)" if self.partial else ""


@dataclass(frozen=True)
class Reviewed:
    """What the review records in force do to the checks and items, by their ids."""

    standing: Mapping[str, MatrixStatus]  # `deviation`, `declared` or `not-applicable`, where records give one
    left: Mapping[str, str]  # of a check's gap, by deviations on named regions
    said: Mapping[str, object]  # the records' content, which is part of what a reviewer sees


@dataclass(frozen=True)
class Matrix:
    objectives: tuple[ObjectiveRow, ...]
    checks: tuple[TracedCheck, ...]
    requirements: tuple[Requirement, ...]
    fingerprint: str  # of all that a reviewer sees


def trace_matrix(evidence: Evidence, reviewed: Reviewed) -> Matrix:
    project, prints, wirings = evidence.assessment.project, evidence.prints, evidence.wirings
    required = {name: requirement(project, each.kind, each.parameter or "") for name, each in evidence.checks.items()}
    checks = {name: _check(each, required[name], evidence, reviewed) for name, each in evidence.checks.items()}
    items = {name: _item(wiring, checks, prints, reviewed) for name, wiring in wirings.items()}
    items = {name: _awaiting(item, wirings[name], items) for name, item in items.items()}
    linked = {link.requirement for item in items.values() for link in item.links}
    unchecked = (each for wiring in wirings.values() for each in wiring.unchecked if each.id in linked)
    seen = {name: each.evidence_fingerprint for name, each in (checks | items).items()}
    objectives = []
    for catalogue in evidence.catalogues:
        for name, objective in catalogue.objectives.items():
            own = tuple(items[item_id(name, letter)] for letter in objective.items)
            status = worst(item.status for item in own)
            objectives.append(compose(ObjectiveRow, objective, id=name, status=status, items=own))
    return Matrix(
        tuple(objectives),
        tuple(checks.values()),
        tuple(dict.fromkeys((*required.values(), *unchecked))),
        fingerprint(seen, {topic: prints.of_topic(topic) for topic in prints.topics}),
    )


def _check(check: Check, required: Requirement, evidence: Evidence, reviewed: Reviewed) -> TracedCheck:
    return compose(
        TracedCheck,
        check,
        requirement=required.id,
        standing=reviewed.standing.get(check.id, check.status),
        fingerprint=EDITION + evidence.prints.checks[check.id],
        evidence_fingerprint=EDITION + evidence.prints.check_as_seen(check.id, reviewed.said),
        items=tuple(evidence.items_of[check.id]),
        left=reviewed.left.get(check.id, ""),
    )


def _item(wiring: Wiring, checks: Mapping[str, TracedCheck], prints: Fingerprints, reviewed: Reviewed) -> Item:
    answered = reviewed.standing.get(wiring.id, "open")
    traced = [checks[check.id] for check in wiring.checks]
    links = [Link(check.requirement, check.id, check.standing) for check in traced]
    links += [Link(each.id, None, "declared", basis) for each, basis in wiring.declared]
    links += [Link(each.id, None, answered) for each in wiring.unanswered]
    status = worst(link.status for link in links)
    if answered == "not-applicable" and status == "met":
        status = answered  # waiving what no check shows must not leave the item met
    support = tuple(topic for topic in wiring.answer.support if topic in prints.topics)
    digest, seen = EDITION + prints.of_item(wiring), EDITION + prints.item_as_seen(wiring, reviewed.said)
    return Item(wiring.id, wiring.letter, wiring.text, status, tuple(links), support, digest, seen)


def _awaiting(item: Item, wiring: Wiring, items: Mapping[str, Item]) -> Item:
    """Data cannot comply with requirements that are not stated, and the tool verifies none that are only declared."""
    links = (link for name in wiring.answer.verifies for link in items[name].links)
    statuses = [link.status for link in links if link.takes_record or link.basis == "keys"]
    status = worst([*statuses, "not-applicable"])
    if wiring.awaited is None or status == "not-applicable":
        return item
    link = Link(wiring.awaited.id, None, status, "items")
    return replace(item, status=worst([item.status, status]), links=(*item.links, link))
