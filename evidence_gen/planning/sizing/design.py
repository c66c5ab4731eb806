"""How many rows a plan has, and at which candidates. No point is drawn here."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Counts
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.planning.allowed.candidates import Candidates, find_candidates, row_groups
from evidence_gen.planning.allowed.linked import LinkedSet
from evidence_gen.planning.allowed.reach import check_bins, widest_hole, within_reach
from evidence_gen.planning.bisection import bisect
from evidence_gen.planning.effort import Effort
from evidence_gen.planning.needs.cases import needs_of_cases, wholes, with_reserves
from evidence_gen.planning.needs.demand import Demand, past_gates
from evidence_gen.planning.needs.shortfall import NoPlanError, Shortfall, check_size, no_plan
from evidence_gen.planning.sizing.balance import Placed, place
from evidence_gen.planning.sizing.cover import ANY_CELL, cover
from evidence_gen.planning.sizing.pairs import starved_share
from evidence_gen.planning.sizing.stage import Stage

_TOLERANCE = 0.01  # of the size, at which the search for a smaller plan stops
_GROWTH = 4
_SMALL = 1000  # rows, below which the allowance for chance outweighs the misfit
_MOST_TIMES = 30  # the search stops at this multiple of the size that the set would need if nothing were linked
_LEAST_PROGRESS = 0.85  # of what a starved cell lacks, in each of the rounds below
_MOST_ROUNDS = 6  # of adding rows for the cells that the plan itself would starve
_SPARE = 0.01  # of the rows, in each such round
_COARSELY = 0.3  # of those rows, to within which their number is narrowed
_REHEARSAL = 60_000  # the effort of one verdict


@dataclass(frozen=True)
class Design:
    """Rows for cells and scenarios, rows against a dependence, then rows that fill the bins."""

    linked_sets: Sequence[Candidates]
    stages: Sequence[Stage]
    demands: Mapping[str, Demand]  # with all of these rows planned
    notes: list[str] = field(default_factory=list)  # on what no point was found for

    @property
    def rows(self) -> int:
        return sum(stage.rows for stage in self.stages)


def design(shortfall: Shortfall, effort: Effort) -> Design:
    """A design that the assessment's own verdict has passed. Raises `NoPlanError` if none is found.

    `effort` changes no design, but may raise `TooMuchWorkError`.
    """
    check_size(shortfall, shortfall.lower_bound)
    linked_sets = []
    for sources in sorted(shortfall.sources.linked(), key=lambda each: len(each.free)):  # quick refusals come first
        own = {key: each for key, each in shortfall.demands.items() if each.axis.name in sources.parameters}
        linked_sets.append(find_candidates(LinkedSet(sources, own), effort))
        check_bins(linked_sets[-1])
    shortfall, notes = within_reach(shortfall, linked_sets)
    return _without_dependence(shortfall, linked_sets, notes, effort)


def _without_dependence(
    shortfall: Shortfall, linked_sets: Sequence[Candidates], notes: list[str], effort: Effort
) -> Design:
    """Rows that just follow the targets lift every cell by the same share of what it expects, and spoil no fit."""

    @cache
    def tried(even: int) -> tuple[Design, float]:
        made = _design(shortfall, linked_sets, even, effort)
        return made, starved_share(shortfall, linked_sets, made.stages, effort)

    plain, short = tried(0)
    at_hand = max(demand.counted for demand in shortfall.demands.values())
    too_few, even, made = 0, 0, plain
    with suppress(NoPlanError):
        for _ in range(_MOST_ROUNDS):
            if not short:
                fewest = bisect(lambda rows: not tried(rows)[1], too_few, even, _COARSELY)
                return replace(tried(fewest)[0], notes=notes)
            too_few, before = even, short
            even += math.ceil((short + _SPARE) / (1 - short) * (at_hand + made.rows))
            made, short = tried(even)
            if short > _LEAST_PROGRESS * before:
                break
    return replace(plain, notes=[*notes, "The points may open a gap in dependence. No plan was found that does not."])


def _design(shortfall: Shortfall, linked_sets: Sequence[Candidates], even: int, effort: Effort) -> Design:
    demands, stages = dict(shortfall.demands), []
    if shortfall.scenarios or any(lacking.any() for lacking in shortfall.cells.values()):
        stages.append(_pinned(shortfall, linked_sets, effort))
    if even:
        blank = {key: replace(demand, present=None) for key, demand in demands.items()}
        anywhere = (place(among, blank, [(np.arange(len(among)), even)], 0, effort) for among in linked_sets)
        stages.append(Stage.unpinned(even, list(anywhere)))
    for stage in stages:
        for among, placed in zip(linked_sets, stage.placed, strict=True):
            demands |= placed.added_to(demands, among)
    spent, needs = sum(stage.rows for stage in stages), needs_of_cases(demands)
    start = max(shortfall.lower_bound - spent, 0)
    if spent or needs:
        effort.spend(_REHEARSAL * len(demands))
        start = max(demand.least(start) for demand in wholes(with_reserves(demands, needs)))
    check_size(shortfall, spent + start)
    rows, filling, demands = _Search(linked_sets, demands, needs, start, limits.PLAN_ROWS - spent, effort).smallest()
    if rows:
        stages.append(Stage.unpinned(rows, filling))
    return Design(linked_sets, stages, demands)


def _pinned(shortfall: Shortfall, linked_sets: Sequence[Candidates], effort: Effort) -> Stage:
    """Each row is pinned to the cells or the scenario that it is needed for. There it goes where the bins lack most."""
    names, scenarios = list(shortfall.domain.axes), list(shortfall.scenarios)
    pins, repeats = np.zeros((0, len(names)), np.int64), np.zeros(0, np.int64)
    if lacking := {names: rows for names, rows in shortfall.cells.items() if rows.any()}:
        pins, repeats = cover(shortfall.domain, lacking, linked_sets, effort)
    scenario_of = np.append(np.full(len(pins), -1), np.arange(len(scenarios)))
    pins = np.vstack([pins, np.full((len(scenarios), len(names)), ANY_CELL)])
    repeats = np.append(repeats, np.array(list(shortfall.scenarios.values()), np.int64))
    check_size(shortfall, int(repeats.sum()))
    later = max(shortfall.lower_bound - int(repeats.sum()), 0)
    lots, placed, scenario_of_lot = [], [], []
    for among in linked_sets:
        is_own = np.array([*(name in among.scenarios for name in scenarios), False])
        own_scenario = np.where(is_own[scenario_of], scenario_of, -1)
        own_pins = pins[:, [names.index(name) for name in among.linked.names]]
        firsts, lot = row_groups(np.column_stack([own_pins, own_scenario]))
        named = {at: scenarios[each] for at, each in enumerate(own_scenario[firsts].tolist()) if each >= 0}
        members = _members(among, own_pins[firsts], effort)
        for at, name in named.items():
            members[at] = np.flatnonzero(among.scenarios[name])
        sizes = np.bincount(lot, repeats).astype(np.int64).tolist()
        placed.append(place(among, shortfall.demands, list(zip(members, sizes, strict=True)), later, effort))
        lots.append(lot)
        scenario_of_lot.append(named)
    return Stage(repeats, lots, placed, scenario_of_lot)


def _members(among: Candidates, pins: Counts, effort: Effort) -> list[Counts]:
    """The candidates that lie in each row's pinned cells."""
    members = [np.zeros(0, np.int64)] * len(pins)
    examples, pattern_of = row_groups(pins != ANY_CELL)
    for pattern, example in enumerate(examples.tolist()):
        rows, pinned = np.flatnonzero(pattern_of == pattern), pins[example] != ANY_CELL
        effort.spend(10 * among.cells.size + 3_000 * len(rows))
        keys = row_groups(np.vstack([among.cells[pinned].T, pins[rows][:, pinned]]))[1]
        order = np.argsort(keys[: len(among)], kind="stable")
        starts, stops = np.searchsorted(keys[order], [keys[len(among) :], keys[len(among) :] + 1])
        for row, start, stop in zip(rows.tolist(), starts, stops, strict=True):
            members[row] = order[start:stop]
    return members


