"""The measures against published answers, SciPy and the public data sets."""

import json
import math

import numpy as np
import pytest
from checks.cases import one, repeated, weighted
from scipy import optimize, stats
from support import uniform

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.stats import measures


@pytest.mark.requirement(id="TR-03")
@pytest.mark.parametrize(
    ("counts", "weights", "published"),
    [
        ([89, 37, 130, 28, 2], [0.4, 0.2, 0.2, 0.15, 0.05], {"chi2": "121.18", "cramers_v": "0.6509"}),  # R effectsize
        ([11, 7, 14], [0.8, 0.1, 0.1], {"chi2": "49.289"}),  # R effectsize
        ([16, 18, 16, 14, 12, 12], [1] * 6, {"chi2": "2.0", "p_value": "0.849145"}),  # SciPy, chisquare
        ([90, 10], [1, 1], {"kl": "0.5108256"}),  # SciPy, entropy
    ],
)
def test_published_answers(tmp_path, counts, weights, published):
    result = one(tmp_path, weighted(weights), repeated(counts))
    for name, printed in published.items():
        assert f"{getattr(result, name):.{len(printed.partition('.')[2])}f}" == printed


def assert_holds(found, expected, path=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{path}.{key}")
    else:
        assert found == (pytest.approx(expected, rel=1e-6) if isinstance(expected, float) else expected), path


@pytest.mark.requirement(id="TR-03")
@pytest.mark.parametrize("name", ["lard", "cmapss"])
def test_public_data_gives_the_separately_computed_results(public_data, name):
    results = evidence_gen.assess(public_data / name, cache=False)
    assert_holds(serialising.plain(results), json.loads((public_data / name / "expected.json").read_bytes()))


def test_every_measure_equals_scipys(tmp_path):
    counts = np.array([50, 0, 61, 48, 70, 0, 33, 52, 90, 41, 45, 10])
    result = one(tmp_path, uniform(0, 12, bins=12), repeated(counts))
    target, middles, rows = np.full(12, 1 / 12), np.arange(12) + 0.5, counts.sum()
    chi2, p = stats.chisquare(counts)
    expected = {
        "kl": stats.entropy(target, np.where(counts, counts / rows, 1e-6)),
        "chi2": chi2,
        "p_value": p,
        "cramers_v": math.sqrt(chi2 / rows),
        "v_per_dof": math.sqrt(chi2 / rows / 11),
        "wasserstein": stats.wasserstein_distance(middles, middles, counts, target),
        "ks": stats.ks_2samp(repeated(counts), np.arange(12)).statistic,
        "bin_coverage": 10 / 12,
        "range_utilisation": 11 / 12,
    }
    assert {name: getattr(result, name) for name in expected} == pytest.approx(expected, rel=1e-9, abs=0)
    assert (sum(result.kl_terms), sum(result.chi2_terms)) == pytest.approx((result.kl, result.chi2))


def test_wasserstein_on_a_circle_equals_the_cheapest_transport(tmp_path):
    counts = np.array([90, 5, 0, 10, 20, 3, 2, 70])
    result = one(tmp_path, uniform(0, 8, bins=8, circular=True), repeated(counts))
    apart = np.abs(np.subtract.outer(np.arange(8), np.arange(8)))
    margins = np.vstack([np.kron(np.eye(8), np.ones(8)), np.kron(np.ones(8), np.eye(8))])
    plan = optimize.linprog(np.minimum(apart, 8 - apart).ravel(), A_eq=margins, b_eq=[*counts / 200, *[1 / 8] * 8])
    assert result.wasserstein == pytest.approx(plan.fun)


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 99, 100, 9999])
def test_p_equals_scipys(freedom):
    for chi2 in stats.chi2.isf([0.999, 0.5, 0.05, 1e-9, 1e-100, 1e-307], freedom):
        assert measures.log_p_value(chi2, freedom) == pytest.approx(stats.chi2.logsf(chi2, freedom), rel=1e-8, abs=1e-8)


def test_a_limit_belongs_to_the_worse_rating():
    for limits, printed in ((measures.KL_LIMITS, (0.05, 0.15, 0.3, 0.5)), (measures.V_LIMITS, (0.1, 0.2, 0.3, 0.4))):
        assert [measures.rating(limit - 1e-12, limits) for limit in printed] == [
            "excellent",
            "good",
            "moderate",
            "poor",
        ]
        assert [measures.rating(limit, limits) for limit in printed] == ["good", "moderate", "poor", "fail"]


def test_the_sweep_equals_numpy_histograms(tmp_path):
    values = np.random.default_rng(0).beta(1.2, 1, 5000)
    sweep = one(tmp_path, uniform(0, 1, bins=7), values).sweep
    assert (len(sweep.bins), sweep.bins[0], sweep.bins[-1]) == (34, 2, 1000)
    for bins, v, log10_p in zip(sweep.bins, sweep.cramers_v, sweep.log10_p, strict=True):
        chi2, p = stats.chisquare(np.histogram(values, bins, (0, 1))[0])
        assert (v, log10_p) == pytest.approx((math.sqrt(chi2 / 5000), math.log10(p)))
