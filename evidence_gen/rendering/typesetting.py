"""A program that runs WeasyPrint: a pickled job in, the pickled PDF and log records out.

It has a process of its own because WeasyPrint reports faults only to a global logger, and fontTools dates embedded
fonts only by an environment variable. Neither may change under the caller or another thread's build.
"""

import io
import logging.handlers
import pickle
import sys
import zlib
from typing import Any

NO_PANGO = 3  # exit status


def typeset(job: dict[str, Any]) -> tuple[bytes, list[tuple[int, str]]]:
    import weasyprint

    class Fetcher(weasyprint.urls.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in job["fonts"]:
                return weasyprint.urls.URLFetcherResponse(url, job["fonts"][url].read_bytes())
            return super().fetch(url, headers)

    log = logging.handlers.BufferingHandler(sys.maxsize)
    logging.getLogger("weasyprint").addHandler(log)
    fetcher = Fetcher(allowed_protocols=["data"])
    common = {"created": job["date"], "modified": job["date"], "relationship": "Data", "url_fetcher": fetcher}
    attached = [
        weasyprint.Attachment(file_obj=io.BytesIO(content), name=name, description=description, **common)
        for name, (description, content) in job["attachments"].items()
    ]
    pdf = weasyprint.HTML(string=job["page"], url_fetcher=fetcher).write_pdf(
        pdf_variant="pdf/a-3u", attachments=attached, pdf_identifier=job["identifier"], finisher=_compress_attachments
    )
    return pdf, [(record.levelno, record.getMessage()) for record in log.buffer]


def _compress_attachments(_document: Any, pdf: Any) -> None:
    """This rewrites pydyf's streams, since no option lowers its zlib level of 9.

    On 3 MB of simulated counts, that took 3.2 s of processor time, against 0.05 s and 18% more bytes at level 4.
    """
    for stream in pdf.objects:
        if getattr(stream, "compress", False) and stream.extra.get("Type") == "/EmbeddedFile":
            stream.stream, stream.compress = [zlib.compress(b"".join(stream.stream), 4)], False
            stream.extra["Filter"] = "/FlateDecode"


if __name__ == "__main__":
    output, sys.stdout = sys.stdout, sys.stderr  # nothing that a library prints may get into the result
    try:
        import weasyprint  # noqa: F401
    except OSError:
        sys.exit(NO_PANGO)
    if request := sys.stdin.buffer.read():
        pickle.dump(typeset(pickle.loads(request)), output.buffer)
        output.flush()
