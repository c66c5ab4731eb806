"""What one parameter asks of the added rows, and the fewest that could satisfy it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness import finer
from evidence_gen.checks.representativeness.counted import Counted, fit_of
from evidence_gen.checks.representativeness.rules import Fit, is_met
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.planning import within_bins
from evidence_gen.planning.allocation import best_counts
from evidence_gen.scan.placement import BUCKETS
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Sample

BEYOND_REACH = 10**15  # rows; counts are no longer exact as floats much past this
_MOST_ROUNDS = 200
_SPARE_DRAWS = 3  # in a bin, since two new groups may fall into one bucket
_OUTWEIGHS = 3.5  # Kish's number to aim at, with the same margin
_ROUNDING = 1 + 1e-9  # keeps a bound true whichever way the last digit falls


@dataclass(frozen=True)
class Demand:
    """A parameter's bins, with the rows planned so far. In the methods, `rows` is how many more are added."""

    domain: Domain
    axis: Axis
    resolved: ResolvedTarget
    target: Floats
    counts: Floats
    present: Counted | None  # None where an import has no counts: the points then follow the target, and no more

    @property
    def measured(self) -> bool:
        return self.present is not None and self.axis.parameter.kind != "constant"

    @property
    def limits(self) -> tuple[float, float]:
        return measures.band_limits(self.domain.criteria.band(self.axis.parameter.tier))

    @property
    def counted(self) -> int:
        return int(self.counts.sum())

    def plus(self, added: Counts | Floats) -> "Demand":
        return replace(self, counts=self.counts + added)

    def met(self) -> bool:
        """The assessment's own verdict on a rehearsal of the added rows, each of which is a draw of its own."""
        if self.present is None or not (self.measured and self.counted):
            return self.present is None or self.counted > 0
        random, criteria, tally = np.random.default_rng(0), self.domain.criteria, self.present.tally
        added = np.rint(self.counts - self.present.sample.counts).astype(np.int64)
        per_bucket = random.multinomial(added, np.full(BUCKETS, 1 / BUCKETS)).T if self._is_grouped else None
        counted = self._with_added(added, per_bucket)
        if self._is_grouped and added.any():  # the real rows will fall into other buckets than these
            criteria = criteria.model_copy(update={"confidence": 1 - (1 - criteria.confidence) / 10})
        if not is_met(fit_of(self.axis, counted, self.resolved, criteria)):
            return False
        if tally is None or self.resolved.mass is None or not self.axis.ordered:
            return True
        atoms, confidence = tally.atoms, finer.confidence(self.domain.criteria)
        if added.any():  # and at other places in their bins
            weights = self.per_atom(added)
            atoms, confidence = atoms + random.multinomial(added.sum(), weights / weights.sum()), 0.5
        return not finer.fails_at(self.axis, atoms, counted.sample, self.resolved, criteria, confidence)

    def per_atom(self, added: Counts | Floats) -> Floats:
        """Where in their bins these added rows belong."""
        held = self.present.tally.atoms if self.present and self.present.tally else None
        return within_bins.per_atom(self.axis, within_bins.smooth_mass(self.axis, self.resolved), held, added)

    @property
    def _is_grouped(self) -> bool:
        return self.present is not None and self.present.sample.buckets is not None

    def _with_added(self, added: Counts | Floats, per_bucket: Counts | Floats | None) -> Counted:
        assert self.present
        old, groups = self.present.sample, self.present.groups_per_bin
        counts = old.counts + added
        sample = Sample(counts, max(float(counts.sum()), 1.0))
        if old.buckets is not None and per_bucket is not None:
            squares = old.counts.sum() ** 2 / old.draws + added.sum()
            sample = Sample(counts, float(counts.sum() ** 2 / squares), old.buckets + per_bucket)
        draws = replace(self.present.draws, doubt=None, refuted=False)  # no points settle those
        return Counted(sample, draws, None, None if groups is None else groups + added)

    @cached_property
    def _for_draws(self) -> Floats:
        """The rows at which each bin rests on enough draws."""
        assert self.present
        old, least = self.present.sample, max(power.min_per_bin(self.domain.criteria), power.LEAST_DRAWS)
        if old.buckets is None:
            return np.full(len(old.counts), float(least))
        groups = old.draws_per_bin if self.present.groups_per_bin is None else self.present.groups_per_bin
        short = np.maximum(least - groups, power.LEAST_DRAWS - old.draws_per_bin)
        outweighing = np.ceil(np.sqrt(_OUTWEIGHS * (old.buckets**2).sum(axis=0)))  # a bin's few long groups
        return np.where(short > 0, np.maximum(old.counts + short + _SPARE_DRAWS, outweighing), 0)

    def floors(self, rows: int) -> Floats:
        """What each bin must hold in the end: the gate, enough draws, and no less than it holds now."""
        if not self.measured:
            return np.maximum(self.counts, int(self.present is not None))
        gate = power.gate((self.counted + rows) * self.target, self.domain.criteria, self.axis.parameter.tier)
        return np.maximum(self.counts, np.maximum(gate, self._for_draws))

    def _best_fit(self, floors: Floats, rows: int) -> Fit:
        """The closest that any rows could come to the target, were rows divisible."""
        assert self.present
        added = best_counts(floors, self.target, self.counted + rows) - self.present.sample.counts
        counted = self._with_added(added, added / BUCKETS)
        return fit_of(self.axis, counted, self.resolved, self.domain.criteria)

    def slack(self, rows: int) -> float:
        """How much V may be given up to other parameters."""
        best = self._best_fit(self.floors(rows), rows).v_squared if self.measured else None
        spent = max(best.upper(self.domain.criteria.confidence), best.observed) if best else 0.0
        return math.sqrt(max(self.limits[1] ** 2 - spent, 0))

    def least(self, start: int = 0) -> int:
        """The rows, from `start` up, at which the best possible fit gives `met`.

        Floors only rise with the rows, so those of a smaller number relax the problem for every larger one. Under
        fixed floors the best fit only improves with the rows, so it can be bisected.
        """
        if not self.measured:
            return past_gates([self], start)
        rows = max(
            start, (power.rows_to_judge(self.target, self.resolved.reference_rows) or BEYOND_REACH) - self.counted
        )
        for _ in range(_MOST_ROUNDS):
            gated = past_gates([self], rows)
            if (rows := self._to_fit(gated)) == gated:
                break
        return rows

    def _to_fit(self, start: int) -> int:
        floors, criteria = self.floors(start), self.domain.criteria

        def fits(rows: int) -> bool:
            fit = self._best_fit(floors, rows)
            bounded = fit.v_squared and fit.v_squared.is_below(fit.limits[1] ** 2, criteria.confidence)
            within = fit.kl < fit.limits[0] * _ROUNDING and fit.v < fit.limits[1] * _ROUNDING
            return rows >= BEYOND_REACH or bool(bounded and within and fit.size >= criteria.min_draws - 1e-9)

        if fits(start):
            return start
        failing, rows = start, max(4 * start, self.counted, 100)
        while not fits(rows):
            failing, rows = rows, 4 * rows
        return bisect(fits, failing, rows)


def past_gates(demands: Iterable[Demand], rows: int) -> int:
    """Raise `rows` to what the gates ask for at that size, until they ask for no more."""
    listed = list(demands)
    for _ in range(_MOST_ROUNDS):
        asked = max(int(demand.floors(rows).sum()) - demand.counted for demand in listed)
        if asked <= rows or rows >= BEYOND_REACH:
            break
        rows = asked
    return rows


def bisect(passes: Callable[[int], bool], failing: int, passing: int, tolerance: float = 0) -> int:
    """A number that passes, within this share of one that fails."""
    while passing - failing > max(1, tolerance * passing):
        middle = (failing + passing) // 2
        failing, passing = (failing, middle) if passes(middle) else (middle, passing)
    return passing
