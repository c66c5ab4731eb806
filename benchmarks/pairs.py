"""How often `dependence` and `similarity` are wrong, on simulated data. docs/method.md has the table.

Usage: python benchmarks/pairs.py [RUNS]

Three uniform parameters, of which the first two are correlated on a normal scale. Every run is seeded.
"""

import sys

import numpy as np
from scipy.special import ndtr
from verdicts import measure

from evidence_gen.checks.base import CheckScope
from evidence_gen.checks.kinds import assess_measurements
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.scan.tally import Counter

ODD = {name: {"range": [0, 1], "bins": 10} for name in "xyz"}
COUNTER = Counter(Domain.of(Project.model_validate({"odd": ODD, "datasets": {"test": {}}})))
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
    return measure(COUNTER, dict(zip(ODD, ndtr(normal), strict=True)), flights)


def result(kind, **sets):
    """The first set's check. `min_draws` is low, so that only the rules on pairs decide it."""
    tables = {
        name: table.model_dump(include={"group", "independent"}, exclude_unset=True)
        for name, (table, _) in sets.items()
    }
    project = Project.model_validate({"odd": ODD, "datasets": tables, "criteria": {"min_draws": 30}})
    measurements = Measurements({name: measured for name, (_, measured) in sets.items()})
    return assess_measurements(project, measurements).result(kind, CheckScope(next(iter(sets))))


def outcomes(random, draws, unit):
    none, line, rising, alike, falling = (simulate(random, draws, unit, r) for r in (0, 0.99, 0.6, 0.6, -0.6))
    independent, lined = result("dependence", test=none), result("dependence", test=line)
    same, opposite = (result("similarity", training=rising, test=other).status for other in (alike, falling))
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
