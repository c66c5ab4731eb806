"""Records of an earlier version, where today's rules give other statuses and other estimates of the draws."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from support import edit_project, uniform, write_project

import evidence_gen
from evidence_gen.checks import kinds
from evidence_gen.trace import evidence

OTHER_GAP = {"not-met": "inconclusive", "inconclusive": "not-met"}


def move_statuses(monkeypatch, moves, kind):
    def run_checks(assessment):
        checks = kinds.run_checks(assessment)
        return [
            replace(each, status=moves.get(each.status, each.status)) if each.kind == kind else each for each in checks
        ]

    monkeypatch.setattr(evidence, "run_checks", run_checks)


def stale(project):
    return {traced.record.subject: traced.stale for traced in evidence_gen.assess(project).stale_records}


@pytest.fixture
def format_2(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "copy")


@pytest.mark.parametrize("kind", ["sampling", "similarity", "completeness", "missing"])
def test_a_record_stays_current_when_only_the_rules_move_a_status(format_2, monkeypatch, kind):
    move_statuses(monkeypatch, OTHER_GAP, kind)
    assert stale(format_2) == {}


def test_a_record_stays_current_when_only_the_estimate_of_the_draws_moves(format_2, monkeypatch):
    def assess_measurements(*arguments):
        today = kinds.assess_measurements(*arguments)
        draws = {name: replace(each, effective=each.effective - 7) for name, each in today.draws.items()}
        return replace(today, draws=draws)

    monkeypatch.setattr(evidence, "assess_measurements", assess_measurements)
    assert stale(format_2) == {}


def test_a_record_on_other_data_is_stale_and_says_so(format_2):
    rows = (format_2 / "test.csv").read_text().splitlines()
    (format_2 / "test.csv").write_text("\n".join(rows[:-30]))
    found = stale(format_2)
    assert "There has since been a change" in found["sampling/test"]
    assert "a change in the data files of test." in found["LM-16(a)"]
    assert "sampling/validation" not in found


def declared_on_cells(folder, sets, earlier):
    """As format 1 kept it, a record has no edition and no evidence in words."""
    data = {f"part{number}": {"x": [0.1, 0.2 + number / 100]} for number in range(sets)}
    project = write_project(folder, {"x": uniform(0, 1)}, data)
    edit_project(project, lambda content: [each.update(role="training") for each in content["datasets"].values()])
    evidence_gen.review.declare("LM-16(a)", by="Lead", statement="See the plan.", project=project)
    if earlier:
        journal = yaml.safe_load((folder / "review.yaml").read_text())
        (record,) = journal["records"]
        record.update(fingerprint=record["fingerprint"].removeprefix(evidence.EDITION), evidence={})
        (folder / "review.yaml").write_text(yaml.safe_dump(journal))
    return project


@pytest.mark.parametrize(
    ("sets", "earlier", "reason"),
    [
        (8, True, ""),
        (14, True, "cannot check that its evidence is still the same"),
        (8, False, "in the evidence that it rests on"),
    ],
)
def test_a_declaration_on_many_checks_whose_statuses_all_moved(tmp_path, monkeypatch, sets, earlier, reason):
    """Under one edition of the rules, a status moves only with the evidence. So a new record gets no allowance."""
    project = declared_on_cells(tmp_path, sets, earlier)
    move_statuses(monkeypatch, OTHER_GAP, "completeness")
    (traced,) = evidence_gen.assess(project).records
    assert reason in traced.stale
    assert (bool(traced.stale), traced.unchecked) == (bool(reason), "cannot" in reason)
