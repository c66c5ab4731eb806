import json

import jsonschema
import pytest
import yaml
from support import ROOT, flight_project, read_results

import evidence_gen


def validator(name):
    schema = json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def as_json(path):
    return json.loads(json.dumps(yaml.safe_load(path.read_text(encoding="utf-8")), default=str))


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/**/evidence.yaml")), ids=lambda path: path.parent.name)
def test_the_examples_fit_the_project_schema(path):
    content = as_json(path)
    validator("project").validate(content)
    assert not validator("project").is_valid(content | {"criterea": {}})


def test_what_the_tool_writes_fits_its_schemas(tmp_path):
    project = flight_project(tmp_path)
    evidence_gen.review.deviate("representativeness/test/h", by="Lead", reason="Why.", project=project)
    evidence_gen.assess(project, tmp_path / "out")
    results = read_results(tmp_path / "out")
    validator("results").validate(results)
    validator("review").validate(as_json(tmp_path / "review.yaml"))
    validator("catalogue").validate(as_json(ROOT / "traceability/easa-issue-02.yaml"))
    results["datasets"]["test"]["parameters"]["h"]["status"] = "passed"
    assert not validator("results").is_valid(results)
