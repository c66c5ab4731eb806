import json
import subprocess
import sys

import pytest
from support import edit_project, flight_project, flights, read_csv, run, write_csv

import evidence_gen
from evidence_gen import EvidenceError, review

GAP = "representativeness/test/h"


@pytest.fixture
def project(tmp_path):
    return flight_project(tmp_path)


def standing(project, check=GAP):
    return evidence_gen.assess(project).check[check].standing


@pytest.mark.requirement(id="PE-08")
def test_a_deviation_closes_the_gap_but_is_never_met(project):
    for check in (GAP, "completeness/test", "similarity/*"):
        done = run(
            "review", "deviate", check, "--by", "Lead", "--reason", "Flight test covers it.", "--project", project
        )
        assert done.returncode == 0
    recorded = (project.parent / "review.yaml").read_bytes()
    assert run("build", project, "--format", "html").returncode == 0
    results = evidence_gen.load_results(project.parent / "dossier")
    assert results.datasets["test"].parameters["h"].status == results.check[GAP].status == "not-met"
    assert results.item["DM-08(d)"].status == results.check[GAP].standing == "deviation"
    assert {row["status"] for row in read_csv(project.parent / "dossier/traceability.csv") if row["check"] == GAP} == {
        "deviation"
    }
    assert (project.parent / "review.yaml").read_bytes() == recorded


RELATED = {
    "tier": lambda content: content["odd"]["h"].update(tier="low"),
    "bins": lambda content: content["odd"]["h"].update(bins=25),
    "range": lambda content: content["odd"]["h"].update(range=[0, 101]),
    "target": lambda content: content["odd"]["h"]["target"].update(distribution="normal", mean=50, std=40),
    "gate": lambda content: content.update(criteria={"min_share": 0.1}),
    "other rows inside": lambda content: content["odd"]["speed"].update(range=[60, 150]),
}
UNRELATED = {
    "title": lambda content: content["document"].update(title="Other", issue=2),
    "description": lambda content: content["odd"]["h"].update(description="Altitude"),
    "other tier": lambda content: content["odd"]["speed"].update(tier="high", bins=10),
    "other criterion": lambda content: content.update(criteria={"max_missing": 0.5, "tiers": {"high": "good"}}),
    "other set": lambda content: content["datasets"].pop("training"),
}


@pytest.mark.requirement(id="PE-09")
@pytest.mark.parametrize(("name", "change"), [*RELATED.items(), *UNRELATED.items()], ids=[*RELATED, *UNRELATED])
def test_a_record_goes_stale_when_and_only_when_what_it_judged_changes(project, name, change):
    review.deviate(GAP, by="Lead", reason="Accepted.", project=project)
    edit_project(project, change)
    assert standing(project) == ("not-met" if name in RELATED else "deviation")


def test_the_same_values_in_another_file_leave_a_deviation_alone(project):
    review.deviate(GAP, by="Lead", reason="Accepted.", project=project)
    file = project.parent / "test.csv"
    file.write_text(file.read_text().replace(",", ";"))
    assert standing(project) == "deviation"
    write_csv(file, flights(4, 300, 2000, 80))
    assert standing(project) == "not-met"
    review.deviate(GAP, by="Lead", reason="Accepted again.", project=project)
    assert [(t.record.text, t.stale) for t in evidence_gen.assess(project).records] == [("Accepted again.", "")]
    review.withdraw(GAP, by="Lead", project=project)
    assert standing(project) == "not-met"


@pytest.mark.requirement(id="PE-09")
def test_a_declaration_holds_while_its_file_and_its_support_do(project):
    evidence = project.parent / "plan.txt"
    evidence.write_text("Annotation plan")
    assert run("review", "declare", "da-04.c", "--by", "Lead", "--file", "plan.txt", cwd=project.parent).returncode == 0
    review.declare("DM-07-2(c)", by="Lead", statement="Fixed in the plan.", project=project)

    def statuses():
        items = evidence_gen.assess(project).item
        return items["DA-04(c)"].status, items["DM-07-2(c)"].status

    assert statuses() == ("declared", "declared")
    evidence.write_text("Another plan")
    assert statuses() == ("open", "declared")
    edit_project(project, lambda content: content.update(criteria={"max_outside": 0.5}))
    assert statuses() == ("open", "open")
    assert "plan.txt has changed" in run("review", "list", cwd=project.parent).stdout


