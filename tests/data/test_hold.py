"""`hold`, against a loop over the rows."""

import json

import pyarrow as pa
import pyarrow.parquet
import pytest
from data.reading import read, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import uniform, write_project

import evidence_gen
from evidence_gen import limits

rows = st.tuples(
    st.sampled_from(["A", "A", "A", "B", "B", "C", None]),
    st.sampled_from([None, None, None, 1.5, 2.0, -9999.0]),
    st.sampled_from([None, None, "up", "down"]),
)
NAMES = ("flight", "alt", "gear")


def held(table, column, most):
    cells, flights = [], {}
    for row in table:
        last, age = flights.get(row[0], (None, 0)) if row[0] else (None, 0)
        last, age = flights[row[0]] = (last, age + 1) if row[column] is None else (row[column], 0)
        cells.append(last if age <= most else None)
    return cells


def stored(folder, table, kind):
    records = [dict(zip(NAMES, row, strict=True)) for row in table]
    if kind == "csv":
        lines = (",".join(["t", *(" " if cell is None else str(cell) for cell in row)]) for row in table)
        return write(folder, "\n".join(["clock,flight,alt,gear", *lines, ""]))
    if kind == "jsonl":
        return write(folder, "".join(json.dumps(record) + "\n" for record in records), "data.jsonl")
    if kind == "memory":
        return pa.Table.from_pylist(records)
    pyarrow.parquet.write_table(pa.Table.from_pylist(records), folder / "data.parquet", row_group_size=4)
    return folder / "data.parquet"


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "memory"])
@settings(max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(table=st.lists(rows, min_size=1, max_size=25), most=st.integers(1, 5), block=st.sampled_from([None, 1, 3, 40]))
def test_any_format_in_any_blocks_holds_like_a_loop(tmp_path, kind, table, most, block):
    content = stored(tmp_path, table, kind)
    result = read(content, ["alt"], ["gear"], block=block, group=("flight",), hold=most, missing=["-9999"])
    assert result.numbers["alt"] == [None if cell == -9999 else cell for cell in held(table, 1, most)]
    assert [(cell or "").strip() or None for cell in result.labels["gear"]] == held(table, 2, most)
    filled = sum(cell != row[at] for at in (1, 2) for cell, row in zip(held(table, at, most), table, strict=True))
    assert f"({filled} empty cell" in result.reading.description


def test_a_written_nan_is_a_missing_value_and_ends_the_hold(tmp_path):
    path = write(tmp_path, "t,alt\n0,5\n1,\n2,NaN\n3,\n4,6\n")
    assert read(path, ["alt"], hold=9).numbers["alt"] == [5, 5, None, None, 6]


def test_nothing_is_held_from_one_file_into_the_next(tmp_path):
    write(tmp_path, "t,alt\n0,1\n1,\n2,\n3,\n4,1\n", "a.csv")
    write(tmp_path, "t,alt\n0,\n1,8\n2,\n", "b.csv")
    keys = {"files": "?.csv", "group": {"per": "file"}, "csv": {"hold": 2}}
    results = evidence_gen.assess(write_project(tmp_path, {"alt": uniform(0, 10, bins=2)}, datasets={"test": keys}))
    assert results.datasets["test"].parameters["alt"].counts == [4, 2]
    reading = results.measurements.datasets["test"].files[0].reading
    assert reading == "CSV, commas, values held for up to 2 rows (2 empty cells filled)"


def test_nothing_is_held_from_one_group_into_the_next(tmp_path):
    write(tmp_path, "flight,alt\nA,1\nA,\nB,\nB,8\nB,\nB,\n")
    keys = {"files": "data.csv", "group": "flight", "csv": {"hold": 5}}
    results = evidence_gen.assess(write_project(tmp_path, {"alt": uniform(0, 10, bins=2)}, datasets={"test": keys}))
    assert results.datasets["test"].parameters["alt"].counts == [2, 3]


@pytest.mark.parametrize("block", [None, 1, 9])
def test_groups_may_take_turns_within_the_limit(tmp_path, monkeypatch, block):
    monkeypatch.setattr(limits, "HOLD_GAP", 3)
    path = write(tmp_path, "flight,alt\nA,1\nB,8\nB,\nA,\nB,\nB,\nB,\nA,\nA,2\nA,\n")
    result = read(path, ["alt"], block=block, group=("flight",), hold=3)
    assert result.numbers["alt"] == [1, 8, 8, 1, 8, 8, None, None, 2, 2]
