import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pytest
from support import COMMAND, ROOT, contents, edit_project, flight_project, need, run

import evidence_gen
from evidence_gen.results import folder as build_folder
from evidence_gen.results.folder import OUTPUTS, verify_files

OLD = dict.fromkeys(OUTPUTS - {"dossier.html"}, b"old\n")
NEW = dict.fromkeys(OUTPUTS - {"dossier.pdf"}, b"new\n")
BOOKKEEPING = ["SHA256SUMS", ".gitattributes", ".evidence-gen-written"]
# Stops a build at each file operation in turn, in a copy of the folder for each. Forking spares the imports.
STOPPED = f"""
import itertools, os, shutil, sys
from pathlib import Path
from evidence_gen.results.folder import publish

def stop_at(event, _arguments):
    global left
    if event == "open" or event.startswith(("os.", "shutil.")) and event != "os.kill":
        left -= 1
        if left == -1:
            os.kill(os.getpid(), int(sys.argv[2]))

for left in itertools.count():
    folder = shutil.copytree(sys.argv[1], f"{{sys.argv[1]}}-{{left}}")
    if os.fork() == 0:
        os.chdir(folder)
        sys.addaudithook(stop_at)
        try:
            publish(Path(), {NEW})
        finally:
            os._exit(left < 0)
    if os.wait()[1] == 0:
        break
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def outputs(folder):
    return {name: content for name, content in contents(folder).items() if name in OUTPUTS}


@pytest.mark.requirement(id="TR-12")
@pytest.mark.parametrize(("stop", "earlier"), [(signal.SIGKILL, OLD), (signal.SIGKILL, {}), (signal.SIGINT, OLD)])
def test_a_build_stopped_at_any_file_operation_is_detected_and_mended(tmp_path, stop, earlier):
    start = tmp_path / "out"
    (start / "scans").mkdir(parents=True)
    (start / "scans/page.txt").write_text("mine")
    if earlier:
        build_folder.publish(start, earlier)
    subprocess.run([sys.executable, "-c", STOPPED, start, str(int(stop))], check=True)
    mixtures = 0
    for folder in tmp_path.glob("out-*"):
        if outputs(folder) not in (earlier, NEW):
            mixtures += 1
            assert "was interrupted" in verify_files(folder)[0]
        third = dict.fromkeys(OLD, b"third")
        build_folder.publish(folder, third)
        assert names(folder) == sorted([*third, *BOOKKEEPING, "scans"])
        assert (outputs(folder), verify_files(folder)) == (third, [])
        assert (folder / "scans/page.txt").read_text() == "mine"
    assert mixtures >= len(NEW) - 1


def test_a_file_saved_after_an_interruption_is_still_the_users(tmp_path):
    def interrupt(_text):
        raise KeyboardInterrupt

    build_folder.publish(tmp_path, OLD)
    (tmp_path / "dossier.pdf").write_text("signed")
    with pytest.raises(KeyboardInterrupt):
        build_folder.publish(tmp_path, NEW, tell=interrupt)
    (tmp_path / "dossier.html").write_text("mine")
    with pytest.raises(evidence_gen.EvidenceError, match=r"dossier\.html: is not listed"):
        build_folder.publish(tmp_path, NEW)
    build_folder.publish(tmp_path, OLD)
    assert {b"signed", b"mine"} < set(contents(tmp_path).values())


def test_files_and_records_written_during_builds_into_the_project_folder_stay(tmp_path, monkeypatch):
    project = evidence_gen.load_project(flight_project(tmp_path))
    results = evidence_gen.assess(project, tmp_path)
    (tmp_path / "logs").mkdir()
    monkeypatch.chdir(tmp_path)

    def work():
        for number in range(15):
            for part in range(20):
                (tmp_path / f"logs/{number}-{part}").write_text("mine")
            evidence_gen.review.deviate("completeness/test", by="A", reason="B", project=project, results=results)

    writer = threading.Thread(target=work)
    writer.start()
    for files in itertools.cycle([OLD, NEW]):
        build_folder.publish(tmp_path, files)
        if not writer.is_alive():
            break
    assert len(names(tmp_path / "logs")) == 300
    assert (tmp_path / "review.yaml").read_text().count("kind: deviation") == 15
    assert tmp_path.samefile(os.curdir)


def test_assess_keeps_a_dossier_that_is_current(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.build(project, formats=["html"])
    before = contents(tmp_path / "dossier")
    assert run("assess", project).stdout.endswith("results.json\n")
    assert contents(tmp_path / "dossier") == before


@pytest.mark.parametrize(
    ("files", "out", "refused"),
    [
        ("data", "data", True),
        ("data", "link/new", True),
        (".", "dossier", True),
        ("*.csv", ".", True),
        ("**/*.csv", "a/b", True),
        ("d*", "dossier", True),
        ("test.csv", ".", False),
        ("*.csv", "dossier", False),
        (".", "_dossier", False),
        ("**/*.csv", ".hidden", False),
    ],
)
def test_a_folder_whose_outputs_would_be_read_as_data_is_refused(tmp_path, files, out, refused):
    project = flight_project(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "link").symlink_to("data")
    edit_project(project, lambda content: content["datasets"]["test"].update(files=files))
    if refused:
        with pytest.raises(evidence_gen.EvidenceError, match="lies among the data"):
            evidence_gen.build(project, tmp_path / out, formats=["html"])
    else:
        build_folder.check_writable(tmp_path / out, OUTPUTS, evidence_gen.load_project(project))


@pytest.mark.parametrize(
    "keys",
    [
        {"datasets": {"test": {"counts": "in"}}},
        {"datasets": {"test": {"reported": "in/*.csv"}}},
        {"datasets": {"test": {"files": "test.csv", "checksums": "in/SHA*"}}},
        {"lookups": {"runways": {"file": "in", "key": "id"}}},
        {"requirements": "in/*.csv"},
        {"document": {"templates": "in"}},
        {"requirements": [{"id": "R1", "item": "DA-04(a)", "text": "Data shall be real.", "evidence": "in"}]},
    ],
)
def test_so_is_a_folder_that_holds_any_other_input(tmp_path, keys):
    project = flight_project(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/table.csv").write_text("id,item,text\nR1,DA-04(a),Data shall be real.\n")
    edit_project(project, lambda content: content.update(keys))
    with pytest.raises(evidence_gen.EvidenceError, match="lies among the data"):
        evidence_gen.build(project, tmp_path / "in", formats=["html"])
    assert [path.name for path in (tmp_path / "in").iterdir()] == ["table.csv"]


@pytest.mark.parametrize("own_attributes", [False, True])
def test_git_leaves_the_line_ends_alone_or_is_named_as_the_cause(tmp_path, own_attributes):
    folder = tmp_path / "dossier"
    folder.mkdir()
    if own_attributes:
        (folder / ".gitattributes").write_text("# mine")
    build_folder.publish(folder, NEW)
    git = [need("git", shutil.which("git")), "-c", "core.autocrlf=true", "-c", "core.safecrlf=false"]
    for arguments in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=copy/"]):
        subprocess.run([*git, *arguments], cwd=tmp_path, check=True, capture_output=True)
    mismatches = verify_files(tmp_path / "copy/dossier")
    if own_attributes:
        assert (folder / ".gitattributes").read_text() == "# mine"
        assert sum("line ends were converted" in mismatch for mismatch in mismatches) == len(NEW)
        with pytest.raises(evidence_gen.EvidenceError, match="line ends were converted"):
            evidence_gen.render(tmp_path / "copy/dossier", tmp_path / "again")
    else:
        assert mismatches == []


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
    edit_project(project, lambda content: content["document"].update(issue=2))
    assert run("assess", project).returncode == 1
    assert sorted(contents(tmp_path / "dossier")) == sorted([*BOOKKEEPING, "dossier.pdf", "results.json"])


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
    edit_project(project, lambda content: content["document"].update(issue=2))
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
    edit_project(project, lambda content: content["document"].update(issue=2))
    done = run("assess", project)
    (kept,) = (tmp_path / "dossier").glob("edited-*-SHA256SUMS")
    assert (kept.read_text(), kept.name in done.stderr) == (extended, True)
    assert evidence_gen.verify(tmp_path / "dossier") == []


def hash_again(folder, listed):
    entries = [(name, build_folder.sha256((folder / name).read_bytes())) for name in listed]
    (folder / "SHA256SUMS").write_bytes(build_folder.manifest(entries))


@pytest.mark.parametrize("own", [["results.json"], ["results.json", "files.csv"], ["gaps.csv", "files.csv"]])
def test_the_users_own_list_of_hashes_makes_no_file_ours(tmp_path, own):
    for name in own:
        (tmp_path / name).write_text('{"accuracy": 0.98}')
    hash_again(tmp_path, own)
    before = contents(tmp_path)
    with pytest.raises(evidence_gen.EvidenceError, match="is not listed as an earlier output"):
        build_folder.publish(tmp_path, NEW)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("files", [NEW, dict.fromkeys(OLD, b"third"), {"results.json": b"new"}])
def test_a_signed_dossier_that_was_hashed_again_is_kept(tmp_path, files):
    build_folder.publish(tmp_path, OLD)
    (tmp_path / "dossier.pdf").write_text("signed")
    hash_again(tmp_path, OLD)
    build_folder.publish(tmp_path, files)
    assert [path.read_text() for path in tmp_path.glob("edited-*-dossier.pdf")] == ["signed"]
    assert (b"old\n" in contents(tmp_path).values(), verify_files(tmp_path)) == (False, [])


def released_build(folder, stored):
    folder.mkdir()
    shutil.copy(ROOT / "tests/stored" / stored / "results.json", folder)
    (folder / "dossier.pdf").write_text("signed")
    hash_again(folder, ["results.json", "dossier.pdf"])
    return set(contents(folder).values())


@pytest.mark.parametrize("stored", ["format-1", "format-2"])
def test_a_released_versions_folder_is_rebuilt_with_nothing_lost_wherever_that_stops(tmp_path, stored):
    before = released_build(tmp_path / "out", stored)
    subprocess.run([sys.executable, "-c", STOPPED, tmp_path / "out", str(int(signal.SIGKILL))], check=True)
    for folder in tmp_path.glob("out*"):
        build_folder.publish(folder, NEW)
        assert before < set(contents(folder).values())
        assert (outputs(folder), verify_files(folder)) == (NEW, [])


@pytest.mark.parametrize("files", ["data", "data/*.csv", "{}/data/*.csv", "../data"])
def test_render_refuses_a_data_folder_without_being_told_the_project(tmp_path, files):
    project = flight_project(tmp_path / "project")
    data = tmp_path / ("data" if files.startswith("..") else "project/data")
    data.mkdir()
    (project.parent / "test.csv").rename(data / "test.csv")
    edit_project(project, lambda content: content["datasets"]["test"].update(files=files.format(project.parent)))
    evidence_gen.assess(project, tmp_path / "elsewhere")
    with pytest.raises(evidence_gen.EvidenceError, match="lies among the data"):
        evidence_gen.render(tmp_path / "elsewhere", data, formats=["html"])
    assert names(data) == ["test.csv"]
