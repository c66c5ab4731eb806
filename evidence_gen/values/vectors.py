"""A column of lists of numbers, or of such lists as text, to a matrix."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.copies.identity import hash_of
from evidence_gen.data.arrays import from_numpy, to_floats
from evidence_gen.data.base import Fault
from evidence_gen.data.typed import is_list

Vectors = NDArray[np.float32]
"""A row for each row of data, and NaN throughout where it has no vector."""

KEPT_LENGTH = 512
_REMEDY = "Give each row one flat list of numbers, as in [0.1, -2.5, 3], all of one length."


def read_vectors(name: str, cells: pa.Array) -> Vectors:
    """Raises `Fault`. The matrix has no columns if no row has a vector."""
    if cells.null_count == len(cells):
        return np.empty((len(cells), 0), np.float32)
    try:
        lists = _split(cells) if cells.type == pa.string() else cells
        if not is_list(lists.type):
            raise Fault(f"the column '{name}' holds single values, not vectors", _REMEDY)
        lengths = np.nan_to_num(to_floats(lists.value_lengths()))
        numbers = to_floats(lists.flatten().cast(pa.float32(), safe=False))
    except pa.ArrowException:
        raise Fault(f"the column '{name}' holds something other than lists of numbers", _REMEDY) from None
    length = int(lengths.max())
    if other := int(lengths[(lengths != length) & (lengths > 0)].max(initial=0)):
        raise unequal_lengths(other, length)
    if length == 1:
        raise Fault(f"the column '{name}' holds single values, not vectors", _REMEDY)
    if length > limits.VECTOR_LENGTH:
        cause = f"the column '{name}' holds vectors of {length:,} numbers, and the limit is {limits.VECTOR_LENGTH:,}"
        raise Fault(cause, "Pool or project them first.")
    if lengths.all():
        return numbers.reshape(len(cells), length)
    vectors = np.full((len(cells), length), np.nan, np.float32)
    vectors[lengths > 0] = numbers.reshape(np.count_nonzero(lengths), length)
    return vectors


def unequal_lengths(one: int, other: int) -> Fault:
    return Fault(f"some of the vectors have {one:,} numbers, and others {other:,}", _REMEDY)


def _split(cells: pa.Array) -> pa.Array:
    """Commas, semicolons or spaces separate the numbers. An empty cell has no vector."""
    import pyarrow.compute as compute

    bare = compute.utf8_trim(compute.replace_substring(cells, ";", ","), " \t\r\n[]()")
    if compute.any(compute.match_substring_regex(bare, r",\s*,")).as_py():
        raise pa.ArrowInvalid("an empty place")
    present = from_numpy(np.nan_to_num(to_floats(compute.binary_length(bare))) > 0)
    words = compute.ascii_split_whitespace(compute.replace_substring(bare, ",", " "))
    return compute.if_else(present, words, pa.nulls(len(words), words.type))


def folded(vectors: Vectors) -> Vectors:
    """A longer vector is cut into pieces, which are added with fixed random signs. That keeps distances on average."""
    length = vectors.shape[1]
    if length <= KEPT_LENGTH:
        return vectors
    signs = np.where(hash_of([np.arange(length, dtype=np.uint64)]) & np.uint64(1), 1, -1).astype(np.float32)
    sums = np.zeros((len(vectors), KEPT_LENGTH), np.float32)
    for start in range(0, length, KEPT_LENGTH):
        piece = vectors[:, start : start + KEPT_LENGTH] * signs[start : start + KEPT_LENGTH]
        sums[:, : piece.shape[1]] += piece
    return sums
