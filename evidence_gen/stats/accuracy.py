"""What the discriminator counts, and the confidence bounds that follow (method, "The discriminator")."""

import math
from dataclasses import dataclass
from typing import Literal

SPLITS = 3  # into training and held-out draws. They share their rows, so the bounds are those of a single one


@dataclass(frozen=True)
class Hits:
    """One sample's held-out rows in all splits, and those told correctly. The last three are sums over its draws."""

    rows: int
    right: int
    rows_squared: int
    rows_by_right: int
    right_squared: int

    @property
    def share(self) -> float:
        return self.right / self.rows

    @property
    def draws(self) -> float:
        """Kish's number, in one split."""
        return self.rows**2 / self.rows_squared / SPLITS

    @property
    def variance(self) -> float:
        """Of the share, from how the draws scatter. A classifier that always answers alike earns no narrow bounds."""
        scatter = self.right_squared - 2 * self.share * self.rows_by_right + self.share**2 * self.rows_squared
        between = SPLITS * scatter / self.rows**2 * self.draws / max(self.draws - 1, 1e-9)
        return max(between, SPLITS * 0.25 / self.rows, 1 / self.draws**2)


@dataclass(frozen=True)
class Control:
    """The same classifier, trained to tell altered rows from plain ones."""

    altered: int
    altered_right: int
    plain: int
    plain_right: int

    @property
    def accuracy(self) -> float:
        return (self.altered_right / max(self.altered, 1) + self.plain_right / self.plain) / 2


@dataclass(frozen=True)
class Trial:
    classifier: str  # linear or boosted; version 0.2.0 had four others
    dataset: Hits
    reference: Hits
    control: Control

    @property
    def accuracy(self) -> float:
        """Balanced: guessing gives a half, whatever the samples' sizes."""
        return (self.dataset.share + self.reference.share) / 2

    def interval(self, confidence: float) -> tuple[float, float]:
        """Each end holds with this confidence. Doing worse than guessing is luck, and lowers no upper end."""
        from scipy.special import stdtrit

        freedom = max(min(self.dataset.draws, self.reference.draws) - 1, 1)
        deviation = math.sqrt(self.dataset.variance + self.reference.variance) / 2
        margin = float(stdtrit(freedom, confidence)) * deviation
        return max(self.accuracy - margin, 0.0), min(max(self.accuracy, 0.5) + margin, 1.0)


@dataclass(frozen=True)
class Coverage:
    """Of one row from each draw of the reference, those with no near neighbour in the set."""

    draws: int
    uncovered: int
    neighbours: int  # so many nearest draws are all the reference's
    by_chance: int  # the most, when the draws were divided between the two sides at random

    @property
    def share(self) -> float:
        return self.uncovered / self.draws

    def interval(self, confidence: float) -> tuple[float, float]:
        """Clopper and Pearson's, less what chance gives, and allowing for a gap too small to show."""
        from scipy.special import betaincinv

        least, most = self.uncovered - self.by_chance, max(self.uncovered, self.neighbours)
        low = betaincinv(least, self.draws - least + 1, 1 - confidence) if least > 0 else 0
        high = betaincinv(most + 1, self.draws - most, confidence) if most < self.draws else 1
        return float(low), float(high)


@dataclass(frozen=True)
class Pairs:
    """Pairs of draws that are equal, close or each other's nearest."""

    kind: Literal["equal", "close", "nearest"]
    between: int  # with one draw from each sample
    within: int
    draws: tuple[int, int]  # of each sample

    @property
    def p_value(self) -> float:
        """Of so many pairs between the samples, were both drawn separately from one distribution."""
        from scipy.special import bdtrc

        total = sum(self.draws)
        chance = 2 * math.prod(self.draws) / (total * (total - 1))
        return float(bdtrc(self.between - 1, self.between + self.within, chance)) if self.between else 1.0
