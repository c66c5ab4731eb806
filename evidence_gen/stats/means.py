"""One-sided confidence bounds on a mean or a rate over flights (docs/performance.md)."""

from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Floats

WORST = 10  # an upper bound allows for unseen flights whose errors are so many times the mean


@dataclass(frozen=True)
class Means:
    """Some means, each with its standard error, its rows and Kish's number of its flights.

    Bad flights are rare, and a sample may hold too few of them. So a `wary` bound is the wider one that a pass needs.
    """

    mean: Floats
    error: Floats
    rows: Floats
    draws: Floats
    are_shares: bool  # all values lie from 0 to 1, and no other value could
    are_positive: bool

    @np.errstate(all="ignore")
    def bound(self, side: int, risk: float, wary: bool) -> Floats:
        """`side` is 1 for the upper bound and −1 for the lower. `risk` is the chance that the truth lies beyond."""
        from scipy import special

        if self.are_shares:
            rate = self.mean if side > 0 else 1 - self.mean
            upper = self._upper_rate(np.clip(rate, 0, 1), risk, wary)
            return upper if side > 0 else 1 - upper
        unseen = 1 - risk ** (1 / self.draws)  # the share of flights that so many draws may miss
        if wary:  # a quarter of the risk keeps false passes within all of it, in benchmarks/performance.py
            risk /= 4
        error = self.error * self._student_over_normal(risk)
        bound: Floats = self.mean - side * special.ndtri(risk) * error
        if not self.are_positive:
            return bound
        if wary and side > 0:  # a gamma distribution allows for the skew of errors
            freedom = np.fmin(2 * (self.mean / error) ** 2, 1e12)
            bound = self.mean * np.fmax((freedom + 2) / special.chdtri(freedom, 1 - risk), 1 + (WORST - 1) * unseen)
        elif wary:  # an unseen flight may score 0
            bound = np.minimum(bound, self.mean * (1 - unseen))
        return np.maximum(bound, 0)

    def _upper_rate(self, rate: Floats, risk: float, wary: bool) -> Floats:
        """Korn and Graubard's: Clopper and Pearson's bound at the effective size."""
        from scipy import special

        size = np.minimum(rate * (1 - rate) / self.error**2, self.rows)
        size = np.where(self.error > 0, size, self.draws)
        if wary:
            size = np.minimum(size, self.draws)
        else:
            size = np.fmax(size / self._student_over_normal(risk) ** 2, np.minimum(size, self.draws))
        return np.where(rate < 1, special.betaincinv(rate * size + 1, (1 - rate) * size, 1 - risk), 1.0)

    def _student_over_normal(self, risk: float) -> Floats:
        from scipy import special

        return np.asarray(special.stdtrit(self.draws - 1, risk) / special.ndtri(risk))
