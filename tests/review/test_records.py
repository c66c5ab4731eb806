"""A deviation's terms and regions, renewal, and the freeze."""

import datetime
import shutil
from unittest.mock import Mock

import numpy as np
import pytest
from support import ROOT, UNIFORM, edit_project, flight_project, flights, run, uniform, write_csv, write_project
from typer.testing import CliRunner

import evidence_gen
from evidence_gen import EvidenceError, api, review
from evidence_gen.cli.app import app
from evidence_gen.project.effects import edits
from evidence_gen.review.records import load_review
from evidence_gen.trace import evidence

GAP, CELLS = "representativeness/test/h", "completeness/test"


@pytest.fixture
def project(tmp_path):
    """Issue 1 of 2027-01-02. The test set has no h above 80 ft: 4 bins, and 20 + 6 cells."""
    return flight_project(tmp_path)


def deviate(project, *checks, **terms):
    terms = {"by": "Lead", "reason": "Flights follow.", "date": "2027-01-01"} | terms
    return review.deviate(*checks, project=project, **terms)


def document(project, **keys):
    edit_project(project, lambda content: content["document"].update(keys))


def move_data(project, top=80):
    write_csv(project.parent / "test.csv", flights(4, 290, 2000, top))


def gaps(project):
    """The test set's. The other sets are unlike it, which no record here is about."""
    return [gap.id for gap in evidence_gen.assess(project).gaps if gap.dataset == "test"]


def test_one_command_makes_one_deviation_on_several_checks(project):
    project.with_name("report.txt").write_text("Report 7")
    before = datetime.date.today()
    terms = ["--by", "Lead", "--reason", "See report 7.", "--approver", "Head", "--file", "report.txt"]
    assert run("review", "deviate", "representativeness/*/h", CELLS, *terms, cwd=project.parent).returncode == 0
    results = evidence_gen.assess(project)
    records = [traced.record for traced in results.records]
    assert [(each.id, each.subject, each.approver) for each in records] == [
        ("DEV-1", GAP, "Head"),
        ("DEV-1", CELLS, "Head"),
    ]
    assert before <= records[0].date <= datetime.date.today()
    assert gaps(project) == []
    project.with_name("report.txt").write_text("Report 8")
    assert gaps(project) == [GAP, CELLS]
    review.withdraw("DEV-1", by="Lead", project=project)
    assert evidence_gen.assess(project).records == ()
    assert deviate(project, GAP).id == "DEV-2"


@pytest.mark.parametrize(
    ("terms", "keys", "counts"),
    [
        ({"expires_issue": 2}, {}, True),
        ({"expires_issue": 2}, {"issue": "1.9"}, True),
        ({"expires_issue": 2}, {"issue": "02"}, False),
        ({"expires_issue": 2}, {"issue": 10}, False),
        ({"expires_issue": "2.0"}, {"issue": 2}, False),
        ({"expires_issue": 2}, {"issue": "A"}, False),
        ({"expires_issue": 2}, {"issue": None}, False),
        ({"expires_date": "2027-06-01"}, {"date": "2027-05-31"}, True),
        ({"expires_date": "2027-06-01"}, {"date": "2027-06-01"}, False),
        ({"expires_date": "2027-06-01"}, {"date": None}, False),
        ({"expires_date": "2027-06-01", "expires_issue": 2}, {"issue": 2}, False),
    ],
)
def test_expiry_goes_by_the_document_and_counts_in_doubt_as_passed(project, terms, keys, counts):
    deviate(project, GAP, **terms)
    document(project, **keys)
    results = evidence_gen.assess(project)
    assert (results.check[GAP].standing == "deviation", results.records[0].expired) == (counts, not counts)


def test_the_clock_expires_nothing(project):
    document(project, date="2001-01-01")
    deviate(project, GAP, date="2001-01-01", expires_date="2001-02-01")
    assert gaps(project) == [CELLS]


def test_deviations_on_regions_close_a_check_only_together(project):
    deviate(project, GAP, CELLS, only=["h=90..100"])
    deviate(project, CELLS, only=["h=80..90,weather=rain,snow"], reason="Not flown in bad weather.")
    results = evidence_gen.assess(project)
    assert [traced.parts_covered for traced in results.records] == [2, 13, 2]
    assert results.check[GAP].left == "2 of the 4 bins short of data: h 80 to 90 ft"
    assert results.check[CELLS].left.startswith("11 of the 26 cells")
    assert gaps(project) == [GAP, CELLS]
    deviate(project, GAP, only=["h=80..89"], reason="The bin from 85 to 90 ft is not wholly inside.")
    assert GAP in gaps(project)
    last = deviate(project, GAP, CELLS, only=[{"h": [80, 90]}], reason="The rest.")
    assert gaps(project) == []
    review.withdraw(last.id, by="Lead", project=project)
    assert gaps(project) == [GAP, CELLS]


