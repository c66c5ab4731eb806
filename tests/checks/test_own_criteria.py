"""Coverage-only targets, criteria for one parameter or set, chosen combinations and robustness sets. Simulated data."""

import numpy as np
import pytest
from support import read_csv, run, uniform, write_project

import evidence_gen

COVERAGE = {"range": [0, 10], "bins": 5, "target": {"distribution": "none", "rationale": "Every size must occur."}}


def assessed(folder, odd, data, datasets=None, **top):
    return evidence_gen.assess(write_project(folder, odd, data, datasets, **top))


def sizes(rare):
    """Nearly all in the first bin, 20 in each of the next three, and `rare` in the last."""
    random = np.random.default_rng(0)
    return random.permutation(np.repeat([0, 2, 4, 6, 8], [900, 20, 20, 20, rare]) + random.uniform(0, 2, 960 + rare))


@pytest.mark.parametrize(("rare", "status"), [(5, "met"), (4, "inconclusive"), (0, "not-met")])
def test_coverage_only_is_judged_by_the_gate_alone(tmp_path, rare, status):
    results = assessed(tmp_path, {"size": COVERAGE}, {"test": {"size": sizes(rare)}})
    result = results.datasets["test"].parameters["size"]
    assert (result.status, result.cramers_v, result.target) == (status, None, None)
    assert [gap.first for gap in result.gaps] == ([] if status == "met" else [4])
    assert results.check["target/odd/size"].status == "met"


def test_coverage_only_counts_flights_and_needs_a_rationale(tmp_path):
    size = sizes(60)
    data = {"size": size, "flight": np.where(size > 8, -1, np.arange(len(size)))}
    odd = {"size": COVERAGE | {"target": {"distribution": "none"}}}
    results = assessed(tmp_path, odd, {"test": data}, {"test": {"group": "flight"}})
    assert results.check["representativeness/test/size"].status == "inconclusive"
    assert results.check["target/odd/size"].finding == "The target states no rationale."
    odd["size"]["criteria"] = {"min_per_bin": 8}
    results = assessed(tmp_path, odd, {"test": data}, {"test": {"group": "flight"}})
    assert "fewer than 8 flights in 1 of 5 bins" in results.check["representativeness/test/size"].finding


def with_blanks(seed):
    """3% of each column is missing."""
    random = np.random.default_rng(seed)
    columns = {name: random.uniform(0, 1, 1000).astype(object) for name in "ab"}
    columns["a"][:30], columns["b"][30:60] = "", ""
    return columns


def with_criteria(folder, of_a=None, of_test=None):
    odd = {"a": uniform(0, 1, bins=10, criteria=of_a), "b": uniform(0, 1, bins=10)}
    return assessed(folder, odd, {"training": with_blanks(1), "test": with_blanks(2)}, {"test": {"criteria": of_test}})


def test_the_parameters_criterion_holds_over_the_sets_and_that_over_the_projects(tmp_path):
    results = with_criteria(tmp_path, {"max_missing": "2%"}, {"max_missing": "5%"})
    statuses = [results.check[f"missing/{at}"].status for at in ("test/a", "test/b", "training/a", "training/b")]
    assert statuses == ["not-met", "met", "not-met", "not-met"]
    texts = {each.id: each.text for each in results.requirements}
    assert texts["DQR-MIS-a"] == "a shall be missing in at most 2% of each data set's rows."
    assert texts["DQR-MIS-b"].endswith("1% of each data set's rows. For test, it is instead 5%.")


def test_a_sets_criteria_reach_its_checks_alone(tmp_path):
    own = {"min_draws": 5000, "completeness": {"min_per_cell": 50}, "tiers": {"medium": "excellent"}}
    results = with_criteria(tmp_path, of_test=own)
    assert [results.check[f"sampling/{name}"].status for name in ("training", "test")] == ["met", "inconclusive"]
    assert [results.datasets[name].completeness.covered for name in ("training", "test")] == [100, 0]
    assert "For test, it is instead KL below" in next(e.text for e in results.requirements if e.id == "DQR-REP-a")


@pytest.mark.parametrize(
    ("before", "after", "loosens"),
    [
        ((None, None), ({"max_missing": "5%"}, None), True),
        ((None, None), ({"max_missing": "0.5%"}, None), False),
        (({"max_missing": "0.5%"}, None), (None, None), True),
        ((None, None), (None, {"tiers": {"medium": "poor"}}), True),
        ((None, None), (None, {"completeness": {"min_per_cell": 3}}), False),
        ((None, {"max_missing": 0}), ({"max_missing": "0.5%"}, {"max_missing": 0}), True),
    ],
)
def test_diff_holds_an_override_against_what_it_replaces(tmp_path, before, after, loosens):
    old, new = with_criteria(tmp_path, *before), with_criteria(tmp_path, *after)
    (change,) = [change for change in evidence_gen.diff(old, new) if change.topic == "criteria"]
    assert change.loosens == loosens
    assert old.criteria_fingerprint != new.criteria_fingerprint


