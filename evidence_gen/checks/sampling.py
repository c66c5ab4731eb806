"""Whether a set's rows amount to enough independent draws (method, "Independence")."""

import math

from evidence_gen.checks.base import (
    Assessment,
    CheckKind,
    Scope,
    unsupplied,
    with_plan_caveat,
)
from evidence_gen.checks.bindings import file_hashes
from evidence_gen.checks.outcomes import (
    SamplingResult,
    Verdict,
    compose,
)
from evidence_gen.common.wording import count, measure
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.scan.collectors.parameters import ParameterTally
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.placement import BUCKETS
from evidence_gen.scan.tally import Tally

_UNEVEN = 0.25  # of `min_draws`; far enough below 1 that the noise of the estimate does not decide


class SamplingCheck(CheckKind):
    name, code, chapter = "sampling", "SMP", "independence"
    criteria = ("min_draws",)
    listed_when_met = True

    def requirement(self, project: Project, name: str) -> str:
        return f"Each data set shall hold at least {count(project.criteria.min_draws, 'independent draw')}."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        dataset = assessment.datasets[scope.dataset]
        return with_plan_caveat(dataset.sampling, dataset)

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        if measured.tally is None:
            return file_hashes(measured)
        draws = int(assessment.datasets[scope.dataset].sampling.draws or 0)
        return (
            measured.tally.rows,
            stated_as(assessment.project.datasets[scope.dataset], "identity", "assumption"),
            draws,
        )


def neighbour_correlation(domain: Domain, tally: Tally) -> float | None:
    """The smallest correlation between neighbouring rows' bins, at least 0. None where no parameter varies.

    It is taken over the ordered parameters; categories stand in only where none of those varies.
    """
    for ordered in (True, False):
        axes = [domain.axes[name] for name in domain.varying if domain.axes[name].ordered == ordered]
        found = [r for axis in axes if (r := _correlation(axis, tally.parameters[axis.name])) is not None]
        if found:
            return min(max(min(found), 0.0), 1.0)
    return None


def _correlation(axis: Axis, tally: ParameterTally) -> float | None:
    """Pearson's r between each counted row's bin and the next one's, in whole numbers until the last step."""
    if tally.neighbours is None:
        return None
    counts = [int(rows) for rows in axis.bins.total(tally.atoms)]
    pairs = sum(counts) - 1
    total, squares = (sum(rows * at**power for at, rows in enumerate(counts)) for power in (1, 2))
    ends = tally.neighbours.last, tally.neighbours.first
    earlier, later = (total - end for end in ends)
    spread = math.prod(pairs * (squares - end * end) - (total - end) ** 2 for end in ends)
    return (pairs * tally.neighbours.products - earlier * later) / math.sqrt(spread) if spread > 0 else None


def sampling(domain: Domain, measured: Measured) -> SamplingResult:
    tally, groups, distinct_ids = measured.tally, measured.groups, measured.distinct_ids
    if tally is None:
        return compose(SamplingResult, unsupplied("independent draws"))
    least, correlation = domain.criteria.min_draws, neighbour_correlation(domain, tally)
    # A row with no value at all is no draw.
    rows = min(tally.rows - tally.outside, max(int(each.atoms.sum()) for each in tally.parameters.values()))
    draws, basis, remedy = _by_order(rows, correlation) if groups is None else _by_groups(rows, groups, tally, least)
    repeats = ""
    if distinct_ids is not None and distinct_ids < tally.rows:
        repeats = f" The id repeats in {count(tally.rows - distinct_ids, 'row')}."
        if distinct_ids < draws:
            draws, basis = (
                distinct_ids,
                f"The {count(tally.rows, 'row')} hold only {count(distinct_ids, 'distinct id')}",
            )
            remedy = "Remove the copies, or name an `id` that tells the data points apart."
    enough = draws >= least
    return SamplingResult(
        status="met" if enough else "inconclusive",
        finding=f"{basis}; the minimum is {least:,}.{repeats}" if rows else "No row is counted.",
        remedy="" if enough else remedy,
        draws=draws,
        groups=groups,
        correlation=correlation,
        refuted=groups is None and (correlation or 0) > 0.9,
    )


def _by_order(rows: int, correlation: float | None) -> tuple[float, str, str]:
    """The draws, how they were found, and how to get more."""
    if correlation is None:
        draws, alike = float(min(rows, 1)), "No parameter varies from row to row"
    elif correlation == 0:
        draws, alike = float(rows), "In at least one parameter, neighbouring rows have no positive correlation"
    else:
        draws = rows * (1 - correlation) / (1 + correlation)
        alike = f"Neighbouring rows correlate at r = {measure(correlation, [0, 1], 3)} or more in every parameter"
    basis = f"{alike}, which leaves {count(int(draws), 'independent draw')} in {count(rows, 'row')}"
    return draws, basis, "Add independent data. If rows come in runs, or were sorted, name their `group`."


def _by_groups(rows: int, groups: int, tally: Tally, least: int) -> tuple[float, str, str]:
    """The number of groups, unless a few of them hold nearly all rows: one long flight and 99 stray rows."""
    basis = f"The rows inside the ODD come from {count(groups, 'group')}"
    if groups >= least and (equal := _equal_groups(tally)) < least * _UNEVEN:
        basis += f", but of such unequal size that they weigh as about {count(equal, 'equal one')}"
        return equal, basis, "Add long groups, or take fewer rows from the longest."
    return min(groups, rows), basis, "Add data from more independent groups."


def _equal_groups(tally: Tally) -> float:
    """Kish's effective number of groups, 1 / Σ share², estimated from the buckets that the groups are hashed into."""
    tables = [each.buckets for each in tally.parameters.values() if each.buckets.any()]
    if not tables:
        return math.inf
    rows = max(tables, key=lambda table: int(table.sum())).reshape(BUCKETS, -1).sum(axis=1)
    squares = (BUCKETS * float(((rows / rows.sum()) ** 2).sum()) - 1) / (BUCKETS - 1)
    return 1 / squares if squares > 0 else math.inf
