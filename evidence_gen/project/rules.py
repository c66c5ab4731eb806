"""Rules that span several keys of the project file. Each yields the key at fault, the cause and a remedy."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from evidence_gen import limits
from evidence_gen.errors import suggest
from evidence_gen.project import families
from evidence_gen.project.case_rules import given_mistakes
from evidence_gen.project.cases import in_case, labels
from evidence_gen.project.categories import Categories, as_number
from evidence_gen.project.expressions import expression_mistakes, tables_of
from evidence_gen.project.fields import exact
from evidence_gen.project.grid import Grid
from evidence_gen.project.model import (
    FILE_GROUP,
    ROLES,
    Case,
    Dataset,
    Distribution,
    Exclusion,
    Parameter,
    Project,
    Table,
    Target,
)
from evidence_gen.project.requirement_rules import requirement_mistakes
from evidence_gen.project.units import conversion, same_unit
from evidence_gen.project.yaml_file import KeyPath

Mistakes = Iterator[tuple[KeyPath, str, str]]
Intact = Callable[..., bool]
"""Whether the key is free of mistakes that are already reported, so that none is reported twice over."""

_RANGE_KEYS = ("bins", "edges", "resolution", "circular", "cells", "peaks")
_TURN_TOLERANCE = 0.02  # for ends such as 3.14 or 3.2
_CASE_SHAPE = frozenset(("range", "bins", "edges", "categories"))
_SHAPE_KEYS = ("range", "categories", "value", *_RANGE_KEYS)


def mistakes(project: Project, intact: Intact) -> Mistakes:
    for key, example in (("odd", "h: {range: [0, 100]}"), ("datasets", "test: {files: [test.csv]}")):
        if not getattr(project, key) and intact(key):
            yield (key,), "is missing or empty", f"Add an entry such as `{example}`."
    if project.datasets and not project.within_odd and intact("datasets"):
        yield ("datasets",), "has only robustness sets, so nothing can be judged", "Add a training or test set."
    for name, parameter in project.odd.items():
        whole = all(intact("odd", name, key) for key in _SHAPE_KEYS)
        if whole:
            yield from _under(("odd", name), _shape(parameter, intact("odd", name)))
        if parameter.target:
            at = ("odd", name, "target")
            if parameter.given or parameter.target.cases:
                yield from _under(at, _conditional(name, project, intact) if whole else iter(()))
            else:
                yield from _under(at, _target(parameter, parameter.target, whole, partial(intact, *at)))
            yield from _under(at, _columns(parameter.target, project, intact))
    for index, exclusion in enumerate(project.exclusions):
        if intact("exclusions", index):
            yield from _under(("exclusions", index), _exclusion(exclusion, project, intact))
    for name, dataset in project.datasets.items():
        if name not in project.tables:
            yield from _under(("datasets", name), _dataset(dataset, intact("datasets", name)))
        yield from _under(("datasets", name), _columns(dataset, project, intact))
    if intact("requirements") and intact("datasets"):
        yield from requirement_mistakes(project)
    if intact("high_dimensional"):
        yield from _high_dimensional(project, intact)
    yield from _names(project)
    if intact("derived") and intact("lookups"):
        yield from expression_mistakes(project)
    yield from _identities(project)
    yield from _file_groups(project)
    yield from _density(project, intact)
    yield from _combinations(project, intact)
    yield from _dependent(project, intact)


def _under(at: KeyPath, found: Mistakes) -> Mistakes:
    return (((*at, *key), cause, remedy) for key, cause, remedy in found)


def _shape(parameter: Parameter, intact: bool) -> Mistakes:
    given = parameter.model_fields_set
    kinds = bool(given & {"range", "edges"}) + ("categories" in given) + ("value" in given)
    if kinds > 1 or (kinds == 0 and intact):
        yield (), "needs exactly one of range, categories and value", "For instance `range: [0, 100]`."
    elif parameter.kind != "continuous":
        for key in _RANGE_KEYS:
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


def _conditional(name: str, project: Project, intact: Intact) -> Mistakes:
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
        yield from _target(parameter, target, parameter.kind == "constant", partial(intact, *at))
    else:
        for key in (*Distribution.model_fields, "separate", *Table.model_fields):
            if key in target.model_fields_set:
                yield (key,), "needs a `distribution` beside it", "Add one, or move this key into the cases."
    if len(target.cases) < len(labels(project.odd[target.given])):
        yield from _case(parameter, Case())
    for typed, case in target.cases.items():
        yield from _under(("cases", typed), _case(parameter, case))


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
        yield from _target(parameter, own, True, lambda key: True)
    else:
        yield from (((), cause, remedy) for _, cause, remedy in _suitability(parameter, parameter.target, True))


def _target(parameter: Parameter, target: Target, whole: bool, intact: Intact) -> Mistakes:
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


def _unknown(key: KeyPath, name: str, project: Project, intact: Intact) -> Mistakes:
    if name not in project.odd and intact("odd", name):
        yield key, "is not a parameter of the ODD", suggest(name, project.odd)


def _exclusion(exclusion: Exclusion, project: Project, intact: Intact) -> Mistakes:
    if not (exclusion.names or exclusion.when):
        yield (), "has an entry with no condition", "Add `when`, `where: {name: [low, high]}` or `linear`."
    if bool(exclusion.linear) == (exclusion.at_least is None and exclusion.at_most is None):
        yield (), "needs `linear` together with `at_least` or `at_most`", "As in `linear: {h: 1}` and `at_least: 5`."
    if exclusion.at_least is not None and exclusion.at_most is not None and exclusion.at_least > exclusion.at_most:
        yield ("at_least",), "is above at_most, so nothing is excluded", "Write each side as an exclusion of its own."
    for name in exclusion.linear:
        yield from _unknown(("linear", name), name, project, intact)
        if name in project.odd and project.odd[name].kind == "categorical":
            yield ("linear", name), "is categorical, so it cannot be summed", "List its categories under `where`."
    for name, typed in exclusion.where.items():
        yield from _unknown(("where", name), name, project, intact)
        if name in project.odd and intact("odd", name):
            yield from _under(("where", name), _condition(project.odd[name], typed))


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


def _dataset(dataset: Dataset, intact: bool) -> Mistakes:
    sources = sum(map(bool, (dataset.files, dataset.counts, dataset.reported)))
    if sources > 1 or (sources == 0 and intact):
        yield (), "needs exactly one of files, counts and reported", "For instance `files: [data/test-*.csv]`."
    elif dataset.label and dataset.label.column in dataset.label.inputs:
        yield ("label", "inputs"), "names the label itself, so no labels could conflict", "Take it out."
    elif sources and not dataset.files:
        if dataset.role == "robustness":
            yield ("role",), "needs files of rows: imported results hold none outside the ODD", "Supply `files`."
        for key in ("columns", "where", "id", "group", "time", "label"):
            if getattr(dataset, key):
                yield (key,), "applies to files of rows only", "Remove it."


def _columns(table: Table, project: Project, intact: Intact) -> Mistakes:
    if table.group and table.independent:
        yield ("independent",), "cannot stand beside group", "Keep `group` if rows come in flights or runs."
    owners = [((), table.columns), *((("files", at), entry.columns) for at, entry in enumerate(table.files))]
    for owner, columns in owners:
        for name, column in columns.items():
            at = (*owner, "columns", name)
            if not (project.high_dimensional and name == project.high_dimensional.column):
                yield from _unknown(at, name, project, intact)
            if name not in project.odd or not intact("odd", name, "unit"):
                continue
            if project.odd[name].kind == "categorical" and column.offset:
                yield (*at, "offset"), "does not apply to categories", "Remove it."
            try:
                if conversion(column.unit or "", project.odd[name].unit) != (1, 0) and project.odd[name].categories:
                    yield (*at, "unit"), "cannot be converted for categories", "List them in the column's unit."
            except ValueError as error:
                yield (*at, "unit"), f"cannot be converted: {error}", "Correct this unit or the parameter's."


def _high_dimensional(project: Project, intact: Intact) -> Mistakes:
    if (settings := project.high_dimensional) is None:
        return
    tables: dict[KeyPath, Table] = {("datasets", name): project.datasets[name] for name in project.within_odd}
    if settings.reference:
        tables["high_dimensional", "reference"] = settings.reference
        yield from _under(("high_dimensional", "reference"), _columns(settings.reference, project, intact))
        if not settings.reference.files:
            yield ("high_dimensional", "reference"), "lacks 'files'", "For instance `files: fleet.parquet`."
    elif len(tables) < 2 and intact("datasets"):
        cause = "has nothing to compare the one data set with"
        yield ("high_dimensional",), cause, "Add `reference: {files: …}`, or a second data set."
    if settings.features in (*project.odd, *project.derived) and settings.column:
        yield ("high_dimensional", "features"), "names a single value", "Name a column of vectors, or write `image`."
    for at, table in tables.items():
        if not (settings.column or table.images) and (table.files or at[1] in project.tables) and intact(*at):
            yield at, "lacks 'images', which `features: image` needs", "Add `images: {column: NAME}`."


def _names(project: Project) -> Mistakes:
    for name in project.lookups:
        if not name.isidentifier():
            yield ("lookups", name), "has a name that no expression can spell", "Use letters, digits and underscores."
    for name in project.datasets:
        if "/" in name:
            yield ("datasets", name), "has a slash in its name", "Check ids use the slash; choose another name."


def _identities(project: Project) -> Mistakes:
    """Ids of different lengths could never match, and the sets would seem independent."""
    compared = {n: d for n, d in project.datasets.items() if project.role(n) in ROLES and d.numbering == "shared"}
    for key in ("id", "group"):
        lengths = {name: len(getattr(dataset, key)) for name, dataset in compared.items() if getattr(dataset, key)}
        first = next(iter(lengths), "")
        for name, length in lengths.items():
            if length != lengths[first]:
                cause = f"has {length} columns, but {lengths[first]} in '{first}'"
                yield (
                    ("datasets", name, key),
                    cause,
                    "Identify rows the same way in every set, or set `numbering: own`.",
                )


def _file_groups(project: Project) -> Mistakes:
    """A file could never match a column's value, and the two tables would seem independent."""
    groups = {at: table.group for at, table in tables_of(project) if table.group and table.numbering == "shared"}
    per_file = [at[1] for at, group in groups.items() if FILE_GROUP in group]
    for at, group in groups.items():
        if per_file and FILE_GROUP not in group:
            cause = f"names columns, but the groups of '{per_file[0]}' are files, and the two could never match"
            yield (*at, "group"), cause, "Group both in the same way, or set `numbering: own`."


