"""The rules of the verdict in their order, and the cases that a simpler method passes."""

import numpy as np
import pytest
from checks.cases import assess, even, one, repeated, target, weighted
from scipy import stats
from support import uniform

from evidence_gen.project.model import Criteria
from evidence_gen.stats.power import min_per_bin

pytestmark = pytest.mark.filterwarnings("error")
TEN = uniform(0, 10, bins=10)
NORMAL = {"range": [-5, 5], "bins": 50, "target": target("normal", mean=0, std=1)}


@pytest.mark.requirement(id="TR-04")
@pytest.mark.parametrize(
    ("parameter", "counts", "status", "told"),
    [
        ({"range": [0, 10], "bins": 10}, [0] + [50] * 9, "inconclusive", "undefined"),  # rule 1 before the gate
        (TEN, [0] * 10, "inconclusive", "No row is counted"),
        (TEN, [0] + [1] * 9, "inconclusive", "x from 0 to 1, where 0.9 are expected. With 9 rows, that may be chance"),
        (TEN, [0] + [20] * 9, "not-met", "Rows are too few in 1 of 10 bins (empty)"),
        (TEN, [4] + [22] * 8 + [20], "inconclusive", "(below 25% of the expected rows)"),  # expects exactly 20
        (TEN, [15] + [110] * 8 + [105], "not-met", "(below 25% of the expected rows)"),
        (TEN | {"tier": "low"}, [2500] + [11_000] * 8 + [9500], "met", "Rated moderate"),
        (TEN, [10] * 9 + [9], "inconclusive", "a pass takes at least 100 rows"),
        (TEN, [90] + [1] * 9, "not-met", "has 90 rows with x from 0 to 1, where 9.9 are"),  # few rows can still fail
        (TEN, [100] * 10, "met", "Rated excellent: strong evidence"),
        (uniform(0, 100, bins=100), [5] * 99 + [4], "inconclusive", "below 5 in 100 of them"),
        (uniform(0, 100), [5] * 99 + [4], "met", "On 10 bands, the misfit V = 0.006"),
        (uniform(0, 100, bins=100), [5] * 100, "met", "On 100 bins, the misfit V = 0.0000"),
        (uniform(0, 9, bins=9), [99] * 9, "inconclusive", "9 bins of x are too coarse"),
        (uniform(0, 2, resolution=1), [99] * 3, "met", "excellent"),
        (uniform(0, 5, resolution=1, bins=3), [99] * 6, "inconclusive", "3 bins of x are too coarse"),
        ({"edges": [0, 1, 3], "target": target("weights", weights=[1, 2])}, [99] * 3, "met", "excellent"),
        (TEN, [1150, 850] * 5, "met", "V = 0.1500, and the true V is below the limit of 0.2"),
        (TEN, [118, 82] * 5, "inconclusive", "either side of the limit of 0.2 (medium tier)"),
        (TEN | {"tier": "high"}, [1150, 850] * 5, "not-met", "above the limit of 0.1 (high tier)"),
        (TEN | {"tier": "high"}, [23, 17] * 5, "inconclusive", "With 200 rows"),
        (TEN | {"confirmed": False}, [100] * 10, "inconclusive", "not confirmed"),
        (TEN | {"confirmed": False}, [0] + [50] * 9, "not-met", "Rows are too few"),
    ],
)
def test_the_first_rule_that_applies_decides(tmp_path, parameter, counts, status, told):
    result = one(tmp_path, parameter, repeated(counts, spread="resolution" not in parameter))
    assert result.status == status
    assert told in result.finding
    assert "`" not in result.finding and result.finding.count("V = ") <= 1
    assert bool(result.remedy) == (status != "met")
    assert ("More of the same data will not mend this" in result.finding) == (status == "not-met")


