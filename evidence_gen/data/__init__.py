"""Tables in any supported format, as blocks of the wanted columns. No row is lost or guessed at: bad input is refused.

`formats` picks the reader, and `blocks` drives it. `names` and `numbers` hold the rules that all formats share.
"""

from evidence_gen.data.arrays import from_numpy, from_texts, text_bytes, to_floats, to_numpy, to_seconds, valid, whole
from evidence_gen.data.base import Block, OrderedMap, Preview, Reader, Reading, Wanted
from evidence_gen.data.floats import widen
from evidence_gen.data.folders import data_files
from evidence_gen.data.formats import open_table
from evidence_gen.data.previews import preview

__all__ = [
    "Block",
    "OrderedMap",
    "Preview",
    "Reader",
    "Reading",
    "Wanted",
    "data_files",
    "from_numpy",
    "from_texts",
    "open_table",
    "preview",
    "text_bytes",
    "to_floats",
    "to_numpy",
    "to_seconds",
    "valid",
    "whole",
    "widen",
]
