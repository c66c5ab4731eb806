"""Every file of a build folder, as bytes. A fault that WeasyPrint logs stops the build."""

import ctypes
import datetime
import hashlib
import html
import logging
import re
import sys
from dataclasses import replace

from evidence_gen.common import serialising
from evidence_gen.common.wording import listing
from evidence_gen.errors import OutputError, Problem
from evidence_gen.project.model import Project
from evidence_gen.rendering import Formats
from evidence_gen.rendering.escaping import csv_bytes
from evidence_gen.rendering.exports import junit, lists, matrix, reqif
from evidence_gen.rendering.pages import Pages
from evidence_gen.rendering.theme import Theme
from evidence_gen.rendering.typesetting import Job, Log, Typesetter, start_typesetter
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
        if typesetter:
            job = pages.for_print(date)
        else:
            files["dossier.html"] = pages.for_screen().encode()
        links = matrix.links(pages.outline, pages.references)  # either form has numbered what the matrix cites
        files["traceability.csv"] = csv_bytes(matrix.LinkRow._fields, links)
        if typesetter:  # it works in the background
            job = replace(job, attachments={name: (about, files[name]) for name, about in _ATTACHED.items()})
            typesetter.submit(job)
            _return_freed_memory()
            if self._formats.html:
                files["dossier.html"] = pages.for_screen().encode()
        files["traceability.xlsx"] = matrix.workbook(results, links, date)
        files["traceability.reqif"] = reqif.document(results, links, date)
        files["junit.xml"] = junit.report(results, strict)
        if typesetter:
            _return_freed_memory()
            files["dossier.pdf"] = _finished_pdf(typesetter, job)
        return files


def _return_freed_memory() -> None:
    """Else glibc would hold on to all that the scan and the exports have freed, while the PDF needs memory."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _finished_pdf(typesetter: Typesetter, job: Job) -> bytes:
    """A symbol that no font has is printed as its code. A letter stops the build, since a word would be lost."""
    pdf, log = typesetter.result()
    if symbols := [each for each in _missing_characters(log) if not each.isalpha()]:
        page = job.page.translate({ord(each): f"[{_code(each)}]" for each in symbols})
        with start_typesetter() as again:
            again.submit(replace(job, page=page))
            pdf, log = again.result()
    if missing := _missing_characters(log):
        raise OutputError(_no_font(missing, job.page))
    if (logger := logging.getLogger("weasyprint")).hasHandlers():  # else Python would print the messages
        for level, text in log:
            logger.log(level, text)
    if faults := dict.fromkeys(text[:300] for level, text in log if level >= logging.ERROR or ".notdef" in text):
        remedy = "Only data: URLs can be used."
        raise OutputError(*(Problem(f"the PDF would be incomplete: {text}", remedy) for text in faults))
    return pdf


def _missing_characters(log: Log) -> list[str]:
    codes = (code for _, text in log if ".notdef" in text for code in re.findall(r"U\+(\w+)", text))
    return [chr(int(code, 16)) for code in dict.fromkeys(codes)]


def _code(character: str) -> str:
    return f"U+{ord(character):04X}"


def _no_font(missing: list[str], page: str) -> Problem:
    shown = listing((f"{character} ({_code(character)})" for character in missing), 10)
    around = re.search(f"[^<>\n]{{0,30}}{re.escape(missing[0])}[^<>\n]{{0,30}}", page)
    place = f"'{html.unescape(around[0]).strip()}'" if around else "a figure's label"
    return Problem(
        f"no installed font has these characters, so the PDF cannot show them: {shown}. The first is in {place}",
        "Install a font that has them, such as Noto, or change the text, or use `--format html`.",
    )
