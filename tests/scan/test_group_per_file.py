"""`group: {per: file}`: a file's content names its group."""

import shutil

import numpy as np
import pyarrow as pa
import pytest
from support import edit_project, uniform, write_csv, write_project

import evidence_gen

PER_FILE = {"per": "file"}


def project(folder, training=PER_FILE):
    """The two sets use the same file names for other flights."""
    for seed, name in enumerate(["train/1", "train/2", "train/3", "test/1", "test/2"]):
        write_csv(folder / f"{name}.csv", {"h": np.random.default_rng(seed).uniform(0, 100, 30)})
    sets = {"training": {"files": "train", "group": training}, "test": {"files": "test", "group": PER_FILE}}
    return write_project(folder, {"h": uniform(0, 100)}, datasets=sets)


def test_each_file_is_one_group_and_equal_names_are_not_shared(tmp_path):
    measurements = evidence_gen.assess(project(tmp_path)).measurements
    assert [each.groups for each in measurements.datasets.values()] == [3, 2]
    assert measurements.overlap.groups.count == 0


def test_a_copy_under_another_name_is_a_shared_group_wherever_the_project_lies(tmp_path):
    found = []
    for folder in (tmp_path / "here", tmp_path / "else" / "where"):
        path = project(folder)
        shutil.copy(folder / "train/2.csv", folder / "test/9.csv")
        found.append(evidence_gen.assess(path, cache=False).measurements.overlap.groups)
    assert found[0] == found[1]
    assert (found[0].count, {leak.file for leak in found[0].examples} - {"train/2.csv"}) == (1, {"test/9.csv"})


@pytest.mark.parametrize(("group", "words"), [("flight", "could never match"), ({"per": "day"}, "not a known kind")])
def test_mistakes(tmp_path, group, words):
    with pytest.raises(evidence_gen.EvidenceError, match=words):
        evidence_gen.load_project(project(tmp_path, group))


def test_a_reference_is_grouped_like_the_sets(tmp_path):
    path = project(tmp_path)
    target = {"distribution": "empirical", "files": "fleet.csv", "group": "flight"}
    edit_project(path, lambda content: content["odd"]["h"]["target"].update(target))
    with pytest.raises(evidence_gen.EvidenceError, match=r"target\.group could never match"):
        evidence_gen.load_project(path)


def test_a_table_in_memory_has_no_files(tmp_path):
    loaded = evidence_gen.load_project(project(tmp_path)).with_tables({"test": pa.table({"h": [1.0]})})
    with pytest.raises(evidence_gen.EvidenceError, match="table in memory"):
        evidence_gen.assess(loaded)
