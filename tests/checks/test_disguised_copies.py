"""Copies between sets, whatever their ids and digits, and repeats within one. All but the ADS-B data is simulated."""

import re
import runpy

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, UNIFORM, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.checks.representativeness.targets import reference_doubt
from evidence_gen.copies import row_sample
from evidence_gen.copies.signs.repeats import repeat_doubt
from evidence_gen.odd.domain import Domain

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "copies.py"))
ODD = {name: uniform(0, 1000, bins=10, unit="ft") for name in "abc"}


def drawn(seed, rows=1000):
    return np.random.default_rng(seed).uniform(0, 1000, (rows, 3))


def columns(rows, first=0):
    return dict(zip("abc", rows.T, strict=True)) | {"n": range(first, first + len(rows))}


def assess(folder, keys=None, odd=ODD, criteria=None, **sets):
    data = {name: columns(rows, 10**6 * at) for at, (name, rows) in enumerate(sets.items())}
    datasets = dict.fromkeys(data, {"id": "n"} if keys is None else keys)
    return evidence_gen.assess(write_project(folder, odd, data, datasets, criteria=criteria or {}))


def repeats(results):
    return repeat_doubt(Domain.of(results.project), results.measurements.datasets["test"])


def doubt(results, name="a"):
    return reference_doubt(Domain.of(results.project), results.measurements, "test", name)


@pytest.mark.parametrize(("kind", "rate"), [("COPIED", 1), ("HONEST", 0)])
def test_the_benchmark_s_first_runs(kind, rate):
    assert {name: BENCHMARK["rate"](each, 3) for name, each in BENCHMARK[kind].items()} == dict.fromkeys(
        BENCHMARK[kind], rate
    )


DISGUISES = {
    "none": (10, lambda rows: rows, "not-met"),
    "rounded": (50, lambda rows: rows.round(), "inconclusive"),
    "through metres": (50, lambda rows: (rows * 0.3048).round(1) / 0.3048, "inconclusive"),
    "jittered": (50, lambda rows: rows + np.random.default_rng(2).normal(0, 1, rows.shape), "inconclusive"),
    "other rows": (50, lambda rows: drawn(3, 50), "met"),
}


@pytest.mark.requirement(id="PE-15")
@pytest.mark.parametrize(("rows", "disguise", "status"), DISGUISES.values(), ids=DISGUISES)
def test_training_rows_under_new_ids(tmp_path, rows, disguise, status):
    test = np.vstack([drawn(1, 1000 - rows), disguise(drawn(0)[:rows])])
    results = assess(tmp_path, training=drawn(0), test=test)
    assert (results.independence.status, results.independence.shared_rows) == (status, 0)
    if status == "not-met":
        assert all(leak.row > 990 for leak in results.measurements.pairs[0].equal_rows)
        assert len(results.measurements.pairs[0].equal_rows) == 10


@pytest.mark.parametrize(("limit", "status"), [(0, "not-met"), (0.09, "not-met"), (0.1, "met")])
def test_only_training_and_validation_may_share_what_max_shared_allows(tmp_path, limit, status):
    sets = {"training": drawn(0), "validation": np.vstack([drawn(0)[:50], drawn(1, 450)])}
    assert assess(tmp_path, criteria={"max_shared": limit}, **sets, test=drawn(2)).independence.status == status
    leaking = assess(tmp_path, criteria={"max_shared": limit}, training=sets["training"], test=sets["validation"])
    assert leaking.independence.status == "not-met"


def test_the_validation_set_is_the_training_file(tmp_path):
    project = write_project(tmp_path, ODD, {"training": columns(drawn(0))}, {"validation": {"files": "training.csv"}})
    assert evidence_gen.assess(project).check["independence"].status == "not-met"


def test_sets_apart_without_a_test_set_say_nothing_of_one(tmp_path):
    results = assess(tmp_path, training=drawn(0), validation=drawn(1))
    assert (results.check["independence"].status, results.item["DM-07-5(a)"].status) == ("met", "inconclusive")


@pytest.mark.parametrize(
    ("step", "keys", "status"), [(50, {}, "met"), (250, {}, "inconclusive"), (250, {"id": "n"}, "met")]
)
def test_honest_sets_on_a_grid_pass_unless_nothing_could_show_a_copy(tmp_path, step, keys, status):
    training, test = (np.rint(drawn(seed) / step) * step for seed in (0, 1))
    independence = assess(tmp_path, keys, training=training, test=test).independence
    assert independence.pairs[0].status == independence.status == status
    assert ("`id`" in independence.remedy) == (status != "met")


def test_planned_rows_show_no_independence(tmp_path):
    data = {"training": columns(drawn(0)), "test": columns(drawn(1)) | {"evidence_gen_plan": [1] * 1000}}
    independence = evidence_gen.assess(write_project(tmp_path, ODD, data)).independence
    assert (independence.status, "from a plan" in independence.finding) == ("inconclusive", True)


