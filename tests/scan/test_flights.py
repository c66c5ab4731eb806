"""The table of flights, and that nothing rests on the flights' numbers or files. All data is simulated."""

import json

import numpy as np
import pandas as pd
import pytest
from checks.cases import assess
from scipy.special import ndtr
from support import UNIFORM, run, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.common.serialising import plain
from evidence_gen.data import blocks
from evidence_gen.scan.flights import STEPS
from evidence_gen.scan.tally import Tally

BY_PHASE = {
    "source": "expert",
    "rationale": "Assumed.",
    "given": "phase",
    "cases": {"day": "uniform", "night": "uniform"},
}
ODD = {
    "phase": {"categories": ["day", "night"], "target": UNIFORM},
    "x": uniform(0, 1, bins=10),
    "y": {"range": [0, 1], "bins": 10, "target": BY_PHASE},
}
GROUPED = {"test": {"group": "flight"}}


def fleet(flights, seed=0, rows=(2, 12)):
    random = np.random.default_rng(seed)
    flight = np.repeat(np.arange(flights), random.integers(*rows, flights))
    x, y = ndtr((random.normal(size=(2, flights))[:, flight] + random.normal(size=(2, len(flight)))) / 2**0.5).round(6)
    return pd.DataFrame({"flight": flight, "phase": random.choice(["day", "night"], flights)[flight], "x": x, "y": y})


def assess_files(folder, data, files, **top):
    """The flights keep their order, and each lies whole in one file."""
    file = pd.factorize(data["flight"])[0] * files // data["flight"].nunique()
    for number, part in data.groupby(file):
        write_csv(folder / f"part-{number:03}.csv", part.to_dict("list"))
    return assess(folder, ODD, None, {"test": {"group": "flight", "files": ["part-*.csv"]}}, **top)


@pytest.mark.requirement(id="TR-07")
@pytest.mark.parametrize(("flights", "seed"), [(40, 1), (130, 2), (260, 3), (400, 4), (1500, 5)])
def test_other_numbers_and_other_files_give_the_same_verdicts_to_the_last_bit(tmp_path, flights, seed):
    data, random = fleet(flights, seed), np.random.default_rng(seed)
    top = {
        "scenarios": {"high": {"when": "x > 0.9", "min_draws": 30}},
        "criteria": {"completeness": {"min_per_cell": 2}},
    }
    first = assess_files(tmp_path / "first", data, 1, **top)
    for files, ids in ((1, random.permutation(flights) + 7000), (3, np.arange(flights)), (25, random.random(flights))):
        names = np.array([f"F{each}" for each in ids])
        other = assess_files(tmp_path / str(files), data.assign(flight=names[data["flight"]]), files, **top)
        assert [check.status for check in other.checks] == [check.status for check in first.checks]
        for part in ("parameters", "completeness", "scenarios", "extremes", "plan"):
            assert plain(getattr(other.datasets["test"], part)) == plain(getattr(first.datasets["test"], part))


@pytest.mark.parametrize("seed", range(6))
def test_a_case_of_85_flights_has_85_draws_and_does_not_pass(tmp_path, seed):
    data = fleet(400, seed, rows=(30, 31))
    data["phase"] = np.where(data["flight"] < 85, "night", "day")
    data["y"] = np.random.default_rng(seed).random(len(data))  # a fit that only the minimum keeps from passing
    data["flight"] += 1000 * seed
    results = assess(tmp_path, ODD, {"test": data.to_dict("list")}, GROUPED).datasets["test"].parameters
    assert (results["y[phase=day]"].status, results["y[phase=night]"].status) == ("met", "inconclusive")
    assert "85 " in results["y[phase=night]"].finding


def scanned(monkeypatch, folder, data):
    """The results, and the table that the scan built on the way."""
    tables, with_flights = [], Tally.with_flights
    monkeypatch.setattr(Tally, "with_flights", lambda *both: tables.append(both[1]) or with_flights(*both))
    return assess(folder, ODD, {"test": data.to_dict("list")}, GROUPED), tables[0]


def test_the_table_equals_what_pandas_counts_in_interleaved_rows_and_small_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 2000)
    data = fleet(60).sample(frac=1, random_state=0)
    data["flight"] = "N" + data["flight"].astype(str)
    data.loc[data.index[:9], "x"] = np.nan
    data.loc[data.index[9:20], "y"] = 1.5
    _, table = scanned(monkeypatch, tmp_path, data)
    names, inside, by_flight = list(table.names), data[data["y"] <= 1], data.groupby("flight")["x"]
    bins = pd.crosstab(inside["flight"], np.floor(inside["x"] * 10)).reindex(names, fill_value=0)
    assert sorted(names) == sorted(set(data["flight"]))
    assert table.dense("bins x").tolist() == bins.to_numpy().tolist()
    assert table.dense("rows").T.tolist() == [data["flight"].value_counts()[names].tolist()]
    rows, total, squares = table.dense("moments x").T
    assert rows.tolist() == by_flight.count()[names].tolist()
    assert total / rows / STEPS + 0.5 == pytest.approx(by_flight.mean()[names].to_numpy(), abs=1e-5)
    variance = (squares / rows - (total / rows) ** 2) / STEPS**2
    assert variance == pytest.approx(by_flight.var(ddof=0)[names].to_numpy(), abs=1e-5)


@pytest.mark.parametrize(("flights", "pooled"), [(10_000, False), (10_001, True)])
def test_flights_are_pooled_past_the_limit_wherever_the_blocks_end(tmp_path, monkeypatch, flights, pooled):
    data = fleet(flights, rows=(1, 4))
    results, whole = scanned(monkeypatch, tmp_path, data)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 50_000)
    assert plain(scanned(monkeypatch, tmp_path, data)[1]) == plain(whole)
    assert (whole.pooled, len(whole.names)) == (pooled, 0 if pooled else flights)
    assert results.check["representativeness/test/y"].status == "met"


def test_the_results_name_no_flight_and_verify_finds_altered_counts(tmp_path):
    data = fleet(50)
    data["flight"] = "secret-" + data["flight"].astype(str)
    project = write_project(tmp_path, ODD, {"test": data.to_dict("list")}, GROUPED)
    run("assess", project, "--out", tmp_path / "out")
    path = tmp_path / "out/results.json"
    stored = json.loads(path.read_text(encoding="utf-8"))
    assert "secret-" not in json.dumps(stored)
    assert evidence_gen.verify(path.parent) == []
    parameters = stored["measurements"]["datasets"]["test"]["tally"]["parameters"]
    for packed, cause in ((parameters["y[phase=day]"]["scatter"]["packed"], "do not add up"), ("AAAA", "not a valid")):
        parameters["x"]["scatter"]["packed"] = packed
        path.write_text(json.dumps(stored), encoding="utf-8")
        assert cause in " ".join(evidence_gen.verify(path.parent))
