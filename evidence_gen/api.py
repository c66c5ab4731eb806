"""The public functions, which the command line is a thin layer over. Each imports only the steps that it runs.

All raise `EvidenceError` where the job cannot be done, and then leave earlier outputs as they were.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from evidence_gen.common import OUT_FOLDER, PROJECT_FILE, Progress
from evidence_gen.errors import EvidenceError, Problem

if TYPE_CHECKING:
    from evidence_gen.planning.request import Plan
    from evidence_gen.project.changes import Change
    from evidence_gen.project.model import Project
    from evidence_gen.results.model import Results
    from evidence_gen.splitting import Dealt
    from evidence_gen.starter import Draft

Location = str | PathLike[str]
FORMATS = ("pdf", "html")


def load_project(path: Location = PROJECT_FILE, *, tables: Mapping[str, object] | None = None) -> Project:
    """Read a project file, or the one in a folder, and report every mistake in it at once.

    `tables` are pandas, Polars or Arrow tables by data set name. They take the place of those sets' `files`.
    """
    from evidence_gen.odd.feasibility import infeasible
    from evidence_gen.project.load import read_project

    project = read_project(_project_file(path), tables or {}, infeasible)
    if not project.requirement_tables:
        return project
    from evidence_gen.data.requirement_tables import with_requirement_tables

    return with_requirement_tables(project)


def as_path(location: Location) -> Path:
    """A path that need not exist, but that the system can follow."""
    try:
        Path(os.path.realpath(location)).stat()
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENAMETOOLONG, errno.EACCES):
            remedy = "Check the path, its links and its permissions."
            raise EvidenceError(Problem(f"cannot be reached: {error.strerror}", remedy, fspath(location))) from None
    return Path(location)


def _project_file(location: Location) -> Path:
    path = as_path(location)
    return as_path(path / PROJECT_FILE) if path.is_dir() else path


def as_project(project: Project | Location, tables: Mapping[str, object] | None = None) -> Project:
    if isinstance(project, str | PathLike):
        return load_project(project, tables=tables)
    return project.with_tables(tables or {})


def as_results(results: Results | Location) -> Results:
    return load_results(results) if isinstance(results, str | PathLike) else results


def load_results(path: Location) -> Results:
    """Read a `results.json`, or the one in a build folder."""
    from evidence_gen.results.model import read_results

    return read_results(as_path(path))


def assess(
    project: Project | Location = PROJECT_FILE,
    out: Location | None = None,
    *,
    tables: Mapping[str, object] | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Hold the data against the ODD. With `out`, also write `results.json` there, and remove a dossier it outdates."""
    project = as_project(project, tables)
    from evidence_gen import pipeline
    from evidence_gen.common import serialising
    from evidence_gen.results.folder import check_writable, publish
    from evidence_gen.results.model import RESULTS_FILE

    folder = None if out is None else as_path(out)
    progress = progress or Progress()
    if folder:
        check_writable(folder, [RESULTS_FILE], project)
    results = pipeline.run(project, folder, cache, scheduler, progress)
    if folder:
        publish(folder, {RESULTS_FILE: serialising.readable(results)}, tell=progress.tell)
    return results


def build(
    project: Project | Location = PROJECT_FILE,
    out: Location | None = None,
    *,
    formats: Iterable[str] = FORMATS,
    strict: bool = False,
    tables: Mapping[str, object] | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Assess, and write the dossier to `out`, by default the folder `dossier` beside the project file.

    With `strict`, `junit.xml` fails on all that is `outstanding` in the results, not only on gaps.
    """
    from evidence_gen.rendering import open_formats

    with open_formats(formats) as wanted:
        project = as_project(project, tables)
        from evidence_gen import pipeline
        from evidence_gen.rendering.outputs import Renderer
        from evidence_gen.results.folder import check_writable, publish

        folder = as_path(project.folder / OUT_FOLDER if out is None else out)
        progress = progress or Progress()
        renderer = Renderer(wanted, project)
        check_writable(folder, renderer.names, project)
        results = pipeline.run(project, folder, cache, scheduler, progress)
        progress.stage("render")
        publish(folder, renderer.render(results, strict=strict), tell=progress.tell)
        return results


def render(
    results: Results | Location,
    out: Location,
    *,
    formats: Iterable[str] = FORMATS,
    strict: bool = False,
    project: Project | Location | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Write the dossier from results, without the data. `project` supplies only the logo and template overrides."""
    from evidence_gen.rendering import open_formats

    with open_formats(formats) as wanted:
        from evidence_gen.rendering.outputs import Renderer
        from evidence_gen.results.folder import check_apart_from_data, check_writable, publish, read_unaltered
        from evidence_gen.results.model import parse_results

        source, content = read_unaltered(as_path(results)) if isinstance(results, str | PathLike) else (None, None)
        project = None if project is None else as_project(project)
        renderer = Renderer(wanted, project)
        check_writable(as_path(out), renderer.names, project, source)
        progress = progress or Progress()
        progress.stage("render")
        parsed = as_results(results) if content is None else parse_results(content, str(source))
        check_apart_from_data(as_path(out), renderer.names, parsed, source)
        return publish(as_path(out), renderer.render(parsed, content, strict), source, progress.tell)


def diff(old: Results | Location, new: Results | Location) -> list[Change]:
    """What changed between two builds, by topic. Empty if they hold the same results."""
    from evidence_gen.results.changes import compare

    return compare(as_results(old), as_results(new))


def verify(
    folder: Location, project: Project | Location | None = None, *, progress: Progress | None = None
) -> list[str]:
    """Each mismatch in a build, as a sentence. With a project, the data is scanned again, without the cache.

    Of a build by another version, `progress` is told where today's rules would give another status.
    """
    from evidence_gen.results.folder import verify_files
    from evidence_gen.results.verification import verify_results

    mismatches = verify_files(as_path(folder))
    afresh = None if project is None else assess(project, cache=False, progress=progress)
    return mismatches + verify_results(as_path(folder), afresh, (progress or Progress()).tell)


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
    project = as_project(project, tables)
    from evidence_gen.planning.request import plan_dataset

    return plan_dataset(project, dataset, as_path(out), seed, cache, scheduler, progress or Progress())


def split(
    project: Project | Location = PROJECT_FILE,
    *,
    seed: int = 0,
    allow_absent: bool = False,
    tables: Mapping[str, object] | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Dealt:
    """Deal the groups of the source that has `split` into its sets, and write its `file`. No line there ever moves."""
    from evidence_gen.splitting import split_source

    return split_source(as_project(project, tables), seed, allow_absent, cache, scheduler, progress or Progress())


def init(
    data: Location | Iterable[Location],
    out: Location = PROJECT_FILE,
    *,
    columns: Sequence[str] = (),
    header: Sequence[str] = (),
    csv: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Draft:
    """Write a project file to start from, for these files, folders and patterns. Never overwrites a file.

    `columns` chooses the parameters. `header` names the first columns of files that have no header. `csv` holds the
    settings of a data set's `csv:`, such as `missing`.
    """
    from evidence_gen.starter import write_draft

    arguments = [fspath(data)] if isinstance(data, str | PathLike) else [fspath(each) for each in data]
    for argument in arguments:
        as_path(argument)
    return write_draft(
        arguments, _project_file(out), _names(columns), _names(header), csv or {}, progress or Progress()
    )


def _names(names: Sequence[str]) -> list[str]:
    """One text is split at its commas. As in CSV, quotes keep a name whole."""
    from csv import reader

    listed = next(reader([" ".join(names.splitlines())], skipinitialspace=True)) if isinstance(names, str) else names
    return [name.strip() for name in listed]
