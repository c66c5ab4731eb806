"""JSON: one object on each line, or one document that holds a list of them."""

import re
from pathlib import PurePosixPath

from evidence_gen.data.base import Preview, Wanted
from evidence_gen.data.blocks import Reader
from evidence_gen.data.formats.json.document import DocumentReader, preview_document
from evidence_gen.data.formats.json.lines import LinesReader, preview_lines
from evidence_gen.data.formats.json.records import DECODER
from evidence_gen.data.text import Text, decode
from evidence_gen.project.model import Csv


def read(text: Text, wanted: Wanted, csv: Csv) -> Reader:
    return (DocumentReader if _is_document(text) else LinesReader)(text, wanted, csv)


def preview(text: Text, csv: Csv) -> Preview:
    return (preview_document if _is_document(text) else preview_lines)(text, csv)


def _is_document(text: Text) -> bool:
    """A lone object is one row, unless it holds a list of objects or spans lines."""
    opening = text.opening[text.start :].lstrip()
    if opening.startswith(b"["):
        return True
    first, _, rest = opening.partition(b"\n")
    if {".jsonl", ".ndjson"} & set(PurePosixPath(text.file.name.lower()).suffixes):
        return False
    try:
        DECODER.decode(decode(first))
    except (ValueError, RecursionError):
        return not (first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{"))
    return not rest.strip() and bool(re.search(rb":\s*\[\s*[{\[]", first))
