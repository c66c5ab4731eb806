"""What changed between two builds, in plain words."""

import os
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from evidence_gen.checks.base import CheckScope
from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.checks.representativeness.check import RepresentativenessCheck
from evidence_gen.checks.shared.bindings import Bindings
from evidence_gen.common import serialising
from evidence_gen.common.wording import count, hash_change, listing, measure, percent
from evidence_gen.errors import Problem, ProjectError
from evidence_gen.odd.domain import Domain
from evidence_gen.project.cases import cases_of
from evidence_gen.project.changes import TOPICS, Change, key_changes, shown
from evidence_gen.project.effects import Edit, edits
from evidence_gen.project.expressions import lookups_of
from evidence_gen.project.model import FILE_GROUP, Document, Project
from evidence_gen.results.folder import read_unaltered, sha256
from evidence_gen.results.model import Changes, DatasetResult, Earlier, IssueRecord, Results, parse_results
from evidence_gen.results.record_changes import record_changes
from evidence_gen.review.freezes import file_changes, snapshot
from evidence_gen.scan.measurements import Measured
from evidence_gen.scan.rosters import LEARNT_FROM, Roster, shared_group
from evidence_gen.stats.measures import KL_LIMITS, V_LIMITS
from evidence_gen.trace.catalogue import DEFAULT
from evidence_gen.trace.evidence import criteria_fingerprint
from evidence_gen.trace.matrix import WORST_FIRST
from evidence_gen.trace.wiring import MatrixStatus


def compare(old: Results, new: Results) -> list[Change]:
    """Ordered by topic. Empty only if the two hold the same results."""
    changes = [*project_changes(old, new), *data_changes(old, new), *_statuses(old, new), *record_changes(old, new)]
    odd = new.project.odd
    owners = {condition.key(name): name for name in odd for condition in cases_of(name, odd)}
    for name in (name for name in new.datasets if name in old.datasets):
        changes += _measures(name, old.datasets[name], new.datasets[name], owners)
    if moved := _arrows(_shared(old), _shared(new)):
        changes.append(Change("measures", f"Independence: {moved}."))
    if moved := _arrows(old.versions, new.versions):
        changes.append(Change("document", f"Versions: {moved}."))
        if old.catalogues != new.catalogues and _own_catalogues(old) == _own_catalogues(new):
            changes.append(Change("document", "The tool's own catalogue of objectives differs between these versions."))
    if not changes and serialising.compact(old) != serialising.compact(new):
        changes.append(Change("document", "The results differ only in order or in detail that no verdict rests on."))
    return sorted(changes, key=lambda change: list(TOPICS).index(change.topic))


def project_changes(old: Results, new: Results) -> list[Change]:
    """In the project file, its catalogues and the files that define it."""
    changes = list(key_changes(old.project, new.project))
    before, after = _own_catalogues(old), _own_catalogues(new)
    if before != after:
        items = dict.fromkeys(edit.path[2] for edit in edits(before, after) if edit.path[1:2] == ("mapping",))
        where = f", in what answers {listing(items, 12)}" if items else ""
        changes.append(Change("document", f"The catalogue of objectives changed{where}.", loosens=True))
    failed = (check.dataset or "" for check in old.checks if check.kind == "integrity" and check.status != "met")
    refuting = {old.project.datasets[name].checksums for name in failed}
    changes += file_changes(snapshot(old.project, old.measurements), snapshot(new.project, new.measurements), refuting)
    return list(dict.fromkeys(changes))


def _own_catalogues(results: Results) -> list[dict[str, Any]]:
    """The built-in one comes with the tool, so a change to it is none of the applicant's."""
    named = zip(results.project.catalogue or (DEFAULT,), results.catalogues, strict=False)
    return [catalogue.model_dump() for name, catalogue in named if name != DEFAULT]


def data_changes(old: Results, new: Results) -> Iterator[Change]:
    """In the files of the data sets, of the reference data and of the predictions that both builds have."""
    then, now = old.measurements, new.measurements
    for before, after in ((then.datasets, now.datasets), (then.reference_tables, now.reference_tables)):
        for name in (name for name in after if name in before):
            yield from _files(name, before[name], after[name])
    for name in lookups_of(new.project, *new.project.performance):
        if name in then.lookups:
            yield from _files(f"Predictions of {name}", Measured((then.lookups[name],)), Measured((now.lookups[name],)))


def _files(name: str, old: Measured, new: Measured) -> Iterator[Change]:
    before, after = ({file.path: file for file in each.files} for each in (old, new))
    if old.dealt != new.dealt:
        yield Change("files", f"{name}: the groups that are assigned to it have changed.")
    gone: dict[str, list[str]] = {}  # by hash, which empty files share
    for path, file in before.items():
        if path not in after:
            gone.setdefault(file.content, []).append(path)
    for path, file in after.items():
        if path not in before and gone.get(file.content):
            yield Change("files", f"{name}: {gone[file.content].pop(0)} was renamed to {path}.")
        elif path not in before:
            yield Change("files", f"{name}: {path} was added ({count(file.rows, 'row')}).")
        elif (earlier := before[path]).sha256 == file.sha256 and earlier.images_sha256 != file.images_sha256:
            yield Change("files", f"{name}: the images of {path} changed ({earlier.images:,} → {file.images:,}).")
        elif earlier.sha256 != file.sha256:
            rows = f"{earlier.rows:,} → {count(file.rows, 'row')}, {hash_change(earlier.sha256, file.sha256)}"
            yield Change("files", f"{name}: {path} has changed ({rows}).")
    for path in chain.from_iterable(gone.values()):
        yield Change("files", f"{name}: {path} was removed ({count(before[path].rows, 'row')}).")


