"""One-sided confidence bounds on a mean or a rate over flights (method, "The model")."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from evidence_gen.common.arrays import Floats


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
        if self.are_shares:
            rate = self.mean if side > 0 else 1 - self.mean
            upper = self._upper_rate(np.clip(rate, 0, 1), risk, wary)
            return upper if side > 0 else 1 - upper
        risk = risk / 2 if wary else risk
        error = self.error * self._student_over_normal(risk)
        if wary and side > 0 and self.are_positive:  # a gamma distribution allows for the skew of errors
            freedom = np.minimum(2 * (self.mean / error) ** 2, 1e12)
            return np.where(error == 0, self.mean, self.mean * (freedom + 2) / special.chdtri(freedom, 1 - risk))
        bound: Floats = self.mean - side * special.ndtri(risk) * error
        return np.maximum(bound, 0) if self.are_positive else bound

    def _upper_rate(self, rate: Floats, risk: float, wary: bool) -> Floats:
        """Korn and Graubard's: Clopper and Pearson's bound at the effective size."""
        size = np.minimum(rate * (1 - rate) / self.error**2, self.rows)
        size = np.where(self.error > 0, size, self.draws)
        if wary:
            size = np.minimum(size, self.draws)
        else:
            size = np.fmax(size / self._student_over_normal(risk) ** 2, np.minimum(size, self.draws))
        return np.where(rate < 1, special.betaincinv(rate * size + 1, (1 - rate) * size, 1 - risk), 1.0)

    def _student_over_normal(self, risk: float) -> Floats:
        return np.asarray(special.stdtrit(self.draws - 1, risk) / special.ndtri(risk))
