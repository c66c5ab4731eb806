"""A run of chapters, laid out once and drawn in a process of its own.

A page reference depends on the other parts. So the layout keeps the room of two digits for it, as an image. That image
holds another, which WeasyPrint fetches only as it draws, when the numbers are known.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import Any, cast
from xml.etree import ElementTree

import weasyprint

from evidence_gen.rendering.typesetting import Job, Log
from evidence_gen.rendering.typesetting.engine import VARIANT, Engine, with_page_numbers

_SVG = "http://www.w3.org/2000/svg"
_DIGIT = 49.7  # the width of a digit, at a font size of 100
_BRACKET = 30.3  # the width of a closing bracket
_SPARE = 14  # of the space beside the number, which a third digit may take
# A fork spares loading WeasyPrint again. Only on Linux is it safe, and only before Pango has started its threads.
_PROCESSES = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")


@dataclass(frozen=True)
class Navigation:
    """Of one page, as `weasyprint.Page` holds it."""

    anchors: dict[str, Any]
    bookmarks: list[Any]
    links: list[Any]

    @classmethod
    def take_from(cls, page: weasyprint.Page) -> "Navigation":
        taken = cls(page.anchors, page.bookmarks, [(*link[:3], SimpleNamespace()) for link in page.links])
        cls({}, [], []).give_to(page)
        return taken

    def give_to(self, page: weasyprint.Page) -> None:
        page.anchors, page.bookmarks, page.links = self.anchors, self.bookmarks, self.links


class Part:
    """Call `pages`, `draw` and `result`, once each and in this order."""

    def __init__(self, job: Job, page: str) -> None:
        (inbox, self._outbox), (self._inbox, outbox) = _PROCESSES.Pipe(duplex=False), _PROCESSES.Pipe(duplex=False)
        self._process = _PROCESSES.Process(target=_work, args=(job, page, inbox, outbox), daemon=True)
        with inbox, outbox:
            self._process.start()

    def pages(self) -> list[Navigation]:
        return cast(list[Navigation], self._receive())

    def draw(self, page_numbers: Mapping[str, int]) -> None:
        self._outbox.send(page_numbers)

    def result(self) -> tuple[bytes, Log]:
        result = cast(tuple[bytes, Log], self._receive())
        self._process.join()
        return result

    def _receive(self) -> object:
        try:
            return self._inbox.recv()
        except EOFError:
            self._process.join()
            sys.exit(abs(self._process.exitcode or 1))


def _work(job: Job, page: str, inbox: Connection, outbox: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    numbers: dict[str, int] = {}
    engine = Engine(job, room=_room, number=lambda reference: _number(reference, numbers, job.link_style))
    rooms = "url(room:{0});--closed-page:url('room:{0})')"
    document = engine.lay_out(with_page_numbers(page, rooms.format, "<a class=ref "))
    outbox.send([Navigation.take_from(each) for each in document.pages])
    numbers |= inbox.recv()
    outbox.send((document.write_pdf(pdf_variant=VARIANT), engine.log))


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
