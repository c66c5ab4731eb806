"""Every file of a build folder, as bytes."""

import datetime
import hashlib

from evidence_gen.common import serialising
from evidence_gen.project.model import Project
from evidence_gen.rendering import Formats
from evidence_gen.rendering.escaping import csv_bytes
from evidence_gen.rendering.exports import junit, lists, matrix, reqif
from evidence_gen.rendering.pages import Pages
from evidence_gen.rendering.pdf import start_pdf
from evidence_gen.rendering.theme import Theme
from evidence_gen.results.model import Results

_EXPORTS = ("results.json", "traceability.csv", "traceability.xlsx", "traceability.reqif", "junit.xml")
_ATTACHED = {"results.json": "Every count and result", "traceability.csv": "The traceability matrix"}
_UNDATED = datetime.date(1980, 1, 1)  # for the formats that must have a date, while the document has none


class Renderer:
    """Made before the scan, so that a missing library or a bad logo does not wait for it."""

    def __init__(self, formats: Formats, project: Project | None) -> None:
        self._formats, self._theme = formats, Theme(project)
        forms = {"dossier.html": formats.html, "dossier.pdf": formats.pdf}
        self.names = [*(name for name, wanted in forms.items() if wanted), *_EXPORTS, *lists.writers(project)]
        if formats.pdf:
            formats.pdf.wait_until_ready()

    def render(self, results: Results, content: bytes | None = None, strict: bool = False) -> dict[str, bytes]:
        """`content` is the `results.json` that the results were read from, which is then kept byte for byte."""
        date = datetime.datetime.combine(results.project.document.date or _UNDATED, datetime.time(), datetime.UTC)
        files = {"results.json": content or serialising.readable(results)}
        files |= {name: write(results) for name, write in lists.writers(results.project).items()}
        pages = Pages(results, self._theme, {name: hashlib.sha256(each).hexdigest() for name, each in files.items()})
        typesetter = self._formats.pdf
        first_form = pages.for_print() if typesetter else pages.for_screen()  # it numbers what the matrix cites
        links = matrix.links(pages.outline, pages.references)
        files["traceability.csv"] = csv_bytes(matrix.LinkRow._fields, links)
        attachments = {name: (description, files[name]) for name, description in _ATTACHED.items()}
        finish_pdf = start_pdf(typesetter, first_form, pages.accent, attachments, date) if typesetter else None
        if self._formats.html:
            files["dossier.html"] = (pages.for_screen() if typesetter else first_form).encode()
        files["traceability.xlsx"] = matrix.workbook(results, links, date)
        files["traceability.reqif"] = reqif.document(results, links, date)
        files["junit.xml"] = junit.report(results, strict)
        if finish_pdf:
            files["dossier.pdf"] = finish_pdf()
        return files
