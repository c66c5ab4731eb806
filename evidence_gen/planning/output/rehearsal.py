"""The real checks on the set with a plan's file added, as if its rows were data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evidence_gen.checks.kinds import assess_measurements, run_checks
from evidence_gen.checks.outcomes import Check
from evidence_gen.common import Progress
from evidence_gen.errors import DataError
from evidence_gen.project.model import FileEntry, Project
from evidence_gen.project_scan import scan_project

_PLANNED_FOR = ("representativeness", "completeness", "scenario", "sampling", "dependence")
_MOST_NOTES = 5
_NOT_IN_A_PLAN = {"label": None, "time": "", "checksums": None}  # only real data can supply these


def rehearse(
    project: Project,
    dataset: str,
    entry: str | dict[str, Any],
    before: Sequence[Check],
    cache: bool,
    scheduler: str | None,
    progress: Progress,
) -> list[str]:
    """Notes on the checks that the plan is for and does not close, and on any other that it would break."""
    table = project.datasets[dataset]
    added = FileEntry.model_validate({"path": entry} if isinstance(entry, str) else entry)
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
    were_met = {check.id for check in before if check.status == "met"}
    left = [
        check
        for check in after
        if check.status != "met" and (check.id in were_met or (check.dataset == dataset and check.kind in _PLANNED_FOR))
    ]
    notes = [f"With data at these points, {check.id} would be {check.status}. {check.finding}" for check in left]
    more = [f"So would {len(notes) - _MOST_NOTES} more checks."] if len(notes) > _MOST_NOTES else []
    return notes[:_MOST_NOTES] + more
