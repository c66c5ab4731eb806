"""What one subject asks of the added rows, and the fewest that could satisfy it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness.counted import Counted, as_recorded, fit_of, hidden_misfit
from evidence_gen.checks.representativeness.rules import is_met, judge_coverage
from evidence_gen.checks.representativeness.views import hides_finer_bins, is_stated_per_bin, judged_starts
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.odd.domain import Subject
from evidence_gen.project.model import Criteria
from evidence_gen.stats import measures, power
from evidence_gen.stats.bounds import Sample, bin_draws

BEYOND_REACH = 10**15  # rows; counts are no longer exact as floats much past this
_MOST_ROUNDS = 200
_TOLERANCE = 0.001  # of a number of rows, at which the search for it stops
_POOLS = 256  # that the added rows are dealt into, since there may be far too many to take one by one
_OUTWEIGHS = 3.5  # Kish's number of groups to aim at in a bin
_KEPT = 0.5  # of its target share of further rows, for a case whose bin may be too full to get any
_TINY = 1e-200  # keeps every share above 0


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
        cls, subject: Subject, criteria: Criteria, resolved: ResolvedTarget, present: Counted | None, is_tied: bool
    ) -> "Demand":
        """Pieces are finer than bins where the rows leave holes in the bins, or the parameter is tied to others."""
        axis, mass = subject.axis, _smooth_mass(subject.axis, resolved)
        has_holes = present and present.tally and _is_uneven(axis, present.tally.atoms, mass)
        has_shape = axis.ordered and resolved.mass is not None and not is_stated_per_bin(axis)
        pieces = _divided(axis, axis.cells, axis.picture if has_shape and (is_tied or has_holes) else axis.bins)
        return cls(subject, criteria, resolved, present, mass, pieces, np.zeros(len(pieces)))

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
    def v_limit(self) -> float:
        return measures.tier_limits(self.criteria, self.axis.parameter.tier)[1]

    @cached_property
    def target(self) -> Floats:
        bins, mass = self.axis.bins, self.resolved.mass
        return np.full(len(bins), 1 / len(bins)) if mass is None else np.maximum(bins.total(mass), _TINY)

    @cached_property
    def bands(self) -> Counts:
        """The first bin of each band that the gate and the bound are applied to."""
        return judged_starts(self.axis, self.target) if self.has_target else np.arange(len(self.target))

    @property
    def band_sizes(self) -> Counts:
        return np.diff(self.bands, append=len(self.target))

    def in_bands(self, sample: Sample) -> Sample:
        return sample if len(self.bands) == len(self.target) else sample.joined(self.bands)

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

    def per_atom(self, per_piece: Floats) -> Floats:
        """Each piece's rows, spread over it as the target lies."""
        return _scaled(self.mass, self.pieces, per_piece)

    @cached_property
    def _held(self) -> Floats | None:
        """The rows at hand per atom, where their places within the bins are judged."""
        tally = self.present.tally if self.present and self.has_target and hides_finer_bins(self.axis) else None
        return None if tally is None else tally.atoms.astype(np.float64)

    def within_bins(self, rows: int) -> Floats:
        """Weights by which a bin's added rows are shared among its pieces: as the target lies, but holes first."""
        shares = self.pieces.total(self.mass) + _TINY
        if self._held is None or not _is_uneven(self.axis, self._held, self.mass):
            return shares
        counts = self.pieces.total(self._held) + self.planned
        totals = np.maximum(best_counts(self.floors(rows), self.target, self.counted + rows), self.counts + 1)
        for at, total in enumerate(totals):
            own = self.bin_of_piece == at
            shares[own] = best_counts(counts[own], shares[own], total) - counts[own]
        return shares + 1e-9

    @cached_property
    def is_met(self) -> bool:
        """The assessment's own verdict on a rehearsal of the planned rows, each of which is a draw of its own."""
        if self.present is None or not (self.measured and self.counted):
            return self.present is None or self.counted > 0
        added, criteria = np.rint(self.added).astype(np.int64), self.criteria
        if self.present.sample.groups is not None and added.any() and self.has_target:
            # The real rows will scatter otherwise than these pools, so be surer.
            criteria = criteria.model_copy(update={"confidence": 1 - (1 - criteria.confidence) / 10})
        counted = self._with_added(added, np.random.default_rng(0).multinomial(added, np.full(_POOLS, 1 / _POOLS)).T)
        return self._passes(counted, criteria) and self._fits_within_bins(counted, criteria)

    def _passes(self, counted: Counted, criteria: Criteria) -> bool:
        if self.has_target:
            return is_met(fit_of(self.axis, counted, self.resolved, criteria))
        verdict, _ = judge_coverage(self.axis, counted.sample, counted.draws, counted.groups_per_bin, criteria)
        return verdict.status == "met"

    def _fits_within_bins(self, counted: Counted, criteria: Criteria) -> bool:
        """The real rows will lie at other places in their pieces, so no allowance for chance is claimed for them."""
        held, planned = self._held, self.per_atom(self.planned)
        if planned.any() and len(self.bands) < len(self.target):
            return self._passes(counted, self.criteria.model_copy(update={"confidence": 0.5}))
        if held is None:
            return True

        def fails(atoms: Floats, sample: Sample, confidence: float | None) -> bool:
            fit = fit_of(self.axis, replace(counted, sample=sample), self.resolved, criteria)
            return bool(hidden_misfit(fit, atoms, *as_recorded(self.axis, counted, self.resolved), confidence))

        if not planned.any():
            return not fails(held, counted.sample, None)
        drawn = np.random.default_rng(0).multinomial(round(planned.sum()), planned / planned.sum())
        # At their expected places, the planned rows add none of the scatter that the rows at hand bring.
        steady = Sample(counted.sample.counts, counted.sample.cautious_rows * self.counted / max(held.sum(), 1))
        return not (fails(held + planned, steady, 0.5) and fails(held + drawn, counted.sample, 0.5))

    def _with_added(self, added: Counts | Floats, per_pool: Counts | Floats) -> Counted:
        assert self.present
        old, groups = self.present.sample, self.present.groups_per_bin
        counts = old.counts + added
        sample = Sample(counts, max(float(counts.sum()), 1.0))
        if old.groups is not None:
            effective = float(counts.sum() ** 2 / max(old.counts.sum() ** 2 / old.draws + added.sum(), 1))
            squares = (old.groups**2).sum(axis=0) + added
            per_bin = bin_draws(np.count_nonzero(old.groups, axis=0) + added, counts, squares)
            pools = np.vstack([old.groups, per_pool[per_pool.any(axis=1)].astype(float)])
            sample = Sample(counts, max(effective, 1.0), pools, per_bin) if added.any() else old
        draws = replace(self.present.draws, doubt=None, refuted=False)  # no points settle those
        steps = self.present.steps if added.sum() < 0.5 else None  # planned points lie between them
        return Counted(sample, draws, None, None if groups is None else groups + added, steps=steps)

    @cached_property
    def draws_short(self) -> Floats:
        """For each bin, the draws that its band lacks before any row is planned."""
        assert self.present
        old, groups = self.in_bands(self.present.sample), self.present.groups_per_bin
        held = old.draws_per_bin if groups is None or len(groups) > len(self.bands) else groups
        short = np.maximum(power.draws_needed(self.criteria) - held, power.LEAST_DRAWS - old.draws_per_bin)
        return np.repeat(np.maximum(short, 0), self.band_sizes)

    @cached_property
    def _for_draws(self) -> Floats | int:
        """The rows with which each band has enough draws."""
        if self.present is None or not self.measured:
            return int(self.present is not None)
        old, short = self.in_bands(self.present.sample), self.draws_short[self.bands]
        if old.groups is None:
            return power.draws_needed(self.criteria)
        outweighing = np.ceil(np.sqrt(_OUTWEIGHS * (old.groups**2).sum(axis=0)))  # so no long group dominates
        return np.where(short > 0, np.maximum(old.counts + short, outweighing), 0)

    def floors(self, rows: int) -> Floats:
        """What each bin must hold in the end: its rows, the cases' needs, and its part of what its band lacks."""
        floors, gated = np.maximum(self.counts, self.reserved), self._for_draws + np.zeros(len(self.bands))
        if self.has_target:
            expected = (self.counted + rows) * np.add.reduceat(self.target, self.bands)
            gated = np.maximum(gated, power.share_floor(expected, self.criteria, self.axis.parameter.tier))
        if len(self.bands) == len(floors):
            return np.maximum(floors, gated)
        for bins, least in zip(np.split(np.arange(len(floors)), self.bands[1:]), gated, strict=True):
            if least > floors[bins].sum():
                added = best_counts(floors[bins], self.target[bins], least) - floors[bins]
                floors[bins] += np.diff(np.rint(np.cumsum(added)), prepend=0)  # in whole rows
        return floors

    @cached_property
    def need(self) -> int:
        """No fewer rows can give `met`."""
        least = self.least()
        return max(least - int(_TOLERANCE * least), past_gates([self], 0)) if least < BEYOND_REACH else least

    def least(self, start: int = 0) -> int:
        """The rows, from `start` up, at which the best possible fit gives `met`.

        Floors only rise with the rows, so those of a smaller number relax the problem for every larger one. Under
        fixed floors the best fit only improves with the rows, so it can be bisected.
        """
        rows, criteria = start, self.criteria
        if len(self.bands) == len(self.target):  # the floors then hold every share that is asked for
            criteria = criteria.model_copy(update={"min_share": 0})

        def fits(floors: Floats, rows: int) -> bool:
            if not (self.present and self.measured):
                return True
            added = best_counts(floors, self.target, self.counted + rows) - self.present.sample.counts
            return self._passes(self._with_added(added, np.tile(added / _POOLS, (_POOLS, 1))), criteria)

        for _ in range(_MOST_ROUNDS):
            gated = past_gates([self], rows)
            if (rows := first_that(partial(fits, self.floors(gated)), gated, max(self.counted, 100))) == gated:
                break
        return rows


