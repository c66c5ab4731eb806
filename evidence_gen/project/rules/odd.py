"""Mistakes in the ODD: in a parameter's range or categories, its target, its cases, and in an exclusion."""

import math
from collections.abc import Collection, Iterable

from evidence_gen import limits
from evidence_gen.common.cells import Categories, as_number
from evidence_gen.common.wording import listing
from evidence_gen.errors import suggest
from evidence_gen.project import families
from evidence_gen.project.cases import cases_of, find_case, in_case, labels
from evidence_gen.project.descriptions import extent
from evidence_gen.project.fields import Model, exact
from evidence_gen.project.model import Case, Distribution, Exclusion, Parameter, Project, Table, Target
from evidence_gen.project.model.parameters import Grid
from evidence_gen.project.units import same_unit
from evidence_gen.project.yaml_file import KeyPath, Mistake, Mistakes

_RANGE_KEYS = ("bins", "edges", "resolution", "circular", "cells", "peaks")
_UNFIT_KEYS = {
    "continuous": ("tolerance",),
    "categorical": (*_RANGE_KEYS, "tolerance", "accuracy"),
    "constant": (*_RANGE_KEYS, "target"),
}
_REFERENCE_KEYS = ("separate", *Table.model_fields)
_NEEDED = {"normal": ("mean", "std"), "weights": ("weights",), "empirical": ("files",)}
_TURN_TOLERANCE = 0.02  # for ends such as 3.14 or 3.2
_CASE_SHAPE = frozenset(("range", "bins", "edges", "categories"))


def under(at: KeyPath, found: Iterable[Mistake]) -> Mistakes:
    return (((*at, *key), cause, remedy) for key, cause, remedy in found)


def unknown(at: KeyPath, names: Iterable[str], known: Collection[str], what: str) -> Mistakes:
    return ((at, f"names '{name}', which is not {what}", suggest(name, known)) for name in names if name not in known)


def _unknown_categories(names: Iterable[str], categories: tuple[str, ...]) -> Mistakes:
    known = Categories.of(categories)
    return unknown((), (name for name in names if known.find(name) is None), categories, "one of the categories")


def _misplaced(entry: Model, keys: Iterable[str], cause: str, remedy: str = "Remove it.") -> Mistakes:
    """Each of these keys that the entry states."""
    return (((key,), cause, remedy) for key in keys if key in entry.model_fields_set)


def parameter_mistakes(name: str, project: Project) -> Mistakes:
    parameter, target = project.odd[name], project.odd[name].target
    at = ("odd", name, "target")
    if found := list(_shape(parameter)):
        yield from under(("odd", name), found)
    elif target and (target.given or target.cases):
        yield from under(at, _conditional_target(name, target, project))
    elif target:
        yield from under(at, list(_distribution(target)) or _suitability(parameter, target))


def _shape(parameter: Parameter) -> Mistakes:
    given = parameter.model_fields_set
    if bool(given & {"range", "edges"}) + ("categories" in given) + ("value" in given) != 1:
        yield (), "needs exactly one of range, categories and value", "For instance `range: [0, 100]`."
        return
    yield from _misplaced(parameter, _UNFIT_KEYS[parameter.kind], f"does not apply to a {parameter.kind} parameter")
    if parameter.kind == "continuous":
        yield from _range(parameter)
    elif parameter.categories is not None:
        yield from _categories(parameter.categories)


def _categories(categories: tuple[str, ...]) -> Mistakes:
    if "" in categories or len(Categories.of(categories).index) < max(len(categories), 2):
        remedy = "Case, spaces and the spelling of numbers make no difference. For a constant, use `value`."
        yield ("categories",), "needs at least two entries, none empty, and no category twice", remedy


def _range(parameter: Parameter) -> Mistakes:
    low, high = parameter.bounds
    if (edges := parameter.edges) and (parameter.bins or len(edges) < 3 or (edges[0], edges[-1]) != (low, high)):
        remedy = "Give at least three edges, and leave out `bins` and `range`."
        yield ("edges",), "must make two bins or more, stand without `bins`, and span the whole range", remedy
    if high - low < 1e-11 * max(abs(low), abs(high)):
        yield ("range",), "is too narrow for the size of its ends", "Subtract a constant with the column's `offset`."
    if not all(low <= peak <= high for peak in parameter.peaks):
        yield ("peaks",), "has a value beyond the range", "A marker of missing values goes under `csv: {missing: …}`."
    if grid := Grid.of(parameter):
        if grid.size < 2:
            yield ("resolution",), "leaves fewer than two values in the range", "Make it finer, or use `value`."
        if max(abs(grid.first), abs(grid.last)) > limits.GRID_POINTS:
            yield ("resolution",), f"is finer than {limits.GRID_POINTS:,} steps from zero", "Remove it."
        if parameter.circular and (exact(high) - exact(low)) % grid.step:
            yield ("resolution",), "does not divide the circle", "Use a step that fits a whole number of times."


