"""The fingerprints that format 1 gave today's evidence, by which its review records stay current.

What goes into each digest here is frozen. A status went into them too, and the verdict rules have changed since, so
every status that a check may then have had is tried.
"""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any, get_args

from evidence_gen.checks import kinds
from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import scope_of
from evidence_gen.checks.outcomes import Check, Status
from evidence_gen.checks.shared.bindings import file_hashes, shared_counts
from evidence_gen.checks.shared.draws import equal_groups
from evidence_gen.checks.shared.order import correlation
from evidence_gen.common.serialising import fingerprint
from evidence_gen.odd.domain import Domain
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Criteria, Power, Project
from evidence_gen.review.fingerprints import CHECKS_BEHIND, project_topics
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.placement import BUCKETS
from evidence_gen.stats.power import min_per_bin
from evidence_gen.trace.catalogue import Topic

KINDS = (
    "target",
    "exclusions",
    "origin",
    "outside",
    "missing",
    "sampling",
    "representativeness",
    "completeness",
    "independence",
)
_DEFAULTS: dict[str, Any] = {
    "tiers": {"high": "excellent", "medium": "good", "low": "moderate"},
    "min_per_bin": 1,
    "min_share": 0.25,
    "min_draws": 100,
    "max_missing": 0.01,
    "max_outside": 0.01,
    "scope": "odd",
    "completeness": {"strength": 2, "bins": 10, "min_per_cell": 1},
}
MOST_TRIES = 3**7


class EarlierFingerprints:
    """Each list starts with the digest under today's statuses."""

    def __init__(self, assessment: Assessment, checks: Sequence[Check]) -> None:
        self._assessment, self._criteria = assessment, _criteria(assessment.project)
        checks = [check for check in checks if _existed(check)]
        self.checks = {check.id: self._of_check(check) for check in checks}
        partitions = {
            name: (len(axis.bins), len(axis.cells), axis.parameter.tier, assessment.bindings.target(name))
            for name, axis in assessment.domain.axes.items()
        }
        bindings = assessment.bindings
        criteria = fingerprint(self._criteria, bindings.odd, partitions, *bindings.all_overrides)
        contents = project_topics(assessment, criteria)
        self.topics: dict[Topic, list[str]] = {topic: [fingerprint(topic, each)] for topic, each in contents.items()}
        for topic, behind in CHECKS_BEHIND.items():
            variants = product(*(self.checks[check.id] for check in checks if check.kind in behind))
            self.topics[topic] = [fingerprint(topic, sorted(each)) for each in islice(variants, MOST_TRIES)]

    def _of_check(self, check: Check) -> list[str]:
        judged = self._judged(check)
        # Format 1 had no expressions, so a check that rests on one matches none of its records.
        behind = self._assessment.bindings.behind(kinds.KINDS[check.kind].about, check.dataset, check.parameter)
        behind += self._assessment.bindings.overrides(kinds.KINDS[check.kind].criteria, check.dataset, check.parameter)
        statuses = dict.fromkeys((check.status, *get_args(Status)))
        return [fingerprint(check.id, status, judged, *behind) for status in statuses]

    def _judged(self, check: Check) -> object:
        assessment, criteria, scope = self._assessment, self._criteria, scope_of(check)
        project, bindings, measurements = assessment.project, assessment.bindings, assessment.measurements
        name = scope.name
        if check.kind == "target":
            return bindings.shape(name), bindings.target(name), bindings.reasons(name)
        if check.kind == "exclusions":
            return stated_as(project.exclusions, "definition", "reason")
        if check.kind == "independence":
            sets = {key: (project.role(key), file_hashes(each)) for key, each in measurements.datasets.items()}
            # Format 1 had no disjoint keys, so none of its records is about them.
            return sets, shared_counts(measurements.overlap), *project.disjoint(*project.datasets)
        measured, result = measurements.datasets[scope.dataset], assessment.datasets[scope.dataset]
        if check.kind == "representativeness":
            band = criteria["tiers"][project.odd[name].tier]
            rules = band, min_per_bin(project.criteria), criteria["min_share"], criteria["scope"]
            overlap = measurements.reference_overlaps.get(name, {}).get(scope.dataset)
            data = bindings.counted(measured, name), result.parameters[name].counts, shared_counts(overlap)
            return bindings.shape(name), bindings.target(name), rules, data
        tally = measured.tally
        if check.kind == "origin" or tally is None:
            return project.datasets[scope.dataset].origin, file_hashes(measured)
        if check.kind == "missing":
            return tally.rows, tally.parameters[name].missing, criteria["max_missing"]
        if check.kind == "outside":
            causes = {key: (each.below, each.above, each.unknown) for key, each in tally.parameters.items()}
            beyond = {key: cause for key, cause in causes.items() if any(cause)}
            return tally.rows, tally.outside, beyond, bindings.odd, criteria["max_outside"]
        if check.kind == "sampling":
            draws = int(_draws(assessment.domain, measured, criteria["min_draws"]))
            return tally.rows, project.datasets[scope.dataset].group, draws, criteria["min_draws"]
        return bindings.odd, criteria["completeness"], bindings.cells(tally)


def _existed(check: Check) -> bool:
    return check.kind in KINDS and not (check.kind == "missing" and check.parameter is None)


def default_criteria() -> Criteria:
    """The fields that are set are the criteria that format 1 had."""
    return Criteria.model_validate(_DEFAULTS)


def _draws(domain: Domain, measured: Measured, least: int) -> float:
    """As they were estimated then: the groups, or else the rows less their neighbours' correlation."""
    tally = measured.tally
    assert tally
    rows = min(tally.rows - tally.outside, max(int(each.atoms.sum()) for each in tally.parameters.values()))
    if measured.groups is None:
        found = {name: correlation(tally.parameters[name].neighbours) for name in domain.varying}
        ranked = [(not domain.axes[name].ordered, r) for name, r in found.items() if r is not None]
        r = min(max(min(ranked)[1], 0.0), 1.0) if ranked else None
        draws = min(rows, 1) if r is None else rows * (1 - r) / (1 + r)
    else:
        fullest = max((each.buckets for each in tally.parameters.values()), key=lambda table: int(table.sum()))
        equal = equal_groups(fullest.reshape(BUCKETS, -1).sum(axis=1).astype(float)) if fullest.any() else least
        draws = equal if measured.groups >= least and equal < least / 4 else min(measured.groups, rows)
    return min(draws, measured.distinct_ids or draws)


def _criteria(project: Project) -> dict[str, Any]:
    """Those that the user set, over the defaults of that time."""
    own: dict[str, Any] = stated_as(project.criteria, "definition", "criterion")
    criteria = _DEFAULTS | own | {key: _DEFAULTS[key] | own.get(key, {}) for key in ("tiers", "completeness")}
    if isinstance(project.criteria.min_per_bin, Power):
        criteria["min_per_bin"] = project.criteria.min_per_bin.model_dump()
    return criteria
