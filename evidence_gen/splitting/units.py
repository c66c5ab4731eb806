"""From the census to the units to deal, and to what the source holds too little of."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import connected_components

from evidence_gen import limits
from evidence_gen.checks.representativeness.views import judged_starts
from evidence_gen.common.arrays import Counts, Positions
from evidence_gen.common.wording import count, listing
from evidence_gen.odd.domain import Domain
from evidence_gen.scan.flights import Flights
from evidence_gen.splitting.census import COMBINATIONS, COMMON
from evidence_gen.splitting.dealing import Units

_FINE = 0.1  # the weight of default bins, beside that of the bands that they are judged in
_HOLE = 0.05  # what a place that a set lacks costs, as a V²
_CELL, _LOST_CELL = 0.002, 0.0003  # the same for a cell, and for a cell where some set must lack one anyway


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
