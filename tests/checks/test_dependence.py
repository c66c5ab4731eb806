"""Dependence within a set, and similarity between sets, on simulated data whose joint distribution is known."""

import numpy as np
import pytest
from checks.cases import assess, target
from scipy.special import ndtr
from support import UNIFORM, run, uniform, write_csv, write_project

from evidence_gen.errors import ProjectError

ODD = {"x": uniform(0, 1, bins=10), "y": uniform(0, 1, bins=10)}


def correlated(r, rows=3000, seed=0):
    first, second = np.random.default_rng(seed).normal(size=(2, rows))
    return {"x": ndtr(first), "y": ndtr(r * first + (1 - r * r) ** 0.5 * second)}


def in_flights(columns, first=0):
    """Each row becomes a flight of 20 rows that hardly moves."""
    random, flights = np.random.default_rng(first), np.repeat(np.arange(len(columns["x"])), 20)
    moved = {name: (each[flights] + random.normal(0, 0.005, len(flights))) % 1 for name, each in columns.items()}
    return moved | {"flight": first + flights}


def dependence(folder, columns, odd=ODD, keys=None, **top):
    return assess(folder, odd, {"test": columns}, {"test": keys or {}}, **top).datasets["test"].dependence


@pytest.mark.parametrize(("r", "status"), [(0, "met"), (0.6, "inconclusive"), (0.999, "inconclusive")])
def test_right_margins_do_not_hide_a_dependence(tmp_path, r, status):
    result = dependence(tmp_path, correlated(r))
    assert (result.status, result.failing) == (status, [("x", "y")] if r else [])


@pytest.mark.parametrize(("r", "failing"), [(0, []), (0.99, [("x", "y")])])
def test_flights_are_the_draws(tmp_path, r, failing):
    result = dependence(tmp_path, in_flights(correlated(r, 200)), keys={"group": "flight"})
    assert (result.failing, result.status == "met") == (failing, not failing)


def moving_flights(seed, names="xy", flights=150):
    """30 rows each, with half the variance between flights."""
    random, flight = np.random.default_rng(seed), np.repeat(np.arange(flights), 30)
    normal = {name: random.normal(size=flights)[flight] + random.normal(size=len(flight)) for name in names}
    return {name: ndtr(each / 2**0.5) for name, each in normal.items()} | {"flight": 1000 * seed + flight}


@pytest.mark.parametrize("seed", range(3))
def test_a_corner_with_a_twentieth_of_its_share_is_found(tmp_path, seed):
    columns = moving_flights(seed)
    kept = (columns["x"] < 0.8) | (columns["y"] < 0.8) | (np.arange(4500) % 20 == 0)
    result = dependence(tmp_path, {name: each[kept] for name, each in columns.items()}, keys={"group": "flight"})
    assert result.failing == [("x", "y")]
    assert result.finding.startswith("Data is short at x 0.8 to 1 with y 0.8 to 1:")
    assert result.gaps[0].marked == [88, 89, 98, 99]


@pytest.mark.parametrize(("parameters", "steady"), [(2, True), (13, False)])
def test_a_coarser_grid_does_not_hide_a_corner_that_the_flights_cannot_prove(tmp_path, parameters, steady):
    names = ["x", "y", *"abcdefghijk"][:parameters]
    columns = in_flights(correlated(0, 200)) if steady else moving_flights(0, names)
    kept = (columns["x"] < 0.8) | (columns["y"] < 0.8) | (np.arange(len(columns["x"])) % 20 == 0)
    odd = dict.fromkeys(names, ODD["x"])
    result = dependence(tmp_path, {name: each[kept] for name, each in columns.items()}, odd, {"group": "flight"})
    assert (result.status, result.failing) == ("inconclusive", [])
    assert "x × y" in result.finding


@pytest.mark.parametrize("parameters", [3, 13])  # the pairs of 13 are not counted by flight
def test_flights_on_their_own_lines_raise_no_alarm(tmp_path, parameters):
    random, flight = np.random.default_rng(0), np.repeat(np.arange(120), 100)
    columns = {f"p{at}": (random.random(120)[flight] + np.arange(12_000) / 100) % 1 for at in range(parameters)}
    odd = dict.fromkeys(columns, ODD["x"])
    assert dependence(tmp_path, columns | {"flight": flight}, odd, {"group": "flight"}).status == "met"


def test_a_few_long_flights_show_nothing_either_way(tmp_path):
    result = dependence(tmp_path, in_flights(correlated(0, 12)), keys={"group": "flight"})
    assert (result.status, result.failing) == ("inconclusive", [])


@pytest.mark.parametrize(("rationale", "status"), [("They go together.", "met"), ("TBD", "inconclusive")])
def test_a_declaration_needs_its_reason(tmp_path, rationale, status):
    dependent = [{"between": ["y", "x"], "rationale": rationale}]
    assert dependence(tmp_path, correlated(0.9), dependent=dependent).status == status


def test_an_unknown_parameter_is_refused(tmp_path):
    with pytest.raises(ProjectError, match="'z', which is not a parameter"):
        dependence(tmp_path, correlated(0, 10), dependent=[{"between": ["x", "z"]}])


