"""Default bins pass on ten bands, and can themselves only refute. All data is simulated."""

import numpy as np
import pytest
from checks.cases import assess, even, one, target
from scipy import stats
from support import DOCUMENT, uniform, write_csv, write_project

import evidence_gen

pytestmark = pytest.mark.filterwarnings("error")
NORMAL = {"range": [-3, 3], "target": target("normal", mean=0, std=1)}
TRUNCATED = stats.truncnorm(-3, 3)


def flown(folder, parameter, levels, rows=30):
    """Each flight keeps to one value."""
    data = {"x": np.repeat(levels, rows), "flight": np.repeat(np.arange(len(levels)), rows)}
    return (
        assess(folder, {"x": parameter}, {"test": data}, {"test": {"group": "flight"}}).datasets["test"].parameters["x"]
    )


def test_default_bins_pass_on_tenths_and_keep_their_own_measures(tmp_path):
    levels = TRUNCATED.rvs(1000, random_state=0)
    result, typed = (flown(tmp_path, NORMAL | bins, levels) for bins in ({}, {"bins": 100}))
    assert (result.status, typed.status, typed.bands) == ("met", "inconclusive", None)
    assert (result.counts, result.edges, result.kl) == (typed.counts, typed.edges, typed.kl)
    assert result.cramers_v == typed.cramers_v > 0.2
    shares = np.diff(TRUNCATED.cdf(result.bands.edges))
    assert len(shares) == 10 and np.abs(shares - 0.1).max() < 0.025
    chi2 = stats.chisquare(np.histogram(levels, result.bands.edges)[0], 1000 * shares).statistic
    assert f"On 10 bands, the misfit V = {(chi2 / 1000) ** 0.5:.4f}," in result.finding


def test_the_changes_give_the_measures_that_were_judged(tmp_path):
    judged = []
    for number, keys in enumerate(({}, {"supersedes": "0"})):
        data = {"x": np.repeat(TRUNCATED.rvs(1000, random_state=number), 3), "flight": np.arange(3000) // 3}
        path = write_project(
            tmp_path, {"x": NORMAL}, {"test": data}, {"test": {"group": "flight"}}, document=DOCUMENT | keys
        )
        results = evidence_gen.build(path, tmp_path / str(number), formats=["html"])
        judged.append(results.datasets["test"].parameters["x"].bands)
    (old, new), page = judged, (tmp_path / "1" / "dossier.html").read_text(encoding="utf-8")
    assert f"V {old.cramers_v:.4f} → {new.cramers_v:.4f}" in page
    assert f"V {old.cramers_v:.4f} ({old.v_rating}) → {new.cramers_v:.4f}" in page
    assert f"KL {old.kl:.4f} ({old.kl_rating}) → {new.kl:.4f}" in page


@pytest.mark.requirement(id="PE-02")
@pytest.mark.parametrize(
    ("low", "high", "told"), [(1.8, 3, "1.8 to 3"), (-3, -1.8, "−3 to −1.8"), (0, 0.12, "0 to 0.12")]
)
def test_an_empty_tail_or_a_hole_within_a_band_fails_and_is_named(tmp_path, low, high, told):
    levels = TRUNCATED.ppf(even(600))
    result = flown(tmp_path, NORMAL, levels[(levels < low) | (levels > high)])
    assert result.status == "not-met"
    assert result.finding.startswith(f"The test set has no row with x from {told}, where")
    assert (result.gaps[0].kind, result.gaps[0].where) == ("empty", told)


@pytest.mark.parametrize(("end", "status"), [(2.22, "inconclusive"), (2.58, "met")])
def test_an_empty_end_denies_a_pass_where_five_flights_are_expected_and_is_always_named(tmp_path, end, status):
    levels = TRUNCATED.ppf(even(600))
    result = flown(tmp_path, NORMAL, levels[levels < end])
    assert result.status == status and "has no row with x from 2." in result.finding


@pytest.mark.requirement(id="PE-02")
@pytest.mark.parametrize(("flights", "status"), [(500, "inconclusive"), (5000, "not-met")])
def test_a_spike_within_a_band_denies_a_pass(tmp_path, flights, status):
    """The first band holds its tenth, but two fifths of that lie in one bin."""
    places = even(flights)
    levels = np.where(places < 0.1, np.interp(places, [0, 0.04, 0.1], [0, 0.01, 0.1]), places)
    result = flown(tmp_path, uniform(0, 1), levels, rows=3)
    assert result.status == status and "with x from 0 to 0.01, where" in result.finding


@pytest.mark.parametrize("offset", [0, 0.0123])
@pytest.mark.parametrize("step", [0.042, 0.06, 0.1, 0.25, 0.0514444])
def test_the_step_that_values_are_recorded_in_refutes_nothing(tmp_path, step, offset):
    values = np.round((TRUNCATED.rvs(20_000, random_state=0) - offset) / step) * step + offset
    values[:20] += step / 3
    assert one(tmp_path, NORMAL | {"tier": "high"}, values).status == "met"
    assert one(tmp_path, NORMAL, values[np.abs(values - 2) > 0.5]).status == "not-met"


def test_a_few_levels_are_no_continuous_distribution(tmp_path):
    result = one(tmp_path, uniform(0, 10), np.floor(even(5000) * 10) + 0.5)
    assert (result.status, "only values 1 apart" in result.finding) == ("inconclusive", True)


def test_a_target_that_lies_on_a_few_of_many_steps_asks_for_the_resolution(tmp_path):
    parameter = {"range": [0, 50], "target": target("expon", scale=1)}
    result = one(tmp_path, parameter, np.floor(even(5000) * 6))
    assert (result.status, "`resolution`" in result.remedy) == ("inconclusive", True)


def test_a_target_within_a_few_default_bins_is_not_judged_on_fewer_bands(tmp_path):
    narrow = {"range": [-1000, 1000], "target": target("cauchy", loc=0, scale=1)}
    result = one(tmp_path, narrow, stats.cauchy.ppf(even(5000)))
    assert (result.status, result.bands) == ("inconclusive", None)


def test_a_reference_need_only_fill_the_bands(tmp_path):
    write_csv(tmp_path / "fleet.csv", {"x": TRUNCATED.rvs(3000, random_state=1)})
    parameter = {"range": [-4, 4], "target": target("empirical", files="fleet.csv", separate=True)}
    values = TRUNCATED.rvs(3000, random_state=2)
    assert [one(tmp_path, parameter, values + shift).status for shift in (0, 0.5)] == ["met", "not-met"]


def test_an_inconclusive_fit_says_how_close_the_shares_are(tmp_path):
    """For independent rows, Korn and Graubard's limits are Clopper and Pearson's."""
    limits = [stats.binomtest(4 * tenth, 40).proportion_ci() for tenth in range(1, 10)]
    furthest = max(max(each.high - at / 10, at / 10 - each.low) for at, each in enumerate(limits, 1))
    for result in (one(tmp_path, uniform(0, 1), even(40)), flown(tmp_path, uniform(0, 1), even(40))):
        points = int(result.finding.split(" is within ")[1].split()[0])
        assert result.status == "inconclusive" and 0 <= points - 100 * furthest < 2