def test_every_item_can_be_closed(project):
    edit_project(project, lambda content: content["datasets"].pop("validation"))
    results = evidence_gen.assess(project)
    for gap in results.gaps:
        review.deviate(gap.id, by="Lead", reason="Accepted.", project=project)
    for item in results.item.values():
        if item.id == "DM-07-2(e)":
            review.not_applicable(item.id, by="Lead", reason="No images.", project=project)
        elif any(link.status == "open" for link in item.links):
            review.declare(item.id, by="Lead", statement="See the plan.", project=project)
    closed = evidence_gen.assess(project)
    assert {item.status for item in closed.item.values()} == {"met", "deviation", "declared", "not-applicable"}
    assert {row.id: row.status for row in closed.matrix[:3]} == {
        "DA-04": "declared",
        "DM-07-2": "deviation",
        "DM-08": "deviation",
    }


@pytest.mark.requirement(id="PE-08")
def test_no_declaration_hides_a_computed_gap_or_makes_an_item_met(project):
    with pytest.raises(EvidenceError, match="is computed"):
        review.declare("DM-08(d)", by="Lead", statement="It is fine.", project=project)
    for item in ("DM-07-1(a)", "DM-07-2(b)"):
        review.not_applicable(item, by="Lead", reason="Not at this level.", project=project)
    items = evidence_gen.assess(project).item
    assert (items["DM-07-1(a)"].status, items["DM-07-2(b)"].status) == ("not-met", "not-applicable")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["deviate", "representativeness/test/hh", "--reason", "x"], f"Did you mean '{GAP}'?"),
        (["deviate", "representativeness/test/speed", "--reason", "x"], "is met"),
        (["deviate", GAP, "--reason", " "], "needs its text"),
        (["declare", "DA-04.z", "--statement", "x"], "is not an item"),
        (["declare", "DA-04.c", "--file", "absent.pdf"], "absent.pdf: cannot be read"),
        (["close", "F-000000"], "is not a finding"),
    ],
)
def test_a_record_that_cannot_hold_is_refused(project, arguments, message):
    done = run("review", *arguments, "--by", "Lead", cwd=project.parent)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (project.parent / "review.yaml").exists()


def test_comments_and_odd_text_survive_in_the_file(project):
    text = "null: 'quoted' # no comment\n\n  θ = 5°"
    review.deviate(GAP, by="No", reason=text, project=project)
    file = project.parent / "review.yaml"
    file.write_text(file.read_text() + "# Agreed at the review board.")
    review.declare("DA-04(a)", by="1.10", statement="true", project=project)
    assert "# Agreed at the review board.\n" in file.read_text()
    records = [traced.record for traced in evidence_gen.assess(project).records]
    assert [(record.by, record.text) for record in records] == [("No", text), ("1.10", "true")]


def test_a_note_is_bound_to_the_record_that_the_reviewer_saw(project):
    review.declare("DA-04(a)", by="Lead", statement="See the plan.", project=project)
    seen = evidence_gen.assess(project)
    note = {"kind": "finding", "subject": "DA-04(a)", "by": "Reviewer", "text": "Which plan?", "build": seen.build}
    notes = {
        "format": "evidence-gen-notes-1",
        "notes": [note | {"fingerprint": seen.item["DA-04(a)"].evidence_fingerprint}],
    }
    (project.parent / "notes.json").write_text(json.dumps(notes))
    (finding,) = review.import_notes(project.parent / "notes.json", project=project)
    with pytest.raises(EvidenceError, match="has no answer yet"):
        review.close(finding.id, by="Lead", project=project)
    same = evidence_gen.assess(project)
    review.declare("DA-04(a)", by="Lead", statement="See another plan.", project=project)
    changed = evidence_gen.assess(project)
    assert [(each.build == seen.build, bool(each.records[-1].stale)) for each in (same, changed)] == [
        (True, False),
        (False, True),
    ]


