"""What a set's plan leaves open."""

from collections.abc import Iterator

from evidence_gen.checks.outcomes import AssessedDataset, IndependenceResult
from evidence_gen.common.wording import count, listing
from evidence_gen.expressions.tree import names_in
from evidence_gen.odd.domain import Domain
from evidence_gen.planning.needs.shortfall import Shortfall
from evidence_gen.planning.sources import Column, Sources
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import PLAN_LABEL, Measurements


def caveats(shortfall: Shortfall, result: AssessedDataset, rows: int) -> list[str]:
    """Sentences on the gaps that would remain with this many rows added."""
    return list(_of_counts(result) if result.basis == "counts" else _of_rows(shortfall.domain, result, rows))


def source_caveats(project: Project, sources: Sources) -> Iterator[str]:
    """What a point asks for where the ODD's parameters alone do not say."""
    hidden = {
        name: [each.name for each in sources.behind(tree) if isinstance(each, Column) and not each.recorded]
        for name, tree in sources.computed.items()
    }
    if names := [name for name, columns in hidden.items() if columns]:
        columns = listing(dict.fromkeys(column for each in hidden.values() for column in each))
        yield (
            f"A point asks for its {listing(names)}. The ODD does not bound {columns}, so the file holds just one "
            "example there: any value that gives the same will do."
        )
    for name in sources.parameters:
        if name in project.derived and name not in sources.computed:
            yield (
                f"A point asks for the value of {name} itself, since the plan cannot work it out. "
                "Nothing has checked that the point's other values can give it."
            )
    if provided := [name for tree in sources.trees for name in names_in(tree, "provided")]:
        yield f"The points were not held against the conditions on {listing(dict.fromkeys(provided))}."


def overlap_caveats(
    project: Project, measurements: Measurements, independence: IndependenceResult, dataset: str
) -> Iterator[str]:
    """Leaks that are there already, and matches that the points could bring about by chance."""
    overlap = measurements.overlap
    compared = {f"the reference of {name}": row.get(dataset) for name, row in measurements.reference_overlaps.items()}
    if overlap and dataset in overlap.checked + overlap.others:
        compared["the other sets"] = overlap
        if independence.status != "met":
            yield f"Independence is {independence.status}, which added points do not mend. {independence.finding}"
    table = project.datasets[dataset]
    by_parameters = any(names and set(names) <= set(project.odd) for names in (table.id, table.group))
    if by_parameters and (others := [other for other, each in compared.items() if each]):
        yield (
            f"This set is compared with {listing(others)} by the values of parameters, so a new point may match a "
            "row there by chance and put their independence in doubt. Name `id` and `group` columns of their own."
        )
    empty = not any(file.kept for file in measurements.datasets[dataset].files)
    if empty and any(each and each.identity == "id" for each in compared.values()):
        yield "The plan's ids are text. If other sets number their rows, renumber these to show independence."


def _of_counts(result: AssessedDataset) -> Iterator[str]:
    yield (
        "Imported counts say nothing of cells, missing values or rows outside the ODD. "
        "The plan is for representativeness only."
    )
    if absent := [name for name, parameter in result.parameters.items() if parameter.counts is None]:
        yield f"There are no counts for {listing(absent)}. The points follow the ODD there, and may not close a gap."


def _of_rows(domain: Domain, result: AssessedDataset, rows: int) -> Iterator[str]:
    criteria, total = domain.criteria, (result.rows or 0) + rows
    if result.planned_rows:
        yield (
            f"The set counts {count(result.planned_rows, 'row')} of an earlier plan, which are no evidence. "
            f"Replace them with the data collected at those points, without the column `{PLAN_LABEL}`."
        )
    if (outside := result.outside or 0) > exact(criteria.max_outside) * total:
        yield f"Too many rows stay outside the ODD ({outside:,}). Added points do not mend that."
    overrides = {name: axis.parameter.criteria for name, axis in domain.axes.items()}
    if has_missing := [
        name
        for name, own in overrides.items()
        if (result.parameters[name].missing or 0) > exact(criteria.overridden(own).max_missing) * total
    ]:
        yield f"Too many values of {listing(has_missing)} stay missing. Added points do not mend that."
    elif (incomplete := result.incomplete or 0) > exact(criteria.incomplete_limit(overrides.values())) * total:
        yield f"Too many rows stay incomplete ({incomplete:,}). Added points do not mend that."
    if result.rows and result.sampling.draws is None:
        yield f"Added points do not settle what the draws are. {result.sampling.remedy}"
    if peaked := [name for name, parameter in result.parameters.items() if parameter.peaks]:
        yield f"Single values of {listing(peaked)} recur far too often. Declare them as `missing` or as `peaks`."
