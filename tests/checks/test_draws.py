"""What a set says of its draws, held against its rows. All data is simulated."""

import re
from itertools import product

import numpy as np
import pytest
from checks.cases import assess, even, target
from scipy import stats
from support import uniform, write_csv

X = {"x": uniform(0, 1, bins=20)}
XY = X | {"y": uniform(0, 1, bins=20)}
UNSTATED, GROUPED = {"independent": None}, {"group": "flight"}


def trajectories(flights, rows, seed=0):
    """Each wanders round a circle from a random start, so that all values are equally likely."""
    random = np.random.default_rng(seed)
    walks = {
        name: (random.random((flights, 1)) + random.normal(0, 0.03, (flights, rows)).cumsum(axis=1)) % 1
        for name in "xy"
    }
    return {name: walk.ravel() for name, walk in walks.items()} | {"flight": np.arange(flights * rows) // rows}


def rows_of(columns, chosen):
    return {name: np.asarray(cells)[chosen] for name, cells in columns.items()}


def statuses(results):
    return [results.check[name].status for name in ("sampling/test", "representativeness/test/x")]


def test_flights_that_are_named_are_met(tmp_path):
    results = assess(tmp_path, XY, {"test": trajectories(1000, 20)}, {"test": GROUPED})
    assert statuses(results) == ["met", "met"]
    result = results.datasets["test"].parameters["x"]
    assert result.v_interval[0] <= result.v_estimate <= result.v_interval[1] and 1000 < result.effective_rows < 20_000


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("keys", [UNSTATED, {"independent": "TBD"}])
def test_silence_is_not_independence(tmp_path, keys):
    shuffled = rows_of(trajectories(3, 8000), np.random.default_rng(0).permutation(24_000)) | {"x": even(24_000)}
    results = assess(tmp_path, X, {"test": shuffled}, {"test": keys})
    assert statuses(results) == ["inconclusive"] * 2
    assert all(words in results.check["sampling/test"].remedy for words in ("`group: COLUMN`", "`independent: REASON`"))


def test_unstated_draws_can_still_fail(tmp_path):
    results = assess(tmp_path, X, {"test": {"x": even(2000) / 2}}, {"test": UNSTATED})
    assert statuses(results) == ["inconclusive", "not-met"]


ONE_FLIGHT = trajectories(1, 20_000)
REFUTED = {
    "flights split row by row": (rows_of(trajectories(200, 100), np.random.default_rng(1).random(20_000) < 0.3), {}),
    "one flight and a noisy parameter": (ONE_FLIGHT | {"x": even(20_000)}, {}),
    "a row number as the group": (ONE_FLIGHT | {"flight": range(20_000)}, GROUPED),
    "short pieces as the group": (ONE_FLIGHT | {"flight": np.arange(20_000) // 20}, GROUPED),
    "flights of one value each": ({"x": np.repeat(even(200), 50), "y": even(10_000)}, {}),
    "a steady descent": ({"x": np.sort(even(9000)), "y": np.abs(np.sort(even(9000)) * 3 % 2 - 1)}, {}),
}


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("case", REFUTED)
def test_neighbours_that_resemble_each_other_refute_the_statement(tmp_path, case):
    data, keys = REFUTED[case]
    results = assess(tmp_path, XY, {"test": data}, {"test": keys})
    assert statuses(results) == ["inconclusive"] * 2
    assert results.datasets["test"].sampling.refuted and "`group" in results.check["sampling/test"].remedy


def correlated(rho, rows=6000):
    return dict(
        zip(
            "xy",
            stats.norm.cdf(stats.multivariate_normal([0, 0], [[1, rho], [rho, 1]], seed=0).rvs(rows)).T,
            strict=True,
        )
    )


def by_x(columns):
    return rows_of(columns, np.argsort(columns["x"]))


LEVELS = (np.arange(100) + 0.5) / 100
HONEST = {
    "random": correlated(0),
    "sorted": by_x(correlated(0)),
    "sorted downwards": rows_of(by_x(correlated(0)), slice(None, None, -1)),
    "sorted and correlated": by_x(correlated(0.9)),
    "a nested sweep": dict(zip("xy", np.array(list(product(LEVELS, LEVELS))).T, strict=True)),
    "a sweep that turns": {"x": np.repeat(LEVELS, 100), "y": np.tile([*LEVELS, *LEVELS[::-1]], 50)},
    "Sobol points": dict(zip("xy", stats.qmc.Sobol(2, seed=0).random(4096).T, strict=True)),
}


@pytest.mark.parametrize("case", HONEST)
def test_sorting_and_sweeps_refute_nothing(tmp_path, case):
    assert statuses(assess(tmp_path, XY, {"test": HONEST[case]})) == ["met", "met"]


def test_batches_in_files_of_their_own_may_differ(tmp_path):
    for name, low in (("low", 0), ("high", 0.5)):
        write_csv(tmp_path / f"{name}.csv", {"x": low + even(1500) / 2})
    assert statuses(assess(tmp_path, X, datasets={"test": {"files": ["low.csv", "high.csv"]}})) == ["met", "met"]


def test_interleaved_flights_refute_nothing(tmp_path):
    data = rows_of(trajectories(1000, 20), np.arange(20_000).reshape(200, 5, 20).transpose(0, 2, 1).ravel())
    assert statuses(assess(tmp_path, XY, {"test": data}, {"test": GROUPED})) == ["met", "met"]


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("sizes", [[200] * 30 + [1] * 70, [59_851] + [1] * 149, [7] * 99, [7] * 100, [5, 15] * 70])
def test_draws_are_kishs_number_of_the_groups_inside_the_odd(tmp_path, sizes):
    data = {"x": [*even(sum(sizes)), 5, 5], "flight": [*np.repeat(range(len(sizes)), sizes), 1000, 1001]}
    sampling = assess(tmp_path, X, {"test": data}, {"test": GROUPED}).datasets["test"].sampling
    kish = sum(sizes) ** 2 / sum(size**2 for size in sizes)
    assert (sampling.groups, sampling.draws) == (len(sizes), pytest.approx(kish))
    assert sampling.status == ("met" if kish >= 100 else "inconclusive")


ICING = {"x": {"categories": ["clear", "icing"], "target": target("weights", weights=[299, 1])}}


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize(
    ("icy", "status"),
    [(range(40), "inconclusive"), ([*range(36), 99, 199, 299, 399], "inconclusive"), (range(0, 12_000, 300), "met")],
)
def test_a_bin_needs_several_flights(tmp_path, icy, status):
    data = {"x": np.where(np.isin(range(12_000), icy), "icing", "clear"), "flight": np.arange(12_000) // 40}
    result = assess(tmp_path, ICING, {"test": data}, {"test": GROUPED}).datasets["test"].parameters["x"]
    assert (result.status, "fewer than 5 flights in 1 of them" in result.finding) == (status, status != "met")


@pytest.mark.parametrize(("least", "status"), [(80, "met"), (81, "inconclusive")])
def test_min_per_bin_counts_flights(tmp_path, least, status):
    data = {"x": np.where(np.arange(24_000) % 150 < 2, "icing", "clear"), "flight": np.arange(24_000) // 75 % 160}
    odd = {"x": ICING["x"] | {"target": target("weights", weights=[74, 1])}}
    results = assess(tmp_path, odd, {"test": data}, {"test": GROUPED}, criteria={"min_per_bin": least})
    assert results.check["representativeness/test/x"].status == status


def test_min_per_cell_counts_flights(tmp_path):
    data = trajectories(150, 30)
    cells = np.floor(data["x"] * 10) * 10 + np.floor(data["y"] * 10)
    flights = np.array([len(set(data["flight"][cells == cell])) for cell in range(100)])
    results = assess(tmp_path, XY, {"test": data}, {"test": GROUPED}, criteria={"completeness": {"min_per_cell": 9}})
    assert 0 < results.datasets["test"].completeness.covered == (flights >= 9).sum() < 100
    assert "fewer than 9 flights" in results.check["completeness/test"].finding


@pytest.mark.parametrize("flights", [100, 150])
def test_the_further_flights_that_an_inconclusive_verdict_names_settle_it(tmp_path, flights):
    def result(count, seed):
        data = {"test": trajectories(count, 5, seed)}
        return assess(tmp_path, X, data, {"test": GROUPED}).datasets["test"].parameters["x"]

    settled = 0
    for seed in range(5):
        first = result(flights, seed)
        further = int(re.search(r"About ([\d,]+) more flights", first.remedy)[1].replace(",", ""))
        assert (first.status, first.further_draws) == ("inconclusive", further) and further < 8000
        settled += result(flights + further, seed + 100).status == "met"
    assert settled >= 4


def test_planned_rows_are_no_evidence(tmp_path):
    values = even(2000)
    write_csv(tmp_path / "plan.csv", {"x": values[10:], "evidence_gen_plan": ["request"] * 1990})
    results = assess(tmp_path, X, {"test": {"x": values[:10]}}, {"test": {"files": ["test.csv", "plan.csv"]}})
    for name in ("sampling/test", "representativeness/test/x", "completeness/test", "outside/test", "missing/test/x"):
        assert results.check[name].status == "inconclusive"
        assert "With data at those points it would be met" in results.check[name].finding


@pytest.mark.parametrize(
    ("keys", "column", "told"),
    [
        ({"independent": "TBD"}, even(5000, 1), "Nothing says which rows belong to one flight"),
        ({}, [*even(4500, 1), *[None] * 500], "missing in 10% of the reference"),
        (GROUPED, even(5000, 1), "weighs as 50 draws"),
        ({}, [*even(4900, 1), *[0.5] * 100], "Far more rows lie at 0.5"),
    ],
)
def test_a_reference_is_held_to_the_same_rules(tmp_path, keys, column, told):
    write_csv(tmp_path / "fleet.csv", {"x": column, "flight": 10_000 + np.arange(5000) // 100, "other": range(5000)})
    odd = {"x": X["x"] | {"target": target("empirical", files="fleet.csv", separate=True, **keys)}}
    data = {"test": {"x": np.random.default_rng(0).random(5000), "flight": range(5000)}}
    check = assess(tmp_path, odd, data, {"test": GROUPED}).check["representativeness/test/x"]
    assert (check.status, told in check.finding) == ("inconclusive", True)
