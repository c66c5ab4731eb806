"""From a request for a plan to its file."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.kinds import assess_measurements, run_checks
from evidence_gen.common import Progress
from evidence_gen.common.serialising import fingerprint
from evidence_gen.common.wording import listing
from evidence_gen.data.base import Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.sources import sources as files_of
from evidence_gen.errors import DataError, Problem, ProjectError
from evidence_gen.expressions.tree import OVER_GROUP, names_in
from evidence_gen.planning.design import design
from evidence_gen.planning.file import PlanHeader, check_replaceable, files_entry, is_read, write_plan
from evidence_gen.planning.shortfall import find_shortfall
from evidence_gen.planning.sources import HeldRange, SourceColumn, Sources, Variable
from evidence_gen.planning.summary import CollectionRequest, caveats, collection_request
from evidence_gen.project.expressions import without_model
from evidence_gen.project.model import Project
from evidence_gen.project.model.tables import FileEntry
from evidence_gen.project_scan import scan_project

_PLANNED_FOR = ("representativeness", "completeness", "scenario", "sampling", "dependence")
_NOT_MENDED = ("outside", "missing", "independence")  # by added points, which users may not expect
_MOST_NOTES = 5
_NOT_IN_A_PLAN = {"label": None, "time": "", "checksums": None}  # only real data can supply these
_ALREADY_READ = (
    "A pattern under `files` already matches this file, so the next assessment would read the requests and stay "
    "inconclusive. Move it away until the data exists."
)


@dataclass(frozen=True)
class Plan:
    """A written plan. Its points are requests for simulation or collection, not data."""

    dataset: str
    path: Path
    rows: int
    lower_bound: int  # no fewer rows can close the gaps
    deficits: dict[str, int]  # the least that each subject, combination or scenario needs alone, largest first
    entry: str | dict[str, Any] | None  # for the set's `files`; None where the set is imported counts
    notes: list[str]  # what the plan leaves open
    label: str  # the column that marks the rows as requests, and that data must not have
    group: tuple[str, ...]  # the columns that make each point its own group, and that data must keep
    collection: CollectionRequest | None  # where the rows come in groups, how many of those to collect instead


def plan_dataset(
    project: Project, dataset: str | None, file: Path, seed: int, cache: bool, scheduler: str | None, progress: Progress
) -> Plan:
    # Points are added to a split source as a whole, and dealt afterwards.
    whole = {project.source_of(key): each.model_copy(update={"split": None}) for key, each in project.datasets.items()}
    project = without_model(project).model_copy(update={"datasets": whole})
    name = dataset or (next(iter(whole)) if len(whole) == 1 else "")
    if name not in whole:
        cause = f"'{name}' is not a data set of the project" if name else "the project has several data sets"
        raise ProjectError(Problem(cause, f"Name one with `--dataset`: {', '.join(whole)}."))
    check_replaceable(file, project)
    measurements = scan_project(project, progress, cache, scheduler)
    progress.stage("assess")
    assessment = assess_measurements(project, measurements)
    result, shortfall = assessment.datasets[name], find_shortfall(assessment, name)
    if calls := [call for tree in shortfall.sources.trees for call in names_in(tree, *OVER_GROUP)]:
        cause = f"a plan lists single points, so it cannot meet a condition on {calls[0]}, which needs whole groups"
        raise ProjectError(Problem(cause, "Run `assess`, which says how many groups to add."))
    collection = collection_request(shortfall, result, assessment.draws[name])
    sources = replace(shortfall.sources, held=dict(_held_ranges(assessment, name, shortfall.sources)))
    hashes = {key: [file.sha256 for file in each.files] for key, each in measurements.datasets.items()}
    designed = design(replace(shortfall, sources=sources), assessment, name, int(fingerprint(hashes, name)[:12], 16))
    token = fingerprint(hashes, name, seed, designed.rows)[:12]  # so that no two plans share an id or a point
    header = PlanHeader.of(project, name, sources, token)
    blocks = designed.points(np.random.default_rng(int(token, 16)))
    write_plan(file, project, header, blocks, progress.stage("plan", designed.rows))
    entry = files_entry(project, name, header, _from_project(file, project)) if result.basis == "rows" else None
    notes = [*designed.notes, *caveats(result)]
    if designed.rows:
        notes += _source_caveats(project, sources)
        if is_read(file, project):
            notes.append(_ALREADY_READ)
        elif entry and name not in project.tables:
            added = FileEntry.model_validate({"path": entry} if isinstance(entry, str) else entry)
            if added.csv.header:  # the entry is for the data, which will not have the label
                added = added.model_copy(update={"csv": added.csv.model_copy(update={"header": header.names})})
            notes += _rehearse(assessment, name, added, cache, scheduler, progress)
    least, group = shortfall.lower_bound, tuple(header.identifiers) if project.datasets[name].group else ()
    return Plan(name, file, designed.rows, least, shortfall.deficits, entry, notes, header.label, group, collection)


def _held_ranges(assessment: Assessment, dataset: str, sources: Sources) -> Iterator[tuple[Variable, HeldRange]]:
    """Read from the project's sets: for the source columns, and for the parameters that may hold only whole numbers."""
    project, results = assessment.project, assessment.datasets[dataset].parameters
    names: dict[Variable, str] = {}
    for each in sources.free:
        if isinstance(each, SourceColumn):
            if each.kind == "number":
                names[each] = each.name
        elif (column := project.datasets[dataset].columns.get(each)) is None or not (column.unit or column.offset):
            axis, highest = sources.domain.axes[each], results[each].maximum
            if axis.ordered and not axis.grid and highest is not None and float(highest).is_integer():
                names[each] = (column and column.name) or each
    if not names:
        return
    wanted = Wanted(tuple(dict.fromkeys(names.values())), optional=frozenset(names.values()))
    blocks: dict[str, list[tuple[float, float, bool]]] = {}
    for name in project.within_odd:
        for file in files_of(project.datasets[name], project.folder, project.tables.get(name)):
            with suppress(DataError), file.open_table(wanted) as table:  # another set may hold text under that name
                for column_name, numbers in chain.from_iterable(each.numbers.items() for each in blocks_of(table)):
                    if len(values := numbers[np.isfinite(numbers)]):
                        blocks.setdefault(column_name, []).append((values.min(), values.max(), not (values % 1).any()))
    for variable, name in names.items():
        if name in blocks:
            lows, highs, wholes = zip(*blocks[name], strict=True)
            yield variable, HeldRange(min(lows), max(highs), all(wholes))


