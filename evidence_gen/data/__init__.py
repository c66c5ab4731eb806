"""Tables in any supported format, as blocks of the wanted columns. No row is lost or guessed at: bad input is refused.

`sources` is the way in. `storage` knows where files come from, `formats` how they are read, and `blocks` drives that.
"""

from evidence_gen.data.arrays import from_numpy, from_texts, text_bytes, to_floats, to_numpy, to_seconds, valid, whole
from evidence_gen.data.base import Block, OrderedMap, Preview, Reading, Wanted
from evidence_gen.data.blocks import Reader
from evidence_gen.data.numbers import widen

__all__ = [
    "Block",
    "OrderedMap",
    "Preview",
    "Reader",
    "Reading",
    "Wanted",
    "from_numpy",
    "from_texts",
    "text_bytes",
    "to_floats",
    "to_numpy",
    "to_seconds",
    "valid",
    "whole",
    "widen",
]
