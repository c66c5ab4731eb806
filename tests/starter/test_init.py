"""`init` on simulated files: what it proposes, what it leaves to the user, and what it refuses."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read_results, run, write_csv

import evidence_gen


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def flights(first=0, rows=2000):
    random, at = np.random.default_rng(first), first + np.arange(rows)
    return {
        "sample_id": at,
        "flight": at // 10,
        "step": at % 10,
        "stamp": [f"2026-01-01T10:{each // 60 % 60:02}:{each % 60:02}" for each in at],
        "alt [ft]": random.uniform(-2795, 2790, rows),
        "tau_s": (random.integers(0, 201, rows) * 0.2).round(1),
        "heading": random.integers(0, 360, rows),
        "weather": random.choice(["clear", "Rain", "rain ", "snow", ""], rows),
        "flaps": random.choice([0, 15, 30], rows),
        "gain": np.full(rows, 1.5),
        "remark": [f"as seen by crew {each}" for each in at],
        "spare": [""] * rows,
    }


def start(files, *arguments, **options):
    for name, columns in files.items():
        write_csv(Path(name), columns)
    return evidence_gen.load_project(evidence_gen.init(arguments or list(files), **options).path)


def shapes(project):
    return {name: each.model_dump(exclude_unset=True, exclude={"confirmed"}) for name, each in project.odd.items()}


def text():
    return Path("evidence.yaml").read_text(encoding="utf-8")


def edit(pattern, replacement):
    Path("evidence.yaml").write_text(re.sub(pattern, replacement, text()), encoding="utf-8")


def statuses(*kinds):
    return {check.status for check in evidence_gen.assess().checks if check.id.split("/")[0] in kinds}


def refusal(*arguments, **options):
    with pytest.raises(evidence_gen.EvidenceError) as caught:
        evidence_gen.init(*arguments, **options)
    assert not Path("evidence.yaml").exists()
    return str(caught.value)


def test_the_command_writes_a_project_that_builds():
    for name, first in (("train-1.csv", 0), ("train-2.csv", 2000), ("test.csv", 4000)):
        write_csv(Path("data", name), flights(first))
    done = run("init", "data")
    assert (done.returncode, done.stderr) == (0, "")
    assert "training (4,000 rows) and test (2,000 rows)" in done.stdout
    assert "evidence-gen build --open" in done.stdout
    project = evidence_gen.load_project()
    assert shapes(project) == {
        "alt": {"unit": "ft", "range": (-3000, 3000)},
        "tau_s": {"unit": "s", "range": (0, 40), "resolution": 0.2},
        "heading": {"range": (0, 360), "circular": True, "resolution": 1},
        "weather": {"categories": ("clear", "rain", "snow")},
        "flaps": {"categories": ("0", "15", "30")},
        "gain": {"value": 1.5},
    }
    assert not any(each.confirmed for each in project.odd.values())
    for line in ("ids and counters: sample_id, flight and step", "timestamps: stamp", "no values: spare", ": remark"):
        assert line in text()
    assert run("build", "--format", "html").returncode == 1
    assert [each["outside"] for each in read_results(Path("dossier"))["datasets"].values()] == [0, 0]


def test_nothing_taken_from_the_data_is_met_until_it_is_confirmed():
    start({"test.csv": {"x": np.random.default_rng(0).uniform(0, 10, 50_000), "c": np.ones(50_000)}})
    assert statuses("representativeness", "completeness", "outside") == {"inconclusive"}
    edit(r"# (target: \{source: physical)", r"\1")
    edit('# independent: ""', "independent: Each row is a separate draw.")
    assert statuses("representativeness", "completeness", "outside") == {"inconclusive"}
    edit(r" +confirmed: false\n", "")
    assert statuses("representativeness", "completeness", "outside") == {"met"}


@pytest.mark.parametrize("source", ["real-world", "simulation", "physical", "expert"])
def test_each_prompt_is_a_target_once_filled_in(source):
    start({"test.csv": {"x": [1.5, 2, 9]}})
    for pattern, filled in ((rf"# (target: .source: {source})", r"\1"), ("MEAN|STD", "3"), ("FILE", "other.csv")):
        edit(pattern, filled)
    assert evidence_gen.load_project().odd["x"].target.source == source


def test_group_and_id_are_only_suggested():
    project = start({"train.csv": flights(), "test.csv": flights(2000)})
    assert [(each.group, each.id) for each in project.datasets.values()] == [((), ())] * 2
    assert "# group: [flight]" in text()
    edit(r"# (group|id):", r"\1:")
    edit("COLUMNS", "sample_id")
    assert evidence_gen.load_project().datasets["test"].id == ("sample_id",)
    assert statuses("independence", "sampling") == {"met"}


def test_numbering_that_restarts_is_a_gap_until_the_user_states_it():
    start({"train.csv": flights(), "test.csv": flights(2000) | {"flight": np.arange(2000) // 10}})
    edit("# group:", "group:")
    assert statuses("independence") == {"not-met"}
    edit("# numbering:", "numbering:")
    assert "not-met" not in statuses("independence")


def test_the_last_row_counts():
    late = {"x": [*np.arange(300_000) % 50 + 2, 777.123456789], "kind": ["a", "b"] * 150_000 + ["c"]}
    project = start({"data.csv": late | {"late": [""] * 299_000 + list(range(1001))}})
    assert shapes(project) == {
        "x": {"range": (0, 800)},
        "kind": {"categories": ("a", "b", "c")},
        "late": {"range": (0, 1000), "resolution": 1},
    }


NUMBERS = st.one_of(st.floats(-1e80, 1e80), st.integers(-(10**4), 10**4), st.integers(0, 999).map(lambda n: n * 0.07))


@given(values=st.lists(NUMBERS, min_size=1, max_size=30), name=st.sampled_from(["x", "heading"]))
def test_every_value_lies_in_the_proposal(tmp_path_factory, values, name):
    folder = tmp_path_factory.mktemp("values")
    data = write_csv(folder / "a.csv", {"other": [0.5, 1.5] * len(values), name: values * 2})
    results = evidence_gen.assess(evidence_gen.init(data, folder).path, cache=False)
    assert results.datasets["data"].outside == 0


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Train_1.csv", "val.csv", "myTest2.csv"], {"training": 1, "validation": 1, "test": 1}),
        (["train/flight_test.csv", "test/a.csv", "test/b.csv"], {"training": 1, "test": 2}),
        (["latest.csv", "train_test.csv", "interval.csv"], {"data": 3}),
        (["flight_test/train.csv", "split=test/a.csv"], {"training": 1, "test": 1}),
    ],
)
def test_roles_come_from_names(names, expected):
    project = start({name: {"x": [0.5, 2]} for name in names})
    assert {name: len(each.files) for name, each in project.datasets.items()} == expected
    assert all(each.role == (None if name == "data" else name) for name, each in project.datasets.items())


def test_many_files_become_a_pattern_from_the_project_folder():
    files = {f"in [1]/{role}-{part}.csv": {"x": [0.5, part]} for role in ("train", "test") for part in range(15)}
    project = start(files, out="new/deep/project.yaml")
    assert [entry.path for entry in project.datasets["test"].files] == ["../../in [[]1]/test-*.csv"]
    assert evidence_gen.assess(project).datasets["test"].rows == 30


def test_a_pattern_never_takes_in_other_files():
    write_csv(Path("test-9.csv"), {"x": [100]})
    project = start({f"test-{part}.csv": {"x": [0.5, part]} for part in range(5)})
    assert evidence_gen.assess(project).datasets["test"].rows == 10


def test_the_current_folder_stays_readable_after_a_build():
    start({"a.csv": {"x": [0.5, 2]}}, ".")
    evidence_gen.assess(out="dossier")
    assert evidence_gen.assess().datasets["data"].rows == 2


def write_json_lines(table, path):
    path.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))


WRITERS = {
    "a.parquet": pyarrow.parquet.write_table,
    "a.arrow": pyarrow.feather.write_feather,
    "a.jsonl": write_json_lines,
    "a.xlsx": lambda table, path: table.to_pandas().to_excel(path, index=False),
    "a.csv.gz": lambda table, path: table.to_pandas().to_csv(path, index=False, sep=";", decimal=","),
    "folder": lambda table, path: pyarrow.parquet.write_to_dataset(table, path, partition_cols=["side"]),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_proposal(name):
    WRITERS[name](pa.table({"x (m)": np.arange(4, 200) / 4, "side": ["left", "right"] * 98}), Path(name))
    project = start({}, name)
    expected = {"x": {"unit": "m", "range": (0, 50), "resolution": 0.25}, "side": {"categories": ("left", "right")}}
    assert shapes(project) == expected
    assert evidence_gen.assess(project).datasets["data"].rows == 196


def test_typed_columns_that_are_no_parameters():
    columns = {"x": [0.5, 2.0] * 2, "when": pd.date_range("2026-01-01", periods=4), "image": [b"\xff"] * 4}
    pyarrow.parquet.write_table(pa.table(columns | {"box": [[1]] * 4, "night": [True, False] * 2}), "a.parquet")
    assert shapes(start({}, "a.parquet")) == {"x": {"range": (0.5, 2)}, "night": {"categories": ("false", "true")}}


def test_units_and_case_may_differ_between_files():
    project = start({"train.csv": {"alt [ft]": [5, 100]}, "test.csv": {"ALT (m)": [10, 300]}})
    assert shapes(project) == {"alt": {"unit": "ft", "range": (0, 1000)}}
    assert evidence_gen.assess(project).datasets["test"].outside == 0


def test_numbers_in_one_file_and_text_in_another_are_categories():
    project = start({"train.csv": {"runway": ["01", "27"] * 50}, "test.csv": {"runway": ["27", "28L"] * 5}})
    assert shapes(project) == {"runway": {"categories": ("01", "27", "28L")}}


def test_files_with_no_column_in_common():
    write_csv(Path("a.csv"), {"x": [1, 2]})
    write_csv(Path("b.csv"), {"y": [1, 2]})
    assert "no column in common" in refusal("*.csv")


def test_odd_names_are_quoted():
    names = ["a: b", "#x", "no", "null", "010", "θ", "it's", 'say "x" now', "{{ x }}", "a,b", "- y", "*z", "c\\d"]
    labels = ["~", "a, b", "[x]", "on", "06:30", "two\nlines", "%"]
    files = {"my data #1.csv": {"kind": labels * 2} | {name: np.arange(14) + 0.5 for name in names}}
    project = start(files, columns=["kind", *names])
    assert list(project.odd) == ["kind", *names]
    assert set(project.odd["kind"].categories) == set(labels)
    assert evidence_gen.assess(project).datasets["data"].outside == 0


def test_columns_can_be_chosen():
    assert list(start({"a.csv": flights()}, columns='STEP, "alt [ft]"').odd) == ["step", "alt"]


def test_a_wide_table_gives_a_short_file():
    project = start({"a.csv": {"fixed": [1, 1]} | {f"c{place}": [0.5, 2] for place in range(500)}})
    assert list(project.odd) == [f"c{place}" for place in range(12)]
    assert len(text().splitlines()) < 100


def test_files_without_a_header_can_be_named():
    rows = "".join(f"{row // 5 + 1} {row % 5 + 1} {row / 3} 7.5\n" for row in range(100))
    Path("train.txt.gz").write_bytes(gzip.compress(rows.encode()))
    write_csv(Path("test.csv"), {"engine": [99], "cycle": [1], "mach": [0.5]})
    assert "--header" in evidence_gen.init("train.txt.gz", "first.yaml").notes[0]
    assert "has 4 columns, but --header names 5" in refusal("train.txt.gz", header="a,b,c,d,e")
    project = start({}, "train.txt.gz", "test.csv", header="engine,cycle,mach")
    assert list(project.odd) == ["mach"]
    assert project.datasets["training"].csv.header == ("engine", "cycle", "mach", "column_4")
    assert evidence_gen.assess(project).datasets["training"].rows == 100


def test_missing_markers():
    start({"a.csv": {"x": [-9999, 1.5, 9.5]}})
    assert "If -9999 marks a missing value" in text()
    assert run("init", "a.csv", "--missing", "-9999", "--out", "b.yaml", "-q").stdout == ""
    assert evidence_gen.load_project("b.yaml").odd["x"].range == (1.5, 9.5)
    assert evidence_gen.assess("b.yaml").datasets["data"].parameters["x"].missing == 1


def test_it_never_overwrites():
    start({"a.csv": {"x": [0.5, 2]}})
    for name in ("evidence.yaml", "a.csv"):
        before = Path(name).read_bytes()
        done = run("init", "a.csv", "--out", name)
        assert (done.returncode, done.stderr.splitlines()[0]) == (2, f"error: {name}: already exists")
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "a.csv: the file is empty"),
        ("x,y\n", {}, "there are no rows"),
        ("id,time\n1,5\n2,6\n", {}, "no column looks like a parameter: id (ids and counters) and time (timestamps)"),
        ("alt,y\n1,2\n", {"columns": "alti"}, "no column 'alti' that every file has once\n  Did you mean 'alt'?"),
        ("x,y\n1,\n2,\n", {"columns": "y"}, "column 'y' cannot be a parameter: no values"),
        ("x,y\n1,2\n", {"header": "a,b"}, "every file has a header of its own"),
        ("1,2\n", {"header": "a,A"}, "empty or repeated name"),
        ("x\n1\n", {"csv": {"decimal": ";"}}, "the setting 'decimal' is not usable"),
        ("x\n1\n", {"csv": {"encoding": "nonsense"}}, "nonsense"),
        ("x\n1\n", {"out": "a.csv/b.yaml"}, "cannot be written"),
        ("x\n" + "".join(f"{row}.5\n" for row in range(6000)) + "abc\n", {}, "x (free text, or numbers mixed"),
    ],
    ids=range(11),
)
def test_refusals(content, options, message):
    Path("a.csv").write_text(content)
    assert message in refusal("a.csv", **options)


def test_a_file_that_is_not_there():
    write_csv(Path("train.csv"), {"x": [1]})
    assert refusal("trian.csv") == "trian.csv: matches no file\n  Did you mean 'train.csv'?"


def test_importing_stays_light():
    code = "import sys, evidence_gen.cli.app; print({'numpy', 'pyarrow', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8") == "set()\n"
