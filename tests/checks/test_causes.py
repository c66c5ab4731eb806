"""A check that is inconclusive only because of another names it as its cause."""

import numpy as np
from support import read_results, run, uniform, write_project

import evidence_gen
from evidence_gen import review

SIGNED = {"by": "Data lead", "reason": "No more flights exist."}


def project(folder, top=100, stated=True, rows=4000, **odd):
    """Two even parameters, of which v reaches only `top`."""
    random = np.random.default_rng(1)
    data = {"h": random.uniform(0, 100, rows), "v": random.uniform(0, top, rows)}
    odd = {name: uniform(0, 100, bins=10) | odd.get(name, {}) for name in data}
    return write_project(folder, odd, {"test": data}, {"test": {} if stated else {"independent": None}})


def causes(results):
    return {check.id: check.cause for check in results.checks if check.cause}


def test_unstated_draws_are_one_finding_and_one_deviation(tmp_path):
    path = project(tmp_path, stated=False)
    waiting = ["representativeness/test/h", "representativeness/test/v", "dependence/test", "completeness/test"]
    shown = run("build", path, "--format", "html", "--out", tmp_path / "out").stdout
    stored = {check["id"]: check["cause"] for check in read_results(tmp_path / "out")["checks"] if check["cause"]}
    assert stored == dict.fromkeys(waiting, "sampling/test")
    assert shown.count("Nothing says which") == 1 and "because of this: representativeness/test/h" in shown
    assert "Inconclusive because of this" in (tmp_path / "out" / "dossier.html").read_text(encoding="utf-8")
    options = "--by", "Data lead", "--reason", "Shown in report 7.", "--project", path
    run("review", "deviate", "sampling/test", "--with-consequences", *options)
    covered = {check.id for check in evidence_gen.assess(path).checks if check.standing == "deviation"}
    assert covered == {"sampling/test", *waiting}


def test_a_check_that_fails_for_its_own_reason_is_not_covered(tmp_path):
    path = project(tmp_path, top=50, stated=False)
    review.deviate("sampling/test", with_consequences=True, project=path, **SIGNED)
    checks = evidence_gen.assess(path).check
    assert checks["representativeness/test/h"].standing == "deviation"
    assert checks["representativeness/test/v"].standing == checks["completeness/test"].standing == "not-met"


def test_without_the_option_the_consequences_stay_listed(tmp_path):
    path = project(tmp_path, stated=False)
    review.deviate("sampling/test", project=path, **SIGNED)
    assert "representativeness/test/h" in evidence_gen.assess(path).consequences


def test_a_check_with_two_causes_is_covered_with_the_second(tmp_path):
    path = project(tmp_path, h={"confirmed": False}, v={"confirmed": False})
    found = causes(evidence_gen.assess(path))
    assert [found[f"representativeness/test/{name}"] for name in "hv"] == ["target/odd/h", "target/odd/v"]
    for name, standing in (("h", "inconclusive"), ("v", "deviation")):
        review.deviate(f"target/odd/{name}", with_consequences=True, project=path, **SIGNED)
        checks = evidence_gen.assess(path).check
        assert checks["completeness/test"].standing == checks["outside/test"].standing == standing


def test_an_undefined_target_is_the_cause_of_its_fit_alone(tmp_path):
    found = causes(evidence_gen.assess(project(tmp_path, v={"target": None})))
    assert found == dict.fromkeys(("representativeness/test/v", "completeness/test"), "target/odd/v")


def test_planned_rows_are_the_cause_only_of_what_they_would_pass(tmp_path):
    random = np.random.default_rng(2)
    data = {"h": random.uniform(0, 100, 4000), "v": random.uniform(0, 50, 4000), "evidence_gen_plan": ["p"] * 4000}
    path = write_project(tmp_path, {name: uniform(0, 100, bins=10) for name in "hv"}, {"test": data})
    found = causes(evidence_gen.assess(path))
    assert found["representativeness/test/h"] == found["missing/test/h"] == "sampling/test"
    assert not {"representativeness/test/v", "completeness/test", "sampling/test"} & set(found)


def test_checks_between_sets_wait_for_the_draws_of_both(tmp_path):
    random = np.random.default_rng(3)
    data = {name: {each: random.uniform(0, 100, 4000) for each in "hv"} for name in ("training", "test")}
    unstated = {name: {"independent": None} for name in data}
    checks = evidence_gen.assess(
        write_project(tmp_path, {name: uniform(0, 100) for name in "hv"}, data, unstated)
    ).check
    for name in ("similarity/training", "independence"):
        assert set(checks[name].waits_for) == {"sampling/training", "sampling/test"}
