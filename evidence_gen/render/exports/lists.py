"""The whole of each list that the dossier shows only the worst of."""

from collections.abc import Callable, Iterator

import numpy as np

from evidence_gen.assess.completeness import cell_tables
from evidence_gen.project.domain import Domain
from evidence_gen.render.exports.tables import csv_bytes
from evidence_gen.render.outline import Outline
from evidence_gen.trace.results import Results


def gaps(results: Results) -> bytes:
    rows = (
        (
            name,
            parameter,
            gap.kind,
            gap.where,
            *_bounds(results, parameter, result.edges, gap.first, gap.last),
            gap.rows,
            round(gap.expected, 2),
            gap.short,
        )
        for name, dataset in results.datasets.items()
        for parameter, result in dataset.parameters.items()
        for gap in result.gaps
    )
    return csv_bytes(
        ("dataset", "parameter", "kind", "where", "lower", "upper", "category", "rows", "expected", "short"), rows
    )


def _bounds(results: Results, name: str, edges: list[float], first: int, last: int) -> tuple[object, ...]:
    categories = results.project.odd[name].categories
    return ("", "", categories[first]) if categories else (edges[first], edges[last + 1], "")


def uncovered_cells(results: Results) -> bytes:
    domain = Domain.of(results.project)
    columns = [
        f"{column}_{at + 1}" for at in range(domain.strength) for column in ("parameter", "lower", "upper", "category")
    ]
    return csv_bytes(("dataset", *columns, "rows"), _cells(results, domain))


def _cells(results: Results, domain: Domain) -> Iterator[tuple[object, ...]]:
    edges = {name: domain.axes[name].cells.edges.tolist() for name in domain.varying}
    cells = {
        name: [(name, *_bounds(results, name, own, at, at)) for at in range(len(own) - 1)]
        for name, own in edges.items()
    }
    for dataset, measured in results.measurements.datasets.items():
        for table in cell_tables(domain, measured.tally) if measured.tally else ():
            for position, rows in zip(
                np.argwhere(table.uncovered).tolist(), table.counts[table.uncovered].tolist(), strict=True
            ):
                parts = (part for name, at in zip(table.parameters, position, strict=True) for part in cells[name][at])
                yield (dataset, *parts, rows)


def files(results: Results) -> bytes:
    rows = (
        (kind, name, file.path, file.sha256, file.size, file.rows, file.blank_rows, file.reading)
        for kind, name, listed in Outline(results).tables
        for file in listed
    )
    return csv_bytes(("kind", "name", "path", "sha256", "bytes", "rows", "blank_rows", "read_as"), rows)


WRITERS: dict[str, Callable[[Results], bytes]] = {
    "gaps.csv": gaps,
    "uncovered-cells.csv": uncovered_cells,
    "files.csv": files,
}
