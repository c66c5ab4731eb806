"""The order of whole flights decides nothing, and pieces of one recording are no draws. All data is simulated."""

import numpy as np
import pandas as pd
import pytest
from checks.cases import assess
from scipy.special import ndtr
from support import read_csv, run, uniform, write_csv

import evidence_gen
from evidence_gen.data import blocks

XYZ = {name: uniform(0, 1, bins=10) for name in "xyz"}
GROUPED = {"group": "flight"}


def fleet(flights, seed, rows=(8, 40)):
    """Each flight swings smoothly, and its season moves x."""
    random = np.random.default_rng(seed)
    flight = np.repeat(np.arange(flights), random.integers(*rows, flights))
    data = pd.DataFrame({"flight": flight, "season": random.normal(size=flights)[flight]})
    phase = data.groupby("flight").cumcount().to_numpy() * 3 / rows[1]
    for name in "xyz":
        a, b = random.normal(size=(2, flights))[:, flight]
        data[name] = a * np.cos(phase) + b * np.sin(phase)
    data["x"] = 0.6 * data["x"] + 0.8 * data["season"]
    return data.assign(**{name: ndtr(data[name]).round(6) for name in "xyz"})


def legs(aircraft, each, seed=0):
    """x and y are the position and z is the height. Each leg starts where that aircraft's last one landed."""
    random, along = np.random.default_rng(seed), np.linspace(0, 1, 30)
    stops = random.random((aircraft, each + 1, 2, 1))
    x, y = (stops[:, :-1] * (1 - along) + stops[:, 1:] * along).reshape(-1, 2, 30).swapaxes(0, 1)
    z = np.sin(np.pi * along).clip(0) * random.uniform(0.5, 1, (len(x), 1))
    return pd.DataFrame({"flight": np.arange(x.size) // 30, "x": x.ravel(), "y": y.ravel(), "z": z.ravel()})


def by_flight(data, key):
    return data.iloc[np.argsort(np.asarray(key), kind="stable")]


def shuffled(data, column="flight", seed=0):
    return by_flight(data, np.random.default_rng(seed).permutation(data[column].max() + 1)[data[column]])


def statuses(folder, sets, files):
    for name, data in sets.items():
        for number, part in data.groupby(pd.factorize(data["flight"])[0] * files // data["flight"].nunique()):
            write_csv(folder / f"{name}-{number:03}.csv", part.to_dict("list"))
    results = assess(folder, XYZ, datasets={name: {"files": [f"{name}-*.csv"], **GROUPED} for name in sets})
    return {check.id: check.status for check in results.checks}


@pytest.mark.requirement(id="TR-07")
@pytest.mark.parametrize(("flights", "seed"), [(40, 1), (130, 2), (400, 3)])
def test_whole_flights_in_any_order_in_any_files_and_under_any_numbers_give_the_same_statuses(tmp_path, flights, seed):
    sets = {"training": fleet(flights, seed), "test": fleet(flights, seed + 10)}
    sets["test"]["flight"] += flights
    first, random = statuses(tmp_path / "first", sets, 1), np.random.default_rng(seed)
    assert first["sampling/test"] == ("met" if flights > 100 else "inconclusive")
    orders = {
        1: lambda data: by_flight(data, data["season"]),
        2: lambda data: by_flight(data, data.groupby("flight")["y"].transform("first")),
        7: lambda data: by_flight(data, -data.groupby("flight")["z"].transform("mean")),
        25: lambda data: shuffled(data, seed=seed),
    }
    for files, order in orders.items():
        numbers = random.permutation(2 * flights) + 5000
        other = {
            name: order(data).pipe(lambda d, n=numbers: d.assign(flight=n[d["flight"]])) for name, data in sets.items()
        }
        assert statuses(tmp_path / str(files), other, files) == first


def sampling(folder, data, keys=GROUPED, odd=XYZ):
    return assess(folder, odd, {"test": data.to_dict("list")}, {"test": keys}).check["sampling/test"]


@pytest.mark.parametrize("order", [lambda data: data, shuffled])
def test_the_legs_of_one_aircraft_are_whole_flights(tmp_path, order):
    assert sampling(tmp_path, order(legs(10, 20))).status == "met"


def pieces(length, rows=1200, seed=0):
    data = fleet(5, seed, (rows, rows + 1)).rename(columns={"flight": "source"})
    return data.assign(flight=np.arange(len(data)) // length)


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("length", [2, 7, 40])
@pytest.mark.parametrize("names", ["x", "xyz"])
def test_pieces_in_order_are_refuted(tmp_path, length, names):
    check = sampling(tmp_path, pieces(length), odd={name: XYZ[name] for name in names})
    assert (check.status, "end where another one starts" in check.finding) == ("inconclusive", True)


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("length", [7, 40])
def test_shuffled_pieces_are_refuted(tmp_path, length):
    check = sampling(tmp_path, shuffled(pieces(length)))
    assert (check.status, "end where another one starts" in check.finding) == ("inconclusive", True)


def test_more_pieces_than_the_table_of_flights_names_are_refuted_wherever_the_blocks_end(tmp_path, monkeypatch):
    data = pieces(3, rows=6600)
    whole = sampling(tmp_path, data)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 50_000)
    assert "of 9,999 groups end where" in whole.finding == sampling(tmp_path, data).finding


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize(
    ("keys", "order"), [({"id": "window"}, "window"), ({"group": "window"}, "window"), ({"time": "at"}, "their times")]
)
def test_shuffled_rows_of_one_recording_are_put_back_in_order(tmp_path, keys, order):
    data = pieces(1, rows=200)[list("xyz")]
    moments = pd.Timestamp("2026-01-01") + pd.to_timedelta(data.index, "s")
    named = {"window": "w" + data.index.astype(str), "at": moments.astype(str)}
    check = sampling(tmp_path, data.assign(**named).sample(frac=1, random_state=0), keys)
    assert (check.status, f"in the order of {order}," in check.finding) == ("inconclusive", True)
    honest = data.assign(**dict(zip("xyz", np.random.default_rng(0).random((3, 1000)), strict=True)))
    honest = honest.sort_values("x").assign(**named).sample(frac=1, random_state=0)
    assert sampling(tmp_path, honest, keys).status == "met"


@pytest.mark.parametrize(
    ("column", "status"),
    [*((name, "inconclusive") for name in ("test_flight_id", "FlightNum", "track_id")), ("category_id", "met")],
)
def test_a_column_that_init_would_propose_is_tested(tmp_path, column, status):
    data = fleet(60, 0).sample(frac=1, random_state=0).rename(columns={"flight": column})
    assert sampling(tmp_path, data, {}).status == status
    in_memory = evidence_gen.assess(tmp_path, tables={"test": data}, cache=False)
    assert in_memory.check["sampling/test"].status == status


@pytest.mark.requirement(id="PE-15")
@pytest.mark.parametrize(
    ("column", "values", "status"),
    [
        ("video", 50, "inconclusive"),
        ("video", 10**6, "met"),
        ("airport", 50, "met"),
        ("icao24", 50, "met"),
        ("night_flight", 2, "met"),
    ],
)
def test_sets_share_no_single_recording_beside_their_group(tmp_path, column, values, status):
    data = fleet(300, 0).rename(columns={"flight": "window"})
    data[column] = data["window"] % values
    sets = {"training": data[data["window"] < 200], "test": data[data["window"] >= 200]}
    keys = {name: {"group": "window"} for name in sets}
    result = assess(tmp_path, XYZ, {name: each.to_dict("list") for name, each in sets.items()}, keys).independence
    assert (result.status, "share 50 values of video" in result.finding) == (status, status != "met")
    if status != "met":
        run("build", tmp_path, "--out", tmp_path / "out", "--format", "html")
        assert {row["name"] for row in read_csv(tmp_path / "out" / "leaks.csv")} == {f"video = {n}" for n in range(50)}
        assert "“video = " in result.finding
