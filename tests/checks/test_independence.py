"""What finding no shared row does and does not show."""

import numpy as np
import pytest
from checks.cases import assess
from support import uniform

ODD = {"x": uniform(0, 1, bins=20)}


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
        ({"training": ({"x": [], "n": []}, ID), "test": (rows(0), ID)}, "inconclusive", "no rows of training"),
        ({"training": (rows(0), ID), "validation": (rows(0), ID)}, "not-met", "validation and training: 200 rows"),
        ({"training": (rows(0), ID), "validation": (rows(200), ID)}, "met", "No row of validation"),
        ({"training": (rows(0), ID)}, "open", "no test set"),
        ({"training": (rows(0), ID), "test": (rows(200), ID | SILENT)}, "inconclusive", "In test: Nothing says"),
        ({"training": (rows(0), ID), "test": (rows(200), ID | {"independent": "TBD"})}, "inconclusive", "Nothing says"),
        ({"test": (rows(0), ID)}, "open", "no training or validation set"),
    ],
)
def test_independence_between_sets(tmp_path, sets, status, told):
    results = assess(tmp_path, ODD, *({name: each[at] for name, each in sets.items()} for at in (0, 1)))
    assert results.independence.status == status
    assert told in results.independence.finding
    assert ("independence" in results.check) == (status != "open")
