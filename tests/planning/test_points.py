"""The file of a plan: its points, ids and text, and what it may replace."""

import csv

import numpy as np
import pytest
from planning.simulator import simulate
from support import UNIFORM, uniform, write_project

import evidence_gen
from evidence_gen.errors import OutputError

ODD = {"x": uniform(0, 1, bins=10), "y": uniform(0, 1, bins=10)}
EMPTY = {"x": [], "y": []}


def columns_of(plan):
    with plan.path.open(newline="", encoding="utf-8") as text:
        header, *rows = csv.reader(text)
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def assessed_with(plan, project, odd, table=None, **top):
    simulate(plan)
    table = {"files": ["test.csv", plan.entry], **(table or {})}
    return evidence_gen.assess(write_project(project.parent, odd, datasets={"test": table}, **top)).datasets["test"]


def test_a_seed_fixes_the_bytes_and_not_the_size(tmp_path):
    project = write_project(tmp_path, ODD, {"test": EMPTY})
    first, again, other = (
        evidence_gen.plan(project, "test", tmp_path / "plan.csv", seed=seed).path.read_bytes() for seed in (0, 0, -1)
    )
    assert first == again != other
    assert first.count(b"\n") == other.count(b"\n") > 100


def test_ids_are_fresh_across_sets_and_across_plans(tmp_path):
    rows = np.random.default_rng(0).random((2, 2, 50))
    data = {
        name: {"x": rows[at, 0], "y": rows[at, 1], "run": [at] * 50, "step": range(50)}
        for at, name in enumerate(["test", "training"])
    }
    sets = {name: {"files": [f"{name}.csv"], "id": ["run", "step", "x"], "group": "run"} for name in data}
    runs = []
    for turn, least in enumerate([1, 8]):
        project = write_project(tmp_path, ODD, data, sets, criteria={"completeness": {"min_per_cell": least}})
        for name in data:
            plan = evidence_gen.plan(project, name, tmp_path / f"{name}-{turn}.csv")
            sets[name]["files"].append(plan.entry)
            runs += columns_of(plan)["run"]
            assert list(columns_of(plan)) == ["run", "step", "x", "y", "evidence_gen_plan"]
            simulate(plan)
    results = evidence_gen.assess(write_project(tmp_path, ODD, data, sets))
    assert len(set(runs)) == len(runs) >= 500
    assert (results.independence.status, results.independence.shared_groups) == ("met", 0)


def test_a_plan_of_many_blocks_is_complete_shuffled_and_clear_of_the_edges(tmp_path):
    odd = {name: uniform(0, 1, bins=10) for name in "abcdefghij"}
    top = {"criteria": {"min_per_bin": 9000}, "exclusions": [{"linear": {"a": 1, "b": 1}, "at_least": 1.5}]}
    project = write_project(tmp_path, odd, {"test": {name: [] for name in odd}}, **top)
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    result = assessed_with(plan, project, odd, **top)
    assert all(min(each.counts) >= 9000 and sum(each.counts) == plan.rows for each in result.parameters.values())
    assert plan.rows <= 1.05 * 90_000
    assert (result.outside, result.loop) == (0, "sufficient")
    assert result.sampling.draws > 0.97 * plan.rows
    tenths = np.array([columns_of(plan)["a"]], float) * 10
    assert np.abs(tenths - np.rint(tenths)).min() > 9e-5


def test_a_sliver_that_an_exclusion_leaves_of_a_cell_gets_its_point(tmp_path):
    odd = {name: {**parameter, "target": UNIFORM | {"reshape": True}} for name, parameter in ODD.items()}
    exclusions = [{"linear": {"x": 1, "y": 1}, "at_least": 1.4001}]
    project = write_project(tmp_path, odd, {"test": EMPTY}, exclusions=exclusions)
    result = assessed_with(evidence_gen.plan(project, "test", tmp_path / "p.csv"), project, odd, exclusions=exclusions)
    assert (result.outside, result.completeness.covered, result.loop) == (0, 90, "sufficient")


def test_text_is_never_a_formula_and_still_reads_back(tmp_path):
    categories = ["=1+1", "@x", "-a", "+b", "-5", 'say "hi", twice', "two\nlines", "NA", "größer; 5"]
    odd = {"=kind": {"categories": categories, "target": UNIFORM}, "evidence_gen_plan": {"value": -1}}
    project = write_project(tmp_path, odd, {"test": {name: [] for name in odd}})
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    columns = columns_of(plan)
    assert list(columns) == [" =kind", "evidence_gen_plan", "evidence_gen_plan_"]
    assert set(columns[" =kind"]) == {" =1+1", " @x", " -a", " +b", *categories[4:]}
    counts = assessed_with(plan, project, odd).parameters["=kind"].counts
    assert sum(counts) == plan.rows and min(counts) >= 5


def test_a_missing_marker_of_the_set_does_not_swallow_points(tmp_path):
    odd, table = {"x": uniform(0, 9, resolution=1)}, {"csv": {"missing": ["0"]}}
    project = write_project(tmp_path, odd, {"test": {"x": []}}, {"test": table})
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    assert plan.entry == {"path": "plan.csv", "csv": {"missing": []}}
    assert assessed_with(plan, project, odd, table).parameters["x"].counts == [10] * 10


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("evidence.yaml", "is not an earlier plan"),
        ("test.csv", "is part of the project's data"),
        ("added.csv", "is part of the project's data"),
        ("link.csv", "is part of the project's data"),
        (".", "is not an earlier plan"),
        ("test.csv/plan.csv", "cannot be written"),
    ],
)
def test_only_an_earlier_plan_that_is_not_data_is_replaced(tmp_path, name, cause):
    evidence_gen.plan(write_project(tmp_path, ODD, {"test": EMPTY}), "test", tmp_path / "added.csv")
    project = write_project(tmp_path, ODD, datasets={"test": {"files": ["test.csv", "add*.csv"]}})
    (tmp_path / "link.csv").hardlink_to(tmp_path / "added.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(OutputError, match=cause):
        evidence_gen.plan(project, "test", tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_it_warns_where_a_pattern_would_take_the_requests_for_data(tmp_path):
    project = write_project(tmp_path, ODD, {"test": EMPTY}, {"test": {"files": ["*.csv"]}})
    (note,) = evidence_gen.plan(project, "test", tmp_path / "plan.csv").notes
    assert "would read the requests" in note
