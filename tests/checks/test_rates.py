"""A quick version of benchmarks/verdicts.py, and the bounds' parts against SciPy."""

import runpy

import numpy as np
import pytest
from scipy import stats
from support import ROOT

from evidence_gen.stats.bounds import Comparison, Sample, beyond_chance, student

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "verdicts.py"))
Scenario, rates = BENCHMARK["Scenario"], BENCHMARK["rates"]
RUNS = 60


@pytest.mark.requirement(id="PE-14")
@pytest.mark.requirement(id="TR-04")
@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(0.2, 3000, "rows", 2),
        Scenario(0.2, 1000, "unequal flights", 10, "spike"),
        Scenario(0.3, 500, "flights", 10, "dip", "low", 1000),
    ],
)
def test_data_at_the_limit_seldom_passes_and_the_intervals_hold_the_truth(scenario):
    found = rates(scenario, RUNS)
    assert found["met"] <= 0.07 and min(found["v"], found["kl"]) >= 0.9


@pytest.mark.requirement(id="PE-14")
@pytest.mark.parametrize(
    "scenario",
    [Scenario(0, 300, "rows", 100), Scenario(0, 100, "flights", 20), Scenario(0, 300, "flights", 10, reference=300)],
)
def test_perfect_data_does_not_fail_by_chance(scenario):
    assert rates(scenario, RUNS)["not-met"] <= 0.02


@pytest.mark.parametrize(("v", "status"), [(0, "met"), (0.4, "not-met")])
def test_a_thousand_flights_settle_it(v, status):
    assert rates(Scenario(v, 1000, "flights", 20), RUNS)[status] >= 0.95


def test_real_flights_dealt_at_random_do_not_fail(public_data):
    with np.errstate(all="ignore"):
        assert BENCHMARK["real_halves"](public_data / "adsb/paris.parquet", 10) <= 0.05


@pytest.mark.parametrize("freedom", [3, 9, 63, np.inf])
@pytest.mark.parametrize("probability", [0.9, 0.975, 0.995])
def test_students_quantile(probability, freedom):
    assert student(probability, freedom) == pytest.approx(stats.t.ppf(probability, freedom), rel=0.01)


def test_a_shortfall_is_beyond_chance_only_where_the_poisson_tail_says_so():
    found, expected = (each.ravel().astype(float) for each in np.meshgrid(range(60), range(1, 120)))
    flagged, tail = beyond_chance(found, expected, 1e-4), stats.poisson.cdf(found, expected)
    assert tail[flagged].max() <= 1e-4 and flagged[tail < 1e-6].all()


def test_the_estimate_from_independent_rows_is_the_unbiased_one():
    counts, target = np.array([30.0, 50, 120]), np.array([0.2, 0.3, 0.5])
    estimate = Comparison(Sample(counts, 200), target).v_squared
    assert estimate.value == pytest.approx((counts * (counts - 1) / target).sum() / (200 * 199) - 1)


@pytest.mark.parametrize(("first", "fails"), [(5590, True), (5570, False)])
def test_a_failure_needs_the_stated_confidence(first, fails):
    """With two equal bins, V is |2q − 1|, so the limit of 0.1 lies at q = 0.55."""
    assert (stats.binomtest(first, 10_000, 0.55, alternative="greater").pvalue < 0.05) == fails
    estimate = Comparison(Sample(np.array([first, 10_000.0 - first]), 10_000), np.full(2, 0.5)).v_squared
    assert estimate.is_above(0.1**2, 0.95) == fails


@pytest.mark.parametrize(("apart", "fails"), [(3, False), (5, True)])
def test_a_failure_needs_a_perfect_fit_ruled_out(apart, fails):
    counts = np.array([5.0 + apart, 5 - apart] * 10)
    assert (stats.chisquare(counts).pvalue < 0.005) == fails
    estimate = Comparison(Sample(counts, 100), np.full(20, 0.05)).v_squared
    assert estimate.lower(0.95) > 0.1**2 and estimate.is_above(0.1**2, 0.95) == fails
