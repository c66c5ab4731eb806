"""Every file of a build folder, as bytes."""

import datetime
import hashlib
from collections.abc import Iterable

from evidence_gen.common import serialising
from evidence_gen.errors import OutputError, Problem
from evidence_gen.project.model import Project
from evidence_gen.rendering.exports import junit, lists, matrix, reqif, xlsx
from evidence_gen.rendering.pages import Pages
from evidence_gen.rendering.pdf import require_pango, write_pdf
from evidence_gen.rendering.theme import Theme
from evidence_gen.trace.results import Results

_EXPORTS = ("results.json", "traceability.csv", "traceability.xlsx", "traceability.reqif", "junit.xml", *lists.WRITERS)
_UNDATED = datetime.date(1980, 1, 1)  # for the formats that must have a date, while the document has none


class Renderer:
    """Made before the scan, so that a missing library or a bad logo does not wait for it."""

    def __init__(self, formats: Iterable[str], project: Project | None) -> None:
        listed = formats.split(",") if isinstance(formats, str) else formats
        self._formats = {name.strip().lower() for name in listed}
        for name in sorted((self._formats or {""}) - {"pdf", "html"}):
            raise OutputError(Problem(f"'{name}' is not a format of the dossier", "Choose pdf, html or pdf,html."))
        self._theme = Theme.of(project)
        self.names = [*(f"dossier.{name}" for name in sorted(self._formats)), *_EXPORTS]
        if "pdf" in self._formats:
            require_pango()

    def render(self, results: Results, content: bytes | None = None) -> dict[str, bytes]:
        """`content` is the `results.json` that the results were read from, which is then kept byte for byte."""
        date = datetime.datetime.combine(results.project.document.date or _UNDATED, datetime.time(), datetime.UTC)
        files = {"results.json": content or serialising.readable(results)} | {
            name: write(results) for name, write in lists.WRITERS.items()
        }
        pages = Pages(results, self._theme, {name: hashlib.sha256(each).hexdigest() for name, each in files.items()})
        if "html" in self._formats:
            files["dossier.html"] = pages.for_screen().encode()
        printed = pages.for_print() if "pdf" in self._formats else None
        links = matrix.links(pages.outline, pages.references)
        files["traceability.csv"] = matrix.as_csv(links)
        files["traceability.xlsx"] = xlsx.workbook(results, links, date)
        files["traceability.reqif"] = reqif.document(results, links, date)
        files["junit.xml"] = junit.report(results)
        if printed:
            described = {"results.json": "Every count and result", "traceability.csv": "The traceability matrix"}
            files["dossier.pdf"] = write_pdf(
                printed, {name: (text, files[name]) for name, text in described.items()}, date, results
            )
        return files
