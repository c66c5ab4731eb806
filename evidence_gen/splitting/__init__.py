"""`split`: `census` reads the source and says what to balance, and `dealing` deals. Here the file is written."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from evidence_gen.checks.kinds import assess_measurements
from evidence_gen.checks.representativeness.check import source_result
from evidence_gen.common import Progress
from evidence_gen.common.arrays import Flags, Positions
from evidence_gen.common.wording import listing
from evidence_gen.common.writing import locked, replace_whole, writing_to
from evidence_gen.data.places import would_find
from evidence_gen.errors import DataError, OutputError, Problem, ProjectError
from evidence_gen.odd.domain import Domain
from evidence_gen.project.expressions import without_model
from evidence_gen.project.model import Project
from evidence_gen.project_scan import open_engine, scan_project
from evidence_gen.scan.flights import Flights
from evidence_gen.splitting.census import judged_tables, scarce_places, take_census, unit_of_each, units_of
from evidence_gen.splitting.dealing import deal
from evidence_gen.stats.measures import cramers_v
from evidence_gen.values.assignment import SET_COLUMN, columns_of, read_assignment


@dataclass(frozen=True)
class Dealt:
    """What `split` reached."""

    path: Path
    added: int  # groups that had no line
    groups: dict[str, int]  # by set
    balance: dict[str, dict[str, float]]  # by set, then parameter: Cramér's V from the whole source
    gaps: list[str]  # that no split can close


def split_source(
    project: Project, seed: int, allow_absent: bool, cache: bool, scheduler: str | None, progress: Progress
) -> Dealt:
    if not (sets := project.split_sets):
        remedy = "Add `split: {shares: {training: 70%, validation: 15%, test: 15%}}` to the one to divide."
        raise ProjectError(Problem("no data set has `split`", remedy, str(project.path)))
    project, dataset = without_model(project), project.datasets[sets[0]]
    assert dataset.split
    file, shares = project.folder / Path(dataset.split.file).expanduser(), np.array(list(dataset.split.shares.values()))
    for entry in (each for each in dataset.files if would_find(each.path, project.folder, [file.resolve()])):
        raise OutputError(Problem(f"would be read as part of '{entry.path}'", "Choose another `file`.", str(file)))
    progress.stage("split")
    with open_engine(False, scheduler, lambda _: None) as engine:
        flights = take_census(project, engine)
    domain, unit = Domain.of(project).overridden(dataset.criteria), unit_of_each(flights)
    if unit.max() + 1 < len(sets):
        cause = f"{dataset.split.source} has fewer groups that may be parted than its {len(sets)} sets"
        raise DataError(Problem(cause, "Add data, or check `group` and `disjoint`."))
    with writing_to(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with locked(file):
            old, unlisted = np.full(len(unit), -1), np.ones(len(unit), bool)
            if file.exists():
                old, unlisted = _sets_so_far(project, flights, allow_absent)
            units = units_of(domain, flights, unit, len(sets))
            dealt = deal(units, shares / shares.sum(), _settled(flights, unit, old), abs(seed))
            members, new = np.where(old < 0, dealt[unit], old), np.flatnonzero(unlisted).tolist()
            if lines := [[*flights.names[at].split("\0"), sets[members[at]]] for at in new]:
                _append(file, columns_of(dataset.group), lines)
    balance: dict[str, dict[str, float]] = {name: {} for name in sets}
    for key, table in judged_tables(domain, flights):
        used = table[:, table.sum(axis=0) > 0]
        for name, own in zip(sets, np.eye(len(sets))[members].T @ used, strict=True):
            balance[name] |= {key: cramers_v(own, used.sum(axis=0) / used.sum())} if own.any() else {}
    gaps = [*_misfits(project, cache, scheduler, progress), *scarce_places(domain, flights, members, len(sets))]
    return Dealt(file, len(new), {name: int((members == at).sum()) for at, name in enumerate(sets)}, balance, gaps)


def _sets_so_far(project: Project, flights: Flights, allow_absent: bool) -> tuple[Positions, Flags]:
    """Each flight's set, or −1, and whether it needs a line. A file is known by its content, or else by its path."""
    old = (assignment := read_assignment(project)).members_of(flights.marks)
    names, unlisted = [", ".join(name.split("\0")[-len(assignment.names) :]) for name in flights.names], old < 0
    listed = zip(*(column.to_pylist() for column in assignment.names), strict=True)
    absent = {", ".join(map(str, cells)) for cells in compress(listed, ~np.isin(assignment.marks, flights.marks))}
    if assignment.paths:
        by_path = np.array([assignment.paths.get(name, -1) for name in names])
        old, unlisted, absent = np.where(unlisted, by_path, old), unlisted | (by_path < 0), absent - set(names)
    if absent and not allow_absent and (new := [names[at] for at in np.flatnonzero(old < 0)]):
        lost, found = (listing(sorted(each), 4) for each in (absent, new))
        cause = f"lists {lost}, which the data lacks. These may be the groups that now have no line: {found}"
        remedy = "If they were respelled, correct their lines. If removed or filtered out, add `--allow-absent`."
        raise DataError(Problem(cause, remedy, assignment.path))
    return old, unlisted


