"""Mistakes in the data sets and references, and in how they identify their rows."""

from itertools import pairwise

from evidence_gen.expressions.tree import ExpressionError, walk
from evidence_gen.project.expressions import all_trees, tables_of
from evidence_gen.project.model import FILE_GROUP, ROLES, Column, Dataset, Project, Table
from evidence_gen.project.rules.odd import under, unknown
from evidence_gen.project.times import FORMS, time_form
from evidence_gen.project.units import conversion
from evidence_gen.project.yaml_file import KeyPath, Mistakes


def table_mistakes(project: Project) -> Mistakes:
    if project.datasets and not project.within_odd:
        yield ("datasets",), "has only robustness sets, so nothing can be judged", "Add a training or test set."
    for name, dataset in project.datasets.items():
        if "/" in name:
            yield ("datasets", name), "has a slash in its name", "Check ids use the slash; choose another name."
        if name not in project.tables:
            yield from under(("datasets", name), _dataset(dataset))
        if dataset.split and not dataset.group:
            remedy = "Name the column of the flight or run. If each row is a separate draw, name that of its id."
            yield ("datasets", name), "lacks 'group', which `split` deals by", remedy
        if dataset.split and (dataset.role or dataset.numbering == "own"):
            yield ("datasets", name, "role" if dataset.role else "numbering"), "cannot stand beside split", "Remove it."
    for at, table in tables_of(project):
        yield from under(at, _columns(table, project))
    for name, lookup in project.lookups.items():
        for key, column in lookup.columns.items():
            yield from _unit_alone(("lookups", name, "columns", key), column, f"{name}.{key}", project)
    yield from _high_dimensional(project)
    yield from _identity(project)


def _dataset(dataset: Dataset) -> Mistakes:
    sources = sum(map(bool, (dataset.files, dataset.counts, dataset.reported)))
    if sources != 1:
        yield (), "needs exactly one of files, counts and reported", "For instance `files: [data/test-*.csv]`."
    elif dataset.label and dataset.label.column in dataset.label.inputs:
        yield ("label", "inputs"), "names the label itself, so no labels could conflict", "Take it out."
    elif not dataset.files:
        if dataset.role == "robustness":
            yield ("role",), "needs files of rows: imported results hold none outside the ODD", "Supply `files`."
        for key in ("columns", "where", "id", "group", "time", "label"):
            if getattr(dataset, key):
                yield (key,), "applies to files of rows only", "Remove it."


def _columns(table: Table, project: Project) -> Mistakes:
    if table.group and table.independent:
        yield ("independent",), "cannot stand beside group", "Keep `group` if rows come in flights or runs."
    owners = [((), table.columns), *((("files", at), entry.columns) for at, entry in enumerate(table.files))]
    for owner, columns in owners:
        for name, column in columns.items():
            at = (*owner, "columns", name)
            if name in project.odd:
                try:
                    is_changed = conversion(column.unit or "", project.odd[name].unit) != (1, 0) or column.offset
                    if is_changed and project.odd[name].categories:
                        yield at, "cannot be converted or offset for categories", "List them as the column has them."
                except ValueError as error:
                    yield (*at, "unit"), f"cannot be converted: {error}", "Correct this unit or the parameter's."
            elif column.unit:
                yield from _unit_alone(at, column, name, project)
            elif not (project.high_dimensional and name == project.high_dimensional.column):
                yield from unknown(at, [name], project.odd, "a parameter of the ODD")


def _unit_alone(at: KeyPath, column: Column, name: str, project: Project) -> Mistakes:
    """A column that only expressions use can be given a unit, or a form of time."""
    if column.name or column.offset or not column.unit:
        yield at, "is no parameter of the ODD, so it takes only `unit`", "Check the name, or write `{unit: ft}`."
    try:
        used = [node for node in walk(all_trees(project)) if node.op in ("column", "provided")]
        known = dict.fromkeys([*project.odd, *(node.value for node in used)])
        yield from unknown(at, [name], known, "a parameter of the ODD, or a column that an expression uses")
        if any(node.value == name and node.kind == "time" for node in used):
            time_form(column.unit or "")
    except ExpressionError:
        pass  # it is reported with its expression
    except ValueError as error:
        yield (*at, "unit"), f"is no form of time: {error}", f"Forms are {FORMS}."


def _high_dimensional(project: Project) -> Mistakes:
    if (settings := project.high_dimensional) is None:
        return
    tables: dict[KeyPath, Table] = {("datasets", name): project.datasets[name] for name in project.within_odd}
    if settings.reference:
        tables["high_dimensional", "reference"] = settings.reference
        if not settings.reference.files:
            yield ("high_dimensional", "reference"), "lacks 'files'", "For instance `files: fleet.parquet`."
    elif len(tables) < 2:
        cause = "has nothing to compare the one data set with"
        yield ("high_dimensional",), cause, "Add `reference: {files: …}`, or a second data set."
    if settings.features in (*project.odd, *project.derived) and settings.column:
        yield ("high_dimensional", "features"), "names a single value", "Name a column of vectors, or write `image`."
    for at, table in tables.items():
        if not (settings.column or table.images) and (table.files or at[1] in project.tables):
            yield at, "lacks 'images', which `features: image` needs", "Add `images: {column: NAME}`."


def _identity(project: Project) -> Mistakes:
    """Ids of different lengths could never match, nor could a file and a column. The tables would seem independent."""
    shared = {at: table for at, table in tables_of(project) if table.numbering == "shared"}
    sets = {at: table for at, table in shared.items() if at[0] == "datasets" and project.role(str(at[1])) in ROLES}
    yield from _alike("id", {at: len(table.id) for at, table in sets.items() if table.id})
    yield from _alike("group", {at: len(table.group) for at, table in sets.items() if table.group})
    yield from _alike("group", {at: FILE_GROUP in table.group for at, table in shared.items() if table.group})


def _alike(key: str, forms: dict[KeyPath, object]) -> Mistakes:
    for (before, one), (at, other) in pairwise(forms.items()):
        if one != other:
            remedy = "Use as many columns in each, or `{per: file}` in each, or set `numbering: own`."
            yield (*at, key), f"could never match the {key} of '{before[1]}'", remedy
