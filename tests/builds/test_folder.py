import itertools
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, contents, edit_project, flight_project, run

import evidence_gen
from evidence_gen.builds import folder as build_folder
from evidence_gen.builds.manifest import manifest

OLD = {"results.json": b"old", "dossier.pdf": b"old", "junit.xml": b"old"}
NEW = {"results.json": b"new", "dossier.html": b"new", "junit.xml": b"new"}
KILLED = f"""
import os, signal, sys
from pathlib import Path
from evidence_gen.builds.folder import publish

def kill_at(event, _arguments, left=[int(sys.argv[2])]):
    if event == "open" or event.startswith(("os.", "shutil.", "ctypes.dlsym")) and event != "os.kill":
        left[0] -= 1
        if left[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill_at)
publish(Path(sys.argv[1]), {NEW})
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def outputs(folder):
    return {name: content for name, content in contents(folder).items() if name not in ("SHA256SUMS", "notes.txt")}


def earlier_build(folder):
    build_folder.publish(folder, OLD)
    (folder / "notes.txt").write_text("mine")
    (folder / "scans").mkdir()
    (folder / "scans/page.txt").write_text("mine too")


@pytest.mark.requirement(id="TR-12")
@pytest.mark.skipif(sys.platform != "linux", reason="needs an atomic exchange of folders")
def test_a_kill_before_any_file_operation_leaves_one_whole_build(tmp_path):
    seen = []
    for step in itertools.count():
        folder = tmp_path / str(step) / "dossier"
        earlier_build(folder)
        done = subprocess.run([sys.executable, "-c", KILLED, folder, str(step)], check=False)
        assert done.returncode in (0, -signal.SIGKILL)
        seen.append(outputs(folder))
        assert seen[-1] in (OLD, NEW)
        assert (folder / "SHA256SUMS").read_bytes() == manifest(seen[-1])
        build_folder.publish(folder, NEW)
        assert names(folder.parent) == ["dossier"]
        assert names(folder) == sorted([*NEW, "SHA256SUMS", "notes.txt", "scans"])
        assert ((folder / "notes.txt").read_text(), (folder / "scans/page.txt").read_text()) == ("mine", "mine too")
        if done.returncode == 0:
            break
    assert (seen[0], seen[-1], len(seen) > 20) == (OLD, NEW, True)


@pytest.mark.parametrize("exchange", [True, False])
def test_the_folder_itself_stays_and_old_outputs_go(tmp_path, monkeypatch, exchange):
    if not exchange:
        monkeypatch.setattr(build_folder, "_exchange", lambda *_: (tmp_path / "unsupported").stat())
    earlier_build(tmp_path / "out")
    monkeypatch.chdir(tmp_path / "out")
    build_folder.publish(tmp_path / "out", NEW)
    assert names(Path()) == sorted([*NEW, "SHA256SUMS", "notes.txt", "scans"])
    assert (outputs(tmp_path / "out"), names(tmp_path)) == (NEW, ["out"])


@pytest.mark.requirement(id="TR-12")
def test_a_full_disk_leaves_the_earlier_dossier(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.build(project, formats=["html"])
    before = contents(tmp_path / "dossier")
    edit_project(project, lambda content: content["document"].update(issue=2))
    room = len(before["dossier.html"]) - 1000  # no file may grow this large: the write fails part-way
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
    done = run("build", project, "--format", "html", preexec_fn=limit)
    assert (done.returncode, "cannot be written" in done.stderr) == (2, True)
    assert contents(tmp_path / "dossier") == before
    assert names(tmp_path / "dossier") == sorted(before)


def test_builds_at_once_leave_one_whole_build(tmp_path):
    projects = [flight_project(tmp_path / str(top), top) for top in (70, 80, 90, 100)]
    commands = [["assess"], ["build", "--format", "html"]] * 2
    running = [
        subprocess.Popen([COMMAND, *command, project, "--out", tmp_path / "out", "--quiet"])
        for command, project in zip(commands, projects, strict=True)
    ]
    assert [process.wait() for process in running] == [1, 1, 1, 0]
    assert evidence_gen.verify(tmp_path / "out") == []


def test_assess_removes_the_dossier_that_it_outdates(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.build(project, formats=["html"])
    (tmp_path / "dossier/dossier.pdf").write_text("my own")
    assert run("assess", project).returncode == 1
    assert sorted(contents(tmp_path / "dossier")) == ["SHA256SUMS", "dossier.pdf", "results.json"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("results.json", "mine"), ("SHA256SUMS", f"{'0' * 64}  test.csv\n"), ("SHA256SUMS", f"{'0' * 64}  ../x\n")],
)
def test_a_file_that_is_not_ours_is_never_overwritten(tmp_path, name, content):
    project = flight_project(tmp_path)
    (tmp_path / name).write_text(content)
    before = contents(tmp_path)
    done = run("assess", project, "--out", tmp_path)
    assert (done.returncode, f"{name}: is not listed as an earlier output" in done.stderr) == (2, True)
    assert contents(tmp_path) == before


def test_an_output_that_was_changed_in_place_is_kept(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.build(project, formats=["html"])
    (tmp_path / "dossier/dossier.html").write_text("signed")
    done = run("assess", project)
    (kept,) = (tmp_path / "dossier").glob("edited-*-dossier.html")
    assert (kept.read_text(), kept.name in done.stderr, "Removed what these results outdate" in done.stderr) == (
        "signed",
        True,
        True,
    )
    assert evidence_gen.verify(tmp_path / "dossier") == []


def test_lines_that_were_added_to_the_manifest_are_kept(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.assess(project, tmp_path / "dossier")
    extended = (tmp_path / "dossier/SHA256SUMS").read_text() + f"{'0' * 64}  cover-letter.pdf\n"
    (tmp_path / "dossier/SHA256SUMS").write_text(extended)
    done = run("assess", project)
    (kept,) = (tmp_path / "dossier").glob("edited-*-SHA256SUMS")
    assert (kept.read_text(), kept.name in done.stderr) == (extended, True)
    assert evidence_gen.verify(tmp_path / "dossier") == []
