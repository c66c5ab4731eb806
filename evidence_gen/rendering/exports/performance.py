"""`performance.csv`: the model's statistic in every place."""

from collections.abc import Iterator

import numpy as np

from evidence_gen.checks.completeness import describe_box
from evidence_gen.checks.shared.errors import ErrorTable, PerformanceResult
from evidence_gen.odd.domain import Domain
from evidence_gen.rendering.escaping import csv_bytes
from evidence_gen.results.model import Results

_COLUMNS = ("dataset", "name", "kind", "parameters", "where", "rows", "flights", "estimate", "low", "high", "state")


def performance(results: Results) -> bytes:
    domain = Domain.of(results.project)
    rows = (
        (name, key, kind, " × ".join(table.names), *place)
        for name, dataset in results.datasets.items()
        for key, result in dataset.performance.items()
        for kind, table, where in _tables(domain, result)
        for place in zip(
            where, table.rows, table.flights, table.estimates, table.low, table.high, table.states, strict=True
        )
    )
    return csv_bytes(_COLUMNS, rows)


def _tables(domain: Domain, result: PerformanceResult) -> Iterator[tuple[str, ErrorTable, list[str]]]:
    yield "set", result.whole, ["the set", "outside the ODD"]
    yield from (("scenario", table, [name]) for name, table in result.scenarios.items())
    for key, table in result.bins.items():
        axis = domain.subjects[key].axis
        yield "bin", table, [axis.describe(axis.bins, [at]) for at in range(len(axis.bins))]
    for table in result.cells:
        cells = np.ndindex(domain.shape(table.names))
        yield "cell", table, [describe_box(domain, table.names, cell, cell) for cell in cells]