@pytest.mark.parametrize("held", ["a", "abc"])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_set_as_its_own_reference_in_disguise(tmp_path, held, seed):
    reference = columns(drawn(seed, 3000) + np.random.default_rng(2).normal(0, 0.5, (3000, 3)))
    write_csv(tmp_path / "reference.csv", {name: reference[name] for name in held})
    target = UNIFORM | {"distribution": "empirical", "files": "reference.csv", "separate": True}
    results = assess(tmp_path, odd=ODD | {"a": ODD["a"] | {"target": target}}, test=drawn(0, 3000))
    assert (doubt(results) is not None) == (seed == 0)


def test_oversampled_rows_are_repeats_unless_a_group_holds_each(tmp_path):
    rows = drawn(0, 3000)
    top = np.flatnonzero(rows[:, 0] > 900)
    assert repeats(assess(tmp_path, test=rows)) is None
    rows[top] = rows[np.resize(top[:7], len(top))]
    results = assess(tmp_path, test=rows, training=drawn(1))
    assert f"{len(top) - 7} rows only repeat" in repeats(results).finding
    assert results.independence.status == "inconclusive"
    assert repeats(assess(tmp_path, {"group": "a"}, test=rows)) is None


@pytest.mark.parametrize("names", [("t.csv", "t.parquet"), ("v=1/t.csv", "v=2/t.csv")])
def test_one_table_in_two_files(tmp_path, names):
    table = columns(drawn(0).round(1))
    for name in names:
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        write_csv(path, table) if path.suffix == ".csv" else pq.write_table(pa.table(table), path)
    odd = ODD | {"v": {"categories": ["1", "2"], "target": UNIFORM}} if "=" in names[0] else ODD
    results = evidence_gen.assess(write_project(tmp_path, odd, datasets={"test": {"files": list(names)}}))
    assert re.search("1,000 rows.* only repeat", repeats(results).finding)


def test_a_few_flights_repeated_under_new_numbers(tmp_path):
    data = columns(np.tile(drawn(0, 100).round(), (50, 1))) | {"flight": np.arange(5000) // 20}
    results = evidence_gen.assess(write_project(tmp_path, ODD, {"test": data}, {"test": {"group": "flight"}}))
    sampling = results.datasets["test"].sampling
    assert (sampling.groups, sampling.draws, sampling.refuted, sampling.status) == (5, 5, False, "inconclusive")
    copied = results.measurements.datasets["test"].copied_flights
    assert {name for each in copied for name in (each.name, each.match)} == set(map(str, range(250)))


def test_the_sample_does_not_depend_on_how_the_rows_are_split(tmp_path, monkeypatch):
    monkeypatch.setattr(row_sample, "SAMPLE_ROWS", 1000)
    rows, found = np.vstack([drawn(0, 4000), drawn(0, 30)]).round(), []
    for files in (1, 7):
        for at, part in enumerate(np.array_split(rows, files)):
            write_csv(tmp_path / f"{files}-{at}.csv", columns(part))
        data = {"training": columns(np.vstack([rows[:400], drawn(1).round()]))}
        results = evidence_gen.assess(write_project(tmp_path, ODD, data, {"test": {"files": f"{files}-*.csv"}}))
        found.append((results.measurements.pairs[0].values, results.measurements.datasets["test"].repeats))
    assert found[0] == found[1]
    assert 0 < found[0][0].sampled < 1000
    assert results.independence.status == "not-met"


@pytest.mark.parametrize("copied", [0, 1])
def test_real_flights_dealt_at_random(tmp_path, public_data, copied):
    table = pq.read_table(public_data / "adsb" / "paris.parquet")
    flight, dealt = table["flight"].to_numpy(), np.random.default_rng(0).permutation(236)
    for at, (name, flights) in enumerate({"training": dealt[:30], "test": dealt[30 - copied : 60]}.items()):
        kept = np.isin(flight, flights)
        renumbered = table.filter(kept).append_column("number", [flight[kept] + 1000 * at])
        pq.write_table(renumbered, tmp_path / f"{name}.parquet")
    target = UNIFORM | {"distribution": "empirical", "files": "training.parquet", "group": "number"}
    odd = {
        "altitude": uniform(0, 40_000, bins=10, target=target),
        "groundspeed": uniform(0, 600),
        "track": uniform(0, 360),
        "vertical_rate": uniform(-6000, 6000),
    }
    datasets = {name: {"files": f"{name}.parquet", "group": "number"} for name in ("training", "test")}
    results = evidence_gen.assess(write_project(tmp_path, odd, datasets=datasets))
    assert results.independence.status == ("not-met" if copied else "met")
    assert (doubt(results, "altitude") is not None, repeats(results)) == (bool(copied), None)
