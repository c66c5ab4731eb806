"""How often the 95% intervals for KL and V hold the true value, for simulated trajectories.

    python benchmarks/interval_coverage.py [REPEATS]

Each trajectory is a stationary Gaussian AR(1) process, turned into values on [0, 1] with a known density. The true
measures therefore follow from the density alone, and are computed here with SciPy.
"""

import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import signal, special, stats

from evidence_gen.scan.placement import BUCKETS
from evidence_gen.stats.jackknife import uncertainty
from evidence_gen.values.identity import combine

ROWS = 100  # of a trajectory, on average
CORRELATION = 0.98  # between its neighbouring rows


@dataclass(frozen=True)
class Scenario:
    name: str
    groups: int = 300
    v: float = 0.2
    bins: int = 20
    spread: float = 0.0  # the standard deviation of the logarithm of a trajectory's length
    reference: int = 0  # trajectories behind an empirical target; 0 for a declared one


SCENARIOS = (
    Scenario("V = 0.2, 1,000 groups", groups=1000),
    Scenario("V = 0.2, 300 groups"),
    Scenario("V = 0.2, 100 groups", groups=100),
    Scenario("V = 0.2, 300 groups, 100 bins", bins=100),
    Scenario("V = 0.4, 300 groups", v=0.4),
    Scenario("V = 0.1, 300 groups", v=0.1),
    Scenario("V = 0.05, 300 groups", v=0.05),
    Scenario("V = 0, 300 groups", v=0),
    Scenario("V = 0.2, 30 groups", groups=30),
    Scenario("V = 0.2, 12 groups", groups=12),
    Scenario("V = 0.2, 300 groups, lengths spread by e¹", spread=1),
    Scenario("V = 0.2, 300 groups, lengths spread by e²", spread=2),
    Scenario("V = 0.2, 300 groups, reference of 3,000", reference=3000),
    Scenario("V = 0.2, 300 groups, reference of 300", reference=300),
    Scenario("V = 0.2, 300 groups, reference of 100", reference=100),
)


def true_shares(scenario: Scenario) -> NDArray[np.float64]:
    """A ramp whose V against the uniform target is the scenario's."""
    ramp = np.linspace(-1, 1, scenario.bins)
    return np.asarray((1 + scenario.v * ramp / ramp.std()) / scenario.bins)


def simulate(random: np.random.Generator, shares: NDArray[np.float64], groups: int, spread: float) -> NDArray[np.int64]:
    """Rows per bucket and bin, with the groups hashed as the scan hashes them."""
    lengths = np.ceil(ROWS * random.lognormal(-(spread**2) / 2, spread, groups)).astype(np.int64)
    group = np.repeat(np.arange(groups), lengths)
    starts = np.cumsum(lengths) - lengths
    walk = signal.lfilter([np.sqrt(1 - CORRELATION**2)], [1, -CORRELATION], random.standard_normal(len(group)))
    # Each trajectory forgets the one before it, and starts from a draw of its own.
    walk += (random.standard_normal(groups) - walk[starts])[group] * CORRELATION ** (
        np.arange(len(group)) - starts[group]
    )
    bins = np.searchsorted(special.ndtri(np.cumsum(shares)[:-1]), walk)
    names = random.integers(0, 2**62, groups).astype(np.uint64)
    buckets = (combine([names])[1] % np.uint64(BUCKETS)).astype(np.int64)
    return np.bincount(buckets[group] * len(shares) + bins, minlength=BUCKETS * len(shares))


def coverage(scenario: Scenario, repeats: int) -> tuple[float, float, float]:
    """The shares of the intervals for KL and for V that hold the truth, and the share of runs that give both."""
    random = np.random.default_rng(0)
    shares, uniform = true_shares(scenario), np.full(scenario.bins, 1 / scenario.bins)
    kl, v = [], []
    for _ in range(repeats):
        target = uniform
        if scenario.reference:
            counts = simulate(random, uniform, scenario.reference, 0).reshape(BUCKETS, -1).sum(axis=0)
            target = counts / counts.sum()
        found = uncertainty(simulate(random, shares, scenario.groups, scenario.spread), target)
        kl += [found.kl[0] <= stats.entropy(uniform, shares) <= found.kl[1]] if found.kl else []
        v += [found.v[0] <= scenario.v <= found.v[1]] if found.v else []
    return float(np.mean(kl)), float(np.mean(v)), len(kl) / repeats


def main(repeats: int) -> None:
    print("| Scenario | KL | V | Both given |\n|---|---|---|---|")
    for scenario in SCENARIOS:
        print("| {} | {:.1%} | {:.1%} | {:.0%} |".format(scenario.name, *coverage(scenario, repeats)), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
