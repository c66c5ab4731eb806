"""What each check and each supporting topic rests on, as a digest. A review record holds while its digest does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.bindings import Bindings, file_hashes
from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.checks.outcomes import Check
from evidence_gen.common.serialising import fingerprint
from evidence_gen.project.effects import stated_as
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


def project_topics(assessment: Assessment, criteria: str) -> dict[Topic, object]:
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
        "files": (files, {name: file_hashes(each) for name, each in measurements.references.items()}),
    }
    if expressions := bindings.expressions():
        topics["files"] = topics["files"], expressions
    if project.derived:
        topics["identity"] = topics["identity"], project.derived
        topics["targets"] = topics["targets"], {name: bindings.derivation(name) for name in project.odd}
    return topics
