"""Whether every required combination of cells holds data (method, "Completeness")."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit, ResolvedTarget
from evidence_gen.checks.outcomes import AssessedDataset, Combination, CompletenessResult, PairMap, Uncovered
from evidence_gen.checks.representativeness.check import representativeness_of
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.pair_tables import pair_map
from evidence_gen.checks.shared.parts import Parts, PartTable
from evidence_gen.checks.verdicts import ADD_DATA, Verdict, compose, inconclusive, met, not_met, unsupplied
from evidence_gen.common.arrays import Counts, Flags
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.odd.domain import Domain
from evidence_gen.project.descriptions import exceptions, extent
from evidence_gen.project.model import Criteria, Project
from evidence_gen.scan.tally import Tally

MOST_REGIONS = 40
MOST_MAPS = 12
_LARGEST_MAP = 10_000  # cells


@dataclass(frozen=True)
class CellTable:
    """One combination's cells."""

    parameters: tuple[str, ...]
    counts: Counts  # of rows; of groups, up to the minimum, where a cell needs several
    required: Flags
    uncovered: Flags

    def summary(self) -> Combination:
        return Combination(self.parameters, int(self.required.sum()), int((self.required & ~self.uncovered).sum()))


class CompletenessCheck(CheckKind):
    name, code, chapter = "completeness", "CMP", "completeness"
    criteria = ("completeness",)
    listed_when_met = True

    def requirement(self, project: Project, name: str) -> str:
        def demand(criteria: Criteria) -> str:
            return f"at least {count(criteria.completeness.min_per_cell, 'draw')}"

        cells = project.criteria.completeness
        which = f"every combination of {count(min(cells.strength, len(project.varying)), 'parameter')}"
        if cells.combinations:
            chosen = listing((" × ".join(names) for names in cells.combinations), 12)
            which = f"the chosen combinations ({chosen}), and of each other parameter alone"
        text = f"Each data set shall hold {demand(project.criteria)} in every required cell of {which}."
        return text + exceptions(project, "", demand)

    def judge(self, assessment: Assessment, scope: CheckScope) -> CompletenessResult:
        name = scope.dataset
        domain, measured = assessment.domains[name], assessment.measurements.datasets[name]
        if (tally := measured.tally) is None:
            return compose(CompletenessResult, unsupplied("combinations of parameters"), strength=domain.widest)
        tables = list(cell_tables(domain, tally))
        summary = [table.summary() for table in tables]
        boxes = [(table.parameters, _boxes(table.uncovered)) for table in tables if table.uncovered.any()]
        regions = _largest_regions(domain, boxes)
        return compose(
            CompletenessResult,
            _verdict(assessment, name, tables, regions).unless_planned(measured.planned_rows),
            strength=domain.widest,
            required=sum(each.required for each in summary),
            covered=sum(each.covered for each in summary),
            combinations=summary,
            region_count=sum(each.shape[1] for _, each in boxes),
            regions=regions,
            maps=_maps(domain, tables),
        )

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        result = assessment.result(self.name, CheckScope(dataset))
        tally = assessment.measurements.datasets[dataset].tally
        loop = "sufficient" if result.status == "met" else "completeness"
        if representativeness_of(assessment, dataset) != "met":
            loop = "representativeness"
        density = _density(assessment.domains[dataset], tally) if tally else None
        return {"completeness": result, "loop": loop, "density": density}

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measured, bindings = assessment.measurements.datasets[scope.dataset], assessment.bindings
        return (bindings.odd, bindings.cells(measured.tally)) if measured.tally else file_hashes(measured)

    def parts(self, assessment: Assessment, scope: CheckScope) -> Parts | None:
        domain, tally = assessment.domains[scope.dataset], assessment.measurements.datasets[scope.dataset].tally
        if tally is None or assessment.result(self.name, scope).status != "not-met":
            return None
        tables = []
        for table in cell_tables(domain, tally):
            axes = [domain.axes[name] for name in table.parameters]
            parameters, edges = {axis.name: axis.parameter for axis in axes}, [axis.cells.edges for axis in axes]
            tables.append(PartTable(parameters, edges, table.uncovered))
        return Parts("cell", [table for table in tables if table.lacking.any()])

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        tables = dataset.completeness.combinations if dataset else ()
        return (name for table in tables if table.covered < table.required for name in table.parameters)

    def exhibits(self, dataset: AssessedDataset | None, scope: CheckScope) -> list[Exhibit]:
        is_drawn = dataset and dataset.completeness.maps and dataset.completeness.regions
        return [("figure", "cells", scope.dataset), ("table", "loop")] if is_drawn else [("table", "loop")]


