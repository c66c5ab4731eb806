"""Files written for a released version open whole in this one. The folders beside this file are never edited."""

import json
from pathlib import Path

import pytest

import evidence_gen
from evidence_gen.common import serialising

FORMATS = pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)


def holds(now, then):
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


@FORMATS
def test_results_open_whole_and_render(folder, tmp_path):
    results = evidence_gen.load_results(folder)
    assert holds(serialising.plain(results), json.loads((folder / "results.json").read_bytes()))
    evidence_gen.render(folder, tmp_path, formats=["html"])
    assert "Changes since issue 1" in (tmp_path / "dossier.html").read_text(encoding="utf-8")


@FORMATS
def test_the_project_gives_the_same_statuses_and_no_record_goes_stale(folder):
    then, now = evidence_gen.load_results(folder), evidence_gen.assess(folder)
    assert {name: now.check[name].standing for name in then.check} == {c.id: c.standing for c in then.checks}
    assert [traced.stale for traced in now.records] == [""] * 12
