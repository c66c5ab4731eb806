"""A plan's rows, as counts at candidates. Sizes are tried until the checks' own functions pass those counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import cast

import numpy as np

from evidence_gen import limits
from evidence_gen.checks.base import Assessment, CheckScope
from evidence_gen.checks.completeness import describe_box
from evidence_gen.checks.dependence import Claims, DependenceCheck
from evidence_gen.checks.shared.pair_tables import PairTables
from evidence_gen.common.arrays import Counts, Floats, consecutive_runs
from evidence_gen.common.wording import count, listing
from evidence_gen.errors import Problem
from evidence_gen.planning.candidates import Candidates, find_candidates
from evidence_gen.planning.demand import Demand, bisect, past_gates, with_reserves
from evidence_gen.planning.placing import Balance, cover
from evidence_gen.planning.shortfall import NoPlanError, Shortfall
from evidence_gen.planning.sources import Points

_TOLERANCE = 0.01  # of the size, at which the search for a smaller plan stops
_SMALL = 1000  # rows, below which the allowance for chance outweighs the misfit
_MOST_TIMES = 30  # the search stops at this multiple of the size that the set would need if nothing were linked
_DILUTIONS = (0.05, 0.15, 0.45, 1.35, 4)  # the further rows that are tried against a dependence, as shares of all rows
_MOST_SHARE = 0.7  # a higher `min_share` takes many times the rows, which are spent only to keep `dependence` met
_BLOCK_VALUES = 300_000
_CHECK = DependenceCheck()


@dataclass(frozen=True)
class Design:
    linked_sets: Sequence[Candidates]
    covering: Counts  # linked set × row: the candidates of the rows for scenarios and cells
    filling: Sequence[Counts]  # for each linked set, the further rows at each candidate
    demands: Mapping[str, Demand]  # with all of these rows planned
    pairing: int  # the seed by which the linked sets' further rows are paired
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return int(self.covering.shape[1] + self.filling[0].sum())

    def blocks(self) -> Iterator[Counts]:
        """Each row's candidates, as linked set × row. Drawing without replacement shuffles rows that are never held."""
        random, left = np.random.default_rng(self.pairing), [rows.copy() for rows in self.filling]
        blocks = 1 + self.rows * sum(len(among.points) for among in self.linked_sets) // _BLOCK_VALUES
        for at, covering in enumerate(np.array_split(random.permutation(self.covering, axis=1), blocks, axis=1)):
            size, filling = int(left[0].sum()) // (blocks - at), []
            for rows in left:
                taken = random.multivariate_hypergeometric(rows, size)
                rows -= taken
                filling.append(random.permutation(np.repeat(np.arange(len(rows)), taken)))
            if size or covering.size:
                yield np.hstack([covering, filling])

    def points(self, random: np.random.Generator) -> Iterator[Points]:
        for block in self.blocks():
            points: Points = {}
            for among, chosen in zip(self.linked_sets, random.permutation(block, axis=1), strict=True):
                points |= among.around(chosen, random)
            yield {variable: values + 0.0 for variable, values in points.items()}  # -0.0 becomes 0.0


def design(shortfall: Shortfall, assessment: Assessment, dataset: str, pairing: int) -> Design:
    """About the smallest design that closes the gaps. Raises `NoPlanError` if none is found."""
    _check_size(shortfall, shortfall.lower_bound)
    linked_sets = [find_candidates(sources, shortfall) for sources in shortfall.sources.linked()]
    shortfall, notes = _within_reach(shortfall, linked_sets)
    balances = [Balance(among, shortfall.demands) for among in linked_sets]
    covering = cover(shortfall, balances)
    covered = {key: demand for balance in balances for key, demand in balance.demands.items()}
    empty = [np.zeros(len(among), np.int64) for among in linked_sets]
    start = Design(linked_sets, covering, empty, covered, pairing)
    plain = _filled(start, shortfall)
    made = _diluted(start, plain, shortfall, assessment, dataset)
    return replace(made, notes=[*notes, *_beyond_the_data(made)])


