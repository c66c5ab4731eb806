"""One reading of the source, for what each flight holds, and from that the units to deal and what they lack."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import connected_components

from evidence_gen import limits
from evidence_gen.checks.representativeness.views import judged_starts
from evidence_gen.common.arrays import Counts, Flags, Positions
from evidence_gen.common.wording import count, listing
from evidence_gen.copies.identity import Identity, combine, marks_of
from evidence_gen.copies.keys import Labels
from evidence_gen.data.base import Block, Fault
from evidence_gen.data.sources import sources
from evidence_gen.errors import DataError, Problem
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import FILE_GROUP, Project
from evidence_gen.scan.collectors.groups import cell_groups
from evidence_gen.scan.engine import ScanEngine
from evidence_gen.scan.flights import FlightBlock, Flights, Sums, count_flights, flight_merger, rows_per_bin
from evidence_gen.scan.job import ScanContext, ScanJob, each_block, open_values
from evidence_gen.scan.preparing import with_group_values
from evidence_gen.splitting.dealing import Units
from evidence_gen.values.lookups import read_lookups

COMMON = 50  # flights in a cell for each that a set needs there. A set of 15% misses so many once in 3,000 times
COMBINATIONS = 300  # the first so many have their cells spread, which are the pairs of 25 parameters
_HASHES = 2**42  # that labels and `disjoint` values are told apart by
_FINE = 0.1  # the weight of default bins, beside that of the bands that they are judged in
_HOLE = 0.05  # what a place that a set lacks costs, as a V²
_CELL, _LOST_CELL = 0.002, 0.0003  # the same for a cell, and for a cell where some set must lack one anyway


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


def table_of(flights: Flights, key: str, places: Counts | None = None) -> csr_array:
    """Flight × place. `places` renumbers them. By default those that no flight has are left out."""
    lines, own, values = flights.sums[key].entries()
    own = np.unique(own, return_inverse=True)[1] if places is None else places[own]
    size = int((own if places is None else places).max(initial=-1)) + 1
    return csr_array((values.astype(float), (lines, own)), shape=(len(flights.marks), size))


def judged_tables(domain: Domain, flights: Flights) -> Iterator[tuple[str, csr_array]]:
    """Each subject's rows in the bins or bands that its verdict rests on."""
    for key, subject in domain.subjects.items():
        if f"bins {key}" in flights.sums:
            bins, mass = np.arange(len(subject.axis.bins)), domain.mass(key)
            own = table_of(flights, f"bins {key}", bins).sum(axis=0) if mass is None else subject.axis.bins.total(mass)
            starts = judged_starts(subject.axis, own / (own.sum() or 1))
            yield key, table_of(flights, f"bins {key}", np.searchsorted(starts, bins, "right") - 1)


def unit_of_each(flights: Flights) -> Positions:
    """Flights that share a value of a `disjoint` key are one unit, and so on from flight to flight."""
    size = len(flights.marks)
    links = hstack([csr_array((size, size)), *(table_of(flights, k) for k in flights.sums if k.startswith("disjoint"))])
    links.resize((links.shape[1], links.shape[1]))
    return np.asarray(connected_components(links, directed=False)[1][:size], np.intp)


def units_of(domain: Domain, flights: Flights, unit: Positions, sets: int) -> Units:
    judged = dict(judged_tables(domain, flights))
    fine = [table for key in judged if (table := table_of(flights, f"bins {key}")).shape[1] > judged[key].shape[1]]
    labels = [table_of(flights, "label")] if "label" in flights.sums else []
    classes = [table for table in labels if table.shape[1] <= limits.CLASSES]
    scenarios = {name: table_of(flights, f"scenario {name}", np.arange(2)) for name in domain.scenarios}
    balanced = [csr_array(np.ones((len(unit), 1))), *judged.values(), *classes, *scenarios.values()]
    balanced += [table_of(flights, "inside")] if "inside" in flights.sums else []
    rows = hstack([*map(_scaled, balanced), *(_scaled(table) * _FINE**0.5 for table in fine)])

    per_cell, cells = domain.criteria.completeness.min_per_cell, table_of(flights, "cells")
    places = [(cells[:, (cells > 0).sum(axis=0) < COMMON * per_cell], per_cell)]
    places += [(table, 1) for table in (*judged.values(), *classes)]
    places += [(table[:, [1]], domain.scenarios[name].min_draws) for name, table in scenarios.items()]
    needed = np.concatenate([np.full(table.shape[1], least) for table, least in places])
    together = csr_array((np.ones(len(unit)), (unit, np.arange(len(unit)))))
    holds = (together @ hstack([table for table, _ in places])).sign()
    is_enough, is_cell = holds.sum(axis=0) >= sets * needed, np.arange(len(needed)) < places[0][0].shape[1]
    rare = is_enough & (holds.sum(axis=0) < COMMON * needed)
    costs = np.where(is_cell, _CELL if is_enough[is_cell].all() else _LOST_CELL, _HOLE) / needed
    return Units(np.bincount(unit), together @ rows, holds[:, rare], needed[rare], costs[rare])


def _scaled(table: csr_array) -> csr_array:
    totals = table.sum(axis=0)
    return table / np.sqrt(np.maximum(totals * totals.sum(), 1))


def scarce_places(domain: Domain, flights: Flights, members: Positions, sets: int) -> Iterator[str]:
    """The cells and scenarios that lie in too few flights for every set to have its share."""
    held = np.bincount(flights.sums["cells"].entries()[1], minlength=domain.cell_count)
    least, start, scarce = sets * domain.criteria.completeness.min_per_cell, 0, {}
    for names in domain.combinations[:COMBINATIONS]:
        required = domain.required(names).ravel()
        scarce[" × ".join(names)] = int((held[start : start + len(required)][required] < least).sum())
        start += len(required)
    largest_first = sorted(scarce.items(), key=lambda item: -item[1])
    if worst := [f"{name} ({cells:,})" for name, cells in largest_first if cells]:
        cells = count(sum(scarce.values()), "cell")
        yield f"Fewer than {least:,} groups lie in {cells}, so some set must lack them: {listing(worst, 4)}."
    for name, scenario in domain.scenarios.items():
        found = np.bincount(members[flights.dense(f"scenario {name}")[:, 1] > 0], minlength=sets)
        if found.min() < scenario.min_draws:
            lack = f"One set gets {found.min():,}, and needs {scenario.min_draws:,}."
            yield f"The scenario {name} lies in {count(int(found.sum()), 'group')}. {lack}"
