"""The whole of each list that the dossier shows only the worst of: gaps, cells, files, errors and leaks."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from evidence_gen.checks.completeness import cell_tables, describe_box
from evidence_gen.checks.shared.errors import ErrorTable, PerformanceResult
from evidence_gen.copies import CopiedFlight, Leak
from evidence_gen.copies.signs.values import find_copies
from evidence_gen.images import ImageCopies
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Parameter, Project
from evidence_gen.rendering.escaping import csv_bytes, csv_line
from evidence_gen.rendering.outline import file_tables
from evidence_gen.results.model import Results

_SIGNS = {"equal": "equal means and spreads", "part": "many equal rows", "near": "nearly equal values"}
_ELSEWHERE = {True: "; other columns agree", False: "; other columns differ", None: ""}


class LeakRow(NamedTuple):
    kind: str
    dataset: str
    name: str
    other_dataset: str
    other_name: str
    sign: str
    file: str = ""
    row: int | str = ""


def leaks(results: Results) -> bytes:
    return csv_bytes(LeakRow._fields, chain(_between_sets(results), _of_each_set(results)))


def _between_sets(results: Results) -> Iterator[LeakRow]:
    for pair in results.measurements.pairs:
        one, other = pair.checked[0], pair.others[0]
        if results.project.have_one_role(one, other):
            continue
        yield from _same("group", pair.groups.examples if pair.groups else (), other, "same group")
        yield from _flights(pair.flights.pairs if pair.flights else (), one, other)
        for key in pair.disjoint:
            yield from _same("key", key.examples, other, "same value of a disjoint key")
        for key in pair.recordings:
            yield from _same("key", key.examples, other, "same recording")
        if pair.identity == "id":
            yield from _same("id", pair.rows.examples, other, "same id")
        if pair.values and find_copies(pair.values):
            yield from _same("row", pair.equal_rows, other, "equal values")
        yield from _images(pair.images, one, other)


def _of_each_set(results: Results) -> Iterator[LeakRow]:
    """What it repeats, and what an earlier issue trained or validated on."""
    for name, measured in results.measurements.datasets.items():
        yield from _flights(measured.copied_flights, name, name)
        yield from _same("id", measured.repeated_ids, name, "same id")
        yield from _same("row", measured.repeated_rows, name, "equal values")
        yield from _images(measured.image_repeats, name, name)
        for issue, groups in (measured.seen_before or {}).items():
            yield from (LeakRow("group", name, each, issue, each, "trained or validated on") for each in groups)


def _same(kind: str, found: Iterable[Leak], other: str, sign: str) -> Iterator[LeakRow]:
    for each in found:
        match = "" if kind == "row" else each.identity
        yield LeakRow(kind, each.dataset, each.identity, other, match, sign, each.file, each.row)


def _flights(pairs: Iterable[CopiedFlight], one: str, other: str) -> Iterator[LeakRow]:
    for each in pairs:
        yield LeakRow("group", one, each.name, other, each.match, _SIGNS[each.sign] + _ELSEWHERE[each.same_elsewhere])


def _images(found: ImageCopies | None, one: str, other: str) -> Iterator[LeakRow]:
    for name, match, distance in found.named if found else ():
        yield LeakRow("image", one, name, other, match, f"images at a distance of {distance:g}")


def gaps(results: Results) -> bytes:
    subjects = Domain.of(results.project).subjects
    rows = []
    for name, dataset in results.datasets.items():
        for key, result in dataset.parameters.items():
            for gap in result.gaps:
                bounds = _bounds(subjects[key].parameter, result.edges, gap.first, gap.last)
                rows.append((name, key, gap.kind, gap.where, *bounds, gap.rows, round(gap.expected, 2), gap.short))
    columns = ("dataset", "parameter", "kind", "where", "lower", "upper", "category", "rows", "expected", "short")
    return csv_bytes(columns, rows)


def _bounds(parameter: Parameter, edges: list[float], first: int, last: int) -> tuple[object, ...]:
    categories = parameter.categories
    return ("", "", categories[first]) if categories else (edges[first], edges[last + 1], "")


def uncovered_cells(results: Results) -> bytes:
    domain = Domain.of(results.project)
    per_parameter = ("parameter", "lower", "upper", "category")
    columns = [f"{column}_{at + 1}" for at in range(domain.widest) for column in per_parameter]
    return csv_line(("dataset", *columns, "rows")) + b"".join(_cell_lines(results, domain))


def _cell_lines(results: Results, domain: Domain) -> Iterator[bytes]:
    """There may be millions, so each interval's fields are written once, and lines are joined from those."""
    odd = results.project.odd
    edges = {name: domain.axes[name].cells.edges.tolist() for name in domain.varying}
    fields = {
        name: np.array([_fields(name, *_bounds(odd[name], own, at, at)) for at in range(len(own) - 1)], object)
        for name, own in edges.items()
    }
    for dataset in results.project.within_odd:
        tally, criteria = results.measurements.datasets[dataset].tally, results.project.datasets[dataset].criteria
        if tally is None:
            continue
        for table in cell_tables(domain.overridden(criteria), tally):
            unused = b",,,," * (domain.widest - len(table.parameters))
            parts = [fields[name][at] for name, at in zip(table.parameters, np.nonzero(table.uncovered), strict=True)]
            counts = (b"%d\n" % rows for rows in table.counts[table.uncovered].tolist())
            yield from map(b"".join, zip(repeat(_fields(dataset)), *parts, repeat(unused), counts))


