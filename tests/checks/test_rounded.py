"""Continuous values that were rounded to a grid."""

import numpy as np
import pytest
from checks.cases import assess, one, target
from scipy import stats
from support import read_csv, run, write_project

import evidence_gen

HINT = "`rounded: true`"


def speed(declared, **more):
    return {"range": [60, 160], "resolution": 10, "tier": "high", "target": declared, **more}


def drawn(rows, low=60, high=160, seed=0):
    return np.random.default_rng(seed).uniform(low, high, rows).round(-1)


def test_the_end_points_hold_half_a_step(tmp_path):
    result = one(tmp_path, speed(target("uniform", rounded=True)), drawn(20_000))
    assert result.target == pytest.approx([0.05, *[0.1] * 9, 0.05])
    assert result.status == "met"


def test_a_family_is_cut_at_ends_that_lie_off_the_grid(tmp_path):
    parameter = speed(target("normal", mean=90, std=40, rounded=True), range=[58, 167], edges=[58, 65, 155, 167])
    masses = np.diff(stats.norm.cdf([58, 65, 155, 165], 90, 40))
    assert one(tmp_path, parameter, [60]).target == pytest.approx(masses / masses.sum())


def test_a_gap_points_to_the_key(tmp_path):
    result = one(tmp_path, speed(target("uniform")), drawn(20_000))
    assert result.status != "met"
    assert HINT in " ".join(result.advice)


@pytest.mark.parametrize(
    "values",
    [drawn(20_000, 55, 135), drawn(20_000, 65, 155), np.append(drawn(9000, 55, 165), drawn(9000, 85, 115))],
    ids=["no high values", "no end points", "a hump"],
)
def test_other_gaps_do_not(tmp_path, values):
    result = one(tmp_path, speed(target("uniform")), values)
    assert result.status != "met"
    assert HINT not in " ".join(result.advice)


def test_even_grid_points_do_not_pass_for_rounded_values(tmp_path):
    assert one(tmp_path, speed(target("uniform", rounded=True)), drawn(20_000, 55, 165)).status != "met"


@pytest.mark.parametrize(
    ("exclusion", "holds"),
    [
        ({"where": {"x": [60, 90], "y": [120, 160]}}, lambda x, y: (x <= 90) & (y >= 120)),
        ({"where": {"x": [103, 160], "y": [60, 127]}}, lambda x, y: (x >= 103) & (y <= 127)),
        ({"linear": {"x": 1, "y": 1}, "at_least": 262}, lambda x, y: x + y >= 262),
    ],
)
def test_reshaped_masses_equal_the_shares_of_a_simulation(tmp_path, exclusion, holds):
    x, y = np.random.default_rng(1).uniform(60, 160, (2, 1_000_000))
    kept = x.round(-1)[~holds(x, y) & ~holds(x.round(-1), y.round(-1))]
    odd = {name: speed(target("uniform", rounded=True, reshape=True)) for name in "xy"}
    results = assess(tmp_path, odd, {"test": {"x": [100], "y": [140]}}, exclusions=[exclusion])
    shares = np.unique(kept, return_counts=True)[1] / len(kept)
    assert results.datasets["test"].parameters["x"].target == pytest.approx(shares, abs=0.0015)


def test_a_plans_points_follow_the_rounded_target(tmp_path):
    path = write_project(tmp_path, {"x": speed(target("uniform", rounded=True))}, {"test": {"x": [100] * 300}})
    run("plan", path, "--out", tmp_path / "plan.csv")
    values, counts = np.unique([float(row["x"]) for row in read_csv(tmp_path / "plan.csv")], return_counts=True)
    assert set(values) <= set(range(60, 161, 10))
    assert counts[[0, -1]] / counts[[1, -2]] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ({"range": [0, 9], "target": target("uniform", rounded=True)}, "needs a range with a `resolution`"),
        (speed(target("uniform", rounded=True), circular=True), "does not apply to a circle"),
        (speed(target("poisson", mu=99, rounded=True), resolution=1), "whole numbers"),
        (speed(target("empirical", files="test.csv", rounded=True)), "does not apply"),
    ],
)
def test_it_is_refused_where_it_means_nothing(tmp_path, parameter, cause):
    with pytest.raises(evidence_gen.EvidenceError, match=cause):
        one(tmp_path, parameter, [60])
