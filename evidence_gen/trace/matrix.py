"""The traceability matrix: objective → item → requirement → check."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import KINDS, run_checks
from evidence_gen.checks.outcomes import Check, compose
from evidence_gen.common.serialising import fingerprint
from evidence_gen.project.model import Project
from evidence_gen.trace import format_1
from evidence_gen.trace.catalogue import Answer, Catalogue, Topic, item_id
from evidence_gen.trace.fingerprints import fingerprints
from evidence_gen.trace.records import Record, Review
from evidence_gen.trace.results import (
    LACKING_SET,
    WORST_FIRST,
    Item,
    Link,
    MatrixStatus,
    ObjectiveRow,
    Requirement,
    TracedCheck,
    TracedRecord,
)
from evidence_gen.trace.validity import closing_records, reviewers_notes


@dataclass(frozen=True)
class Matrix:
    objectives: tuple[ObjectiveRow, ...]
    checks: tuple[TracedCheck, ...]
    requirements: tuple[Requirement, ...]
    records: tuple[TracedRecord, ...]
    fingerprint: str  # of all that a reviewer sees


@dataclass(frozen=True)
class _Wiring:
    """An item's links, before any record is applied."""

    id: str
    letter: str
    text: str
    answer: Answer
    checks: Sequence[Check]
    unanswered: Sequence[Requirement]  # what no check answers

    def fingerprint(self, topics: Mapping[Topic, str]) -> str:
        asked = [each.text for each in self.unanswered]
        return fingerprint(self.id, self.text, asked, [topics[topic] for topic in self.answer.bound_to])

    def earlier(self, prints: format_1.EarlierFingerprints) -> list[str]:
        """The fingerprints that format 1 may have given it."""
        topics = self.answer.bound_to
        variants = islice(product(*(prints.topics[topic] for topic in topics)), format_1.MOST_TRIES)
        return [self.fingerprint(dict(zip(topics, digests, strict=True))) for digests in variants]


def worst(statuses: Iterable[MatrixStatus]) -> MatrixStatus:
    """`not-applicable` comes last, so it is the result only where there is nothing else."""
    return min(statuses, key=WORST_FIRST.index)


def trace_matrix(
    assessment: Assessment, catalogues: Sequence[Catalogue], review: Review, files: Mapping[str, str | None]
) -> Matrix:
    project, judged = assessment.project, run_checks(assessment)
    prints = fingerprints(assessment, judged)
    earlier = format_1.EarlierFingerprints(assessment, judged) if review.records else None
    objectives = {name: (each, catalogue) for catalogue in catalogues for name, each in catalogue.objectives.items()}
    wirings = {
        item_id(name, letter): _wire(project, judged, name, letter, catalogue)
        for name, (objective, catalogue) in objectives.items()
        for letter in objective.items
    }
    item_prints = {name: wiring.fingerprint(prints.topics) for name, wiring in wirings.items()}
    met = {check.id for check in judged if check.status == "met"}
    gaps = {check: [digest] for check, digest in prints.checks.items() if check not in met}
    open_items = {name: [item_prints[name]] for name, wiring in wirings.items() if wiring.unanswered}
    if earlier:
        gaps = {check: digests + earlier.checks.get(check, []) for check, digests in gaps.items()}
        open_items = {name: digests + wirings[name].earlier(earlier) for name, digests in open_items.items()}
    rests_on = {name: wiring.answer.bound_to for name, wiring in wirings.items()}
    records = closing_records(review, gaps, met, open_items, files, rests_on)
    in_force = {subject: traced.record for subject, traced in records.items() if not traced.stale}
    seen = _as_seen(prints.checks, item_prints, wirings, in_force)
    accepted = {subject: [digest] for subject, digest in seen.items()}
    if earlier:
        old_checks = {check: digests[0] for check, digests in earlier.checks.items()}
        old_items = {name: wiring.earlier(earlier)[0] for name, wiring in wirings.items()}
        for subject, digest in _as_seen(old_checks, old_items, wirings, in_force).items():
            accepted[subject].append(digest)
    required = {check.id: requirement(project, check.kind, check.parameter or "") for check in judged}
    linked = {name: {check.id for check in wiring.checks} for name, wiring in wirings.items()}
    checks = {
        check.id: compose(
            TracedCheck,
            check,
            requirement=required[check.id].id,
            standing="deviation" if check.id in in_force else check.status,
            fingerprint=prints.checks[check.id],
            evidence_fingerprint=seen[check.id],
            items=tuple(name for name in wirings if check.id in linked[name]),
        )
        for check in judged
    }
    items = {
        name: _item(wiring, checks, in_force.get(name), item_prints[name], seen[name])
        for name, wiring in wirings.items()
    }
    rows = []
    for name, (objective, _) in objectives.items():
        own = tuple(items[item_id(name, letter)] for letter in objective.items)
        status = worst(item.status for item in own)
        rows.append(
            ObjectiveRow(name, objective.title, objective.section, objective.note, objective.partial, status, own)
        )
    requirements = [*required.values(), *(each for wiring in wirings.values() for each in wiring.unanswered)]
    return Matrix(
        tuple(rows),
        tuple(checks.values()),
        tuple(dict.fromkeys(requirements)),
        (*records.values(), *reviewers_notes(review, accepted)),
        fingerprint(seen, prints.topics),
    )


