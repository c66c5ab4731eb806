"""The checks and items before any review record is applied, with a digest of what each one rests on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import KINDS, assess_measurements, run_checks, scope_of
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.shared.bindings import Bindings, file_hashes
from evidence_gen.common.serialising import fingerprint
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measured, Measurements
from evidence_gen.trace.catalogue import Catalogue, Topic
from evidence_gen.trace.wiring import Wiring, wire

CHECKS_BEHIND: dict[Topic, tuple[str, ...]] = {
    "rows": ("outside", "missing"),
    "fit": ("representativeness",),
    "cells": ("completeness",),
}

EDITION = "3-"
"""The start of each fingerprint that this version issues. Change it with each release that changes a verdict rule.

Statuses go into the digests, so those of another edition need the allowances of `review/earlier.py`.
"""


@dataclass(frozen=True)
class Fingerprints:
    """The digests of the checks, and those of the topics and items that follow from them."""

    checks: Mapping[str, str]  # by id
    stated: Mapping[Topic, str]  # of the topics that rest on the project and its files
    behind: Mapping[Topic, Sequence[str]]  # the checks that each other topic rests on

    @classmethod
    def of(
        cls, assessment: Assessment, checks: Sequence[Check], digests: Mapping[str, str], criteria: str
    ) -> "Fingerprints":
        stated = {topic: fingerprint(topic, each) for topic, each in _project_topics(assessment, criteria).items()}
        behind = {
            topic: [check.id for check in checks if check.kind in kinds] for topic, kinds in CHECKS_BEHIND.items()
        }
        return cls(digests, stated, behind)

    @property
    def topics(self) -> list[Topic]:
        return [*self.stated, *self.behind]

    def of_topic(self, topic: Topic) -> str:
        if topic in self.stated:
            return self.stated[topic]
        return fingerprint(topic, sorted(self.checks[name] for name in self.behind[topic]))

    def of_item(self, wiring: Wiring) -> str:
        digests = [self.of_topic(topic) for topic in wiring.answer.bound_to if topic in self.topics]
        return fingerprint(wiring.id, wiring.first.item, wiring.asked, digests, *wiring.own, *wiring.fits)

    def check_as_seen(self, name: str, said: Mapping[str, object]) -> str:
        """A reviewer also sees the records in force. `said` holds their content, by check or item."""
        return fingerprint(self.checks[name], said.get(name))

    def item_as_seen(self, wiring: Wiring, said: Mapping[str, object]) -> str:
        linked = sorted(self.check_as_seen(check.id, said) for check in wiring.checks if check.id in self.checks)
        return fingerprint(self.of_item(wiring), linked, said.get(wiring.id))


class Evidence:
    """Making this is the costly part of concluding. Applying records to it is quick."""

    def __init__(self, project: Project, measurements: Measurements, catalogues: Sequence[Catalogue]) -> None:
        self.assessment = assess_measurements(project, measurements)
        self.catalogues = tuple(catalogues)
        judged = run_checks(self.assessment)
        self.wirings = wire(self.assessment, judged, catalogues)
        self.items_of: dict[str, list[str]] = {check.id: [] for check in judged}
        for name, wiring in self.wirings.items():
            for check in wiring.checks:
                self.items_of[check.id].append(name)
        # The check that a set is lacking applies only where an item asks for that set.
        self.checks = {
            check.id: check for check in judged if self.items_of[check.id] or not KINDS[check.kind].lacking_role
        }
        checks = list(self.checks.values())
        digests = {check.id: check_digest(self.assessment, check) for check in checks}
        self.prints = Fingerprints.of(self.assessment, checks, digests, criteria_fingerprint(self.assessment.bindings))


def files_digest(measured: Measured) -> str:
    return fingerprint(file_hashes(measured))


def check_digest(assessment: Assessment, check: Check, digest: Callable[..., str] = fingerprint) -> str:
    project, kind = assessment.project, KINDS[check.kind]
    criteria = stated_as(project.criteria, "definition", "criterion")
    applied = {key: criteria[key] for key in kind.criteria if key in criteria}
    dataset = stated_as(project.datasets.get(check.dataset or ""), "definition", "criterion")
    behind = assessment.bindings.behind(kind.about, check.dataset, check.parameter)
    behind += assessment.bindings.overrides(kind.criteria, check.dataset, check.parameter)
    return digest(check.id, check.status, kind.bound_to(assessment, scope_of(check)), applied, dataset, *behind)


def criteria_fingerprint(bindings: Bindings, digest: Callable[..., str] = fingerprint) -> str:
    """All that should be fixed before the results are known."""
    project = bindings.project
    parameters = {name: (stated_as(each, "criterion"), bindings.target(name)) for name, each in project.odd.items()}
    datasets = {name: own for name, each in project.datasets.items() if (own := stated_as(each, "criterion"))}
    criteria = stated_as(project.criteria, "definition", "criterion")
    further = {
        key: stated_as(getattr(project, key), "definition", "criterion") for key in stated_as(project, "criterion")
    }
    return digest(criteria, bindings.odd, parameters, datasets, *further.items(), *bindings.all_overrides)


def states_quality(project: Project) -> bool:
    return any(stated_as(each, "quality") for each in project.odd.values())


def states_provenance(project: Project) -> bool:
    sets = project.datasets.values()
    return any(each.kind or each.time or each.checksums or any(entry.kind for entry in each.files) for each in sets)


def _provenance(assessment: Assessment, name: str) -> object:
    dataset, measured = assessment.project.datasets[name], assessment.measurements.datasets[name]
    kinds = sorted((file.sha256, file.kind or "") for file in measured.files)
    checksums = dataset.checksums and assessment.measurements.cited[dataset.checksums].sha256
    return dataset.kind, kinds, dataset.time, checksums


def _project_topics(assessment: Assessment, criteria: str) -> dict[Topic, object]:
    """A topic that the project says nothing of is left out, so that a new kind of topic makes no record stale."""
    project, bindings, measurements = assessment.project, assessment.bindings, assessment.measurements
    files = {name: (project.datasets[name].origin, file_hashes(each)) for name, each in measurements.datasets.items()}
    topics: dict[Topic, object] = {
        "odd": bindings.odd,
        "criteria": criteria,
        "targets": {name: (bindings.target(name), bindings.reasons(name)) for name in project.odd},
        "identity": {
            name: (project.role(name), stated_as(each, "identity", without=("role",)))
            for name, each in project.datasets.items()
        },
        "files": (files, {name: file_hashes(each) for name, each in measurements.reference_tables.items()}),
    }
    if states_quality(project):
        topics["quality"] = {name: stated_as(each, "quality") for name, each in project.odd.items()}
    if states_provenance(project):
        topics["provenance"] = {name: _provenance(assessment, name) for name in project.datasets}
    if project.performance:
        judged = {name: file_hashes(each) for name, each in measurements.datasets.items() if each.errors}
        topics["model"] = bindings.model, stated_as(project.performance, "criterion"), judged, bindings.expressions()
    if expressions := bindings.expressions():
        topics["files"] = topics["files"], expressions
    if project.derived:
        topics["identity"] = topics["identity"], project.derived
        topics["targets"] = topics["targets"], {name: bindings.derivation(name) for name in project.odd}
    return topics
