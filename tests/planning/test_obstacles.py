"""Why no plan exists, and what a plan leaves open."""

import numpy as np
import pytest
from planning.exhaustive import is_surely_below
from planning.simulator import with_data_from
from support import UNIFORM, uniform, write_csv, write_project

import evidence_gen

TEN = uniform(0, 10, bins=10)
EMPIRICAL = TEN | {"target": {**UNIFORM, "distribution": "empirical", "files": "reference.csv"}}
FAR_TAILS = uniform(-10, 10, target={**UNIFORM, "distribution": "normal", "mean": 0, "std": 1})
CORNER = {"x": [0, 1], "y": [0, 0.5]}
REFUSALS = {
    "x: The target distribution is undefined": ({"x": {"range": [0, 10]}}, {}),
    "are not confirmed": ({"x": TEN | {"confirmed": False}}, {}),
    "4 bins of x are too coarse": ({"x": uniform(0, 10, bins=4)}, {}),
    "The reference data weighs as 50 draws": (
        {"x": EMPIRICAL | {"target": EMPIRICAL["target"] | {"separate": True}}},
        {},
    ),
    "The reference data leaves 50 of 100 bins empty": ({"x": EMPIRICAL | {"bins": 100}}, {}),
    "so little mass": ({"x": FAR_TAILS | {"bins": 100}}, {}),
    "no cell to cover": ({"x": {"value": 1}, "y": {"value": 1}}, {}),
}
REFUSALS_OF_THE_SEARCH = {
    "at least 30,000,000 rows, and a plan is limited to 20,000,000": ({}, {"criteria": {"min_per_bin": 3_000_000}}),
    "requires a row at x 0 to 1 with y 0 to 1": (
        {},
        {"exclusions": [{"where": CORNER}, {"where": CORNER | {"y": [0.5, 1]}}]},
    ),
    "x needs rows in the bin 0 to 1": (
        {},
        {"exclusions": [{"where": CORNER}, {"where": CORNER | {"y": [0.5, 10]}}]},
    ),
    "set `reshape: true`": ({}, {"exclusions": [{"where": {"x": [0, 8], "y": [0, 8]}}]}),
}


@pytest.mark.parametrize("reason", REFUSALS | REFUSALS_OF_THE_SEARCH)
def test_a_refusal_says_why(tmp_path, reason):
    odd, top = (REFUSALS | REFUSALS_OF_THE_SEARCH)[reason]
    write_csv(tmp_path / "reference.csv", {"x": np.arange(50) / 5})
    project = write_project(tmp_path, {"x": TEN, "y": TEN} | odd, {"test": {"x": [], "y": []}}, **top)
    summary = evidence_gen.assess(project).datasets["test"].plan
    with pytest.raises(evidence_gen.EvidenceError, match=reason):
        evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    assert (reason in " ".join(summary.obstacles)) == (reason in REFUSALS)
    assert not (tmp_path / "plan.csv").exists()


def test_a_reference_that_overlaps_the_set_is_in_doubt(tmp_path):
    values = {"x": np.arange(500) / 50}
    write_csv(tmp_path / "reference.csv", values)
    project = write_project(tmp_path, {"x": EMPIRICAL}, {"test": values})
    with pytest.raises(evidence_gen.EvidenceError, match="may not be independent of this set"):
        evidence_gen.plan(project, "test", tmp_path / "plan.csv")


def test_values_wound_many_times_round_a_circle_are_in_doubt(tmp_path):
    project = write_project(tmp_path, {"x": TEN | {"circular": True}}, {"test": {"x": np.arange(500) * 7.3}})
    with pytest.raises(evidence_gen.EvidenceError, match="turns beyond the circle"):
        evidence_gen.plan(project, "test", tmp_path / "plan.csv")


def test_reported_measures_hold_nothing_to_plan_from(tmp_path):
    row = {"parameter": "x", "bins": 10, "bin_coverage": 0.9, "kl": 1.1, "cramers_v": 0.5}
    write_csv(tmp_path / "reported.csv", {name: [value] for name, value in row.items()})
    project = write_project(tmp_path, {"x": TEN}, datasets={"test": {"reported": "reported.csv"}})
    with pytest.raises(evidence_gen.EvidenceError, match="Reported measures hold no counts"):
        evidence_gen.plan(project, "test", tmp_path / "plan.csv")


def test_targets_that_are_reachable_only_if_both_give_way_are_planned(tmp_path):
    """No row lies in both spans, yet the targets ask for 110% in them. Twenty cells lie in neither."""

    def fewest_within(rows, bins, limit):
        even = (
            np.append(np.full(bins, inside / bins), np.full(10 - bins, (rows - inside) / (10 - bins)))
            for inside in range(rows * bins // 10, 0, -1)
        )
        return (
            rows * bins // 10 + 1 - next(at for at, x in enumerate(even) if not is_surely_below(x, [0.1] * 10, limit))
        )

    least = next(n for n in range(400, 9000, 50) if fewest_within(n, 6, 0.1) + fewest_within(n, 5, 0.2) + 20 <= n)
    exclusions = [{"where": {"x": [0, 6], "y": [0, 5]}}]
    odd = {"x": TEN | {"tier": "high"}, "y": TEN}
    project = write_project(tmp_path, odd, {"test": {"x": [], "y": []}}, exclusions=exclusions)
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    assert with_data_from(plan, project).datasets["test"].loop == "sufficient"
    assert least - 50 <= plan.rows <= 1.25 * least


def test_gaps_that_points_cannot_close_are_named(tmp_path):
    data = {"x": [*np.arange(200) / 40, *[11] * 50, *[None] * 50], "run": range(300)}
    sets = {name: {"id": "run"} for name in ("test", "training")}
    project = write_project(tmp_path, {"x": TEN}, dict.fromkeys(sets, data), sets)
    notes = " ".join(evidence_gen.plan(project, "test", tmp_path / "plan.csv").notes)
    for words in ("outside/test would be not-met", "missing/test/x would be not-met", "independence would be not-met"):
        assert words in notes


def test_many_uncovered_cells_take_one_row_each(tmp_path):
    odd, criteria = dict.fromkeys("abcd", TEN) | {"e": TEN | {"cells": 20}}, {"completeness": {"strength": 5}}
    project = write_project(tmp_path, odd, {"test": {name: [] for name in odd}}, criteria=criteria)
    summary = evidence_gen.assess(project).datasets["test"].plan
    assert (summary.rows, summary.lower_bound, summary.obstacles) == (None, 200_000, [])
    assert evidence_gen.plan(project, "test", tmp_path / "plan.csv").rows == 200_000


def test_targets_that_leave_only_a_narrow_band_are_met(tmp_path):
    """Below the diagonal, two uniform targets can only be met close to it, and these rows lie far away."""
    odd, exclusions = dict.fromkeys("xy", uniform(0, 1)), [{"linear": {"x": 1, "y": 1}, "at_least": 1}]
    data = dict(zip("xy", np.random.default_rng(0).random((2, 500)) / 2, strict=True))
    project = write_project(tmp_path, odd, {"test": data}, exclusions=exclusions)
    summary = evidence_gen.assess(project).datasets["test"].plan
    plan = evidence_gen.plan(project, "test", tmp_path / "plan.csv")
    assert (summary.rows, summary.lower_bound, summary.obstacles) == (None, plan.lower_bound, [])
    assert with_data_from(plan, project).datasets["test"].loop == "sufficient"
