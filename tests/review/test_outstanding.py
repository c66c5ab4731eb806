"""What is outstanding shows on the cover, in the exit status and in JUnit, and a stale record says what changed."""

from xml.etree import ElementTree

import pytest
import yaml
from support import edit_project, flight_project, run

import evidence_gen
from evidence_gen import review

RULE = {"id": "R-1", "item": "DA-04(e)", "text": "No height is negative.", "rule": "h >= 0"}
GAP = "representativeness/test/h"


def cover(folder):
    page = (folder / "dossier/dossier.html").read_text(encoding="utf-8")
    return " ".join(page.partition("Applicant’s statement")[2].partition("Signatures")[0].split())


def strict_failures(project):
    done = run("build", project, "--format", "html", "--strict")
    root = ElementTree.parse(project.parent / "dossier/junit.xml").getroot()
    failed = [case.get("name") for case in root.iter("testcase") if case.find("failure") is not None]
    assert (done.returncode, int(root.get("failures"))) == (int(bool(failed)), len(failed))
    return failed


def test_strict_fails_on_each_thing_that_is_outstanding_and_the_cover_counts_them(tmp_path):
    project = flight_project(tmp_path, top=100)
    assert [run("assess", project, *flags).returncode for flags in ([], ["--strict"])] == [0, 1]
    results = evidence_gen.assess(project)
    for item in results.open_items:
        if any(link.takes_record for link in item.links):
            review.declare(item.id, by="Lead", statement="See the plan.", project=project, results=results)
    assert strict_failures(project) == []
    assert "nothing outstanding" in cover(tmp_path)

    journal = yaml.safe_load((tmp_path / "review.yaml").read_text())
    journal["records"].append({"kind": "finding", "subject": "DM-08(d)", "id": "F-1", "by": "CVE", "text": "Why?"})
    (tmp_path / "review.yaml").write_text(yaml.safe_dump(journal))
    assert strict_failures(project) == ["open-finding/F-1"]

    edit_project(project, lambda content: content.update(criteria={"max_outside": "2%"}))
    assert {"open-item/DM-07-2(c)", "stale-record/DM-07-2(c)"} < set(strict_failures(project))
    assert "Outstanding at this issue: 2 open items, 2 stale or expired records and 1 open finding" in cover(tmp_path)
    failing = (tmp_path / "dossier/junit.xml").read_bytes()
    assert run("build", project, "--format", "html").returncode == 0
    assert b"<failure" not in (tmp_path / "dossier/junit.xml").read_bytes()
    assert run("render", tmp_path / "dossier", "--format", "html", "--strict").returncode == 0
    assert (tmp_path / "dossier/junit.xml").read_bytes() == failing


@pytest.mark.parametrize(
    ("change", "subject", "named"),
    [
        (lambda content: content["requirements"][0].update(rule="h >= -1"), "DM-07-4(a)", "the rule of R-1"),
        (lambda content: content["requirements"][0].update(text="None is."), "DM-07-4(a)", "the requirement R-1"),
        (lambda content: content["datasets"]["test"].update(where="step < 9"), "DM-07-4(a)", "the filter of test"),
        (lambda content: content["datasets"]["test"].update(origin="Rig 2"), "DM-07-4(a)", "the origin of test"),
        (lambda content: content.update(criteria={"max_outside": "2%"}), "DM-08(b)", "the setting of max_outside"),
        (lambda content: content.update(criteria={"min_share": 0.1}), GAP, "the criterion min_share"),
        (lambda content: content["odd"]["h"].update(range=[0, 110]), GAP, "the ODD of h"),
    ],
)
def test_a_stale_record_names_what_changed(tmp_path, change, subject, named):
    project = flight_project(tmp_path, requirements=[RULE])
    results = evidence_gen.assess(project)
    for item in ("DM-07-4(a)", "DM-08(b)"):
        review.declare(item, by="Lead", statement="See the plan.", project=project, results=results)
    review.deviate(GAP, by="Lead", reason="Never flown.", project=project, results=results)
    edit_project(project, change)
    stale = {traced.record.subject: traced.stale for traced in evidence_gen.assess(project, tmp_path / "out").records}
    assert stale[subject] == f"There has since been a change in {named}."
    assert evidence_gen.verify(tmp_path / "out") == []


def test_a_retired_deviation_keeps_its_whole_reason_and_its_approver_above_the_renewals(tmp_path):
    project, reason = flight_project(tmp_path), "These heights are flown in the next campaign. " * 5 + "Then it ends."
    review.declare("DM-07-4(a)", by="Lead", statement="See the plan.", project=project)
    review.deviate(GAP, by="Lead", approver="Chief engineer", reason=reason, project=project)
    first = evidence_gen.assess(project)
    flight_project(tmp_path, top=100)
    review.renew("DM-07-4(a)", by="Lead", project=project)
    changes = evidence_gen.diff(first, evidence_gen.assess(project))
    retired, renewed = (change.text for change in changes if change.topic == "records")
    assert all(part in retired for part in ("has retired", "approved by Chief engineer", reason))
    assert "was renewed" in renewed


@pytest.mark.parametrize(
    ("limit", "weights", "named"), [(3, b"first", "the limits of error"), (2, b"second", "the file of the model")]
)
def test_a_declaration_on_the_model_names_what_changed(tmp_path, limit, weights, named):
    def write(limit, weights):
        (tmp_path / "model.onnx").write_bytes(weights * 100)
        performance = {"error": {"value": "h / 100", "at_most": limit}}
        return flight_project(tmp_path, performance=performance, document={"model": {"file": "model.onnx"}})

    review.declare("LM-09(a)", by="Lead", statement="See the plan.", project=write(2, b"first"))
    assert evidence_gen.assess(tmp_path).stale_records == []
    (traced,) = evidence_gen.assess(write(limit, weights)).stale_records
    assert traced.stale == f"There has since been a change in {named}."
