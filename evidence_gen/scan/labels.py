"""Categories, ids and groups as text, whatever type the file stores them in."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.scan.readers.arrays import to_numpy

BLANK: frozenset[str | float | None] = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})


def distinct_texts(cells: pa.Array) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct cells as text, and each row's position among them. A null is empty text."""
    encoded = cells.dictionary_encode(null_encoding="encode")
    texts = encoded.dictionary.cast(pa.string()).to_pylist()
    return [text or "" for text in texts], to_numpy(encoded.indices).astype(np.intp)
