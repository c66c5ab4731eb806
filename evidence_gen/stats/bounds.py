"""Confidence bounds on V and KL for the process behind a sample, from its independent draws (method, "The verdict")."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.stats import measures
from evidence_gen.stats.power import LEAST_DRAWS

FEWEST_GROUPS = 5  # for their scatter to say anything


def student(probability: float, freedom: float) -> float:
    """A quantile of Student's t (Abramowitz and Stegun, 26.7.5). Importing SciPy's would add a third to a short run."""
    z = NormalDist().inv_cdf(probability)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def joint_draws(sets: Sequence[tuple[float, float]]) -> float:
    """Kish's number of several sets together, from each one's rows and draws."""
    return sum(rows for rows, _ in sets) ** 2 / (sum(rows**2 / draws for rows, draws in sets if draws) or 1)


def kish(sizes: Floats) -> Floats:
    """The number of equal parts that weigh as much as these, along the first axis."""
    return np.asarray(sizes.sum(axis=0) ** 2 / np.maximum((sizes**2).sum(axis=0), 1e-300))


def bin_draws(groups: Floats | Counts, rows: Floats | Counts, squares: Floats | Counts) -> Floats:
    """Each bin's groups, but at most twice Kish's number: one long group with stray rows beside it counts as two."""
    return np.asarray(np.minimum(groups, np.floor(2 * rows**2 / np.maximum(squares, 1e-300) + 1e-9)))


def _gram(rows: Floats) -> Floats:
    """The rows' products with each other. The last digits of BLAS follow its threads, unless it adds whole numbers."""
    steps = np.maximum(np.sqrt((rows**2).sum(axis=1, keepdims=True)), 1e-150) / 2**26  # so no sum passes 2⁵³
    whole = np.rint(rows / steps)
    return np.asarray(whole @ whole.T * steps * steps.T)


