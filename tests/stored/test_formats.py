"""Files written for a released version open whole in this one. The folders beside this file are never edited."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from support import edit_project, run

import evidence_gen
from evidence_gen.common import serialising

UNCHECKED = "An earlier version of this tool made it, and this one cannot check that its evidence is still the same."
FORMATS = pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)


def lapsed(folder):
    """Format 1 estimated the draws of a set with no `group` by a rule that is gone, and its records hold no figures."""
    return {"sampling/validation": UNCHECKED} if folder.name == "format-1-complete" else {}


def as_issued(traced):
    """A record, its state and its thread, without the places in time that this version works out."""
    records = (traced.record, *traced.replies)
    return traced.state, [record.model_dump(exclude={"written", "worded"}) for record in records]


def holds(now, then):
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


@FORMATS
def test_results_open_whole_and_render(folder, tmp_path):
    results = evidence_gen.load_results(folder)
    assert holds(serialising.plain(results), json.loads((folder / "results.json").read_bytes()))
    evidence_gen.render(folder, tmp_path, formats=["html"])
    page = (tmp_path / "dossier.html").read_text(encoding="utf-8")
    assert results.project.document.reference in page
    assert ("Changes since issue 1" in page) == bool(results.changes)


@pytest.fixture
def copy(folder, tmp_path):
    copied = shutil.copytree(folder, tmp_path / "copy")
    digest = hashlib.sha256((copied / "results.json").read_bytes()).hexdigest()
    (copied / "SHA256SUMS").write_text(f"{digest}  results.json\n")
    return copied


@FORMATS
def test_every_record_that_can_be_checked_stays_current(folder):
    then, now = evidence_gen.load_results(folder), evidence_gen.assess(folder)
    assert list(map(as_issued, now.records)) == list(map(as_issued, then.records))
    assert {traced.record.subject: traced.stale for traced in now.records if traced.stale} == lapsed(folder)


@FORMATS
def test_a_record_goes_stale_with_a_criterion_that_the_user_sets(copy):
    edit_project(copy / "evidence.yaml", lambda content: content["criteria"].update(min_share=0.1))
    stale = {traced.record.subject for traced in evidence_gen.assess(copy).records if traced.stale}
    assert {"representativeness/test/h", "DM-07-2(c)"} <= stale
    assert not {"completeness/test", "DA-04(a)"} & stale


@FORMATS
def test_a_stored_build_verifies_against_its_counts_and_its_data(copy):
    done = run("verify", copy, "--project", copy)
    assert (done.returncode, "mismatch" in done.stdout) == (0, False)
    assert f"by version {evidence_gen.load_results(copy).versions['evidence-gen']}" in done.stderr


@FORMATS
def test_a_forged_measure_is_a_mismatch_and_another_status_is_told(copy):
    results = json.loads((copy / "results.json").read_bytes())
    next(check for check in results["checks"] if check["id"] == "completeness/test")["status"] = "met"
    results["datasets"]["test"]["parameters"]["h"]["kl"] = 0.001
    (copy / "results.json").write_text(json.dumps(results))
    done = run("verify", copy)
    assert "datasets.test.parameters.h.kl is 0.001" in done.stdout
    assert "completeness/test was issued as met; today's rules give" in done.stderr


@FORMATS
def test_a_stored_build_can_be_superseded_and_its_criteria_are_unchanged(copy):
    edit_project(copy / "evidence.yaml", lambda content: content["document"].update(issue=3, supersedes="."))
    results = evidence_gen.assess(copy)
    changes = results.changes
    assert changes.history[-1].kept_in_next
    for earlier in changes.history:
        assert f"could not be compared with issue {earlier.issue}: " in results.independence.finding
    assert [change.text for change in changes.changes if change.topic in ("odd", "criteria", "files")] == []


@FORMATS
def test_diff_of_a_stored_build_and_todays_finds_the_project_the_data_and_the_records_unchanged(folder):
    changes = evidence_gen.diff(folder, evidence_gen.assess(folder))
    assert [change.text for change in changes if change.topic in ("odd", "criteria", "files")] == []
    assert [change.subject for change in changes if change.topic == "records"] == list(lapsed(folder))
    assert [change.text for change in changes if change.loosens] == []
    assert any("Versions: evidence-gen 0." in change.text for change in changes)


@pytest.mark.parametrize("name", ["format-1-complete", "format-2"])
def test_stored_notes_are_taken_in_and_are_current(name, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / name, tmp_path / "copy")
    assert len(evidence_gen.review.import_notes(folder / "notes.json", project=folder)) == 2
    notes = [traced for traced in evidence_gen.assess(folder).records if traced.record.by == "Reviewer"]
    assert [(traced.record.subject, traced.stale) for traced in notes] == [("DM-08(a)", ""), ("origin/test", "")]