def _combinations(project: Project, intact: Intact) -> Mistakes:
    at = ("criteria", "completeness", "combinations")
    for index, names in enumerate(project.criteria.completeness.combinations or ()):
        if len(set(names)) < max(len(names), 2):
            yield (*at, index), "needs two or more different parameters", "Write a list of lists: [[a, b], [a, c]]."
        for name in names:
            if name not in project.varying and intact("odd", name):
                yield (*at, index), f"names '{name}', which is no parameter that varies", suggest(name, project.varying)


def _density(project: Project, intact: Intact) -> Mistakes:
    pair = project.document.density or ()
    for name in pair:
        if name not in project.odd and intact("odd", name):
            yield ("document", "density"), f"names the unknown parameter '{name}'", suggest(name, project.odd)
    if len(set(pair)) == 1 or any(name in project.odd and project.odd[name].kind == "constant" for name in pair):
        yield ("document", "density"), "needs two different parameters that vary", "Name two ranges or categories."


def _dependent(project: Project, intact: Intact) -> Mistakes:
    for index, entry in enumerate(project.dependent):
        at = ("dependent", index, "between")
        for name in entry.between:
            if name not in project.odd and intact("odd", name):
                yield at, f"names the unknown parameter '{name}'", suggest(name, project.odd)
        if len(set(entry.between)) < len(entry.between):
            yield at, "names a parameter twice", "List two or more different ones."
