"""The traceability matrix: objective → item → requirement → check."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from evidence_gen.checks.base import Assessment, Scope
from evidence_gen.checks.kinds import KINDS, run_checks
from evidence_gen.checks.outcomes import Check, compose
from evidence_gen.common.serialising import fingerprint
from evidence_gen.results.model import (
    WORST_FIRST,
    Item,
    Link,
    MatrixStatus,
    ObjectiveRow,
    Requirement,
    TracedCheck,
    TracedRecord,
)
from evidence_gen.review import format_1
from evidence_gen.review.deviations import Cover, cover
from evidence_gen.review.fingerprints import fingerprints
from evidence_gen.review.records import Record, Review
from evidence_gen.review.validity import Subjects, closing_records, reviewers_notes
from evidence_gen.trace.catalogue import Catalogue, item_id
from evidence_gen.trace.wiring import Wiring, requirement, wire

InForce = Mapping[str, Sequence[Record]]
"""By check or item, the records that count."""


@dataclass(frozen=True)
class Matrix:
    objectives: tuple[ObjectiveRow, ...]
    checks: tuple[TracedCheck, ...]
    requirements: tuple[Requirement, ...]
    records: tuple[TracedRecord, ...]
    fingerprint: str  # of all that a reviewer sees


class _Evidence:
    """The checks and items with their fingerprints, before any record is applied."""

    def __init__(self, assessment: Assessment, catalogues: Sequence[Catalogue], has_records: bool) -> None:
        judged = run_checks(assessment)
        self.wirings = wire(assessment, judged, catalogues)
        self.items_of: dict[str, list[str]] = {check.id: [] for check in judged}
        for name, wiring in self.wirings.items():
            for check in wiring.checks:
                self.items_of[check.id].append(name)
        # A set that no item asks for is not lacking.
        self.checks = [check for check in judged if self.items_of[check.id] or not KINDS[check.kind].lacking_role]
        self.prints = fingerprints(assessment, self.checks)
        self.item_prints = {name: wiring.fingerprint(self.prints.topics) for name, wiring in self.wirings.items()}
        self._earlier_checks: Mapping[str, list[str]] = {}
        self._earlier_items: Mapping[str, list[str]] = {}
        if has_records:
            earlier = format_1.EarlierFingerprints(assessment, self.checks)
            self._earlier_checks = earlier.checks
            self._earlier_items = {name: wiring.earlier(earlier) for name, wiring in self.wirings.items()}

    def subjects(self) -> Subjects:
        gaps = {
            check.id: [self.prints.checks[check.id], *self._earlier_checks.get(check.id, [])]
            for check in self.checks
            if check.status != "met"
        }
        items = {
            name: [self.item_prints[name], *self._earlier_items.get(name, [])]
            for name, wiring in self.wirings.items()
            if wiring.unanswered
        }
        on_lacking_sets = (kind.check_id(Scope()) for kind in KINDS.values() if kind.lacking_role)
        settled = {*self.prints.checks, *on_lacking_sets} - set(gaps)
        settled |= {name for name, wiring in self.wirings.items() if wiring.needs_no_record}
        rests_on = {
            name: [topic for topic in wiring.answer.bound_to if topic in self.prints.topics]
            for name, wiring in self.wirings.items()
        }
        return Subjects(gaps, settled, items, rests_on)

    def as_seen(self, in_force: InForce) -> dict[str, str]:
        """The fingerprints of what a reviewer sees of each check and item, records included."""
        seen = {check: _check_as_seen(digest, in_force.get(check)) for check, digest in self.prints.checks.items()}
        for name, digest in self.item_prints.items():
            linked = [seen[check.id] for check in self.wirings[name].checks]
            seen[name] = _item_as_seen(digest, linked, in_force.get(name))
        return seen

    def as_seen_earlier(self, subject: str, in_force: InForce) -> list[str]:
        """The same for one check or item as format 1 gave it, under each status that its checks may then have had."""
        if subject not in self._earlier_items:
            return [_check_as_seen(digest, in_force.get(subject)) for digest in self._earlier_checks.get(subject, [])]
        linked = [
            found for check in self.wirings[subject].checks if (found := self.as_seen_earlier(check.id, in_force))
        ]
        variants = islice(product(self._earlier_items[subject], *linked), format_1.MOST_TRIES)
        return [_item_as_seen(digest, checks, in_force.get(subject)) for digest, *checks in variants]


def _check_as_seen(digest: str, records: Sequence[Record] | None) -> str:
    return fingerprint(digest, _content(records))


def _item_as_seen(digest: str, linked: Sequence[str], records: Sequence[Record] | None) -> str:
    return fingerprint(digest, sorted(linked), _content(records))


def worst(statuses: Iterable[MatrixStatus]) -> MatrixStatus:
    """`not-applicable` comes last, so it is the result only where there is nothing else."""
    return min(statuses, key=WORST_FIRST.index)


def trace_matrix(
    assessment: Assessment, catalogues: Sequence[Catalogue], review: Review, files: Mapping[str, str | None]
) -> Matrix:
    project = assessment.project
    evidence = _Evidence(assessment, catalogues, bool(review.records))
    records = closing_records(review, evidence.subjects(), files, project.document)
    covers = {check.id: cover(assessment, check, records.get(check.id, [])) for check in evidence.checks}
    records = {subject: covers[subject].records if subject in covers else own for subject, own in records.items()}
    in_force = {subject: [traced.record for traced in own if not traced.stale] for subject, own in records.items()}
    seen = evidence.as_seen(in_force)
    required = {check.id: requirement(project, check.kind, check.parameter or "") for check in evidence.checks}
    checks = {
        check.id: _check(check, evidence, required[check.id], covers[check.id], seen[check.id])
        for check in evidence.checks
    }
    items = {
        name: _item(wiring, checks, in_force.get(name, []), evidence, seen[name])
        for name, wiring in evidence.wirings.items()
    }
    items = {name: _awaiting(item, evidence.wirings[name], items) for name, item in items.items()}
    linked = {link.requirement for item in items.values() for link in item.links}
    unchecked = (each for wiring in evidence.wirings.values() for each in wiring.unchecked if each.id in linked)
    accepted = {subject: [digest] for subject, digest in seen.items()}
    outdated = {note.subject for note in review.records if note.build and note.fingerprint != seen.get(note.subject)}
    for subject in outdated & set(seen):
        accepted[subject] += evidence.as_seen_earlier(subject, in_force)
    return Matrix(
        tuple(_objectives(catalogues, items)),
        tuple(checks.values()),
        tuple(dict.fromkeys((*required.values(), *unchecked))),
        (*(traced for own in records.values() for traced in own), *reviewers_notes(review, accepted)),
        fingerprint(seen, evidence.prints.topics),
    )


def _content(records: Sequence[Record] | None) -> object:
    """One record without further terms gives the digest that it gave in format 1."""
    content: list[object] = []
    for record in records or ():
        terms = record.id, record.approver, record.only, record.expires_issue, str(record.expires_date or "")
        content += [record.kind, record.by, record.text, record.sha256, *(terms if any(terms) else ())]
    return content or None


def _check(check: Check, evidence: _Evidence, required: Requirement, covered: Cover, seen: str) -> TracedCheck:
    return compose(
        TracedCheck,
        check,
        requirement=required.id,
        standing="deviation" if covered.closes else check.status,
        fingerprint=evidence.prints.checks[check.id],
        evidence_fingerprint=seen,
        items=tuple(evidence.items_of[check.id]),
        left=covered.left,
    )


def _item(
    wiring: Wiring, checks: Mapping[str, TracedCheck], records: Sequence[Record], evidence: _Evidence, seen: str
) -> Item:
    answered: MatrixStatus = "open"
    if records:
        answered = "declared" if records[-1].kind == "declaration" else "not-applicable"
    traced = [checks[check.id] for check in wiring.checks]
    links = [Link(check.requirement, check.id, check.standing) for check in traced]
    links += [link for _, link in wiring.answered]
    links += [Link(each.id, None, answered) for each in wiring.unanswered]
    status = worst(link.status for link in links)
    if answered == "not-applicable" and status == "met":
        status = answered  # waiving what no check shows must not leave the item met
    support = tuple(topic for topic in wiring.answer.support if topic in evidence.prints.topics)
    digest = evidence.item_prints[wiring.id]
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


def _objectives(catalogues: Sequence[Catalogue], items: Mapping[str, Item]) -> Iterator[ObjectiveRow]:
    for catalogue in catalogues:
        for name, objective in catalogue.objectives.items():
            own = tuple(items[item_id(name, letter)] for letter in objective.items)
            status = worst(item.status for item in own)
            yield ObjectiveRow(name, objective.title, objective.section, objective.note, objective.partial, status, own)
