"""The list of the kinds of check, and the assessment that runs them."""

from collections.abc import Mapping
from dataclasses import replace

from evidence_gen.checks.base import Assessment, CheckKind, ResolvedTarget, Scope
from evidence_gen.checks.completeness import CompletenessCheck, completeness, density
from evidence_gen.checks.dependence import Claims, DependenceCheck, dependence
from evidence_gen.checks.exclusions import ExclusionsCheck
from evidence_gen.checks.high_dimensional import HighDimensionalCheck
from evidence_gen.checks.independence import IndependenceCheck, independence
from evidence_gen.checks.integrity import IntegrityCheck
from evidence_gen.checks.labels import LabelsCheck
from evidence_gen.checks.lacking_test_set import LackingTestSetCheck
from evidence_gen.checks.missing import MissingCheck
from evidence_gen.checks.origin import OriginCheck
from evidence_gen.checks.outcomes import AssessedDataset, Check, compose, worst
from evidence_gen.checks.outside import OutsideCheck
from evidence_gen.checks.representativeness.check import RepresentativenessCheck, assess_subjects
from evidence_gen.checks.representativeness.targets import resolve_targets
from evidence_gen.checks.requirements import RequirementCheck
from evidence_gen.checks.resolution import ResolutionCheck
from evidence_gen.checks.sampling import SamplingCheck, sampling
from evidence_gen.checks.scenarios import ScenarioCheck, draws_at_extremes, scenario_result
from evidence_gen.checks.shared.bindings import Bindings
from evidence_gen.checks.shared.draws import Draws, find_draws
from evidence_gen.checks.shared.pair_tables import PairTables
from evidence_gen.checks.shared.robustness import without_verdicts
from evidence_gen.checks.similarity import SimilarityCheck, compared_sets, similarity
from evidence_gen.checks.target import TargetCheck
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measured, Measurements

KINDS: dict[str, CheckKind] = {
    kind.name: kind
    for kind in (
        TargetCheck(),
        ExclusionsCheck(),
        OriginCheck(),
        OutsideCheck(),
        MissingCheck(),
        ResolutionCheck(),
        IntegrityCheck(),
        LabelsCheck(),
        RequirementCheck(),
        SamplingCheck(),
        RepresentativenessCheck(),
        DependenceCheck(),
        SimilarityCheck(),
        HighDimensionalCheck(),
        CompletenessCheck(),
        ScenarioCheck(),
        IndependenceCheck(),
        LackingTestSetCheck(),
    )
}


def run_checks(assessment: Assessment) -> list[Check]:
    """Those on the ODD, then each data set's, then those on all sets together."""
    project = assessment.project
    order = [("odd", ""), *(("dataset", name) for name in project.datasets), ("all datasets", "")]
    scoped = [(kind, scope) for kind in KINDS.values() for scope in kind.scopes(project)]
    scoped.sort(key=lambda pair: order.index((pair[0].about, pair[1].dataset)))
    return [_check(assessment, kind, scope) for kind, scope in scoped]


def _check(assessment: Assessment, kind: CheckKind, scope: Scope) -> Check:
    return compose(
        Check,
        kind.judge(assessment, scope),
        id=kind.check_id(scope),
        kind=kind.name,
        dataset=scope.dataset or None,
        parameter=scope.name or None,
    )


def scope_of(check: Check) -> Scope:
    return Scope(check.dataset or "", check.parameter or "")


def assess_measurements(project: Project, measurements: Measurements) -> Assessment:
    domain = Domain.of(project)
    draws = {name: find_draws(domain, project.datasets[name], each) for name, each in measurements.datasets.items()}
    targets = resolve_targets(domain, measurements)
    datasets = {
        name: _two_stages(project, name, domain, measured, draws[name], targets[name])
        for name, measured in measurements.datasets.items()
    }
    datasets |= _with_joint_results(Claims(project, domain, measurements), draws, targets, datasets)
    apart = independence(project, domain, measurements, datasets)
    return Assessment(
        project, domain, measurements, Bindings(project, domain, measurements), draws, targets, datasets, apart
    )


def _with_joint_results(
    claims: Claims,
    draws: Mapping[str, Draws],
    targets: Mapping[str, Mapping[str, ResolvedTarget]],
    datasets: Mapping[str, AssessedDataset],
) -> dict[str, AssessedDataset]:
    """What rests on several parameters together, for the sets that are to cover the ODD."""
    project, domain, measured = claims.project, claims.domain, claims.measurements.datasets
    tables = {name: PairTables(domain, each.tally, draws[name]) for name, each in measured.items() if each.tally}
    return {
        name: replace(
            datasets[name],
            dependence=dependence(claims, name, tables.get(name), targets[name]) if claims.pairs else None,
            similarity=similarity(project, name, tables, datasets) if name in compared_sets(project) else None,
            scenarios={
                key: scenario_result(key, each.min_draws, measured[name], draws[name])
                for key, each in domain.scenarios.items()
            },
            extremes=draws_at_extremes(domain, tables[name]) if name in tables else [],
        )
        for name in project.within_odd
    }


def _two_stages(
    project: Project, name: str, domain: Domain, measured: Measured, draws: Draws, targets: Mapping[str, ResolvedTarget]
) -> AssessedDataset:
    """The paper's loop: representativeness first, then completeness."""
    tally, domain = measured.tally, domain.overridden(project.datasets[name].criteria)
    if project.role(name) == "robustness":
        targets = dict.fromkeys(targets, ResolvedTarget(None))
    subjects = assess_subjects(domain, measured, draws, targets)
    stage_one = worst(result.status for result in subjects.values())
    cells = completeness(domain, measured, draws, targets, stage_one)
    assessed = AssessedDataset(
        role=project.role(name),
        basis="rows" if tally else "reported" if measured.counts is None else "counts",
        rows=tally.rows if tally else max(filter(None, (each.counted for each in subjects.values())), default=None),
        outside=tally.outside if tally else None,
        incomplete=tally.incomplete if tally else None,
        in_exclusion=tally.in_exclusion.tolist() if tally else None,
        filtered=tally.filtered if tally else 0,
        filtered_missing=tally.filtered_missing if tally else 0,
        files=measured.files,
        parameters=subjects,
        representativeness=stage_one,
        sampling=sampling(project.datasets[name], measured, draws, domain.criteria.min_draws),
        completeness=cells,
        loop="representativeness" if stage_one != "met" else "sufficient" if cells.status == "met" else "completeness",
        density=density(domain, tally) if tally else None,
    )
    return without_verdicts(assessed) if assessed.role == "robustness" else assessed
