"""What one parameter asks of the added rows, and the fewest that could satisfy it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness.counted import from_counts
from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.odd.axis import Axis
from evidence_gen.odd.domain import Domain
from evidence_gen.planning.allocation import best_counts
from evidence_gen.stats import measures, power

BEYOND_REACH = 10**15  # rows; counts are no longer exact as floats much past this
_MOST_ROUNDS = 200
_ROUNDING = 1 + 1e-9  # keeps a bound true whichever way the last digit falls


@dataclass(frozen=True)
class Demand:
    """A parameter's bins as they stand. In the methods, `rows` is how many are added."""

    domain: Domain
    axis: Axis
    resolved: ResolvedTarget
    target: Floats
    counts: Floats
    known: bool  # False where an import has no counts: the points then follow the target, and nothing is promised

    @property
    def measured(self) -> bool:
        return self.known and self.axis.parameter.kind != "constant"

    @property
    def limits(self) -> tuple[float, float]:
        return measures.band_limits(self.domain.criteria.band(self.axis.parameter.tier))

    @property
    def counted(self) -> int:
        return int(self.counts.sum())

    def plus(self, added: Counts | Floats) -> "Demand":
        return replace(self, counts=self.counts + added)

    def met(self) -> bool:
        """The assessment's own verdict."""
        return not self.known or from_counts(self.axis, self.counts, self.resolved, self.domain).status == "met"

    def floors(self, rows: int) -> Floats:
        """What each bin must hold in the end: the gate, and no less than it holds now."""
        if not self.measured:
            return np.maximum(self.counts, int(self.known))
        return np.maximum(self.counts, power.gate((self.counted + rows) * self.target, self.domain.criteria))

    def best_fit(self, floors: Floats, rows: int) -> tuple[float, float]:
        """The least KL and V that any rows could give, were rows divisible."""
        filled = best_counts(floors, self.target, self.counted + rows)
        return measures.kl_divergence(filled, self.target), measures.cramers_v(filled, self.target)

    def slack(self, rows: int) -> float:
        """How much V may be given up to other parameters."""
        best = self.best_fit(self.floors(rows), rows)[1] if self.measured else 0.0
        return math.sqrt(max(self.limits[1] ** 2 - best**2, 0))

    def least(self, start: int = 0) -> int:
        """No number of rows from `start` up to this one, which is left out, gives `met`.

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
        floors, (kl_limit, v_limit) = self.floors(start), self.limits

        def fits(rows: int) -> bool:
            kl, v = self.best_fit(floors, rows)
            return kl < kl_limit * _ROUNDING and v < v_limit * _ROUNDING

        if fits(start):
            return start
        flooded = min(float((floors / self.target).max()) - self.counted, BEYOND_REACH)
        return bisect(fits, start, max(math.ceil(flooded), start + 1))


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