def cell_tables(domain: Domain, tally: Tally) -> Iterator[CellTable]:
    """In the order of `Domain.combinations`. `domain` holds the criteria of the tally's data set."""
    least = domain.criteria.completeness.min_per_cell
    groups = tally.cell_groups.per_place(len(tally.cells))
    counted = dict(domain.split(tally.cells if groups is None else groups))
    for names in domain.combinations:
        required = domain.required(names)
        yield CellTable(names, counted[names], required, required & (counted[names] < least))


def _verdict(assessment: Assessment, name: str, tables: Sequence[CellTable], regions: Sequence[Uncovered]) -> Verdict:
    domain, measured = assessment.domains[name], assessment.measurements.datasets[name]
    if not (required := sum(int(table.required.sum()) for table in tables)):
        return inconclusive("The ODD has no cell to cover.", "Add a parameter that varies.")
    if not (measured.tally and measured.tally.cells.any()):
        return inconclusive("No row is counted in any cell.", "Supply data inside the ODD.")
    chosen = domain.criteria.completeness.combinations
    scope = "the chosen combinations" if chosen else f"{count(domain.strength, 'parameter')} at a time"
    cells = f"{required:,} required cells ({scope})"
    if uncovered := sum(int(table.uncovered.sum()) for table in tables):
        least = domain.criteria.completeness.min_per_cell
        lack = "no row" if least == 1 else f"fewer than {count(least, assessment.draws[name].noun)}"
        finding = (
            f"The {name} set has {lack} at {regions[0].where}, and in all leaves {uncovered:,} of {cells} "
            f"uncovered. That region is the largest, with {count(regions[0].cells, 'cell')}."
        )
        return not_met(finding, ADD_DATA).adding(_weight(domain, tables, assessment.targets[name]))
    # Planned rows leave representativeness inconclusive. What they would achieve here is worth saying all the same.
    if not measured.planned_rows and representativeness_of(assessment, name) != "met":
        finding = f"All {cells} are covered, but completeness counts only once representativeness is met."
        return inconclusive(finding, "Close this set's gaps in representativeness.").because("representativeness")
    return met(f"All {cells} are covered, and representativeness is met.")


def _weight(domain: Domain, tables: Sequence[CellTable], targets: Mapping[str, ResolvedTarget]) -> str:
    """The share of operation in the uncovered cells, if all their parameters have targets. Combinations may overlap."""
    masses = {name: targets[name].mass for name in domain.varying}
    margins = {name: domain.axes[name].cells.total(mass) for name, mass in masses.items() if mass is not None}
    shares = []
    for table in (each for each in tables if each.uncovered.any()):
        if not set(table.parameters) <= set(margins):
            return ""
        expected = reduce(np.multiply.outer, (margins[name] for name in table.parameters))
        shares.append(float(expected[table.uncovered].sum() / max(expected[table.required].sum(), 1e-300)))
    ends = [percent(each, decimals=2) if each >= 1e-4 else "under 0.01%" for each in (max(shares), min(sum(shares), 1))]
    share = " to ".join(dict.fromkeys(ends))
    return f"If the parameters follow their targets and are unrelated, the uncovered cells hold {share} of operation."