def past_gates(demands: Iterable[Demand], rows: int) -> int:
    """Raise `rows` to what the gates ask for at that size, until they ask for no more."""
    listed = list(demands)
    for _ in range(_MOST_ROUNDS):
        asked = max((int(demand.floors(rows).sum()) - demand.counted for demand in listed), default=0)
        if asked <= rows or rows >= BEYOND_REACH:
            break
        rows = asked
    return rows


def with_reserves(demands: Mapping[str, Demand], further: int = 0) -> dict[str, Demand]:
    """A case gets its rows through a bin of the parameter that it is given by, so that bin reserves what it needs."""
    reserving = dict(demands)
    for case in demands.values():
        if (condition := case.subject.condition) and (given := reserving.get(condition.given)):
            at, reserved = condition.index, given.reserved + np.zeros(len(given.counts))
            reserved[at] = max(reserved[at], given.counts[at] + case.need + int(_KEPT * further * given.target[at]))
            reserving[condition.given] = replace(given, reserved=reserved)
    return reserving


def _divided(axis: Axis, *partitions: Partition) -> Partition:
    """The intervals that no edge of the bins or of these partitions runs through."""
    starts = np.flatnonzero(np.bincount(np.concatenate([partition.starts for partition in (axis.bins, *partitions)])))
    return Partition(axis.cuts[starts], starts)


