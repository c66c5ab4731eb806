"""What is read before the scan: the files' headers, and the values of functions over groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evidence_gen.common.merging import Merger
from evidence_gen.data.base import Block
from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Project
from evidence_gen.scan.engine import ScanEngine
from evidence_gen.scan.job import ScanContext, ScanJob, each_block, open_values
from evidence_gen.values.groups import GroupTable, across_files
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
    problems = []
    for name, node in absent.items():
        if node.text == name:
            continue
        remedy = node.pointer()
        if any(name in (parameter.categories or ()) for parameter in project.odd.values()):
            remedy += f"\n  Put a category in quotes: '{name}'."
        elif meant := nearest(name, (each for each in known if each != name)):
            remedy += f"\n  Did you mean '{meant}'?"
        problems.append(Problem(f"'{name}' is used at character {node.start + 1} of an expression", remedy))
    return problems


def with_group_values(jobs: list[ScanJob], engine: ScanEngine, others: Sequence[ScanJob] = ()) -> list[ScanJob]:
    """One table's jobs, each with its `groups`. Each reading settles one more level of calls within calls.

    `others` are the jobs of the project's other tables.
    """
    table, domain = jobs[0].table, jobs[0].domain()
    by_columns = {repr(job.source.columns): job for job in jobs}  # nothing else of a file bears on its calls
    levels = max(max(job.recipe(domain).over_groups.values(), default=0) for job in by_columns.values())
    own = {job.source.name for job in jobs} if levels and table.where and table.numbering == "own" else set()
    if shared := next((job.source.name for job in others if job.source.name in own and not job.source.in_memory), ""):
        cause = "holds several sets that each number their own groups, so a function over a group would mix them"
        remedy = "Add the column that tells the sets apart to `group`, and remove `numbering: own`."
        raise DataError(Problem(cause, remedy, shared))
    for _ in range(levels):
        tables = across_files(list(engine.visit(_read_groups, jobs)))
        jobs = [replace(job, groups=each) for job, each in zip(jobs, tables, strict=True)]
    return jobs


def _read_groups(job: ScanJob, context: ScanContext) -> GroupTable:
    def summarise(block: Block) -> GroupTable:
        return GroupTable.of_block(source.columns_of(block), source.recipe.over_groups)

    merger = Merger[GroupTable](GroupTable.merged, lambda groups: len(groups.marks))
    with open_values(job, context) as (table, source), np.errstate(all="ignore"):
        found = merger.merged(groups for _, groups in each_block(job, context, table, summarise))
        return replace(found or summarise(source.empty_block()), sha256=table.reading().sha256)