def requirement(project: Project, kind: str, name: str = "") -> Requirement:
    """One serves a kind of check in every data set. Its id comes from names, so adding a parameter moves none."""
    parts = ("DQR", KINDS[kind].code, name)
    return Requirement("-".join(filter(None, parts)), KINDS[kind].requirement(project, name), kind)


def _wire(project: Project, every: Sequence[Check], objective: str, letter: str, catalogue: Catalogue) -> _Wiring:
    name, text = item_id(objective, letter), catalogue.objectives[objective].items[letter]
    answer = catalogue.mapping[name]
    checks = [
        check
        for kind in dict.fromkeys(answer.checks)
        for check in every
        if check.kind == kind
        and (answer.only is None or check.dataset is None or project.role(check.dataset) == answer.only)
    ]
    roles = {project.role(dataset) for dataset in project.datasets}
    lacking = [role for role in dict.fromkeys((*answer.needs, answer.only)) if role and role not in roles]
    unanswered = [Requirement(LACKING_SET + role, f"A {role} set shall be assessed.", None) for role in lacking]
    # With nothing to compute it from, a check is absent rather than passed.
    absent = [kind for kind in answer.checks if not any(check.kind == kind for check in every)]
    unanswered += [requirement(project, kind) for kind in absent if not KINDS[kind].optional]
    if answer.applicant:
        unanswered.append(Requirement(f"DQR-{objective}-{letter}", answer.applicant, None))
    if not (checks or unanswered):
        unanswered = [requirement(project, kind) for kind in absent]
    return _Wiring(name, letter, text, answer, checks, unanswered)


def _as_seen(
    checks: Mapping[str, str], items: Mapping[str, str], wirings: Mapping[str, _Wiring], in_force: Mapping[str, Record]
) -> dict[str, str]:
    """From the fingerprints of checks and items to those of what a reviewer sees of them, records included."""
    seen = {check: fingerprint(digest, _content(in_force.get(check))) for check, digest in checks.items()}
    for name, wiring in wirings.items():
        linked = sorted(seen[check.id] for check in wiring.checks if check.id in checks)
        seen[name] = fingerprint(items[name], linked, _content(in_force.get(name)))
    return seen


def _content(record: Record | None) -> object:
    return record and (record.kind, record.by, record.text, record.sha256)


def _item(wiring: _Wiring, checks: Mapping[str, TracedCheck], record: Record | None, digest: str, seen: str) -> Item:
    answered: MatrixStatus = (
        "open" if record is None else "declared" if record.kind == "declaration" else "not-applicable"
    )
    traced = [checks[check.id] for check in wiring.checks]
    links = [Link(check.requirement, check.id, check.standing) for check in traced]
    links += [Link(each.id, None, answered) for each in wiring.unanswered]
    status = worst(link.status for link in links)
    if answered == "not-applicable" and status == "met":
        status = answered  # waiving what no check shows must not leave the item met
    return Item(wiring.id, wiring.letter, wiring.text, status, tuple(links), wiring.answer.support, digest, seen)
