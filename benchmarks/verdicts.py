"""How often the verdict is wrong, on simulated data with a known distribution. docs/method.md has the table.

Usage: python benchmarks/verdicts.py [RUNS] [ADSB_PARQUET]

Rows go through the product's own collectors and rules, without files. Every run is seeded.
"""

import sys
from collections import Counter as Tallied
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, product
from types import SimpleNamespace

import numpy as np
from scipy.special import ndtr

from evidence_gen.checks.base import ResolvedTarget
from evidence_gen.checks.representativeness.check import assess_subject
from evidence_gen.checks.representativeness.targets import empirical_target
from evidence_gen.checks.representativeness.views import tenths
from evidence_gen.checks.shared.draws import find_draws
from evidence_gen.copies.identity import combine
from evidence_gen.odd.axis import Values
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project, Table
from evidence_gen.scan.flights import count_flights
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.scatter import design_effects
from evidence_gen.scan.tally import Counter
from evidence_gen.values.source import BlockValues

LIMITS = {"high": 0.1, "medium": 0.2, "low": 0.3}
NO_COLUMNS = SimpleNamespace(recipe=SimpleNamespace(rules={}, time=None), label=None)  # beside the parameters
ROWS_PER_FLIGHT = 20
DEFAULT = 0  # in place of a number of bins: the default ones, with a normal target that spans ±3 standard deviations
# The share of the variance that lies between flights, on a normal scale. For other flights it is 0.9.
STEADINESS = {"steady flights": 1.0, "roaming flights": 0.5}


