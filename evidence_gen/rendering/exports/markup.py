"""Building XML whose attributes and text come from users."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from evidence_gen.rendering.text import showable


def add(parent: Element, path: str, text: str | None = None, attributes: dict[str, str] | None = None) -> Element:
    """Append nested elements, such as "TYPE/SPEC-OBJECT-TYPE-REF". The innermost gets the text and the attributes."""
    for tag in path.split("/"):
        parent = ElementTree.SubElement(parent, tag)
    parent.text = text and showable(text)
    parent.attrib |= {name: showable(value) for name, value in (attributes or {}).items()}
    return parent


def xml_bytes(root: Element) -> bytes:
    ElementTree.indent(root, " ")
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode").encode() + b"\n"
