"""From a request for a plan to its file."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evidence_gen.checks.kinds import assess_measurements, run_checks
from evidence_gen.common import Progress
from evidence_gen.common.serialising import fingerprint
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.planning.allowed.reach import OutOfReachError
from evidence_gen.planning.caveats import caveats, overlap_caveats, source_caveats
from evidence_gen.planning.effort import Effort
from evidence_gen.planning.needs.collection import CollectionRequest, collection_request
from evidence_gen.planning.needs.shortfall import NoPlanError, Shortfall, find_shortfall
from evidence_gen.planning.output.file import PlanHeader, check_replaceable, files_entry, is_read, write_plan
from evidence_gen.planning.output.points import points
from evidence_gen.planning.output.rehearsal import rehearse
from evidence_gen.planning.sizing.design import Design, design
from evidence_gen.planning.sources import Points
from evidence_gen.project.model import Project
from evidence_gen.project_scan import scan_project
from evidence_gen.scan.measurements import Measurements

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
    collection: CollectionRequest | None  # where the rows come in groups, how many of those to collect instead


def plan_dataset(
    project: Project, dataset: str | None, file: Path, seed: int, cache: bool, scheduler: str | None, progress: Progress
) -> Plan:
    name = _chosen(project, dataset)
    check_replaceable(file, project)
    measurements = scan_project(project, progress, cache, scheduler)
    progress.stage("assess")
    assessment = assess_measurements(project, measurements)
    result, shortfall = assessment.datasets[name], find_shortfall(assessment, name)
    collection = collection_request(shortfall, result, assessment.draws[name])
    designed = _designed(shortfall, collection)
    token, header = _token(measurements, name, seed, designed.rows), PlanHeader.of(project, name, shortfall.sources)
    blocks = points(designed, np.random.default_rng(int(token, 16)))
    write_plan(file, project, header, _reported(blocks, progress.stage("plan", designed.rows)), token)
    entry = files_entry(project, name, header, _from_project(file, project)) if result.basis == "rows" else None
    notes = designed.notes + caveats(shortfall, result, designed.rows)
    notes += overlap_caveats(project, measurements, assessment.independence, name)
    if designed.rows:
        notes += source_caveats(project, shortfall.sources)
        if is_read(file, project):
            notes.append(_ALREADY_READ)
        elif entry and name not in project.tables:
            notes += rehearse(project, name, entry, run_checks(assessment), cache, scheduler, progress)
    return Plan(
        name, file, designed.rows, shortfall.lower_bound, shortfall.deficits, entry, notes, header.label, collection
    )


def _designed(shortfall: Shortfall, collection: CollectionRequest | None) -> Design:
    """Where no single points would do, the request for whole groups may still."""
    try:
        return design(shortfall, Effort())
    except NoPlanError as error:
        if collection is None or isinstance(error, OutOfReachError):
            raise
        headline, *regions = collection.lines()
        *others, last = error.problems
        remedy = "\n  ".join([last.remedy, f"With each parameter taken alone: {headline}", *regions])
        raise NoPlanError(*others, Problem(last.cause, remedy)) from None


def _chosen(project: Project, dataset: str | None) -> str:
    if dataset is None and len(project.datasets) > 1:
        choices = ", ".join(project.datasets)
        raise ProjectError(Problem("the project has several data sets", f"Name one with `--dataset`: {choices}."))
    if dataset is not None and dataset not in project.datasets:
        raise ProjectError(Problem(f"'{dataset}' is not a data set of the project", suggest(dataset, project.datasets)))
    return dataset or next(iter(project.datasets))


def _token(measurements: Measurements, dataset: str, seed: int, rows: int) -> str:
    """Names the ids and seeds the points. It differs for another set, and once any data has changed."""
    hashes = {name: [file.sha256 for file in each.files] for name, each in measurements.datasets.items()}
    return fingerprint(hashes, dataset, seed, rows)[:12]


def _reported(blocks: Iterable[Points], advance: Callable[[int], None]) -> Iterator[Points]:
    for block in blocks:
        yield block
        advance(len(next(iter(block.values()))))


def _from_project(file: Path, project: Project) -> str:
    """The path as the project file would name it."""
    try:
        path = Path(os.path.relpath(file.parent.resolve() / file.name, project.folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.absolute().as_posix()
    return f"./{path}" if path.startswith("~") else path
