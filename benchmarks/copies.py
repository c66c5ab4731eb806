"""How often copied rows are found, and how often honest tables are taken for copies. All data is simulated, but
for the flights of ADS-B and LARD, which are used if EVIDENCE_GEN_DATA names the folder of the public data.

    python benchmarks/copies.py [RUNS [SEED [WORD]]]

It drives the scan's own sampling and counting, and the checks' own rules, on arrays in memory. WORD chooses scenarios.
"""

import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow.csv
import pyarrow.parquet
from scipy.special import ndtr
from scipy.stats import qmc

from evidence_gen.copies.comparing.closeness import find_repeats, match_values
from evidence_gen.copies.comparing.flights import find_suspects
from evidence_gen.copies.comparing.pool import SampledTable
from evidence_gen.copies.comparing.ties import count_ties
from evidence_gen.copies.identity import combine, hash_of, value_words
from evidence_gen.copies.row_sample import NO_LIMIT, distinct_digests, sample_block
from evidence_gen.copies.signs.repeats import repeat_doubt
from evidence_gen.copies.signs.values import find_copies, noise_correlation
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.flights import _moments, count_flights
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.placement import Locator, PlacedBlock

TRAINING, TEST = 2000, 1000
PUBLIC = os.environ.get("EVIDENCE_GEN_DATA")


@cache
def domain_of(parameters):
    odd = {f"x{at}": {"range": [0, 1], "bins": 10} for at in range(parameters)}
    return Domain.of(Project.model_validate({"odd": odd, "datasets": {"test": {"files": "test.csv"}}}))


def flagged(*tables):
    """Whether any rule objects. A table is an array with a column for each parameter, or that and its groups."""
    tables = [table if isinstance(table, tuple) else (table, None) for table in tables]
    domain = domain_of(tables[0][0].shape[1])
    axes, grouped = list(domain.axes.values()), [groups is not None for _, groups in tables]
    samples, digests, flights = [], [], []
    for values, groups in tables:
        hashes = hash_of(map(value_words, values.T, axes))
        words = None if groups is None else combine([groups.astype(np.uint64)])
        columns = {axis.name: SimpleNamespace(numbers=column) for axis, column in zip(axes, values.T, strict=True)}
        block = PlacedBlock(SimpleNamespace(parameters=columns), {}, [], None, words)
        flights.append(count_flights(domain, block, counters=[_moments]))
        samples.append(sample_block(axes, list(values.T), hashes, words, NO_LIMIT))
        digests.append(distinct_digests(hashes, words))
    ties, ordered = count_ties(digests, grouped), dict.fromkeys(domain.axes, True)
    sampled = list(map(SampledTable, samples, ties.tables, flights, [ordered] * len(tables)))
    matches = match_values(*sampled, ties.shared[0, 1]) if len(tables) > 1 else None
    if all(grouped) and any(
        find_suspects(among, found).pairs for among, found in ((sampled[-1:], None), (sampled, matches))
    ):
        return "flights"
    groups = len(np.unique(tables[-1][1])) if grouped[-1] else None
    if repeat_doubt(domain, Measured((), groups=groups, repeats=find_repeats(sampled[-1]))):
        return "repeats"
    if len(tables) == 1:
        return None
    if find_copies(matches):
        return "copies"
    locator = locator_of(len(axes))
    for at, axis in enumerate(axes):
        if noise_correlation(axis, *(locator.place(values[:, at]).per_slot[1:-2] for values, _ in tables)):
            return "noise"
    return None


@cache
def locator_of(parameters):
    return Locator(domain_of(parameters).axes["x0"])


def uniform(parameters):
    return lambda rng, rows: rng.random((rows, parameters))


def rounded(draw, digits):
    return lambda rng, rows: draw(rng, rows).round(digits)


def stepped(steps):
    return lambda rng, rows: np.rint(rng.random((rows, 3)) * steps) / steps


def correlated(rng, rows):
    return ndtr(0.97 * rng.normal(size=(rows, 1)) + 0.24 * rng.normal(size=(rows, 3)))


def clipped(rng, rows):
    return rng.normal(0.5, 0.4, (rows, 2)).clip(0, 1)


def derived(rng, rows):
    x, y = rng.integers(0, 31, (2, rows)) / 30
    return np.stack([x, y, np.hypot(x, 0.7 * y) / 2], axis=1)


def uneven_levels(rng, rows):
    return rng.choice(np.geomspace(0.001, 1, 15), (rows, 3))


def partly_rounded(rng, rows):
    values = rng.random((rows, 2))
    return np.where(rng.random((rows, 1)) < 0.5, values.round(1), values)


def in_order(rng, rows):
    return np.sort(rng.random((rows, 2)), axis=0)


def latin(rng, rows):
    return qmc.LatinHypercube(2, seed=rng).random(rows)


