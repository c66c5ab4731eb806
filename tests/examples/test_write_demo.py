"""What `write_demo` promises: exact and repeatable data, and no harm to the user's files."""

import errno
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from evidence_gen.errors import OutputError
from evidence_gen.examples import write_demo

SETS = ("training", "validation", "test")


def read_sets(project):
    return [np.loadtxt(project.parent / "data" / f"{name}.csv", delimiter=",", skiprows=1, ndmin=2) for name in SETS]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("rows", "sizes"), [(3, [1, 1, 1]), (301, [211, 45, 45]), (100_001, [70_001, 15_000, 15_000])])
def test_rows_are_exact_and_split_by_encounter(tmp_path, rows, sizes):
    projects = write_demo(tmp_path, rows)
    assert projects == [tmp_path / "vcas/evidence.yaml", tmp_path / "hcas/evidence.yaml"]
    for project in projects:
        training, validation, test = sets = read_sets(project)
        assert [len(table) for table in sets] == sizes
        assert training[:, 0].max() < validation[:, 0].min() <= validation[:, 0].max() < test[:, 0].min()
        assert len(np.unique(np.vstack(sets)[:, :2], axis=0)) == rows


def test_steps_count_up_as_tau_counts_down(tmp_path):
    for project in write_demo(tmp_path, 5000):
        table = read_sets(project)[0]
        change = np.diff(table, axis=0)
        within = change[:, 0] == 0
        np.testing.assert_allclose(change[within][:, [1, -1]] - [1, -0.2], 0, atol=1e-9)
        assert not table[:-1][~within, -1].any()
        assert not table[1:][~within, 1].any()


def test_a_second_run_gives_the_bytes_of_a_fresh_one(tmp_path):
    write_demo(tmp_path / "fresh", 2000)
    write_demo(tmp_path / "again", 500)
    write_demo(tmp_path / "again", 2000)
    assert contents(tmp_path / "again") == contents(tmp_path / "fresh")
    assert len(contents(tmp_path / "fresh")) == 10


@pytest.mark.parametrize("name", ["vcas/evidence.yaml", "hcas/evidence.yaml", "hcas/data/test.csv"])
def test_an_edited_file_stops_the_demo_before_it_writes(tmp_path, name):
    write_demo(tmp_path, 500)
    edited = tmp_path / name
    edited.write_bytes(edited.read_bytes().replace(b"5", b"6", 1))
    before = contents(tmp_path)
    with pytest.raises(OutputError, match="was edited") as caught:
        write_demo(tmp_path, 600)
    assert [problem.file for problem in caught.value.problems] == [str(edited)]
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["hcas", "hcas/data", "hcas/evidence.yaml", "vcas/data/training.csv"])
def test_a_file_in_the_way_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(OutputError, match="not written by the demo"):
        write_demo(tmp_path, 500)
    assert contents(tmp_path) == {name: b"mine"}


def test_other_files_survive_and_deleted_ones_come_back(tmp_path):
    write_demo(tmp_path, 500)
    (tmp_path / "vcas/data/test-extra.csv").write_text("mine")
    before = contents(tmp_path)
    (tmp_path / "vcas/evidence.yaml").unlink()
    write_demo(tmp_path, 500)
    assert contents(tmp_path) == before


def test_a_run_that_failed_half_way_can_be_repeated(tmp_path, monkeypatch):
    write_demo(tmp_path, 500)
    replace = Path.replace

    def replace_until_test(source, target):
        if source.name == "test.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(OutputError, match="No space left"):
        patch.setattr(Path, "replace", replace_until_test)
        write_demo(tmp_path, 600)
    assert [len(table) for table in read_sets(write_demo(tmp_path, 1000)[0])] == [700, 150, 150]


def test_too_few_rows_are_refused(tmp_path):
    with pytest.raises(OutputError, match="too few rows for the demo: 2"):
        write_demo(tmp_path, 2)
    assert contents(tmp_path) == {}


def test_importing_the_examples_loads_no_heavy_library():
    code = "import sys, evidence_gen.examples; print({'numpy', 'pyarrow', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
