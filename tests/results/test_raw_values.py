"""`results.json` holds no recorded value that no output shows."""

import numpy as np
from support import UNIFORM, uniform, write_csv, write_project

import evidence_gen


def built(project):
    results = evidence_gen.assess(project, project.parent / "out")
    assert evidence_gen.verify(project.parent / "out", project) == []
    return results, (project.parent / "out/results.json").read_text(encoding="utf-8")


def test_of_a_range_with_an_accuracy_only_the_ends_are_kept(tmp_path):
    values = np.random.default_rng(0).uniform(1000, 2000, 300).round(4)
    results, text = built(write_project(tmp_path, {"h": uniform(1000, 2000, accuracy=1)}, {"test": {"h": values}}))
    assert {value for value in values.tolist() if repr(value) in text} == {values.min(), values.max()}
    assert results.check["resolution/test/h"].status == "met"


def test_ids_shared_with_a_reference_or_within_a_role_are_only_counted(tmp_path):
    def rows(seed, name):
        return {"h": np.random.default_rng(seed).uniform(0, 9, 200), "tail": [f"{name}-{at}" for at in range(200)]}

    write_csv(tmp_path / "fleet.csv", rows(1, "SECRET"))
    target = UNIFORM | {"distribution": "empirical", "files": "fleet.csv", "id": "tail"}
    data = {"training": rows(2, "SECRET"), "more": rows(3, "SECRET"), "test": rows(4, "OTHER")}
    keys = {name: {"id": "tail"} for name in data} | {"more": {"id": "tail", "role": "training"}}
    results, text = built(write_project(tmp_path, {"h": {"range": [0, 9], "target": target}}, data, keys))
    assert results.measurements.reference_overlaps["h"]["training"].rows.count == 200
    assert max(pair.rows.count for pair in results.measurements.pairs) == 200
    assert "SECRET" not in text