def sweep(rng, rows):
    axes = [np.linspace(0, 1, rng.integers(5, 16)) for _ in range(3)]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def sobol(rng):
    """One sequence, cut in two."""
    points = qmc.Sobol(int(rng.integers(1, 6)), scramble=bool(rng.integers(2)), seed=rng).random(2048)
    return tuple(np.split(points ** rng.uniform(1, 2), [rng.choice([1024, 1536])]))


def flights(rng, rows):
    """Of 20 rows each, in a recorder's steps: they start parked, climb from one of two runways, and level off."""
    count, time = rows // 20, np.arange(-2, 18).clip(0) / 17
    height = np.minimum(time * rng.uniform(0.8, 1.6, (count, 1)), rng.choice([0.5, 0.7, 0.9], (count, 1)))
    speed = np.sqrt(height) * rng.uniform(0.7, 1, (count, 1))
    track = rng.choice([0.25, 0.75], (count, 1)) + (time - 0.3).clip(0) * rng.uniform(-0.3, 0.3, (count, 1))
    values = np.stack([height, speed, track], axis=-1).reshape(-1, 3)
    return np.rint(values * [1600, 500, 3600]) / [1600, 500, 3600], np.repeat(np.arange(count), 20)


def honest(draw):
    return lambda rng: (draw(rng, TRAINING), draw(rng, TEST))


def copied(draw, share, disguise=lambda rng, values: values, training=TRAINING):
    def tables(rng):
        first, second, rows = draw(rng, training), draw(rng, TEST), round(share * TEST)
        second[:rows] = disguise(rng, first[rng.choice(training, rows, replace=False)])
        return first, second

    return tables


def jitter(deviation):
    return lambda rng, values: values + rng.normal(0, deviation, values.shape)


def redrawn(rng, values):
    return np.column_stack([rng.random(len(values)), values[:, 1:]])


def swept_with_noise(rng, rows):
    """Both tables sweep one grid, and draw a third parameter at random."""
    x, y = (each.ravel() for each in np.meshgrid(*[np.linspace(0, 1, 30)] * 2))
    return np.stack([x, y, rng.random(len(x))], axis=1)


def copied_flights(share, deviation):
    def tables(rng):
        first, second, rows = flights(rng, 2 * TRAINING), flights(rng, 2 * TEST), round(share * 2 * TEST)
        second[0][:rows] = jitter(deviation)(rng, first[0][:rows])
        return first, second

    return tables


def with_gaps(rng, rows):
    """One of two parameters is missing in a third of the rows."""
    values = rng.random((rows, 2)).round(3)
    values[rng.random(rows) < 1 / 3, 1] = np.nan
    return values


def fleet(draw):
    """100 and 50 flights of 30 rows."""
    return lambda rng: [as_table(draw(rng, count)) for count in (100, 50)]


def as_table(recordings):
    return np.vstack(recordings), np.repeat(np.arange(len(recordings)), list(map(len, recordings)))


def wandering(parameters):
    def draw(rng, count):
        return rng.uniform(0.2, 0.8, (count, 1, parameters)) + rng.normal(0, 0.05, (count, 30, parameters))

    return draw


def some_ramps(rng, count):
    """A seventh of the flights differ from each other in one number only."""
    ramps = rng.random((count, 1, 1)) * np.linspace(0, 1, 30)[:, np.newaxis]
    return np.where(rng.random((count, 1, 1)) < 1 / 7, ramps, wandering(3)(rng, count))


def recordings_of(table, group, ranges):
    values = np.stack([(table[name].to_numpy() - low) / (high - low) for name, (low, high) in ranges.items()], axis=1)
    groups = table[group].to_numpy()
    return [values[groups == each] for each in np.unique(groups)]


@cache
def adsb():
    ranges = {"altitude": (0, 40_000), "groundspeed": (0, 600), "track": (0, 360), "vertical_rate": (-6000, 6000)}
    return recordings_of(pyarrow.parquet.read_table(Path(PUBLIC, "adsb/paris.parquet")), "flight", ranges)


@cache
def lard():
    table = pyarrow.csv.read_csv(
        Path(PUBLIC, "lard/LARD_train.csv"), parse_options=pyarrow.csv.ParseOptions(delimiter=";")
    )
    ranges = {"along_track_distance": (0.08, 3), "vertical_path_angle": (2.2, 3.8), "lateral_path_angle": (-4, 4)}
    return recordings_of(table, "scenario", ranges | {"pitch": (82, 90), "roll": (-10, 10)})


def dealt(source, test, disguise=None, every=10, later=0):
    """Real flights, of which `every`th row is kept. With a disguise, 10 test flights are training flights."""

    def tables(rng):
        recordings = [source()[at] for at in rng.permutation(len(source()))]
        first, second = ([each[::every] for each in part] for part in (recordings[test:], recordings[:test]))
        if disguise:
            second[:10] = [disguise(rng, each[later::every]) for each in recordings[-10:]]
        return as_table(first), as_table(second)

    return tables


