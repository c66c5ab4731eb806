"""Parquet, Arrow and tables in memory."""

import datetime
import hashlib
from decimal import Decimal

import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest
from data.reading import read, refusal, write

from evidence_gen.data.numbers import widen
from evidence_gen.data.places import find_files

TABLE = pa.table({"alt": [0.3, None, 0.7, -9999.0], "speed": [1, 2, None, 4], "sky": ["NA", None, "rain", "rain"]})
NUMBERS = {"alt": [0.3, None, 0.7, None], "speed": [1, 2, None, 4]}


def save(folder, table, kind="parquet"):
    path = folder / "data.bin"
    if kind == "parquet":
        pyarrow.parquet.write_table(table, path, row_group_size=3)
    else:
        with (pa.ipc.new_file if kind == "file" else pa.ipc.new_stream)(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=3)
    return path


@pytest.mark.parametrize("kind", ["parquet", "file", "stream"])
@pytest.mark.parametrize(
    "alt",
    [
        TABLE["alt"],
        TABLE["alt"].cast(pa.float32()),
        TABLE["alt"].cast(pa.float32()).dictionary_encode(),
        pa.array([Decimal("0.3"), None, Decimal("0.7"), Decimal(-9999)], pa.decimal128(20, 9)),
        pa.array(["0.3", "n/a", " .7", "-9999.00"], pa.large_string()),
        pa.array([b"0.3", None, b"0.7", b""]),
    ],
)
def test_every_type_gives_the_same_values(tmp_path, kind, alt):
    path = save(
        tmp_path, pa.table({"sky": TABLE["sky"].dictionary_encode(), "Speed": TABLE["speed"], "alt [m]": alt}), kind
    )
    result = read(path, labels=["sky", "speed"], missing="-9999", block=2)
    assert result.numbers == NUMBERS
    assert result.labels == {"sky": ["NA", None, "rain", "rain"], "speed": [1, 2, None, 4]}
    assert (result.units, result.reading.sha256) == ({"alt": "m"}, hashlib.sha256(path.read_bytes()).hexdigest())


@pytest.mark.parametrize("kind", ["parquet", "file", "stream"])
def test_a_file_cut_anywhere_is_refused(tmp_path, kind):
    data = save(tmp_path, TABLE, kind).read_bytes()
    for size in range(8, len(data), 8):
        assert "truncated" in refusal(write(tmp_path, data[:size])).cause


def test_joined_streams_are_refused(tmp_path):
    assert "more data follows" in refusal(write(tmp_path, save(tmp_path, TABLE, "stream").read_bytes() * 2)).cause


def test_narrow_floats_become_their_shortest_decimals():
    random = np.random.default_rng(1)
    bits = random.integers(0, 2**32, 50_000, dtype=np.uint32).view(np.float32)
    usual = (random.normal(size=50_000) * 10.0 ** random.integers(-6, 9, 50_000)).astype(np.float32)
    edges = np.array([0, np.inf, -np.inf, *2.0 ** np.arange(-149, 128)], np.float32)
    values = np.concatenate([bits[~np.isnan(bits)], usual, edges])
    np.testing.assert_array_equal(widen(values), values.astype(str).astype(float))
    assert widen(np.array([0.3, 0.7, 2048], np.float16)).tolist() == [0.3, 0.7, 2048]


def test_durations_are_seconds():
    result = read(pa.table({"tau": [datetime.timedelta(milliseconds=300), None]}), ["tau"])
    assert (result.numbers, result.units) == ({"tau": [0.3, None]}, {"tau": "s"})


@pytest.mark.parametrize(
    ("alt", "words", "line"),
    [
        ([True], "type bool, not numbers", None),
        ([datetime.date(2020, 1, 1)], "not numbers", None),
        ([[1.0]], "holds lists", None),
        (["1", "2", "1,299"], "'1,299' is not a number", 3),
    ],
)
def test_a_column_that_is_not_numbers(tmp_path, alt, words, line):
    problem = refusal(save(tmp_path, pa.table({"alt": alt})), ["alt"], block=2)
    assert (words in problem.cause, problem.line) == (True, line)


def test_tables_in_memory_have_the_same_values_and_hash():
    frame = TABLE.to_pandas().assign(other=[object(), 1, "x", None])
    tables = [
        TABLE,
        pa.concat_tables([TABLE[:1], TABLE[1:]]),
        frame,
        frame.set_index("sky"),
        frame.astype({"sky": "category", "alt": "float32"}),
        frame.assign(alt=pandas.Series(["0.3", None, 0.7, -9999], dtype=object)),
        polars.from_arrow(TABLE),
        polars.from_arrow(TABLE).with_columns(polars.col("sky").cast(polars.Categorical)),
    ]
    results = [read(table, labels=["sky"], missing="-9999", block=size) for size, table in enumerate(tables, 1)]
    assert results[0].numbers == NUMBERS
    assert all(result == results[0] for result in results)
    changed = read(frame.assign(sky=["N", None, "Arain", "rain"]), labels=["sky"], missing="-9999")
    assert changed.reading.sha256 != results[0].reading.sha256


@pytest.mark.parametrize("source", [5, "text", None, polars.LazyFrame])
def test_an_object_that_is_not_a_table(source):
    assert "cannot be read as a table" in refusal(source).cause


def test_a_partitioned_folder(tmp_path):
    table = pa.table({"alt": [1.0, 2.0, 3.0], "sky": ["a b", None, "c"], "flap": [0.5, 1, 1]})
    pyarrow.parquet.write_to_dataset(table, tmp_path, partition_cols=["sky", "flap"])
    for name in ("_SUCCESS", ".hidden", "part.crc"):
        write(tmp_path, "", name)
    files = [found.file.path for found in find_files(".", tmp_path)]
    results = [read(path, ["alt", "flap"], ["sky"], name=str(path.relative_to(tmp_path))) for path in files]
    assert [(*one.numbers["alt"], *one.numbers["flap"], *one.labels["sky"]) for one in results] == [
        (2, 1, None),
        (1, 0.5, "a b"),
        (3, 1, "c"),
    ]
