"""Rules that span several keys of the project file. `mistakes` applies them all."""

from evidence_gen.common.wording import fold, is_unfinished
from evidence_gen.errors import suggest
from evidence_gen.project.expressions import expression_mistakes
from evidence_gen.project.model import Project
from evidence_gen.project.rules.odd import exclusion_mistakes, parameter_mistakes, under
from evidence_gen.project.rules.tables import (
    column_mistakes,
    dataset_mistakes,
    file_group_mistakes,
    high_dimensional_mistakes,
    identity_mistakes,
)
from evidence_gen.project.yaml_file import Intact, KeyPath, Mistakes


def mistakes(project: Project, intact: Intact) -> Mistakes:
    for key, example in (("odd", "h: {range: [0, 100]}"), ("datasets", "test: {files: [test.csv]}")):
        if not getattr(project, key) and intact(key):
            yield (key,), "is missing or empty", f"Add an entry such as `{example}`."
    if project.datasets and not project.within_odd and intact("datasets"):
        yield ("datasets",), "has only robustness sets, so nothing can be judged", "Add a training or test set."
    for name, parameter in project.odd.items():
        yield from under(("odd", name), parameter_mistakes(name, project, intact))
        if parameter.target:
            yield from under(("odd", name, "target"), column_mistakes(parameter.target, project, intact))
    for index, exclusion in enumerate(project.exclusions):
        if intact("exclusions", index):
            yield from under(("exclusions", index), exclusion_mistakes(exclusion, project, intact))
    for name, dataset in project.datasets.items():
        if name not in project.tables:
            yield from under(("datasets", name), dataset_mistakes(dataset, intact("datasets", name)))
        yield from under(("datasets", name), column_mistakes(dataset, project, intact))
    if intact("requirements") and intact("datasets"):
        yield from requirement_mistakes(project)
    if intact("high_dimensional"):
        yield from high_dimensional_mistakes(project, intact)
    yield from _names(project)
    if intact("derived") and intact("lookups"):
        yield from expression_mistakes(project)
    yield from identity_mistakes(project)
    yield from file_group_mistakes(project)
    yield from _density(project, intact)
    yield from _combinations(project, intact)
    yield from _dependent(project, intact)


def _names(project: Project) -> Mistakes:
    for name in project.lookups:
        if not name.isidentifier():
            yield ("lookups", name), "has a name that no expression can spell", "Use letters, digits and underscores."
    for name in project.datasets:
        if "/" in name:
            yield ("datasets", name), "has a slash in its name", "Check ids use the slash; choose another name."


def _combinations(project: Project, intact: Intact) -> Mistakes:
    at = ("criteria", "completeness", "combinations")
    for index, names in enumerate(project.criteria.completeness.combinations or ()):
        if len(set(names)) < max(len(names), 2):
            yield (*at, index), "needs two or more different parameters", "Write a list of lists: [[a, b], [a, c]]."
        for name in names:
            if name not in project.varying and intact("odd", name):
                yield (*at, index), f"names '{name}', which is no parameter that varies", suggest(name, project.varying)


def _unknown(at: KeyPath, names: tuple[str, ...], project: Project, intact: Intact) -> Mistakes:
    for name in names:
        if name not in project.odd and intact("odd", name):
            yield at, f"names the unknown parameter '{name}'", suggest(name, project.odd)


def _density(project: Project, intact: Intact) -> Mistakes:
    pair = project.document.density or ()
    yield from _unknown(("document", "density"), pair, project, intact)
    if len(set(pair)) == 1 or any(name in project.odd and project.odd[name].kind == "constant" for name in pair):
        yield ("document", "density"), "needs two different parameters that vary", "Name two ranges or categories."


def _dependent(project: Project, intact: Intact) -> Mistakes:
    for index, entry in enumerate(project.dependent):
        at = ("dependent", index, "between")
        yield from _unknown(at, entry.between, project, intact)
        if len(set(entry.between)) < len(entry.between):
            yield at, "names a parameter twice", "List two or more different ones."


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