@dataclass(frozen=True)
class Scenario:
    v: float
    draws: int
    unit: str  # rows, or a kind of flights. The lengths of unequal flights are log-normal, with σ = 1.5
    bins: int
    shape: str = "ramp"
    tier: str = "medium"
    reference: int = 0  # its draws, for an empirical target

    def target(self):
        shares = np.ones(self.bins) if self.bins else np.diff(ndtr(np.linspace(-3, 3, 101)))
        return shares / shares.sum()

    def shares(self):
        """The true distribution, at distance V from the target on the judged bins.

        A narrow spike has that V only on the default bins, and an empty end takes the share V of the target away.
        """
        target = self.target()
        bins = np.arange(len(target))
        if self.shape == "empty end":
            kept = target * (np.cumsum(target) - target < 1 - self.v)
            return kept / kept.sum()
        places = bins if self.bins else np.searchsorted(tenths(target), bins, "right") - 1
        judged = places[-1] + 1
        shapes = {"ramp": places, "spike": places == judged // 2, "dip": places >= max(judged // 4, 1)}
        shape = (shapes | {"narrow spike": bins == 20})[self.shape] * 1.0
        shape -= shape @ target
        return target * (1 + self.v * shape / np.sqrt(shape**2 @ target))


@cache
def counter(bins, tier, empirical):
    target = {"distribution": "empirical", "files": "reference"} if empirical else {"distribution": "uniform"}
    cut = {"bins": bins} if bins >= 10 else {"edges": np.linspace(0, 1, bins + 1).tolist()}
    if bins == DEFAULT:
        cut, target = {}, target if empirical else {"distribution": "normal", "mean": 0.5, "std": 1 / 6}
    parameter = {"range": [0, 1], "tier": tier, "target": target, **cut}
    return Counter(Domain.of(Project.model_validate({"odd": {"x": parameter}})))


def measure(counting, columns, flights):
    """The table's statement of its draws, and what the scan would give."""
    values = BlockValues(
        len(next(iter(columns.values()))), {name: Values(each) for name, each in columns.items()}, {}, NO_COLUMNS
    )
    if flights is None:
        return Table(independent="Simulated."), Measured((), counting.count(counting.place(values, None)))
    block = counting.place(values, combine([flights.astype(np.uint64)]))
    sizes = np.unique(block.of_inside(flights), return_counts=True)[1]
    table = count_flights(counting.domain, block)
    return Table(group=("flight",)), Measured(
        (),
        counting.count(block).with_flights(table),
        len(sizes),
        group_squares=int((sizes**2).sum()),
        design_effects=design_effects(counting.domain, table),
    )


def simulate(random, shares, draws, unit):
    flights, place = None, random.random(draws)
    if unit != "rows":
        spread = 1.5 if unit == "unequal flights" else 0
        lengths = np.maximum(np.rint(ROWS_PER_FLIGHT * random.lognormal(-(spread**2) / 2, spread, draws)), 1)
        flights = np.repeat(np.arange(draws), lengths.astype(int))
        between = STEADINESS.get(unit, 0.9)
        place = ndtr(
            between**0.5 * random.normal(size=draws)[flights] + (1 - between) ** 0.5 * random.normal(size=len(flights))
        )
        flights = flights + random.integers(2**40)
    return {"x": np.interp(place, np.append(0, np.cumsum(shares)), np.linspace(0, 1, len(shares) + 1))}, flights


def verdict(counting, name, table, measured, reference):
    domain, target = counting.domain, ResolvedTarget(counting.domain.mass(name))
    subject = domain.subjects[name]
    if reference:
        stated = subject.parameter.target.model_copy(
            update={"group": reference[0].group, "independent": reference[0].independent}
        )
        parameter = subject.parameter.model_copy(update={"target": stated})
        target = empirical_target(
            domain, replace(subject, axis=replace(subject.axis, parameter=parameter)), reference[1]
        )
    return assess_subject(domain, subject, measured, find_draws(domain, table, measured), target)


def rates(scenario, runs):
    """The share of runs with each status, and of the intervals given that hold the true value."""
    counting = counter(scenario.bins, scenario.tier, bool(scenario.reference))
    shares, even = scenario.shares(), scenario.target()
    truth = {"v": scenario.v, "kl": float((even * np.log(even / shares)).sum())}
    random = np.random.default_rng(list(repr(scenario).encode()))
    statuses, held = Tallied(), {"v": [], "kl": []}
    for _ in range(runs):
        reference = None
        if scenario.reference:
            reference = measure(counting, *simulate(random, even, scenario.reference, scenario.unit))
        result = verdict(
            counting, "x", *measure(counting, *simulate(random, shares, scenario.draws, scenario.unit)), reference
        )
        statuses[result.status] += 1
        for name, flags in held.items():
            if interval := getattr(result, f"{name}_interval"):
                flags.append(interval[0] - 1e-12 <= truth[name] <= interval[1] + 1e-12)
    found = {status: statuses[status] / runs for status in ("met", "not-met")}
    return found | {name: float(np.mean(flags)) if flags else 1.0 for name, flags in held.items()}


def at_the_limit():
    """Sizes grow with the tier, so that a perfect sample would pass: only then can a false pass occur."""
    shapes, tiers = cycle(["ramp", "spike", "dip", "spike"]), cycle(["medium", "high", "low", "medium", "low"])
    for unit, bins, empirical in product(["rows", "flights", "unequal flights"], [2, 10, 100], [False, True]):
        tier = next(tiers)
        draws = round({"rows": 5000, "flights": 1000, "unequal flights": 2500}[unit] * (0.2 / LIMITS[tier]) ** 2)
        yield Scenario(LIMITS[tier], draws, unit, bins, next(shapes), tier, 2 * draws if empirical else 0)
    yield Scenario(0.2, 100_000, "rows", 2)
    yield Scenario(0.2, 2000, "steady flights", 10, "spike")


GROUPS = {
    "V at the limit": list(at_the_limit()),
    "V = 0, few draws": [
        Scenario(0, 300, "rows", 100),
        Scenario(0, 120, "rows", 10, tier="high", reference=120),
        Scenario(0, 30, "flights", 20, tier="high"),
        Scenario(0, 100, "flights", 100),
        Scenario(0, 100, "steady flights", 10, tier="low"),
        Scenario(0, 100, "unequal flights", 2, tier="high"),
        Scenario(0, 300, "unequal flights", 20, reference=100),
        Scenario(0, 300, "flights", 10, tier="high", reference=300),
    ],
    "V = 0, 1,000 flights or 5,000 rows": [
        Scenario(0, draws, unit, bins)
        for (draws, unit), bins in product([(1000, "flights"), (5000, "rows")], [2, 10, 100])
    ],
    "V twice the limit, 1,000 flights": [
        Scenario(0.4, 1000, "flights", 2),
        Scenario(0.4, 1000, "flights", 10, "dip"),
        Scenario(0.4, 1000, "flights", 100, "spike"),
        Scenario(0.4, 1000, "flights", 20, reference=3000),
        Scenario(0.6, 1000, "flights", 20, "spike", "low"),
        Scenario(0.2, 1000, "flights", 20, "spike", "high"),
        Scenario(0.2, 1000, "roaming flights", 20, "ramp", "high"),
        Scenario(0.2, 1000, "flights", 20, "ramp", "high"),
    ],
    "Default bins, V = 0": [
        Scenario(0, 500, "roaming flights", DEFAULT),
        Scenario(0, 500, "flights", DEFAULT),
        Scenario(0, 500, "steady flights", DEFAULT),
        Scenario(0, 1000, "steady flights", DEFAULT),
        Scenario(0, 100, "flights", DEFAULT),
        Scenario(0, 500, "unequal flights", DEFAULT),
        Scenario(0, 500, "roaming flights", DEFAULT, reference=1000),
    ],
    "Default bins, V at the limit on the bands": [
        Scenario(0.2, 500, "roaming flights", DEFAULT),
        Scenario(0.2, 500, "roaming flights", DEFAULT, "spike"),
        Scenario(0.2, 500, "flights", DEFAULT, "dip"),
        Scenario(0.3, 500, "steady flights", DEFAULT, "spike", "low"),
        Scenario(0.1, 10_000, "rows", DEFAULT, "ramp", "high"),
    ],
    "Default bins, a fault within a band": [
        Scenario(v, 500, unit, DEFAULT, shape)
        for (v, shape), unit in product(
            [(0.02, "empty end"), (0.4, "narrow spike")], ["roaming flights", "steady flights"]
        )
    ],
    "Intervals only": [
        Scenario(0.1, 300, "flights", 20),
        Scenario(0.2, 30, "flights", 20),
        Scenario(0.4, 100, "unequal flights", 10, "dip"),
        Scenario(0.3, 300, "flights", 20, reference=100),
    ],
}


def real_halves(path, runs):
    """Real flights, dealt at random to a set and its reference. Returns the share of verdicts that are not met."""
    import pandas as pd

    data = pd.read_parquet(path).query("not onground")
    ranges = {"altitude": [0, 30_000], "groundspeed": [120, 460], "vertical_rate": [-2500, 3000]}
    target = {"distribution": "empirical", "files": "reference"}
    odd = {name: {"range": ends, "bins": 10, "target": target} for name, ends in ranges.items()}
    counting = Counter(Domain.of(Project.model_validate({"odd": odd})))
    data = data.sort_values("flight", kind="stable")
    flights, columns = pd.factorize(data["flight"])[0], {name: data[name].to_numpy(float) for name in ranges}
    random, failed = np.random.default_rng(0), 0
    for _ in range(runs):
        dealt, salt = (random.permutation(flights.max() + 1) % 2)[flights], random.integers(2**40)
        own, reference = (
            measure(
                counting, {name: each[dealt == side] for name, each in columns.items()}, flights[dealt == side] + salt
            )
            for side in (0, 1)
        )
        failed += sum(verdict(counting, name, *own, reference).status == "not-met" for name in ranges)
    return failed / (runs * len(ranges))


def main(runs=400, adsb=None):
    for title, scenarios in GROUPS.items():
        print(f"{title}: met, not met, V held, KL held")
        for scenario in scenarios:
            print("  ", *(f"{share:7.1%}" for share in rates(scenario, int(runs)).values()), scenario, flush=True)
    if adsb:
        print(f"Real flights in random halves: {real_halves(adsb, int(runs)):.1%} not met")


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(*sys.argv[1:])
