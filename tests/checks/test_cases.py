"""Targets by condition. The data is simulated, and the expected counts come from NumPy on the same columns."""

import numpy as np
import pytest
from support import UNIFORM, edit_project, read_csv, run, uniform, write_csv, write_project

import evidence_gen
from evidence_gen.checks.base import CheckScope
from evidence_gen.checks.kinds import KINDS, assess_measurements

PHASES = ["climb", "level", "descent"]
RANGES = {"climb": (200, 400), "level": (100, 500), "descent": (100, 300)}
CLIMB = "speed[phase=climb]"
CASES = {
    "climb": {"range": [200, 400], "distribution": "uniform"},
    "level": {"distribution": "uniform", "bins": 20},
    "descent": {"range": [100, 300], "distribution": "uniform"},
}
REASONS = {"source": "expert", "rationale": "Speed schedules differ by phase."}


def odd_with(**target):
    return {
        "phase": {"categories": PHASES, "target": UNIFORM},
        "speed": {"unit": "kt", "range": [100, 500], "bins": 10, "target": REASONS | {"given": "phase"} | target},
    }


def flown(seed, rows=9000, **ranges):
    random = np.random.default_rng(seed)
    phase = random.choice(PHASES, rows)
    lows, highs = np.array([(RANGES | ranges)[each] for each in phase]).T
    return {"phase": phase, "speed": random.uniform(lows, highs)}


def assessed(folder, odd, data, **more):
    return evidence_gen.assess(write_project(folder, odd, {"test": data}, **more))


def test_each_case_is_counted_in_its_own_bins_and_impossible_cells_are_not_required(tmp_path):
    data = flown(1)
    results = assessed(tmp_path, odd_with(cases=CASES), data)
    test = results.datasets["test"]
    for phase, bins in zip(PHASES, (10, 20, 10), strict=True):
        expected, _ = np.histogram(data["speed"][data["phase"] == phase], bins, RANGES[phase])
        assert test.parameters[f"speed[phase={phase}]"].counts == expected.tolist()
    assert test.parameters["speed"].counts == np.histogram(data["speed"], 10, (100, 500))[0].tolist()
    assert results.check["representativeness/test/speed"].status == "met"
    assert results.check["target/odd/speed"].status == "met"
    # Cells are 40 kt wide: climb reaches into 6, level into 10, and descent ends on an edge after 5.
    assert (test.completeness.required, test.completeness.status) == (21, "met")


def test_a_row_beyond_its_cases_range_is_outside_the_odd(tmp_path):
    data = flown(2, descent=(100, 400))
    results = assessed(tmp_path, odd_with(cases=CASES), data)
    beyond = int(((data["phase"] == "descent") & (data["speed"] > 300)).sum())
    assert results.datasets["test"].outside == beyond > 0
    check = results.check["outside/test"]
    assert check.status == "not-met"
    assert f"speed too high where phase is descent ({beyond:,})" in check.finding
    assert "role: robustness" in check.remedy


def test_missing_values_belong_to_their_case_and_a_missing_condition_to_none(tmp_path):
    data = {"phase": ["climb", "climb", "level", "", "climb"], "speed": [250, "", "", 450, 390]}
    test = assessed(tmp_path, odd_with(cases=CASES), data).datasets["test"]
    climb, whole = test.parameters[CLIMB], test.parameters["speed"]
    assert (climb.counted, climb.missing, climb.excluded) == (2, 1, 0)
    assert (whole.counted, whole.missing, test.outside) == (3, 2, 0)


def test_a_case_in_a_few_flights_is_not_met_by_the_flights_of_the_others(tmp_path):
    data, random = flown(3, 30_000), np.random.default_rng(30)
    kept = (data["phase"] != "climb") | (random.random(30_000) < 0.05)
    data, rows = {name: column[kept] for name, column in data.items()}, int(kept.sum())
    flight = np.where(data["phase"] == "climb", random.integers(0, 8, rows), random.integers(8, 3000, rows))
    results = assessed(
        tmp_path, odd_with(cases=CASES), data | {"flight": flight}, datasets={"test": {"group": "flight"}}
    )
    parameters = results.datasets["test"].parameters
    assert (parameters[CLIMB].status, parameters["speed[phase=level]"].status) == ("inconclusive", "met")
    assert results.check["representativeness/test/speed"].status == "inconclusive"


