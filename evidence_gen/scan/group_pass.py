"""The reading of a table before its scan, where expressions use functions over groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evidence_gen.data.base import Block
from evidence_gen.errors import DataError, Problem
from evidence_gen.images.block import ImageError
from evidence_gen.scan.engine import ScanEngine
from evidence_gen.scan.job import ScanContext, ScanJob, open_values
from evidence_gen.values.groups import GroupTable, across_files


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


@np.errstate(all="ignore")
def _read_groups(job: ScanJob, context: ScanContext) -> GroupTable:
    @np.errstate(all="ignore")
    def summarise(block: Block) -> tuple[int, GroupTable]:
        return block.rows, GroupTable.of_block(source.columns_of(block), source.recipe.over_groups)

    with open_values(job, context) as (table, source):
        rows_before, tables, room = 0, [summarise(source.empty_block())[1]], 0
        try:
            for rows, found in table.map(summarise, context.run, context.advance):
                tables.append(found)
                rows_before, room = rows_before + rows, room - len(found.marks)
                if room < 0:  # waiting until they are as large as all before them keeps the time linear
                    tables = [GroupTable.merged(tables)]
                    room = len(tables[0].marks)
        except ImageError as error:
            raise error.located(job.source.name, rows_before) from None
        return replace(GroupTable.merged(tables), sha256=table.reading().sha256)