def augmented(rng):
    """Every row with two jittered siblings, split at random afterwards."""
    return np.split(rng.permutation(jitter(0.001)(rng, np.tile(rng.random((TEST, 3)), (3, 1)))), [TRAINING])


def on_a_line(rng, rows):
    values = rng.random((rows, 3))
    return np.where(rng.random((rows, 1)) < rng.uniform(0.03, 0.3), values[:, :1], values)


def oversampled(parameters):
    def tables(rng):
        values = rng.random((TRAINING, parameters))
        top = np.flatnonzero(values[:, 0] > 0.9)
        values[top] = values[rng.choice(top[:7], len(top))]
        return (values,)

    return tables


COPIED = {
    "1% copied": copied(uniform(3), 0.01),
    "1% copied, correlated parameters at 4 decimals": copied(rounded(correlated, 4), 0.01),
    "1% copied from 20 times as many rows": copied(uniform(3), 0.01, training=20 * TEST),
    "5% copied and rounded to 3 decimals": copied(uniform(3), 0.05, lambda rng, values: values.round(3)),
    "5% copied through whole metres": copied(uniform(3), 0.05, lambda rng, values: np.rint(values * 3048) / 3048),
    "5% copied and jittered by 0.1% of the range": copied(uniform(3), 0.05, jitter(0.001)),
    "5% copied and jittered by 0.5%, 6 parameters": copied(uniform(6), 0.05, jitter(0.005)),
    "2% copied, one parameter drawn anew": copied(uniform(3), 0.02, redrawn),
    "5% copied, one parameter drawn anew, at 3 decimals": copied(rounded(uniform(4), 3), 0.05, redrawn),
    "All copied and jittered by 0.1%, 1 parameter": copied(uniform(1), 1, jitter(0.001), training=TEST),
    "Augmented by jitter, then split": augmented,
    "1% of the flights copied": copied_flights(0.01, 0),
    "5% of the flights copied and jittered by 0.02%": copied_flights(0.05, 0.0002),
    "Repeats: the top bin is 7 rows": oversampled(3),
    "Repeats: the top bin is 7 rows, 1 parameter": oversampled(1),
    "Repeats: 20 rows, 500 times": lambda rng: (np.tile(rng.random((20, 2)), (500, 1)),),
    "Repeats: a table twice, at 2 decimals": lambda rng: (np.tile(rng.random((TEST, 3)).round(2), (2, 1)),),
}
HONEST = {
    "Uniform, 1 parameter": honest(uniform(1)),
    "A grid of 101 × 101": honest(rounded(uniform(2), 2)),
    "Steps about as many as the rows": lambda rng: honest(stepped(rng.integers(1000, 5000)))(rng),
    "Correlated parameters": honest(correlated),
    "Correlated parameters on a grid": honest(rounded(correlated, 2)),
    "A grid with a derived parameter": honest(derived),
    "Unevenly spaced levels": honest(uneven_levels),
    "Half of the rows rounded": honest(partly_rounded),
    "Some rows on a line": honest(on_a_line),
    "Clipped values": honest(clipped),
    "Sorted files": honest(in_order),
    "Full sweeps": honest(sweep),
    "One sweep, with a random parameter": honest(swept_with_noise),
    "Latin hypercubes": honest(latin),
    "Sobol points": sobol,
    "Flights": honest(flights),
    "Flights that wander, 1 parameter": fleet(wandering(1)),
    "Flights that wander, 8 parameters": fleet(wandering(8)),
    "Flights, some of one family": fleet(some_ramps),
    "A third of one parameter missing": honest(with_gaps),
}
REAL = {
    "ADS-B: 10 of 80 flights jittered by 0.1%": dealt(adsb, 80, jitter(0.001)),
    "ADS-B: 10 of 80 flights jittered by 1%": dealt(adsb, 80, jitter(0.01)),
    "ADS-B: 10 of 80 flights sampled 2 s later": dealt(adsb, 80, jitter(0), later=2),
    "ADS-B: no copies": dealt(adsb, 80),
    "LARD: no copies": dealt(lard, 25, every=1),
}


def rate(scenario, runs, first=0):
    return sum(bool(flagged(*scenario(np.random.default_rng(first + run)))) for run in range(runs)) / runs


def main(runs=400, seed=10_000, word=""):
    for title, scenarios in (("Found", COPIED), ("Flagged", HONEST), ("Flagged", REAL if PUBLIC else {})):
        print(f"\n| Scenario | {title} |\n|---|---|")
        for name, scenario in scenarios.items():
            if word in name:
                print(f"| {name} | {rate(scenario, int(runs), int(seed)):.1%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
