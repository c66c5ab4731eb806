"""Plans for ODDs with derived parameters, filters, cases, scenarios and their own criteria."""

import tracemalloc

import numpy as np
import pytest
from planning.simulator import with_data_from
from support import UNIFORM, edit_project, read_csv, uniform, write_project

import evidence_gen

COVERED = {"distribution": "none", "rationale": "Every value must occur."}
TEN = uniform(0, 1, bins=10)


def closed(project):
    """The plan's columns, once data at its points has met every check of the set."""
    plan = evidence_gen.plan(project, "test", project.with_name("plan.csv"), cache=False)
    rows, results = read_csv(plan.path), with_data_from(plan, project)
    assert [check.finding for check in results.checks if check.dataset and check.status != "met"] == []
    assert results.datasets["test"].rows == len(read_csv(project.with_name("test.csv"))) + plan.rows
    assert (results.datasets["test"].outside, results.datasets["test"].filtered) == (0, 0)
    assert not any("would be" in note for note in plan.notes)
    assert plan.lower_bound <= plan.rows
    return plan, {name: np.array([row[name] for row in rows]) for name in rows[0]}


def test_a_derived_parameter_follows_from_the_points_sources(tmp_path):
    odd = {"x": TEN, "y": TEN, "total": {"range": [0, 2], "bins": 10, "target": COVERED}}
    data = dict(zip("xy", np.random.default_rng(0).random((2, 300)) * [[0.6], [1]], strict=True))
    _, columns = closed(write_project(tmp_path, odd, {"test": data}, derived={"total": "x + y"}))
    x, y, total = (columns[name].astype(float) for name in odd)
    np.testing.assert_allclose(total, x + y)


def test_columns_that_are_no_parameters_give_the_values_asked_for_and_pass_the_filter(tmp_path):
    derived = {
        "phase": "where(rate > 300, 'climb', where(rate < -300, 'descent', 'level'))",
        "angle": "degrees(arctan2(rate / 60, speed * 1.68781))",
        "hour": "hour(stamp)",
    }
    odd = {
        "speed": uniform(100, 200, bins=10),
        "phase": {"categories": ["climb", "level", "descent"], "target": UNIFORM},
        "angle": {"edges": [-8, -3, 0, 3, 8], "target": COVERED},
        "hour": {"edges": [0, 6, 12, 18, 24], "target": COVERED},
    }
    data = {"test": {name: [] for name in ("speed", "rate", "stamp", "onground", "split")}}
    table = {"test": {"where": "not onground and split == 'test' and speed > 100.5"}}
    dependent = [{"between": ["speed", "phase", "angle"], "rationale": "Both follow from the rate."}]
    plan, columns = closed(write_project(tmp_path, odd, data, table, derived=derived, dependent=dependent))
    rate, speed, angle, hour = (columns[name].astype(float) for name in ("rate", "speed", "angle", "hour"))
    np.testing.assert_allclose(angle, np.degrees(np.arctan(rate / 60 / speed / 1.68781)))
    assert (columns["phase"] == np.select([rate > 300, rate < -300], ["climb", "descent"], "level")).all()
    assert [int(stamp[11:13]) for stamp in columns["stamp"]] == hour.astype(int).tolist()
    assert (set(columns["onground"]), set(columns["split"])) == ({"false"}, {"test"})
    assert "Each point holds one example of rate and stamp" in plan.notes[0]


def test_a_column_that_a_parameter_is_read_from_agrees_with_it(tmp_path):
    odd = {"h": uniform(0, 1000, bins=10, unit="ft"), "high": {"categories": [True, False], "target": COVERED}}
    table = {"test": {"columns": {"h": {"name": "metres", "unit": "m"}}}}
    project = write_project(tmp_path, odd, {"test": {"metres": []}}, table, derived={"high": "metres > 152.4"})
    columns = read_csv(evidence_gen.plan(project, "test", tmp_path / "plan.csv").path)
    assert {row["high"].lower() for row in columns} == {"true", "false"}
    assert all(float(row["metres"]) == pytest.approx(float(row["h"]) * 0.3048) for row in columns)
    assert all((row["high"].lower() == "true") == (float(row["h"]) > 500) for row in columns)


