"""A `performance` statistic with its bounds in every place, at the data's gaps, and weighted to the targets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.verdicts import Verdict, compose
from evidence_gen.common.arrays import Flags, Floats, Positions
from evidence_gen.common.wording import count, measure, percent, quantity, with_unit
from evidence_gen.project.model import Performance
from evidence_gen.scan.performance import WHOLE, Part, parts_of
from evidence_gen.stats.means import Means

FEWEST = 5  # flights, for anything to be said of a place
ENOUGH = 20  # draws, for a pass

State = Literal["within", "beyond", "undecided", ""]  # empty where no limit applies


@dataclass(frozen=True)
class ErrorTable:
    """The bins of one subject, the cells of one combination (flat), or one scenario."""

    names: tuple[str, ...]
    rows: list[int]
    flights: list[int]
    estimates: list[float | None]
    low: list[float | None]  # each bound is one-sided, at the project's confidence
    high: list[float | None]
    states: list[State]


@dataclass(frozen=True)
class GapError:
    """The statistic in the region where some set lacks data."""

    dataset: str  # that has the gap
    subject: str  # empty for uncovered cells
    where: str
    flights: int  # at least
    estimate: float | None  # None if the flights are too few


@dataclass(frozen=True)
class Weighted:
    estimate: float
    unseen: float  # the target's share in bins with no row, which is left out


@dataclass(frozen=True, kw_only=True)
class PerformanceResult(Verdict):
    estimate: float | None  # over the rows inside the ODD; in a robustness set, over all
    entry: Performance
    is_share: bool
    noun: str  # for a draw
    whole: ErrorTable  # those rows, and then the rows outside the ODD
    scenarios: dict[str, ErrorTable]
    bins: dict[str, ErrorTable]
    cells: list[ErrorTable]
    gaps: list[GapError]
    weighted: dict[str, Weighted]  # by each subject that does not meet its target

    def text(self, value: float | None) -> str:
        return "unknown" if value is None else value_text(self.entry, value, self.is_share)

    def at_gap(self, gap: GapError, name: str, tested_on: str) -> str:
        if gap.estimate is None:
            return f"Too few {self.noun}s of {tested_on} lie there to know the model's {name}."
        found = f"{self.text(gap.estimate)} in at least {count(gap.flights, self.noun)} of {tested_on}"
        return f"There, the model's {name} is {found}, against {self.text(self.estimate)} over that whole set."


def limit_text(entry: Performance, limit: float, is_share: bool = False) -> str:
    return percent(limit, limit) if is_share and not entry.unit else quantity(limit, entry.unit)


def value_text(entry: Performance, value: float, is_share: bool) -> str:
    """Three digits, or as many as keep it on its side of the limits."""
    limits = entry.limit, entry.limit if entry.per_cell is None else entry.per_cell
    if is_share and not entry.unit:
        return percent(value, *limits)
    decimals = max(2 - math.floor(math.log10(abs(value) or 100)), 0)
    return with_unit(measure(value, limits, decimals).replace("-", "−"), entry.unit)


class ModelErrors:
    """One entry in one set."""

    def __init__(self, assessment: Assessment, dataset: str, name: str) -> None:
        self._assessment, self.dataset, self.name = assessment, dataset, name
        self.entry, self.domain = assessment.project.performance[name], assessment.domains[dataset]
        self.noun, self._parts = assessment.draws[dataset].noun, parts_of(self.domain)
        self.errors = errors = assessment.measurements.datasets[dataset].errors[name]
        beyond_shares = errors.sorts["negative"] or errors.sorts["above one"]
        # Small errors may all lie below 1 by chance. A score that must be high, such as an overlap, is a share.
        self.is_share = not beyond_shares and (self.entry.sign < 0 or not errors.sorts["fraction"])
        self._rows, self._mean = np.array(errors.rows, float), np.array(errors.mean)
        draws, whole = np.array(errors.draws), assessment.draws[dataset]
        if errors.pooled and whole.rows:  # a share s of the rows has at least s² of the set's draws
            draws = np.maximum(draws, np.minimum(self._rows / whole.rows, 1) ** 2 * whole.effective)
        error = np.array(errors.standard_error)
        self._means = Means(self._mean, error, self._rows, draws, self.is_share, not errors.sorts["negative"])
        self._risk = 1 - self.domain.criteria.confidence
        self._bounds = {side: self._bound(side, self._risk) for side in (-1, 1)}

    def _statistic(self, means: Any) -> Floats:
        return np.asarray(np.sqrt(means) if self.entry.statistic == "rms" else means)

    def _bound(self, side: int, risk: float) -> Floats:
        bound = self._statistic(self._means.bound(side, risk, wary=side == self.entry.sign))
        return np.where(np.array(self.errors.flights) >= FEWEST, bound, np.nan)

    def _states(self, limit: float, tests: int) -> Any:
        """A pass needs every place, so it needs no correction. A failure in any one is corrected by Bonferroni's."""
        sign, missing = self.entry.sign, np.array(self.errors.missing)
        is_known = missing <= self.domain.criteria.incomplete_limit(()) * (missing + self._rows)
        worst = self._bounds[sign]
        if self.is_share:  # each row without a value may be a failure
            worst = worst + ((sign > 0) - worst) * missing / np.maximum(missing + self._rows, 1)
        within = (sign * worst <= sign * limit) & (self._means.draws >= ENOUGH) & is_known
        beyond = sign * self._bound(-sign, self._risk / max(tests, 1)) > sign * limit
        return np.select([beyond, within], ["beyond", "within"], "undecided")

    def _table(self, part: Part, states: Any = None, judged: Flags | None = None) -> ErrorTable:
        own = slice(self._parts[part].start, self._parts[part].stop)
        estimates = np.where(self._rows[own] > 0, self._statistic(self._mean[own]), np.nan)
        columns = (estimates, self._bounds[-1][own], self._bounds[1][own])
        estimate, low, high = ([each if math.isfinite(each) else None for each in one.tolist()] for one in columns)
        shown = np.full(len(low), "") if states is None or judged is None else np.where(judged, states[own], "")
        rows, flights = self.errors.rows[own], self.errors.flights[own]
        return ErrorTable(part[1:], rows, flights, estimate, low, high, shown.tolist())

    @cached_property
    def whole(self) -> ErrorTable:
        is_judged = self.dataset in self._assessment.project.judged_sets(self.name)
        return self._table(WHOLE, self._states(self.entry.limit, 1), np.array([is_judged, False]))

    @cached_property
    def cells(self) -> list[ErrorTable]:
        required = {names: self.domain.required(names).ravel() for names in self.domain.combinations}
        limit, tests = self.entry.per_cell, sum(int(flags.sum()) for flags in required.values())
        states = None if limit is None else self._states(limit, tests)
        return [self._table(("cells", *names), states, flags) for names, flags in required.items()]

    def limit(self, limit: float) -> str:
        return f"{self.entry.direction} {limit_text(self.entry, limit, self.is_share)}"

    def figures(self, table: ErrorTable, at: int) -> str:
        """Such as "the mean is 12.3 ft in 200 flights (with 95% confidence, at most 14.1 ft)"."""
        is_rate = self.is_share and not self.entry.unit
        what = "root mean square" if self.entry.statistic == "rms" else "rate" if is_rate else "mean"
        estimate = value_text(self.entry, table.estimates[at] or 0, self.is_share)
        text = f"the {what} is {estimate} in {'at least ' * self.errors.pooled}{count(table.flights[at], self.noun)}"
        is_upper = (self.entry.sign > 0) != (table.states[at] == "beyond")
        if (bound := (table.high if is_upper else table.low)[at]) is None:
            return text
        side = f"{'at most' if is_upper else 'at least'} {value_text(self.entry, bound, self.is_share)}"
        return f"{text} (with {percent(self.domain.criteria.confidence)} confidence, {side})"

    def result(self, verdict: Verdict) -> PerformanceResult:
        """A robustness set lies outside the ODD, so it has no bins or cells."""
        inside = self.dataset in self._assessment.project.within_odd
        return compose(
            PerformanceResult,
            verdict,
            self,  # for its entry, its noun and whether it is a share
            estimate=self.whole.estimates[0],
            whole=self.whole,
            scenarios={part[1]: self._table(part) for part in self._parts if inside and part[0] == "scenario"},
            bins={part[1]: self._table(part) for part in self._parts if inside and part[0] == "bins"},
            cells=self.cells if inside else [],
            gaps=list(self._gaps()) if inside else [],
            weighted=self.weighted,
        )

    def _gaps(self) -> Iterator[GapError]:
        for name in self._assessment.project.within_odd:
            dataset = self._assessment.datasets[name]
            for key, result in dataset.parameters.items():
                for gap in result.gaps if ("bins", key) in self._parts else ():
                    places = np.array(self._parts["bins", key][gap.first : gap.last + 1])
                    yield self._at_gap(name, key, gap.where, places)
            for region in dataset.completeness.regions:
                cells = np.reshape(self._parts[("cells", *region.parameters)], self.domain.shape(region.parameters))
                box = tuple(slice(first, last + 1) for first, last in zip(region.first, region.last, strict=True))
                yield self._at_gap(name, "", region.where, cells[box].ravel())

    def _at_gap(self, dataset: str, subject: str, where: str, places: Positions) -> GapError:
        """A flight may pass through several of the places, so only a least number of flights is known."""
        errors = self.errors
        flights = max(*(errors.flights[at] for at in places), sum(errors.first_flights[at] for at in places))
        estimate = self._average(places, self._rows[places]) if flights >= FEWEST else None
        return GapError(dataset, subject, where, flights, estimate)

    def _average(self, places: Sequence[int] | Positions, weights: Floats) -> float:
        return float(self._statistic(np.average(self._mean[places], weights=weights)))

    @cached_property
    def weighted(self) -> dict[str, Weighted]:
        found = {}
        for key, result in self._assessment.datasets[self.dataset].parameters.items():
            if result.status != "met" and result.target and (places := list(self._parts.get(("bins", key), ()))):
                target, counts = np.array(result.target), np.array(result.counts)
                # Each row is weighted as its bin needs, so with `when` a bin weighs as much as it has such rows.
                weights = target * self._rows[places] / np.maximum(counts, 1)
                if weights.any():
                    found[key] = Weighted(self._average(places, weights), float(target[counts == 0].sum()))
        return found if self.dataset in self._assessment.project.within_odd else {}