def _filled(start: Design, shortfall: Shortfall) -> Design:
    """With the fewest further rows at which every subject is met: tried in growing steps, then bisected."""
    room = limits.PLAN_ROWS - start.rows
    wholes = [key for key, demand in start.demands.items() if not demand.subject.condition]
    reserving = with_reserves(start.demands)
    least = max(reserving[key].least(max(shortfall.lower_bound - start.rows, 0)) for key in wholes)
    _check_size(shortfall, start.rows + least)
    failing = []  # the linked set and subject at which each size failed

    @cache
    def tried(size: int) -> Design | None:
        demands, filling = with_reserves(start.demands, size - least), []
        rows = min(past_gates((demands[key] for key in wholes), size), room)
        for among, earlier in zip(start.linked_sets, start.filling, strict=True):
            balance = Balance(among, demands)
            filling.append(earlier + balance.fill(rows))
            demands |= balance.demands
            if key := next((key for key in among.demands if not demands[key].is_met), None):
                failing.append((among, key))
                return None
        return replace(start, filling=filling, demands=demands)

    most = min(_MOST_TIMES * max(least + max(each.counted for each in start.demands.values()), _SMALL), room)
    too_few, size, step = least, least, max(int(least * _TOLERANCE), 1)
    while not tried(size):
        if size >= most:
            raise NoPlanError(_unreachable(*failing[-1], most))
        too_few, size, step = size, min(least + step, most), 4 * step
    return cast(Design, tried(bisect(lambda rows: bool(tried(rows)), too_few, size, _TOLERANCE)))


def _diluted(start: Design, plain: Design, shortfall: Shortfall, assessment: Assessment, dataset: str) -> Design:
    """Filling two parameters' gaps with the same rows ties them together. Rows that just follow the targets undo it."""
    undoubted = replace(assessment, draws={key: replace(each, doubt=None) for key, each in assessment.draws.items()})
    blank = {key: replace(demand, present=None) for key, demand in shortfall.demands.items()}

    @cache
    def tried(even: int) -> tuple[float, Design]:
        made = plain
        if even:
            balances = [Balance(among, blank) for among in start.linked_sets]
            filling = [balance.fill(even) for balance in balances]
            added = {key: demand.planned for balance in balances for key, demand in balance.demands.items()}
            demands = {key: demand.plus(added[key]) for key, demand in start.demands.items()}
            try:
                made = _filled(replace(start, filling=filling, demands=demands), shortfall)
            except NoPlanError:
                return np.inf, plain
        return _dependence_faults(made, undoubted, dataset), made

    total, sizes = max(demand.counted for demand in plain.demands.values()), [0]
    for share in _DILUTIONS:
        if tried(sizes[-1])[0]:
            sizes.append(1 + int(share * total))
    best = min(sizes, key=lambda even: tried(even)[0])
    too_few = sizes[max(sizes.index(best) - 1, 0)]
    return tried(bisect(lambda even: tried(even)[0] <= tried(best)[0], too_few, best, 10 * _TOLERANCE))[1]


def _check_size(shortfall: Shortfall, rows: int) -> None:
    if rows > limits.PLAN_ROWS:
        cause = (
            f"It takes at least {count(rows, 'row')}, and a plan is limited to {limits.PLAN_ROWS:,}. "
            f"The largest deficits are in {listing(shortfall.deficits, 3)}."
        )
        raise NoPlanError(Problem(cause, "Join thin bins with `edges`, or thin out the data where it is in excess."))


def _within_reach(shortfall: Shortfall, linked_sets: Sequence[Candidates]) -> tuple[Shortfall, list[str]]:
    """The shortfall without the cells and scenarios in which no point was found, and notes on those."""
    cells, missed, notes = dict(shortfall.cells), [], []
    for names, lacking in shortfall.cells.items():
        for among in linked_sets:
            cells[names] = cells[names] * among.reached(names)
        missed += [(names, cell) for cell in np.argwhere(cells[names] < lacking).tolist()]
    if missed:
        names, cell = missed[0]
        where = describe_box(shortfall.domain, names, cell, cell)
        if not (shortfall.sources.computed or shortfall.sources.filters):  # their search is less sure
            cause = (
                f"Completeness requires a row at {where}, since no single exclusion holds all of it, "
                "but no point was found there that the exclusions together leave free."
            )
            raise NoPlanError(Problem(cause, "Add one exclusion that holds the whole cell, or record a deviation."))
        notes.append(
            "Completeness stays open: no point that the expressions allow was found in "
            f"{count(len(missed), 'required cell')}, such as {where}. If none can lie there, add an exclusion."
        )
    hit = {name for among in linked_sets for name, flags in among.scenarios.items() if flags.any()}
    notes += [
        f"No point of the ODD was found in the scenario {name}, so it stays open. Check its `when`."
        for name in shortfall.scenarios
        if name not in hit
    ]
    scenarios = {name: rows for name, rows in shortfall.scenarios.items() if name in hit}
    return replace(shortfall, cells=cells, scenarios=scenarios), notes


