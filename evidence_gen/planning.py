"""The public function `plan`. Like those of `api.py`, it imports the steps only when it runs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evidence_gen.api import Location, as_project
from evidence_gen.errors import Problem, ProjectError, suggest
from evidence_gen.progress import Progress

if TYPE_CHECKING:
    from evidence_gen.plan.points import Points
    from evidence_gen.project.model import Project
    from evidence_gen.scan.measurements import Measurements

_ALREADY_READ = (
    "A pattern under `files` already matches this file, so the next assessment would count the requests as data. "
    "Move it away until the data exists."
)


@dataclass(frozen=True)
class Plan:
    """A written plan. Its points are requests for simulation or collection, not data."""

    dataset: str
    path: Path
    rows: int
    lower_bound: int  # no fewer rows can close the gaps
    deficits: dict[str, int]  # the least that each parameter or combination needs alone, largest first
    entry: str | dict[str, Any] | None  # for the set's `files`; None where the set is imported counts
    notes: list[str]  # what the plan leaves open


def plan(
    project: Project | Location,
    dataset: str | None,
    out: Location,
    *,
    seed: int = 0,
    tables: Mapping[str, object] | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Plan:
    """Write the points at which added data makes a set representative and complete, as CSV.

    `dataset` may be None where the project has one set. Where no plan exists, `EvidenceError` says why.
    """
    project, file, progress = as_project(project, tables), Path(out), progress or Progress()
    name = _chosen(project, dataset)
    import numpy as np

    from evidence_gen.assess.aims import aims
    from evidence_gen.assess.checks import assess_measurements
    from evidence_gen.plan.caveats import caveats, overlap_caveats
    from evidence_gen.plan.columns import Columns, files_entry
    from evidence_gen.plan.design import design
    from evidence_gen.plan.points import points
    from evidence_gen.plan.shortfall import find_shortfall
    from evidence_gen.plan.ties import make_ties
    from evidence_gen.plan_file import check_replaceable, is_read, write_plan
    from evidence_gen.project.domain import Domain
    from evidence_gen.scan.project_scan import scan_project

    check_replaceable(file, project)
    domain, measurements = Domain.of(project), scan_project(project, progress, cache, scheduler)
    progress.stage("assess")
    assessment = assess_measurements(project, domain, measurements)
    result = assessment.datasets[name]
    shortfall = find_shortfall(domain, measurements.datasets[name], aims(domain, measurements, name), result)
    designed = design(shortfall, make_ties(domain))
    token = _token(measurements, name, seed, designed.rows)
    blocks = points(designed, shortfall.demands, np.random.default_rng(int(token, 16)))
    reported = _reported(blocks, progress.stage("plan", designed.rows))
    write_plan(file, project, Columns.of(project, name), reported, f"plan-{token}-")
    notes = caveats(domain, result, designed.rows)
    notes += overlap_caveats(project, measurements, assessment.independence, name)
    notes += [_ALREADY_READ] if designed.rows and is_read(file, project) else []
    entry = files_entry(project, name, _from_project(file, project)) if result.basis == "rows" else None
    return Plan(name, file, designed.rows, shortfall.lower_bound, shortfall.deficits, entry, notes)


def _chosen(project: Project, dataset: str | None) -> str:
    if dataset is None and len(project.datasets) > 1:
        choices = ", ".join(project.datasets)
        raise ProjectError(Problem("the project has several data sets", f"Name one with `--dataset`: {choices}."))
    if dataset is not None and dataset not in project.datasets:
        raise ProjectError(Problem(f"'{dataset}' is not a data set of the project", suggest(dataset, project.datasets)))
    return dataset or next(iter(project.datasets))


def _token(measurements: Measurements, dataset: str, seed: int, rows: int) -> str:
    """Names the ids and seeds the points. It differs for another set, and once any data has changed."""
    from evidence_gen.stored import fingerprint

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
