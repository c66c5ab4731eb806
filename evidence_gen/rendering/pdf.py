"""The PDF/A-3 file, through WeasyPrint. It may fetch nothing, and a fault that WeasyPrint logs stops the build."""

import datetime
import logging
import re
from collections.abc import Mapping
from dataclasses import replace

from evidence_gen.errors import OutputError, Problem
from evidence_gen.rendering.figures.canvas import FONTS
from evidence_gen.rendering.fonts import FONT_FILES
from evidence_gen.rendering.glyphs import spelled_out
from evidence_gen.rendering.typesetting import Job, Log
from evidence_gen.rendering.typesetting.process import Typesetter, start_typesetter
from evidence_gen.results.model import Results


class PendingPdf:
    """Is set in the background from the moment it is made. `attachments` holds a description and content by name."""

    def __init__(
        self,
        typesetter: Typesetter,
        page: str,
        accent: str,
        attachments: Mapping[str, tuple[str, bytes]],
        date: datetime.datetime,
    ) -> None:
        link_style = {"fill": accent, "font-family": FONTS.replace(", ", ",")}
        self._typesetter, self._job = typesetter, Job(page, attachments, date, FONT_FILES, link_style)
        typesetter.submit(self._job)

    def finish(self, results: Results) -> bytes:
        pdf, log = self._typesetter.result()
        if missing := _missing_characters(log):
            job = replace(self._job, page=spelled_out(self._job.page, missing, results))
            with start_typesetter() as typesetter:
                typesetter.submit(job)
                pdf, log = typesetter.result()
        if (logger := logging.getLogger("weasyprint")).hasHandlers():  # else Python would print the messages
            for level, text in log:
                logger.log(level, text)
        if problems := _logged_problems(log):
            raise OutputError(*dict.fromkeys(problems))
        return pdf


def _logged_problems(log: Log) -> list[Problem]:
    return [
        Problem(f"the PDF would be incomplete: {text[:300]}", "Only data: URLs can be used.")
        for level, text in log
        if level >= logging.ERROR or ".notdef" in text
    ]


def _missing_characters(log: Log) -> list[str]:
    codes = (code for _, text in log if ".notdef" in text for code in re.findall(r"U\+(\w+)", text))
    return [chr(int(code, 16)) for code in dict.fromkeys(codes)]
