"""From patterns to files: nothing that could hold data is passed over."""

import glob
import os
import pickle
from contextlib import contextmanager
from pathlib import Path

import pytest

from evidence_gen.data.sources import sources
from evidence_gen.errors import DataError
from evidence_gen.project.model import Table

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("d/a.csv", "d/.b.csv", "d/c.txt", "d/one/a.csv", "d/one/deep/e.csv", "d/two/a.csv", "d/.git/f.csv"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("x\n1\n")


def found(pattern):
    return sources(Table.model_validate({"files": pattern}), Path())


def refused(pattern):
    with pytest.raises(DataError) as caught:
        found(pattern)
    return caught.value.problems[0]


@contextmanager
def locked(folder, mode):
    """Permissions do not bind root, who therefore acts as an ordinary user meanwhile."""
    user = os.geteuid()
    for each in (Path(), *Path().rglob("*")):
        each.chmod(0o755)
    folder.chmod(mode)
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)
        folder.chmod(0o755)


@pytest.mark.parametrize(
    "pattern", ["d/*.csv", "**/*.csv", "d/**", "d/*/a.csv", "d/.*.csv", "d/[ot]*/?.csv", "d/*/**", "d/**/deep/*"]
)
def test_patterns_match_as_in_the_standard_library(pattern):
    Path("d/linked").symlink_to("two")
    expected = sorted(filter(os.path.isfile, glob.glob(pattern, recursive=True)))  # noqa: PTH207
    assert [source.name for source in found(pattern)] == expected


@pytest.mark.parametrize("mode", [0o000, 0o444])
@pytest.mark.parametrize("pattern", ["d", "d/**/*.csv", "d/*/*.csv", "d/*/a.csv", "d/two/a.csv"])
def test_a_folder_that_cannot_be_read_is_refused(pattern, mode):
    found(pattern)
    with locked(Path("d/two"), mode):
        problem = refused(pattern)
    assert problem.file.startswith("d/two")
    assert "Permission denied" in problem.cause


@pytest.mark.parametrize("target", ["absent", "link.csv"])
@pytest.mark.parametrize("pattern", ["d", "d/*.csv", "d/**/a.csv", "d/*/a.csv", "d/link.csv", "d/link.csv/*"])
def test_a_link_that_leads_nowhere_is_refused(pattern, target):
    Path("d/link.csv").symlink_to(target)
    problem = refused(pattern)
    assert problem.file == "d/link.csv"
    assert "link cannot be followed" in problem.cause


def test_a_broken_link_that_cannot_match_does_not_matter():
    Path("d/notes").symlink_to("absent")
    assert [source.name for source in found("d/*.csv")] == ["d/a.csv"]


@pytest.mark.parametrize("pattern", ["d", "d/**/*.csv"])
def test_a_loop_of_folders_is_refused(pattern):
    Path("d/one/back").symlink_to("..")
    assert refused(pattern).file == "d/one/back"


def test_a_pipe_is_refused():
    os.mkfifo("d/pipe.csv")
    assert "not a regular file" in refused("d/*.csv").cause


def test_a_source_can_be_sent_to_another_process():
    with pickle.loads(pickle.dumps(found("d/a.csv")[0])).file.open() as stream:
        assert stream.read() == b"x\n1\n"
