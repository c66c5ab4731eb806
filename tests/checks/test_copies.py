"""Data that is counted twice, or held against itself, passes nothing."""

import gzip
import shutil

import numpy as np
import pytest
from support import UNIFORM, edit_project, uniform, write_csv, write_project

import evidence_gen

ODD = {"a": uniform(0, 10, bins=10)}


def values(seed, rows, digits=4):
    return np.random.default_rng(seed).uniform(0, 10, rows).round(digits)


def test_one_file_on_both_sides_is_not_independent_under_any_ids(tmp_path):
    columns = {"one": np.arange(3000), "other": np.arange(3000) + 5000, "a": values(0, 3000, 0)}
    sets = {"test": {"id": "one"}, "training": {"files": "test.csv", "id": "other"}}
    independence = evidence_gen.assess(write_project(tmp_path, ODD, {"test": columns}, sets)).independence
    assert (independence.status, independence.finding) == ("inconclusive", "test.csv is read on both sides.")


@pytest.mark.parametrize(("name", "status"), [("Train", "not-met"), ("campaign", "inconclusive")])
def test_a_set_beside_the_test_set_is_never_passed_over(tmp_path, name, status):
    data = {"test": {"id": range(500), "a": values(0, 500)}, name: {"id": range(500), "a": values(1, 500)}}
    results = evidence_gen.assess(write_project(tmp_path, ODD, data, {key: {"id": "id"} for key in data}))
    assert results.check["independence"].status == status


def test_copies_of_a_row_are_one_draw(tmp_path):
    columns = {"id": range(60), "a": [at * 7 % 10 + 0.5 for at in range(60)]}
    project = write_project(tmp_path, ODD, {"test": columns}, {"test": {"id": "id", "files": "test.csv*"}})
    (tmp_path / "test.csv.gz").write_bytes(gzip.compress((tmp_path / "test.csv").read_bytes()))
    results = evidence_gen.assess(project)
    assert (results.datasets["test"].sampling.refuted, results.item["DM-08(d)"].status) == (True, "inconclusive")
    assert "the id repeats in 60 rows" in results.check["sampling/test"].finding


def against(folder, data, reference, **keys):
    write_csv(folder / "reference.csv", {"a": reference})
    odd = {
        "a": uniform(0, 10, bins=10, target=UNIFORM | {"distribution": "empirical", "files": "reference.csv"} | keys)
    }
    return evidence_gen.assess(write_project(folder, odd, {"test": {"a": data}})).datasets["test"].parameters["a"]


@pytest.mark.parametrize("separate", [False, True])
def test_chance_matches_with_a_reference_pass_and_copied_rows_do_not(tmp_path, separate):
    data, reference = values(0, 3000), values(1, 5000)
    assert np.isin(data, reference).sum() > 100
    assert against(tmp_path, data, reference, separate=separate).status == "met"
    copied = against(tmp_path, data, np.append(reference, data[:300]), separate=separate)
    assert (copied.status, "more than chance explains" in copied.finding) == ("inconclusive", True)


def test_a_reference_too_coarse_to_compare_needs_the_applicants_statement(tmp_path):
    data, reference = values(0, 3000, 1), values(1, 5000, 1)
    assert "`separate: true`" in against(tmp_path, data, reference).remedy
    assert against(tmp_path, data, reference, separate=True).status == "met"
    shutil.copy(tmp_path / "test.csv", tmp_path / "reference.csv")
    assert "read on both sides" in evidence_gen.assess(tmp_path).check["representativeness/test/a"].finding


def test_values_alone_show_no_independence_on_an_unconfirmed_odd(tmp_path):
    data = {"training": {"a": values(0, 200, 9)}, "test": {"a": values(1, 200, 9)}}
    project = write_project(tmp_path, ODD, data)
    assert evidence_gen.assess(project).independence.status == "met"
    edit_project(project, lambda content: content["odd"]["a"].update(confirmed=False))
    assert evidence_gen.assess(project).independence.status == "inconclusive"


def test_a_reported_kl_cannot_be_far_below_what_its_v_implies(tmp_path):
    row = {
        "parameter": "a",
        "bins": 10,
        "rows": 100000,
        "bin_coverage": 1,
        "kl": "0.0000",
        "cramers_v": 0.15,
        "v_form": "eq5",
    }
    write_csv(tmp_path / "reported.csv", {name: [cell] for name, cell in row.items()})
    results = evidence_gen.assess(write_project(tmp_path, ODD, datasets={"test": {"reported": "reported.csv"}}))
    assert "KL is at least" in results.datasets["test"].parameters["a"].impossible[0]


def test_many_blank_rows_are_pointed_out(tmp_path):
    columns = {"a": [cell for value in values(0, 500) for cell in (value, "")], "b": ["", ""] * 500}
    results = evidence_gen.assess(write_project(tmp_path, ODD, {"test": columns}))
    assert results.cautions == ["test has 499 wholly blank rows between its data, which are not rows."]
