"""Mistakes in a parameter's range or categories, its target and its cases."""

import math
from functools import partial

from evidence_gen import limits
from evidence_gen.errors import suggest
from evidence_gen.project import families
from evidence_gen.project.cases import in_case, labels
from evidence_gen.project.categories import Categories
from evidence_gen.project.fields import exact
from evidence_gen.project.grid import Grid
from evidence_gen.project.model import Case, Distribution, Parameter, Project, Table, Target
from evidence_gen.project.rules.base import Intact, Mistakes, under
from evidence_gen.project.rules.cases import given_mistakes
from evidence_gen.project.units import same_unit

RANGE_KEYS = ("bins", "edges", "resolution", "circular", "cells", "peaks")
_TURN_TOLERANCE = 0.02  # for ends such as 3.14 or 3.2
_CASE_SHAPE = frozenset(("range", "bins", "edges", "categories"))


def shape_mistakes(parameter: Parameter, intact: bool) -> Mistakes:
    given = parameter.model_fields_set
    kinds = bool(given & {"range", "edges"}) + ("categories" in given) + ("value" in given)
    if kinds > 1 or (kinds == 0 and intact):
        yield (), "needs exactly one of range, categories and value", "For instance `range: [0, 100]`."
    elif parameter.kind != "continuous":
        for key in RANGE_KEYS:
            if key in given:
                yield (key,), "applies to a range only", "Remove it."
        yield from _categories(parameter)
    elif kinds:
        yield from _range(parameter)
    if "accuracy" in given and parameter.kind == "categorical":
        yield ("accuracy",), "does not apply to categories", "Remove it."
    if "tolerance" in given and parameter.kind != "constant":
        yield ("tolerance",), "applies to a constant value only", "Remove it."


def _categories(parameter: Parameter) -> Mistakes:
    if parameter.categories is None:
        return
    if len(parameter.categories) < 2:
        yield ("categories",), "needs at least two entries", "A single bin shows nothing; use `value` for a constant."
    elif "" in parameter.categories:
        yield ("categories",), "has an empty entry", "An empty cell is a missing value."
    elif len(Categories.of(parameter.categories).index) < len(parameter.categories):
        yield ("categories",), "lists one category twice", "Case, spaces and the spelling of numbers do not count."


def _range(parameter: Parameter) -> Mistakes:
    low, high = parameter.bounds
    if parameter.edges:
        if parameter.bins:
            yield ("bins",), "cannot stand beside edges", "Keep one of the two."
        if len(parameter.edges) < 3:
            yield ("edges",), "make a single bin, which any data would fill", "Give at least three edges."
        if (parameter.edges[0], parameter.edges[-1]) != (low, high):
            yield ("edges",), "must start and end where the range does", f"Start at {low:g} and end at {high:g}."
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


def conditional_target_mistakes(name: str, project: Project, intact: Intact) -> Mistakes:
    """Each case is held to the rules of a parameter with a single target."""
    parameter, at = project.odd[name], ("odd", name, "target")
    target = parameter.target
    assert target
    if not (intact(*at) and intact("odd", target.given)):
        return
    if found := list(given_mistakes(name, project)):
        yield from found
        return
    if target.distribution or parameter.kind == "constant":
        yield from target_mistakes(parameter, target, parameter.kind == "constant", partial(intact, *at))
    else:
        for key in (*Distribution.model_fields, "separate", *Table.model_fields):
            if key in target.model_fields_set:
                yield (key,), "needs a `distribution` beside it", "Add one, or move this key into the cases."
    if len(target.cases) < len(labels(project.odd[target.given])):
        yield from _case(parameter, Case())
    for typed, case in target.cases.items():
        yield from under(("cases", typed), _case(parameter, case))


def _case(whole: Parameter, case: Case) -> Mistakes:
    parameter = in_case(whole, case)
    assert parameter.target
    if parameter.kind == "continuous":
        yield from _range(parameter)
    elif len(parameter.categories or ()) != 1:
        yield from _categories(parameter)
    elif not parameter.is_coverage_only:
        yield ("categories",), "leaves one category, which has no distribution", "Add `distribution: none`."
    if case.distribution not in ("", "empirical"):
        own = Target.model_construct(**{key: getattr(case, key) for key in case.model_fields_set - _CASE_SHAPE})
        yield from target_mistakes(parameter, own, True, lambda key: True)
    else:
        yield from (((), cause, remedy) for _, cause, remedy in _suitability(parameter, parameter.target, True))


