"""Laying out with WeasyPrint. A part is a run of chapters, which is laid out and drawn in a process of its own.

A page reference depends on the other parts. So the layout keeps the room of two digits for it, as an image. That image
holds another, which WeasyPrint fetches only as it draws, when the numbers are known.
"""

import logging.handlers
import multiprocessing
import os
import re
import sys
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

import weasyprint
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from evidence_gen.rendering.typesetting import Job, Log

_SVG = "http://www.w3.org/2000/svg"
_DIGIT = 49.7  # the width of a digit, at a font size of 100
_BRACKET = 30.3  # the width of a closing bracket
_SPARE = 14  # of the space beside the number, which a third digit may take
# A fork spares loading WeasyPrint again. Only on Linux is it safe, and only before Pango has started its threads.
_PROCESSES = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
VARIANT = "pdf/a-3u"
_IS_SVG = {"Content-Type": "image/svg+xml"}
_SPACE_AROUND_CELLS = re.compile(r"(<t[dh]\b[^<>]*>)\n *|\n *(?=</?t[rdh]\b)")  # it shows as nothing, but is laid out


class Engine(URLFetcher):  # type: ignore[misc]
    """It fetches only `data:` URLs, the job's files, and `drawings`, which make an SVG from what follows a scheme."""

    def __init__(self, job: Job, **drawings: Callable[[str], str]) -> None:
        super().__init__(allowed_protocols=["data"])
        self._files, self._drawings, self._font_configuration = job.files, drawings, FontConfiguration()
        self._log = logging.handlers.BufferingHandler(sys.maxsize)
        logging.getLogger("weasyprint").addHandler(self._log)

    def fetch(self, url: str, headers: Any = None) -> Any:
        scheme, _, name = url.partition(":")
        if url in self._files:
            return URLFetcherResponse(url, self._files[url], _IS_SVG if scheme == "figure" else None)
        if scheme in self._drawings:
            return URLFetcherResponse(url, self._drawings[scheme](name), _IS_SVG)
        return super().fetch(url, headers)

    def lay_out(self, page: str) -> weasyprint.Document:
        page = _SPACE_AROUND_CELLS.sub(r"\1", page)
        return weasyprint.HTML(string=page, url_fetcher=self).render(self._font_configuration, pdf_variant=VARIANT)

    @property
    def log(self) -> Log:
        return [(record.levelno, record.getMessage()) for record in self._log.buffer]


def with_page_numbers(page: str, number: Callable[[str], str], links: str = "<a [^>]*?") -> str:
    """Set `--page`, which the style sheet prints, on the links that start so. `number` gives its value by anchor."""
    return re.sub(rf'{links}href="#([^"]+)"', lambda link: f'{link[0]} style="--page:{number(link[1])}"', page)


class Part:
    """The process sends each page's anchors, bookmarks and links. Given the page numbers, it sends its PDF and log."""

    def __init__(self, job: Job, page: str) -> None:
        self.pipe, other_end = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=_work, args=(job, page, other_end), daemon=True)
        with other_end:
            self._process.start()

    def receive(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            sys.exit(abs(self._process.exitcode or 1))


def _work(job: Job, page: str, pipe: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    numbers: dict[str, int] = {}
    engine = Engine(job, room=_room, number=lambda reference: _number(reference, numbers, job.link_style))
    rooms = "url(room:{0});--closed-page:url('room:{0})')"
    document = engine.lay_out(with_page_numbers(page, rooms.format, "<a class=ref "))
    pipe.send([_take_navigation(each) for each in document.pages])
    numbers |= pipe.recv()
    pipe.send((document.write_pdf(pdf_variant=VARIANT), engine.log))


def _take_navigation(page: weasyprint.Page) -> tuple[Any, Any, Any]:
    """A link ends with its box, which cannot be sent."""
    taken = page.anchors, page.bookmarks, [(*link[:3], SimpleNamespace()) for link in page.links]
    page.anchors, page.bookmarks, page.links = {}, [], []
    return taken


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _width(text: str) -> float:
    return sum(_BRACKET if character == ")" else _DIGIT for character in text)


def _room(reference: str) -> str:
    """`reference` is an anchor, with any closing bracket after it. The room is too low to move the lines apart."""
    width = _width("00)" if reference.endswith(")") else "00")
    return (
        f'<svg xmlns="{_SVG}" width="{width / 100:g}em" height=".5em" viewBox="0 0 {width:g} 50" overflow="visible">'
        f'<image href="number:{reference}" x="-50" y="-50" width="200" height="150"/></svg>'
    )


def _number(reference: str, numbers: Mapping[str, int], style: Mapping[str, str]) -> str:
    """More than two digits are narrowed to fit. One digit stays close to the bracket or other text that follows it."""
    anchor, bracket, _ = reference.partition(")")
    text, room = f"{numbers[anchor]}{bracket}", _width(f"00{bracket}")
    width = min(_width(text), room + _SPARE)
    left = 0 if bracket else room - width
    place = {"font-size": "100", "transform": f"matrix({width / _width(text):g} 0 0 1 {50 + left:g} 100)"}
    root = ElementTree.Element("svg", xmlns=_SVG, width="200", height="150")
    ElementTree.SubElement(root, "text", {**style, **place}).text = text
    return ElementTree.tostring(root, "unicode")
