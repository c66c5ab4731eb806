"""What a set lacks, held against the points that were found: bins, cells and scenarios that none reaches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evidence_gen.checks.completeness import describe_box
from evidence_gen.common.arrays import Flags, consecutive_runs
from evidence_gen.common.wording import count, listing
from evidence_gen.errors import Problem
from evidence_gen.odd.domain import Domain
from evidence_gen.planning.allowed.candidates import Candidates
from evidence_gen.planning.needs.shortfall import NoPlanError, Shortfall, no_plan


class OutOfReachError(NoPlanError):
    """The project file leaves no room for rows that the set needs, so no collection would help either."""


def within_reach(shortfall: Shortfall, linked_sets: Sequence[Candidates]) -> tuple[Shortfall, list[str]]:
    """The shortfall without what no point can close, and notes on that."""
    domain, cells, missed = shortfall.domain, {}, []
    for names, lacking in shortfall.cells.items():
        reached = reached_cells(domain, names, linked_sets)
        missed += [(names, cell) for cell in np.argwhere((lacking > 0) & ~reached).tolist()]
        cells[names] = np.where(reached, lacking, 0)
    notes = [_missed_cells(domain, missed, linked_sets)] if missed else []
    hit = {name for among in linked_sets for name, flags in among.scenarios.items() if flags.any()}
    notes += [
        f"No point of the ODD was found in the scenario {name}, so it stays open. Check its `when`."
        for name in shortfall.scenarios
        if name not in hit
    ]
    scenarios = {name: rows for name, rows in shortfall.scenarios.items() if name in hit}
    return replace(shortfall, cells=cells, scenarios=scenarios), notes


def reached_cells(domain: Domain, names: Sequence[str], linked_sets: Sequence[Candidates]) -> Flags:
    reached = np.ones(domain.shape(names), bool)
    for among in linked_sets:
        if own := [name for name in names if name in among.linked.names]:
            flags = np.zeros(domain.shape(own), bool)
            flags[tuple(among.cells[among.linked.names.index(name)] for name in own)] = True
            reached &= flags.reshape(
                [length if name in own else 1 for name, length in zip(names, reached.shape, strict=True)]
            )
    return reached


def _missed_cells(
    domain: Domain, missed: Sequence[tuple[Sequence[str], list[int]]], linked_sets: Sequence[Candidates]
) -> str:
    """Exclusions are searched closely enough to refuse a plan by. Expressions are not."""
    names, cell = missed[0]
    where = describe_box(domain, names, cell, cell)
    if not any(among.linked.sources.computed or among.linked.sources.filters for among in linked_sets):
        raise no_plan(
            f"Completeness requires a row at {where}, since no single exclusion holds all of it, "
            "but no point was found there that the exclusions together leave free.",
            "Add one exclusion that holds the whole cell, or record a deviation.",
        )
    return (
        "Completeness stays open: no point that the expressions allow was found in "
        f"{count(len(missed), 'required cell')}, such as {where}. If none can lie there, add an exclusion."
    )


def check_bins(among: Candidates) -> None:
    """A bin that fails the gate must have room for a point."""
    sources = among.linked.sources
    limiting = {
        "the exclusions": sources.regions,
        "the cases": any(demand.subject.condition for demand in among.linked.demands.values()),
        "`derived`": sources.computed,
        "the set's `where`": sources.filters,
    }
    rules = listing(name for name, applies in limiting.items() if applies) or "the ODD"
    remedy = "Narrow the range or the categories instead, or choose `edges` that join the bin to a neighbour."
    if sources.filters:
        remedy = (
            "If `where` drops such rows, widen it, or split the sets by something else. Otherwise narrow the range."
        )
    if not len(among):
        names = listing(each if isinstance(each, str) else each.name for each in sources.free)
        raise OutOfReachError(Problem(f"No value of {names} was found under {rules}.", "Check their bounds."))
    for key, demand in among.linked.demands.items():
        pieces, axis = among.pieces[key], demand.axis
        reached = np.bincount(demand.bin_of_piece[pieces[pieces >= 0]], minlength=len(axis.bins)) > 0
        for at in np.flatnonzero(~reached & (demand.floors(0) > demand.counts)).tolist():
            where = axis.span(axis.bins, at, at)
            cause = f"{demand.subject.title} needs rows in the bin {where}, but no point was found there under {rules}."
            raise OutOfReachError(Problem(cause, remedy))


def widest_hole(among: Candidates, key: str) -> str | None:
    """The longest stretch of a subject's target that no point reaches."""
    demand, pieces = among.linked.demands[key], among.pieces[key]
    empty = np.flatnonzero(np.bincount(pieces[pieces >= 0], minlength=len(demand.pieces)) == 0)
    if not (len(empty) and demand.has_target and demand.axis.ordered):
        return None
    run = max(consecutive_runs(empty), key=len)
    return demand.axis.span(demand.pieces, int(run[0]), int(run[-1]))
