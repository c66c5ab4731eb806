"""How often groups are refuted as pieces of one recording, for whole flights and for pieces. See docs/method.md.

Usage: python benchmarks/order.py [RUNS] [ADSB_PARQUET] [SEED]

Rows go through the product's own counting and rule, without files. All but the ADS-B flights are simulated.
"""

import sys
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import ndtr
from verdicts import NO_COLUMNS

from evidence_gen.checks.shared.draws import order_doubt
from evidence_gen.copies.identity import combine
from evidence_gen.odd.axis import Values
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project, Table
from evidence_gen.scan.flights import count_flights
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.tally import Counter
from evidence_gen.values.source import BlockValues

RANGES = {"altitude": (0, 41_000), "groundspeed": (0, 550), "vertical_rate": (-5000, 5000), "track": (0, 360)}


@cache
def counter(parameters):
    odd = {f"x{at}": {"range": [0, 1], "bins": 10} for at in range(parameters)}
    return Counter(Domain.of(Project.model_validate({"odd": odd})))


def is_refuted(groups, values):
    """`values` is row × parameter, from 0 to 1."""
    counting = counter(values.shape[1])
    columns = {name: Values(each.copy()) for name, each in zip(counting.domain.axes, values.T, strict=True)}
    block = counting.place(BlockValues(len(values), columns, {}, NO_COLUMNS), combine([groups.astype(np.uint64)]))
    joins = count_flights(counting.domain, block).joins(counting.domain)
    return order_doubt(counting.domain, Table(group=("flight",)), Measured((), joins=joins)) is not None


def wandering(random, flights, rows, memory):
    """Flight × row × parameter, on a normal scale. Each row keeps so much of the one before."""
    values = random.normal(size=(flights, rows, random.integers(1, 6)))
    for row in range(1, rows):
        values[:, row] = memory * values[:, row - 1] + (1 - memory**2) ** 0.5 * values[:, row]
    return values


def as_rows(values):
    return np.repeat(np.arange(len(values)), values.shape[1]), values.reshape(-1, values.shape[2])


def sorted_flights(random, levels):
    """Half the variance lies between the airports or aircraft, or else between the days of a season."""
    flights = random.integers(100, 600)
    values = wandering(random, flights, 30, random.choice([0, 0.8, 0.98]))
    key = np.sort(random.integers(levels or 10**6, size=flights))
    means = random.normal(size=(levels, values.shape[2]))[key] if levels else 2**0.5 * np.sin(key / 1.6e5)[:, None]
    return as_rows(ndtr((values + means[:, None]) / 2**0.5))


def legs(random):
    """Position, height and speed. Each leg starts at the airport where that aircraft's last one landed."""
    airports, along = random.random((random.integers(5, 100), 3, 1)) * [[1], [1], [0.1]], np.linspace(0, 1, 30)
    stops = airports[random.integers(len(airports), size=(random.integers(5, 30), 21))]
    path = (stops[:, :-1] * (1 - along) + stops[:, 1:] * along).reshape(-1, 3, 30)
    aloft = np.minimum(4 * np.minimum(along, 1 - along), 1) * random.uniform(0.5, 0.9, (len(path), 1))
    return as_rows(np.stack([path[:, 0], path[:, 1], path[:, 2] + aloft, aloft], axis=2))


def in_order(keys, groups, values):
    order = np.argsort(keys, kind="stable")
    return groups[order], values[order]


def cut(random, flights, values, length, shuffled=False):
    pieces = pd.factorize(flights * 10**6 + pd.Series(flights).groupby(flights).cumcount().to_numpy() // length)[0]
    return in_order(random.permutation(pieces.max() + 1)[pieces] if shuffled else pieces, pieces, values)


def simulated_pieces(random):
    flights, values = as_rows(ndtr(wandering(random, 5, 1000, random.choice([0.98, 0.999]))))
    return cut(random, flights, values, random.integers(2, 51))


@cache
def real_flights(path):
    data = pd.read_parquet(path).query("not onground").sort_values(["flight", "timestamp"])
    return data.assign(**{name: (data[name] - low) / (high - low) for name, (low, high) in RANGES.items()})


def real(random, path, flights, parameters):
    data = real_flights(path)
    data = data[data["flight"].isin(random.choice(data["flight"].unique(), flights, replace=False))]
    return data, data["flight"].to_numpy(), data[list(random.permutation(list(RANGES))[:parameters])].to_numpy()


def real_sorted(random, path):
    data, flights, values = real(random, path, 150, random.integers(1, 5))
    keys = data.groupby("flight")[random.choice(["airframe", "timestamp", "altitude"])].transform("first")
    return in_order(keys.rank(method="dense", na_option="top").to_numpy() * 10**4 + flights, flights, values)


def real_pieces(random, path):
    return cut(random, *real(random, path, 8, random.integers(1, 5))[1:], random.integers(2, 61))


def real_windows(random, path, flights, parameters):
    return cut(random, *real(random, path, flights, parameters)[1:], 120, shuffled=True)


def main(runs=400, adsb=None, seed=1):
    cases = {
        "Whole flights, by season": partial(sorted_flights, levels=0),
        "Whole flights, by airport": partial(sorted_flights, levels=6),
        "Whole flights, by aircraft": partial(sorted_flights, levels=40),
        "Whole flights, each aircraft's legs in turn": legs,
        "5 flights in pieces of 2 to 50 rows": simulated_pieces,
    }
    if adsb:
        cases["ADS-B, 150 whole flights, by airframe, time or altitude"] = partial(real_sorted, path=adsb)
        cases["ADS-B, 8 flights in pieces of 2 to 60 rows"] = partial(real_pieces, path=adsb)
        for flights, parameters in ((15, 4), (100, 4), (100, 3), (100, 2), (100, 1)):
            title = f"ADS-B, {flights} flights in shuffled windows of 2 minutes, {parameters} parameters"
            cases[title] = partial(real_windows, path=adsb, flights=flights, parameters=parameters)
    for title, make in cases.items():
        random = np.random.default_rng([int(seed), *title.encode()])
        refuted = sum(is_refuted(*make(random)) for _ in range(int(runs)))
        print(f"{refuted:5} of {runs} refuted: {title}", flush=True)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(*sys.argv[1:])
