"""The verdicts, the balance and the time of `split`. docs/split.md has the figures.

Usage: python benchmarks/splitting.py rates [RUNS] | balance ADSB_PARQUET | times

Every run is seeded. For the rates, rows go through the collectors, the dealing and the rules, without files.
"""

import sys
import tempfile
import time
from collections import Counter as Tallied
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import ndtr
from sklearn.model_selection import StratifiedGroupKFold
from timing import TOOL, once
from verdicts import NO_COLUMNS, ROWS_PER_FLIGHT, Scenario, measure

import evidence_gen
from evidence_gen import splitting
from evidence_gen.checks.base import CheckScope
from evidence_gen.checks.kinds import assess_measurements
from evidence_gen.copies.identity import combine, marks_of
from evidence_gen.odd.axis import Values
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.flights import count_flights, rows_per_bin
from evidence_gen.scan.measurements import Measurements
from evidence_gen.scan.tally import Counter
from evidence_gen.splitting.census import rare_cells, units_of
from evidence_gen.splitting.dealing import deal
from evidence_gen.values.source import BlockValues

SHARES = {"training": 0.7, "validation": 0.15, "test": 0.15}
UNIFORM = {"distribution": "uniform", "source": "expert", "rationale": "Simulated."}
FIVE = {name: {"range": [0, 1], "target": UNIFORM} for name in "abcde"}
# Flights, the share of the variance that lies between them, and the shape that puts V of `a` at its limit
CASES = [(500, 0.5, "ramp"), (1000, 0.9, "spike"), (300, 0.5, ""), (500, 0.9, ""), (300, 0.9, ""), (500, 0.5, "")]


def content(odd, file="fleet.parquet"):
    fleet = {"files": [str(file)], "origin": "A benchmark", "group": "flight", "split": {"shares": SHARES}}
    return {"odd": odd, "datasets": {"fleet": fleet}}


def simulate(random, flights, between, shape="", rows=ROWS_PER_FLIGHT):
    flight = np.repeat(np.arange(flights), rows)
    columns = {}
    for name in FIVE:
        steady, roaming = random.normal(size=flights)[flight], random.normal(size=len(flight))
        columns[name] = ndtr(between**0.5 * steady + (1 - between) ** 0.5 * roaming)
    if shape:
        shares = Scenario(0.2, flights, "flights", 10, shape).shares()
        columns["a"] = np.interp(columns["a"], np.append(0, np.cumsum(shares)), np.linspace(0, 1, 11))
    return columns, flight + random.integers(2**40)


def dealt_and_assessed(project, counting, columns, flight):
    columns = {name: columns[name] for name in project.odd}
    groups = combine([flight.astype(np.uint64)])
    values = BlockValues(len(flight), {name: Values(each) for name, each in columns.items()}, {}, NO_COLUMNS)
    census = count_flights(counting.domain, counting.place(values, groups), counters=(rows_per_bin, rare_cells))
    unit = np.arange(len(census.marks))
    units = units_of(counting.domain, census, unit, len(SHARES))
    members = deal(units, np.array(list(SHARES.values())), np.full(len(unit), -1), 0)
    of_row = members[np.searchsorted(census.marks, marks_of(groups))]
    sets = {
        name: measure(counting, {key: each[of_row == at] for key, each in columns.items()}, flight[of_row == at])[1]
        for at, name in enumerate(SHARES)
    }
    return assess_measurements(project, Measurements(sets))


def rates(runs=400):
    """Of the fits of `a` in the three sets. At the limit it is the only parameter, so it is balanced best."""
    for case in CASES:
        project = Project.model_validate(content({"a": FIVE["a"]} if case[2] else FIVE))
        counting, statuses = Counter(Domain.of(project)), Tallied()
        random = np.random.default_rng(list(repr(case).encode()))
        for _ in range(int(runs)):
            assessment = dealt_and_assessed(project, counting, *simulate(random, *case))
            statuses.update(assessment.result("representativeness", CheckScope(name, "a")).status for name in SHARES)
        print(case, {status: f"{amount / statuses.total():.1%}" for status, amount in statuses.items()}, flush=True)


def worst_v(bins, of_row):
    """Of any set and parameter, from the whole. This uses none of the product's code."""
    tables = [pd.crosstab(of_row, bins[name]).to_numpy() for name in bins]
    pairs = [(table / table.sum(axis=1, keepdims=True), table.sum(axis=0) / table.sum()) for table in tables]
    return max(np.sqrt(((own - whole) ** 2 / whole).sum(axis=1)).max() for own, whole in pairs)


def balance(adsb, seeds=10):
    """scikit-learn stratifies by one class, so it gets each parameter's bins in turn, and all of them crossed."""
    ranges = {"altitude": [0, 30_000], "groundspeed": [120, 460], "vertical_rate": [-2500, 3000], "track": [0, 360]}
    data = pd.read_parquet(adsb).query("not onground")
    data = data[np.all([data[name].between(*ends) for name, ends in ranges.items()], axis=0)].reset_index()
    bins = pd.DataFrame({name: ((data[name] - a) * 10 // (b - a)).clip(0, 9) for name, (a, b) in ranges.items()})
    odd = {name: {"range": ends, "bins": 10, "target": UNIFORM} for name, ends in ranges.items()}
    found, seconds = [], []

    def timed(function):
        def call(*arguments):
            start, result = time.process_time(), function(*arguments)
            seconds.append(time.process_time() - start)
            return result

        return call

    splitting.deal, splitting.units_of = timed(deal), timed(units_of)
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "evidence.yaml")
        project.write_text(yaml.safe_dump(content(odd), sort_keys=False))
        data[["flight", *ranges]].to_parquet(Path(scratch, "fleet.parquet"))
        for seed in range(int(seeds)):
            file = evidence_gen.split(project, seed=seed, cache=False).path
            sets = data["flight"].map(pd.read_csv(file, index_col="flight")["set"])
            found.append(("split", worst_v(bins, sets), sum(seconds[-2:])))
            file.unlink()
    for name, classes in {**bins, "crossed": bins.groupby(list(bins)).ngroup()}.items():
        for seed in range(int(seeds)):
            folds, sets = StratifiedGroupKFold(20, shuffle=True, random_state=seed), np.zeros(len(data))
            for fold, (_, rows) in enumerate(timed(list)(folds.split(data, classes.astype(int), data["flight"]))):
                sets[rows] = (fold >= 14) + (fold >= 17)
            found.append((f"scikit-learn by {name}", worst_v(bins, sets), seconds[-1]))
    print(f"{data['flight'].nunique()} flights, medians:")
    print(pd.DataFrame(found, columns=["", "worst V", "seconds"]).groupby("").median())


def times():
    for flights in (10_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            columns, flight = simulate(np.random.default_rng(0), flights, 0.5, rows=3)
            pd.DataFrame({"flight": flight, **columns}).to_parquet(Path(scratch, "fleet.parquet"))
            Path(scratch, "evidence.yaml").write_text(yaml.safe_dump(content(FIVE), sort_keys=False))
            timing = once([TOOL, "split", scratch, "--no-cache"], (0,))
            print(f"{flights:,} groups: {timing}, {timing.processor:.1f} s of processor time", flush=True)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        {"rates": rates, "balance": balance, "times": times}[sys.argv[1]](*sys.argv[2:])