def test_a_deviation_on_an_empty_bin_does_not_waive_an_excess_elsewhere(tmp_path):
    counts = np.full(100, 1000)
    counts[50], counts[99] = 5000, 0
    data = {"test": {"x": np.repeat(np.arange(100) + 0.5, counts)}}
    project, check = write_project(tmp_path, {"x": uniform(0, 100, bins=100)}, data), "representativeness/test/x"
    deviate(project, check, only=["x=99..100"])
    assert evidence_gen.assess(project).check[check].left.startswith("the fit of the other 99 bins")
    deviate(project, check, only=["x=99..100", "x=50..51"])
    assert evidence_gen.assess(project).check[check].standing == "deviation"


@pytest.mark.parametrize(
    ("check", "terms", "message"),
    [
        ("sampling/*", {}, "matches no open gap"),
        (GAP, {"reason": "TBD"}, "'TBD' is a placeholder"),
        (GAP, {"approver": "?"}, "is a placeholder"),
        (GAP, {"date": "2.1.2027"}, "is not a date"),
        (GAP, {"id": CELLS}, "is the id of a check"),
        (GAP, {"expires_issue": 1}, "expired at issue 1"),
        (GAP, {"expires_issue": "B"}, "cannot be put in order"),
        (GAP, {"expires_date": "2027-02-01", "date": "2027-03-01"}, "is made on 2027-03-01"),
        (GAP, {"only": ["h=0..50"]}, "cover no part"),
        (GAP, {"only": ["h=80..100,weather=snow"]}, "cover no part"),
        (GAP, {"only": ["h=100..80"]}, "lowest and its highest"),
        (GAP, {"only": ["height=80..100"]}, "not a parameter"),
        (GAP, {"only": ["80..100"]}, "is no region"),
        (CELLS, {"only": ["weather=hail"]}, "no category 'hail'"),
        ("origin/test", {"only": ["h=80..100"]}, "does not lie in single bins or cells"),
    ],
)
def test_terms_that_cannot_hold_are_refused(project, check, terms, message):
    edit_project(project, lambda content: content["datasets"]["test"].pop("origin"))
    with pytest.raises(EvidenceError, match=message):
        deviate(project, check, **terms)
    assert not project.with_name("review.yaml").exists()


def test_a_placeholder_that_is_already_on_record_does_not_count(project):
    deviate(project, GAP)
    file = project.with_name("review.yaml")
    file.write_text(file.read_text().replace("Flights follow.", "TBD"))
    assert GAP in gaps(project)


def test_a_deviation_whose_check_is_met_retires_quietly(project):
    deviate(project, GAP, CELLS, expires_issue=2)
    move_data(project, top=100)
    document(project, issue=2)
    results = evidence_gen.assess(project)
    assert (results.gaps, results.records) == ([], ())


@pytest.mark.requirement(id="PE-09")
def test_renew_shows_the_evidence_and_renews_only_what_is_named(project):
    deviate(project, GAP, CELLS, approver="Head", only=["h=80..100"], expires_issue=3)
    review.declare("DM-07-4(a)", by="Lead", statement="See the plan.", project=project)
    move_data(project)
    recorded = project.with_name("review.yaml").read_bytes()
    shown = run("review", "renew", cwd=project.parent).stdout
    assert shown.count("before: 3,000 rows in 1 file") == shown.count("now:    2,900 rows in 1 file") == 3
    assert project.with_name("review.yaml").read_bytes() == recorded
    done = run("review", "renew", "repr*", "DM-07-4.a", "--by", "Deputy", cwd=project.parent)
    assert "approval is not carried over" in done.stdout
    results = evidence_gen.assess(project)
    assert [traced.record.subject for traced in results.stale_records] == [CELLS]
    new = results.records[0].record
    assert (new.id, new.by, new.approver, new.text, new.expires_issue) == (
        "DEV-1",
        "Deputy",
        "",
        "Flights follow.",
        "3",
    )
    assert new.only == ({"h": ("80", "100")},)


