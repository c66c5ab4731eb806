"""The PDF/A-3 file, through WeasyPrint. It may fetch nothing, and a fault that WeasyPrint logs stops the build."""

import datetime
import hashlib
import logging
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import matplotlib

from evidence_gen.errors import OutputError, Problem
from evidence_gen.rendering import typesetting
from evidence_gen.rendering.environment import TEMPLATES
from evidence_gen.rendering.glyphs import spelled_out
from evidence_gen.trace.results import Results

_Log = list[tuple[int, str]]
_INSTALL = {
    "darwin": "brew install pango, then export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib",
    "win32": r"pacman -S mingw-w64-ucrt-x86_64-pango in MSYS2, then set WEASYPRINT_DLL_DIRECTORIES to its ucrt64\bin",
    "linux": "apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (or dnf install pango)",
}
_FONTS = {
    "font:regular": TEMPLATES / "fonts/SourceSans3-Regular.ttf",
    "font:semibold": TEMPLATES / "fonts/SourceSans3-Semibold.ttf",
    "font:symbols": Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf",
}


@cache
def require_pango() -> None:
    """Raises `OutputError` if no PDF can be made on this machine."""
    _run_typesetter(b"", {})


def write_pdf(
    page: str, attachments: Mapping[str, tuple[str, bytes]], date: datetime.datetime, results: Results
) -> bytes:
    """`attachments` holds a description and the content by file name."""
    pdf, log = _typeset(page, attachments, date)
    if missing := _missing_characters(log):
        pdf, log = _typeset(spelled_out(page, missing, results), attachments, date)
    if (logger := logging.getLogger("weasyprint")).hasHandlers():  # else Python would print the messages
        for level, text in log:
            logger.log(level, text)
    if problems := _logged_problems(log):
        raise OutputError(*dict.fromkeys(problems))
    return pdf


def _typeset(page: str, attachments: Mapping[str, tuple[str, bytes]], date: datetime.datetime) -> tuple[bytes, _Log]:
    identifier = hashlib.sha256(page.encode()).hexdigest()[:32].encode()
    job = {"page": page, "attachments": attachments, "date": date, "identifier": identifier, "fonts": _FONTS}
    pdf, log = pickle.loads(_run_typesetter(pickle.dumps(job), {"SOURCE_DATE_EPOCH": str(int(date.timestamp()))}))
    return bytes(pdf), log


def _run_typesetter(job: bytes, variables: Mapping[str, str]) -> bytes:
    environment = {**os.environ, **variables, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command = [sys.executable, "-P", typesetting.__file__]
    done = subprocess.run(command, input=job, capture_output=True, env=environment, check=False)
    if done.returncode == typesetting.NO_PANGO:
        remedy = f"Install it ({_INSTALL.get(sys.platform, _INSTALL['linux'])}), or use `--format html`."
        raise OutputError(Problem("the PDF needs the Pango library, which was not found", remedy))
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = f"WeasyPrint stopped with status {done.returncode}: {last_line or 'it may have run out of memory'}"
        raise OutputError(Problem(cause, "`--format html` does without it."))
    return done.stdout


def _logged_problems(log: _Log) -> list[Problem]:
    return [
        Problem(f"the PDF would be incomplete: {text[:300]}", "Only data: URLs can be used.")
        for level, text in log
        if level >= logging.ERROR or ".notdef" in text
    ]


def _missing_characters(log: _Log) -> list[str]:
    codes = (code for _, text in log if ".notdef" in text for code in re.findall(r"U\+(\w+)", text))
    return [chr(int(code, 16)) for code in dict.fromkeys(codes)]
