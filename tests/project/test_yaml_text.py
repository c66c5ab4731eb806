"""What YAML would lose or multiply."""

import pytest

import evidence_gen

ODD = "odd:\n  x: {range: [0, 1]}\n"
SETS = "datasets:\n  test:\n    files: a.csv\n"


def load(folder, text):
    (folder / "evidence.yaml").write_text(text, encoding="utf-8")
    return evidence_gen.load_project(folder)


def problems(folder, text):
    with pytest.raises(evidence_gen.EvidenceError) as caught:
        load(folder, text)
    return caught.value.problems


@pytest.mark.parametrize(
    ("rest", "lost"),
    [
        ("    origin: Flight test #12\n", "#12"),
        ("    origin: Überführung #B, leg 2\r\n", "#B, leg 2"),
        ("    origin: Sortie # 7\n", "# 7"),
        ("    origin: #4 engine runs\n", "#4 engine runs"),
        ("    columns:\n      x: Eng #1\n", "#1"),
        ("document:\n  accent: #aa0000\n", "#aa0000"),
    ],
)
def test_text_that_a_comment_cuts_short_is_reported(tmp_path, rest, lost):
    (problem,) = problems(tmp_path, ODD + SETS + rest)
    assert f"loses '{lost}'" in problem.cause
    assert problem.line == (ODD + SETS + rest).count("\n")


@pytest.mark.parametrize(
    ("typed", "origin"),
    [("'Test #12'", "Test #12"), ("Test#12", "Test#12"), ("Test  #12", "Test"), ("Test # ask Ops", "Test")],
)
def test_comments_and_quoted_text_stay_as_they_are(tmp_path, typed, origin):
    odd = "odd:\n  x:\n    range: [0, 1] #1st\n    bins: 20 #2 each\n    unit: ft #feet\n    tier: high #3\n"
    assert load(tmp_path, f"{odd}{SETS}    origin: {typed}\n").datasets["test"].origin == origin


@pytest.mark.parametrize("mistake", ["bins: many", "binz: 5", "value: 3", "target: {distribution: normal}"])
def test_a_mistake_in_an_anchor_is_reported_once(tmp_path, mistake):
    once = f"odd:\n  a: &a {{range: [0, 1], {mistake}}}\n"
    assert problems(tmp_path, f"{once}  b: *a\n  c: *a\n{SETS}") == problems(tmp_path, once + SETS)


def test_a_merged_mistake_is_reported_once_and_a_retyped_one_again(tmp_path):
    odd = "odd:\n  a: &a {range: [0, 1], bins: x}\n  b: {<<: *a, unit: m}\n  c: {range: [0, 1], bins: x}\n"
    assert [problem.line for problem in problems(tmp_path, odd + SETS)] == [2, 4]