def test_an_expired_deviation_is_renewed_only_with_a_new_expiry(project):
    deviate(project, GAP, expires_issue=2)
    deviate(project, CELLS)
    document(project, issue=2)
    move_data(project)
    with pytest.raises(EvidenceError, match=r"nothing was recorded.*expired at issue 2"):
        review.renew("*", by="Lead", project=project)
    assert gaps(project) == [GAP, CELLS]
    review.renew("DEV-1", by="Lead", expires_issue=3, project=project)
    assert gaps(project) == [CELLS]


def test_a_record_of_format_1_is_renewed_without_its_earlier_evidence(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "copy")
    edit_project(folder / "evidence.yaml", lambda content: content["criteria"].update(min_share=0.1))
    done = run("review", "renew", GAP, "--by", "Lead", cwd=folder)
    assert "does not hold the evidence as it was" in done.stdout
    assert evidence_gen.assess(folder).check[GAP].standing == "deviation"


def test_every_change_since_a_freeze_is_listed_and_a_second_freeze_hides_none(project):
    held = project.with_name("test.csv").rename(project.with_name("later"))
    assert run("review", "freeze", "--by", "Lead", "--date", "2026-05-01", cwd=project.parent).returncode == 0
    held.rename(project.with_name("test.csv"))
    document(project, title="Another title")
    move_data(project)
    assert [freeze.changes for freeze in evidence_gen.assess(project).freezes] == [()]
    edit_project(project, lambda content: content.update(criteria={"max_missing": "5%", "max_outside": 0}))
    review.freeze(by="Lead", date="2026-12-01", project=project)
    edit_project(project, lambda content: content["odd"]["h"].update(range=[0, 80]))
    evidence_gen.build(project, formats=["html"])
    first, second = evidence_gen.load_results(project.parent / "dossier").freezes
    assert [(change.text, change.loosens) for change in first.changes + second.changes] == [
        ("The criterion max_missing was loosened from 1% to 5%.", True),
        ("The criterion max_outside was tightened from 1% to 0%.", False),
        ("The ODD of h changed: it was 0 to 100 ft, and is 0 to 80 ft.", True),
    ]
    page = " ".join((project.parent / "dossier/dossier.html").read_text(encoding="utf-8").split())
    assert "The tool cannot prove that date" in page
    assert "2 changes since the ODD and the criteria were frozen on 2026-05-01 can make a pass easier." in page
    assert run("verify", "dossier", "--project", project, cwd=project.parent).returncode == 0


def test_a_freeze_holds_an_empirical_targets_data(tmp_path):
    write_csv(tmp_path / "fleet.csv", {"x": [0.1, 0.6]})
    target = UNIFORM | {"distribution": "empirical", "files": "fleet.csv"}
    project = write_project(tmp_path, {"x": {"range": [0, 1], "target": target}}, {"test": {"x": [0.5]}})
    review.freeze(by="Lead", project=project)
    assert evidence_gen.assess(project).freezes[0].changes == ()
    write_csv(tmp_path / "fleet.csv", {"x": [0.1, 0.7]})
    (change,) = evidence_gen.assess(project).freezes[0].changes
    assert "its reference data is different" in change.text


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*/evidence.yaml")), ids=lambda path: path.parent.name)
def test_a_frozen_project_reads_back_unchanged(example, tmp_path):
    project = evidence_gen.load_project(shutil.copytree(example.parent, tmp_path / "copy"))
    paths = [each.path for table in project.reference_tables.values() for each in table.files]
    if not all((project.folder / path).exists() for path in paths):
        pytest.skip("its reference data is generated")
    review.freeze(by="Lead", project=project)
    frozen = load_review(project.folder).records[-1].frozen.project
    assert [edit.path for edit in edits(frozen, project) if edit.path[0] != "document"] == []


def test_a_command_loads_the_project_once_and_judges_the_data_once(project, monkeypatch):
    calls = []
    for module, name in ((api, "load_project"), (evidence, "assess_measurements")):
        monkeypatch.setattr(module, name, counted := Mock(wraps=getattr(module, name)))
        calls.append(counted)

    def command(*words):
        for counted in calls:
            counted.reset_mock()
        done = CliRunner().invoke(app, ["review", *words, "--by", "Lead", "--project", str(project)])
        assert done.exit_code == 0, done.exception
        return [counted.call_count for counted in calls]

    assert command("deviate", GAP, "--only", "h=80..100", "--reason", "Flights follow.") == [1, 1]
    move_data(project)
    assert command("renew", GAP) == [1, 1]
    assert command("declare", "DA-04.a", "--statement", "See the plan.") == [1, 1]
    assert command("withdraw", GAP) == [1, 0]
