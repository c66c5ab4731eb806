"""Checking a build: its results against their own counts or against the data."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from evidence_gen.builds.project_changes import project_changes
from evidence_gen.common import VERSION, serialising
from evidence_gen.errors import DataError
from evidence_gen.trace.conclude import conclude
from evidence_gen.trace.records import REVIEW_FILE
from evidence_gen.trace.results import Results
from evidence_gen.trace.storage import RESULTS_FILE, read_results

_MOST = 25  # mismatches of one kind
_PROSE = (
    "finding",
    "remedy",
    "notes",
    "text",
    "where",
    "impossible",
    "reading",
    "plan",
)  # another version may differ here


def verify_results(folder: Path, afresh: Results | None) -> list[str]:
    """`afresh` is the project assessed again from its data."""
    try:
        results = read_results(folder)
    except DataError as error:
        return [f"{RESULTS_FILE} {error.problems[0].cause}."]
    try:
        mismatches = list(_accounting(results))
        inputs = results.measurements, results.catalogues, results.review, results.declared_files, results.versions
        recomputed = conclude(results.project, *inputs)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
        return [f"{RESULTS_FILE}: the stored counts do not fit the stored project."]
    mismatches += _mismatches(results, recomputed, "its own counts give", ("changes",))
    if afresh is not None:
        edits = (change.text for change in project_changes(results, afresh))
        changed = [*_changed_files(results, afresh), *(f"Since the build: {text}" for text in islice(edits, _MOST))]
        changed += [f"{REVIEW_FILE} has changed since the build."] * (results.review.records != afresh.review.records)
        mismatches += changed or _mismatches(results, afresh, "the project now gives", ())
    return mismatches


def _accounting(results: Results) -> Iterator[str]:
    for name, measured in results.measurements.datasets.items():
        if (tally := measured.tally) is None:
            continue
        totals = {"the files' rows": sum(file.rows for file in measured.files)}
        for parameter, each in tally.parameters.items():
            totals[f"the rows of {parameter}"] = (
                int(each.atoms.sum()) + each.below + each.above + each.missing + each.excluded
            )
        for what, total in totals.items():
            if total != tally.rows:
                yield f"{RESULTS_FILE}: in {name}, {what} add up to {total:,}, not {tally.rows:,}."


def _changed_files(results: Results, afresh: Results) -> Iterator[str]:
    def hashes(each: Results) -> dict[str, str]:
        tables = (*each.measurements.datasets.values(), *each.measurements.references.values())
        return {file.path: file.sha256 for table in tables for file in table.files}

    then, now = hashes(results), hashes(afresh)
    for path in {**then, **now}:
        if then.get(path) != now.get(path):
            state = "has changed" if path in then and path in now else "is new" if path in now else "has gone"
            yield f"The data file {path} {state} since the build."


def _mismatches(results: Results, other: Results, gives: str, skipped: tuple[str, ...]) -> list[str]:
    prose = _PROSE if results.versions.get("evidence-gen") != VERSION else ()
    sides = [serialising.plain(each) | dict.fromkeys(("versions", *skipped)) for each in (results, other)]
    return [
        f"{RESULTS_FILE}: {path.lstrip('.')} is {str(was)[:80]}, but {gives} {str(now)[:80]}."
        for path, was, now in islice(_unequal(sides[0], sides[1], "", prose), _MOST)
    ]


def _unequal(was: Any, now: Any, path: str, prose: tuple[str, ...]) -> Iterator[tuple[str, Any, Any]]:
    """Floats may differ in their last digits from one processor to another."""
    if was == now:
        return
    if isinstance(was, dict) and isinstance(now, dict):
        for key in (key for key in {**was, **now} if key not in prose):
            yield from _unequal(was.get(key), now.get(key), f"{path}.{key}", prose)
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for at, (first, second) in enumerate(zip(was, now, strict=True)):
            label = first.get("id", at) if isinstance(first, dict) else at
            yield from _unequal(first, second, f"{path}[{label}]", prose)
    elif not (
        isinstance(was, float) and isinstance(now, float) and math.isclose(was, now, rel_tol=1e-7, abs_tol=1e-12)
    ):
        yield path, was, now
