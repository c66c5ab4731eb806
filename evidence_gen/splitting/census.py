"""One reading of the source, for what each flight holds of all that the sets must share."""

from collections.abc import Iterator

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Flags, Positions
from evidence_gen.copies.identity import Identity, combine, marks_of
from evidence_gen.copies.keys import Labels
from evidence_gen.data.base import Block, Fault
from evidence_gen.data.sources import sources
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import FILE_GROUP, Project
from evidence_gen.scan.collectors.groups import cell_groups
from evidence_gen.scan.engine import ScanEngine
from evidence_gen.scan.flights import FlightBlock, Flights, Sums, count_flights, flight_merger, rows_per_bin
from evidence_gen.scan.job import ScanContext, ScanJob, each_block, open_values
from evidence_gen.scan.preparing import with_group_values
from evidence_gen.values.lookups import read_lookups

COMMON = 50  # flights in a cell for each that a set needs there. A set of 15% misses so many once in 3,000 times
COMBINATIONS = 300  # the first so many have their cells spread, which are the pairs of 25 parameters
_HASHES = 2**42  # that labels and `disjoint` values are told apart by


def take_census(project: Project, engine: ScanEngine) -> Flights:
    """A flight's name is its cells, and its file's path if that is its group, each ended by a NUL."""
    name = project.split_sets[0]
    dataset, lookups = project.datasets[name], read_lookups(project)
    keys = (Identity("group", (*dataset.group, *dataset.disjoint)),)
    found = sources(dataset, project.folder, project.tables.get(name))
    jobs = [ScanJob(each, project, dataset, tuple(project.odd), keys, lookups=lookups) for each in found]
    flights = flight_merger().merged(engine.visit(_count_file, with_group_values(jobs, engine)))
    if flights is None or flights.pooled:
        cause = f"has no rows, or more than the limit of {limits.SPLIT_GROUPS:,} groups"
        raise DataError(Problem(f"{project.source_of(name)} {cause}", "Check its `files`, `where` and `group`."))
    return flights


def _count_file(job: ScanJob, context: ScanContext) -> Flights | None:
    def count(block: Block) -> Flights | None:
        def names(rows: Positions) -> Iterator[str]:
            paths = [[job.source.name] * len(rows)] if FILE_GROUP in group else []
            return map("\0".join, zip(*(source.key_texts(values, [name], rows) for name in group), *paths, strict=True))

        values = source.read(block)
        for name in (name for name in group if not _known(values.keys[name]).all()):
            raise Fault(f"a row has no {name}, so it can be in no set", "Fill it in, or drop such rows with `where`.")
        placed = counter.place(values, source.digests(values, Identity("group", group)))
        counters = (rows_per_bin, rare_cells, _scenarios, _keys)
        return count_flights(counter.domain, placed, names, counters, limits.SPLIT_GROUPS) if values.rows else None

    counter, group = context.counter(job), job.table.group
    with open_values(job, context) as (table, source):
        return flight_merger().merged(flights for _, flights in each_block(job, context, table, count))


def _known(labels: Labels) -> Flags:
    return np.ones(labels.words.shape[-1], bool) if labels.blank is None else ~labels.blank


def rare_cells(block: FlightBlock) -> Iterator[tuple[str, Sums]]:
    """Which flights lie in each cell. Of a common cell only some are kept, so that the table stays small."""
    domain = block.domain
    combinations, most = domain.combinations[:COMBINATIONS], COMMON * domain.criteria.completeness.min_per_cell
    found = cell_groups(domain, block.placed, combinations, block.flights, most)
    cells, flights = np.divmod(found.codes, 2**found.bits)
    yield "cells", Sums.of(limits.CELLS, flights * limits.CELLS + cells)


def _scenarios(block: FlightBlock) -> Iterator[tuple[str, Sums]]:
    """The rows that are no part of each scenario, and those that are. Then the same for the ODD."""
    of_inside = block.placed.of_inside
    for name, scenario in block.domain.scenarios.items():
        holds = block.placed.values.columns.numbers(scenario.when) == 1
        yield f"scenario {name}", Sums.of_rows(of_inside(block.flights), of_inside(holds.astype(np.intp)), 2)
    inside = np.ones(len(block.flights), bool) if block.placed.inside is None else block.placed.inside
    yield "inside", Sums.of_rows(block.flights, inside.astype(np.intp), 2)


def _keys(block: FlightBlock) -> Iterator[tuple[str, Sums]]:
    """The rows with each label, and with each value of a `disjoint` key."""
    values, recipe = block.placed.values, block.placed.values.columns.recipe
    disjoint = recipe.project.disjoint(recipe.project.split_sets[0])
    keys = {f"disjoint {name}": values.keys[name] for name in disjoint}
    for key, labels in (keys | ({"label": values.columns.key(recipe.label)} if recipe.label else {})).items():
        codes = block.flights * _HASHES + marks_of(combine([labels.words])) % _HASHES
        yield key, Sums.of(_HASHES, codes[_known(labels)])
