"""Mistakes in an exclusion."""

from evidence_gen.errors import suggest
from evidence_gen.project.categories import Categories, as_number
from evidence_gen.project.model import Exclusion, Parameter, Project
from evidence_gen.project.rules.base import Intact, Mistakes, under, unknown_parameter


def exclusion_mistakes(exclusion: Exclusion, project: Project, intact: Intact) -> Mistakes:
    if not (exclusion.names or exclusion.when):
        yield (), "has an entry with no condition", "Add `when`, `where: {name: [low, high]}` or `linear`."
    if bool(exclusion.linear) == (exclusion.at_least is None and exclusion.at_most is None):
        yield (), "needs `linear` together with `at_least` or `at_most`", "As in `linear: {h: 1}` and `at_least: 5`."
    if exclusion.at_least is not None and exclusion.at_most is not None and exclusion.at_least > exclusion.at_most:
        yield ("at_least",), "is above at_most, so nothing is excluded", "Write each side as an exclusion of its own."
    for name in exclusion.linear:
        yield from unknown_parameter(("linear", name), name, project, intact)
        if name in project.odd and project.odd[name].kind == "categorical":
            yield ("linear", name), "is categorical, so it cannot be summed", "List its categories under `where`."
    for name, typed in exclusion.where.items():
        yield from unknown_parameter(("where", name), name, project, intact)
        if name in project.odd and intact("odd", name):
            yield from under(("where", name), _condition(project.odd[name], typed))


def _condition(parameter: Parameter, typed: tuple[str, ...]) -> Mistakes:
    if parameter.categories:
        known = Categories.of(parameter.categories)
        for text in typed or ("",):
            if known.find(text) is None:
                yield (), f"names the unknown category '{text}'", suggest(text, parameter.categories)
        return
    numbers = [number for number in map(as_number, typed) if number is not None]
    if len(numbers) != len(typed) or len(typed) != 2:
        yield (), "needs two numbers", "Write [lowest, highest]."
    elif numbers[0] > numbers[1] and not parameter.circular:
        yield (), "must rise from the lowest value to the highest", "Put the smaller number first."