def _distribution(target: Target) -> Mistakes:
    """Whether the target names a family and states its arguments."""
    name, known = target.distribution, families.arguments(target.distribution)
    if not name:
        yield (), "lacks 'distribution'", "Add one, such as `distribution: uniform`."
    elif name not in families.BUILT_IN and not families.scipy_family(name):
        yield ("distribution",), f"('{name}') is not a known distribution", suggest(name, families.names())
    elif name in families.REFUSED:
        yield ("distribution",), f"('{name}') {families.REFUSED[name]}", "Give `weights` per bin instead."
    else:
        needed = _NEEDED.get(name, ())
        takes = f"A {name} target takes {', '.join(known or needed) or 'no arguments'}."
        absent = [key for key in needed if getattr(target, key) in (None, ())]
        absent += [key for key in families.shapes(name) if key not in target.parameters]
        yield from (((), f"lacks '{key}'", takes) for key in absent)
        allowed = (*needed, *{"empirical": _REFERENCE_KEYS, "none": ()}.get(name, ("reshape", "rounded")))
        keys = ("mean", "std", "weights", "reshape", "rounded", *_REFERENCE_KEYS)
        unfit = [key for key in keys if key not in allowed]
        yield from _misplaced(target, unfit, f"does not apply to a {name} target", takes)
        yield from unknown(("parameters",), target.parameters, known, f"an argument of {name}")


def _suitability(parameter: Parameter, target: Target) -> Mistakes:
    """Whether the target suits the kind of parameter."""
    is_discrete = families.is_discrete(target.distribution)
    if parameter.kind == "categorical" and target.distribution not in ("uniform", "weights", "empirical", "none"):
        yield ("distribution",), "does not apply to categories", "Use uniform, weights, empirical or none."
    elif is_discrete and parameter.resolution != 1:
        yield ("distribution",), "takes whole numbers only", "Add `resolution: 1` to the parameter."
    elif target.distribution in families.PERIODIC:
        yield from _period(parameter, target)
    elif target.weights is not None:
        bins = len(parameter.edges) - 1 if parameter.edges else len(parameter.categories or ()) or parameter.bins
        if len(target.weights) != bins:
            cause = f"has {len(target.weights)} entries for {f'{bins} bins' if bins else 'an unstated number of bins'}"
            yield ("weights",), cause, "Give one weight per bin or category, and state `bins` or `edges` on a range."
    if target.rounded and (parameter.resolution is None or parameter.circular or is_discrete):
        cause = "needs a range with a `resolution`, and does not apply to a circle or a distribution of whole numbers"
        yield ("rounded",), cause, "State the step that the values are rounded to, or remove it."


def _period(parameter: Parameter, target: Target) -> Mistakes:
    """A periodic family that repeats many times over the range is all but uniform, whatever its shape."""
    low, high = parameter.bounds
    scale = target.parameters.get("scale")
    turns = (high - low) / (math.tau * (scale or 1))
    if parameter.circular:
        fits = not scale or any(math.isclose(turns, peaks, rel_tol=_TURN_TOLERANCE) for peaks in (1, 2))
    else:
        fits = turns <= 1 + _TURN_TOLERANCE and (scale is not None or same_unit(parameter.unit or "rad", "rad"))
    if not fits:
        remedy = "For a whole circle, write `circular: true` and no `scale`. Else `scale` is 57.29578 for degrees."
        cause = f"('{target.distribution}') is in radians, and repeats every 2π × scale"
        yield ("distribution",), f"{cause}, which is {turns:.3g} times over the range", remedy


def _conditional_target(name: str, target: Target, project: Project) -> Mistakes:
    """Each case is held to the rules of a parameter with a single target."""
    parameter = project.odd[name]
    if found := list(_given(name, target, project)) or list(_distribution(target) if target.distribution else ()):
        yield from found
        return
    if not target.distribution:
        keys, remedy = (*Distribution.model_fields, *_REFERENCE_KEYS), "Add one, or move this key into the cases."
        yield from _misplaced(target, keys, "needs a `distribution` beside it", remedy)
    if any(each.reshape for each in (target, *target.cases.values())):
        yield ("given",), "cannot stand beside `reshape`", "Narrow each case's range, or give it `weights`."
    if len(target.cases) < len(labels(project.odd[target.given])):
        yield from _case(parameter, Case())
    for typed, case in target.cases.items():
        yield from under(("cases", typed), _case(parameter, case))


