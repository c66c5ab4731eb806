"""Issue 1 with a gap and a deviation, new data, and issue 2, through the real command."""

import os

import pdfplumber
import pytest
from support import edit_project, flight_project, run

GAP = "representativeness/test/h"


@pytest.mark.requirement(id="PE-09")
def test_from_issue_1_to_issue_2(tmp_path):
    project = flight_project(tmp_path)

    def command(*arguments, status):
        done = run(*arguments, cwd=tmp_path)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    assert "no row with h from 80 to 100 ft" in command("assess", status=1)
    for check in (GAP, "completeness/test", "similarity/*"):
        command("review", "deviate", check, "--by", "Data lead", "--reason", "Covered by flight test.", status=0)
    command("build", "--out", "issue-1", status=0)

    file = tmp_path / "test.csv"
    before = file.stat()
    header, first, *rest = file.read_text().splitlines(keepends=True)
    cells = first.split(",")
    cells[2] = "9" * 2 + "." + "0" * (len(cells[2]) - 3)
    file.write_text("".join([header, ",".join(cells), *rest]))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (file.stat().st_size, file.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)

    assert f"{GAP}: stale deviation DEV-1 by Data lead" in command("review", "list", status=0)
    assert "test.csv has changed" in command("verify", "issue-1", "--project", project, status=1)
    command("assess", status=1)
    changes = command("diff", "issue-1", "dossier", status=1)
    assert "test: test.csv has changed" in changes
    assert f"The deviation DEV-1 by Data lead on {GAP} went stale." in changes

    edit_project(project, lambda content: content["document"].update(issue=2, supersedes="issue-1/results.json"))
    edit_project(project, lambda content: content["odd"]["speed"].update(tier="low"))
    command("build", "--out", "issue-2", status=1)
    with pdfplumber.open(tmp_path / "issue-2/dossier.pdf") as pdf:
        text = " ".join(" ".join(page.extract_text().split()) for page in pdf.pages)
    for phrase in ("Changes since issue 1", "Stale records", "speed.tier changed", "Before and after"):
        assert phrase in text
    command("verify", "issue-1", status=0)
    command("verify", "issue-2", "--project", project, status=0)
