"""The size of a plan and its lower bound, against the least found by an exhaustive search that shares no code."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planning.exhaustive import LIMITS, is_surely_below, least_rows
from support import UNIFORM, uniform, write_project

import evidence_gen


def planned(folder, odd, data, **top):
    project = write_project(folder, odd, {"test": data}, **top)
    return evidence_gen.plan(project, None, folder / "plan.csv", cache=False)


@settings(max_examples=30)
@given(
    counts=st.lists(st.integers(0, 60), min_size=10, max_size=10),
    weights=st.lists(st.integers(1, 5), min_size=10, max_size=10),
    tier=st.sampled_from(list(LIMITS)),
    min_per_bin=st.sampled_from([1, 12]),
    others=st.sampled_from(["none", "free", "tied"]),
)
def test_one_dominant_deficit_is_closed_within_15_percent_of_the_least(
    tmp_path_factory, counts, weights, tier, min_per_bin, others
):
    target = {**UNIFORM, "distribution": "weights", "weights": weights}
    odd = {"x": {"range": [0, 10], "bins": 10, "tier": tier, "target": target}}
    data = {"x": np.repeat(np.arange(10) + 0.5, counts)}
    if others != "none":
        odd["side"] = {"categories": ["left", "right"], "tier": "low", "target": UNIFORM}
        data["side"] = ["left" if row % 2 else "right" for row in range(sum(counts))]
    exclusions = [{"where": {"x": [0.6, 1.4], "side": "left"}}] * (others == "tied")
    criteria = {"min_per_bin": min_per_bin}
    plan = planned(tmp_path_factory.mktemp("size"), odd, data, criteria=criteria, exclusions=exclusions)
    least = least_rows(counts, weights, tier, min_per_bin)
    assert plan.deficits.get("x", 0) <= least <= plan.rows
    if least >= 10 * plan.deficits.get("x × side", 0):
        assert plan.rows <= 1.15 * least


def test_empty_data_needs_five_rows_in_each_bin(tmp_path):
    plan = planned(tmp_path, {name: uniform(0, 1, bins=100) for name in "abc"}, {name: [] for name in "abc"})
    assert (plan.rows, plan.lower_bound) == (500, 500)
    assert plan.deficits == {"a": 500, "b": 500, "c": 500, "a × b": 100, "a × c": 100, "b × c": 100}


def test_equal_parameters_need_one_row_in_each_cell_off_the_diagonal(tmp_path):
    values = (np.arange(1000) + 0.5) / 1000
    plan = planned(tmp_path, {"a": uniform(0, 1), "b": uniform(0, 1)}, {"a": values, "b": values})
    assert (plan.rows, plan.lower_bound, plan.deficits) == (90, 90, {"a × b": 90})


@pytest.mark.parametrize(("tier", "at_the_limit"), [("high", 4091), ("medium", 3334)])
def test_a_missing_half_is_filled_until_v_is_surely_below_its_limit(tmp_path, tier, at_the_limit):
    """With a rows against b, V = (b − a) / (b + a), which reaches the limit at a = 5,000 × (1 − V) / (1 + V)."""
    rows = next(a for a in range(at_the_limit, 5000) if is_surely_below([5000, a], [0.5, 0.5], LIMITS[tier][1]))
    odd = {"side": {"categories": ["left", "right"], "tier": tier, "target": UNIFORM}}
    plan = planned(tmp_path, odd, {"side": ["left"] * 5000})
    assert 0.998 * rows <= plan.lower_bound <= rows <= plan.rows <= 1.002 * rows


def test_a_share_of_one_is_met_by_exact_proportions(tmp_path):
    odd = {"x": {"categories": list("abc"), "target": {**UNIFORM, "distribution": "weights", "weights": [7, 2, 1]}}}
    plan = planned(tmp_path, odd, {"x": ["a"] * 300}, criteria={"min_share": 1})
    assert (plan.rows, plan.lower_bound) == (130, 130)


@pytest.mark.parametrize("kept", [(-3, 3), (-3, 1.7), (-0.5, 3)])
def test_a_plan_for_default_bins_closes_the_gap_on_bands(tmp_path, kept):
    odd = {"x": {"range": [-6, 6], "target": UNIFORM | {"distribution": "normal", "mean": 0, "std": 1}}}
    values = np.random.default_rng(0).normal(size=60 if kept == (-3, 3) else 2000)
    values = values[(values > kept[0]) & (values < kept[1])]
    top = {"criteria": {"completeness": {"bins": 2}}}
    plan = planned(tmp_path, odd, {"x": values}, **top)
    assert 0 < plan.lower_bound <= plan.rows < 1000  # five rows in each of the 100 bins would take billions
    added = np.genfromtxt(tmp_path / "plan.csv", delimiter=",", names=True)["x"]
    project = write_project(
        tmp_path, odd, {"test": {"x": np.random.default_rng(0).permutation([*values, *added])}}, **top
    )
    assert evidence_gen.assess(project, cache=False).check["representativeness/test/x"].status == "met"