def target_mistakes(parameter: Parameter, target: Target, whole: bool, intact: Intact) -> Mistakes:
    name = target.distribution
    if not name:
        if intact("distribution"):
            yield (), "lacks 'distribution'", "Add one, such as `distribution: uniform`."
        return
    if name not in families.BUILT_IN and not families.scipy_family(name):
        yield ("distribution",), f"('{name}') is not a known distribution", suggest(name, families.names())
        return
    if name in families.REFUSED:
        yield ("distribution",), f"('{name}') {families.REFUSED[name]}", "Give `weights` per bin instead."
        return
    needed = {"normal": ("mean", "std"), "weights": ("weights",), "empirical": ("files",)}.get(name, ())
    allowed = (*needed, *((*Table.model_fields, "separate") if name == "empirical" else ("reshape", "rounded")))
    if name == "none":
        allowed = ()
    for key in needed:
        if getattr(target, key) in (None, ()) and intact(key):
            yield (), f"lacks '{key}'", f"A {name} target needs {' and '.join(needed)}."
    for key in ("mean", "std", "weights", "reshape", "rounded", "separate", *Table.model_fields):
        if key in target.model_fields_set and key not in allowed:
            takes = ", ".join(families.arguments(name) or needed) or "no arguments"
            yield (key,), f"does not apply to a {name} target", f"It takes {takes}."
    yield from _arguments(target, intact)
    if whole:
        yield from _suitability(parameter, target, intact("scale") and intact("parameters"))


def _suitability(parameter: Parameter, target: Target, has_sound_scale: bool) -> Mistakes:
    yield from _fit(parameter, target)
    yield from _rounding(parameter, target)
    if target.distribution in families.PERIODIC and parameter.kind == "continuous" and has_sound_scale:
        yield from _period(parameter, target)


def _arguments(target: Target, intact: Intact) -> Mistakes:
    known = families.arguments(target.distribution)
    for key in target.parameters:
        if key not in known:
            yield ("parameters", key), f"is not an argument of {target.distribution}", suggest(key, known)
    for key in families.shapes(target.distribution):
        if key not in target.parameters and intact(key):
            yield (), f"lacks '{key}'", f"scipy.stats.{target.distribution} takes {', '.join(known)}."


def _fit(parameter: Parameter, target: Target) -> Mistakes:
    """Whether the target suits the kind of parameter."""
    if parameter.kind == "constant":
        yield (), "does not apply to a constant", "Remove it."
    elif parameter.kind == "categorical" and target.distribution not in ("uniform", "weights", "empirical", "none"):
        yield ("distribution",), "does not apply to categories", "Use uniform, weights, empirical or none."
    elif families.is_discrete(target.distribution) and parameter.resolution != 1:
        yield ("distribution",), "takes whole numbers only", "Add `resolution: 1` to the parameter."
    elif target.weights is not None:
        bins = len(parameter.edges) - 1 if parameter.edges else len(parameter.categories or ()) or parameter.bins
        if bins is None or len(target.weights) != bins:
            cause = f"has {len(target.weights)} entries for {f'{bins} bins' if bins else 'an unstated number of bins'}"
            yield ("weights",), cause, "Give one weight per bin or category, and state `bins` or `edges` on a range."


def _period(parameter: Parameter, target: Target) -> Mistakes:
    """A periodic family that repeats many times over the range is all but uniform, whatever its shape."""
    low, high = parameter.bounds
    scale = target.parameters.get("scale")
    if scale is not None and scale <= 0:
        return  # SciPy refuses it
    turns = (high - low) / (math.tau * (scale or 1))
    repeats = f"('{target.distribution}') repeats every 2π × scale, which is {turns:.3g} times over the range"
    if parameter.circular:
        if scale and not any(math.isclose(turns, peaks, rel_tol=_TURN_TOLERANCE) for peaks in (1, 2)):
            yield ("distribution",), repeats, "Remove `scale`: one turn then fills the circle."
        return
    remedy = "Add `circular: true` if the range is a whole circle. Else set `scale` to one radian: 57.29578 in degrees."
    if turns > 1 + _TURN_TOLERANCE:
        yield ("distribution",), repeats, remedy
    elif scale is None and parameter.unit and not same_unit(parameter.unit, "rad"):
        yield ("distribution",), f"('{target.distribution}') is in radians, not '{parameter.unit}'", remedy


def _rounding(parameter: Parameter, target: Target) -> Mistakes:
    if not target.rounded or target.distribution == "empirical":
        return
    if parameter.resolution is None:
        yield ("rounded",), "needs a range with a `resolution`", "State the step that the values are rounded to."
    elif parameter.circular:
        yield ("rounded",), "does not apply to a circle, which has no ends", "Remove it."
    elif families.is_discrete(target.distribution):
        yield ("rounded",), "does not apply to a distribution of whole numbers", "Remove it."