def _boxes(flags: Flags) -> Counts:
    """The flagged cells as disjoint boxes: along each axis in turn, join boxes that touch and are otherwise alike.

    The three rows hold the flat index of each box's first cell, that of its last, and its number of cells.
    """
    first = np.flatnonzero(flags)
    last, sizes, stride = first, np.ones_like(first), 1
    for length in reversed(flags.shape):
        at = first // stride % length
        line, reach = first - at * stride, last - first
        order = np.lexsort([reach, line])  # stable, so boxes on one line stay in their order along it
        joins = (np.diff(line[order]) == 0) & (np.diff(reach[order]) == 0) & (np.diff(at[order]) == 1)
        starts = np.flatnonzero(np.append(True, ~joins))
        first, last = first[order[starts]], last[order[np.append(~joins, True)]]
        sizes, stride = np.add.reduceat(sizes[order], starts), stride * length
        first, last, sizes = np.stack([first, last, sizes])[:, np.argsort(first, kind="stable")]
    return np.stack([first, last, sizes])


def _largest_regions(domain: Domain, boxes: Sequence[tuple[tuple[str, ...], Counts]]) -> list[Uncovered]:
    candidates = [
        (names, size, ends)
        for names, each in boxes
        for *ends, size in each.T[np.argsort(-each[2], kind="stable")[:MOST_REGIONS]].tolist()
    ]
    regions = []
    for names, size, ends in sorted(candidates, key=lambda box: -box[1])[:MOST_REGIONS]:
        first, last = (tuple(map(int, np.unravel_index(end, domain.shape(names)))) for end in ends)
        regions.append(Uncovered(names, first, last, size, describe_box(domain, names, first, last)))
    return regions


def describe_box(domain: Domain, names: Sequence[str], first: Sequence[int], last: Sequence[int]) -> str:
    """Such as "h 560 to 2,800 ft with tau 0 to 4 s"."""
    parts = []
    for name, start, end in zip(names, first, last, strict=True):
        axis = domain.axes[name]
        whole = end - start + 1 == len(axis.cells) and axis.ordered
        parts.append(f"{name} {extent(axis.parameter) if whole else axis.span(axis.cells, start, end)}")
    return " with ".join(parts)


def _maps(domain: Domain, tables: Sequence[CellTable]) -> list[PairMap]:
    """The least covered pairs. Above strength 2, a pair's rows are summed over a combination that holds it."""
    pairs: dict[tuple[str, ...], Counts] = {}
    for table in tables:
        for kept in combinations(range(table.counts.ndim), 2):
            names = tuple(table.parameters[at] for at in kept)
            if names not in pairs and np.prod(domain.shape(names)) <= _LARGEST_MAP:
                pairs[names] = table.counts.sum(axis=tuple(set(range(table.counts.ndim)) - set(kept)))
    known = {table.parameters: table.required for table in tables}
    required = {names: known[names] if names in known else domain.required(names) for names in pairs}
    least = domain.criteria.completeness.min_per_cell

    def coverage(names: tuple[str, ...]) -> tuple[float, float]:
        counts = pairs[names][required[names]]
        return (float((counts >= least).mean()), float(counts.min())) if len(counts) else (1.0, np.inf)

    shown = set(sorted(pairs, key=coverage)[:MOST_MAPS])
    return [pair_map(domain, names, counts) for names, counts in pairs.items() if names in shown]


def _density(domain: Domain, tally: Tally) -> PairMap | None:
    """The chosen pair in fine cells (the paper's Figure 3)."""
    if not domain.density:
        return None
    partitions = {name: domain.axes[name].picture for name in domain.density}
    allowed = ~domain.excluded(partitions)
    edges = [partition.edges.tolist() for partition in partitions.values()]
    counts: Counts = tally.density.reshape(allowed.shape)
    return PairMap(domain.density, edges, counts.tolist(), allowed.tolist())
