"""A test set holds no group that an earlier issue trained or validated on. The data is simulated."""

import numpy as np
import pytest
from support import DOCUMENT, read_results, uniform, write_csv, write_project

import evidence_gen
from evidence_gen import review
from evidence_gen.rendering.exports.lists import leaks

UNSEEN = "No test group was used for training or validation in an earlier issue."


def issue(folder, number, sets, column="engine", spell=str, **keys):
    """Assesses one issue, which supersedes the one before. `sets` gives each set's engines."""
    data = {}
    for name, engines in sets.items():
        x = np.concatenate([np.random.default_rng(each).uniform(0, 1, 8) for each in engines])
        data[name] = {column: [spell(each) for each in engines for _ in range(8)], "x": x}
    document = DOCUMENT | {"issue": number} | ({"supersedes": f"issue-{number - 1}"} if number > 1 else {})
    datasets = {name: {"group": column} | keys for name in sets}
    path = write_project(folder, {"x": uniform(0, 1)}, data, datasets, document=document)
    return evidence_gen.assess(path, folder / f"issue-{number}")


FIRST = {"training": range(1, 41), "validation": range(41, 61), "test": range(61, 91)}


def test_groups_that_moved_into_the_test_set_are_named_over_several_issues(tmp_path):
    assert "earlier issue" not in issue(tmp_path, 1, FIRST).independence.finding
    second = issue(tmp_path, 2, FIRST | {"training": [*range(3, 41), 100, 101]}).independence
    assert second.status == "met" and second.finding.endswith(UNSEEN)
    moved = FIRST | {"training": range(3, 41), "validation": range(42, 61), "test": [*range(61, 91), 41, 100, 2, 200]}
    third = issue(tmp_path, 3, moved, spell=lambda engine: f"{engine}.0")
    assert third.independence.status == "inconclusive"
    assert third.measurements.datasets["test"].seen_before == {"issue 1": ["2.0", "41.0"], "issue 2": ["41.0", "100.0"]}
    assert "3 groups used for training or validation in issue 1 and issue 2: 2.0, 41.0 and 100.0." in (
        third.check["independence"].finding
    )
    assert b"group,test,100.0,issue 2,100.0,trained or validated on" in leaks(third)
    assert not evidence_gen.verify(tmp_path / "issue-3", tmp_path)


def test_a_file_is_known_by_its_path_and_by_its_bytes(tmp_path):
    def assess(number, **files):
        document = DOCUMENT | {"issue": number} | ({"supersedes": "issue-1"} if number > 1 else {})
        keys = {name: {"files": [f"{each}.csv" for each in files[name]], "group": {"per": "file"}} for name in files}
        path = write_project(
            tmp_path, {"x": uniform(0, 1)}, {name: {"x": [0]} for name in files}, keys, document=document
        )
        return evidence_gen.assess(path, tmp_path / f"issue-{number}")

    for seed, name in enumerate("abcde"):
        write_csv(tmp_path / f"{name}.csv", {"x": np.random.default_rng(seed).uniform(0, 1, 8)})
    assess(1, training="abcd", test="e")
    (tmp_path / "a.csv").write_bytes((tmp_path / "a.csv").read_bytes() + b"\n")
    (tmp_path / "b.csv").rename(tmp_path / "z.csv")
    seen = assess(2, training="d", test="acez").measurements.datasets["test"].seen_before
    assert seen == {"issue 1": ["a.csv", "c.csv", "z.csv"]}


def test_a_deviation_can_say_that_the_model_was_trained_afresh(tmp_path):
    issue(tmp_path, 1, FIRST)
    swapped = FIRST | {"training": FIRST["test"], "test": FIRST["training"]}
    assert issue(tmp_path, 2, swapped).check["independence"].is_gap
    review.deviate("independence", project=tmp_path, reason="The model was trained afresh.", by="Assurance")
    assert issue(tmp_path, 3, swapped).check["independence"].standing == "deviation"


def test_a_leak_within_the_issue_stays_not_met(tmp_path):
    issue(tmp_path, 1, FIRST)
    found = issue(tmp_path, 2, FIRST | {"test": [1, *FIRST["test"]]}).independence
    assert found.status == "not-met" and "1 group used for training or validation in issue 1: 1." in found.finding


@pytest.mark.parametrize(
    ("first", "second"),
    [({"column": "airframe"}, {}), ({"numbering": "own"}, {}), ({"group": []}, {}), ({}, {"group": []})],
)
def test_what_cannot_be_compared_is_said(tmp_path, first, second):
    issue(tmp_path, 1, FIRST, **first)
    finding = issue(tmp_path, 2, FIRST, **second).independence.finding
    assert "The test set could not be compared with issue 1: both builds must" in finding and UNSEEN not in finding


def test_the_digests_of_ids_never_change(tmp_path):
    """Later versions compare their test sets with the digests that this one stored."""
    issue(tmp_path, 1, {"training": [7, 8], "test": [9]}, spell={7: "7", 8: "F-WWAB", 9: "9"}.get)
    stored = read_results(tmp_path / "issue-1")["measurements"]["datasets"]
    assert stored["training"]["group_digests"] == "r4WZ+kSPAAAvY/gPGL8IAA=="
    assert stored["test"]["group_digests"] is None
