"""Mistakes in the applicant's requirements."""

from evidence_gen.common.wording import fold, is_unfinished
from evidence_gen.errors import suggest
from evidence_gen.project.model import Project
from evidence_gen.project.rules.base import Mistakes


def requirement_mistakes(project: Project) -> Mistakes:
    seen = set()
    for index, requirement in enumerate(project.requirements):
        at = ("requirements", index)
        if fold(requirement.id) in seen:
            yield (*at, "id"), f"('{requirement.id}') is used twice", "Give each requirement an id of its own."
        seen.add(fold(requirement.id))
        if is_unfinished(requirement.text):
            yield (*at, "text"), "is empty or holds a placeholder", "State the requirement: people will sign this."
        if not requirement.item:
            yield (*at, "item"), "is empty", "Name the item that it answers, such as DA-04(c)."
        for key in ("max_violations", "datasets"):
            if getattr(requirement, key) and not requirement.rule:
                yield (*at, key), "applies to a rule only", "Add `rule`, or remove it."
        for name in requirement.datasets:
            if name not in project.datasets:
                yield (*at, "datasets"), f"names '{name}', which is no data set", suggest(name, project.datasets)
