"""Stands in for a simulator, which returns a row of data at each point of a plan."""

from support import edit_project

import evidence_gen


def simulate(plan):
    """The plan's file loses its last column, which marks the rows as requests."""
    label = plan.path.read_text(encoding="utf-8").partition("\n")[0].rpartition(",")[2]
    text = plan.path.read_bytes().replace(f",{label}\n".encode(), b"\n", 1)
    plan.path.write_bytes(text.replace(b",request-not-data\n", b"\n"))


def with_data_from(plan, project):
    """The results once the simulated rows have joined the set."""
    simulate(plan)
    edit_project(project, lambda content: content["datasets"][plan.dataset]["files"].append(plan.entry))
    return evidence_gen.assess(project, cache=False)
