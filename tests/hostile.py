"""A project in which every name and text looks like markup, a formula or a template."""

from support import UNIFORM, flights, uniform, write_project

import evidence_gen

TEXT = "<script>alert(1)</script> {{ x }} $x$ =SUM(A1) & θ Orléans [red]\"'"
NAME = "=θ<b>$x$&"
CATEGORY = "<i>$y"
DATASET = "@<u>{{ y }}"


def hostile_project(folder):
    rows = flights(1, 300, top=80)
    columns = {NAME: rows["h"], "kind": [CATEGORY if each == "rain" else "</text>" for each in rows["weather"]]}
    target = UNIFORM | {"rationale": TEXT, "reference": TEXT}
    odd = {
        NAME: uniform(0, 100, bins=10, unit="<m>", description=TEXT, target=target),
        "kind": {"categories": [CATEGORY, "</text>"], "target": target},
    }
    document = dict.fromkeys(("title", "reference", "issue", "applicant", "constituent", "statement"), TEXT)
    document |= {"date": "2027-01-02", "text": {"summary": TEXT + "\x1b[31m\x00"}}
    project = write_project(folder, odd, {DATASET: columns}, {DATASET: {"origin": TEXT}}, document=document)
    evidence_gen.review.deviate(f"completeness/{DATASET}", by=TEXT, reason=TEXT, project=project)
    return project
