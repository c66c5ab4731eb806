"""What a good fit of the bins can hide, and the honest data that looks a little like it. All data is simulated."""

import numpy as np
import pytest
from checks.cases import assess, even, one, repeated, target, weighted
from support import uniform, write_csv

RANDOM = np.random.default_rng(0)
HEADING, SHARE = uniform(0, 360, unit="deg", bins=36, circular=True, tier="low"), uniform(0, 100, bins=10, tier="low")


def with_value(values, value, share):
    return np.where(even(len(values), 1) < share, value, values)


@pytest.mark.parametrize(
    ("parameter", "values", "peaks", "settled_by"),
    [
        (HEADING, with_value(even(20_000) * 360, -999, 0.017), [81], {"csv": {"missing": -999}}),
        (HEADING | {"bins": 10}, with_value(even(20_000) * 360, -1, 0.09), [359], {"csv": {"missing": -1}}),
        (SHARE, np.clip(even(20_000) * 102.4 - 1.2, 0, 100), [0, 100], {}),
        (SHARE | {"resolution": 0.5}, with_value(even(20_000) * 100, 35, 0.04), [35], {}),
    ],
)
def test_a_marker_or_clipping_denies_a_pass_until_it_is_declared(tmp_path, parameter, values, peaks, settled_by):
    result = one(tmp_path, parameter, values)
    assert (result.status, result.peaks) == ("inconclusive", peaks)
    assert f"`peaks: {peaks}`" in result.remedy and "`csv: {missing:" in result.remedy
    parameter = parameter if settled_by else parameter | {"peaks": peaks}
    results = assess(tmp_path, {"x": parameter}, {"test": {"x": values}}, {"test": settled_by})
    assert results.check["representativeness/test/x"].status == "met"


@pytest.mark.parametrize("seed", range(3))
def test_honest_data_has_no_peaks(tmp_path, seed):
    random = np.random.default_rng(seed)
    lengths = np.ceil(random.lognormal(1, 1.5, 150)).astype(int)
    counts = uniform(1, 2000, resolution=1, edges=[1, 3, 10, 2000]) | {"target": target("zipf", a=3)}
    data = {
        "steady": np.repeat(random.uniform(0, 100, 150), lengths),
        "rounded": random.integers(0, 101, lengths.sum()),
        "count": random.zipf(3, lengths.sum()),
        "flight": np.repeat(range(150), lengths),
    }
    odd = {"steady": SHARE, "rounded": SHARE, "count": counts}
    parameters = assess(tmp_path, odd, {"test": data}, {"test": {"group": "flight"}}).datasets["test"].parameters
    assert [result.peaks for result in parameters.values()] == [[], [], []]


SMOOTH = RANDOM.random(20_000)
WITHIN_BINS = {
    "half of each bin": (np.floor(SMOOTH * 10) + even(20_000) / 2) / 10,
    "bin centres": (np.floor(SMOOTH * 10) + 0.5) / 10,
    "a narrow hole": SMOOTH[np.abs(SMOOTH - 0.555) > 0.006],
}


@pytest.mark.requirement(id="PE-02")
@pytest.mark.parametrize("case", WITHIN_BINS)
def test_a_misfit_within_the_bins_denies_a_pass_unless_the_target_is_per_bin(tmp_path, case):
    result = one(tmp_path, uniform(0, 1, bins=10), WITHIN_BINS[case])
    assert (result.status, "own 10 bins are too wide to show this" in result.finding) == ("inconclusive", True)
    assert one(tmp_path, uniform(0, 1, bins=result.sweep.worsens_at), WITHIN_BINS[case]).status == "not-met"
    per_bin = uniform(0, 1, bins=10) | {"target": target("weights", weights=[1] * 10)}
    assert one(tmp_path, per_bin, WITHIN_BINS[case]).status == "met"


def test_noise_is_no_misfit_within_the_bins(tmp_path):
    result = one(tmp_path, uniform(0, 1, bins=10), SMOOTH[:1500])
    assert (result.status, result.sweep.worsens_at) == ("met", None)


@pytest.mark.parametrize(
    ("tier", "criteria", "status"),
    [("high", {}, "not-met"), ("medium", {}, "met"), ("high", {"min_share": 0.25}, "met")],
)
def test_a_rare_class_must_hold_half_its_share_at_the_high_tier(tmp_path, tier, criteria, status):
    result = one(tmp_path, weighted([985, 15], tier=tier), repeated([99_580, 420]), criteria=criteria)
    assert (result.status, result.v_rating) == (status, "excellent")


def test_typed_edges_are_regimes_against_a_reference_too(tmp_path):
    write_csv(tmp_path / "fleet.csv", {"x": RANDOM.beta(2, 1.5, 8000) * 10})
    parameter = {"edges": [0, 1.5, 3, 5, 8, 10], "target": target("empirical", files="fleet.csv")}
    assert one(tmp_path, parameter, RANDOM.beta(2, 1.5, 4000) * 10).status == "met"


def test_an_empty_cell_is_weighed_by_its_share_of_operation(tmp_path):
    odd = {name: weighted([19, 1]) for name in "xy"}  # the empty cell holds 5% of 5%
    data = {"x": np.arange(5000) < 10, "y": np.arange(5000) >= 4990}
    check = assess(tmp_path, odd, {"test": {name: cells.astype(int) for name, cells in data.items()}}).check[
        "completeness/test"
    ]
    assert (check.status, "hold 0.25% of operation" in check.finding) == ("not-met", True)