def _arrows(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    return "; ".join(f"{edit.key} {edit.before or 'none'} → {edit.after or 'none'}" for edit in edits(old, new))


def _shared(results: Results) -> dict[str, str]:
    found = results.independence
    return {"shared rows": shown(found.shared_rows), "shared groups": shown(found.shared_groups)}


def parameter_figures(result: ParameterResult) -> dict[str, str]:
    judged = result.judged
    return {
        "rows counted": shown(result.counted),
        "missing": shown(result.missing),
        "bin coverage": "none" if result.bin_coverage is None else percent(result.bin_coverage),
        "KL": "none" if judged.kl is None else f"{measure(judged.kl, KL_LIMITS)} ({judged.kl_rating})",
        "V": "none" if judged.cramers_v is None else f"{measure(judged.cramers_v, V_LIMITS)} ({judged.v_rating})",
    }


def dataset_figures(result: DatasetResult) -> dict[str, str]:
    cells, draws = result.completeness, result.sampling.draws
    return {
        "rows": shown(result.rows),
        "rows filtered out": shown(result.filtered),
        "rows outside the ODD": shown(result.outside),
        "independent draws": shown(draws and int(draws)),
        "cells covered": f"{shown(cells.covered)} of {shown(cells.required)}",
        **{f"the model's {name}": each.text(each.estimate) for name, each in result.performance.items()},
    }


def _measures(name: str, old: DatasetResult, new: DatasetResult, owners: Mapping[str, str]) -> Iterator[Change]:
    """`owners` gives each case's parameter."""
    if moved := _arrows(dataset_figures(old), dataset_figures(new)):
        yield Change("measures", f"{name}: {moved}.")
    for parameter in (parameter for parameter in new.parameters if parameter in old.parameters):
        before, after = old.parameters[parameter], new.parameters[parameter]
        moved = _arrows(parameter_figures(before), parameter_figures(after))
        if moved or before.counts != after.counts:
            text = f"{name}, {parameter}: {moved or 'the counts per bin changed slightly'}."
            check = RepresentativenessCheck().check_id(CheckScope(name, owners.get(parameter, parameter)))
            yield Change("measures", text) if new.role == "robustness" else Change("measures", text, subject=check)


def _statuses(old: Results, new: Results) -> Iterator[Change]:
    """Those that got worse come first. Within that, objectives come before items, and items before checks."""

    def statuses(results: Results) -> dict[str, MatrixStatus]:
        objectives = {row.id: row.status for row in results.matrix}
        items = {name: item.status for name, item in results.item.items()}
        return {**objectives, **items, **{check.id: check.standing for check in results.checks}}

    def is_no_worse(edit: Edit) -> bool:
        return WORST_FIRST.index(edit.after or "met") >= WORST_FIRST.index(edit.before or "met")

    caveats = {row.id: row.caveat for row in (*old.matrix, *new.matrix)}
    for edit in sorted(edits(statuses(old), statuses(new)), key=is_no_worse):
        moved = f"{edit.before or 'absent'} → {edit.after or 'absent'}{caveats.get(edit.key, '')}"
        yield Change("statuses", f"{edit.key}: {moved}.", subject=edit.path[0])


def read_previous(project: Project, out: Path | None) -> tuple[Results, str] | None:
    """The results that `document.supersedes` names, and their file's hash."""
    if not (name := project.document.supersedes):
        return None
    path, content = read_unaltered(project.folder / name)
    if out is not None and Path(os.path.realpath(path)).parent == Path(os.path.realpath(out)):
        cause = f"document.supersedes names {name}, which this build would replace"
        raise ProjectError(Problem(cause, "Keep each issue in a folder of its own.", project.path.name))
    return parse_results(content, name), sha256(content)


def rosters_of(previous: Results) -> tuple[Roster, ...]:
    """The training and validation sets of an issue, after those of the issues before it."""
    project = previous.project
    history = previous.changes.history if previous.changes and previous.format < 3 else ()  # these kept no rosters
    numbers = [*(each.issue for each in history), project.document.issue]
    *older, issue = (f"issue {number}" if number else "a draft" for number in numbers)
    own = []
    for name, each in previous.measurements.datasets.items():
        if project.role(name) in (*LEARNT_FROM, None):  # a set with no role may be either, and cannot be compared
            group = shared_group(project.datasets[name])
            paths = tuple(file.path for file in each.files if file.kept and FILE_GROUP in group)
            own.append(Roster(issue, group, each.group_digests, paths))
    return tuple(dict.fromkeys((*map(Roster, older), *previous.measurements.rosters, *own)))


def since(previous: Results, digest: str, results: Results) -> Changes:
    document = previous.project.document
    bindings = Bindings(previous.project, Domain.of(previous.project), previous.measurements)
    kept = criteria_fingerprint(bindings) == results.criteria_fingerprint
    record = IssueRecord(document.issue, str(document.date or ""), previous.criteria_fingerprint, kept)
    earlier = {
        name: {
            parameter: Earlier(result.status, result.edges, result.counts, result.judged.kl, result.judged.cramers_v)
            for parameter, result in dataset.parameters.items()
            if parameter in results.datasets[name].parameters
        }
        for name, dataset in previous.datasets.items()
        if name in results.datasets
    }
    history = (*(previous.changes.history if previous.changes else ()), record)
    return Changes(
        digest, history, tuple(compare(previous, results)), earlier, _doubts(document, results.project.document)
    )


def _doubts(old: Document, new: Document) -> tuple[str, ...]:
    doubts = {
        f"another document, {old.reference}": old.reference and old.reference != new.reference,
        f"one with its own issue number, {old.issue}": old.issue and old.issue == new.issue,
        f"a later one, of {old.date}": old.date and new.date and old.date > new.date,
    }
    return tuple(f"This issue claims to supersede {what}." for what, holds in doubts.items() if holds)
