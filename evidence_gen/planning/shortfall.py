"""What a set lacks, in counts, and what stands in the way of any plan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evidence_gen import limits
from evidence_gen.checks.base import Assessment, ResolvedTarget
from evidence_gen.checks.completeness import cell_tables
from evidence_gen.checks.outcomes import AssessedDataset
from evidence_gen.checks.representativeness.check import counted_rows
from evidence_gen.checks.representativeness.counted import CHECK_WRAPPING, is_overwrapped, overruled
from evidence_gen.checks.representativeness.rules import too_coarse
from evidence_gen.checks.representativeness.views import View, judged_starts
from evidence_gen.checks.verdicts import Verdict, inconclusive, met
from evidence_gen.common.arrays import Counts
from evidence_gen.errors import OutputError, Problem
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.planning.demand import BEYOND_REACH, Demand, with_reserves
from evidence_gen.planning.sources import Sources, find_sources
from evidence_gen.project.model import Criteria
from evidence_gen.scan.measurements import Measured
from evidence_gen.stats.bounds import Sample
from evidence_gen.stats.measures import tier_limits
from evidence_gen.stats.power import rows_to_judge

_MOST_COMBINATIONS = 20  # among the deficits
_TOO_THIN = inconclusive(
    "The target gives a bin so little mass, or its reference so few rows, that no data could be judged by it.",
    "Use wider bins, a narrower range, or a larger reference.",
)


class NoPlanError(OutputError):
    """No points would close the gaps, or none were found. Each problem is a reason."""


@dataclass(frozen=True)
class Shortfall:
    domain: Domain  # under the set's criteria
    sources: Sources
    demands: dict[str, Demand]  # by subject
    cells: dict[tuple[str, ...], Counts]  # the rows that each cell of a combination lacks
    scenarios: dict[str, int]  # the draws that each lacks
    deficits: dict[str, int]  # the least that a subject, a combination or a scenario needs alone, largest first

    @property
    def lower_bound(self) -> int:
        return max(self.deficits.values(), default=0)


def find_shortfall(assessment: Assessment, dataset: str) -> Shortfall:
    """Raises `NoPlanError` where no data at all would give `met`."""
    project, measured = assessment.project, assessment.measurements.datasets[dataset]
    if project.role(dataset) == "robustness":
        cause = f"'{dataset}' is a robustness set, which has no gaps to close."
        raise NoPlanError(Problem(cause, "Name another data set."))
    domain = assessment.domain.overridden(project.datasets[dataset].criteria)
    targets, result = assessment.targets[dataset], assessment.datasets[dataset]
    if problems := list(_obstacles(domain, targets, result, measured)):
        raise NoPlanError(*problems)
    held = {name: each.draws for name, each in result.scenarios.items() if each.draws is not None}
    scenarios = _largest_first({name: max(domain.scenarios[name].min_draws - draws, 0) for name, draws in held.items()})
    sources = find_sources(project, domain, project.datasets[dataset], scenarios)
    tied = {each for name, tree in sources.computed.items() for each in (name, *sources.behind(tree))}
    demands = {
        subject.key: Demand.of(
            subject,
            domain.criteria.overridden(subject.parameter.criteria),
            targets[subject.key],
            counted_rows(domain, subject, measured, assessment.draws[dataset]),
            subject.axis.name in tied,
        )
        for subject in _judged(domain)
    }
    lacking = _lacking(domain, measured, result)
    deficits = _deficits(demands, lacking) | {f"scenario {name}": rows for name, rows in scenarios.items()}
    return Shortfall(domain, sources, demands, lacking, scenarios, _largest_first(deficits))


def _judged(domain: Domain) -> list[Subject]:
    return [subject for name in domain.axes for subject in domain.judged(name)]


def _deficits(demands: Mapping[str, Demand], lacking: Mapping[tuple[str, ...], Counts]) -> dict[str, int]:
    """A parameter's deficit includes the rows for the cases that are given by it."""
    deficits = {key: demand.need for key, demand in with_reserves(demands).items()}
    sums = _largest_first({" × ".join(names): int(rows.sum()) for names, rows in lacking.items()})
    for name in list(sums)[:_MOST_COMBINATIONS]:  # at strength 1, a combination has its parameter's name
        deficits[name] = max(deficits.get(name, 0), sums[name])
    return deficits


def _largest_first(deficits: Mapping[str, int]) -> dict[str, int]:
    return {name: rows for name, rows in sorted(deficits.items(), key=lambda item: -item[1]) if rows}


def _lacking(domain: Domain, measured: Measured, result: AssessedDataset) -> dict[tuple[str, ...], Counts]:
    if measured.tally is None or result.completeness.covered == result.completeness.required:
        return {}
    # Clipped, so that no sum overflows: one row past the limit refuses the plan just as well.
    least, most = domain.criteria.completeness.min_per_cell, limits.PLAN_ROWS + 1
    return {
        table.parameters: np.where(table.uncovered, np.minimum(least - table.counts, most), 0)
        for table in cell_tables(domain, measured.tally)
    }


def _obstacles(
    domain: Domain, targets: Mapping[str, ResolvedTarget], result: AssessedDataset, measured: Measured
) -> Iterator[Problem]:
    if result.basis == "reported":
        cause = "Reported measures hold no counts, so they do not show where rows are lacking."
        yield Problem(cause, "Supply the rows under `files`, or the counts per bin under `counts`.")
        return
    if result.completeness.required == 0:
        yield Problem(result.completeness.finding, result.completeness.remedy)
    for subject in _judged(domain):
        own = domain.criteria.overridden(subject.parameter.criteria)
        if (verdict := _at_best(own, subject.axis, targets[subject.key])).status != "met":
            yield Problem(f"{subject.title}: {verdict.finding}", verdict.remedy)
        tally = measured.tally.parameters[subject.axis.name] if measured.tally else None
        if tally and is_overwrapped(tally, domain.criteria):
            cause = f"{subject.title}: Too many values lie several turns beyond the circle ({tally.wound:,})."
            yield Problem(cause, CHECK_WRAPPING)


def _at_best(criteria: Criteria, axis: Axis, resolved: ResolvedTarget) -> Verdict:
    """The verdict on as many rows as it takes, in perfect agreement with the target."""
    if resolved.mass is None:
        return overruled(met(""), axis, resolved)
    shares, limit = axis.bins.total(resolved.mass), tier_limits(criteria, axis.parameter.tier)[1]
    view = View.of_bins(axis, Sample(shares * BEYOND_REACH, BEYOND_REACH), resolved)
    judged = view.joined(judged_starts(axis, shares)).comparison
    perfect = rows_to_judge(judged.target, resolved.reference_rows) and judged.v_squared
    passes = perfect and perfect.is_below(limit**2, criteria.confidence)
    return overruled((too_coarse(axis) or met("")) if passes else _TOO_THIN, axis, resolved)
