"""Mistakes in the data sets and references, and in how they identify their rows."""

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
            key = "role" if dataset.role else "numbering"
            yield ("datasets", name, key), "cannot stand beside split", "Remove it."
    for at, table in tables_of(project):
        yield from under(at, _columns(table, project))
    for name, lookup in project.lookups.items():
        for key, column in lookup.columns.items():
            yield from _unit_alone(("lookups", name, "columns", key), column, f"{name}.{key}", project)
    yield from _high_dimensional(project)
    yield from _identity(project)
    yield from _file_groups(project)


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
            if name not in project.odd:
                if column.unit:
                    yield from _unit_alone(at, column, name, project)
                elif not (project.high_dimensional and name == project.high_dimensional.column):
                    yield from unknown(at, [name], project.odd, "a parameter of the ODD")
                continue
            if project.odd[name].kind == "categorical" and column.offset:
                yield (*at, "offset"), "does not apply to categories", "Remove it."
            try:
                if conversion(column.unit or "", project.odd[name].unit) != (1, 0) and project.odd[name].categories:
                    yield (*at, "unit"), "cannot be converted for categories", "List them in the column's unit."
            except ValueError as error:
                yield (*at, "unit"), f"cannot be converted: {error}", "Correct this unit or the parameter's."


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
    """Ids of different lengths could never match, and the sets would seem independent."""
    compared = {n: d for n, d in project.datasets.items() if project.role(n) in ROLES and d.numbering == "shared"}
    for key in ("id", "group"):
        lengths = {name: len(getattr(dataset, key)) for name, dataset in compared.items() if getattr(dataset, key)}
        first = next(iter(lengths), "")
        for name, length in lengths.items():
            if length != lengths[first]:
                cause = f"has {length} columns, but {lengths[first]} in '{first}'"
                remedy = "Identify rows the same way in every set, or set `numbering: own`."
                yield ("datasets", name, key), cause, remedy


def _file_groups(project: Project) -> Mistakes:
    """A file could never match a column's value, and the two tables would seem independent."""
    groups = {at: table.group for at, table in tables_of(project) if table.group and table.numbering == "shared"}
    per_file = [at[1] for at, group in groups.items() if FILE_GROUP in group]
    for at, group in groups.items():
        if per_file and FILE_GROUP not in group:
            cause = f"names columns, but the groups of '{per_file[0]}' are files, and the two could never match"
            yield (*at, "group"), cause, "Group both in the same way, or set `numbering: own`."