@pytest.mark.parametrize("grouped", [False, True])
def test_each_case_is_closed_within_its_own_range(tmp_path, grouped):
    """Level flight has too many rows already, but they are all slow."""
    cases = {
        "climb": {"range": [0.3, 0.8], "distribution": "normal", "mean": 0.55, "std": 0.2},
        "level": {"distribution": "uniform"},
    }
    odd = {
        "phase": {"categories": ["climb", "level"], "target": UNIFORM},
        "speed": TEN | {"target": {"given": "phase", "cases": cases, "source": "expert", "rationale": "Assumed."}},
    }
    data = {
        "phase": ["level"] * 600,
        "speed": np.random.default_rng(0).random(600) * 0.7,
        "flight": np.arange(600) // 3,
    }
    plan, columns = closed(
        write_project(tmp_path, odd, {"test": data}, {"test": {"group": "flight"} if grouped else {}})
    )
    climbing = columns["speed"].astype(float)[columns["phase"] == "climb"]
    assert 0.3 <= climbing.min() < climbing.max() <= 0.8
    assert plan.deficits["speed[phase=level]"] > 0


def test_scenarios_get_the_draws_that_they_lack(tmp_path):
    scenarios = {
        "corner": {"when": "x > 0.995 and y < 0.002", "min_draws": 12, "rationale": "Assumed."},
        "singular": {"when": "x == 0.25 and y > 0.5", "min_draws": 4, "rationale": "Assumed."},
    }
    data = dict(zip("xy", np.random.default_rng(0).random((2, 3000)), strict=True))
    project = write_project(tmp_path, {"x": TEN, "y": TEN}, {"test": data}, scenarios=scenarios)
    assert evidence_gen.assess(project).datasets["test"].plan.deficits == {
        "scenario corner": 12,
        "scenario singular": 4,
    }
    plan, columns = closed(project)
    assert plan.rows == len(set(columns["y"])) == 16


def test_a_scenario_outside_the_odd_is_said_to_stay_open(tmp_path):
    scenarios = {"beyond": {"when": "x * x > 4", "min_draws": 3, "rationale": "Assumed."}}
    project = write_project(tmp_path, {"x": TEN}, {"test": {"x": []}}, scenarios=scenarios)
    notes = evidence_gen.plan(project, "test", tmp_path / "plan.csv").notes
    assert "No point of the ODD was found in the scenario beyond" in notes[0]
    assert "scenario/test/beyond would be not-met" in notes[1]


def test_filling_two_upper_halves_opens_no_gap_in_dependence(tmp_path):
    data = dict(zip("xy", np.random.default_rng(0).random((2, 4000)) / 2, strict=True))
    _, columns = closed(write_project(tmp_path, {"x": TEN, "y": TEN}, {"test": data}))
    x, y = (columns[name].astype(float) > 0.5 for name in "xy")
    assert min((x & ~y).sum(), (y & ~x).sum()) > 0.25 * (4000 + len(x)) / 5


def test_own_criteria_and_chosen_combinations_set_the_size(tmp_path):
    odd = {"x": TEN | {"criteria": {"min_per_bin": 70}}, "y": TEN, "z": TEN | {"cells": 2}, "w": TEN}
    criteria = {"completeness": {"combinations": [["x", "y", "z"]]}}
    table = {"test": {"criteria": {"completeness": {"min_per_cell": 3}}}}
    plan, _ = closed(write_project(tmp_path, odd, {"test": {name: [] for name in odd}}, table, criteria=criteria))
    assert (plan.rows, plan.deficits["x"], plan.deficits["x × y × z"], "x × w" in plan.deficits) == (
        700,
        700,
        600,
        False,
    )


