"""A run removes the temporary folders of killed runs, and nothing else."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import contents, run, uniform, write_project

import evidence_gen
from evidence_gen.common.writing import temporary_folder

HOLD = """
import sys
from evidence_gen.common.writing import temporary_folder
with temporary_folder(sys.argv[1]) as folder:
    (folder / "0").write_bytes(b"digests")
    print(folder, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


@pytest.fixture
def other_run(temporary):
    command = [sys.executable, "-c", HOLD, temporary]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield process, Path(process.stdout.readline().strip())


def assess(folder):
    evidence_gen.assess(write_project(folder, {"x": uniform(0, 10)}, {"test": {"x": [1, 2]}}), cache=False)


def test_a_folder_stays_while_its_run_lives_and_goes_once_it_is_killed(tmp_path, temporary, other_run):
    process, folder = other_run
    with temporary_folder() as same_process:
        assess(tmp_path)
        assert same_process.is_dir()
    assert (folder / "0").read_bytes() == b"digests"
    process.kill()
    process.wait()
    assert folder.is_dir()
    assess(tmp_path)
    assert list(temporary.iterdir()) == []


def test_what_only_looks_like_ours_stays(tmp_path, temporary, other_run):
    process, folder = other_run
    process.kill()
    process.wait()
    shutil.copytree(folder, temporary / "evidence-gen-copy")
    (temporary / "evidence-gen-notes").mkdir()
    (temporary / "evidence-gen-notes" / "0").write_text("the user's")
    moved = folder.rename(tmp_path / folder.name)
    folder.symlink_to(moved)
    before = contents(temporary), contents(moved)
    assess(tmp_path)
    assert (contents(temporary), contents(moved)) == before
    assert len(list(temporary.iterdir())) == 3


def test_the_folder_of_a_killed_typesetter_goes_too(tmp_path, temporary, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temporary))
    script = "import os\nfrom evidence_gen.rendering.typesetting import start_typesetter\n"
    script += "with start_typesetter() as typesetter:\n    typesetter._process.kill()\n    os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert list(temporary.iterdir())
    assess(tmp_path)
    assert list(temporary.iterdir()) == []


def test_a_draft_stays_while_its_run_lives(tmp_path):
    script = "import pathlib, sys\nfrom evidence_gen.common.writing import replace_whole\n"
    script += "replace_whole(pathlib.Path('plan.csv'), lambda draft: (draft.touch(), print(flush=True), input()))"
    command, pipe = [sys.executable, "-c", script], subprocess.PIPE
    with subprocess.Popen(command, cwd=tmp_path, stdin=pipe, stdout=pipe) as process:
        process.stdout.readline()
        subprocess.run(command, cwd=tmp_path, input=b"\n", check=True, capture_output=True)
        assert len(contents(tmp_path)) == 2
        process.kill()


def test_no_room_for_the_fonts_is_not_blamed_on_memory(tmp_path, temporary):
    project = write_project(tmp_path, {"x": uniform(0, 10)}, {"test": {"x": [1, 2]}})
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))  # noqa: E731
    environment = {"TMPDIR": str(temporary), "PYTHONDONTWRITEBYTECODE": "1"}
    done = run("build", project, "--format", "pdf", env=environment, preexec_fn=limit)
    assert (done.returncode, done.stderr.endswith("Free some space.\n")) == (2, True)
    assert f"{temporary}: cannot be written" in done.stderr
