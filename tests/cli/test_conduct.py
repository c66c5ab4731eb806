"""The command behaves as people expect of one."""

import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import COMMAND, contents, flight_project, run

import evidence_gen


def on_terminal(*arguments, **environment):
    """What the command writes to a terminal."""
    reader, writer = pty.openpty()
    environment = (
        {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"} | environment
    )
    with subprocess.Popen([COMMAND, *arguments], stdout=writer, stderr=writer, env=environment):
        os.close(writer)
        written = b""
        try:
            while chunk := os.read(reader, 4096):
                written += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(reader)
    return written.decode()


def test_version_help_and_completion():
    assert run("--version").stdout == f"evidence-gen {evidence_gen.__version__}\n"
    for command in ("demo", "init", "assess", "build", "render", "plan", "diff", "verify", "review deviate"):
        assert f"Examples:\n    evidence-gen {command}" in run(*command.split(), "--help").stdout
    words = {"_EVIDENCE_GEN_COMPLETE": "complete_bash", "COMP_WORDS": "evidence-gen re", "COMP_CWORD": "1"}
    assert run(env=words).stdout.split() == ["render", "review"]
    assert run("bild").returncode == run("assess", "--ot", "x").returncode == 2


@pytest.mark.parametrize("group", [[], ["review"]])
def test_no_summary_of_a_command_is_cut_short(group):
    listed = run(*group, "--help", env={"COLUMNS": "80"}).stdout.split("Commands:\n")[1].split("\n\n")[0].splitlines()
    assert len(listed) > 5
    assert [line for line in listed if line.endswith("...")] == []


def test_help_and_assess_leave_the_heavy_libraries_alone(tmp_path):
    def imported(*arguments):
        lines = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
        return {line.split("|")[-1].strip().split(".")[0] for line in lines}

    assert not imported("--help") & {"numpy", "pydantic", "pyarrow"}
    assessing = imported("assess", flight_project(tmp_path))
    assert "pyarrow" in assessing
    assert not assessing & {"scipy", "sklearn", "matplotlib", "weasyprint", "jinja2", "pandas", "pint", "dask"}


def test_colour_and_progress_appear_on_a_terminal_only(tmp_path):
    project = flight_project(tmp_path)
    piped = run("assess", project)
    assert ("\x1b" in piped.stdout, piped.stderr) == (False, "")
    assert any(
        line.split()[:3] == ["test", "h", "80%"] and line.endswith("not-met") for line in piped.stdout.splitlines()
    )
    shown = on_terminal("assess", project)
    assert ("\x1b[1;31mnot-met" in shown, "━" in shown) == (True, True)
    assert "31m" not in on_terminal("assess", project, NO_COLOR="1")
    assert on_terminal("assess", project, "--quiet") == on_terminal("-q", "assess", project) == ""


@pytest.mark.parametrize(("top", "status"), [(80, 1), (100, 0)])
def test_a_closed_pipe_or_an_ascii_one_changes_no_exit_status(tmp_path, top, status):
    project = flight_project(tmp_path, top, document={"title": "θ"})
    assert run("assess", project, env={"PYTHONIOENCODING": "ascii"}).returncode == status
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([COMMAND, "assess", project], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


@pytest.mark.parametrize("command", ["assess", "build"])
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interruption_stops_the_scan_and_leaves_nothing_behind(tmp_path, command, stop, status):
    project, scratch = flight_project(tmp_path), tmp_path / "scratch"
    evidence_gen.assess(project, tmp_path / "dossier")
    before = contents(tmp_path / "dossier")
    header, rows = (tmp_path / "training.csv").read_bytes().split(b"\n", 1)
    (tmp_path / "training.csv").write_bytes(header + b"\n" + rows * 800)
    scratch.mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    process = subprocess.Popen(
        [COMMAND, command, project], env=environment, stderr=subprocess.PIPE, start_new_session=True
    )
    while process.poll() is None and not list(scratch.glob("*/*")):  # until the scan spills its first digests
        time.sleep(0.005)
    os.killpg(process.pid, stop)
    assert (process.communicate()[1], process.returncode) == (b"", status)
    assert (contents(tmp_path / "dossier"), list(scratch.iterdir())) == (before, [])


def test_open_hands_the_page_to_the_browser(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!/bin/sh\necho $1 > {tmp_path}/opened\n")
    browser.chmod(0o755)
    run("build", flight_project(tmp_path), "--format", "HTML", "--open", env={"BROWSER": str(browser)})
    assert (tmp_path / "opened").read_text().strip() == (tmp_path / "dossier/dossier.html").as_uri()


def test_a_build_opens_no_socket(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and os._exit(99))"
    )
    assert run("build", flight_project(tmp_path), env={"PYTHONPATH": str(tmp_path)}).returncode == 1


def test_results_show_as_a_table_in_a_notebook(tmp_path):
    shown = evidence_gen.assess(flight_project(tmp_path, document={"title": "<b>"}))._repr_html_()
    assert "<caption>&lt;b&gt;</caption>" in shown
    assert "<tr><td>test</td><td>h</td><td>80%</td>" in shown


def test_the_api_is_typed_for_its_users(tmp_path):
    (tmp_path / "use.py").write_text(
        "import evidence_gen\nresults = evidence_gen.assess('x')\nreveal_type(results.datasets['a'].rows)\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "use.py"]
    assert '"int | None"' in subprocess.run(
        command, cwd=evidence_gen.__path__[0] + "/..", capture_output=True, text=True
    ).stdout.replace("builtins.", "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("command", ["--help", "--version", "schema review", "assess"])
def test_a_full_standard_output_is_an_error(tmp_path, command):
    flight_project(tmp_path)
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([COMMAND, *command.split()], cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "error: standard output: cannot be written: No space left on device\n  Free some space.\n"


@pytest.mark.parametrize(
    "call",
    [
        lambda: evidence_gen.assess("loop"),
        lambda: evidence_gen.assess(out="loop/below"),
        lambda: evidence_gen.build(out="loop"),
        lambda: evidence_gen.render("loop", "out"),
        lambda: evidence_gen.diff("loop", "loop"),
        lambda: evidence_gen.verify("loop"),
        lambda: evidence_gen.plan(".", "test", "loop"),
        lambda: evidence_gen.init("loop", "new.yaml"),
        lambda: evidence_gen.init("test.csv", "loop/new.yaml"),
        lambda: evidence_gen.review.declare("DA-04.c", by="Lead", file="loop"),
        lambda: evidence_gen.review.import_notes("loop"),
    ],
)
def test_a_loop_of_links_in_any_path_is_named(tmp_path, monkeypatch, call):
    flight_project(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(evidence_gen.EvidenceError, match=r"loop.*Too many levels of symbolic links"):
        call()


def test_a_loop_of_links_as_the_folder_of_the_demo_is_named(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "Too many levels of symbolic links" in run("demo", tmp_path / "loop").stderr
