"""What the files' headers tell before the scan starts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project, Table
from evidence_gen.values.lookups import LookupTable
from evidence_gen.values.recipe import Recipe


def held_parameters(
    project: Project, parameter: str | None, files: Sequence[Source], providers: Mapping[str, LookupTable]
) -> tuple[str, ...]:
    """Reference data must hold its own parameter, and any `given`. Others that it holds keep its rows in the ODD.

    With None for its own, it is the discriminator's reference.
    """
    domain, table = Domain.of(project), project.references[parameter] if parameter else project.feature_reference
    assert table
    required = [parameter, project.references[parameter].given] if parameter else []
    held = list(domain.axes)
    for source in files:
        recipe = Recipe(project, table, source, domain.within(held), lookups=providers, features=not parameter)
        needed = [recipe.parameters[name] for name in required if name]
        own = recipe.columns_behind([*needed, *filter(None, [recipe.where, recipe.image_names])])
        optional = frozenset(recipe.wanted.names) - {node.value for node in own} - recipe.wanted.vectors
        with recipe.open_table(replace(recipe.wanted, optional=optional)) as reader:
            behind = {name: recipe.columns_behind([recipe.parameters[name]]) for name in held}
            held = [name for name in held if all(node.value in reader.found for node in behind[name])]
    return tuple(held)


def check_columns(
    project: Project,
    table: Table,
    files: Sequence[Source],
    parameters: Sequence[str],
    providers: Mapping[str, LookupTable],
    rules: Sequence[str],
) -> None:
    """Raises `DataError` if the first file lacks a column that an expression names, and points at the name."""
    has_expressions = (
        rules or project.derived or project.scenarios or table.where or any(each.when for each in project.exclusions)
    )
    if not (has_expressions and files and (parameters or table.where)) or files[0].in_memory:
        return
    source = files[0]
    whole = Domain.of(project)
    domain = whole.within(parameters) if len(parameters) < len(whole.axes) else whole
    recipe = Recipe(project, table, source, domain, (*table.id, *table.group), providers, rules)
    try:
        with recipe.open_table(recipe.wanted):
            return
    except DataError as error:
        raise DataError(*error.problems, *_absent_names(project, recipe)) from None


def _absent_names(project: Project, recipe: Recipe) -> list[Problem]:
    try:
        with recipe.open_table(replace(recipe.wanted, optional=frozenset(recipe.wanted.names))) as table:
            absent = {node.value: node for node in recipe.needed if node.value not in table.found}
            known = [*table.found, *project.odd, *project.derived]
    except DataError:
        return []
    return [
        Problem(
            f"'{name}' is used at character {node.start + 1} of an expression",
            node.pointer() + _hint(project, name, known),
        )
        for name, node in absent.items()
        if node.text != name
    ]


def _hint(project: Project, name: str, known: Sequence[str]) -> str:
    if any(name in (parameter.categories or ()) for parameter in project.odd.values()):
        return f"\n  Put a category in quotes: '{name}'."
    meant = nearest(name, (each for each in known if each != name))
    return f"\n  Did you mean '{meant}'?" if meant else ""
