import pytest
from support import UNIFORM, write_project

import evidence_gen
from evidence_gen.common.wording import is_placeholder, is_unfinished

PLACEHOLDERS = [
    *("", " ", "?", "???", "-", "…", "TBD", "tbc.", "T.B.D.", "<TBD>", "TBD by the data lead", "TODO", "todo: ask"),
    *("TODO ask the supplier", "n/a", "N.A.", "xxx", "To be defined", "unknown", "where the data comes from", "SOURCE"),
    *("TBS", "TBS (to be supplied)", "TBD (the board decides)", "TBD: TBS (time-based separation)"),
]
STATEMENTS = [
    "Campaign 12",
    "To do so is unsafe.",
    "Todo el año.",
    "NASA",
    "TBS (time-based separation) spreads arrivals evenly.",
    "TBC, thermal barrier coating, wears evenly.",
    "None of the flights is at night.",
    "試験飛行",
]


def test_placeholders_are_told_from_statements():
    assert [text for text in PLACEHOLDERS + STATEMENTS if is_placeholder(text)] == PLACEHOLDERS


def test_a_requirement_may_use_an_abbreviation_that_it_spells_out():
    text = "Arrivals under Time Based Separation (TBS) shall be marked TBS"
    assert (is_unfinished(text), is_unfinished(f"{text} within TBD s")) == (False, True)


@pytest.mark.parametrize(("text", "status"), [("TBD", "not-met"), ("Fleet records of 2026.", "met")])
def test_a_placeholder_states_no_origin_and_no_rationale(tmp_path, text, status):
    odd = {name: {"range": [0, 1], "target": UNIFORM | {"rationale": text}} for name in "xy"}
    exclusions = [{"where": {"x": [0, 0.1], "y": [0, 0.1]}, "rationale": text}]
    data = {"test": {"x": [0.5], "y": [0.5]}}
    results = evidence_gen.assess(write_project(tmp_path, odd, data, {"test": {"origin": text}}, exclusions=exclusions))
    assert [results.check[name].status for name in ("origin/test", "target/odd/x", "exclusions/odd")] == [status] * 3
