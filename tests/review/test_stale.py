"""What must make a cached scan or a record stale, and what `review.yaml` must bear."""

import os
import pickle
from importlib.resources import files

import pytest
from support import edit_project, flight_project, run, uniform, write_project

import evidence_gen
from evidence_gen.common import serialising
from evidence_gen.scan import cache

POWER = {"min_per_bin": {"power": "80%"}}
SCENARIOS = {"low": {"when": "h < 10"}, "fast": {"when": "speed > 140"}}


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content.update(criteria=POWER),
        lambda content: content["odd"]["h"].update(criteria=POWER),
        lambda content: content["datasets"]["test"].update(criteria=POWER),
        lambda content: content.update(scenarios=dict(reversed(SCENARIOS.items()))),
    ],
)
def test_cached_and_fresh_results_are_the_same_bytes(tmp_path, change):
    project = flight_project(tmp_path, scenarios=SCENARIOS)
    evidence_gen.assess(project)
    edit_project(project, change)
    cached, fresh = (serialising.readable(evidence_gen.assess(project, cache=each)) for each in (True, False))
    assert cached == fresh


@pytest.mark.parametrize("library", ["tzdata", "pint", "python-calamine"])
def test_another_version_of_a_library_has_its_own_cache_entries(tmp_path, monkeypatch, library):
    monkeypatch.setenv("EVIDENCE_GEN_CACHE", str(tmp_path / "cache"))
    project = write_project(tmp_path, {"x": uniform(0, 10)}, {"test": {"x": [1, 2]}})
    evidence_gen.assess(project)
    later = cache.software() | {library: cache.software()[library] + ".1"}
    monkeypatch.setattr(cache, "software", lambda: later)
    evidence_gen.assess(project)
    assert len(list((tmp_path / "cache").rglob("*.scan"))) == 4  # each version keeps the file and the project


@pytest.mark.parametrize(("before", "after"), [(POWER, {}), ({}, POWER)])
def test_a_criterion_with_only_defaults_binds_a_declaration(tmp_path, before, after):
    project = flight_project(tmp_path, criteria=before)
    evidence_gen.review.declare("DM-07-2(c)", by="A", statement="Fixed in plan 3.", project=project)
    assert not evidence_gen.assess(project).stale_records
    edit_project(project, lambda content: content.update(criteria=after))
    assert len(evidence_gen.assess(project).stale_records) == 1


def test_the_journal_holds_several_issues_of_a_thousand_requirements(tmp_path):
    text = "Each recorded value shall lie within the band that the sensor's specification allows. " * 4
    requirements = [{"id": f"R{at}", "item": "DA-04(a)", "text": text, "rule": "x > 1"} for at in range(1000)]
    project = write_project(tmp_path, {"x": uniform(0, 10)}, {"test": {"x": [1, 2]}}, requirements=requirements)
    evidence_gen.review.freeze(by="A", project=project)
    evidence_gen.review.deviate("requirement/*", by="A", reason="Sensor warm-up.", project=project)
    assert (tmp_path / "review.yaml").stat().st_size > 2**20
    assert sum(check.standing == "deviation" for check in evidence_gen.assess(project).checks) == 1000


@pytest.mark.parametrize("option", ["--by", "--reason", "--approver"])
def test_an_argument_that_is_not_utf_8_is_named_and_nothing_is_recorded(tmp_path, option):
    project = write_project(tmp_path, {"x": uniform(0, 10)}, {"test": {"x": [1, 2]}})
    arguments = ["--by", "A", "--reason", "Few rows.", option, os.fsdecode(b"Ren\xe9")]
    done = run("review", "deviate", "sampling/test", *arguments, cwd=project.parent)
    assert (done.returncode, r"the argument 'Ren\xe9' is not UTF-8" in done.stderr) == (2, True)
    assert not (tmp_path / "review.yaml").exists()


def test_time_zones_follow_tzdata_whatever_the_system_holds(tmp_path):
    (tmp_path / "zones/Asia").mkdir(parents=True)
    (tmp_path / "zones/Asia/Tokyo").write_bytes(files("tzdata").joinpath("zoneinfo/UTC").read_bytes())
    data, derived = {"test": {"t": ["2026-06-01T00:00:00Z"]}}, {"local": "hour(t, 'Asia/Tokyo')"}
    project = write_project(tmp_path, {"local": uniform(0, 24)}, data, derived=derived)
    run("assess", project, env={"PYTHONTZPATH": str(tmp_path / "zones")})
    assert evidence_gen.load_results(tmp_path / "dossier").datasets["test"].parameters["local"].minimum == 9
    assert pickle.loads(pickle.dumps(evidence_gen.assess(project))).datasets["test"].rows == 1