def test_a_requirement_outlives_the_data_and_a_statement_on_the_files_does_not(project):
    for item in ("DA-04(e)", "DM-07-4(a)"):
        review.declare(item, by="Lead", statement="See the plan.", project=project)
    write_csv(project.parent / "test.csv", flights(4, 300, 2000, 80))
    stale = [traced.stale for traced in evidence_gen.assess(project).records]
    assert stale == ["", "There has since been a change in the data files of test."]


def test_only_a_deviation_stands_in_for_the_test_set(project):
    original = project.read_text()
    edit_project(project, lambda content: content["datasets"].pop("test"))
    results = evidence_gen.assess(project)
    assert [(gap.id, gap.status, gap.items) for gap in results.gaps] == [
        ("test-set", "inconclusive", ("DM-08(c)", "DM-08(d)", "DM-06(a)", "DM-07-5(a)"))
    ]
    with pytest.raises(EvidenceError, match="is computed"):
        review.declare("DM-08(d)", by="Lead", statement="Assessed by a partner.", project=project)
    assert run("build", project, "--format", "html").returncode == 1
    review.deviate("test-set", by="Lead", reason="Assessed by a partner.", project=project)
    done = run("assess", project)
    assert (done.returncode, "No test set was assessed. A deviation" in done.stdout) == (0, True)
    project.write_text(original)
    assert evidence_gen.assess(project).records == ()


@pytest.mark.parametrize(("only", "gaps"), [({}, []), ({"needs": ["test"]}, ["test-set"])])
def test_a_catalogue_lacks_a_test_set_only_if_it_asks_for_one(project, only, gaps):
    kinds = ["target", "origin", "outside", "missing", "sampling", "representativeness", "completeness", "independence"]
    catalogue = {"title": "Own", "objectives": {"O": {"title": "All", "items": {"a": "All checks"}}}}
    project.with_name("own.yaml").write_text(json.dumps(catalogue | {"mapping": {"O(a)": {"checks": kinds} | only}}))
    edit_project(project, lambda content: (content["datasets"].pop("test"), content.update(catalogue="own.yaml")))
    assert [gap.id for gap in evidence_gen.assess(project).gaps] == gaps


def test_the_file_keeps_its_mode_and_a_read_only_one_is_refused(project):
    file = project.with_name("review.yaml")
    review.deviate(GAP, by="Lead", reason="Accepted.", project=project)
    file.chmod(0o640)
    review.withdraw(GAP, by="Lead", project=project)
    assert file.stat().st_mode & 0o777 == 0o640
    file.chmod(0o444)
    before = file.read_bytes()
    with pytest.raises(EvidenceError, match="read-only"):
        review.withdraw(GAP, by="Lead", project=project)
    assert file.read_bytes() == before


@pytest.mark.parametrize("typed", ["DA-04(c)", "DA-04.c", "da-04/C"])
def test_an_item_is_withdrawn_as_it_was_declared(project, typed):
    assert review.declare(typed, by="Lead", statement="See the plan.", project=project).subject == "DA-04(c)"
    assert review.withdraw(typed, by="Lead", project=project).subject == "DA-04(c)"


def test_the_draft_of_a_killed_run_is_removed_once_it_is_old(project, monkeypatch):
    monkeypatch.setattr("evidence_gen.common.writing._DAY", -1)
    killed = (
        "import os, pathlib; from evidence_gen.common.writing import replace_whole\n"
        "replace_whole(pathlib.Path('review.yaml'), lambda draft: (draft.touch(), os._exit(0)))"
    )
    subprocess.run([sys.executable, "-c", killed], cwd=project.parent, check=True)
    (draft,) = project.parent.glob(".evidence-gen-draft-*")
    mine = project.with_name(".evidence-gen-draft-notes")
    mine.touch()
    review.deviate(GAP, by="Lead", reason="Accepted.", project=project)
    assert (draft.exists(), mine.exists()) == (False, True)