@pytest.mark.requirement(id="TR-04")
@pytest.mark.parametrize("bins", [10, 14, 100])
@pytest.mark.parametrize(("tier", "excess"), [("high", 10), ("medium", 20), ("low", 30)])
def test_v_exactly_on_the_limit_settles_nothing(tmp_path, bins, tier, excess):
    values = repeated([200 + 2 * excess, 200 - 2 * excess] * (bins // 2), spread=True) / bins
    result = one(tmp_path, uniform(0, 1, bins=bins, tier=tier), values)
    assert (result.status, result.cramers_v) == ("inconclusive", excess / 100)


def test_a_value_close_to_its_limit_is_printed_with_enough_digits(tmp_path):
    result = one(tmp_path, weighted([1, 1], tier="high"), repeated([11_001, 9_001]))
    assert "V = 0.09999," in result.finding


def test_kl_alone_can_deny_a_pass(tmp_path):
    result = one(tmp_path, weighted([1, 110], tier="high"), repeated([1, 110_000]), criteria={"min_share": 0})
    assert (result.status, result.kl_rating, result.v_rating) == ("inconclusive", "good", "excellent")


@pytest.mark.requirement(id="PE-01")
def test_one_outlier_does_not_turn_a_failure_into_a_pass(tmp_path):
    values = np.random.default_rng(0).beta(2, 2, 20_000)
    clean, result = (one(tmp_path, uniform(0, 1), data) for data in (values, [*values, 99999]))
    assert (result.status, result.above, result.counts, result.kl) == ("not-met", 1, clean.counts, clean.kl)


@pytest.mark.requirement(id="PE-01")
@pytest.mark.parametrize(("scope", "status"), [("odd", "not-met"), ("parameter", "met")])
def test_rows_outside_the_odd_fill_no_bin(tmp_path, scope, status):
    h = even(1000)
    data = {"test": {"h": h, "tau": np.where(h > 0.9, 70, even(1000, 1))}}
    results = assess(tmp_path, dict.fromkeys(["h", "tau"], uniform(0, 1, bins=10)), data, criteria={"scope": scope})
    assert results.check["representativeness/test/h"].status == status
    assert results.check["outside/test"].status == results.check["completeness/test"].status == "not-met"
    assert (
        "100 of 1,000 rows outside the ODD (10%), above the limit of 1%: tau too high"
        in results.check["outside/test"].finding
    )


@pytest.mark.requirement(id="PE-02")
def test_an_empty_interval_fails_and_is_named(tmp_path):
    values = even(36_000) * 360 - 180
    result = one(tmp_path, uniform(-180, 180, bins=360, unit="deg"), values[(values < 140) | (values > 142)])
    assert (result.status, result.indicative, result.v_rating) == ("not-met", True, "excellent")
    assert "The test set has no row with x from 140° to 142°, where 199 are expected." in result.finding
    assert [(gap.kind, gap.first, gap.last, gap.short) for gap in result.gaps] == [("empty", 320, 321, 199)]


@pytest.mark.requirement(id="PE-02")
def test_a_starved_bin_fails_although_both_measures_rate_excellent(tmp_path):
    parameter = {"categories": ["clear", "snow"], "target": target("weights", weights=[995, 5])}
    result = one(tmp_path, parameter, ["clear"] * 99_999 + ["snow"])
    assert (result.status, result.kl_rating, result.v_rating) == ("not-met", "excellent", "excellent")
    assert "The test set has 1 row with x = snow, where 500 are expected." in result.finding


@pytest.mark.parametrize(("check", "cell"), [("missing/test/x", "NA"), ("outside/test", 2)])
@pytest.mark.parametrize(("rows", "status"), [(70, "met"), (71, "not-met"), (300, "not-met")])
def test_dropped_rows_are_held_to_their_limit_exactly(tmp_path, check, cell, rows, status):
    data, limits = {"test": {"x": [*even(1000 - rows), *[cell] * rows]}}, {"max_missing": 0.07, "max_outside": "7%"}
    results = assess(tmp_path, {"x": uniform(0, 1, bins=10)}, data, criteria=limits)
    assert [gap.id for gap in results.gaps] == [check] * (status == "not-met")


def test_a_limit_is_printed_in_full(tmp_path):
    results = assess(tmp_path, {"x": TEN}, {"test": {"x": [1] * 399 + ["NA"]}}, criteria={"max_missing": 0.0025})
    assert (
        results.check["missing/test/x"].finding
        == "The test set has 1 of 400 rows without x (0.25%), within the limit of 0.25%."
    )


@pytest.mark.parametrize("cells", [[], ["NA"] * 200])
def test_no_values_meet_nothing_that_rests_on_values(tmp_path, cells):
    results = assess(tmp_path, {"x": TEN, "c": {"value": 1}}, {"test": {"x": cells, "c": cells}})
    for kind in ("representativeness/test/x", "representativeness/test/c", "sampling/test", "completeness/test"):
        assert results.check[kind].status == "inconclusive"
    assert results.check["missing/test/x"].status == ("not-met" if cells else "inconclusive")


@pytest.mark.parametrize(("high", "step"), [(55, 0.2), (40, 1), (50, 0.25)])
def test_perfect_data_passes_on_a_declared_grid_and_an_undeclared_one_is_pointed_out(tmp_path, high, step):
    values = np.round(repeated([200] * (round(high / step) + 1)) * step, 2)
    declared = one(tmp_path, uniform(0, high, resolution=step, tier="high"), values)
    assert (declared.status, declared.cramers_v, declared.notes) == ("met", pytest.approx(0, abs=1e-9), [])
    undeclared = one(tmp_path, uniform(0, high, tier="high", bins=120), values)
    assert undeclared.status == "not-met"
    assert f"`resolution: {step}`" in undeclared.advice[0]


def test_data_on_no_grid_gets_no_such_hint(tmp_path):
    assert one(tmp_path, uniform(0, 1), np.random.default_rng(0).beta(3, 3, 30_000)).notes == []


@pytest.mark.parametrize("fraction", [1e-6, 0.05, 0.25, 0.5, 0.8, 0.95])
@pytest.mark.parametrize("power", [0.5, 0.8, 0.95, 0.9999])
def test_the_power_gate_is_the_least_count_that_a_full_search_finds(power, fraction):
    found = min_per_bin(Criteria.model_validate({"min_per_bin": {"power": power, "fraction": fraction}}))
    expected = np.arange(1, found + 1)
    critical = stats.poisson.ppf(0.05, expected) - 1  # the most rows at which the test rejects
    assert np.flatnonzero(stats.poisson.cdf(critical, fraction * expected) >= power).tolist() == [found - 1]


def test_the_power_gate_is_applied(tmp_path):
    criteria, parameter = {"min_per_bin": {"power": "80%", "fraction": 0.5}}, weighted([1] * 10, tier="low")
    assert one(tmp_path, parameter, repeated([21] * 10), criteria=criteria).status == "met"
    result = one(tmp_path, parameter, repeated([20] + [21] * 9), criteria=criteria)
    assert (result.status, "minimum of 21 rows" in result.finding) == ("inconclusive", True)


def test_a_higher_confidence_asks_for_more(tmp_path):
    values = repeated([570, 430] * 5, spread=True)
    assert [one(tmp_path, TEN, values, criteria={"confidence": c}).status for c in (0.95, "99.99%")] == [
        "met",
        "inconclusive",
    ]


def test_what_the_project_leaves_unstated_is_a_gap(tmp_path):
    odd = {"x": {"range": [0, 1], "bins": 10, "target": "uniform"}}
    more = {"datasets": {"test": {"origin": " "}}, "exclusions": [{"where": {"x": [0, 0]}}]}
    gaps = assess(tmp_path, odd, {"test": {"x": even(1000)}}, **more).gaps
    assert {gap.id: gap.finding for gap in gaps} == {
        "target/odd/x": "The target states no source or rationale.",
        "exclusions/odd": "No rationale is stated for exclusion 1.",
        "origin/test": "No origin is stated.",
    }