@pytest.fixture(scope="module")
def short_climb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    project = write_project(folder, odd_with(cases=CASES), {"test": flown(4, climb=(200, 360))})
    return project, run("build", project, "--format", "html", "--out", folder / "out")


def test_the_worst_case_decides_and_reaches_every_output(short_climb):
    project, done = short_climb
    out = project.parent / "out"
    assert done.returncode == 1
    assert CLIMB in done.stdout
    (gap,) = [row for row in read_csv(out / "gaps.csv") if row["kind"] == "empty"]
    assert (gap["parameter"], float(gap["lower"]), float(gap["upper"])) == (CLIMB, 360, 400)
    page = (out / "dossier.html").read_text(encoding="utf-8")
    assert "cases of phase: climb (not met)." in page
    assert all(f"Histogram of speed where phase is {phase}, in test" in page for phase in PHASES)
    assert run("verify", out).returncode == 0


def test_a_note_on_several_cases_is_given_once(tmp_path):
    data = flown(4, climb=(200, 360))
    results = assessed(tmp_path, odd_with(cases=CASES), data | {"speed": np.round(np.asarray(data["speed"]) / 50) * 50})
    notes = [note for note in results.datasets["test"].parameters["speed"].notes if "in steps of" in note]
    assert [note.partition(":")[0] for note in notes] == ["Where phase is level or descent"]


def test_a_change_to_a_case_is_flagged_and_makes_records_stale(short_climb, tmp_path):
    before = evidence_gen.assess(short_climb[0])
    narrowed = CASES | {"climb": {"range": [200, 360], "distribution": "uniform"}}
    after = assessed(tmp_path, odd_with(cases=narrowed), flown(4, climb=(200, 360)))
    assert after.check["representativeness/test/speed"].status == "met"
    assert any(change.loosens and "cases.climb.range" in change.text for change in evidence_gen.diff(before, after))
    assert before.criteria_fingerprint != after.criteria_fingerprint
    assert before.check["outside/test"].evidence_fingerprint != after.check["outside/test"].evidence_fingerprint


@pytest.mark.parametrize(("phases", "closed"), [(["climb"], True), (["level"], False)])
def test_a_deviation_on_a_region_covers_only_the_cases_that_it_names(short_climb, phases, closed):
    results = evidence_gen.assess(short_climb[0])
    assessment = assess_measurements(results.project, results.measurements)
    parts = KINDS["representativeness"].parts(assessment, CheckScope("test", "speed"))
    assert (parts.left([{"speed": ["360", "400"], "phase": phases}]) == "") == closed


def test_an_empirical_target_takes_each_case_from_the_references_rows_of_that_case(tmp_path):
    reference = flown(5, 30_000)
    write_csv(tmp_path / "fleet.csv", reference)
    cases = {phase: {"range": list(ends)} for phase, ends in RANGES.items()}
    odd = odd_with(distribution="empirical", files="fleet.csv", cases=cases)
    results = assessed(tmp_path, odd, flown(6))
    expected, _ = np.histogram(reference["speed"][reference["phase"] == "climb"], 10, (200, 400))
    assert results.datasets["test"].parameters[CLIMB].target == pytest.approx(expected / expected.sum())
    assert results.check["representativeness/test/speed"].status == "met"
    write_csv(tmp_path / "fleet.csv", {"speed": reference["speed"]})
    with pytest.raises(evidence_gen.EvidenceError, match="phase"):
        assessed(tmp_path, odd, flown(6))


def test_cases_by_edges_may_narrow_categories(tmp_path):
    random = np.random.default_rng(7)
    height = random.uniform(0, 3000, 3000)
    gear = np.where(height < 1000, "down", random.choice(["up", "down"], 3000))
    gear[np.flatnonzero(height < 1000)[:4]] = "up"
    cases = {"0 to 1000": {"categories": ["down"], "distribution": "none"}}
    odd = {
        "height": {"edges": [0, 1000, 3000], "target": UNIFORM},
        "gear": {"categories": ["up", "down"], "target": UNIFORM | {"given": "height", "cases": cases}},
    }
    results = assessed(tmp_path, odd, {"height": height, "gear": gear})
    test = results.datasets["test"]
    assert test.parameters["gear[height=0 to 1000]"].counts == [int((height < 1000).sum()) - 4]
    assert (test.outside, test.completeness.required, test.completeness.status) == (4, 3, "met")