def _smooth_mass(axis: Axis, target: ResolvedTarget) -> Floats:
    """The target per atom. Points that followed the chance in a reference would pass for copies of it."""
    widths = np.diff(axis.extent) + _TINY if axis.ordered else np.ones(axis.size)
    if target.mass is None:
        return np.asarray(widths / widths.sum())
    if not target.reference_rows:
        return target.mass
    is_shaped = _is_uneven(axis, target.mass * target.reference_rows, widths)
    parts = _divided(axis, axis.picture) if is_shaped else axis.bins
    return _scaled(widths, parts, parts.total(target.mass))


def _scaled(weights: Floats, partition: Partition, totals: Counts | Floats) -> Floats:
    """The weights per atom, brought to these totals per interval."""
    positive = weights + _TINY
    return np.asarray(positive / partition.total(positive)[partition.of_atom] * totals[partition.of_atom])


def _is_uneven(axis: Axis, rows: Counts | Floats, weights: Floats) -> bool:
    """Whether the rows per atom lie otherwise within the bins than the weights, by more than chance."""
    if not axis.ordered:
        return False
    parts = _divided(axis, axis.picture)
    expected = parts.total(_scaled(weights, axis.bins, axis.bins.total(rows)))
    return bool(((parts.total(rows) - expected) ** 2 / np.maximum(expected, 1)).sum() > 2 * len(parts))


def best_counts(floors: Floats, target: Floats, total: float) -> Floats:
    """max(floor, λ × target) for each bin, with the λ at which they sum to `total`. This minimises both KL and χ²."""
    order = np.argsort(floors / target, kind="stable")
    left_at_floor = floors.sum() - np.cumsum(floors[order])
    scale = float(((total - left_at_floor) / np.cumsum(target[order])).min())
    return np.maximum(floors, scale * target)


def first_that(passes: Callable[[int], bool], start: int, guess: int, tolerance: float = _TOLERANCE) -> int:
    """About the least number from `start` up that passes, or else one that is beyond reach."""
    if start >= BEYOND_REACH or passes(start):
        return start
    failing, number = start, max(4 * start, guess)
    while not passes(number):
        if number >= BEYOND_REACH:
            return number
        failing, number = number, 4 * number
    return bisect(passes, failing, number, tolerance)


def bisect(passes: Callable[[int], bool], failing: int, passing: int, tolerance: float) -> int:
    """A number that passes, within this share of one that fails."""
    while passing - failing > max(1, tolerance * passing):
        middle = (failing + passing) // 2
        failing, passing = (failing, middle) if passes(middle) else (middle, passing)
    return passing