def _settled(flights: Flights, unit: Positions, old: Positions) -> Positions:
    """Each unit's set so far, or −1. A new flight joins the old ones that `disjoint` ties it to."""
    fixed = np.full(unit.max() + 1, -1)
    np.maximum.at(fixed, unit, old)
    divided = unit[(old >= 0) & (old != fixed[unit])]
    for at in np.flatnonzero((old < 0) & np.isin(unit, divided))[:1].tolist():
        cause = f"`disjoint` ties the new group {flights.names[at].replace(chr(0), ', ')} to groups of two sets"
        raise DataError(Problem(cause, "Leave it out with `where`, or delete the assignment and split afresh."))
    return fixed


def _append(file: Path, header: Sequence[str], lines: list[list[str]]) -> None:
    """The file's bytes stay as they are, and the new lines follow its order of columns and its separator."""
    start = io.StringIO()
    csv.writer(start, lineterminator="\n").writerow(header)
    old = file.read_bytes() if file.exists() else start.getvalue().encode()
    text, names = old.decode("utf-8-sig", "replace"), [name.casefold() for name in header]
    delimiter, end = max(",;\t", key=text.splitlines()[0].count), "\r\n" if "\r\n" in text else "\n"
    columns = [name.strip().casefold() for name in next(csv.reader(text.splitlines()[:1], delimiter=delimiter))]
    if file.suffix.lower() != ".csv" or "\ufffd" in text or not {names[0], SET_COLUMN} <= set(columns):
        remedy = "Keep it as a .csv file in UTF-8, with its header on the first line."
        raise OutputError(Problem("cannot take new lines", remedy, str(file)))
    added = io.StringIO()
    writer = csv.DictWriter(added, columns, extrasaction="ignore", delimiter=delimiter, lineterminator=end)
    lines.sort(key=lambda line: (len(line[0]), line))  # so that 9 comes before 10
    writer.writerows(dict(zip(names, line, strict=True)) for line in lines)
    content = old + (("" if text.endswith("\n") else end) + added.getvalue()).encode()
    replace_whole(file, lambda draft: draft.write_bytes(content))


def _misfits(project: Project, cache: bool, scheduler: str | None, progress: Progress) -> Iterator[str]:
    """Where the source as a whole is not met. This scan serves the next build, from the cache."""
    try:
        assessment = assess_measurements(project, scan_project(project, progress, cache, scheduler))
    except DataError as error:
        progress.tell(f"The sets could not be assessed. {error}")
        return
    if doubt := assessment.source_draws.doubt:  # which every parameter would repeat
        yield doubt.finding
        return
    for subject in (each for name in project.varying for each in assessment.domain.judged(name)):
        if (whole := source_result(assessment, subject.key)).status != "met":
            yield f"{subject.key}: {whole.finding}"
