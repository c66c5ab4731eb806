"""How often the discriminator is wrong, on simulated vectors. docs/method.md has the table.

Usage: python benchmarks/discriminator.py [RUNS] [PART_OF_A_NAME]

The vectors go through the product's own sampler, classifiers and rules, without files. Every run is seeded.
"""

import sys
import time
import zlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from evidence_gen.checks.high_dimensional import judge
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.copies.identity import combine
from evidence_gen.project.model import Criteria
from evidence_gen.project.model.criteria import HighDimensional
from evidence_gen.scan.features.discrimination import discriminate
from evidence_gen.scan.features.sample import FeatureRows, FeatureSampler

SETTINGS = HighDimensional(features="embedding")
BETWEEN_FLIGHTS = 0.8  # of the variance


@dataclass(frozen=True)
class Scenario:
    """Normal vectors. A shift, a narrowing and a cut are such that the best classifier is exactly at the limit."""

    change: str
    draws: int
    flights: bool = False  # of unequal length, 2 rows on average
    length: int = 12
    runs: int = 100

    def __str__(self):
        return f"{self.change} | {self.draws:,} {'flights' if self.flights else 'rows'} | {self.length}"


def narrowing(length):
    """The factor on a standard normal vector that the best classifier sees with the limit's accuracy."""

    def accuracy(factor):
        edge = 2 * length * np.log(factor) / (1 - factor**-2)
        return (stats.chi2.cdf(edge / factor**2, length) + stats.chi2.sf(edge, length)) / 2

    return optimize.brentq(lambda factor: accuracy(factor) - SETTINGS.max_accuracy, 0.1, 0.9999)


def table(scenario, random):
    sizes = random.geometric(0.5, scenario.draws) if scenario.flights else np.ones(scenario.draws, int)
    draws = np.repeat(np.arange(scenario.draws), sizes)
    vectors = random.normal(size=(scenario.draws, scenario.length))[draws]
    if scenario.flights:
        vectors = BETWEEN_FLIGHTS**0.5 * vectors + (1 - BETWEEN_FLIGHTS) ** 0.5 * random.normal(size=vectors.shape)
    return vectors, draws


def tables(scenario, random):
    (own, draws), (reference, reference_draws) = table(scenario, random), table(scenario, random)
    direction = stats.uniform_direction.rvs(scenario.length, random_state=random)
    if scenario.change == "shifted":
        own += 2 * special.ndtri(SETTINGS.max_accuracy) * direction
    elif scenario.change == "narrowed":
        own *= narrowing(scenario.length)
    elif scenario.change == "narrowed in one number":
        own[:, -1] *= narrowing(1)
    elif scenario.change == "cut":
        kept = own @ direction < special.ndtri(2 - 2 * SETTINGS.max_accuracy)
        own, draws = own[kept], draws[kept]
    elif scenario.change == "condition missing":
        reference[(random.random(scenario.draws) < SETTINGS.max_uncovered)[reference_draws]] += 8 * direction
    elif scenario.change == "ring":  # with the mean and the variance of the normal numbers that it replaces
        own[:, :2] *= 2**0.5 / np.linalg.norm(own[:, :2], axis=1, keepdims=True)
        return (own, draws), (reference, reference_draws)
    scales = np.arange(1, scenario.length + 1) ** -0.25
    if scenario.change == "shifted in a minor component":
        own[:, -1] += 2 * special.ndtri(SETTINGS.max_accuracy)
        scales[-1] = 0.001
    return (own * scales, draws), (reference * scales, reference_draws)


def sampled(vectors, draws, flights):
    sampler = FeatureSampler()
    groups = combine([draws.astype(np.uint64)]) if flights else None
    sampler.add_block(FeatureRows.of(vectors.astype(np.float32), [], None, groups, None), 0, "")
    return sampler.sample()


def status(scenario, run):
    random = np.random.default_rng([zlib.crc32(str(scenario).encode()), run])
    samples = [sampled(*each, scenario.flights) for each in tables(scenario, random)]
    draws = Draws(scenario.draws, samples[0].rows, scenario.draws if scenario.flights else None)
    found = discriminate(samples[0], samples[1], SETTINGS.max_accuracy)
    return judge(found, (draws, draws), SETTINGS, Criteria(), None).status


def rates(scenario, runs):
    counted = Counter(status(scenario, run) for run in range(runs))
    return {name: counted[name] / runs for name in ("met", "inconclusive", "not-met")}


SCENARIOS = [
    Scenario("equal", 100, flights=True),
    Scenario("equal", 500),
    Scenario("equal", 1000, flights=True, runs=400),
    Scenario("equal", 1000, length=64),
    *(Scenario(change, 500) for change in ("shifted", "shifted in a minor component", "cut", "condition missing")),
    Scenario("cut", 500, flights=True),
    *(Scenario(change, 500, runs=400) for change in ("narrowed", "narrowed in one number")),
    Scenario("ring", 1000, flights=True, length=32, runs=400),
]

if __name__ == "__main__":
    print("| The set | Draws on each side | Numbers | Runs | `met` | `inconclusive` | `not-met` |\n" + "|---" * 7 + "|")
    for scenario in SCENARIOS:
        if len(sys.argv) < 3 or sys.argv[2] in str(scenario):
            runs = int(sys.argv[1]) if len(sys.argv) > 1 else scenario.runs
            shares = " | ".join(f"{rate:.1%}" for rate in rates(scenario, runs).values())
            print(f"| {scenario} | {runs} | {shares} |", flush=True)
    print(f"{time.process_time():.0f} processor seconds", file=sys.stderr)