def _unreachable(among: Candidates, key: str, most: int) -> Problem:
    """Why no size met the target of this subject."""
    demand = among.demands[key]
    empty = np.setdiff1d(np.arange(len(demand.pieces)), among.pieces[key])
    cause = f"No plan of up to {count(most, 'row')} was found that meets the target of {demand.subject.title}"
    if len(empty) and demand.has_target and demand.axis.ordered:
        run = max(consecutive_runs(empty), key=len)
        where = demand.axis.span(demand.pieces, int(run[0]), int(run[-1]))
        cause += f": it asks for rows at {where}, where no point was found"
    remedy = "If exclusions cut into the target, set `reshape: true`. If the parameter follows from others, narrow"
    return Problem(f"{cause}.", f"{remedy} its range or give it `distribution: none`. Otherwise lower `min_share`.")


def _beyond_the_data(made: Design) -> Iterator[str]:
    for among, covering, filling in zip(made.linked_sets, made.covering, made.filling, strict=True):
        used = np.append(covering, np.flatnonzero(filling))
        for column in among.sources.columns:
            if (held := among.sources.held.get(column)) and held.excess(among.points[column][used]).any():
                yield (
                    f"The data holds {column.name} from {held.low:,.15g} to {held.high:,.15g}. Some points lie beyond "
                    "that, since none within it reaches their bins, cells or scenarios. Check that they can occur."
                )


@dataclass(frozen=True)
class _TablesWithPlan(PairTables):
    """A set's tables of pairs with a design's rows added, each as a draw of its own."""

    added: Mapping[Sequence[str], Counts]
    design: Design

    def table(self, pair: Sequence[str]) -> Counts | None:
        old = super().table(pair)
        return old if old is None or pair not in self.added else old + self.added[pair]

    def size(self, pair: Sequence[str], rows: float, bands: int) -> float:
        old = max(rows - self.design.rows, 0)
        return rows**2 / (old**2 / max(super().size(pair, old, bands), 1) + self.design.rows)

    @cached_property
    def atoms(self) -> dict[str, Floats]:
        planned = {key: demand.per_atom(demand.planned) for key, demand in self.design.demands.items()}
        return {name: np.asarray(self.tally.parameters[name].atoms + planned.get(name, 0)) for name in self.domain.axes}


def _dependence_faults(made: Design, assessment: Assessment, dataset: str) -> float:
    """0 if `dependence` would be met, a half if it would be undecided, or else the number of pairs that would fail.

    Pairs that fail already are left out, since they may rightly go together.
    """
    project, domain, old = assessment.project, assessment.domain, assessment.pair_tables.get(dataset)
    if not (made.rows and old and domain.strength > 1):
        return 0
    before = assessment.once(_CHECK.judge, CheckScope(dataset))
    if before.status != "met" and (project.criteria_for(dataset).min_share or 0) > _MOST_SHARE:
        return 0
    rehearsal = replace(assessment)  # with no result kept
    claims = rehearsal.once(Claims)
    claims.tested = sorted(set(claims.tested) - set(before.failing))
    added: dict[Sequence[str], Counts] = {pair: np.zeros(domain.shape(pair), np.int64) for pair in claims.tested}
    for block in made.blocks():
        chosen = zip(made.linked_sets, block, strict=True)
        cells = {name: own[rows] for among, rows in chosen for name, own in among.cells.items()}
        for (one, other), table in added.items():
            table += np.bincount(cells[one] * table.shape[1] + cells[other], minlength=table.size).reshape(table.shape)
    rehearsal.pair_tables[dataset] = _TablesWithPlan(domain, old.measured, old.draws, added, made)
    after = _CHECK.judge(rehearsal, CheckScope(dataset))
    return 0 if after.status == "met" else len(after.failing) or 0.5
