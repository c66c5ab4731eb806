import pytest
from support import DOCUMENT, edit_project, flight_project, flights, run, write_csv

import evidence_gen
from evidence_gen.rendering.summary import Issue


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return evidence_gen.assess(flight_project(tmp_path_factory.mktemp("baseline")))


def h(**keys):
    return lambda content: content["odd"]["h"].update(keys)


def criteria(**keys):
    return lambda content: content.update(criteria=keys)


LOOSER = {
    "The criterion max_outside was loosened from 1% to 20%.": criteria(max_outside=0.2),
    "The criterion min_draws was loosened from 100 to 5.": criteria(min_draws=5),
    "The criterion tiers.medium was loosened from 'good' to 'poor'.": criteria(tiers={"medium": "poor"}),
    "The criterion completeness.strength was loosened from 2 to 1.": criteria(completeness={"strength": 1}),
    "The criterion scope was loosened from 'odd' to 'parameter'.": criteria(scope="parameter"),
    "h.bins changed from 20 to 10.": h(bins=10),
    "h.cells changed from none to 2.": h(cells=2),
    "The ODD of h changed: it was 0 to 100 ft, and is 0 to 120 ft.": h(range=[0, 120]),
    "Data set test: csv.missing changed from none to '0'.": lambda content: content["datasets"]["test"].update(
        csv={"missing": 0}
    ),
    "h.tier changed from 'medium' to 'low'.": h(tier="low"),
    "The ODD of h changed: it was 0 to 100 ft, and is 0 to 80 ft.": h(range=[0, 80]),
    "The target of h changed from uniform to normal (mean 40 ft, standard deviation 20 ft).": h(
        target={"distribution": "normal", "mean": 40, "std": 20}
    ),
    "The exclusion where weather is snow and h is from 80 to 100 ft was added.": lambda content: content.update(
        exclusions=[{"where": {"weather": "snow", "h": [80, 100]}}]
    ),
    "Data set test: files.test.csv.columns.h changed from none to (offset 20).": lambda content: content["datasets"][
        "test"
    ].update(files=[{"path": "test.csv", "columns": {"h": {"offset": 20}}}]),
    "The parameter speed (50 to 150 kt) was removed.": lambda content: content["odd"].pop("speed"),
    "The data set test was removed.": lambda content: content["datasets"].pop("test"),
}
OTHER = {
    "The criterion min_per_bin was tightened from 1 to 30.": criteria(min_per_bin=30),
    "h.bins changed from 20 to 40.": h(bins=40),
    "h.tier changed from 'medium' to 'high'.": h(tier="high"),
    "document.issue changed from '1' to '2'.": lambda content: content["document"].update(issue=2),
}


@pytest.mark.requirement(id="PE-10")
@pytest.mark.parametrize("text", [*LOOSER, *OTHER])
def test_what_makes_a_pass_easier_stands_out(tmp_path, baseline, text):
    project = flight_project(tmp_path)
    edit_project(project, (LOOSER | OTHER)[text])
    changes = evidence_gen.diff(baseline, evidence_gen.assess(project))
    assert [change.text for change in changes if change.loosens] == ([text] if text in LOOSER else [])
    assert text in [change.text for change in changes]


def test_removing_an_exclusion_or_renaming_a_file_with_an_offset_stands_out(tmp_path):
    project = flight_project(tmp_path, exclusions=[{"where": {"weather": "snow", "h": [0, 50]}}])
    old = evidence_gen.assess(project)
    (tmp_path / "test.csv").rename(tmp_path / "new.csv")

    def change(content):
        del content["exclusions"]
        content["datasets"]["test"]["files"] = [{"path": "new.csv", "columns": {"h": {"offset": 1}}}]

    edit_project(project, change)
    new = evidence_gen.assess(project)
    assert (old.check["outside/test"].status, new.check["outside/test"].status) == ("not-met", "met")
    exclusion, offset = (change.text for change in evidence_gen.diff(old, new) if change.loosens)
    assert exclusion == "The exclusion where weather is snow and h is from 0 to 50 ft was removed."
    assert "new.csv" in offset and "offset 1" in offset