def test_a_set_that_arrives_after_a_freeze_with_looser_criteria_is_listed(tmp_path):
    odd, data = {"a": uniform(0, 1, bins=10)}, {"training": with_blanks(1)}
    project = write_project(tmp_path, odd, data)
    assert run("review", "freeze", "--by", "QA", "--text", "Agreed in the plan.", cwd=tmp_path).returncode == 0
    write_project(tmp_path, odd, data | {"test": with_blanks(2)}, {"test": {"criteria": {"max_missing": "5%"}}})
    (change,) = evidence_gen.assess(project).freezes[0].changes
    assert change.text == "The criterion max_missing of the data set test was loosened from 1% to 5%."


def test_an_override_makes_only_the_records_that_it_bears_on_stale(tmp_path):
    old, new = with_criteria(tmp_path), with_criteria(tmp_path, {"max_missing": "2%"})
    moved = {each.id for each in old.checks if each.evidence_fingerprint != new.check[each.id].evidence_fingerprint}
    assert moved == {"missing/training/a", "missing/test/a"}


@pytest.mark.parametrize(
    ("of_a", "of_test", "message"),
    [
        ({"max_outside": "5%"}, None, "max_outside is not a known key here"),
        (None, {"scope": "parameter"}, "scope is not a known key here"),
        (None, {"completeness": {"strength": 1}}, "strength is not a known key here"),
    ],
)
def test_a_criterion_that_does_not_apply_is_refused_by_name(tmp_path, of_a, of_test, message):
    with pytest.raises(evidence_gen.EvidenceError, match=message):
        with_criteria(tmp_path, of_a, of_test)


def test_only_the_chosen_combinations_are_required(tmp_path):
    random = np.random.default_rng(3)
    data = {name: random.uniform(0, 1, 60) for name in "abcde"}
    data["e"] /= 2
    odd = {name: uniform(0, 1, cells=3) for name in data}
    criteria = {"completeness": {"combinations": [["c", "a", "b"], ["a", "d"]]}}
    project = write_project(tmp_path, odd, {"test": data}, criteria=criteria)
    found = evidence_gen.assess(project).datasets["test"].completeness.combinations
    assert [each.parameters for each in found] == [("a", "b", "c"), ("a", "d"), ("e",)]
    for each in found:
        columns = [data[name] for name in each.parameters]
        counts, _ = np.histogramdd(columns, 3, [(0, 1)] * len(columns))
        assert (each.required, each.covered) == (counts.size, np.count_nonzero(counts))
    run("build", project, "--format", "html", "--out", tmp_path / "out")
    rows = read_csv(tmp_path / "out/uncovered-cells.csv")
    assert len(rows) == sum(each.required - each.covered for each in found)
    assert (rows[-1]["parameter_1"], rows[-1]["parameter_2"], rows[-1]["rows"]) == ("e", "", "0")


def test_a_robustness_set_is_reported_and_leaves_no_gap(tmp_path):
    random = np.random.default_rng(4)
    data = {name: {"a": random.uniform(0, 1, 3000)} for name in ("training", "test")}
    data["stress"] = {"a": np.append(random.uniform(1.1, 2, 40), data["test"]["a"][:10])}
    project = write_project(tmp_path, {"a": uniform(0, 1, bins=10)}, data, {"stress": {"role": "robustness"}})
    results = evidence_gen.assess(project)
    assert {check.kind for check in results.checks if check.dataset == "stress"} == {"origin"}
    assert results.check["independence"].status == "met"
    assert "stress" not in results.check["independence"].finding
    assert (results.datasets["stress"].outside, results.datasets["stress"].plan) == (40, None)
    assert run("build", project, "--format", "html", "--out", tmp_path / "out").returncode == 0
    page = (tmp_path / "out/dossier.html").read_text(encoding="utf-8")
    assert "40 of 50 rows outside the ODD" in page
    assert read_csv(tmp_path / "out/uncovered-cells.csv") == []


def test_robustness_sets_alone_are_refused(tmp_path):
    with pytest.raises(evidence_gen.EvidenceError, match="only robustness sets"):
        assessed(tmp_path, {"a": uniform(0, 1)}, {"stress": {"a": [2]}}, {"stress": {"role": "robustness"}})


def test_values_beyond_the_range_do_not_read_as_range_used(tmp_path):
    values = np.append(np.linspace(50, 100, 500), 200)
    project = write_project(tmp_path, {"a": uniform(0, 100, bins=10)}, {"test": {"a": values}})
    run("build", project, "--format", "html", "--out", tmp_path / "out")
    page = " ".join((tmp_path / "out/dossier.html").read_text(encoding="utf-8").split())
    assert "50%†" in page
    assert "where they cover nothing. With them, the range utilisation is 150% for a." in page