def _fields(*cells: object) -> bytes:
    """The start of a line, up to and with the comma that follows these cells."""
    return csv_line(cells).removesuffix(b"\n") + b","


def files(results: Results) -> bytes:
    rows = (
        (kind, name, file.path, file.sha256, file.size, file.rows, file.blank_rows, file.reading, file.filtered)
        for kind, name, listed in file_tables(results)
        for file in listed
    )
    cited = results.measurements.cited.items()
    further = ((file.use, "", path, file.sha256, file.size, "", "", "", "") for path, file in cited)
    columns = ("kind", "name", "path", "sha256", "bytes", "rows", "blank_rows", "read_as", "filtered")
    return csv_bytes(columns, chain(rows, further))


def writers(project: Project | None) -> dict[str, Callable[[Results], bytes]]:
    """By the file's name. With no project, all that any project may have."""
    always = {"gaps.csv": gaps, "uncovered-cells.csv": uncovered_cells, "files.csv": files, "leaks.csv": leaks}
    of_model = {} if project and not project.performance else {"performance.csv": performance}
    return {**always, **of_model}


def performance(results: Results) -> bytes:
    """The model's statistic in every place."""
    domain, rows = Domain.of(results.project), []
    for name, dataset in results.datasets.items():
        for key, result in dataset.performance.items():
            for kind, table, where in _error_tables(domain, result):
                figures = table.rows, table.flights, table.estimates, table.low, table.high, table.states
                places = zip(where, *figures, strict=True)
                rows += [(name, key, kind, " × ".join(table.names), *place) for place in places]
    columns = ("dataset", "name", "kind", "parameters", "where", "rows", "flights", "estimate", "low", "high", "state")
    return csv_bytes(columns, rows)


def _error_tables(domain: Domain, result: PerformanceResult) -> Iterator[tuple[str, ErrorTable, list[str]]]:
    yield "set", result.whole, ["the set", "outside the ODD"]
    yield from (("scenario", table, [name]) for name, table in result.scenarios.items())
    for key, table in result.bins.items():
        axis = domain.subjects[key].axis
        yield "bin", table, [axis.describe(axis.bins, [at]) for at in range(len(axis.bins))]
    for table in result.cells:
        cells = np.ndindex(domain.shape(table.names))
        yield "cell", table, [describe_box(domain, table.names, cell, cell) for cell in cells]
