"""What each check and each supporting topic rests on, as a digest. A review record holds while its digest does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.shared.bindings import Bindings, file_hashes
from evidence_gen.common.serialising import fingerprint
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.trace.catalogue import Topic

CHECKS_BEHIND: dict[Topic, tuple[str, ...]] = {
    "rows": ("outside", "missing"),
    "fit": ("representativeness",),
    "cells": ("completeness",),
}


@dataclass(frozen=True)
class Fingerprints:
    checks: Mapping[str, str]  # by id
    topics: Mapping[Topic, str]


def fingerprints(assessment: Assessment, checks: Sequence[Check]) -> Fingerprints:
    own = {check.id: _of_check(assessment, check) for check in checks}
    topics = project_topics(assessment, criteria_fingerprint(assessment.bindings))
    for topic, kinds in CHECKS_BEHIND.items():
        topics[topic] = sorted(own[check.id] for check in checks if check.kind in kinds)
    return Fingerprints(own, {topic: fingerprint(topic, content) for topic, content in topics.items()})


def _of_check(assessment: Assessment, check: Check) -> str:
    project, kind = assessment.project, KINDS[check.kind]
    criteria = stated_as(project.criteria, "definition", "criterion")
    applied = {key: criteria[key] for key in kind.criteria if key in criteria}
    dataset = stated_as(project.datasets.get(check.dataset or ""), "definition", "criterion")
    behind = assessment.bindings.behind(kind.about, check.dataset, check.parameter)
    behind += assessment.bindings.overrides(kind.criteria, check.dataset, check.parameter)
    return fingerprint(check.id, check.status, kind.bound_to(assessment, scope_of(check)), applied, dataset, *behind)


def criteria_fingerprint(bindings: Bindings) -> str:
    """All that should be fixed before the results are known."""
    project = bindings.project
    parameters = {name: (stated_as(each, "criterion"), bindings.target(name)) for name, each in project.odd.items()}
    datasets = {name: own for name, each in project.datasets.items() if (own := stated_as(each, "criterion"))}
    criteria = stated_as(project.criteria, "definition", "criterion")
    further = {
        key: stated_as(getattr(project, key), "definition", "criterion") for key in stated_as(project, "criterion")
    }
    return fingerprint(criteria, bindings.odd, parameters, datasets, *further.items(), *bindings.all_overrides)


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


def project_topics(assessment: Assessment, criteria: str) -> dict[Topic, object]:
    """A topic that the project says nothing of is left out."""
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
    if expressions := bindings.expressions():
        topics["files"] = topics["files"], expressions
    if project.derived:
        topics["identity"] = topics["identity"], project.derived
        topics["targets"] = topics["targets"], {name: bindings.derivation(name) for name in project.odd}
    return topics
