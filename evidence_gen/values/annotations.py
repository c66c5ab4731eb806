"""A block's labels: the ground truth that a model learns or is tested against."""

import zlib

import numpy as np

from evidence_gen.common.arrays import Flags
from evidence_gen.copies.identity import Digests, starts_of_equal
from evidence_gen.expressions.texts import Texts, text_key

_LABEL_BITS = np.uint64(2**32 - 1)


def with_labels(inputs: Digests, labels: Texts, known: Flags) -> Digests:
    """For each row that has its label and all its inputs: 96 bits of the inputs' digest, then 32 of the label's."""
    words = np.array([zlib.crc32(text_key(name).encode()) for name in labels.names], np.uint64)
    rows = np.flatnonzero(known & (labels.codes >= 0))
    return np.stack([inputs[0, rows], inputs[1, rows] & ~_LABEL_BITS | words[labels.codes[rows]]])


def conflicting(labelled: Digests) -> tuple[Digests, int]:
    """From the output of `with_labels`: each input that has several labels, in order, and the rows of them all."""
    ordered = labelled.take(np.lexsort(labelled[::-1]), axis=1)
    inputs = np.stack([ordered[0], ordered[1] & ~_LABEL_BITS])
    starts = starts_of_equal(inputs)
    rows = np.diff(starts, append=inputs.shape[1])
    several = ordered[1, starts] != ordered[1, starts + rows - 1]
    return inputs[:, starts[several]], int(rows[several].sum())
