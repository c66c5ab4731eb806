"""Independent draws within a set, and what finding no shared row does and does not show."""

import numpy as np
import pytest
from checks.cases import assess, even
from support import uniform

ODD = {"x": uniform(0, 1, bins=20)}
SPIRAL = {"h": uniform(0, 1), "psi": uniform(0, 360, circular=True)}
TIME = (np.arange(60_000) + 0.5) / 60_000  # ten minutes at 100 Hz
FLIGHT = {"h": TIME, "psi": TIME * 7200 % 360}


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize("keys", [{}, {"group": "flight"}])
def test_one_long_flight_fills_every_bin_and_cell_but_does_not_cover_the_odd(tmp_path, keys):
    results = assess(tmp_path, SPIRAL, {"test": FLIGHT | {"flight": [1] * 60_000}}, {"test": keys})
    assert results.datasets["test"].completeness.status == "met"
    assert [gap.id for gap in results.gaps] == ["sampling/test"]
    assert results.item["DM-08(d)"].status == "inconclusive"


@pytest.mark.requirement(id="PE-03")
def test_stray_rows_do_not_make_one_long_flight_a_hundred_draws(tmp_path):
    data = {"test": FLIGHT | {"flight": [*range(1, 150), *[0] * 59_851]}}
    sampling = assess(tmp_path, SPIRAL, data, {"test": {"group": "flight"}}).datasets["test"].sampling
    assert (sampling.status, sampling.groups, round(sampling.draws)) == ("inconclusive", 150, 1)


@pytest.mark.parametrize(("groups", "status"), [(99, "inconclusive"), (100, "met")])
def test_draws_are_the_groups_inside_the_odd(tmp_path, groups, status):
    sizes = np.random.default_rng(0).integers(1, 40, groups)
    data = {"x": [*even(sizes.sum()), 5, 5], "run": [*np.repeat(range(groups), sizes), 1000, 1001]}
    sampling = assess(tmp_path, ODD, {"test": data}, {"test": {"group": "run"}}).datasets["test"].sampling
    assert (sampling.status, sampling.draws) == (status, groups)


def test_without_groups_draws_follow_from_the_least_correlated_parameter(tmp_path):
    x, y = np.repeat(even(300), 10), np.repeat(even(1000, 1), 3)
    sampling = assess(tmp_path, ODD | {"y": ODD["x"]}, {"test": {"x": x, "y": y}}).datasets["test"].sampling
    r = np.corrcoef(np.floor(y * 20)[:-1], np.floor(y * 20)[1:])[0, 1]
    assert (sampling.correlation, sampling.draws) == pytest.approx((r, 3000 * (1 - r) / (1 + r)))


def test_alternating_rows_are_no_more_draws_than_rows(tmp_path):
    sampling = assess(tmp_path, ODD, {"test": {"x": [0.1, 0.9] * 40}}).datasets["test"].sampling
    assert (sampling.status, sampling.correlation, sampling.draws) == ("inconclusive", 0, 80)


def rows(first, run=None):
    numbers = np.arange(first, first + 200)
    return {
        "x": np.random.default_rng(first).random(200),
        "n": numbers,
        "run": numbers // 10 if run is None else [run] * 200,
    }


ID, BOTH, OWN = {"id": "n"}, {"id": "n", "group": "run"}, {"id": "n", "numbering": "own"}
SILENT = {"independent": None}
DRIFTING = {"x": 0.5 + 0.5 * np.sin(np.cumsum(np.random.default_rng(1).normal(0, 0.1, 200))), "n": range(1000, 1200)}


@pytest.mark.parametrize(
    ("sets", "status", "told"),
    [
        ({"training": (rows(0), BOTH), "test": (rows(200), BOTH)}, "met", "by id (n), and groups by run."),
        ({"training": (rows(0), {}), "test": (rows(200), {})}, "met", "by ODD values (x)."),
        ({"training": (rows(0), BOTH), "test": (rows(199), BOTH)}, "not-met", "1 row and 1 group."),
        ({"validation": (rows(0, 7), BOTH), "test": (rows(200, 7), BOTH)}, "not-met", "0 rows and 1 group."),
        ({"training": (rows(0), ID), "test": (rows(100), OWN)}, "met", "by ODD values"),
        ({"training": (rows(0), ID), "test": (rows(0), OWN)}, "not-met", "more than chance explains"),
        ({"training": (rows(0), ID), "test": (DRIFTING, ID)}, "inconclusive", "split row by row"),
        ({"training": (rows(0, 7), BOTH), "test": (rows(200, 7), ID)}, "inconclusive", "groups were not compared"),
        (  # a third set without ids must not switch off the comparison of the other two
            {"training": (rows(0), ID), "validation": (rows(400), {}), "test": (rows(100), ID)},
            "not-met",
            "test and training: 100 rows",
        ),
        (
            {"training": (rows(0, 7), BOTH), "validation": (rows(400), ID), "test": (rows(200, 7), BOTH)},
            "not-met",
            "0 rows and 1 group",
        ),
        ({"training": (rows(0), ID), "extra": (rows(200), ID), "test": (rows(200), ID)}, "inconclusive", "no role"),
        ({"training": ({"x": [], "n": []}, ID), "test": (rows(0), ID)}, "inconclusive", "there are no rows"),
        ({"training": (rows(0), ID), "validation": (rows(0), ID)}, "not-met", "validation and training: 200 rows"),
        ({"training": (rows(0), ID), "validation": (rows(200), ID)}, "met", "No row of validation"),
        ({"training": (rows(0), ID)}, "open", "no test set"),
        ({"training": (rows(0), ID), "test": (rows(200), ID | SILENT)}, "inconclusive", "does not say what its draws"),
        ({"test": (rows(0), ID)}, "open", "no training or validation set"),
    ],
)
def test_independence_between_sets(tmp_path, sets, status, told):
    results = assess(tmp_path, ODD, *({name: each[at] for name, each in sets.items()} for at in (0, 1)))
    assert results.independence.status == status
    assert told in results.independence.finding
    assert ("independence" in results.check) == (status != "open")
