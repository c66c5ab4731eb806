"""Categories, ids and groups as text, whatever type the file stores them in."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data.arrays import from_numpy, from_texts, to_floats, to_numpy, to_seconds
from evidence_gen.data.numbers import MISSING, widen

BLANK: frozenset[str | float | None] = frozenset(map(str.casefold, MISSING))


def as_text(cells: pa.Array) -> pa.Array:
    """Timestamps are in UTC, durations in seconds, and bytes that are not text in hexadecimal."""
    kind = cells.type
    if pa.types.is_timestamp(kind):
        cells = cells.view(pa.timestamp(kind.unit))
    elif pa.types.is_duration(kind):
        cells = from_numpy(to_seconds(cells))
    elif pa.types.is_float16(kind):
        cells = from_numpy(widen(to_floats(cells)))
    elif kind == pa.binary() or pa.types.is_fixed_size_binary(kind):
        return from_texts(map(_decoded, cells.to_pylist()))
    return cells.cast(pa.string())


def _decoded(cell: bytes | None) -> str | None:
    with suppress(UnicodeDecodeError):
        if (text := (cell or b"").decode()).strip().isprintable():
            return text
    return cell.hex() if cell else None


def distinct(cells: pa.Array) -> tuple[pa.Array, NDArray[np.intp]]:
    """The distinct cells as text, and each row's position among them."""
    hashable = cells.type == pa.string() or pa.types.is_integer(cells.type) or cells.type == pa.float64()
    encoded = (cells if hashable else as_text(cells)).dictionary_encode(null_encoding="encode")
    return as_text(encoded.dictionary), to_numpy(encoded.indices).astype(np.intp)


def distinct_texts(cells: pa.Array) -> tuple[list[str], NDArray[np.intp]]:
    """The same as Python's strings. A null is empty text."""
    texts, indices = distinct(cells)
    return [text or "" for text in texts.to_pylist()], indices
