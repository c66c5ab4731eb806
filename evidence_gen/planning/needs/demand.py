"""What one subject asks of the added rows, and the fewest that could satisfy it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness import finer
from evidence_gen.checks.representativeness.counted import Counted, fit_of
from evidence_gen.checks.representativeness.coverage import judge_coverage
from evidence_gen.checks.representativeness.rules import Fit, is_met
from evidence_gen.checks.shared.draws import equal_groups
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.odd.subjects import Subject
from evidence_gen.planning.allocation import best_counts
from evidence_gen.planning.bisection import BEYOND_REACH, bisect, first_that
from evidence_gen.planning.needs.within_bins import divided, per_atom, scaled, smooth_mass
from evidence_gen.project.model import Criteria
from evidence_gen.scan.placement import BUCKETS
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Sample

_MOST_ROUNDS = 200
_SPARE_DRAWS = 3  # in a bin, since two new groups may fall into one bucket
_OUTWEIGHS = 3.5  # Kish's number to aim at, with the same margin
_UNLUCKY = 0.6  # a case's draws are estimated from the buckets, and may come out at this share of the truth
_ROUNDING = 1 + 1e-9  # keeps a bound true whichever way the last digit falls
_STEPS = 32  # in which the V that is allowed is found


@dataclass(frozen=True)
class Demand:
    """A subject's bins, with the rows planned so far. In the methods, `rows` is how many more are added to it.

    Rows are planned by *piece*: an interval that lies in one bin and in one cell.
    """

    subject: Subject
    criteria: Criteria
    resolved: ResolvedTarget
    present: Counted | None  # None where no rows are counted: the points then only follow the target
    mass: Floats  # per atom; even, where no share is claimed
    pieces: Partition
    planned: Floats  # per piece
    reserved: Floats | float = 0  # what each bin must hold for the cases that are given by it

    @classmethod
    def of(
        cls, subject: Subject, criteria: Criteria, resolved: ResolvedTarget, present: Counted | None, is_fine: bool
    ) -> "Demand":
        """Fine pieces are for points that cannot be moved within a bin at will, since others follow from them."""
        axis = subject.axis
        is_shaped = is_fine and axis.ordered and resolved.mass is not None and not finer.is_stated_per_bin(axis)
        pieces = divided(axis, axis.bins, axis.cells, axis.picture if is_shaped else axis.bins)
        return cls(subject, criteria, resolved, present, smooth_mass(axis, resolved), pieces, np.zeros(len(pieces)))

    @property
    def axis(self) -> Axis:
        return self.subject.axis

    @property
    def measured(self) -> bool:
        return self.present is not None and self.axis.parameter.kind != "constant"

    @property
    def has_target(self) -> bool:
        return self.measured and self.resolved.mass is not None

    @property
    def limits(self) -> tuple[float, float]:
        return measures.tier_limits(self.criteria, self.axis.parameter.tier)

    @cached_property
    def target(self) -> Floats:
        bins = self.axis.bins
        return np.full(len(bins), 1 / len(bins)) if self.resolved.mass is None else bins.total(self.resolved.mass)

    @cached_property
    def bin_of_piece(self) -> Counts:
        return self.axis.bins.of_atom[self.pieces.starts[:-1]]

    @cached_property
    def added(self) -> Floats:
        """Per bin."""
        return np.bincount(self.bin_of_piece, self.planned, len(self.axis.bins)).astype(np.float64)

    @cached_property
    def counts(self) -> Floats:
        return self.added + self.present.sample.counts if self.present else self.added

    @cached_property
    def counted(self) -> int:
        return int(self.counts.sum())

    def plus(self, per_piece: Counts | Floats) -> "Demand":
        return replace(self, planned=self.planned + per_piece)

    @cached_property
    def planned_atoms(self) -> Floats:
        """Where in their pieces the planned rows belong."""
        return scaled(per_atom(self.axis, self.mass, self._held, self.added), self.pieces, self.planned)

    @property
    def _held(self) -> Floats | None:
        tally = self.present.tally if self.present and self.has_target else None
        return None if tally is None else tally.atoms.astype(np.float64)

    def within_bins(self, rows: int) -> Floats:
        """Each piece's share of what its bin gets."""
        if len(self.pieces) == len(self.axis.bins):
            return np.ones(len(self.pieces))
        held = None if self._held is None else self._held + self.planned_atoms
        per_bin = np.maximum(best_counts(self.floors(rows), self.target, self.counted + rows) - self.counts, 1)
        return np.asarray(self.pieces.total(per_atom(self.axis, self.mass, held, per_bin)) / per_bin[self.bin_of_piece])

    @cached_property
    def is_met(self) -> bool:
        """The assessment's own verdict on a rehearsal of the planned rows, each of which is a draw of its own."""
        if self.present is None or not (self.measured and self.counted):
            return self.present is None or self.counted > 0
        random, added = np.random.default_rng(0), np.rint(self.added).astype(np.int64)
        per_bucket = random.multinomial(added, np.full(BUCKETS, 1 / BUCKETS)).T if self._is_grouped else None
        counted = self._with_added(added, per_bucket)
        if not self.has_target:
            verdict, _ = judge_coverage(self.axis, counted.sample, counted.draws, counted.groups_per_bin, self.criteria)
            return verdict.status == "met"
        criteria = self._cautious if added.any() else self.criteria
        if not is_met(fit_of(self.axis, counted, self.resolved, criteria)):
            return False
        return self._fits_within_bins(counted.sample, criteria)

    def _fits_within_bins(self, sample: Sample, criteria: Criteria) -> bool:
        """The real rows will lie at other places in their pieces, so no allowance for chance is claimed for them."""
        held, planned = self._held, round(self.added.sum())
        if held is None or not finer.has_finer_bins(self.axis):
            return True

        def passes(atoms: Floats, sample: Sample, confidence: float) -> bool:
            return not finer.fails_at(self.axis, atoms, sample, self.resolved, criteria, confidence)

        if not planned:
            return passes(held, sample, finer.confidence(self.criteria))
        # Where they are expected to lie, they add none of the scatter that the rows at hand bring.
        steady = Sample(sample.counts, sample.cautious_rows * self.counted / max(held.sum(), 1))
        if passes(held + self.planned_atoms, steady, 0.5):
            return True
        drawn = np.random.default_rng(0).multinomial(planned, self.planned_atoms / self.planned_atoms.sum())
        return passes(held + drawn, sample, 0.5)

    @property
    def _is_grouped(self) -> bool:
        return self.present is not None and self.present.sample.buckets is not None

    @cached_property
    def _cautious(self) -> Criteria:
        """New groups will fall into other buckets than those of a rehearsal."""
        if not self._is_grouped:
            return self.criteria
        return self.criteria.model_copy(update={"confidence": 1 - (1 - self.criteria.confidence) / 10})

    def _with_added(self, added: Counts | Floats, per_bucket: Counts | Floats | None) -> Counted:
        assert self.present
        old, groups = self.present.sample, self.present.groups_per_bin
        counts = old.counts + added
        sample = Sample(counts, max(float(counts.sum()), 1.0))
        if old.buckets is not None and per_bucket is not None:
            buckets = old.buckets + per_bucket
            effective = float(counts.sum() ** 2 / max(old.counts.sum() ** 2 / old.draws + added.sum(), 1))
            if self.subject.condition and added.any():
                effective = min(_UNLUCKY * effective, equal_groups(buckets.sum(axis=1)))
            sample = Sample(counts, max(effective, 1.0), buckets)
        draws = replace(self.present.draws, doubt=None, refuted=False)  # no points settle those
        return Counted(sample, draws, None, None if groups is None else groups + added)

    @cached_property
    def draws_short(self) -> Floats:
        """The draws that each bin lacks before any row is planned."""
        assert self.present
        old, groups = self.present.sample, self.present.groups_per_bin
        held = old.draws_per_bin if groups is None else groups
        return np.maximum(
            np.maximum(power.draws_needed(self.criteria) - held, power.LEAST_DRAWS - old.draws_per_bin), 0
        )

    @cached_property
    def _fixed_floors(self) -> Floats:
        """Those that do not grow with the rows: enough draws, the cases' needs, and no less than a bin holds now."""
        floors = np.maximum(self.counts, self.reserved)
        if self.present is None or not self.measured:
            return np.maximum(floors, int(self.present is not None))
        old = self.present.sample
        if old.buckets is None:
            return np.maximum(floors, power.draws_needed(self.criteria))
        outweighing = np.ceil(np.sqrt(_OUTWEIGHS * (old.buckets**2).sum(axis=0)))  # a bin's few long groups
        for_draws = np.maximum(old.counts + self.draws_short + _SPARE_DRAWS, outweighing)
        return np.maximum(floors, np.where(self.draws_short > 0, for_draws, 0))

    def floors(self, rows: int) -> Floats:
        """What each bin must hold in the end."""
        if not self.has_target:
            return self._fixed_floors
        expected = (self.counted + rows) * self.target
        return np.maximum(self._fixed_floors, power.share_floor(expected, self.criteria, self.axis.parameter.tier))

    def _at_best(self, floors: Floats, rows: int) -> Counted:
        """The closest that any rows could come to the target, were rows divisible."""
        assert self.present
        added = best_counts(floors, self.target, self.counted + rows) - self.present.sample.counts
        return self._with_added(added, added / BUCKETS)

    def _best_fit(self, floors: Floats, rows: int) -> Fit:
        return fit_of(self.axis, self._at_best(floors, rows), self.resolved, self.criteria)

    def allowed_v(self, rows: int) -> float:
        """About the largest V that would pass, with its allowance for chance."""
        if not self.has_target:
            return math.inf if self.resolved.mass is None else self.limits[1] / 2
        best, limit = self._best_fit(self.floors(rows), rows).v_squared, self.limits[1]

        def fails(step: int) -> bool:
            square = (limit * step / _STEPS) ** 2
            assert best
            estimate = replace(best, observed=square, own=replace(best.own, along=best.own.largest * square))
            return not estimate.is_below(limit**2, self._cautious.confidence)

        return limit * max(bisect(fails, 0, _STEPS) - 1 if best else 0, 1) / _STEPS

    def least(self, start: int = 0) -> int:
        """The rows, from `start` up, at which the best possible fit gives `met`.

        Floors only rise with the rows, so those of a smaller number relax the problem for every larger one. Under
        fixed floors the best fit only improves with the rows, so it can be bisected.
        """
        if not self.measured:
            return past_gates([self], start)
        rows = start
        if self.has_target:
            to_judge = power.rows_to_judge(self.target, self.resolved.reference_rows) or BEYOND_REACH
            rows = max(start, to_judge - self.counted)
        for _ in range(_MOST_ROUNDS):
            gated = past_gates([self], rows)
            if (rows := self._to_fit(gated)) == gated:
                break
        return rows

    def _to_fit(self, start: int) -> int:
        floors, least_draws = self.floors(start), self.criteria.min_draws - 1e-9

        def fits(rows: int) -> bool:
            if not self.has_target:
                return self._at_best(floors, rows).sample.draws >= least_draws
            fit = self._best_fit(floors, rows)
            bounded = fit.v_squared and fit.v_squared.is_below(fit.limits[1] ** 2, self.criteria.confidence)
            within = fit.kl < fit.limits[0] * _ROUNDING and fit.v < fit.limits[1] * _ROUNDING
            return bool(bounded and within and fit.size >= least_draws)

        return first_that(fits, start, max(self.counted, 100))


def past_gates(demands: Iterable[Demand], rows: int) -> int:
    """Raise `rows` to what the gates ask for at that size, until they ask for no more."""
    listed = list(demands)
    for _ in range(_MOST_ROUNDS):
        asked = max((int(demand.floors(rows).sum()) - demand.counted for demand in listed), default=0)
        if asked <= rows or rows >= BEYOND_REACH:
            break
        rows = asked
    return rows