def test_targets_that_an_expression_sets_against_each_other_are_refused(tmp_path):
    odd = {"x": TEN | {"tier": "high"}, "square": TEN | {"tier": "high"}}
    project = write_project(tmp_path, odd, {"test": {"x": []}}, derived={"square": "x * x"})
    with pytest.raises(evidence_gen.EvidenceError, match="No plan of up to"):
        evidence_gen.plan(project, "test", tmp_path / "plan.csv")


def test_a_target_that_reaches_past_what_an_expression_gives_is_refused_with_the_place(tmp_path):
    odd = {"x": TEN | {"target": COVERED}, "y": TEN}
    project = write_project(tmp_path, odd, {"test": {"x": []}}, derived={"y": "0.08 + 0.92 * x"})
    edit_project(project, lambda content: content.update(criteria={"min_draws": 20_000}))
    with pytest.raises(evidence_gen.EvidenceError, match=r"target of y: it asks for rows at 0 to 0\.08, where no"):
        evidence_gen.plan(project, "test", tmp_path / "plan.csv")


def test_no_flights_are_requested_where_the_filter_would_drop_them(tmp_path):
    data = {"x": np.random.default_rng(0).random(600), "flight": np.arange(600) // 3}
    project = write_project(tmp_path, {"x": TEN}, {"test": data}, {"test": {"group": "flight", "where": "x > 0.5"}})
    summary = evidence_gen.assess(project).datasets["test"].plan
    assert summary.collection is None
    assert "x needs rows in the bin 0 to 0.1, but no point was found there under the set's" in summary.obstacles[0]


def test_a_time_in_milliseconds_gives_every_hour_and_year(tmp_path):
    odd = {"hour": uniform(0, 24, bins=12), "year": {"categories": [2019, 2020], "target": UNIFORM}}
    derived = {"hour": "hour(ms / 1000)", "year": "year(ms / 1000)"}
    _, columns = closed(write_project(tmp_path, odd, {"test": {"ms": []}}, derived=derived))
    times = columns["ms"].astype(float).astype(np.int64).astype("datetime64[ms]").tolist()
    assert [(each.year, each.hour) for each in times] == [
        (int(year), int(float(hour))) for year, hour in zip(columns["year"], columns["hour"], strict=True)
    ]


@pytest.mark.parametrize("where", ["number % 5 == 2", "number < 100", "number != 'unknown'"])
def test_new_groups_pass_a_filter_on_the_group_and_the_checks_are_rehearsed(tmp_path, where):
    """The plan has no labels, which must not stop the rehearsal."""
    table = {"test": {"group": "flight", "where": where, "label": "advisory", "disjoint": ["airframe"]}}
    data = {"test": {"x": [], "number": [], "airframe": [], "advisory": []}}
    project = write_project(tmp_path, {"x": TEN}, data, table, derived={"flight": "number"})
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    edit_project(project, lambda content: content["datasets"]["test"].pop("label"))
    result = with_data_from(plan, project).datasets["test"]
    assert (plan.notes, result.loop, result.filtered, result.sampling.groups) == ([], "sufficient", 0, plan.rows)


def test_a_robustness_set_has_no_plan(tmp_path):
    data = {"test": {"x": [0.5]}, "stress": {"x": [2]}}
    project = write_project(tmp_path, {"x": TEN}, data, {"stress": {"role": "robustness"}})
    with pytest.raises(evidence_gen.EvidenceError, match="is a robustness set"):
        evidence_gen.plan(project, "stress", tmp_path / "plan.csv")


def plan_and_peak_memory(project, out):
    tracemalloc.start()
    try:
        return evidence_gen.plan(project, "test", out), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_is_linear_in_the_categories(tmp_path):
    """A table of 4,000 by 4,000 numbers alone would take 128 MB."""
    odd = {"kind": {"categories": [f"c{at}" for at in range(4000)], "target": UNIFORM}}
    project = write_project(tmp_path, odd, {"test": {"kind": []}})
    evidence_gen.assess(project)  # so that no import is measured
    plan, peak = plan_and_peak_memory(project, tmp_path / "plan.csv")
    assert (plan.rows, peak < 60e6) == (20_000, True)


def test_many_categories_under_an_exclusion_are_all_reached_in_linear_memory(tmp_path):
    odd = {"kind": {"categories": [f"c{at}" for at in range(4000)], "target": UNIFORM}, "x": TEN | {"cells": 2}}
    exclusions = [{"when": "kind == 'c5' and x >= 0.5", "rationale": "Assumed."}]
    data = {"test": {"kind": ["c1", "c1", "c3999", ""], "x": [0.1, 0.9, 0.9, 0.2]}}
    project = write_project(tmp_path, odd, data, exclusions=exclusions)
    cells = evidence_gen.assess(project).datasets["test"].completeness
    assert (cells.covered, cells.required) == (3, 7999)
    plan, peak = plan_and_peak_memory(project, tmp_path / "plan.csv")
    assert len({(row["kind"], float(row["x"]) < 0.5) for row in read_csv(plan.path)}) >= 7996
    assert peak < 100e6


def engine_runs(highest):
    """Simulated runs in the manner of C-MAPSS: whole cycles, and heights in thousands of feet."""
    random = np.random.default_rng(0)
    return {"cycle": random.integers(1, 380, 600), "kft": (random.random(600) ** 3 * highest).round(3)}


ENGINE_ODD = {
    "level": {"categories": ["low", "high"], "target": UNIFORM},
    "age": {"categories": ["new", "worn"], "target": UNIFORM},
}
ENGINE_DERIVED = {"level": "where(kft > 30, 'high', 'low')", "age": "where(cycle > 300, 'worn', 'new')"}


def test_source_columns_stay_within_the_data_and_whole_numbers_stay_whole(tmp_path):
    data = engine_runs(42)
    plan, columns = closed(write_project(tmp_path, ENGINE_ODD, {"test": data}, derived=ENGINE_DERIVED))
    for name, held in data.items():
        assert held.min() <= columns[name].astype(float).min() < columns[name].astype(float).max() <= held.max()
    assert all(cycle.isdigit() for cycle in columns["cycle"])
    assert not any("beyond" in note for note in plan.notes)


def test_a_source_column_leaves_the_data_only_for_a_bin_that_lies_beyond_it_and_says_so(tmp_path):
    data = engine_runs(25)
    plan, columns = closed(write_project(tmp_path, ENGINE_ODD, {"test": data}, derived=ENGINE_DERIVED))
    assert columns["kft"].astype(float)[columns["level"] == "low"].max(initial=0) <= data["kft"].max()
    assert columns["kft"].astype(float).max() < 45
    assert columns["cycle"].astype(int).max() <= data["cycle"].max()
    assert [note.split()[3] for note in plan.notes if "beyond" in note] == ["kft"]


def test_a_parameter_that_the_data_holds_in_whole_numbers_gets_whole_numbers(tmp_path):
    project = write_project(tmp_path, {"cycle": uniform(0, 500, bins=10)}, {"test": engine_runs(42)})
    assert all(cycle.isdigit() for cycle in closed(project)[1]["cycle"])


def test_the_checks_are_rehearsed_for_a_set_that_states_its_header(tmp_path):
    (tmp_path / "test.txt").write_text("".join(f"{at} {at / 500} none\n" for at in range(250)) + "250 7 x\n" * 40)
    table = {"files": ["test.txt"], "csv": {"header": ["unit", "x", "remark"]}, "group": "unit"}
    project = write_project(tmp_path, {"x": TEN}, datasets={"test": table})
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    assert not any("could not be rehearsed" in note for note in plan.notes)
    assert any("outside/test would be not-met" in note for note in plan.notes)
    assert with_data_from(plan, project).datasets["test"].rows == 290 + plan.rows


def test_a_computed_time_is_planned_in_years_that_the_scan_accepts(tmp_path):
    odd, derived = {"hour": uniform(0, 24, bins=12)}, {"hour": "hour(ms / 1000)"}
    _, columns = closed(write_project(tmp_path, odd, {"test": {"ms": []}}, derived=derived))
    assert columns["ms"].astype(float).min() > 9e11
