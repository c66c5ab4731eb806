"""The list of the kinds of check, and how they are run."""

from collections.abc import Sequence
from dataclasses import replace

from evidence_gen.checks import statements
from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.completeness import CompletenessCheck
from evidence_gen.checks.dependence import DependenceCheck
from evidence_gen.checks.high_dimensional import HighDimensionalCheck
from evidence_gen.checks.independence import IndependenceCheck
from evidence_gen.checks.labels import LabelsCheck
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.performance import CellPerformanceCheck, PerformanceCheck
from evidence_gen.checks.representativeness.check import RepresentativenessCheck
from evidence_gen.checks.representativeness.targets import resolve_targets
from evidence_gen.checks.requirements import RequirementCheck
from evidence_gen.checks.resolution import ResolutionCheck
from evidence_gen.checks.rows import MissingCheck, OutsideCheck
from evidence_gen.checks.sampling import SamplingCheck
from evidence_gen.checks.scenarios import ScenarioCheck
from evidence_gen.checks.shared.bindings import Bindings
from evidence_gen.checks.shared.draws import find_draws
from evidence_gen.checks.similarity import SimilarityCheck
from evidence_gen.checks.verdicts import compose
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements

KINDS: dict[str, CheckKind] = {
    kind.name: kind
    for kind in (
        statements.TargetCheck(),
        statements.ExclusionsCheck(),
        statements.OriginCheck(),
        OutsideCheck(),
        MissingCheck(),
        ResolutionCheck(),
        statements.IntegrityCheck(),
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
        statements.LackingTestSetCheck(),
        PerformanceCheck(),
        CellPerformanceCheck(),
    )
}


def run_checks(assessment: Assessment) -> list[Check]:
    """The checks on the ODD, then each data set's, then those on all sets together."""
    project = assessment.project
    order = [("odd", ""), *(("dataset", name) for name in project.datasets), ("all datasets", "")]
    scoped = [(kind, scope) for kind in KINDS.values() for scope in kind.scopes(project)]
    scoped.sort(key=lambda pair: order.index((pair[0].about, pair[1].dataset)))
    checks = []
    for kind, scope in scoped:
        names = {"id": kind.check_id(scope), "dataset": scope.dataset or None, "parameter": scope.name or None}
        checks.append(compose(Check, assessment.result(kind.name, scope), kind=kind.name, **names))
    gaps = [check for check in checks if check.status != "met"]
    checks = [replace(check, waits_for=_causes(check, gaps)) for check in checks]
    return [replace(check, cause=next(iter(check.waits_for), None)) for check in checks]


def _causes(check: Check, gaps: Sequence[Check]) -> tuple[str, ...]:
    """The gaps at the root of an inconclusive check. If it names a check that is no gap, the reason is its own."""
    named = [[gap for gap in gaps if gap is not check and _is_named(gap, name, check)] for name in check.waits_for]
    if check.status != "inconclusive" or not all(named):
        return ()
    return tuple(dict.fromkeys(root for each in named for gap in each for root in _causes(gap, gaps) or (gap.id,)))


def _is_named(gap: Check, name: str, by: Check) -> bool:
    if name != gap.kind:
        return name == gap.id
    return gap.dataset in (None, by.dataset) and (not by.parameter or gap.parameter in (None, by.parameter))


def scope_of(check: Check) -> CheckScope:
    return CheckScope(check.dataset or "", check.parameter or "")


def assess_measurements(project: Project, measurements: Measurements) -> Assessment:
    domain = Domain.of(project)
    draws = {name: find_draws(domain, project.datasets[name], each) for name, each in measurements.datasets.items()}
    for name, own in draws.items():  # so that a check which gives this doubt as its verdict has its cause
        draws[name] = replace(own, doubt=own.doubt and own.doubt.because(f"sampling/{name}"))
    bindings, targets = Bindings(project, domain, measurements), resolve_targets(domain, measurements)
    return Assessment(KINDS, project, domain, measurements, bindings, draws, targets)
