"""Rules that span several keys of the project file. `mistakes` applies them all."""

from collections.abc import Collection

from evidence_gen import limits
from evidence_gen.common.wording import fold, is_unfinished
from evidence_gen.project.cases import labels
from evidence_gen.project.expressions import expression_mistakes
from evidence_gen.project.model import Project
from evidence_gen.project.rules.odd import exclusion_mistakes, parameter_mistakes, under, unknown
from evidence_gen.project.rules.tables import table_mistakes
from evidence_gen.project.yaml_file import KeyPath, Mistakes


def mistakes(project: Project) -> Mistakes:
    for key, example in (("odd", "h: {range: [0, 100]}"), ("datasets", "test: {files: [test.csv]}")):
        if not getattr(project, key):
            yield (key,), "is missing or empty", f"Add an entry such as `{example}`."
    for name in project.odd:
        yield from parameter_mistakes(name, project)
    givens = [project.odd[each.given] for each in project.odd.values() if each.given in project.odd]
    if (cases := sum(len(labels(given)) for given in givens)) > limits.ALL_CASES:
        yield ("odd",), f"has {cases:,} cases in all; the limit is {limits.ALL_CASES}", "Use `given` less often."
    for index, exclusion in enumerate(project.exclusions):
        yield from under(("exclusions", index), exclusion_mistakes(exclusion, project))
    for name in project.lookups:
        if not name.isidentifier():
            yield ("lookups", name), "has a name that no expression can spell", "Use letters, digits and underscores."
    yield from table_mistakes(project)
    yield from requirement_mistakes(project)
    yield from expression_mistakes(project)
    yield from _parameter_lists(project)
    for name, entry in project.performance.items():
        yield from unknown(("performance", name, "datasets"), entry.datasets, project.datasets, "a data set")
        if not project.judged_sets(name):
            yield ("performance", name), "applies to no set, since none has the role `test`", "Name its `datasets`."


def _parameter_lists(project: Project) -> Mistakes:
    if pair := project.document.density:
        yield from _several(("document", "density"), pair, project.varying, "a parameter that varies")
    for index, names in enumerate(project.criteria.completeness.combinations or ()):
        at = ("criteria", "completeness", "combinations", index)
        yield from _several(at, names, project.varying, "a parameter that varies")
    for index, entry in enumerate(project.dependent):
        yield from _several(("dependent", index, "between"), entry.between, project.odd, "a parameter")


def _several(at: KeyPath, names: tuple[str, ...], known: Collection[str], what: str) -> Mistakes:
    yield from unknown(at, names, known, what)
    if len(set(names)) < max(len(names), 2):
        yield at, "needs two or more different parameters", "Write [a, b], or for combinations [[a, b], [a, c]]."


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
        yield from unknown((*at, "datasets"), requirement.datasets, project.datasets, "a data set")
