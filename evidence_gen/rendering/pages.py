"""The dossier's two forms from one set of chapters: a self-contained page, and the page that the PDF is set from."""

import base64
import hashlib
import traceback
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import TemplateError, TemplateSyntaxError
from markupsafe import Markup

from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.checks.rows import main_causes
from evidence_gen.common import VERSION
from evidence_gen.errors import EvidenceError, OutputError, Problem
from evidence_gen.odd.domain import Domain
from evidence_gen.project.model import Document
from evidence_gen.rendering.cross_references import CrossReferences, check_evidence
from evidence_gen.rendering.data_tables import listed_bins, range_used
from evidence_gen.rendering.definitions import criteria_rows, derived_rows, filter_rows, own_criteria_rows, unit_source
from evidence_gen.rendering.environment import TEMPLATES, make_environment
from evidence_gen.rendering.escaping import PASTED, as_pasted
from evidence_gen.rendering.figures.canvas import FONTS, Drawing
from evidence_gen.rendering.figures.drawings import Figures
from evidence_gen.rendering.figures.labels import intervals
from evidence_gen.rendering.figures.printing import FONT_FILES, as_image
from evidence_gen.rendering.outline import MOST_FILES, Outline
from evidence_gen.rendering.own_text import as_html
from evidence_gen.rendering.summary import Issue, Summary
from evidence_gen.rendering.theme import Theme, data_url, readable_accent, tint
from evidence_gen.rendering.typesetting import Job
from evidence_gen.results.model import Results
from evidence_gen.review.notes import DocumentIdentity, Note, last_versions, note_key, versions
from evidence_gen.review.records import TracedRecord
from evidence_gen.trace.evidence import EDITION
from evidence_gen.trace.matrix import TracedCheck

_NOTES = ("note-store", "reviewer", "note-threads", "note-dialog", "note-display", "note-actions", "note-files")
_SCRIPTS = ("early", "page", "filters", "plots", "switches", *_NOTES, "tour", "navigation", "keys")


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


class Pages:
    """`lists` holds the SHA-256 of each long list that goes beside the dossier."""

    def __init__(self, results: Results, theme: Theme, lists: Mapping[str, str]) -> None:
        self.results, self.theme, self.outline = results, theme, Outline(results)
        self.references = CrossReferences()  # as the latest pass numbered them; both forms number alike
        self._domain = Domain.of(results.project)
        self._accent = accent = readable_accent(results.project.document.accent)
        self._environment = make_environment(theme.templates)
        self._plot_data: list[dict[str, Any]] = []
        self._environment.globals |= {
            "results": results,
            "project": results.project,
            "document": results.project.document,
            "outline": self.outline,
            "summary": Summary(self.outline),
            "issue": Issue(results),
            "criteria": criteria_rows(results),
            "own_criteria": own_criteria_rows(results.project),
            "unit_sources": {name: unit_source(results, name) for name in results.project.odd},
            "derived_columns": list(derived_rows(results.project)),
            "row_filters": list(filter_rows(results)),
            "listed_bins": listed_bins,
            "range_used": range_used,
            "outside_causes": lambda dataset: main_causes(self._domain, dataset),
            "figures": Figures(results, self._domain, accent),
            "domain": self._domain,
            "lists": lists,
            "markdown": lambda file: as_html(file, results.measurements.cited),
            "logo": theme.logo,
            "overrides": theme.overrides,
            "accent": accent,
            "tint": tint,
            "fonts": Markup(FONTS),
            "renderers": {"evidence-gen": VERSION}
            | {name: version(name) for name in ("jinja2", "matplotlib", "pikepdf", "weasyprint")},
            "check_evidence": lambda check: check_evidence(results, check),
        }

    def for_print(self, date: datetime) -> Job:
        """The user's templates may count or style across chapters, so with those the page is not cut into parts."""
        files, in_parts = {url: path.read_bytes() for url, path in FONT_FILES.items()}, self.theme.templates is None
        page = self._render("print.html", screen=False, picture=partial(as_image, files), in_parts=in_parts)
        return Job(page, {}, date, files, {"fill": self._accent, "font-family": FONTS.replace(", ", ",")})

    def for_screen(self) -> str:
        scripts = {name: Markup((TEMPLATES / f"{name}.js").read_text("utf-8")) for name in _SCRIPTS}
        hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts.values())
        faces = {400: "fonts/SourceSans3-Regular.woff2", 600: "fonts/SourceSans3-Semibold.woff2"}
        self._plot_data = []
        return self._render(
            "screen.html",
            screen=True,
            in_parts=False,
            picture=self._inline,
            scripts=scripts,
            script_hashes=Markup(" ".join(f"'sha256-{digest}'" for digest in hashes)),
            faces={weight: data_url("font/woff2", (TEMPLATES / path).read_bytes()) for weight, path in faces.items()},
            script_data=self._script_data,
        )

    def _inline(self, drawing: Drawing, description: str) -> Markup:
        index = Markup()
        if drawing.plot_data:
            index = Markup(' data-plot="{}"').format(len(self._plot_data))
            self._plot_data.append(drawing.plot_data)
        plot = Markup('<div class="plot" role="img" aria-label="{}" style="--points:{:g}"{}>{}</div>')
        return Markup('<div class="scroller{}">{}</div>').format(
            " wide" if drawing.wide else "", plot.format(description, drawing.width, index, Markup(drawing.svg))
        )

    def _script_data(self) -> dict[str, Any]:
        """Called at the end of the page, once every figure is placed."""
        gaps = [self.references.anchor("check", check.id) for check in self.outline.unmet]
        return {"gaps": gaps, "plots": self._plot_data, **for_scripts(self.outline, self._domain)}

    def _render(self, template: str, **context: Any) -> str:
        self.references = references = CrossReferences()
        context |= {"references": references, "anchor": references.anchor, "ref": references.reference}
        try:
            return as_pasted(references.resolve(self._environment.get_template(template).render(context)))
        except EvidenceError:
            raise
        except Exception as error:  # a user's template can raise anything
            if self.theme.templates is None:
                raise
            raise OutputError(_template_problem(error, self.theme.templates)) from None


def _template_problem(error: Exception, folder: Path) -> Problem:
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    frames += [(error.filename or "", error.lineno)] if isinstance(error, TemplateSyntaxError) else []
    own = [(name, line) for name, line in frames if Path(name).is_relative_to(folder)]
    name, line = own[-1] if own else (str(folder), None)
    cause = error.message if isinstance(error, TemplateError) else f"{type(error).__name__}: {error}"
    remedy = "docs/dossier.md lists what a template can use."
    return Problem(f"the template fails: {cause}", remedy, str(Path(name).relative_to(folder.parent)), line)
