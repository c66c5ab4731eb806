"""What the scripts of `dossier.html` know beyond the chapters' text."""

from collections.abc import Iterator, Sequence
from typing import Any

from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Document
from evidence_gen.rendering.escaping import PASTED
from evidence_gen.rendering.figures.labels import intervals
from evidence_gen.rendering.outline import MOST_FILES, Outline
from evidence_gen.results.model import Results
from evidence_gen.review.notes import DocumentIdentity, Note, last_versions, note_key, versions
from evidence_gen.review.records import TracedRecord
from evidence_gen.trace.evidence import EDITION
from evidence_gen.trace.matrix import TracedCheck


def for_scripts(outline: Outline, domain: Domain) -> dict[str, Any]:
    """What the plots, the search and the reviewers' notes need."""
    results, reasons = outline.results, outline.records_on
    axes = {key: each.axis for key, each in domain.subjects.items() if each.parameter.kind != "constant"}
    files = {name: each.files[:MOST_FILES] for name, each in results.datasets.items()}
    return {
        "bins": {key: intervals(axis.parameter, axis.bins.edges.tolist()) for key, axis in axes.items()},
        "cells": {name: intervals(axes[name].parameter, axes[name].cells.edges.tolist()) for name in domain.varying},
        "files": {name: " ".join(f"{file.path} {file.sha256}" for file in own) for name, own in files.items()},
        "descriptions": {name: each.description for name, each in results.project.odd.items() if each.description},
        "checks": {check.id: _for_filters(results, check, reasons.get(check.id, [])) for check in results.checks},
        **_for_notes(results),
    }


def _for_filters(results: Results, check: TracedCheck, records: Sequence[TracedRecord]) -> dict[str, Any]:
    """The data sets and parameters under which a check is listed, and words to find it by beyond its finding."""
    kind, project = KINDS[check.kind], results.project
    datasets = list(project.datasets) if kind.about == "all datasets" else [check.dataset] if check.dataset else []
    parameters = kind.parameters(project, results.datasets.get(check.dataset or ""), scope_of(check))
    words = [f"{traced.record.id or ''} {traced.record.text}" for traced in records]
    if check.kind == "scenario":
        words.append(project.scenarios[check.parameter or ""].rationale)
    return {"datasets": datasets, "parameters": list(dict.fromkeys(parameters)), "words": " ".join(words)}


def _for_notes(results: Results) -> dict[str, Any]:
    """`fingerprints` has today's for each subject, and then those that earlier versions gave the same evidence."""
    document = results.project.document
    seen = {name: each.evidence_fingerprint for name, each in (results.check | results.item).items()}
    fingerprints = {name: [own, own.removeprefix(EDITION)] for name, own in seen.items()}
    for traced in results.records:
        record = traced.record
        if note_key(record) and not traced.stale and record.fingerprint not in fingerprints[record.subject]:
            fingerprints[record.subject].append(record.fingerprint)
    own_title = "" if document.title == Document().title else document.title
    return {
        "build": results.build,
        "issue": document.issue,
        "document": DocumentIdentity.of(results.project, results.measurements).model_dump(),
        "format1Name": document.reference or own_title,  # under which pages of that format kept their notes
        "laterIssue": bool(results.changes or results.review.records or document.issue not in ("", "1")),
        "fingerprints": fingerprints,
        "unchecked": [traced.record.fingerprint for traced in results.records if traced.unchecked],
        "pasted": PASTED,
        "recorded": list(_recorded(results)),
    }


def _recorded(results: Results) -> Iterator[dict[str, Any]]:
    """The notes and answers that the dossier holds, as the page keeps its own. Those from commands have no `build`."""
    history, (notes, retractions) = versions(results.review.records), last_versions(results.review)
    findings = {note_key(traced.record): traced for traced in results.records if traced.record.kind == "finding"}
    for key, record in notes.items():
        note = record.model_dump(mode="json", include={*Note.model_fields, "date"})
        note |= {"id": key, "revision": retractions.get(key, record).revision, "deleted": key in retractions}
        if traced := findings.get(key):
            first = history[key][0]
            note |= {"name": record.id, "state": traced.closure or traced.state}
            if key == note_key(first.model_copy(update={"note": None})):
                note["format_1"] = [first.text, first.fingerprint]
        elif key in retractions:
            note["text"] = ""
        yield note
