"""Further keys that the sets may not share."""

import numpy as np
import pytest
from checks.cases import assess
from support import FLIGHT_ODD, flights


def with_airports(folder, airports, grouped=True, **top):
    data = {"training": flights(1, 150), "test": flights(2, 150, 1000)}
    data["training"]["airport"] = np.resize(["LFPG", "LFPO", "EDDF"], 1500)
    data["test"]["airport"] = np.resize(airports, 1500)
    keys = {name: {"group": "encounter"} if grouped else {} for name in data}
    keys["test"]["disjoint"] = "country" if top else "airport"
    return assess(folder, FLIGHT_ODD, data, keys, **top)


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize(
    ("airports", "status", "words"),
    [
        (["EGLL", "LIRF"], "met", "So were the values of airport"),
        (["EGLL", "LFPG", "EDDF"], "not-met", "share 2 values of airport"),
        (["EGLL", ""], "inconclusive", "airport is empty in 750 rows"),
    ],
)
def test_a_shared_key_is_a_gap_and_no_draw(tmp_path, grouped, airports, status, words):
    results = with_airports(tmp_path, airports, grouped)
    check = results.check["independence"]
    assert (check.status, words in check.finding) == (status, True), check.finding
    assert results.datasets["test"].sampling.draws == (150 if grouped else 1500)
    assert bool(results.measurements.datasets["test"].tally.parameters["h"].scatter) == grouped


def test_a_key_may_be_derived(tmp_path):
    derived = {"country": "where(airport in ['LFPG', 'LFPO', 'LFBO'], 'France', airport)"}
    assert (
        "share 1 value of country" in with_airports(tmp_path, ["LFBO"], derived=derived).check["independence"].finding
    )
