"""Checking a build: its results against their own counts or against the data."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from evidence_gen.checks.outcomes import Measures
from evidence_gen.checks.verdicts import compose
from evidence_gen.common import VERSION, serialising
from evidence_gen.errors import DataError
from evidence_gen.project.effects import edits
from evidence_gen.results.changes import data_changes, project_changes
from evidence_gen.results.model import RESULTS_FILE, Results, conclude, read_results
from evidence_gen.results.record_evidence import with_changes_named
from evidence_gen.review.records import REVIEW_FILE

_MOST = 25  # mismatches of one kind


def verify_results(folder: Path, afresh: Results | None, tell: Callable[[str], object]) -> list[str]:
    """`afresh` is the project assessed again from its data. `tell` hears of what is no mismatch but worth knowing."""
    try:
        results = read_results(folder)
    except DataError as error:
        return [f"{RESULTS_FILE} {error.problems[0].cause}."]
    try:
        mismatches = list(_accounting(results))
        recomputed = with_changes_named(
            conclude(results.evidence, results.review, results.declared_files, results.versions)
        )
    except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
        return [f"{RESULTS_FILE}: the stored counts do not fit the stored project."]
    version = results.versions.get("evidence-gen")
    compared = _everything if version == VERSION else _counts_and_measures
    mismatches += _mismatches(
        compared(results), compared(replace(recomputed, changes=results.changes)), "its own counts give"
    )
    if afresh is not None:
        changed = list(_changed_inputs(results, afresh))
        mismatches += changed or _mismatches(compared(results), compared(afresh), "the project now gives")
    if version != VERSION:
        tell(f"This build is by version {version}. Its counts and measures are checked; its statuses stand as issued.")
        if afresh is None and any(each.groups for each in results.measurements.datasets.values()):
            tell("It lacks the counts per group that today's bounds need, so give --project to apply those in full.")
        for check in (afresh or recomputed).checks:
            issued = results.check.get(check.id)
            if check.status != (issued.status if issued else "met"):
                then = f"issued as {issued.status}" if issued else "not checked then"
                tell(f"{check.id} was {then}; today's rules give {check.status}. {check.finding}")
    return mismatches


def _everything(results: Results) -> Any:
    return serialising.plain(replace(results, versions={}))


def _counts_and_measures(results: Results) -> Any:
    """What no change of the verdict rules or of the wording moves."""
    datasets = {}
    for name, dataset in results.datasets.items():
        tally = results.measurements.datasets[name].tally
        datasets[name] = {
            "rows": dataset.rows,
            "outside": dataset.outside,
            "in_exclusion": dataset.in_exclusion,
            "parameters": {key: compose(Measures, result) for key, result in dataset.parameters.items()},
            "cells": tally.cells if tally else None,
        }
    return serialising.plain({"datasets": datasets})


def _changed_inputs(results: Results, afresh: Results) -> Iterator[str]:
    for change in (*data_changes(results, afresh), *project_changes(results, afresh)[:_MOST]):
        yield f"Since the build: {change.text}"
    if results.review.records != afresh.review.records:
        yield f"{REVIEW_FILE} has changed since the build."


def _accounting(results: Results) -> Iterator[str]:
    for name, measured in results.measurements.datasets.items():
        if (tally := measured.tally) is None:
            continue
        totals = {"the files' rows": sum(file.kept for file in measured.files)}
        dropped = sum(file.filtered for file in measured.files)
        if dropped != tally.filtered or tally.filtered_missing > dropped:
            yield f"{RESULTS_FILE}: in {name}, the filtered rows do not add up to the files' {dropped:,}."
        totals |= {
            f"the rows of {key}": each.rows for key, each in tally.parameters.items() if key in results.project.odd
        }
        for key, each in tally.parameters.items():
            if each.scatter and each.scatter.table.sum() != each.atoms.sum():
                yield f"{RESULTS_FILE}: in {name}, the groups' rows of {key} do not add up to its counted rows."
        for what, total in totals.items():
            if total != tally.rows:
                yield f"{RESULTS_FILE}: in {name}, {what} add up to {total:,}, not {tally.rows:,}."


def _mismatches(stated: Any, found: Any, source: str) -> list[str]:
    unequal = (edit for edit in edits(stated, found) if not _close(edit.before, edit.after))
    return [
        f"{RESULTS_FILE}: {edit.key} is {str(edit.before)[:80]}, but {source} {str(edit.after)[:80]}."
        for edit in islice(unequal, _MOST)
    ]


def _close(was: Any, now: Any) -> bool:
    """Floats may differ in their last digits from one processor to another."""
    return isinstance(was, float) and isinstance(now, float) and math.isclose(was, now, rel_tol=1e-7, abs_tol=1e-12)
