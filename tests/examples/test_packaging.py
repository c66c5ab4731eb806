"""Mistakes that an editable install hides: a package left out of the wheel, and a dependency without a pin."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def test_every_package_is_shipped():
    setuptools = SETTINGS["tool"]["setuptools"]
    found = {
        ".".join((name, *module.parent.relative_to(ROOT / folder).parts))
        for name, folder in setuptools["package-dir"].items()
        for module in (ROOT / folder).rglob("__init__.py")
    }
    assert found == set(setuptools["packages"])


def test_every_dependency_is_pinned():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pinned = {canonicalize_name(line.split("==")[0]) for line in lines if "==" in line}
    groups = [SETTINGS["project"]["dependencies"], *SETTINGS["project"]["optional-dependencies"].values()]
    needed = {canonicalize_name(Requirement(text).name) for group in groups for text in group}
    assert needed - pinned == {"evidence-gen"}


def test_every_script_of_an_example_is_shipped():
    patterns = SETTINGS["tool"]["setuptools"]["package-data"]["evidence_gen.examples"]
    shipped = {file for pattern in patterns for file in (ROOT / "examples").glob(pattern)}
    scripts = {file for file in ROOT.glob("examples/*/*.py") if not file.with_name("__init__.py").exists()}
    assert scripts and scripts <= shipped
