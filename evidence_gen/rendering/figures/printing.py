"""A drawing as the PDF holds it."""

import unicodedata
from dataclasses import replace
from xml.etree import ElementTree

from markupsafe import Markup

from evidence_gen.rendering.escaping import data_url
from evidence_gen.rendering.figures.canvas import SIZE, Drawing

_ANCHORS = {"start": ("left", 0), "middle": ("center", -50), "end": ("right", -100)}  # and the shift, in percent
_ROOM = 500  # points; a label's box is wider than any label


def as_image(drawing: Drawing, description: str) -> Markup:
    """WeasyPrint sets SVG text letter by letter from the left, so Arabic and Hebrew are laid over it as page text."""
    if not any(map(_has_right_to_left, set(drawing.svg))):
        return _image(drawing, description)
    root = ElementTree.fromstring(drawing.svg)
    _, _, width, height = map(float, root.attrib["viewBox"].split())
    overlays = []
    for element in root.findall("{*}text"):
        if _has_right_to_left(element.text or ""):
            overlays.append(_overlay(element, width, height))
            root.remove(element)
    image = _image(replace(drawing, svg=ElementTree.tostring(root, "unicode")), description)
    return Markup('<div style="position:relative">{}{}</div>').format(image, Markup().join(overlays))


def _has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def _image(drawing: Drawing, description: str) -> Markup:
    classes, url = "plot wide" if drawing.wide else "plot", data_url("image/svg+xml", drawing.svg.encode())
    return Markup('<img class="{}" alt="{}" src="{}">').format(classes, description, url)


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
