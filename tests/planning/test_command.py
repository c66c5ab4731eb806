"""The real command: what it writes, prints and refuses."""

import csv
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import yaml
from planning.exhaustive import least_rows
from planning.simulator import simulate, with_data_from
from support import ROOT, UNIFORM, read_results, run, uniform, write_csv, write_project

import evidence_gen

LOW_HALF = np.random.default_rng(0).uniform(0, 50, 400).round(2)
ODD = {"h": uniform(0, 100, bins=10, unit="ft"), "rate": {"value": 3}}
DATA = {"h": LOW_HALF, "rate": [3] * 400}


def rows_of(file):
    with file.open(newline="", encoding="utf-8") as text:
        return list(csv.DictReader(text))


def test_it_writes_labelled_requests_and_prints_the_size_beside_the_bound(tmp_path):
    write_project(tmp_path, ODD, {"test": DATA})
    done = run("plan", "--out", "plan.csv", cwd=tmp_path)
    run("assess", cwd=tmp_path)
    summary, rows = read_results(tmp_path / "dossier")["datasets"]["test"]["plan"], rows_of(tmp_path / "plan.csv")
    assert done.returncode == 0
    assert "Leave the column evidence_gen_plan out of the data" in done.stdout
    assert f"Wrote {len(rows)} points for test to plan.csv (lower bound: {len(rows)})." in done.stdout
    assert "requests for simulation or collection, not data" in done.stdout
    assert (summary["rows"], summary["lower_bound"], summary["obstacles"]) == (None, len(rows), [])
    assert {(row["rate"], row["evidence_gen_plan"]) for row in rows} == {("3", "request-not-data")}
    assert len(rows) == least_rows(np.histogram(LOW_HALF, 10, (0, 100))[0].tolist(), [1] * 10, "medium", 1)
    assert np.mean([50 < float(row["h"]) < 100 for row in rows]) > 0.95


def test_points_stay_groups_of_their_own_where_each_file_is_a_flight(tmp_path):
    for number, heights in enumerate(LOW_HALF.reshape(100, 4)):
        write_csv(tmp_path / "data" / f"{number}.csv", {"h": heights, "rate": [3] * 4})
    keys = {"test": {"files": ["data"], "group": {"per": "file"}}}
    project = write_project(tmp_path, ODD, {"test": DATA}, keys)
    assert "Keep the column (file), so that" in run("plan", "--out", "plan.csv", cwd=tmp_path).stdout
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    assert with_data_from(plan, project).measurements.datasets["test"].groups == 100 + plan.rows


def test_the_printed_entry_undoes_the_sets_columns_and_csv_settings(tmp_path):
    lines = (f"{(h * 0.3048 - 7):.6f};3;{at}\n".replace(".", ",") for at, h in enumerate(LOW_HALF))
    (tmp_path / "old.csv").write_text("".join(lines), encoding="utf-16")
    table = {
        "files": ["old.csv"],
        "id": "Nr",
        "columns": {"h": {"name": "Höhe", "unit": "m", "offset": 7}},
        "csv": {"header": ["Höhe", "rate", "Nr"], "delimiter": ";", "decimal": ",", "encoding": "utf-16"},
    }
    project = write_project(tmp_path, ODD, datasets={"test": table})
    printed = run("plan", project, "--out", "requests/plan.csv", cwd=tmp_path).stdout
    table["files"] += yaml.safe_load(next(line for line in printed.splitlines() if line.startswith("  - ")))
    write_project(tmp_path, ODD, datasets={"test": table})
    simulate(SimpleNamespace(path=tmp_path / "requests" / "plan.csv"))
    run("assess", project)
    assert read_results(tmp_path / "dossier")["datasets"]["test"]["loop"] == "sufficient"
    assert table["files"][1]["columns"] == {"h": {"name": "h", "unit": "ft", "offset": 0}}


def test_no_gap_gives_a_header_only_and_quiet_prints_nothing(tmp_path):
    write_project(tmp_path, ODD, {"test": DATA | {"h": np.arange(400) / 4}})
    done = run("plan", "--out", "plan.csv", "--quiet", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / "plan.csv").read_bytes() == b"h,rate,evidence_gen_plan\n"


def test_where_no_plan_exists_it_gives_every_reason_and_writes_nothing(tmp_path):
    odd = {"h": {"range": [0, 100]}, "rate": {"categories": [3, 4], "target": UNIFORM, "confirmed": False}}
    write_project(tmp_path, odd, {"test": DATA})
    done = run("plan", "--out", "plan.csv", cwd=tmp_path)
    assert done.returncode == 2
    assert "h: The target distribution is undefined." in done.stderr
    assert "rate: The range or categories were taken from the data" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["evidence.yaml", "test.csv"]


def test_the_set_must_be_named_among_several(tmp_path):
    write_project(tmp_path, ODD, {"test": DATA, "training": DATA})
    unnamed, misspelt = (run("plan", "--out", "plan.csv", *more, cwd=tmp_path) for more in ([], ["--dataset", "tset"]))
    assert (unnamed.returncode, misspelt.returncode) == (2, 2)
    assert "Name one with `--dataset`: test, training." in unnamed.stderr
    assert "Name one with `--dataset`" in misspelt.stderr


def test_imported_counts_are_planned_for_as_far_as_they_go(tmp_path):
    edges = np.arange(0, 101, 10)
    counts = {"parameter": ["h"] * 10, "lower": edges[:-1], "upper": edges[1:], "count": [100] * 9 + [0]}
    write_csv(tmp_path / "counts.csv", counts)
    write_project(tmp_path, ODD | {"v": uniform(0, 1)}, datasets={"test": {"counts": "counts.csv"}})
    printed = run("plan", "--out", "plan.csv", cwd=tmp_path).stdout
    least = least_rows([100] * 9 + [0], [1] * 10, "medium", 1)
    assert [90 < float(row["h"]) < 100 for row in rows_of(tmp_path / "plan.csv")] == [True] * least
    assert "for representativeness only" in printed and "no counts for rate and v" in printed
    assert "add its rows to the imported counts" in printed


def test_the_example_runs_the_whole_loop(tmp_path):
    command = [sys.executable, ROOT / "examples" / "loop" / "run.py", tmp_path / "loop"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    after = read_results(tmp_path / "loop" / "after")
    rows = 2000 + len(rows_of(tmp_path / "loop" / "plan.csv"))
    assert printed[0] == "2,000 simulated rows: representativeness not-met, completeness not-met"
    assert printed[2] == f"{rows:,} simulated rows: representativeness met, completeness met"
    assert [check["id"] for check in after["checks"] if check["status"] != "met"] == ["test-set"]