def _case(whole: Parameter, case: Case) -> Mistakes:
    parameter = in_case(whole, case)
    assert parameter.target
    if not parameter.categories:
        yield from _range(parameter)
    elif len(parameter.categories) > 1:
        yield from _categories(parameter.categories)
    elif not parameter.is_coverage_only:
        yield ("categories",), "leaves one category, which has no distribution", "Add `distribution: none`."
    if case.distribution not in ("", "empirical"):
        own = Target.model_construct(**{key: getattr(case, key) for key in case.model_fields_set - _CASE_SHAPE})
        yield from list(_distribution(own)) or _suitability(parameter, own)
    else:
        yield from (((), cause, remedy) for _, cause, remedy in _suitability(parameter, parameter.target))


def _given(name: str, target: Target, project: Project) -> Mistakes:
    """Mistakes in `given` and `cases`. Their keys are relative to the target of the parameter `name`."""
    if not target.given:
        yield ("cases",), "needs `given`", "Name the parameter that the cases are of, as in `given: phase`."
    elif target.given not in (others := [each for each in project.odd if each != name]):
        yield from unknown(("given",), [target.given], others, "another parameter of the ODD")
    elif not (known := labels(project.odd[target.given])):
        yield ("given",), f"('{target.given}') has neither categories nor edges", "Give it `edges` between the cases."
    elif len(known) > limits.CASES:
        yield ("given",), f"makes {len(known):,} cases; the limit is {limits.CASES}", "Derive a coarser parameter."
    else:
        yield from _listed_cases(project.odd[name], target, project.odd[target.given])
        for condition in cases_of(name, project.odd):
            if condition.key(name) in project.odd:
                yield ("given",), f"makes a case named as the parameter '{condition.key(name)}'", "Rename that one."


def _listed_cases(parameter: Parameter, target: Target, given: Parameter) -> Mistakes:
    known = labels(given)
    listed: dict[int | None, Case] = {}
    for typed, case in target.cases.items():
        if (at := find_case(given, typed)) is None or at in listed:
            cause = f"is not a case of '{target.given}', or gives one a second time"
            yield ("cases", typed), cause, f"Its cases are {listing(known, 8)}."
        listed[at] = case
        yield from under(("cases", typed), _case_keys(parameter, target, case))
    absent = [f"'{label}'" for at, label in enumerate(known) if not listed.get(at, target).distribution]
    if absent and not target.distribution and None not in listed:
        remedy = "Give each one under `cases`, or give the target a `distribution` for the cases that state none."
        yield (), f"has no distribution for {listing(absent, 6)}", remedy


def _case_keys(parameter: Parameter, target: Target, case: Case) -> Mistakes:
    if case.distribution == "empirical" and target.distribution != "empirical":
        remedy = "Put `distribution: empirical` and `files` beside `given`. Cases may still state another."
        yield ("distribution",), "needs reference data on the target", remedy
    if not case.distribution:
        cause = "needs the case's own `distribution` beside it"
        yield from _misplaced(case, Distribution.model_fields, cause, "State it in this case too.")
    if parameter.categories:
        yield from _misplaced(case, ("range", "bins", "edges"), "does not apply to a parameter with categories")
        yield from under(("categories",), _unknown_categories(case.categories or (), parameter.categories))
        return
    yield from _misplaced(case, ["categories"], "does not apply to a parameter with a range")
    low, high = parameter.bounds
    if (ends := case.range or case.edges) and (ends[0] < low or ends[-1] > high):
        cause = f"reaches beyond the parameter's range, {extent(parameter)}"
        yield ("range" if case.range else "edges",), cause, "A case can only narrow it."


def exclusion_mistakes(exclusion: Exclusion, project: Project) -> Mistakes:
    if not (exclusion.names or exclusion.when):
        yield (), "has an entry with no condition", "Add `when`, `where: {name: [low, high]}` or `linear`."
    if bool(exclusion.linear) == (exclusion.at_least is None and exclusion.at_most is None):
        yield (), "needs `linear` together with `at_least` or `at_most`", "As in `linear: {h: 1}` and `at_least: 5`."
    if exclusion.at_least is not None and exclusion.at_most is not None and exclusion.at_least > exclusion.at_most:
        yield ("at_least",), "is above at_most, so nothing is excluded", "Write each side as an exclusion of its own."
    numeric = [name for name, parameter in project.odd.items() if parameter.kind != "categorical"]
    yield from unknown(("linear",), exclusion.linear, numeric, "a parameter with a range or a value")
    yield from unknown(("where",), exclusion.where, project.odd, "a parameter of the ODD")
    for name, typed in exclusion.where.items():
        if name in project.odd:
            yield from under(("where", name), _condition(project.odd[name], typed))


def _condition(parameter: Parameter, typed: tuple[str, ...]) -> Mistakes:
    numbers = [number for number in map(as_number, typed) if number is not None]
    if parameter.categories:
        yield from _unknown_categories(typed or ("",), parameter.categories)
    elif not len(numbers) == len(typed) == 2 or (numbers[0] > numbers[1] and not parameter.circular):
        yield (), "needs two numbers that rise from the lowest value to the highest", "Write [lowest, highest]."
