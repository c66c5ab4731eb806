"""JSON Schemas of the files that users write or read, generated from the models."""

import json
from typing import Any

from evidence_gen.common import serialising
from evidence_gen.project.model import Project
from evidence_gen.results.model import Results
from evidence_gen.review.records import Review
from evidence_gen.trace.catalogue import Catalogue

_MODELS = {"project": Project, "results": Results, "review": Review, "catalogue": Catalogue}
_SCALAR = ["string", "number", "boolean"]


def schema_text(name: str) -> str:
    schema = serialising.adapter(_MODELS[name]).json_schema()
    if name != "results":
        schema = _as_typed(schema)
    if name == "project":
        schema["required"] = ["odd", "datasets"]
    if name in ("project", "review"):  # a freeze holds a project
        definitions = schema["$defs"]
        definitions["Target"]["additionalProperties"] = {"type": "number"}  # a SciPy family's arguments
        for table in ("Dataset", "Target"):
            group = definitions[table]["properties"]["group"]
            group["type"].append("object")
            group |= {"properties": {"per": {"const": "file"}}, "required": ["per"], "additionalProperties": False}
        for shorthand in ("Target", "Column", "FileEntry"):
            definitions[shorthand]["type"] = ["object", "string"]
    for key in {"project": ["odd"], "catalogue": ["mapping"]}.get(name, []):
        schema["properties"][key]["type"] = ["object", "string"]  # or the path of a file that holds it
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(header | schema, indent=1) + "\n"


def _as_typed(node: Any) -> Any:
    """Widen a schema to YAML as an editor sees it: text may look like a number, and a list of one may be bare."""
    if isinstance(node, list):
        return [_as_typed(each) for each in node]
    if not isinstance(node, dict):
        return node
    widened = {key: _as_typed(each) for key, each in node.items()}
    if node.get("type") == "string" and "enum" not in node:
        widened["type"] = _SCALAR
    if node.get("type") == "array" and node["items"].get("type") != "number":
        widened["type"] = ["array", "string"]
    if node.get("type") == "number":
        widened |= {"type": ["number", "string"], "pattern": r"^[-+−]?[\d.]+([eE][-+]?\d+)?( ?%)?$"}
    return widened
