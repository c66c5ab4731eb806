"""Rules for `given` and `cases`. Each case is then held to the rules of a parameter, by `parameters.py`."""

from evidence_gen import limits
from evidence_gen.common.wording import listing
from evidence_gen.errors import suggest
from evidence_gen.project.cases import cases_of, find_case, labels
from evidence_gen.project.categories import Categories
from evidence_gen.project.descriptions import extent
from evidence_gen.project.model import Case, Distribution, Parameter, Project, Target
from evidence_gen.project.rules.base import Mistakes


def given_mistakes(name: str, project: Project) -> Mistakes:
    """Relative to the target of the parameter `name`."""
    parameter = project.odd[name]
    target = parameter.target
    assert target
    if not target.given:
        yield ("cases",), "needs `given`", "Name the parameter that the cases are of, as in `given: phase`."
    elif target.given == name:
        yield ("given",), "names the parameter itself", "Name another one, with categories or edges."
    elif target.given not in project.odd:
        yield ("given",), f"('{target.given}') is not a parameter of the ODD", suggest(target.given, project.odd)
    elif not (known := labels(project.odd[target.given])):
        yield ("given",), f"('{target.given}') has neither categories nor edges", "Give it `edges` between the cases."
    elif len(known) > limits.CASES:
        yield ("given",), f"makes {len(known):,} cases; the limit is {limits.CASES}", "Derive a coarser parameter."
    elif (total := _cases_up_to(name, project)) > limits.ALL_CASES:
        yield ("given",), f"makes {total:,} cases in all; the limit is {limits.ALL_CASES}", "Use `given` less often."
    else:
        yield from _listed_cases(parameter, target, project.odd[target.given])
        for condition in cases_of(name, project.odd):
            if condition.key(name) in project.odd:
                yield ("given",), f"makes a case named as the parameter '{condition.key(name)}'", "Rename that one."
    if target.reshape:
        yield ("reshape",), "cannot stand beside `given`", "Narrow each case's range, or give it `weights`."


def _cases_up_to(name: str, project: Project) -> int:
    names = list(project.odd)
    givens = (project.odd[each].given for each in names[: names.index(name) + 1])
    return sum(len(labels(project.odd[given])) for given in givens if given in project.odd)


def _listed_cases(parameter: Parameter, target: Target, given: Parameter) -> Mistakes:
    known, seen = labels(given), set()
    for typed, case in target.cases.items():
        at = find_case(given, typed)
        if at is None:
            yield ("cases", typed), f"is not a case of '{target.given}'", f"Its cases are {listing(known, 8)}."
        elif at in seen:
            yield ("cases", typed), f"gives the case '{known[at]}' a second time", "Keep one of the two."
        seen.add(at)
        yield from ((("cases", typed, *key), cause, remedy) for key, cause, remedy in _case(parameter, target, case))
    absent = [f"'{label}'" for at, label in enumerate(known) if at not in seen]
    if absent and not target.distribution and None not in seen:
        remedy = "Add each under `cases`, or give the target a `distribution` for the cases that state none."
        yield (), f"has no case for {listing(absent, 6)}", remedy


def _case(parameter: Parameter, target: Target, case: Case) -> Mistakes:
    if not (case.distribution or target.distribution):
        yield (), "lacks 'distribution'", "Give it one, or give the target one for the cases that state none."
    if case.distribution == "empirical" and target.distribution != "empirical":
        remedy = "Put `distribution: empirical` and `files` beside `given`. Cases may still state another."
        yield ("distribution",), "needs reference data on the target", remedy
    for key in Distribution.model_fields:
        if key in case.model_fields_set and not case.distribution:
            yield (key,), "needs the case's own `distribution` beside it", "State it in this case too."
    if case.reshape:
        yield ("reshape",), "does not apply to a case", "Narrow its range, or give it `weights`."
    for key in ("range", "bins", "edges") if parameter.categories else ("categories",):
        if getattr(case, key) is not None:
            yield (
                (key,),
                f"does not apply to a parameter with {'categories' if parameter.categories else 'a range'}",
                ("Remove it."),
            )
    if case.bins and case.edges:
        yield ("bins",), "cannot stand beside edges", "Keep one of the two."
    yield from _narrowing(parameter, case)


def _narrowing(parameter: Parameter, case: Case) -> Mistakes:
    if parameter.categories and case.categories:
        known = Categories.of(parameter.categories)
        for category in case.categories:
            if known.find(category) is None:
                cause = f"names the unknown category '{category}'"
                yield ("categories",), cause, suggest(category, parameter.categories)
    elif not parameter.categories and (ends := case.range or case.edges):
        low, high = parameter.bounds
        if ends[0] < low or ends[-1] > high:
            cause = f"reaches beyond the parameter's range, {extent(parameter)}"
            yield ("range" if case.range else "edges",), cause, "A case can only narrow it."