def test_two_parameters_with_one_condition_need_only_the_cells_that_some_case_holds(tmp_path):
    halves = {"a": {"range": [0, 5]}, "b": {"range": [5, 10]}}
    split = {"range": [0, 10], "cells": 2, "target": UNIFORM | {"given": "mode", "cases": halves}}
    odd = {"mode": {"categories": ["a", "b"]}, "x": split, "y": split}
    cells = assessed(tmp_path, odd, {"mode": ["a"], "x": [1], "y": [1]}).datasets["test"].completeness
    assert [each.required for each in cells.combinations] == [2, 2, 2]


def test_imported_counts_are_given_by_case(tmp_path):
    lows = np.arange(200, 400, 20)
    counts = {"parameter": [CLIMB] * 10, "lower": lows, "upper": lows + 20, "count": [500] * 10}
    write_csv(tmp_path / "counts.csv", counts)
    project = write_project(tmp_path, odd_with(cases=CASES), datasets={"test": {"counts": "counts.csv"}})
    results = evidence_gen.assess(project)
    assert results.datasets["test"].parameters[CLIMB].status == "met"
    check = results.check["representativeness/test/speed"]
    assert check.status == "inconclusive"
    assert "say nothing of speed[phase=level]" in check.finding


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"given": "fase", "cases": CASES}, "is not another parameter of the ODD"),
        ({"given": "speed", "cases": CASES}, "is not another parameter of the ODD"),
        ({"given": "height", "distribution": "uniform"}, "neither categories nor edges"),
        ({"given": None, "cases": CASES}, "needs `given`"),
        ({"cases": {"climb": "uniform"}}, "has no distribution for 'level' and 'descent'"),
        ({"cases": CASES | {"cruise": "uniform"}}, "is not a case of 'phase'"),
        ({"cases": CASES | {"CLIMB": "uniform"}}, "a second time"),
        ({"cases": CASES | {"level": {"range": [50, 500], "distribution": "uniform"}}}, "can only narrow"),
        ({"cases": CASES | {"level": {"distribution": "normal", "mean": 300}}}, "lacks 'std'"),
        ({"cases": CASES | {"level": {"distribution": "weights", "weights": [1, 2]}}}, "2 entries for 10 bins"),
        ({"cases": CASES | {"level": {"distribution": "normal", "mean": 0, "std": 1}}}, "where phase is level"),
        ({"cases": CASES | {"level": "empirical"}}, "needs reference data on the target"),
        ({"cases": CASES | {"level": {"bins": 12}}}, "has no distribution for 'level'"),
        ({"distribution": "uniform", "cases": {"level": {"mean": 3}}}, "needs the case's own `distribution`"),
        ({"cases": CASES, "mean": 3}, "needs a `distribution` beside it"),
    ],
)
def test_a_mistake_in_the_cases_is_named(tmp_path, target, message):
    project = write_project(tmp_path, odd_with(**target) | {"height": uniform(0, 1)}, {"test": {"speed": [1]}})
    with pytest.raises(evidence_gen.EvidenceError) as raised:
        evidence_gen.load_project(project)
    assert message in str(raised.value)


def test_too_many_cases_in_all_are_refused(tmp_path):
    odd = {f"p{at}": {"range": [0, 1], "target": UNIFORM | {"given": "site"}} for at in range(5)}
    project = write_project(tmp_path, odd | {"site": {"categories": list(range(50))}}, {"test": {"site": [1]}})
    with pytest.raises(evidence_gen.EvidenceError, match="250 cases in all"):
        evidence_gen.load_project(project)


def test_the_cache_does_not_serve_counts_from_before_a_case_was_narrowed(tmp_path):
    project = write_project(tmp_path, odd_with(distribution="uniform"), {"test": flown(8, 500)})
    assert evidence_gen.assess(project).datasets["test"].outside == 0
    edit_project(
        project, lambda content: content["odd"]["speed"]["target"].update(cases={"level": {"range": [100, 200]}})
    )
    assert evidence_gen.assess(project).datasets["test"].outside > 0


def test_a_case_that_an_exclusion_empties_in_part_is_refused(tmp_path):
    project = write_project(tmp_path, odd_with(cases=CASES), {"test": {"speed": [1]}})
    exclusion = {"when": "phase == 'climb' and speed > 350", "rationale": "Limit."}
    edit_project(project, lambda content: content.update(exclusions=[exclusion]))
    with pytest.raises(evidence_gen.EvidenceError, match=r"wholly excluded.*where phase is climb"):
        evidence_gen.load_project(project)