def test_files_measures_and_statuses_are_named(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.assess(project, tmp_path / "old")
    same = run("diff", "old", "old/results.json", cwd=tmp_path)
    assert (same.returncode, same.stdout) == (0, "Nothing changed.\n")
    write_csv(tmp_path / "more.csv", flights(9, 2000, 5000))
    (tmp_path / "training.csv").rename(tmp_path / "train.csv")

    def change(content):
        content["datasets"]["test"]["files"].append("more.csv")
        content["datasets"]["training"]["files"] = ["train.csv"]

    edit_project(project, change)
    evidence_gen.assess(project, tmp_path / "new")
    done = run("diff", "old", "new", cwd=tmp_path)
    assert done.returncode == 1
    for line in (
        "test: more.csv was added (20,000 rows).",
        "training: training.csv was renamed to train.csv.",
        "test, h: rows counted 3,000 → 23,000; bin coverage 80% → 100%",
        "representativeness/test/h: not-met → met.",
        "DM-08(d): not-met → met.",
    ):
        assert line in done.stdout
    assert [line.strip() for line in done.stdout.splitlines() if "validation" in line] == [
        "similarity/validation: not-met → met."
    ]


def test_an_issue_cannot_supersede_the_folder_that_it_replaces(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.assess(project, tmp_path / "dossier")
    edit_project(project, lambda content: content["document"].update(supersedes="dossier/results.json"))
    done = run("assess", project)
    assert (done.returncode, "which this build would replace" in done.stderr) == (2, True)


def test_a_doubtful_or_altered_predecessor_does_not_pass_unremarked(tmp_path):
    evidence_gen.assess(flight_project(tmp_path), tmp_path / "old")
    project = flight_project(
        tmp_path, document={"reference": "OTHER", "issue": 1, "date": "2026-01-01", "supersedes": "old"}
    )
    assert [
        caution.removeprefix("This issue claims to supersede ") for caution in evidence_gen.assess(project).cautions
    ] == [
        "another document, FL-DQ-1.",
        "one with its own issue number, 1.",
        "a later one, of 2027-01-02.",
    ]
    old = tmp_path / "old/results.json"
    old.write_text(old.read_text().replace('"bins": 20', '"bins": 10'))
    for done in (run("assess", project), run("render", old, "--out", tmp_path / "new")):
        assert (done.returncode, "does not match its hash in SHA256SUMS" in done.stderr) == (2, True)


def test_the_revision_record_follows_the_order_of_issues(tmp_path):
    for issue in (1, 2, 3):
        document = DOCUMENT | {"issue": issue, "revisions": [{"issue": 1, "description": "First."}]}
        project = flight_project(tmp_path, document=document | ({"supersedes": f"{issue - 1}"} if issue > 1 else {}))
        results = evidence_gen.assess(project, tmp_path / str(issue))
    assert [row[0] for row in Issue(results).revisions] == ["1", "2", "3"]


def test_each_of_several_removed_files_with_the_same_content_is_named(tmp_path):
    project = flight_project(tmp_path)
    header = (tmp_path / "test.csv").read_text().splitlines(keepends=True)[0]
    for name in "abc":
        (tmp_path / f"test-{name}.csv").write_text(header)
    edit_project(project, lambda content: content["datasets"]["test"].update(files=["test*.csv"]))
    old = evidence_gen.assess(project)
    (tmp_path / "test-a.csv").rename(tmp_path / "test-d.csv")
    for name in "bc":
        (tmp_path / f"test-{name}.csv").unlink()
    changes = evidence_gen.diff(old, evidence_gen.assess(project))
    assert [change.text for change in changes if change.topic == "files"] == [
        "test: test-a.csv was renamed to test-d.csv.",
        "test: test-b.csv was removed (0 rows).",
        "test: test-c.csv was removed (0 rows).",
    ]