@pytest.mark.parametrize("exclusion", [{"when": "x + y > 1.13"}, {"where": {"x": [0.33, 1], "y": [0, 0.58]}}])
def test_exclusions_are_cut_out(tmp_path, exclusion):
    assert dependence(tmp_path, correlated(0, 20_000), exclusions=[exclusion]).status == "met"


def test_two_parameters_may_be_linked_through_their_cases(tmp_path):
    random = np.random.default_rng(0)
    high = random.random(4000) < 0.5
    columns = {name: (random.random(4000) + high) / 2 for name in "xy"} | {"phase": np.where(high, "up", "down")}
    cases = {name: {"distribution": "uniform", "range": ends} for name, ends in (("down", [0, 0.5]), ("up", [0.5, 1]))}
    given = {"range": [0, 1], "target": {"given": "phase", "cases": cases}}
    odd = {"phase": {"categories": ["down", "up"], "target": UNIFORM}, "x": given, "y": given}
    result = dependence(tmp_path, columns, odd)
    assert (result.status, result.held, result.tied) == ("met", 1, 2)


@pytest.mark.parametrize(("r", "status"), [(0.8, "met"), (-0.8, "not-met")])
def test_one_reference_sets_the_pairs_target(tmp_path, r, status):
    write_csv(tmp_path / "fleet.csv", correlated(0.8, 5000, seed=1))
    odd = {name: {"range": [0, 1], "bins": 10, "target": target("empirical", files="fleet.csv")} for name in "xy"}
    assert dependence(tmp_path, correlated(r), odd, scenarios={"a": {"when": "x > 0.5"}}).status == status


@pytest.mark.parametrize(("keys", "more"), [({"independent": ""}, {}), ({}, {"evidence_gen_plan": ["a"] * 3000})])
def test_nothing_is_met_on_unstated_draws_or_planned_rows(tmp_path, keys, more):
    data = {"training": correlated(0, seed=1), "test": correlated(0) | more}
    checks = assess(tmp_path, ODD, data, {"test": keys}).check
    assert checks["dependence/test"].status == checks["similarity/training"].status == "inconclusive"


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(("r", "status"), [(0.6, "met"), (-0.6, "not-met")])
def test_opposite_correlations_are_a_gap_though_declared(tmp_path, grouped, r, status):
    data = {"training": correlated(0.6, 2000, seed=1), "test": correlated(r, 2000)}
    keys = {name: {"group": "flight"} for name in data if grouped}
    if grouped:
        data = {name: in_flights(each, 10_000 * at) for at, (name, each) in enumerate(data.items())}
    results = assess(tmp_path, ODD, data, keys, dependent=[{"between": ["x", "y"], "rationale": "Known."}])
    assert results.check["similarity/training"].status == status
    assert "DM-08(c)" in results.check["similarity/training"].items


def test_a_shifted_parameter_is_named(tmp_path):
    shifted = correlated(0, seed=1)
    data = {"validation": shifted | {"y": shifted["y"] ** 2}, "test": correlated(0)}
    result = assess(tmp_path, ODD, data).datasets["validation"].similarity
    assert (result.status, result.gaps[0].parameters) == ("not-met", ("y",))


def ramp(v, rows):
    """Rows that depart from ten even bins by exactly this V, in no order."""
    counts = np.rint(rows / 10 * (1 + v * (np.arange(10) - 4.5) / np.arange(10).std())).astype(int)
    random = np.random.default_rng(counts[0])
    return {"x": random.permutation(np.repeat(np.arange(10), counts) + random.random(counts.sum())) / 10}


@pytest.mark.parametrize(
    ("v", "rows", "status"), [(0.085, 600, "met"), (0.1, 1000, "inconclusive"), (0.15, 9000, "not-met")]
)
def test_meeting_one_target_is_proof_enough_only_for_close_sets(tmp_path, v, rows, status):
    results = assess(tmp_path, {"x": ODD["x"]}, {"training": ramp(v, rows), "test": ramp(-v, rows)})
    assert [each.representativeness for each in results.datasets.values()] == ["met", "met"]
    similarity = results.datasets["training"].similarity
    assert (similarity.status, similarity.v_bound > 0.2) == (status, True)  # so the bound alone gives no pass


def test_finding_no_difference_is_no_pass(tmp_path):
    check = assess(tmp_path, {"x": ODD["x"]}, {"training": ramp(0.01, 5000), "test": ramp(0.25, 120)}).check
    assert check["similarity/training"].status == "inconclusive"
    assert check["similarity/training"].waits_for == ("representativeness/test/x",)


def test_gaps_have_figures(tmp_path):
    path = write_project(tmp_path, ODD, {"training": correlated(0.9, seed=1), "test": correlated(0)})
    run("build", path, "--format", "html", "--out", tmp_path / "out")
    page = next((tmp_path / "out").glob("*.html")).read_text(encoding="utf-8")
    assert 'id="figure-dependence-training"' in page
    assert 'id="figure-similarity-training"' in page
    assert 'id="figure-dependence-test"' not in page
