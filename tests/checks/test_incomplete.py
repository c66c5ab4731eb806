"""The limit on rows that lack any parameter."""

import numpy as np
import pytest
from checks.cases import assess, weighted
from support import uniform, write_csv

import evidence_gen

ROWS = 1000


def columns(parameters, missing, apart=True):
    """Each parameter lacks `missing` values: in rows of its own, or all in the same."""
    data = {f"p{at}": np.random.default_rng(at).random(ROWS).round(4).tolist() for at in range(parameters)}
    for at, values in enumerate(data.values()):
        start = at * missing if apart else 0
        values[start : start + missing] = [""] * missing
    return data


def assessed(folder, data, **criteria):
    odd = {name: uniform(0, 1, bins=2) for name in data}
    return assess(folder, odd, {"test": data | {"row": range(ROWS)}}, criteria=criteria)


def missing_gaps(results):
    return [gap.id for gap in results.gaps if gap.kind == "missing"]


def test_small_losses_in_many_parameters_add_up(tmp_path):
    results = assessed(tmp_path, columns(17, 9))
    assert missing_gaps(results) == ["missing/test"]
    assert results.check["missing/test"].status == "not-met"
    assert (
        "153 of 1,000 rows lacking a parameter (15.30%), above the limit of 5%" in results.check["missing/test"].finding
    )


@pytest.mark.parametrize(
    ("data", "criteria", "status"),
    [
        (columns(8, 9, apart=False), {}, "met"),
        (columns(10, 5), {}, "met"),
        (columns(8, 40), {"max_missing": "7%"}, "met"),
        (columns(8, 9), {"max_incomplete": "8%"}, "met"),
        (columns(2, 9), {"max_incomplete": "1%"}, "not-met"),
    ],
    ids=["the same rows", "at the limit", "max_missing raised", "its own limit raised", "its own limit lowered"],
)
def test_the_limit(tmp_path, data, criteria, status):
    assert assessed(tmp_path, data, **criteria).check["missing/test"].status == status


def test_there_is_no_check_where_the_parameters_limits_imply_it(tmp_path):
    assert "missing/test" not in assessed(tmp_path, columns(5, 9)).check


def test_rows_are_counted_once_over_files_and_an_unknown_category_is_not_missing(tmp_path):
    write_csv(tmp_path / "a.csv", {"x": [0.5, "", "", 7, 7], "kind": [0, "", 1, "", 1], "row": range(5)})
    write_csv(tmp_path / "b.csv", {"x": [0.5, 0.5], "kind": ["hail", ""]})
    odd = {"x": uniform(0, 1), "kind": weighted([1, 1])}
    assert assess(tmp_path, odd, datasets={"test": {"files": ["a.csv", "b.csv"]}}).datasets["test"].incomplete == 4


def test_its_limit_leaves_the_fingerprints_of_single_parameters_alone(tmp_path):
    one, other = (assessed(tmp_path, columns(6, 20), max_incomplete=limit).check for limit in (0.02, 0.03))
    assert one["missing/test/p0"].fingerprint == other["missing/test/p0"].fingerprint
    assert one["missing/test"].fingerprint != other["missing/test"].fingerprint


def test_the_dossier_shows_it(tmp_path):
    assessed(tmp_path, columns(6, 9))
    evidence_gen.build(tmp_path, tmp_path / "out", formats=["html"])
    page = (tmp_path / "out/dossier.html").read_text(encoding="utf-8")
    assert "Rows that lack any parameter" in page
    assert "rows lacking a parameter (5.40%)" in page
