"""The dossier's table of criteria."""

import pytest
from support import ROOT, uniform, write_project

import evidence_gen
from evidence_gen.project.model import Criteria
from evidence_gen.rendering.definitions import criteria_rows


def table(folder, **criteria):
    path = write_project(folder, {"h": uniform(0, 10)}, {"test": {"h": [1, 2]}}, criteria=criteria)
    return {row.name: row for row in criteria_rows(evidence_gen.assess(path))}


def test_every_criterion_has_a_value_and_a_meaning(tmp_path):
    rows = table(tmp_path)
    assert list(rows) == list(Criteria.model_fields)
    for row in rows.values():
        assert row.meaning, f"{row.name} needs a docstring"
        assert row.value != "not set", f"{row.name} needs a DefaultInWords"
        assert row.default


@pytest.mark.parametrize(
    ("name", "typed", "shown"),
    [
        ("max_missing", "1.25%", "1.25%"),
        ("max_outside", 0.07, "7%"),
        ("min_draws", 25000, "25,000"),
        ("scope", "parameter", "parameter"),
        ("tiers", {"low": "poor"}, "high: excellent, medium: good, low: poor"),
    ],
)
def test_the_applicants_value_is_printed_in_full(tmp_path, name, typed, shown):
    rows = table(tmp_path, **{name: typed})
    assert [(row.name, row.value) for row in rows.values() if not row.default] == [(name, shown)]


def test_a_power_analysis_shows_its_count(tmp_path):
    row = table(tmp_path, min_per_bin={"power": 0.9})["min_per_bin"]
    assert row.value.endswith(" rows")
    assert "a power of 90%" in row.meaning


def test_a_build_of_format_1_shows_the_criteria_of_its_time():
    rows = {row.name: row for row in criteria_rows(evidence_gen.load_results(ROOT / "tests/stored/format-1"))}
    assert len(rows) == 8
    assert (rows["min_share"].value, rows["min_share"].default) == ("25%", True)