def _from_project(file: Path, project: Project) -> str:
    """The path as the project file would name it."""
    try:
        path = Path(os.path.relpath(file.parent.resolve() / file.name, project.folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.absolute().as_posix()
    return f"./{path}" if path.startswith("~") else path


def _source_caveats(project: Project, sources: Sources) -> Iterator[str]:
    """What a point asks for where the ODD's parameters alone do not say."""
    behind = (each for tree in sources.computed.values() for each in sources.behind(tree))
    if columns := dict.fromkeys(each.name for each in behind if isinstance(each, SourceColumn) and not each.recorded):
        yield f"Each point holds one example of {listing(columns)}. Any value that gives the same parameters will do."
    if asked := [name for name in sources.parameters if name in project.derived and name not in sources.computed]:
        yield f"The plan cannot work out {listing(asked)}. Nothing has checked that a point's other values can give it."
    if provided := [name for tree in sources.trees for name in names_in(tree, "provided")]:
        yield f"The points were not held against the conditions on {listing(dict.fromkeys(provided))}."


def _rehearse(
    assessment: Assessment, dataset: str, added: FileEntry, cache: bool, scheduler: str | None, progress: Progress
) -> list[str]:
    """Run the real checks as if the file were data, and name those that it leaves open or would break."""
    project, table = assessment.project, assessment.project.datasets[dataset]
    extended = table.model_copy(update={"files": (*table.files, added)} | _NOT_IN_A_PLAN)
    project = project.model_copy(update={"datasets": project.datasets | {dataset: extended}, "requirements": ()})
    try:
        measurements = scan_project(project, progress, cache, scheduler)
    except DataError as error:
        return [f"The checks could not be rehearsed on the plan's file, as {error.problems[0].cause}."]
    measured = measurements.datasets[dataset]
    as_data = replace(measured, files=tuple(replace(file, planned=False) for file in measured.files))
    after = run_checks(
        assess_measurements(project, replace(measurements, datasets=measurements.datasets | {dataset: as_data}))
    )
    before = run_checks(assessment)
    named = {each.id for each in before if each.status == "met"}
    named |= {each.id for each in before if each.dataset in (dataset, None) and each.kind in _PLANNED_FOR + _NOT_MENDED}
    left = [check for check in after if check.status != "met" and check.id in named]
    left.sort(key=lambda check: check.status != "not-met")
    notes = [f"With data at these points, {check.id} would be {check.status}. {check.finding}" for check in left]
    more = [f"So would {len(notes) - _MOST_NOTES} more checks."] if len(notes) > _MOST_NOTES else []
    return notes[:_MOST_NOTES] + more
