"""Which files are read, the cache, and what the command does with bad input."""

import hashlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from checks.cases import assess, even
from support import read_results, run, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.errors import DataError
from evidence_gen.scan import cache

ODD = {"x": uniform(0, 1, bins=10)}


def test_patterns_are_read_in_the_order_of_their_names_with_their_hashes(tmp_path):
    paths = [
        write_csv(tmp_path / name, {"x": [at / 9]}) for at, name in enumerate(["b/1.csv", "b/c/2.csv", "a[1].csv"])
    ]
    files = assess(tmp_path, ODD, datasets={"test": {"files": ["b/**/*.csv", "a[1].csv"]}}).datasets["test"].files
    assert [file.path for file in files] == ["b/1.csv", "b/c/2.csv", "a[1].csv"]
    assert [file.sha256 for file in files] == [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]


@pytest.mark.parametrize("pattern", ["tset.csv", "data/*.csv", "test.csv/*", "x" * 300])
def test_a_pattern_that_matches_nothing_is_refused_beside_one_that_does(tmp_path, pattern):
    with pytest.raises(DataError, match=r"matches no file|name too long") as raised:
        assess(tmp_path, ODD, {"test": {"x": [0]}}, {"test": {"files": ["test.csv", pattern]}})
    assert raised.value.problems[0].file == pattern


@pytest.mark.parametrize("names", [["a.csv", "a.csv"], ["a.csv", "copy/b.csv"], ["seed=1/a.csv", "seed=2/a.csv"]])
def test_the_same_content_twice_in_one_set_is_refused(tmp_path, names):
    for name in names:
        write_csv(tmp_path / name, {"x": [0.5]})
    with pytest.raises(DataError, match=f"{names[1]}: has the same content as {names[0]}"):
        assess(tmp_path, ODD, datasets={"test": {"files": names}})


def test_the_same_bytes_are_other_rows_where_the_folder_supplies_a_column(tmp_path):
    for sky in ("clear", "rain"):
        (part := tmp_path / "data" / f"sky={sky}").mkdir(parents=True)
        pq.write_table(pa.table({"x": [0.5]}), part / "0.parquet")
    results = assess(tmp_path, ODD | {"sky": {"categories": ["clear", "rain"]}}, datasets={"test": {"files": "data"}})
    assert results.datasets["test"].parameters["sky"].counts == [1, 1]


CHANGES = [
    {"odd": {"x": uniform(0, 1, bins=20)}},
    {"odd": {"x": uniform(0, 1, bins=10, resolution=0.1)}},
    {"odd": {"x": uniform(0, 1, bins=10, cells=3)}},
    {"exclusions": [{"where": {"x": [0, 0.05]}}]},
    {"criteria": {"completeness": {"bins": 7}}},
    {"datasets": {"test": {"columns": {"x": {"offset": 0.5}}}}},
    {"datasets": {"test": {"group": "run"}}},
    {"datasets": {"test": {"csv": {"missing": "0.005"}}}},
    {"data": {"test": {"x": [0.5] * 100}}},
]


@pytest.mark.parametrize("change", CHANGES)
def test_the_cache_never_outlives_a_change(tmp_path, change):
    start = {"odd": ODD, "data": {"test": {"x": even(100), "run": range(100)}}}
    before = serialising.plain(evidence_gen.assess(write_project(tmp_path, **start)).measurements)
    project = write_project(tmp_path, **start | change)
    cached, afresh = (
        serialising.plain(evidence_gen.assess(project, cache=used).measurements) for used in (True, False)
    )
    assert cached == afresh != before


def test_cached_files_are_not_scanned_and_a_damaged_entry_is_not_trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("EVIDENCE_GEN_CACHE", str(tmp_path / "cache"))
    data = {"training": {"x": even(50), "n": range(50)}, "test": {"x": even(50), "n": range(49, 99)}}
    project = write_project(tmp_path, ODD, data, {name: {"id": "n"} for name in data})
    first = serialising.plain(evidence_gen.assess(project))
    assert first["independence"]["shared_rows"] == 1
    with monkeypatch.context() as patch:
        patch.setattr(cache, "scan_file", None)
        assert serialising.plain(evidence_gen.assess(project)) == first
    for at, digests in enumerate((tmp_path / "cache").rglob("*.digests")):
        digests.write_bytes(bytes([at]) * digests.stat().st_size)
    assert serialising.plain(evidence_gen.assess(project)) == first


def test_the_command_exits_0_1_or_2_and_bad_input_leaves_earlier_outputs_alone(tmp_path):
    project, out = write_project(tmp_path, ODD, {"test": {"x": even(1000)}}), tmp_path / "out"
    assert run("assess", project, "--out", out).returncode == 0
    write_csv(tmp_path / "test.csv", {"x": [*even(700), *["NA"] * 300]})
    assert run("assess", project, "--out", out).returncode == 1
    assert read_results(out)["datasets"]["test"]["parameters"]["x"]["missing"] == 300
    earlier = {path: path.read_bytes() for path in out.iterdir()}
    for file, content, told in (
        ("test.csv", "x\n0.5\n12 ft\n", ["test.csv, line 3", "'12 ft'"]),
        ("evidence.yaml", "odd:\n  x:\n    range: [1, 0]\n", ["evidence.yaml, line 3", "must rise"]),
    ):
        (tmp_path / file).write_text(content)
        done = run("assess", "--out", out, cwd=tmp_path)
        assert done.returncode == 2
        assert all(text in done.stderr for text in told), done.stderr
        assert {path: path.read_bytes() for path in out.iterdir()} == earlier
