"""How often `dependence` and `similarity` are wrong, on simulated data. docs/method.md has the table.

Usage: python benchmarks/pairs.py [RUNS]

Three uniform parameters, of which the first two are correlated on a normal scale. Every run is seeded.
"""

import sys
from types import SimpleNamespace

import numpy as np
from scipy.special import ndtr
from verdicts import measure

from evidence_gen.checks.dependence import Claims, dependence
from evidence_gen.checks.shared.draws import find_draws
from evidence_gen.checks.shared.pair_tables import PairTables
from evidence_gen.checks.similarity import similarity
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.scan.tally import Counter

ODD = {name: {"range": [0, 1], "bins": 10} for name in "xyz"}
PROJECT = Project.model_validate({"odd": ODD, "datasets": {"training": {}, "test": {}}})
COUNTER = Counter(Domain.of(PROJECT))
SAMPLED = SimpleNamespace(planned_rows=0, sampling=SimpleNamespace(status="met"))
SIZES = [(300, "rows"), (3000, "rows"), (100, "flights"), (300, "flights"), (600, "unequal flights")]


def simulate(random, draws, unit, r):
    """A flight has 20 rows, and 98% of the variance lies between flights. Unequal lengths are log-normal, σ = 1."""
    normal, flights = random.normal(size=(3, draws)), None
    if unit != "rows":
        lengths = np.ceil(12 * random.lognormal(0, 1, draws)).astype(int) if unit == "unequal flights" else 20
        flights = np.repeat(np.arange(draws), lengths)
        normal = 0.98**0.5 * normal[:, flights] + 0.02**0.5 * random.normal(size=(3, len(flights)))
        flights = flights + random.integers(2**40)
    normal[1] = r * normal[0] + (1 - r * r) ** 0.5 * normal[1]
    table, measured = measure(COUNTER, dict(zip(ODD, ndtr(normal), strict=True)), flights)
    return measured, PairTables(COUNTER.domain, measured.tally, find_draws(COUNTER.domain, table, measured))


def within(measured, tables):
    return dependence(Claims(PROJECT, COUNTER.domain, Measurements({"test": measured})), "test", tables, {})


def between(training, test):
    tables = {"training": training, "test": test}
    return similarity(PROJECT, "training", tables, dict.fromkeys(tables, SAMPLED)).status


def outcomes(random, draws, unit):
    none, line, rising, alike, falling = (simulate(random, draws, unit, r) for r in (0, 0.99, 0.6, 0.6, -0.6))
    independent, lined, same, opposite = (
        within(*none),
        within(*line),
        between(rising[1], alike[1]),
        between(rising[1], falling[1]),
    )
    return {
        "independent: met": independent.status == "met",
        "flagged": bool(independent.failing),
        "r = 0.99: met": lined.status == "met",
        "found": bool(lined.failing),
        "alike: met": same == "met",
        "not met": same == "not-met",
        "opposite: met": opposite == "met",
        "gap is not met": opposite == "not-met",
    }


def main(runs=200):
    for draws, unit in SIZES:
        random = np.random.default_rng(draws + len(unit))
        found = [outcomes(random, draws, unit) for _ in range(int(runs))]
        print(draws, unit, *(f"| {key} {np.mean([each[key] for each in found]):.1%}" for key in found[0]), flush=True)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(*sys.argv[1:])
