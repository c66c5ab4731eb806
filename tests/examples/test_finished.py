"""The example that goes all the way."""

import pandas as pd
import pytest

import evidence_gen
from evidence_gen.examples import write_finished


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_finished(tmp_path_factory.mktemp("finished"), ["html"]).parent


@pytest.mark.parametrize(("issue", "deviations"), [("issue-1", ["scenario/test/night-crosswind"]), ("issue-2", [])])
def test_each_issue_has_no_gap_and_no_open_item(folder, issue, deviations):
    results = evidence_gen.load_results(folder / issue)
    assert (results.gaps, results.stale_records, results.cautions) == ([], [], [])
    assert [link for item in results.item.values() for link in item.links if link.status == "open"] == []
    assert [check.id for check in results.checks if check.status != "met"] == deviations
    assert "simulated" in results.project.document.title


def test_the_second_issue_follows_from_the_project_and_loosens_nothing(folder):
    assert evidence_gen.verify(folder / "issue-2", folder) == []
    changes = evidence_gen.load_results(folder / "issue-2").changes.changes
    assert not any(change.loosens for change in changes)
    assert "test: data/test-2.csv was added (3,600 rows)." in [change.text for change in changes]


def test_the_summary_names_the_deviation_and_the_changes_do_not_repeat_the_cover(folder):
    first, second = ((folder / issue / "dossier.html").read_text(encoding="utf-8") for issue in ("issue-1", "issue-2"))
    assert "21 flights" in first.partition("The gaps, worst first")[2].partition("</section>")[0]
    assert "document.issue" not in second.partition('class="view chapter changes"')[2].partition("</section>")[0]


def test_the_simulated_models_accuracy_is_that_of_pandas(folder):
    rows = pd.concat(map(pd.read_csv, folder.glob("data/test-*.csv")))
    rows = rows.merge(pd.read_csv(folder / "model/predictions.csv"), on=["flight", "sample"])
    found = evidence_gen.load_results(folder / "issue-2").datasets["test"].performance["accuracy"]
    assert found.estimate == pytest.approx((rows.state_x == rows.state_y).mean())


def test_an_edited_file_is_left_alone(tmp_path):
    (tmp_path / "approach").mkdir()
    (tmp_path / "approach/review.yaml").write_text("records: []\n")
    with pytest.raises(evidence_gen.EvidenceError, match="was edited"):
        write_finished(tmp_path)
    assert [path.name for path in (tmp_path / "approach").iterdir()] == ["review.yaml"]
