"""The check, and the way to a subject's result from whatever the data set supplies."""

from collections.abc import Iterable

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, Exhibit, ResolvedTarget, Scope, unsupplied
from evidence_gen.checks.bindings import shared_counts
from evidence_gen.checks.draws import Draws
from evidence_gen.checks.outcomes import (
    AssessedDataset,
    Diagnosis,
    Measures,
    ParameterResult,
    Verdict,
    compose,
    unless_planned,
)
from evidence_gen.checks.parts import Parts, bin_parts
from evidence_gen.checks.representativeness.counted import Counted, Findings, from_counts
from evidence_gen.checks.representativeness.reported import from_reported
from evidence_gen.common.wording import number, percent
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.project.descriptions import distribution, extent
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measured
from evidence_gen.stats.measures import band_limits


class RepresentativenessCheck(CheckKind):
    name, code, chapter = "representativeness", "REP", "representativeness"
    criteria = ("confidence", "min_draws", "tiers", "min_per_bin", "min_share", "scope")
    listed_when_met = True

    def scopes(self, project: Project) -> Iterable[Scope]:
        return (Scope(dataset, name) for dataset in project.datasets for name in project.odd)

    def requirement(self, project: Project, name: str) -> str:
        parameter = project.odd[name]
        if parameter.kind == "constant":
            return f"Each data set shall hold {name} at {extent(parameter)}."
        kl_limit, v_limit = band_limits(project.criteria.band(parameter.tier))
        return (
            f"Each data set shall pass the bin gate for {name} and follow its target, "
            f"{distribution(parameter.target, parameter.unit)}, "
            f"with KL below {number(kl_limit)} and V below {number(v_limit)}, "
            f"the latter with {percent(project.criteria.confidence)} confidence."
        )

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        return assessment.datasets[scope.dataset].parameters[scope.name]

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        bindings, measurements, name = assessment.bindings, assessment.measurements, scope.name
        overlap = measurements.reference_overlaps.get(name, {}).get(scope.dataset)
        return (
            stated_as(assessment.project.odd[name], "definition", "criterion", without=("cells",)),
            bindings.target(name),
            bindings.counted(measurements.datasets[scope.dataset], name),
            assessment.datasets[scope.dataset].parameters[name].counts,
            shared_counts(overlap),
            stated_as(assessment.project.datasets[scope.dataset], "identity", "assumption", without=("role", "id")),
        )

    def parts(self, assessment: Assessment, scope: Scope) -> Parts | None:
        return bin_parts(assessment.domain, scope.name, assessment.datasets[scope.dataset].parameters[scope.name])

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        table = ("table", "coverage", scope.dataset)
        if dataset and len(dataset.parameters[scope.name].counts or ()) > 1:
            return [("figure", "distribution", scope.name), table]
        return [table]


def assess_subject(
    domain: Domain, subject: Subject, measured: Measured, draws: Draws, target: ResolvedTarget
) -> ParameterResult:
    verdict, measures, diagnosis = _findings(domain, subject, measured, draws, target)
    return compose(ParameterResult, unless_planned(verdict, measured.planned_rows), measures, diagnosis)


def _findings(domain: Domain, subject: Subject, measured: Measured, draws: Draws, target: ResolvedTarget) -> Findings:
    axis, key = subject.axis, subject.key
    if counted := counted_rows(domain, subject, measured, draws):
        return from_counts(axis, counted, target, domain)
    if measured.reported and key in measured.reported:
        return from_reported(axis, measured.reported[key], draws, target, domain.criteria)
    unreportable = measured.reported is not None and axis.parameter.kind == "constant"
    verdict = unsupplied(key) if unreportable else unsupplied(key, "Add it to the file.")
    return verdict, Measures(edges=axis.bins.edges.tolist()), Diagnosis()


def counted_rows(domain: Domain, subject: Subject, measured: Measured, draws: Draws) -> Counted | None:
    """None where an import gives no counts for the subject."""
    if measured.tally is None:
        counts = (measured.counts or {}).get(subject.key)
        return None if counts is None else Counted(draws.sample(counts.astype(np.float64)), draws)
    tally = measured.tally.parameters[subject.key]
    sizes = [len(each.axis.bins) for each in domain.subjects.values()]
    groups = measured.tally.bin_groups.per_place(sum(sizes))
    if groups is not None:
        groups = np.split(groups, np.cumsum(sizes))[list(domain.subjects).index(subject.key)]
    sample = draws.sample(subject.axis.bins.total(tally.atoms), tally)
    return Counted(sample, draws, tally, None if groups is None else groups.astype(np.float64))
