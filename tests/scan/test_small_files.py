"""Many small files are counted together. That must give what they give one by one."""

import numpy as np
import pytest
from support import uniform, write_project

import evidence_gen
from evidence_gen import project_scan
from evidence_gen.common.serialising import compact
from evidence_gen.errors import DataError

FILES = 210
RULE = {"id": "R-1", "item": "DA-04(c)", "text": "Heights shall be under 999 ft.", "rule": "h < 999"}


def fleet(folder, seed=0, **changed):
    """A file for each flight. Some are empty, and some hold rows that the filter drops."""
    random = np.random.default_rng(seed)
    for flight in range(FILES):
        heights = random.integers(-50, 900, random.integers(0, 12))
        rows = "".join(f"{height},{flight},{step}\n" for step, height in enumerate(heights))
        (folder / f"{flight:03}.csv").write_text(changed.get(f"file_{flight}", f"h [ft],flight,step\n{rows}"))
    dataset = {"files": "*.csv", "group": "flight", "id": ["flight", "step"], "where": "h >= 0"}
    odd = {"h": uniform(0, 1000, unit="ft")}
    return write_project(folder, odd, datasets={"test": dataset}, requirements=[RULE])


@pytest.mark.parametrize(
    "changed",
    [
        {},
        {"file_7": "h [m],flight,step\n100,7,0\n"},
        {"file_9": "Title\nh [ft];flight;step\n5,5;2026-01-01;0\n\n999,5;;1\n"},
    ],
)
def test_together_they_give_the_bytes_that_they_give_one_by_one(tmp_path, monkeypatch, changed):
    project = fleet(tmp_path, **changed)
    together = evidence_gen.assess(project, cache=False)
    monkeypatch.setattr(project_scan, "_MANY_FILES", FILES)
    assert compact(together) == compact(evidence_gen.assess(project, cache=False))


def test_a_broken_rule_and_a_filter_are_put_down_to_the_right_file(tmp_path):
    project = fleet(tmp_path, file_150="h [ft],flight,step\n-1,150,0\n\n5,150,1\n999,150,2\n")
    measured = evidence_gen.assess(project, cache=False).measurements.datasets["test"]
    (broken,) = measured.tally.rules.by_requirement["R-1"].examples
    assert (broken.file, broken.row, broken.line) == ("150.csv", 3, 5)
    assert (measured.files[150].rows, measured.files[150].filtered) == (3, 1)


@pytest.mark.parametrize("text", ["h [ft],flight,step\nhigh,150,0\n", "h [kt],flight,step\n1,150,0\n"])
def test_bad_input_is_put_down_to_the_right_file(tmp_path, text):
    with pytest.raises(DataError, match=r"150\.csv"):
        evidence_gen.assess(fleet(tmp_path, file_150=text), cache=False)


def test_an_unchanged_project_is_only_hashed_and_one_changed_digit_is_seen(tmp_path, monkeypatch):
    monkeypatch.setenv("EVIDENCE_GEN_CACHE", str(tmp_path / "cache"))
    project = fleet(tmp_path, file_150="h [ft],flight,step\n998,150,0\n")
    first = evidence_gen.assess(project)
    with monkeypatch.context() as patch:
        patch.setattr(project_scan, "_measure", None)
        assert compact(evidence_gen.assess(project)) == compact(first)
    (tmp_path / "150.csv").write_text("h [ft],flight,step\n999,150,0\n")
    assert evidence_gen.assess(project).measurements.datasets["test"].tally.rules.by_requirement["R-1"].rows == 1
