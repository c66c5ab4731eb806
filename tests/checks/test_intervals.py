"""The jackknife's intervals and effective sample size."""

import runpy

import numpy as np
import pytest
from checks.cases import assess, even
from scipy import stats
from support import ROOT, uniform

SIMULATION = runpy.run_path(str(ROOT / "benchmarks" / "interval_coverage.py"))


def grouped(folder, values, groups):
    results = assess(
        folder, {"x": uniform(0, 1, bins=10)}, {"test": {"x": values, "g": groups}}, {"test": {"group": "g"}}
    )
    return results.datasets["test"].parameters["x"], results.measurements.datasets["test"].tally.parameters["x"]


@pytest.mark.parametrize(("v", "least", "most"), [(0.2, 0.88, 0.98), (0, 0.95, 1)])
def test_the_intervals_cover_at_about_their_rate_for_trajectories(v, least, most):
    kl_covered, v_covered, given = SIMULATION["coverage"](SIMULATION["Scenario"]("", v=v), 300)
    assert least <= kl_covered <= most and least <= v_covered <= most and given == 1


def test_the_intervals_equal_those_from_plain_pseudo_values(tmp_path):
    result, tally = grouped(tmp_path, np.random.default_rng(0).beta(1.3, 1, 6000), np.arange(6000) // 6)
    table = tally.buckets.reshape(64, 10)
    for statistic, found in (
        (lambda counts: stats.chisquare(counts).statistic / counts.sum(), np.square(result.v_interval)),
        (lambda counts: stats.entropy(np.ones(10), counts), result.kl_interval),
    ):
        pseudo = [64 * statistic(table.sum(axis=0)) - 63 * statistic(table.sum(axis=0) - row) for row in table]
        assert found == pytest.approx(stats.t.interval(0.95, 63, np.mean(pseudo), stats.sem(pseudo)), rel=1e-4)


def test_rows_repeated_within_a_group_weigh_as_one(tmp_path):
    result, _ = grouped(tmp_path, np.repeat(even(500), 20), np.arange(10_000) // 20)
    assert result.effective_rows == pytest.approx(500, rel=0.15)


def test_no_interval_from_few_groups_and_none_for_kl_where_one_group_holds_a_bin(tmp_path):
    few, _ = grouped(tmp_path, even(1000), np.arange(1000) % 9)
    assert (few.effective_rows, few.kl_interval, few.v_interval) == (None, None, None)
    held, _ = grouped(tmp_path, even(1000), np.where(even(1000) < 0.1, -1, np.arange(1000)))
    assert (held.kl_interval, held.v_interval[0]) == (None, 0)
