"""The traceability matrix: objective → item → requirement → check."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from evidence_gen.checks.outcomes import Assessment, Check
from evidence_gen.common.serialising import fingerprint
from evidence_gen.project.model import Project
from evidence_gen.trace.catalogue import Answer, Catalogue, item_id
from evidence_gen.trace.fingerprints import Fingerprints
from evidence_gen.trace.records import Record, Review
from evidence_gen.trace.requirements import requirement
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
from evidence_gen.trace.standing import closing_records, reviewers_notes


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

    letter: str
    text: str
    answer: Answer
    checks: Sequence[Check]
    unanswered: Sequence[Requirement]  # what no check answers
    fingerprint: str


def worst(statuses: Iterable[MatrixStatus]) -> MatrixStatus:
    """`not-applicable` comes last, so it is the result only where there is nothing else."""
    return min(statuses, key=WORST_FIRST.index)


def trace_matrix(
    project: Project,
    assessment: Assessment,
    prints: Fingerprints,
    catalogues: Sequence[Catalogue],
    review: Review,
    files: Mapping[str, str | None],
) -> Matrix:
    objectives = {name: (each, catalogue) for catalogue in catalogues for name, each in catalogue.objectives.items()}
    wirings = {
        item_id(name, letter): _wire(project, assessment.checks, prints, name, letter, catalogue)
        for name, (objective, catalogue) in objectives.items()
        for letter in objective.items
    }
    met = {check.id for check in assessment.checks if check.status == "met"}
    gaps = {check: digest for check, digest in prints.checks.items() if check not in met}
    open_items = {name: wiring.fingerprint for name, wiring in wirings.items() if wiring.unanswered}
    records = closing_records(
        review, gaps, met, open_items, files, {name: each.answer.bound_to for name, each in wirings.items()}
    )
    in_force = {subject: traced.record for subject, traced in records.items() if not traced.stale}
    required = {check.id: requirement(project, check.kind, check.parameter) for check in assessment.checks}
    linked = {name: {check.id for check in wiring.checks} for name, wiring in wirings.items()}
    checks = {
        check.id: TracedCheck(
            **vars(check),
            requirement=required[check.id].id,
            standing="deviation" if check.id in in_force else check.status,
            fingerprint=prints.checks[check.id],
            evidence_fingerprint=fingerprint(prints.checks[check.id], _content(in_force.get(check.id))),
            items=tuple(name for name in wirings if check.id in linked[name]),
        )
        for check in assessment.checks
    }
    items = {name: _item(name, wiring, checks, in_force.get(name)) for name, wiring in wirings.items()}
    rows = []
    for name, (objective, _) in objectives.items():
        own = tuple(items[item_id(name, letter)] for letter in objective.items)
        status = worst(item.status for item in own)
        rows.append(
            ObjectiveRow(name, objective.title, objective.section, objective.note, objective.partial, status, own)
        )
    requirements = [*required.values(), *(each for wiring in wirings.values() for each in wiring.unanswered)]
    seen = {check.id: check.evidence_fingerprint for check in checks.values()}
    seen |= {item.id: item.evidence_fingerprint for item in items.values()}
    notes = reviewers_notes(review, seen)
    return Matrix(
        tuple(rows),
        tuple(checks.values()),
        tuple(dict.fromkeys(requirements)),
        (*records.values(), *notes),
        fingerprint(seen, prints.topics),
    )


def _wire(
    project: Project, every: Sequence[Check], prints: Fingerprints, objective: str, letter: str, catalogue: Catalogue
) -> _Wiring:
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
    absent = set(answer.checks) - {check.kind for check in every} - {"exclusions"}
    unanswered += [requirement(project, kind, None) for kind in answer.checks if kind in absent]
    if answer.applicant:
        unanswered.append(Requirement(f"DQR-{objective}-{letter}", answer.applicant, None))
    if not (checks or unanswered):
        unanswered.append(requirement(project, "exclusions", None))
    digest = fingerprint(
        name, text, [each.text for each in unanswered], [prints.topics[topic] for topic in answer.bound_to]
    )
    return _Wiring(letter, text, answer, checks, unanswered, digest)


def _content(record: Record | None) -> object:
    return record and (record.kind, record.by, record.text, record.sha256)


def _item(name: str, wiring: _Wiring, checks: Mapping[str, TracedCheck], record: Record | None) -> Item:
    answered: MatrixStatus = (
        "open" if record is None else "declared" if record.kind == "declaration" else "not-applicable"
    )
    traced = [checks[check.id] for check in wiring.checks]
    links = [Link(check.requirement, check.id, check.standing) for check in traced]
    links += [Link(each.id, None, answered) for each in wiring.unanswered]
    status = worst(link.status for link in links)
    if answered == "not-applicable" and status == "met":
        status = answered  # waiving what no check shows must not leave the item met
    seen = fingerprint(wiring.fingerprint, sorted(check.evidence_fingerprint for check in traced), _content(record))
    return Item(name, wiring.letter, wiring.text, status, tuple(links), wiring.answer.support, wiring.fingerprint, seen)
