"""The manual's commands and examples run, its links lead somewhere, and its generated pages are current."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, flight_project

import evidence_gen
from evidence_gen import limits

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/**/README.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.mark.parametrize("page", ["docs/first-steps.md", "docs/submit.md"])
def test_the_guides_run_as_printed(page, tmp_path):
    script = re.sub(
        r"^(.*?) +# exits with 1.*$", r"\1 && exit 9 || test $? = 1", "".join(blocks(page, "sh")), flags=re.M
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ex"], input=script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert script.count("evidence-gen ") > 2


def test_the_api_example_runs(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", *blocks("docs/api.md", "python")], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stderr, "speed is empty from 150 to 160 kt" in done.stdout) == ("", True)


def test_the_catalogue_example_loads(tmp_path):
    (tmp_path / "company.yaml").write_text(blocks("docs/catalogues.md", "yaml")[1])
    project = flight_project(tmp_path)
    project.write_text(project.read_text() + blocks("docs/catalogues.md", "yaml")[0])
    assert [item.status for item in evidence_gen.assess(project).matrix[-1].items] == ["not-met", "open"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "scripts/generate.py"))["pages"]()
    assert [path.name for path, text in pages.items() if path.read_text(encoding="utf-8") != text] == [], (
        "make generated"
    )


def test_every_limit_is_documented():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        spellings = [f"{value:,}", f"{value // 2**20} MiB", f"{value // 2**30} GiB"] if name.isupper() else []
        assert not spellings or any(re.search(rf"\| {each}\b", page) for each in spellings), name
