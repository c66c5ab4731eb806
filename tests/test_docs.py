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
    assert (done.stderr, "no row with speed from 150 to 160 kt" in done.stdout) == ("", True)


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


LIMITS_BY_ROW = {  # by the start of the row in docs/limits.md
    "Parameters": ["PARAMETERS"],
    "Bins or categories": ["BINS"],
    "Bins of all": ["ALL_BINS"],
    "Steps of a resolution": ["GRID_POINTS"],
    "Whole numbers": ["SUMMED_VALUES"],
    "Completeness cells": ["CELLS"],
    "Combinations": ["COMBINATIONS"],
    "Cases of one": ["CASES"],
    "Cases of all": ["ALL_CASES"],
    "Exclusions": ["EXCLUSIONS"],
    "Entries under `dependent`": ["DEPENDENT"],
    "`disjoint` keys": ["DISJOINT"],
    "Scenarios": ["SCENARIOS", "SCENARIO_DRAWS"],
    "Data sets": ["DATASETS"],
    "Groups of a data set": ["FLIGHTS"],
    "Groups of a source that is split": ["SPLIT_GROUPS"],
    "Shared or repeated": ["LEAKS"],
    "Derived columns": ["DERIVED"],
    "Length of an expression": ["EXPRESSION_LENGTH"],
    "Its nesting, with": ["EXPRESSION_DEPTH"],
    "Lookups": ["LOOKUPS"],
    "Rows of a lookup": ["LOOKUP_ROWS"],
    "Entries under `performance`": ["PERFORMANCE"],
    "Cells in which they": ["PERFORMANCE_CELLS"],
    "Pixels": ["IMAGE_PIXELS"],
    "An image file": ["IMAGE_BYTES"],
    "Rows with images": ["IMAGE_ROWS"],
    "Requirements": ["REQUIREMENTS"],
    "Classes": ["CLASSES"],
    "A list of checksums": ["CHECKSUM_BYTES"],
    "Numbers in a vector": ["VECTOR_LENGTH"],
    "Size of a project": ["YAML_BYTES", "REVIEW_BYTES"],
    "Its nesting |": ["YAML_DEPTH"],
    "Its values": ["YAML_NODES"],
    "One row of a text file": ["LINE_BYTES"],
    "Columns": ["COLUMNS"],
    "Lines up to": ["HEADER_LINES"],
    "Bytes up to": ["HEADER_BYTES"],
    "From one row of a group": ["HOLD_GAP"],
    "A workbook": ["WORKBOOK_BYTES"],
    "A sheet": ["SHEET_CELLS"],
    "An item of a JSON": ["LINE_BYTES"],
    "A classic netCDF": ["NETCDF_BYTES"],
    "Unwritten values": ["UNWRITTEN_VALUES"],
    "Arrays in": ["COLUMNS"],
    "One chunk": ["ARRAY_BYTES"],
    "A MATLAB file": ["MATLAB_BYTES"],
    "Rows of a plan": ["PLAN_ROWS"],
    "A logo": ["LOGO_BYTES", "YAML_BYTES", "PICTURE_BYTES"],
    "Size |": ["CACHE_BYTES"],
    "Files cached": ["CACHE_ENTRIES"],
}


def amounts(cell):
    found = re.findall(r"(\d[\d,]*)(?: ([KMG]iB))?", cell)
    return [int(digits.replace(",", "")) * 1024 ** ["", "KiB", "MiB", "GiB"].index(unit) for digits, unit in found]


def test_each_limit_has_its_row_and_each_row_states_its_limit():
    rows = re.findall(r"^\| (?!What )(.+ \|) (.+) \|$", (ROOT / "docs/limits.md").read_text(encoding="utf-8"), re.M)
    stated = [(next(filter(what.startswith, LIMITS_BY_ROW), what), amounts(cell)) for what, cell in rows]
    enforced = [(start, [getattr(limits, name) for name in names]) for start, names in LIMITS_BY_ROW.items()]
    assert sorted(stated) == sorted(enforced)
    assert {name for names in LIMITS_BY_ROW.values() for name in names} == set(filter(str.isupper, vars(limits)))
