"""What a set lacks, in counts, and what stands in the way of any plan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evidence_gen import limits
from evidence_gen.checks.base import Assessment, ResolvedTarget
from evidence_gen.checks.completeness import cell_tables
from evidence_gen.checks.outcomes import AssessedDataset, Verdict, inconclusive, met
from evidence_gen.checks.representativeness.check import counted_rows
from evidence_gen.checks.representativeness.counted import is_overwrapped, overruled
from evidence_gen.checks.representativeness.rules import too_coarse
from evidence_gen.common.arrays import Counts
from evidence_gen.common.wording import count, listing
from evidence_gen.errors import OutputError, Problem
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.planning.demand import BEYOND_REACH, Demand
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measured
from evidence_gen.stats.bounds import Comparison, Sample
from evidence_gen.stats.measures import band_limits
from evidence_gen.stats.power import rows_to_judge

_MOST_COMBINATIONS = 20  # among the deficits


class NoPlanError(OutputError):
    """No points would close the gaps, or none were found. Each problem is a reason."""


def no_plan(cause: str, remedy: str) -> NoPlanError:
    return NoPlanError(Problem(cause, remedy))


@dataclass(frozen=True)
class Shortfall:
    domain: Domain
    demands: dict[str, Demand]
    cells: Counts  # the rows that each cell lacks, laid out as in a tally; empty if none does
    deficits: dict[str, int]  # the least that a parameter or a combination needs alone, largest first

    @property
    def lower_bound(self) -> int:
        return max(self.deficits.values(), default=0)


def find_shortfall(assessment: Assessment, dataset: str) -> Shortfall:
    """Raises `NoPlanError` where no data at all would give `met`."""
    domain, measured = assessment.domain, assessment.measurements.datasets[dataset]
    targets, result = assessment.targets[dataset], assessment.datasets[dataset]
    _refuse_unsupported(assessment.project, dataset)
    if problems := [*_obstacles(domain, targets, result), *_overwrapped(domain, measured)]:
        raise NoPlanError(*problems)
    demands = {name: _demand(assessment, dataset, name) for name in domain.axes}
    lacking = _lacking(domain, measured, result)
    sums = _largest_first({" × ".join(names): int(rows.sum()) for names, rows in lacking.items()})
    deficits = {name: demand.least() for name, demand in demands.items()}
    for name in list(sums)[:_MOST_COMBINATIONS]:  # at strength 1, a combination has its parameter's name
        deficits[name] = max(deficits.get(name, 0), sums[name])
    return Shortfall(
        domain, demands, np.concatenate([np.zeros(0, np.int64), *lacking.values()]), _largest_first(deficits)
    )


def _refuse_unsupported(project: Project, dataset: str) -> None:
    if project.role(dataset) == "robustness":
        raise no_plan(f"'{dataset}' is a robustness set, which has no gaps to close.", "Name another data set.")
    special = any(each.given or each.is_coverage_only or each.criteria for each in project.odd.values())
    if special or project.datasets[dataset].criteria or project.criteria.completeness.combinations:
        raise no_plan(
            "Plans do not cover `given`, coverage-only targets, chosen combinations or own criteria.",
            "Collect data where gaps.csv and uncovered-cells.csv say.",
        )


def check_size(shortfall: Shortfall, rows: int) -> None:
    if rows > limits.PLAN_ROWS:
        raise no_plan(
            f"It takes at least {count(rows, 'row')}, and a plan is limited to {limits.PLAN_ROWS:,}. "
            f"The largest deficits are in {listing(shortfall.deficits, 3)}.",
            "Join thin bins with `edges`, or thin out the data where it is in excess.",
        )


def _largest_first(deficits: Mapping[str, int]) -> dict[str, int]:
    return {name: rows for name, rows in sorted(deficits.items(), key=lambda item: -item[1]) if rows}


def _demand(assessment: Assessment, dataset: str, name: str) -> Demand:
    domain, resolved = assessment.domain, assessment.targets[dataset][name]
    subject = domain.subjects[name]
    present = counted_rows(domain, subject, assessment.measurements.datasets[dataset], assessment.draws[dataset])
    target = np.ones(1) if resolved.mass is None else subject.axis.bins.total(resolved.mass)
    return Demand(domain, subject.axis, resolved, target, present.sample.counts if present else 0 * target, present)


def _lacking(domain: Domain, measured: Measured, result: AssessedDataset) -> dict[tuple[str, ...], Counts]:
    if measured.tally is None or result.completeness.covered == result.completeness.required:
        return {}
    # Clipped, so that no sum overflows: one row past the limit refuses the plan just as well.
    least, most = domain.criteria.completeness.min_per_cell, limits.PLAN_ROWS + 1
    return {
        table.parameters: np.where(table.uncovered, np.minimum(least - table.counts, most), 0).ravel()
        for table in cell_tables(domain, measured.tally)
    }


def _obstacles(domain: Domain, targets: Mapping[str, ResolvedTarget], result: AssessedDataset) -> Iterator[Problem]:
    if result.basis == "reported":
        cause = "Reported measures hold no counts, so they do not show where rows are lacking."
        yield Problem(cause, "Supply the rows under `files`, or the counts per bin under `counts`.")
        return
    if result.completeness.required == 0:
        yield Problem(result.completeness.finding, result.completeness.remedy)
    for name, axis in domain.axes.items():
        if (verdict := _at_best(domain, axis, targets[name])).status != "met":
            yield Problem(f"{name}: {verdict.finding}", verdict.remedy)


def _overwrapped(domain: Domain, measured: Measured) -> Iterator[Problem]:
    """Counts of values that were wrapped many times pass no verdict, and say little of where rows are lacking."""
    for name, tally in measured.tally.parameters.items() if measured.tally else ():
        if is_overwrapped(tally, domain.criteria):
            cause = f"{name}: Too many values lie several turns beyond the circle ({tally.wound:,})."
            yield Problem(cause, "Check the unit, or wrap the values in the file.")


def _at_best(domain: Domain, axis: Axis, resolved: ResolvedTarget) -> Verdict:
    """The verdict on as many rows as it takes, in perfect agreement with the target."""
    best = met("")
    if resolved.mass is not None:
        target, criteria = axis.bins.total(resolved.mass), domain.criteria
        perfect = Comparison(Sample(target * BEYOND_REACH, BEYOND_REACH), target, resolved.reference).v_squared
        limit = band_limits(criteria.band(axis.parameter.tier))[1]
        judgeable = (
            rows_to_judge(target, resolved.reference_rows)
            and perfect
            and perfect.is_below(limit**2, criteria.confidence)
        )
        best = (too_coarse(axis) or best) if judgeable else _too_thin(resolved)
    return overruled(best, axis, resolved)


def _too_thin(resolved: ResolvedTarget) -> Verdict:
    if resolved.reference_rows:
        finding = f"A reference of {count(resolved.reference_rows, 'row')} is too small to judge any data by."
        return inconclusive(finding, "Use a larger reference, or wider bins.")
    finding = "The target gives a bin so little mass that no number of rows would be enough to judge it."
    return inconclusive(finding, "Use wider bins, or a narrower range.")