@dataclass(frozen=True)
class Noise:
    """The covariance Σ of a sample's scaled shares, as far as the bounds need it."""

    trace: float = 0.0  # what chance adds to the measure
    null_spread: float = 0.0  # the measure's standard deviation under a perfect fit, √(2 tr Σ²)
    along: float = 0.0  # dᵀΣd, for the observed departure d
    largest: float = 0.0  # eigenvalue
    unseen: float = 0.0  # the variance that draws of a kind not yet seen would add, per unit of V that they add

    def __add__(self, other: "Noise") -> "Noise":
        """Of two independent samples. Exact for `trace` and `along`, and on the safe side for the rest."""
        return Noise(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def after(self, growth: float) -> "Noise":
        """With this many times the draws."""
        return Noise(*(value / growth for value in vars(self).values()))


@dataclass(frozen=True)
class Sample:
    """Rows per bin, and how they scatter."""

    counts: Floats
    draws: float
    groups: Floats | None = None  # group or pool × bin, none of them empty; without, the rows scatter as `draws` rows
    known_draws_per_bin: Floats | None = None  # which pools would understate

    def joined(self, starts: Counts) -> "Sample":
        """On wider bins. Each begins at one of these bins, which rise strictly from 0."""
        groups = None if self.groups is None else np.add.reduceat(self.groups, starts, axis=1)
        return Sample(np.add.reduceat(self.counts, starts), self.draws, groups)

    @classmethod
    def together(cls, parts: Sequence["Sample"]) -> "Sample":
        """Of several sets that share no group."""
        tables = [part.groups for part in parts if part.groups is not None]
        groups = np.vstack(tables) if tables and len(tables) == sum(part.counts.any() for part in parts) else None
        draws = max(joint_draws([(float(part.counts.sum()), part.draws) for part in parts]), 1)
        counts, per_bin = np.sum([(part.counts, part.draws_per_bin) for part in parts], axis=0)
        return cls(counts, draws, groups, per_bin)

    @cached_property
    def shares(self) -> Floats:
        return self.counts / max(float(self.counts.sum()), 1.0)

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's, since the estimated scatter rests mostly on the largest groups. 0 for no bounds."""
        if self.groups is None:
            return math.inf if self.draws >= FEWEST_GROUPS else 0.0
        sizes = self.groups.sum(axis=1)
        return max(float(kish(sizes**2)) - 1, 3.0) if kish(sizes) >= FEWEST_GROUPS - 1e-9 else 0.0

    def _residuals(self) -> Floats:
        """The jackknife's, from leaving out one group at a time, scaled so that eᵀe estimates the covariance."""
        assert self.groups is not None
        rest = self.counts - self.groups
        shares = rest / np.maximum(rest.sum(axis=1, keepdims=True), 1)
        return np.asarray((shares - shares.mean(axis=0)) * math.sqrt(1 - 1 / len(shares)))

    def noise(self, scale: Floats, departure: Floats) -> Noise:
        """Of the shares times `scale`."""
        unseen = float(scale.max()) / self.draws
        if self.groups is None:
            # The multinomial covariance is diag(a) − uuᵀ.
            u, size = self.shares * scale, max(self.draws - 1, 1)
            a = u * scale
            squares = (a * a).sum() - 2 * (a * u * u).sum() + (u * u).sum() ** 2
            along = (a * departure**2).sum() - (u * departure).sum() ** 2
            one_row = Noise(
                float((a - u * u).sum()), math.sqrt(2 * max(squares, 0)), max(float(along), 0), float(a.max())
            )
            return replace(one_row.after(size), unseen=unseen)
        scaled = self._residuals() * scale
        gram = _gram(scaled if len(scaled) < len(scale) else scaled.T)  # both have the same eigenvalues
        squares = (gram**2).sum() - ((scaled**2).sum(axis=1) ** 2).sum()
        along = float(((scaled * departure).sum(axis=1) ** 2).sum())
        largest = float(np.linalg.eigvalsh(gram)[-1])
        return Noise(float(np.trace(gram)), math.sqrt(2 * max(squares, 0)), along, largest, unseen)

    @cached_property
    def _design_effects(self) -> Floats:
        """For each bin that is neither empty nor full, its share's variance over that from independent rows."""
        varied = (self.shares > 0) & (self.shares < 1)
        if self.groups is None or not varied.any():
            return np.array([self.counts.sum() / self.draws])
        binomial = (self.shares * (1 - self.shares))[varied] / self.counts.sum()
        return np.asarray((self._residuals() ** 2).sum(axis=0)[varied] / binomial)

    @property
    def effective_rows(self) -> float:
        """The independent rows that would be as informative: Rao and Scott's, by the mean design effect."""
        return float(self.counts.sum()) / max(float(self._design_effects.mean()), 1.0)

    @property
    def cautious_rows(self) -> float:
        """The same by the worst bin, and no fewer than the draws."""
        return max(float(self.counts.sum()) / max(float(self._design_effects.max()), 1.0), self.draws)

    @cached_property
    def draws_per_bin(self) -> Floats:
        if self.groups is None:
            return self.counts
        if self.known_draws_per_bin is not None:
            return self.known_draws_per_bin
        return bin_draws(np.count_nonzero(self.groups, axis=0), self.counts, (self.groups**2).sum(axis=0))


@dataclass(frozen=True)
class Estimate:
    """Of a measure that grows as the square of the departure from the target: V², or KL."""

    observed: float
    own: Noise
    reference: Noise = Noise()
    freedom: float = math.inf

    @cached_property
    def noise(self) -> Noise:
        return self.own + self.reference

    @property
    def value(self) -> float:
        """Without what chance adds, and so at times below 0."""
        return self.observed - self.noise.trace

    @property
    def spread(self) -> float:
        """The standard deviation of `value`."""
        null = self.noise.null_spread**2
        return math.sqrt(null + max(4 * self.noise.along - 2 * null, 0))

    def _spread_at(self, truth: float) -> float:
        """The most that the standard deviation would be if this were the true value, in whichever direction."""
        missing = max(math.sqrt(truth) - math.sqrt(max(self.value, 0)), 0)
        largest = self.noise.largest + self.noise.unseen * missing / 4  # a quarter gives the rule of three
        # With two or three bins nothing else is on the safe side, and the error rate would sit right at its limit.
        return max(1.2 * self.spread, math.sqrt(self.noise.null_spread**2 + 4 * truth * largest))

    def is_below(self, limit: float, confidence: float) -> bool:
        return self.value + student(confidence, self.freedom) * self._spread_at(limit) < limit

    def upper(self, confidence: float) -> float:
        """The largest value that `is_below` does not rule out, found by descending to it."""
        quantile = student(confidence, self.freedom)
        bound = (abs(self.value) + quantile * self._spread_at(1.0) + 1) ** 4
        for _ in range(200):
            above, bound = bound, max(self.value + quantile * self._spread_at(bound), 0.0)
            if bound >= above * (1 - 1e-9):
                break
        return bound

    def lower(self, confidence: float) -> float:
        """The least value from which chance could lift the estimate this high.

        Along the observed departure the noise is normal in V, not in V², and that is allowed for exactly.
        """
        quantile = student(confidence, self.freedom)
        along = self.noise.along / self.observed if self.observed else 0.0
        across = max(self.noise.null_spread**2 - 2 * along**2, 0)
        # Solves  truth + quantile × √(across + 4 × truth × along) = reach.
        reach, slope = self.value - (quantile**2 - 1) * along, 2 * quantile**2 * along
        if reach <= quantile * math.sqrt(across):
            return 0.0
        return min(reach + slope - math.sqrt(slope**2 + 2 * slope * reach + quantile**2 * across), self.value)

    def is_above(self, limit: float, confidence: float) -> bool:
        """Above the limit with this confidence, and above 0 at a tenth of its error rate.

        With few draws the limit is slight beside chance, so the first alone would fail perfect data too often.
        """
        return self.lower(confidence) > limit and self.lower(1 - (1 - confidence) / 10) > 0

    def interval(self, confidence: float) -> tuple[float, float]:
        each_side = (1 + confidence) / 2
        return self.lower(each_side), self.upper(each_side)

    def after(self, value: float, growth: float, reference_growth: float) -> "Estimate":
        """What would be estimated from more draws, if it came out at this value."""
        own, reference = self.own.after(growth), self.reference.after(reference_growth)
        observed = value + own.trace + reference.trace
        kept = min(observed / self.observed, 1.0) if self.observed else 1.0  # of the departure's squared length
        own, reference = (replace(noise, along=noise.along * kept) for noise in (own, reference))
        return Estimate(observed, own, reference, max(self.freedom, min(self.freedom * growth, 60)))


@dataclass(frozen=True)
class Comparison:
    """A sample against target shares, which may themselves be a reference sample's."""

    sample: Sample
    target: Floats
    reference: Sample | None = None

    def _estimate(self, observed: float, departure: Floats, scale: Floats, reference_scale: Floats) -> Estimate | None:
        freedom = min(each.freedom for each in (self.sample, self.reference) if each)
        if not freedom or observed > 1e30:
            return None
        reference = self.reference.noise(reference_scale, departure) if self.reference else Noise()
        return Estimate(observed, self.sample.noise(scale, departure), reference, freedom)

    @cached_property
    def v_squared(self) -> Estimate | None:
        """None with too few draws for any bound."""
        shares, target = self.sample.shares, self.target
        scale = 1 / np.sqrt(np.maximum(target, 1e-30))
        departure = (shares - target) * scale
        return self._estimate(float((departure**2).sum()), departure, scale, scale * (shares + target) / (2 * target))

    @cached_property
    def kl(self) -> Estimate | None:
        """Through the quadratic with the same gradient. None too if a bin rests on few draws: KL then turns on luck."""
        shares, target = self.sample.shares, self.target
        if self.sample.draws_per_bin.min() < LEAST_DRAWS or target.min() < 1e-30:
            return None
        root = np.sqrt(target / 2)
        departure = (shares - target) / (2 * root)
        observed = measures.kl_divergence(self.sample.counts, target)
        return self._estimate(observed, departure, root / shares, root / np.sqrt(shares * target))

    def size(self, ordered: bool) -> float:
        """The independent rows that a single bin's count may be taken for.

        A category may be absent just because the few groups that hold it were not drawn, so only the draws count there.
        """
        samples = [each for each in (self.sample, self.reference) if each]
        return 1 / sum(1 / (each.cautious_rows if ordered else each.draws) for each in samples)


def beyond_chance(found: Floats, expected: Floats, level: float) -> Flags:
    """Whether so few would come up at most this often, by Zubkov and Serov's bound on the Poisson tail."""
    at_most = found + 1
    with np.errstate(divide="ignore"):
        deviance = 2 * (expected - at_most + at_most * np.log(at_most / expected))
    by_bound = (at_most < expected) & (deviance > NormalDist().inv_cdf(level) ** 2)
    return np.asarray(np.where(found == 0, expected > -math.log(level), by_bound))
