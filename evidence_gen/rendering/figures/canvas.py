"""Fixed-size SVG drawings, in points from the bottom left.

Ticks are matplotlib's, but the elements are written here: its SVG renderer keeps text as text only under
a global setting, which a library must not change. Text is never parsed as mathematics, and takes the page's font.
"""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal
from xml.etree import ElementTree

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import number
from evidence_gen.rendering.escaping import add, as_pasted
from evidence_gen.rendering.theme import GREY, INK, RULE, data_url

FONTS = "'Dossier Sans', 'Dossier Symbols', sans-serif"
SIZE = 7.0
Align = Literal["left", "center", "right"]
Ticks = Sequence[tuple[float, str]]
_WIDTHS = dict.fromkeys(" ,.()ijl", 0.27) | dict.fromkeys("/-frt", 0.35) | dict.fromkeys("mwMW%…", 0.83)
_TEXT_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float  # in points
    wide: bool  # a tile that needs a whole line
    plot_data: dict[str, Any]  # what the page's script shows under the pointer


def width_of(text: str) -> float:
    """An estimate, which spares loading the font."""
    widths = (_WIDTHS.get(each) or (1.0 if ord(each) > 0x2E80 else 0.6 if each.isupper() else 0.52) for each in text)
    return SIZE * sum(widths)


def fitted(text: str, room: float) -> str:
    """Shortened in the middle if need be, since names often differ only at their ends."""
    lengths = range(min(len(text), 200), 1, -1)
    shortened = (f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}" for kept in lengths)
    return next((each for each in chain([text], shortened) if width_of(each) <= room), text[:1] + "…")


class Canvas:
    def __init__(self, width: float, height: float, wide: bool = False) -> None:
        self.width, self.height, self._wide = width, height, wide
        size = {"width": f"{width:g}pt", "height": f"{height:g}pt", "viewBox": f"0 0 {width:g} {height:g}"}
        style = {"font-family": FONTS, "font-size": f"{SIZE:g}", "stroke-linejoin": "round"}
        self._root = self._parent = ElementTree.Element("svg", size | style, xmlns="http://www.w3.org/2000/svg")

    def _path(self, shapes: NDArray[Any], style: dict[str, str]) -> None:
        """`shapes` is indexed by shape, then point, then x or y."""
        if shapes.size:
            rounded = shapes.round(2).tolist()
            outlines = (" ".join(f"{x:g} {round(self.height - y, 2):g}" for x, y in points) for points in rounded)
            add(self._parent, "path", attributes={"d": "M " + " M ".join(outlines)} | style)

    def _stroke(self, shapes: NDArray[Any], colour: str, width: float, dashes: Sequence[float]) -> None:
        dashed = {"stroke-dasharray": ",".join(map(str, dashes))} if dashes else {}
        self._path(shapes, {"fill": "none", "stroke": colour, "stroke-width": f"{width:g}"} | dashed)

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str = INK, width: float = 0.6, dashes: Sequence[float] = ()
    ) -> None:
        self._stroke(np.column_stack([x, y])[np.newaxis], colour, width, dashes)

    def segments(self, ends: ArrayLike, colour: str, width: float = 0.4, dashes: Sequence[float] = ()) -> None:
        """Each row is x, y, x, y."""
        self._stroke(np.reshape(ends, (-1, 2, 2)), colour, width, dashes)

    def area(self, x: ArrayLike, y: ArrayLike, fill: str) -> None:
        self._path(np.column_stack([x, y])[np.newaxis], {"fill": fill})

    def boxes(self, corners: ArrayLike, fill: str) -> None:
        """Each row is left, bottom, right, top."""
        self._path(np.reshape(corners, (-1, 4))[:, [[0, 1], [2, 1], [2, 3], [0, 3]]], {"fill": fill})

    def image(self, pixels: NDArray[np.uint8], left: float, bottom: float, width: float, height: float) -> None:
        """RGBA, the first row at the bottom."""
        png, (rows, columns, _) = io.BytesIO(), pixels.shape
        Image.fromarray(pixels).save(png, "PNG")
        attributes = {
            "href": data_url("image/png", png.getvalue()),
            "width": str(columns),
            "height": str(rows),
            "transform": f"matrix({width / columns:g} 0 0 {-height / rows:g} {left:g} {self.height - bottom:g})",
            "style": "image-rendering:crisp-edges;image-rendering:pixelated",
        }
        add(self._parent, "image", attributes=attributes)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: Align = "left",
        colour: str = GREY,
        *,
        bold: bool = False,
        angle: float = 0,
    ) -> None:
        """`y` is the baseline."""
        across, down = f"{round(float(x), 2):g}", f"{round(self.height - float(y), 2):g}"
        attributes = {"x": across, "y": down, "text-anchor": _TEXT_ANCHORS[align], "fill": colour}
        if bold:
            attributes["font-weight"] = "600"
        if angle:
            attributes["transform"] = f"rotate({-angle:g} {across} {down})"
        add(self._parent, "text", as_pasted(text), attributes)

    @contextmanager
    def optional(self) -> Iterator[None]:
        """What is drawn within stays hidden until the page's script asks for it."""
        self._parent = add(self._root, "g", attributes={"class": "optional", "display": "none"})
        yield
        self._parent = self._root

    def shares(self, left: float, top: float, width: float, height: float) -> list[float]:
        """A box as the page's script takes it: left, top, width and height, as shares of the canvas."""
        box = (left / self.width, 1 - top / self.height, width / self.width, height / self.height)
        return [round(float(share), 4) for share in box]

    def finish(self, **plot_data: Any) -> Drawing:
        return Drawing(ElementTree.tostring(self._root, "unicode"), self.width, self._wide, plot_data)