Filling = tuple[int, list[Placed], dict[str, Demand]]


class _Search:
    """Tries sizes from the lower bound up, in growing steps, then narrows in on the first that passes."""

    def __init__(
        self,
        linked_sets: Sequence[Candidates],
        demands: Mapping[str, Demand],
        needs: Mapping[str, int],
        start: int,
        room: int,
        effort: Effort,
    ) -> None:
        self.linked_sets, self.demands, self.needs = linked_sets, demands, needs
        self.start, self.room, self.effort = start, room, effort
        self.order = sorted(range(len(linked_sets)), key=lambda at: len(linked_sets[at]))  # the cheap ones first
        self.found: dict[int, Filling] = {}
        self.failing = ""  # the subject that stopped the last size

    def smallest(self) -> Filling:
        start = self.start
        if self._passes(start):
            return self.found[start]
        size = max(start + max(demand.counted for demand in self.demands.values()), _SMALL)
        most, failing, step = min(_MOST_TIMES * size, self.room), start, max(int(start * _TOLERANCE), 1)
        rows = min(start + step, most)
        while not self._passes(rows):
            if rows == most:
                raise self._unreachable(most)
            failing, step = rows, step * _GROWTH
            rows = min(start + step, most)
        return self.found[bisect(self._passes, failing, rows, _TOLERANCE)]

    def _passes(self, size: int) -> bool:
        demands = with_reserves(self.demands, self.needs, size - self.start)
        rows, placed = min(past_gates(wholes(demands), size), self.room), {}
        for at in list(self.order):
            among = self.linked_sets[at]
            self.effort.spend(_REHEARSAL * len(among.pieces))
            if rows:
                placed[at] = place(among, demands, [(np.arange(len(among)), rows)], 0, self.effort)
                demands |= placed[at].added_to(demands, among)
            if failing := next((key for key in among.pieces if not demands[key].is_met), None):
                self.failing = failing
                self.order.remove(at)
                self.order.insert(0, at)  # it is the likeliest to fail again
                return False
        self.found[size] = rows, [placed[at] for at in sorted(placed)], demands
        return True

    def _unreachable(self, most: int) -> NoPlanError:
        linked = self.linked_sets[self.order[0]].linked
        measured = [demand for demand in linked.demands.values() if demand.measured]
        names = dict.fromkeys(demand.axis.name for demand in measured)
        tried = f"No plan of up to {count(most, 'row')} was found that meets the target of {listing(names)}"
        if linked.sources.computed or linked.sources.filters or len(names) < len(measured):
            if where := widest_hole(self.linked_sets[self.order[0]], self.failing):
                title = linked.demands[self.failing].subject.title
                return no_plan(
                    f"No plan meets the target of {title}: it asks for rows at {where}, where no point was found.",
                    "Narrow the range to the values that can occur, or state the target as `weights`.",
                )
            return no_plan(
                f"{tried}: under `derived`, `given` and `where`, the targets contradict each other.",
                "A parameter that follows from others seldom needs shares of its own: give it `distribution: none`.",
            )
        if linked.sources.regions:
            return no_plan(
                f"{tried}: the exclusions leave too little room.",
                "If a target describes its parameter before the exclusions cut into it, set `reshape: true`.",
            )
        share = percent(measured[0].criteria.least_share(measured[0].axis.parameter.tier))
        return no_plan(f"{tried} with {share} of the expected rows in every bin.", "Lower `min_share`.")
