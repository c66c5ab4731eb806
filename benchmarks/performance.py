"""How often the model's checks give a wrong verdict, on simulated flights. See docs/performance.md.

Usage: python benchmarks/performance.py [RUNS] [SEED]

Rows go through the product's own sums, bounds and rules, without files.
"""

import sys
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
from scipy.special import ndtr

from evidence_gen.checks.shared.errors import ModelErrors
from evidence_gen.copies.identity import combine
from evidence_gen.odd.axis import Values
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.performance import count_errors, summarise_errors
from evidence_gen.scan.tally import Counter
from evidence_gen.values.source import BlockValues


def lognormal(random, flight, sigma):
    factors = random.lognormal(-(sigma**2) / 2, sigma, flight[-1] + 1)
    return random.exponential(size=len(flight)) * factors[flight]


def bad_flights(random, flight, share, times):
    factors = np.where(random.random(flight[-1] + 1) < share, times, 1) / (1 + share * (times - 1))
    return random.exponential(size=len(flight)) * factors[flight]


def rooted(random, flight):
    return np.sqrt(bad_flights(random, flight, 0.02, 10))


def failures(random, flight, rate, whole_flights):
    return (random.random(len(flight))[flight if whole_flights else slice(None)] < rate).astype(float)


MODELS = {  # the values of the rows, their statistic, and its true value
    "Rate of 5%, in single rows": (partial(failures, rate=0.05, whole_flights=False), "mean", 0.05),
    "Rate of 5%, in whole flights": (partial(failures, rate=0.05, whole_flights=True), "mean", 0.05),
    "Rate of 1%, in whole flights": (partial(failures, rate=0.01, whole_flights=True), "mean", 0.01),
    "Mean, flights alike": (partial(lognormal, sigma=0), "mean", 1),
    "Mean, lognormal 0.7": (partial(lognormal, sigma=0.7), "mean", 1),
    "Mean, lognormal 1.2": (partial(lognormal, sigma=1.2), "mean", 1),
    "Mean, 5% of flights 10 times as bad": (partial(bad_flights, share=0.05, times=10), "mean", 1),
    "Mean, 1% of flights 10 times as bad": (partial(bad_flights, share=0.01, times=10), "mean", 1),
    "Rms, 2% of flights with 10 times the square": (rooted, "rms", 1),
    "Mean, 1% of flights 100 times as bad": (partial(bad_flights, share=0.01, times=100), "mean", 1),
}


@cache
def setting(parameters, cells, statistic, limit):
    odd = {f"x{at}": {"range": [0, 1], "bins": cells, "cells": cells} for at in range(parameters)}
    entry = {"value": "error", "statistic": statistic, "at_most": limit, "per_cell": limit, "datasets": ["test"]}
    project = Project.model_validate({"odd": odd, "performance": {"error": entry}})
    return project, Counter(Domain.of(project))


def states(random, model, parameters, cells, limit, flights):
    """Of the whole set and of each cell. Flights have 5 to 35 rows, and each stays in a part of the ODD."""
    draw, statistic, truth = model
    project, counter = setting(parameters, cells, statistic, limit * truth)
    domain, flight = counter.domain, np.repeat(np.arange(flights), random.integers(5, 36, flights))
    places = ndtr(
        0.95 * random.normal(size=(parameters, flights))[:, flight]
        + 0.3 * random.normal(size=(parameters, len(flight)))
    )
    recipe = SimpleNamespace(project=project, performance={"error": [draw(random, flight)]}, is_robustness=False)
    columns = SimpleNamespace(recipe=recipe, numbers=np.asarray, matched=dict)
    values = BlockValues(len(flight), dict(zip(domain.axes, map(Values, places), strict=True)), {}, columns)
    sums = count_errors(domain, counter.place(values, combine([flight.astype(np.uint64)])), ["error"])
    measured = SimpleNamespace(errors={"error": summarise_errors(domain, sums, "error", grouped=True)})
    assessment = SimpleNamespace(
        project=project,
        domains={"test": domain},
        draws={"test": SimpleNamespace(noun="flight")},
        measurements=SimpleNamespace(datasets={"test": measured}),
    )
    found = ModelErrors(assessment, "test", "error")
    return found.whole.states[0], {state for table in found.cells for state in table.states}


def main(runs=400, seed=0):
    def table(title, counts, limit, sizes, parameters=1, cells=2):
        print(f"\n{title}, in % of {runs:,} runs, with {sizes} flights")
        for at, (name, model) in enumerate(MODELS.items()):
            run = partial(states, np.random.default_rng([seed, at]), model, parameters, cells, limit)
            shares = [np.mean([counts(*run(size)) for _ in range(runs)]) for size in sizes]
            print(f"{name:45}", *(f"{100 * share:5.1f}" for share in shares), flush=True)

    table("At the limit, the set is met", lambda whole, _: whole == "within", 1, (20, 50, 200, 1000))
    title = "At half the limit, the set or one of 1,000 cells is not met"
    table(title, lambda whole, cells: "beyond" in {whole, *cells}, 2, (50, 300), parameters=5, cells=10)
    table("At the limit, all cells are met", lambda _, cells: cells == {"within"}, 1, (400,))
    table("At half the limit, the set is met", lambda whole, _: whole == "within", 2, (50, 200))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
