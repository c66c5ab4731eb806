"""Flights under new ids, between sets and within one, and the names of all that leaks. The data is simulated."""

import numpy as np
import pytest
from support import read_csv, run, uniform, write_csv, write_project

import evidence_gen

ODD = {name: uniform(0, 100, bins=10) for name in "abc"}
ROWS = 30


def fleet(seed, flights):
    """Flight × row × (a, b, c, and a sensor that the ODD does not use)."""
    rng = np.random.default_rng(seed)
    return (rng.uniform(20, 80, (flights, 1, 4)) + rng.normal(0, 5, (flights, ROWS, 4))).round(2)


def table(recordings, prefix):
    rows = np.vstack(recordings)
    names = [f"{prefix}{at}" for at, each in enumerate(recordings) for _ in each]
    return dict(zip([*"abc", "sensor"], rows.T, strict=True)) | {"flight": names, "clock": np.arange(len(rows))}


def project(folder, training, test, prefixes=("tr", "te"), **top):
    data = {"training": table(training, prefixes[0]), "test": table(test, prefixes[1])}
    return write_project(folder, ODD, data, {name: {"group": "flight"} for name in data}, **top)


def leaks(folder):
    """Through a build, and again from its results.json alone."""
    run("build", folder, "--out", folder / "out", "--format", "html")
    run("render", folder / "out" / "results.json", "--out", folder / "again", "--format", "html")
    assert (folder / "out" / "leaks.csv").read_bytes() == (folder / "again" / "leaks.csv").read_bytes()
    return read_csv(folder / "out" / "leaks.csv")


def noise(*deviations):
    return lambda flight: flight + np.random.default_rng(3).normal(0, deviations, flight.shape)


DISGUISES = {
    "whole": (lambda flight: flight, "not-met", "same groups under different ids"),
    "half": (lambda flight: flight[10:25], "not-met", "same groups under different ids"),
    "jittered": (noise(0.1, 0.1, 0.1, 0.1), "inconclusive", "altered copies"),
    "jittered, but for the sensor": (noise(0.1, 0.1, 0.1, 0), "not-met", "same groups under different ids"),
    "another sensor": (noise(0, 0, 0, 5), "inconclusive", "differ in their other columns"),
}


@pytest.mark.parametrize(("disguise", "status", "told"), DISGUISES.values(), ids=DISGUISES)
def test_training_flights_under_new_ids_are_named(tmp_path, disguise, status, told):
    training = fleet(0, 100)
    test = [*map(disguise, training[7:10]), *fleet(1, 40)]
    result = evidence_gen.assess(project(tmp_path, training, test)).independence
    assert (result.status, told in result.finding) == (status, True)
    assert "te0 with tr7, te1 with tr8 and te2 with tr9" in result.finding
    assert ("Split the data again" in result.remedy) == (status == "not-met")


@pytest.mark.parametrize(("flights", "sought"), [(40, True), (5, False)])
def test_a_pass_says_whether_altered_copies_could_be_sought(tmp_path, flights, sought):
    result = evidence_gen.assess(project(tmp_path, fleet(0, flights), fleet(1, flights))).independence
    assert (result.status, "could not be sought" not in result.finding) == ("met", sought)


def test_flights_with_few_levels_are_equal_by_chance(tmp_path):
    training, test = (np.random.default_rng(seed).choice([10, 50], (200, 10, 1)).repeat(4, axis=2) for seed in (0, 1))
    measurements = evidence_gen.assess(project(tmp_path, training, test)).measurements
    assert (measurements.pairs[0].flights.pairs, measurements.datasets["test"].groups) == ((), 200)


@pytest.mark.parametrize("disguise", [noise(0, 0, 0, 0), noise(0.05, 0.05, 0.05, 0)])
def test_copies_within_a_set_are_one_draw_in_every_count(tmp_path, disguise):
    test = fleet(1, 120)
    test[0, :, 0] = np.linspace(97, 99, ROWS)
    scenarios = {"high": {"when": "a > 96.5", "min_draws": 3, "rationale": "Rare."}}
    copies = [disguise(test[0]), 2 * test[0] - disguise(test[0]), disguise(test[5])]
    results = evidence_gen.assess(project(tmp_path, fleet(0, 120), [*test, *copies], scenarios=scenarios))
    sampling = results.datasets["test"].sampling
    assert (sampling.groups, sampling.status, results.independence.status) == (120, "met", "met")
    assert "te123" not in sampling.finding
    assert "te122" in sampling.finding
    assert next(each for each in results.checks if each.id.startswith("scenario/test")).status != "met"


def test_copies_within_one_set_of_a_split_source(tmp_path):
    flights = fleet(0, 90)
    members = [("training", "validation", "test")[at % 3] for at in range(90)] + ["test"]
    write_csv(tmp_path / "split.csv", {"flight": [f"f{at}" for at in range(91)], "set": members})
    source = {
        "group": "flight",
        "split": {"file": "split.csv", "shares": {"training": 0.4, "validation": 0.3, "test": 0.3}},
    }
    results = evidence_gen.assess(
        write_project(tmp_path, ODD, {"all": table([*flights, flights[2]], "f")}, {"all": source})
    )
    assert [each.groups for each in results.measurements.datasets.values()] == [30, 30, 30]


def test_leaks_csv_lists_every_group_as_text(tmp_path):
    training = fleet(0, 60)
    project(tmp_path, training, [*fleet(1, 60), training[3]], prefixes=("=f", "=f"))
    found = [(row["dataset"], row["name"], row["other_dataset"], row["other_name"]) for row in leaks(tmp_path)]
    shared = {("test", f"flight = =f{at}", "training", f"flight = =f{at}") for at in range(60)}
    assert sorted(found) == sorted([*shared, ("test", "'=f60", "training", "'=f3")])


def test_leaks_csv_lists_shared_and_repeated_ids(tmp_path):
    rows = table(fleet(0, 10), "")
    data = {
        "training": rows | {"n": range(300)},
        "test": table(fleet(1, 10), "") | {"n": [*range(280, 560)] + [500] * 20},
    }
    write_project(tmp_path, ODD, data, {name: {"id": "n"} for name in data})
    found = [(row["name"], row["other_dataset"], row["row"]) for row in leaks(tmp_path)]
    assert found == [*((f"n = {280 + at}", "training", str(at + 1)) for at in range(20)), ("n = 500", "test", "221")]


@pytest.mark.parametrize("repeated", [False, True])
def test_a_missing_value_is_not_a_repeat(tmp_path, repeated):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0, 100, (2, 3000)).round(1)
    columns = {
        "a": a.tolist(),
        "b": ["" if gap else each for each, gap in zip(b, rng.random(3000) < 1 / 3, strict=True)],
    }
    data = {"test": {name: cells * (1 + repeated) for name, cells in columns.items()}}
    sampling = (
        evidence_gen.assess(write_project(tmp_path, {name: ODD[name] for name in "ab"}, data)).datasets["test"].sampling
    )
    assert (sampling.refuted, "Among them are “a = " in sampling.finding) == (repeated, repeated)
