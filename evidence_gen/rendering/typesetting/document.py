"""The whole PDF, set in parts side by side where the page is cut into parts.

What precedes the first cut is the front. It is followed by a blank page for each page of the parts, so that it has all
the running heads, page numbers, links and bookmarks. The parts' pages are then put beneath those. The cuts are the
page's own, so the file is the same on any number of cores.
"""

import io
from dataclasses import replace
from typing import Final

import pikepdf
import weasyprint

from evidence_gen.rendering.typesetting import Job, Log
from evidence_gen.rendering.typesetting.parts import VARIANT, Engine, Part, with_page_numbers

_CUT = "<!--part-->"
_BLANK_PAGE = '<div style="break-before:page"></div>'
_NO_RUNNING_HEADS = """<style>@page {
  @top-left { content: none !important } @top-right { content: none !important }
  @bottom-left { content: none !important } @bottom-right { content: none !important }
}</style>"""
_COMPRESSION: Final = 4  # on 3 MB of simulated counts, level 9 takes 60 times as long, for 15% fewer bytes


def typeset(job: Job) -> tuple[bytes, Log]:
    front, *bodies = job.page.split(_CUT)
    head = front.partition("<body>")[0]
    parts = [Part(replace(job, page="", attachments={}), f"{head}{_NO_RUNNING_HEADS}<body>{body}") for body in bodies]
    engine = Engine(job)
    document = _frame(engine, front, parts) if parts else None
    pdf = pikepdf.open(io.BytesIO(_write(document or engine.lay_out(job.page), job, engine)))
    results = [part.receive() for part in parts] if document else []
    _put_beneath(pdf, [pikepdf.open(io.BytesIO(content)) for content, _ in results])
    _forbid_smoothing(pdf)
    return _compressed(pdf), engine.log + [message for _, log in results for message in log]


def _frame(engine: Engine, front: str, parts: list[Part]) -> weasyprint.Document | None:
    """None in the rare case that the true page numbers make the front longer or shorter."""
    opening = len(engine.lay_out(with_page_numbers(front, lambda _: "'00'")).pages)
    pages = [page for part in parts for page in part.receive()]
    numbered = list(enumerate(pages, opening + 1))
    numbers = {anchor: number for number, (anchors, _, _) in reversed(numbered) for anchor in anchors}
    for part in parts:
        part.pipe.send(numbers)
    blanks = _BLANK_PAGE * len(pages)
    document = engine.lay_out(with_page_numbers(front, lambda anchor: f"'{numbers.get(anchor, '')}'") + blanks)
    if len(document.pages) != opening + len(pages):
        return None
    for page, blank in zip(pages, document.pages[opening:], strict=True):
        blank.anchors, blank.bookmarks, blank.links = page
    return document


def _write(document: weasyprint.Document, job: Job, engine: Engine) -> bytes:
    common = {"created": job.date, "modified": job.date, "relationship": "Data", "url_fetcher": engine}
    attached = [
        weasyprint.Attachment(file_obj=io.BytesIO(content), name=name, description=description, **common)
        for name, (description, content) in job.attachments.items()
    ]
    return bytes(document.write_pdf(pdf_variant=VARIANT, attachments=attached, uncompressed_pdf=True))


def _put_beneath(pdf: pikepdf.Pdf, parts: list[pikepdf.Pdf]) -> None:
    for number, part in enumerate(parts):
        _tag_fonts(part, number)
    pages = [page for part in parts for page in part.pages]
    for number, (page, blank) in enumerate(zip(reversed(pages), reversed(pdf.pages), strict=False)):
        name = pikepdf.Name(f"/Body{number}")
        body = page.as_form_xobject()
        body.Resources = page.resources  # all pages share them, and each would get a copy
        blank.add_resource(pdf.copy_foreign(body), pikepdf.Name.XObject, name)
        blank.contents_add(name.unparse() + b" Do\n", prepend=True)


def _tag_fonts(part: pikepdf.Pdf, number: int) -> None:
    """Different subsets of a font must have different tags (ISO 32000-1, 9.6.4), and WeasyPrint gives them the same."""
    for font in part.pages[0].resources.Font.values():
        name = str(font.BaseFont)
        letter = chr(ord("A") + (ord(name[1]) - ord("A") + number + 1) % 26)
        font.BaseFont = tagged = pikepdf.Name(f"/{letter}{name[2:]}")
        for descendant in font.get("/DescendantFonts", ()):
            descendant.BaseFont = descendant.FontDescriptor.FontName = tagged


def _forbid_smoothing(pdf: pikepdf.Pdf) -> None:
    """PDF/A allows it for no picture (ISO 19005-3, 6.2.8). A style sheet would not reach those within an SVG file."""
    for each in pdf.objects:
        if isinstance(each, pikepdf.Stream) and "/Interpolate" in each:
            each.Interpolate = False


def _compressed(pdf: pikepdf.Pdf) -> bytes:
    pikepdf.settings.set_flate_compression_level(_COMPRESSION)
    output = io.BytesIO()
    pdf.save(
        output, deterministic_id=True, fix_metadata_version=False, object_stream_mode=pikepdf.ObjectStreamMode.generate
    )
    return output.getvalue()
