"""WeasyPrint, held to the job's fonts and to `data:` URLs."""

import base64
import logging.handlers
import re
import sys
from collections.abc import Callable
from typing import Any

import weasyprint
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from evidence_gen.rendering.typesetting import Job, Log

VARIANT = "pdf/a-3u"
_SVG = {"Content-Type": "image/svg+xml"}
_LONG_SOURCE = re.compile(r' src="data:image/svg\+xml;base64,([A-Za-z0-9+/]+=*)"')
_SPACE_AROUND_CELLS = re.compile(r"(<t[dh]\b[^<>]*>)\n *|\n *(?=</?t[rdh]\b)")  # it shows as nothing, but is laid out


class Engine(URLFetcher):  # type: ignore[misc]
    """One for each process. `drawings` makes the SVG of further URL schemes, from what follows the colon."""

    def __init__(self, job: Job, **drawings: Callable[[str], str]) -> None:
        super().__init__(allowed_protocols=["data"])
        self._fonts, self._drawings, self._font_configuration = job.fonts, drawings, FontConfiguration()
        self._figures: dict[str, bytes] = {}
        self._log = logging.handlers.BufferingHandler(sys.maxsize)
        logging.getLogger("weasyprint").addHandler(self._log)

    def fetch(self, url: str, headers: Any = None) -> Any:
        scheme, _, name = url.partition(":")
        if url in self._fonts:
            return URLFetcherResponse(url, self._fonts[url].read_bytes())
        if url in self._figures:
            return URLFetcherResponse(url, self._figures[url], _SVG)
        if scheme in self._drawings:
            return URLFetcherResponse(url, self._drawings[scheme](name), _SVG)
        return super().fetch(url, headers)

    def lay_out(self, page: str) -> weasyprint.Document:
        page = _SPACE_AROUND_CELLS.sub(r"\1", _LONG_SOURCE.sub(self._put_aside, page))
        return weasyprint.HTML(string=page, url_fetcher=self).render(self._font_configuration, pdf_variant=VARIANT)

    def _put_aside(self, found: re.Match[str]) -> str:
        """The HTML parser would read a figure letter by letter."""
        url = f"figure:{len(self._figures)}"
        self._figures[url] = base64.b64decode(found[1])
        return f' src="{url}"'

    @property
    def log(self) -> Log:
        return [(record.levelno, record.getMessage()) for record in self._log.buffer]


def with_page_numbers(page: str, number: Callable[[str], str], links: str = "<a [^>]*?") -> str:
    """Set `--page`, which the style sheet prints, on the links that start so. `number` gives its value by anchor."""
    return re.sub(rf'{links}href="#([^"]+)"', lambda link: f'{link[0]} style="--page:{number(link[1])}"', page)
