"""The steps in order: project, scan, assess, trace. All reading of files for an assessment happens here."""

import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from evidence_gen.common import VERSION, Progress
from evidence_gen.project.model import Project
from evidence_gen.project.paths import without_absolute_paths
from evidence_gen.project_scan import scan_project
from evidence_gen.results import changes
from evidence_gen.results.model import Results, conclude
from evidence_gen.results.raw_values import without_recorded_values, without_unshown_examples
from evidence_gen.results.record_evidence import with_changes_named
from evidence_gen.review.records import declared_files, load_review
from evidence_gen.trace.catalogue import load_catalogues
from evidence_gen.trace.evidence import Evidence

_MEASURING = ("numpy", "pint", "pyarrow", "scikit-learn", "scipy")


def run(project: Project, out: Path | None, cache: bool, scheduler: str | None, progress: Progress) -> Results:
    """The small files are read first, so that a mistake in one does not wait for the scan."""
    catalogues, review = load_catalogues(project), load_review(project.folder)
    previous, own_text = changes.read_previous(project, out), {}
    rosters = changes.rosters_of(previous[0]) if previous else ()
    if project.document.text_files:
        from evidence_gen.rendering.own_text import read_own_text

        own_text = read_own_text(project)
    measurements = without_recorded_values(scan_project(project, progress, cache, scheduler, rosters))
    measurements = replace(measurements, cited=measurements.cited | own_text)
    progress.stage("assess")
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    versions = {"evidence-gen": VERSION, "python": python} | {library: version(library) for library in _MEASURING}
    files = declared_files(review, project.folder)
    evidence = Evidence(without_absolute_paths(project), measurements, catalogues)
    results = without_unshown_examples(with_changes_named(conclude(evidence, review, files, versions)))
    if previous:
        results = replace(results, changes=changes.since(*previous, results))
    return results.keeping(evidence)