def nice_ticks(low: float, high: float, most: int, whole: bool = False) -> Ticks:
    values = np.asarray(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], integer=whole).tick_values(low, high))
    slack = (high - low) * 1e-9
    inside = [0.0 if abs(value) < slack else value for value in values.tolist() if low - slack <= value <= high + slack]
    return [(value, _tick_label(value, high - low)) for value in inside]


def _tick_label(value: float, reach: float) -> str:
    for power, name in ((9, "bn"), (6, "M")):
        if 2 * 10**power <= reach < 10 ** (power + 4) and value:
            return f"{number(value / 10**power)} {name}"
    return number(value, 3 - math.floor(math.log10(reach)) + max(math.floor(math.log10(abs(value) or reach)), -300))


@dataclass(frozen=True)
class Panel:
    """A rectangle of a canvas, and the ranges of data that it shows."""

    canvas: Canvas
    left: float
    bottom: float
    width: float
    height: float
    across: tuple[float, float]
    up: tuple[float, float]

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    def x(self, values: ArrayLike) -> Floats:
        share = (np.asarray(values, float) - self.across[0]) / (self.across[1] - self.across[0])
        return np.asarray(self.left + share * self.width)

    def y(self, values: ArrayLike) -> Floats:
        share = (np.asarray(values, float) - self.up[0]) / (self.up[1] - self.up[0])
        return np.asarray(self.bottom + np.clip(share, 0, 1) * self.height)

    def stairs(self, edges: ArrayLike, heights: ArrayLike) -> tuple[Floats, Floats]:
        """The outline of a histogram, from zero and back to it, with no vertex inside a flat stretch."""
        levels = self.y(np.concatenate([[0], np.ravel(heights), [0]])).round(2)
        steps = np.flatnonzero(np.diff(levels))
        return np.repeat(self.x(edges)[steps], 2), np.column_stack([levels[steps], levels[steps + 1]]).ravel()

    def label_across(self, ticks: Ticks, title: str = "") -> None:
        marks = [(x, self.bottom, x, self.bottom - 2) for x in self.x([value for value, _ in ticks])]
        self.canvas.segments([(self.left, self.bottom, self.right, self.bottom), *marks], GREY)
        taken = -math.inf
        for (x, *_), (_, label) in zip(marks, ticks, strict=True):
            spill = width_of(label) / 2
            middle = min(max(x, spill), self.canvas.width - spill)
            if middle - spill >= taken:  # else it would run into the one before
                self.canvas.text(middle, self.bottom - 9, label, "center")
                taken = middle + spill + 1
        if title:
            title = fitted(title, self.width + 24)
            middle = min(self.left + self.width / 2, self.canvas.width - width_of(title) / 2)
            self.canvas.text(middle, self.bottom - 18, title, "center", INK)

    def label_across_upright(self, ticks: Ticks, title: str) -> None:
        """For names too long to stand side by side. The title goes at the foot of the canvas."""
        self.canvas.segments([(self.left, self.bottom, self.right, self.bottom)], GREY)
        for x, (_, label) in zip(self.x([value for value, _ in ticks]), ticks, strict=True):
            self.canvas.text(x + 2.3, self.bottom - 3, label, "right", angle=90)
        self.canvas.text(self.left + self.width / 2, 4, fitted(title, self.width), "center", INK)

    def label_up(self, ticks: Ticks, rules: bool = True) -> None:
        heights = self.y([value for value, _ in ticks])
        self.canvas.segments([(self.left - 2, y, self.right if rules else self.left, y) for y in heights], RULE, 0.3)
        for y, (_, label) in zip(heights, ticks, strict=True):
            self.canvas.text(self.left - 4, y - 2.3, label, "right")

    def heading(self, text: str) -> None:
        self.canvas.text(self.left, self.top + 4, text, colour=INK, bold=True)

    def shares(self, left: float, right: float) -> list[float]:
        """The box of a stretch of the panel."""
        return self.canvas.shares(left, self.top, right - left, self.height)
