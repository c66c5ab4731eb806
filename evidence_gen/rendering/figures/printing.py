"""A drawing as the PDF holds it, and the PDF's font files."""

import unicodedata
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
from markupsafe import Markup
from matplotlib.ft2font import FT2Font, LoadFlags

from evidence_gen.rendering.environment import TEMPLATES
from evidence_gen.rendering.figures.canvas import SIZE, Drawing

_ANCHORS = {"start": ("left", 0), "middle": ("center", -50), "end": ("right", -100)}  # and the shift, in percent
_ROOM = 500  # points; a label's box is wider than any label
FONT_FILES = {  # by the URLs that the style sheet gives them
    "font:regular": TEMPLATES / "fonts/SourceSans3-Regular.ttf",
    "font:semibold": TEMPLATES / "fonts/SourceSans3-Semibold.ttf",
    "font:symbols": Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf",
}


def as_image(files: dict[str, bytes], drawing: Drawing, description: str) -> Markup:
    """Adds the image to `files`, by its URL.

    WeasyPrint sets SVG text letter by letter from the left, so Arabic and Hebrew are laid over it as page text.
    """
    root = ElementTree.fromstring(drawing.svg)
    _, _, width, height = map(float, root.attrib["viewBox"].split())
    overlays = []
    for element in root.findall("{*}text"):
        if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in element.text or ""):
            overlays.append(_overlay(element, width, height))
            root.remove(element)
        else:
            _anchor_at_start(element)
    url = f"figure:{len(files)}"
    files[url] = ElementTree.tostring(root, "unicode").encode()
    image = Markup('<img class="plot{}" alt="{}" src="{}">').format(" wide" if drawing.wide else "", description, url)
    if not overlays:
        return image
    return Markup('<div style="position:relative">{}{}</div>').format(image, Markup().join(overlays))


def _anchor_at_start(label: ElementTree.Element) -> None:
    """Anchor the label at its start, since WeasyPrint makes a separate PDF object of any other label.

    It applies no kerning to labels, so the sum of the letters' widths gives the same place.
    """
    font = "font:semibold" if "font-weight" in label.attrib else "font:regular"
    advances = [_advance(font, letter) for letter in label.text or ""]
    if all(advances):
        _, shift = _ANCHORS[label.attrib.pop("text-anchor")]
        label.set("x", f"{float(label.attrib['x']) + shift / 100 * SIZE * sum(advances):.2f}")


@cache
def _advance(font: str, letter: str) -> float:
    """In em, or 0 where the font lacks the letter."""
    face = FT2Font(str(FONT_FILES[font]))
    face.set_size(1, 72)
    glyph = face.get_char_index(ord(letter))
    return face.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance / 2**16 if glyph else 0


def _overlay(label: ElementTree.Element, width: float, height: float) -> Markup:
    align, shift = _ANCHORS[label.attrib["text-anchor"]]
    turn = label.get("transform", "0").removeprefix("rotate(").split()[0]
    style = {
        "position": "absolute",
        "left": f"{100 * float(label.attrib['x']) / width:.2f}%",
        "top": f"{100 * float(label.attrib['y']) / height:.2f}%",
        "width": f"{_ROOM}pt",
        "font-size": f"{SIZE:g}pt",
        "line-height": "1",
        "color": label.attrib["fill"],
        "text-align": align,
        "transform-origin": "0 0",
        "transform": f"rotate({turn}deg) translate({shift}%, -0.85em)",
    }
    return Markup('<div style="{}">{}</div>').format(";".join(map(":".join, style.items())), label.text)
