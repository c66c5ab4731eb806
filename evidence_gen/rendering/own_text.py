"""The applicant's Markdown. Its files are read before the scan and kept in the results, which `render` works from."""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup

from evidence_gen import limits
from evidence_gen.data.records import CitedFile, FileUse
from evidence_gen.errors import Problem, ProjectError
from evidence_gen.project.model import Project
from evidence_gen.project.paths import portable
from evidence_gen.rendering.escaping import showable
from evidence_gen.rendering.theme import picture_url

_MARKDOWN = MarkdownIt("js-default")  # CommonMark with tables. Raw HTML stays text
_NOT_RELATIVE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:")
_MOST_PIXELS = (2000, 2400)  # a page at about 300 dpi


def read_own_text(project: Project) -> dict[str, CitedFile]:
    """Each Markdown file and each of its pictures, by its path in `results.json`."""
    files: dict[str, CitedFile] = {}
    for typed in project.document.text_files:
        name, path = portable(typed, project.folder), project.folder / typed
        _add(files, path, name, "text")
        for picture in _inline(_MARKDOWN.parse(files[name].content), "image"):
            if _NOT_RELATIVE.match(source := _source(picture)):
                remedy = "Save the picture beside this file, and give its path from there. Nothing is fetched."
                raise ProjectError(Problem(f"shows '{source[:80]}', which is not a relative path", remedy, name))
            _add(files, path.parent / source, _beside(name, source), "picture")
    return files


def _add(files: dict[str, CitedFile], path: Path, name: str, use: FileUse) -> None:
    most = limits.YAML_BYTES if use == "text" else limits.PICTURE_BYTES
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
        if len(content) > most:
            raise ValueError(f"it is larger than {most:,} bytes")
        is_text = use == "text"
        held = content.decode(json.detect_encoding(content)) if is_text else picture_url(name, content, _MOST_PIXELS)
    except (OSError, ValueError) as error:
        reason = "it is not in UTF-8" if isinstance(error, UnicodeError) else getattr(error, "strerror", error)
        remedy = "`document.text` takes Markdown in UTF-8, whose pictures are PNG, JPEG or SVG files, named from there."
        raise ProjectError(Problem(f"cannot be used as a chapter's {use}: {reason}", remedy, name)) from None
    found = CitedFile(use, hashlib.sha256(content).hexdigest(), len(content), content=held)
    if files.setdefault(name, found) != found:
        raise ProjectError(Problem("is the name of two files", "Give their paths from the project's folder.", name))


def as_html(name: str, files: Mapping[str, CitedFile]) -> Markup:
    tokens = _MARKDOWN.parse(files[name].content)
    for token in tokens:
        if token.type.startswith("heading_"):  # below the chapter's own, and out of the PDF's bookmarks
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
            token.attrs = {"class": "plain"} if token.nesting > 0 else {}
    for node in SyntaxTreeNode(tokens).walk():
        if node.type == "table":
            _share_width([row.children for part in node.children for row in part.children])
    for picture in _inline(tokens, "image"):
        picture.attrs["src"] = files[_beside(name, _source(picture))].content
    # A link's address is printed after its text, and leads nowhere.
    for start, end in zip(list(_inline(tokens, "link_open")), list(_inline(tokens, "link_close")), strict=True):
        start.type = end.type = "text"
        end.content = "" if start.markup == "autolink" else f" ({unquote(str(start.attrs['href']))})"
    return Markup(showable(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})))


def _share_width(rows: Sequence[Sequence[SyntaxTreeNode]]) -> None:
    """Each column gets a share by its longest text. Left to itself, a wide table would run off the page."""
    longest = [max(len(cell.children[0].content) for cell in column) for column in zip(*rows, strict=True)]
    widths = [min(length, 40) + 4 for length in longest]
    for heading, width in zip(rows[0], widths, strict=True):
        heading.attrs["style"] = f"width:{width / sum(widths):.1%};{heading.attrs.get('style', '')}"


def _inline(tokens: Sequence[Token], kind: str) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or () if child.type == kind)


def _source(picture: Token) -> str:
    return unquote(str(picture.attrs["src"])).replace("\\", "/")


def _beside(name: str, source: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), source))
