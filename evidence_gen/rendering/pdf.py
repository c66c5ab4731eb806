"""The PDF/A-3 file, through WeasyPrint. It may fetch nothing, and a fault that WeasyPrint logs stops the build."""

import html
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime

from evidence_gen.common.wording import listing
from evidence_gen.errors import OutputError, Problem
from evidence_gen.rendering.figures.canvas import FONTS
from evidence_gen.rendering.figures.printing import FONT_FILES
from evidence_gen.rendering.typesetting import Job, Log, Typesetter, start_typesetter


def start_pdf(
    typesetter: Typesetter, page: str, accent: str, attachments: Mapping[str, tuple[str, bytes]], date: datetime
) -> Callable[[], bytes]:
    """The PDF is set in the background. Returns a function that waits for it."""
    job = Job(page, attachments, date, FONT_FILES, {"fill": accent, "font-family": FONTS.replace(", ", ",")})
    typesetter.submit(job)
    return lambda: _finished(job, *typesetter.result())


def _finished(job: Job, pdf: bytes, log: Log) -> bytes:
    """A symbol that no font has is printed as its code. A letter stops the build, since a word would be lost."""
    if symbols := [each for each in _missing_characters(log) if not each.isalpha()]:
        page = job.page.translate({ord(each): f"[{_code(each)}]" for each in symbols})
        with start_typesetter() as typesetter:
            typesetter.submit(replace(job, page=page))
            pdf, log = typesetter.result()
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
