"""One data set through the two-stage loop: representativeness first, then completeness."""

from collections.abc import Iterable, Mapping

import numpy as np

from evidence_gen.checks.completeness import completeness, density
from evidence_gen.checks.outcomes import CompletenessResult, DatasetResult, ParameterResult, SamplingResult, Status
from evidence_gen.checks.reported import from_reported
from evidence_gen.checks.representativeness import ResolvedTarget, from_counts, from_tally
from evidence_gen.checks.sampling import sampling
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Role
from evidence_gen.scan.measurements import Measured

SUPPLY_ROWS = "Supply the rows, or record a deviation that cites the provider's evidence."


def unsupplied(what: str) -> str:
    return f"The imported results say nothing of {what}."


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=("not-met", "inconclusive", "met").index)


def assess_dataset(
    domain: Domain, measured: Measured, aims: Mapping[str, ResolvedTarget], role: Role | None
) -> DatasetResult:
    parameters = {name: _parameter(domain, measured, name, aims[name]) for name in domain.axes}
    stage_one = worst(parameter.status for parameter in parameters.values())
    if tally := measured.tally:
        draws, cells = (
            sampling(domain, tally, measured.groups, measured.distinct_ids),
            completeness(domain, tally, stage_one),
        )
    else:
        draws = SamplingResult(status="inconclusive", finding=unsupplied("independent draws"), remedy=SUPPLY_ROWS)
        finding = unsupplied("combinations of parameters")
        cells = CompletenessResult(status="inconclusive", finding=finding, remedy=SUPPLY_ROWS, strength=domain.strength)
    return DatasetResult(
        role=role,
        basis="rows" if tally else "reported" if measured.counts is None else "counts",
        rows=tally.rows if tally else max(filter(None, (each.counted for each in parameters.values())), default=None),
        outside=tally.outside if tally else None,
        in_exclusion=tally.in_exclusion.tolist() if tally else None,
        files=measured.files,
        parameters=parameters,
        representativeness=stage_one,
        sampling=draws,
        completeness=cells,
        loop="representativeness" if stage_one != "met" else "sufficient" if cells.status == "met" else "completeness",
        density=density(domain, tally) if tally else None,
    )


def _parameter(domain: Domain, measured: Measured, name: str, aim: ResolvedTarget) -> ParameterResult:
    axis = domain.axes[name]
    if measured.tally:
        return from_tally(axis, measured.tally.parameters[name], aim, domain)
    if measured.counts and name in measured.counts:
        return from_counts(axis, measured.counts[name].astype(np.float64), aim, domain)
    if measured.reported and name in measured.reported:
        return from_reported(axis, measured.reported[name], aim, domain.criteria)
    unreportable = measured.reported is not None and axis.parameter.kind == "constant"
    remedy, edges = SUPPLY_ROWS if unreportable else "Add it to the file.", axis.bins.edges.tolist()
    return ParameterResult(status="inconclusive", finding=unsupplied(name), remedy=remedy, edges=edges)
