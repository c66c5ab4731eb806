"""Scenarios, and the draws at the ranges' ends and the pairs' corners."""

import numpy as np
import pandas as pd
import pytest
import yaml
from checks.cases import assess
from support import FLIGHT_ODD, flights, run, uniform, write_project

from evidence_gen.errors import ProjectError

LOW_SNOW = "h < 20 and weather == 'snow' and step > 0"
GROUPED = {"test": {"group": "encounter"}}


def low_snow(frame):
    return frame[(frame.h < 20) & (frame.weather == "snow") & (frame.step > 0)]


@pytest.mark.parametrize(("further", "status"), [(0, "met"), (1, "not-met")])
def test_a_scenario_is_counted_in_groups(tmp_path, further, status):
    data = flights(1, 400)
    inside = low_snow(pd.DataFrame(data))
    groups = inside.encounter.nunique()
    assert groups < len(inside)
    scenarios = {"low-snow": {"when": LOW_SNOW, "min_draws": groups + further}, "any": {"when": "h >= 0"}}
    results = assess(tmp_path, FLIGHT_ODD, {"test": data}, GROUPED, scenarios=scenarios)
    found = results.datasets["test"].scenarios
    assert (found["low-snow"].rows, found["low-snow"].draws) == (len(inside), groups)
    assert results.check["scenario/test/low-snow"].status == status
    assert "DM-08(d)" in results.check["scenario/test/low-snow"].items
    assert "4,000 rows from at least 100 encounters" in found["any"].finding


def test_rows_outside_the_odd_fill_no_scenario(tmp_path):
    data = {"test": {"x": [0.5, 1.5, 2.5]}}
    check = assess(tmp_path, {"x": uniform(0, 1)}, data, scenarios={"high": {"when": "x > 1"}}).check[
        "scenario/test/high"
    ]
    assert check.status == "not-met"
    assert "outside the ODD, and so not counted: 2 rows" in check.finding


@pytest.mark.parametrize(("keys", "columns"), [({"independent": ""}, {}), ({}, {"evidence_gen_plan": ["a"] * 1000})])
def test_unstated_draws_and_planned_rows_meet_no_scenario(tmp_path, keys, columns):
    data = {"test": flights(1, 100) | columns}
    results = assess(tmp_path, FLIGHT_ODD, data, {"test": keys}, scenarios={"any": {"when": "h >= 0"}})
    assert results.check["scenario/test/any"].status == "inconclusive"


def test_a_misspelt_category_is_refused(tmp_path):
    with pytest.raises(ProjectError, match="weather has no such category"):
        assess(tmp_path, FLIGHT_ODD, {"test": flights(1, 10)}, scenarios={"a": {"when": "weather == 'snov'"}})


@pytest.mark.parametrize("grouped", [True, False])
def test_ends_and_corners_equal_pandas(tmp_path, grouped):
    data = flights(2, 120)
    exclusions = [{"where": {"h": [90, 100], "speed": [140, 150]}, "rationale": "Never flown."}]
    results = assess(tmp_path, FLIGHT_ODD, {"test": data}, GROUPED if grouped else {}, exclusions=exclusions)
    frame = pd.DataFrame(data).query("not (h >= 90 and speed >= 140)")

    def draws(condition):
        rows = frame.query(condition)
        return min(rows.encounter.nunique(), 20) if grouped else len(rows)

    assert {each.parameters: each.draws for each in results.datasets["test"].extremes} == {
        ("h",): [draws("h < 10"), draws("h >= 90")],
        ("speed",): [draws("speed < 60"), draws("speed >= 140")],
        ("h", "speed"): [
            *map(draws, ["h < 10 and speed < 60", "h < 10 and speed >= 140", "h >= 90 and speed < 60"]),
            None,
        ],
    }


def test_a_catalogue_that_names_only_older_kinds_links_the_newer_ones(tmp_path):
    mapping = {
        "A(a)": {"checks": ["target", "origin", "outside", "missing", "sampling", "independence"]},
        "A(b)": {"checks": ["representativeness"]},
        "A(c)": {"checks": ["completeness"]},
    }
    objectives = {"A": {"title": "Own", "items": {"a": "Rest", "b": "Fit", "c": "Cells"}}}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump({"title": "Own", "objectives": objectives, "mapping": mapping}))
    data = {"test": flights(1, 100), "training": flights(2, 100)}
    results = assess(tmp_path, FLIGHT_ODD, data, scenarios={"any": {"when": "h >= 0"}}, catalogue="own.yaml")
    assert list(results.check["scenario/test/any"].items) == ["A(c)"]
    assert list(results.check["dependence/test"].items) == list(results.check["similarity/training"].items) == ["A(b)"]


def test_the_dossier_shows_scenarios_and_corners(tmp_path):
    data = flights(1, 100) | {"speed": np.random.default_rng(0).uniform(60, 150, 1000)}
    scenarios = {"low-snow": {"when": LOW_SNOW, "min_draws": 50, "rationale": "Hazard H-4."}}
    path = write_project(tmp_path, FLIGHT_ODD, {"test": data}, GROUPED, scenarios=scenarios)
    run("build", path, "--format", "html", "--out", tmp_path / "out")
    page = next((tmp_path / "out").glob("*.html")).read_text(encoding="utf-8")
    for text in ("Hazard H-4.", "which needs 50 encounters", "0 / 20+"):
        assert text in page
