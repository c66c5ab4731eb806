"""The pages on the project file and on imports are complete, and their examples work."""

import re

import pytest
from support import ROOT

import evidence_gen
from evidence_gen.project import model
from evidence_gen.project.fields import Model

REFERENCE, IMPORTS = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("project-file.md", "imports.md"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def test_every_key_is_in_the_reference():
    models = [each for each in descendants(Model) if each.__module__.startswith(f"{model.__name__}.")]
    keys = {key for each in models for key in each.model_fields}
    assert len(keys) > 70
    assert keys - set(re.findall(r"`(\w+)`", REFERENCE)) == set()


@pytest.mark.parametrize("example", blocks(REFERENCE, "yaml"), ids=lambda _: "example")
def test_each_example_loads(tmp_path, example):
    (tmp_path / "evidence.yaml").write_text(example, encoding="utf-8")
    assert evidence_gen.load_project(tmp_path).role("test") == "test"


@pytest.mark.parametrize(
    ("example", "table"),
    list(zip(blocks(IMPORTS, "yaml"), blocks(IMPORTS, "csv"), strict=True)),
    ids=["counts", "reported"],
)
def test_each_import_is_representative_and_no_more(tmp_path, example, table):
    (tmp_path / "evidence.yaml").write_text(example, encoding="utf-8")
    (tmp_path / "import.csv").write_text(table, encoding="utf-8")
    partner = evidence_gen.assess(tmp_path).datasets["partner"]
    assert (partner.representativeness, partner.completeness.status) == ("met", "inconclusive")
