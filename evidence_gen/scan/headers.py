"""What the files' headers tell before the scan starts."""

from collections.abc import Sequence
from dataclasses import replace

from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.job import ScanJob
from evidence_gen.values.recipe import Recipe


def held_parameters(jobs: Sequence[ScanJob], parameter: str | None) -> tuple[str, ...]:
    """The parameters that all files of some reference data hold. They serve to keep its rows within the ODD.

    The reference of a `parameter` must hold that one, and any `given`. None stands for the discriminator's reference.
    """
    project = jobs[0].project
    required = [parameter, project.references[parameter].given] if parameter else []
    held = tuple(project.odd)
    for job in jobs:
        recipe = replace(job, features=not parameter).recipe(Domain.of(project).within(held))
        needed = [recipe.parameters[name] for name in required if name]
        needed += [node for node in (recipe.where, *recipe.image_names) if node]
        own = recipe.columns_behind(needed)
        optional = frozenset(recipe.wanted.names) - {node.value for node in own} - recipe.wanted.vectors
        with recipe.open_table(replace(recipe.wanted, optional=optional)) as reader:
            behind = {name: recipe.columns_behind([recipe.parameters[name]]) for name in held}
            held = tuple(name for name in held if all(node.value in reader.found for node in behind[name]))
    return held


def check_columns(job: ScanJob) -> None:
    """Raises `DataError` if the file lacks a column that an expression names, and points at the name."""
    project, where = job.project, job.table.where
    has_conditions = project.scenarios or any(each.when for each in project.exclusions)
    has_expressions = job.rules or job.performance or project.derived or has_conditions
    if job.source.in_memory or not (where or (has_expressions and job.parameters)):
        return
    recipe = job.recipe(job.domain())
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
