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
    data = {"training": correlated(0.6, 600, seed=1), "test": correlated(r, 600)}
    keys = {name: {"group": "flight"} for name in data if grouped}
    if grouped:
        data = {name: in_flights(each, 1000 * at) for at, (name, each) in enumerate(data.items())}
    results = assess(tmp_path, ODD, data, keys, dependent=[{"between": ["x", "y"], "rationale": "Known."}])
    assert results.check["similarity/training"].status == status
    assert "DM-08(c)" in results.check["similarity/training"].items


def test_a_shifted_parameter_is_named(tmp_path):
    shifted = correlated(0, seed=1)
    data = {"validation": shifted | {"y": shifted["y"] ** 2}, "test": correlated(0)}
    result = assess(tmp_path, ODD, data).datasets["validation"].similarity
    assert (result.status, result.gaps[0].parameters) == ("not-met", ("y",))


def test_gaps_have_figures(tmp_path):
    path = write_project(tmp_path, ODD, {"training": correlated(0.9, seed=1), "test": correlated(0)})
    run("build", path, "--format", "html", "--out", tmp_path / "out")
    page = next((tmp_path / "out").glob("*.html")).read_text(encoding="utf-8")
    assert 'id="figure-dependence-training"' in page
    assert 'id="figure-similarity-training"' in page
    assert 'id="figure-dependence-test"' not in page
