"""How often `dependence` and `similarity` are wrong, on simulated data. docs/method.md has the tables.

Usage: python benchmarks/pairs.py [RUNS [SEED [WORD]]]

All parameters have uniform targets. WORD selects the scenarios that hold it in their name.
"""

import sys
from collections import Counter as Outcomes
from functools import cache

import numpy as np
from scipy.special import ndtr
from verdicts import measure

from evidence_gen.checks.base import CheckScope
from evidence_gen.checks.kinds import assess_measurements
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.scan.tally import Counter

LIMIT = 0.2  # for V, at the default tier
BETWEEN = {"flights": 0.5, "unequal flights": 0.5, "steady flights": 0.98, "unequal steady flights": 0.98}
RAMP = (np.arange(10) - 4.5) / np.arange(10).std()  # a departure of the tenths with V = 1
SPIKE = np.array([3, *[-1 / 3] * 9])


def simulate(random, draws, unit, parameters=3, r=0.0, corner=1.0, departure=None):
    """Flights have 30 rows, or log-normal lengths with σ = 1. One corner keeps `corner` of its rows."""
    normal, flights = random.normal(size=(parameters, draws)), None
    if unit != "rows":
        lengths = np.ceil(18 * random.lognormal(0, 1, draws)).astype(int) if "unequal" in unit else 30
        flights, between = np.repeat(np.arange(draws), lengths), BETWEEN.get(unit, 1)
        normal = between**0.5 * normal[:, flights] + (1 - between) ** 0.5 * random.normal(
            size=(parameters, len(flights))
        )
    if r:
        normal[1] = r * normal[0] + (1 - r * r) ** 0.5 * normal[1]
    values = ndtr(normal)
    if unit == "flights on lines":  # each sweeps every range from its own start, so the margins show no flights
        values = (values + np.tile(np.arange(30) / 30, draws)) % 1
    if departure is not None:
        values[0] = np.interp(values[0], np.append(0, np.cumsum(1 + departure) / 10), np.linspace(0, 1, 11))
    kept = (values[:2] < 0.8).any(axis=0) | (random.random(values.shape[1]) < corner)
    return values[:, kept], None if flights is None else flights[kept]


@cache
def setting(parameters, names, grouped):
    """`min_draws` is low, so that only the rules of these checks decide."""
    target = {"distribution": "uniform", "source": "simulation", "rationale": "Simulated."}
    odd = {f"p{at}": {"range": [0, 1], "target": target} for at in range(parameters)}
    table = {"group": "flight"} if grouped else {"independent": "Simulated."}
    project = Project.model_validate(
        {"odd": odd, "datasets": dict.fromkeys(names, table), "criteria": {"min_draws": 30}}
    )
    return project, Counter(Domain.of(project))


def outcome(kind, **sets):
    """The first set's status, or "starved"."""
    values, flights = next(iter(sets.values()))
    project, counter = setting(len(values), tuple(sets), flights is not None)
    measured = {
        name: measure(counter, dict(zip(project.odd, each, strict=True)), ids)[1] for name, (each, ids) in sets.items()
    }
    result = assess_measurements(project, Measurements(measured)).result(kind, CheckScope(next(iter(sets))))
    return "starved" if getattr(result, "failing", None) else result.status


def scenarios():
    """The name, the size, and how to simulate each set. With two sets it is `similarity`."""
    few = [(300, "rows"), (100, "steady flights")]
    for size in [
        *few,
        (150, "flights"),
        (150, "unequal flights"),
        (150, "flights on lines"),
        (300, "steady flights"),
        (600, "unequal steady flights"),
    ]:
        yield "unrelated", size, {}
    yield "unrelated, 8 parameters", (150, "flights"), {"parameters": 8}
    yield "unrelated, 14 parameters", (150, "flights"), {"parameters": 14}
    yield "corner", (150, "flights"), {"corner": 0.05}
    yield "corner", (300, "steady flights"), {"corner": 0.05}
    for parameters in (8, 14):
        yield f"corner, {parameters} parameters", (150, "flights"), {"corner": 0.05, "parameters": parameters}
    for size in few:
        yield "r = 0.99", size, {"r": 0.99}
    for size in few:
        yield "alike pair", size, {"r": 0.6, "parameters": 2}, {"r": 0.6, "parameters": 2}
    yield "opposite pair", few[1], {"r": 0.6}, {"r": -0.6}
    one = {"parameters": 1}
    for size in [(300, "flights"), (500, "flights"), (1000, "rows")]:
        yield "alike parameter", size, one, one
    for size in [(200, "flights"), (300, "flights"), (500, "flights"), (150, "rows"), (600, "rows"), (2000, "rows")]:
        yield "limit: opposite ramps", size, *(one | {"departure": side * LIMIT / 2 * RAMP} for side in (1, -1))
    yield "limit: opposite spikes", (1500, "rows"), *(one | {"departure": side * LIMIT / 2 * SPIKE} for side in (1, -1))
    yield "limit: a ramp in one set", (500, "flights"), one | {"departure": 0.993 * LIMIT * RAMP}, one
    yield (
        "three times the limit",
        (140, "flights"),
        *(one | {"departure": side * 1.5 * LIMIT * RAMP} for side in (1, -1)),
    )


def main(runs=400, seed=1, word=""):
    for name, size, *sets in scenarios():
        if word in name:
            random, found = np.random.default_rng([int(seed), *f"{name}{size}".encode()]), Outcomes()
            for _ in range(int(runs)):
                *training, test = (simulate(random, *size, **each) for each in sets)
                found[
                    outcome("similarity", training=training[0], test=test)
                    if training
                    else outcome("dependence", test=test)
                ] += 1
            print(
                name, *size, *(f"| {key} {times / int(runs):.1%}" for key, times in sorted(found.items())), flush=True
            )


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(*sys.argv[1:])
