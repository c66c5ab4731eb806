"""Shared rows and groups are counted exactly, and no spelling or format hides one."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from checks.cases import assess
from support import uniform, write_csv, write_project

import evidence_gen
from evidence_gen.copies.comparing import overlap
from evidence_gen.copies.identity import count_distinct
from evidence_gen.errors import DataError

pytestmark = pytest.mark.filterwarnings("error")
ODD = {"x": uniform(0, 1, bins=10)}
NOON = dt.datetime(2027, 1, 2, 12, 0, 0, 250_000)
UUID = uuid.UUID("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")


def compared(folder, stored, written, key="id"):
    """A training set in Parquet against a test set in CSV."""
    pq.write_table(pa.table({"x": [0.25] * len(stored), "n": stored}), folder / "training.parquet")
    datasets = {"training": {"files": "training.parquet", key: "n"}, "test": {key: "n"}}
    return assess(folder, ODD, {"test": {"x": [0.75] * len(written), "n": written}}, datasets).independence


@pytest.mark.requirement(id="PE-06")
@pytest.mark.parametrize(
    ("stored", "written"),
    [
        (pa.array([17]), ["17", "17.0", " 017 ", "+17", "1.7e1", "17,00"]),
        (pa.array([-17], pa.int8()), ["-17", "−17", "-017."]),
        (pa.array([17.0], pa.float32()), ["17"]),
        (pa.array([0.0]), ["-0", "0.000", "-0.0"]),
        (pa.array([0.1], pa.float32()), ["0.1", ".10", "0,1", "1e-1"]),
        (pa.array(np.float16([0.1])), ["0.1"]),
        (pa.array([0.1 + 0.2]), ["0.3"]),
        (pa.array([Decimal("123456789012345677.00")]), ["123456789012345677", "+123456789012345677"]),
        (pa.array([2**64 - 1], pa.uint64()), ["18446744073709551615", "018446744073709551615"]),
        (pa.array([1e15]), ["1000000000000000"]),
        (pa.array([True]), ["TRUE"]),
        (pa.array(["Orléans/A.png"]).dictionary_encode(), ["ORLE\u0301ANS\\a.PNG "]),
        (pa.array([b"run 7"]), ["Run 7"]),
        (pa.array([UUID.bytes], pa.binary(16)), [str(UUID), UUID.hex.upper(), f"{{{UUID}}}"]),
        (pa.array([NOON], pa.timestamp("ns")), ["2027-01-02T12:00:00.25", "2027-01-02 12:00:00.250Z"]),
        (pa.array([NOON], pa.timestamp("ms", "Asia/Tokyo")), ["2027-01-02T13:00:00.25+01:00"]),
        (pa.array([NOON.date()]), ["2027-01-02", "2027-01-02 00:00", "2027-01-01T19:00:00-0500"]),
        (pa.array([dt.time(6, 30)]), ["06:30", "06:30:00"]),
        (pa.array([1500], pa.duration("ms")), ["1.5"]),
    ],
    ids=lambda value: str(value.type) if isinstance(value, pa.Array) else "",
)
def test_an_id_is_the_same_in_every_format_and_spelling(tmp_path, stored, written):
    result = compared(tmp_path, stored, written)
    assert (result.status, result.shared_rows) == ("not-met", len(written))


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ([2**53, 1, -5], [2**53 + 1, 10, 5]),
        (["a1", "a 2", "2027-13-45T00:00+01:00"], ["a01", "a2", "t"]),
        (["400000", "3c6444", "000100"], ["4000e2", "400001", "3c6445", "0001e2"]),
        ([1700000000.001], ["1700000000.002"]),
        ([NOON], ["2027-01-02T12:00:00.025", "2027-01-02T12:00:00.25+01:00"]),
    ],
)
def test_different_ids_stay_different(tmp_path, stored, written):
    result = compared(tmp_path, stored, written)
    assert (result.status, result.shared_rows) == ("met", 0)


@pytest.mark.requirement(id="PE-06")
@pytest.mark.parametrize("key", ["id", "group"])
@pytest.mark.parametrize(
    ("stored", "written", "told"),
    [
        ([17, 18], ["run-17", "run-19"], "n holds whole numbers in training.parquet, but text in test"),
        ([NOON], ["02/01/2027 12:00"], "dates or times"),
        ([NOON], [int(NOON.timestamp())], "dates or times"),
        (np.float32([1 / 3, 1 / 7]), [1 / 3, 1 / 9], "fractions of 10 digits or more in test.csv"),
        ([1234], ["1,234"], "whole numbers"),
        ([1, None], [2, 3], "empty in 1 row"),
    ],
)
def test_no_match_between_ids_that_could_not_match_shows_nothing(tmp_path, key, stored, written, told):
    result = compared(tmp_path, stored, written, key)
    assert result.status == "inconclusive"
    assert told in result.finding


def test_named_rows_added_to_numbered_ones_raise_no_doubt(tmp_path):
    write_csv(tmp_path / "more.csv", {"x": [0.5] * 500, "n": [f"plan-{at}" for at in range(500)]})
    data = {"training": {"x": [0.1], "n": [1]}, "test": {"x": [0.2], "n": [2]}}
    datasets = {"training": {"id": "n"}, "test": {"id": "n", "files": ["test.csv", "more.csv"]}}
    assert assess(tmp_path, ODD, data, datasets).independence.status == "met"


def test_an_id_in_two_units_is_not_taken_for_two_rows(tmp_path):
    data, datasets = (
        {"training": {"x [km]": [1]}, "test": {"x": [1000]}},
        {"training": {"id": "x"}, "test": {"id": "x"}},
    )
    result = assess(tmp_path, {"x": uniform(0, 2000, unit="m")}, data, datasets).independence
    assert result.status == "inconclusive"
    assert "whole numbers (converted from km)" in result.finding
    data = {"training": {"x": [0], "t [s]": [1]}, "test": {"x": [0], "t [ms]": [1000]}}
    with pytest.raises(DataError, match="'t' is in 'ms' here, but in 's'"):
        assess(tmp_path, ODD, data, {name: {"id": "t"} for name in data})


def test_without_ids_values_match_through_units_and_float32(tmp_path):
    feet = np.random.default_rng(1).uniform(0, 1000, 50)
    pq.write_table(pa.table({"x": feet.astype(np.float32)}), tmp_path / "training.parquet")
    data, datasets = {"test": {"x [m]": feet[:20] * 0.3048}}, {"training": {"files": "training.parquet"}}
    result = assess(tmp_path, {"x": uniform(0, 1000, unit="ft")}, data, datasets).independence
    assert (result.status, result.shared_rows) == ("not-met", 20)


@pytest.mark.requirement(id="TR-06")
def test_shared_rows_and_groups_equal_those_of_python_sets(tmp_path, monkeypatch):
    monkeypatch.setattr(overlap, "_AT_ONCE", 500)
    random = np.random.default_rng(2)
    sets = {
        name: [(f"e{run}", step) for run, step in random.integers(0, [900, 12], (size, 2)).tolist()]
        for name, size in (("training", 900), ("validation", 300), ("test", 2000))
    }
    data = {
        name: {"x": [2] * len(rows), "run": [run for run, _ in rows], "step": [step for _, step in rows]}
        for name, rows in sets.items()
    }
    datasets = {name: {"group": "run", "id": ["step", "run"] if name == "test" else ["run", "step"]} for name in sets}
    result = assess(tmp_path, ODD, data, datasets).independence  # rows outside the ODD leak too
    test, others = sets.pop("test"), {row for rows in sets.values() for row in rows}
    assert result.shared_rows == sum(row in others for row in test)
    assert result.shared_groups == len({run for run, _ in test} & {run for run, _ in others})
    assert result.overlap.rows.by_dataset == {name: sum(row in rows for row in test) for name, rows in sets.items()}
    assert len(result.overlap.rows.examples) == 8
    for leak in result.overlap.rows.examples:
        run, step = test[leak.row - 1]
        assert (run, step) in others
        assert leak.identity == f"step = {step}, run = {run}"


@pytest.mark.requirement(id="TR-06")
def test_one_leaked_row_among_millions_is_found(tmp_path):
    random, ids = np.random.default_rng(3), np.arange(2_500_000)
    ids[2_345_678] = 1_234_567
    tables = {
        name: pa.table({"x": random.random(len(part)), "n": part})
        for name, part in (("training", ids[:2_000_000]), ("test", ids[2_000_000:]))
    }
    project = write_project(tmp_path, ODD, datasets={name: {"id": "n"} for name in tables})
    result = evidence_gen.assess(project, tables=tables).independence
    assert (result.status, result.shared_rows) == ("not-met", 1)
    assert [(leak.identity, leak.row) for leak in result.overlap.rows.examples] == [("n = 1234567", 345_679)]


def test_digests_that_agree_in_one_half_only_are_distinct():
    assert count_distinct(np.array([[7, 7, 3, 7], [1, 2, 1, 1]], np.uint64)) == 3
