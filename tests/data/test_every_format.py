"""What holds across formats: nested fields, key=value folders, table folders, and files that are not tables."""

import gzip
import io
import json
import tarfile

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from data.reading import read, refusal, source_of, write
from support import uniform, write_project

import evidence_gen
from evidence_gen.data.places import find_files
from evidence_gen.errors import DataError
from evidence_gen.planning.file import is_read

NESTED = [{"gps": {"fix": {"alt": 1.5}, "mode": "3D"}}, {"gps": None}, {"gps": {"fix": None, "mode": "2D"}}]
WRITERS = {
    "parquet": lambda rows, path: pyarrow.parquet.write_table(pa.Table.from_pylist(rows), path),
    "arrow": lambda rows, path: pyarrow.feather.write_feather(pa.Table.from_pylist(rows), path),
    "jsonl": lambda rows, path: path.write_text("".join(json.dumps(row) + "\n" for row in rows)),
    "blank.jsonl": lambda rows, path: path.write_text("".join(json.dumps(row) + "\n\n" for row in rows)),
    "json": lambda rows, path: path.write_text(json.dumps(rows)),
}
FLAT_WRITERS = WRITERS | {
    "csv": lambda rows, path: path.write_text("alt\n" + "".join(f"{row['alt']}\n" for row in rows)),
    "npz": lambda rows, path: np.savez(path, alt=[row["alt"] for row in rows]),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_nested_fields(tmp_path, suffix):
    WRITERS[suffix](NESTED, path := tmp_path / f"data.{suffix}")
    result = read(path, ["gps.fix.alt"], ["gps.mode"])
    assert (result.numbers["gps.fix.alt"], result.labels["gps.mode"]) == ([1.5, None, None], ["3D", None, "2D"])
    assert set(source_of(path).preview().names) == {"gps.fix.alt", "gps.mode"}
    assert "'gps.fix'" in refusal(path, ["gps"]).remedy


def test_a_unit_in_a_column_s_metadata(tmp_path):
    schema = pa.schema([pa.field("alt", pa.float64(), metadata={"units": "m"})])
    pyarrow.parquet.write_table(pa.table([[1.0]], schema=schema), tmp_path / "data.parquet")
    assert read(tmp_path / "data.parquet", ["alt"]).units == {"alt": "m"}


@pytest.mark.parametrize("suffix", FLAT_WRITERS)
def test_folders_give_columns_that_the_file_lacks(tmp_path, suffix):
    FLAT_WRITERS[suffix]([{"alt": 1}, {"alt": 2}], path := tmp_path / f"data.{suffix}")
    name = f"alt=9/flap=15/sky=light%20rain/{path.name}"
    result = read(path, ["alt", "flap"], ["sky"], name=name)
    assert (result.numbers, result.labels) == ({"alt": [1, 2], "flap": [15, 15]}, {"sky": ["light rain"] * 2})
    assert source_of(path, name).preview().names == ("alt", "flap", "sky")


def test_folders_before_an_absolute_pattern_s_first_wildcard(tmp_path):
    """The two files have the same bytes and are printed under the same name, and the cache must not confuse them."""
    for flap, counts in ((5, [2, 0]), (15, [0, 2])):
        (folder := tmp_path / "lake" / f"flap={flap}").mkdir(parents=True)
        write(folder, "alt\n1\n2\n")
        odd = {"alt": uniform(0, 4), "flap": uniform(0, 20, bins=2)}
        project = write_project(tmp_path / "project", odd, datasets={"test": {"files": f"{folder}/*.csv"}})
        assert evidence_gen.assess(project).datasets["test"].parameters["flap"].counts == counts


@pytest.mark.parametrize("pattern", ["lake", "lake/t", "lake/t/data", "**/*.parquet", "lake/t/data/k=1/a.parquet"])
@pytest.mark.parametrize(
    ("log", "words"),
    [("_delta_log/0.json", "Delta"), (".hoodie/hoodie.properties", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_a_table_with_superseded_rows_is_refused(tmp_path, log, words, pattern):
    for name in ("data/k=1/a.parquet", "metadata/notes.txt", log):
        assert name != log or find_files(pattern, tmp_path)
        (tmp_path / "lake/t" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lake/t" / name).touch()
    with pytest.raises(DataError, match=words):
        find_files(pattern, tmp_path)


def test_uncommitted_output_is_never_read(tmp_path):
    (tmp_path / "out/_temporary/0/task_1").mkdir(parents=True)
    for name in ("out/a.parquet", "out/_temporary/0/task_1/a.parquet"):
        (tmp_path / name).touch()
    assert [found.name for found in find_files("out", tmp_path)] == ["out/a.parquet"]
    for pattern in ("out/**/*.parquet", "out/*", "out/_temporary/0/task_1/a.parquet"):
        with pytest.raises(DataError, match="uncommitted"):
            find_files(pattern, tmp_path)


def test_only_a_pattern_with_no_match_is_taken_not_to_read_a_plan(tmp_path):
    project = evidence_gen.load_project(
        write_project(tmp_path, {"alt": uniform(0, 4)}, datasets={"test": {"files": "t/*"}})
    )
    plan = write(tmp_path, "")
    assert not is_read(plan, project)
    (tmp_path / "t/_delta_log").mkdir(parents=True)
    write(tmp_path / "t", "")
    with pytest.raises(DataError, match="Delta"):
        is_read(plan, project)


def tar():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (tar(), "a tar archive"),
        (gzip.compress(tar()), "a tar archive, compressed with gzip"),
        (gzip.compress(b"PAR1\x15\x04"), "Parquet, compressed with gzip"),
        (b"\x89PNG\r\n\x1a\n\0\0", "an image"),
        (np.random.default_rng(0).bytes(5000), "binary data"),
        (np.arange(500, dtype="f4").tobytes(), "binary data"),
        (np.arange(5000, dtype="u2").tobytes(), "binary data"),
    ],
    ids=range(7),
)
def test_a_binary_file_is_named_for_what_it_is(tmp_path, content, words):
    assert words in refusal(write(tmp_path, content)).cause


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32-be"])
def test_wide_text_is_not_called_binary(tmp_path, encoding):
    assert "encoding:" in refusal(write(tmp_path, "alt,speed\n1,2\n".encode(encoding))).remedy
