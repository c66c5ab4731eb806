"""The PDF/A-3 file, through WeasyPrint. It may fetch nothing, and what it would only log is an error here."""

import contextlib
import datetime
import hashlib
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import matplotlib

from evidence_gen.errors import OutputError, Problem
from evidence_gen.rendering.environment import TEMPLATES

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


def load_weasyprint() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints its own advice before it fails
            import weasyprint
    except OSError:
        remedy = f"Install it ({_INSTALL.get(sys.platform, _INSTALL['linux'])}), or use `--format html`."
        raise OutputError(Problem("the PDF needs the Pango library, which was not found", remedy)) from None
    return weasyprint


def write_pdf(page: str, attachments: Mapping[str, tuple[str, bytes]], date: datetime.datetime) -> bytes:
    """`attachments` holds a description and the content by file name."""
    weasyprint = load_weasyprint()

    class Fetcher(weasyprint.urls.URLFetcher):  # type: ignore[name-defined, misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in _FONTS:
                return weasyprint.urls.URLFetcherResponse(url, _FONTS[url].read_bytes())
            return super().fetch(url, headers)

    fetcher = Fetcher(allowed_protocols=["data"])
    attached = [
        weasyprint.Attachment(
            file_obj=io.BytesIO(content),
            name=name,
            description=description,
            created=date,
            modified=date,
            relationship="Data",
            url_fetcher=fetcher,
        )
        for name, (description, content) in attachments.items()
    ]
    identifier = hashlib.sha256(page.encode()).hexdigest()[:32].encode()
    with _failing_on_logs(), _dated(date):
        pdf: bytes = weasyprint.HTML(string=page, url_fetcher=fetcher).write_pdf(
            pdf_variant="pdf/a-3u", attachments=attached, pdf_identifier=identifier, finisher=_pack_attachments
        )
    return pdf


def _pack_attachments(_document: Any, pdf: Any) -> None:
    """WeasyPrint compresses at zlib's highest level, which on long lists of counts can take a third of the build."""
    for stream in pdf.objects:
        if getattr(stream, "compress", False) and stream.extra.get("Type") == "/EmbeddedFile":
            stream.stream, stream.compress = [zlib.compress(b"".join(stream.stream), 4)], False
            stream.extra["Filter"] = "/FlateDecode"


@contextlib.contextmanager
def _dated(date: datetime.datetime) -> Iterator[None]:
    """fontTools stamps each embedded font with the time, unless this variable gives one."""
    before = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = str(int(date.timestamp()))
    try:
        yield
    finally:
        del os.environ["SOURCE_DATE_EPOCH"]
        os.environ.update({} if before is None else {"SOURCE_DATE_EPOCH": before})


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextlib.contextmanager
def _failing_on_logs() -> Iterator[None]:
    logger, collector = logging.getLogger("weasyprint"), _Collector()
    level = logger.level
    logger.setLevel(logging.WARNING)
    logger.addHandler(collector)
    try:
        yield
    finally:
        logger.removeHandler(collector)
        logger.setLevel(level)
    messages = [record.getMessage() for record in collector.records if record.levelno >= logging.ERROR]
    glyphs = {
        code: None
        for r in collector.records
        if ".notdef" in r.getMessage()
        for code in re.findall(r"U\+\w+", r.getMessage())
    }
    problems = [
        Problem(f"the PDF would be incomplete: {text[:300]}", "Only data: URLs can be used.") for text in messages
    ]
    if glyphs:
        shown = ", ".join(f"{chr(int(code[2:], 16))} ({code})" for code in list(glyphs)[:10])
        remedy = "Install a font that has them, such as Noto, or change the text, or use `--format html`."
        problems.append(
            Problem(f"no installed font has these characters, so the PDF cannot show them: {shown}", remedy)
        )
    if problems:
        raise OutputError(*dict.fromkeys(problems))
