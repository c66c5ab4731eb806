"""Users' text, kept as text in a page, an XML file or a CSV file that a spreadsheet opens."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_UNSHOWABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Word keeps its bullets at private code points of the fonts Symbol and Wingdings.
PASTED = {
    "\u2028": "\n",
    "\u2029": "\n",
    "\uf0b7": "•",
    "\uf0a7": "▪",
    "\uf076": "❖",
    "\uf0d8": "➢",
    "\uf0e0": "→",
    "\uf0fc": "✓",
    "\uf02d": "–",
    "\uf020": " ",
}
_ANY_PASTED = re.compile(f"[{''.join(PASTED)}]")


def as_pasted(text: str) -> str:
    """A word processor's bullets and line breaks, which no font draws, become the characters that they stand for."""
    return _ANY_PASTED.sub(lambda found: PASTED[found[0]], text)


def showable(text: str) -> str:
    """Control characters, which XML forbids or which would reorder a line, become their escapes."""
    return text if text.isprintable() else _UNSHOWABLE.sub(lambda control: repr(control[0])[1:-1], text)


def _never_a_formula(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return "'" + showable(cell) if cell.lstrip().startswith(("=", "+", "-", "@")) else showable(cell)


def csv_line(cells: Iterable[object]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerow(map(_never_a_formula, cells))
    return out.getvalue().encode()


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    return csv_line(header) + b"".join(map(csv_line, rows))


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
