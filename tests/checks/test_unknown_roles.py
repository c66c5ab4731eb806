import numpy as np
import pytest
from support import uniform, write_project

import evidence_gen


def flights(first, seed):
    return {"flight": np.repeat(np.arange(first, first + 40), 2), "h": np.random.default_rng(seed).uniform(0, 9, 80)}


@pytest.mark.parametrize("names", [("train", "valid"), ("test", "valid"), ("spring", "autumn")])
@pytest.mark.parametrize(("first", "shared"), [(20, 20), (40, 0)])
def test_a_set_with_no_role_is_a_gap_and_its_overlap_is_reported(tmp_path, names, first, shared):
    data = dict(zip(names, (flights(0, 1), flights(first, 2)), strict=True))
    sets = {name: {"group": "flight"} for name in names}
    results = evidence_gen.assess(write_project(tmp_path, {"h": uniform(0, 9)}, data, sets))
    check = results.check["independence"]
    assert (check.status, [pair.groups.count for pair in results.measurements.pairs]) == ("inconclusive", [shared])
    assert "no role is stated for" in check.finding
    assert ("20 groups" in check.finding) == bool(shared)
