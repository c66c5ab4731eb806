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
from evidence_gen.project.model import Criteria, HighDimensional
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
    elif scenario.change == "cut":
        kept = own @ direction < special.ndtri(2 - 2 * SETTINGS.max_accuracy)
        own, draws = own[kept], draws[kept]
    elif scenario.change == "condition missing":
        reference[(random.random(scenario.draws) < SETTINGS.max_uncovered)[reference_draws]] += 8 * direction
    scales = np.arange(1, scenario.length + 1) ** -0.25
    if scenario.change == "shifted in a minor component":
        own[:, -1] += 2 * special.ndtri(SETTINGS.max_accuracy)
        scales[-1] = 0.001
    return (own * scales, draws), (reference * scales, reference_draws)


def sampled(vectors, draws, flights):
    sampler = FeatureSampler()
    groups = combine([draws.astype(np.uint64)]) if flights else None
    sampler.add_block(FeatureRows.of(vectors.astype(np.float32), None, groups, None), 0, "")
    return sampler.sample()


def status(scenario, run):
    random = np.random.default_rng([zlib.crc32(str(scenario).encode()), run])
    samples = [sampled(*each, scenario.flights) for each in tables(scenario, random)]
    draws = Draws(scenario.draws)
    found = discriminate(samples[0], samples[1], SETTINGS.max_accuracy)
    return judge(found, (draws, draws), SETTINGS, Criteria(), "the reference").status


def rates(scenario, runs):
    counted = Counter(status(scenario, run) for run in range(runs))
    return {name: counted[name] / runs for name in ("met", "inconclusive", "not-met")}


SCENARIOS = [
    Scenario("equal", 100),
    Scenario("equal", 100, flights=True),
    *(Scenario(change, 500) for change in ("equal", "shifted", "narrowed", "cut", "condition missing")),
    Scenario("shifted in a minor component", 500),
    Scenario("cut", 500, flights=True),
    Scenario("equal", 1000, flights=True),
    Scenario("equal", 1000, length=64),
]

if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    print("| The set | Draws on each side | Numbers | `met` | `inconclusive` | `not-met` |\n|---|---|---|---|---|---|")
    for scenario in SCENARIOS:
        if len(sys.argv) < 3 or sys.argv[2] in str(scenario):
            print(
                f"| {scenario} | {' | '.join(f'{rate:.1%}' for rate in rates(scenario, runs).values())} |", flush=True
            )
    print(f"{time.process_time():.0f} processor seconds", file=sys.stderr)
