"""Digests on disk, in 256 parts by their first byte, so that sets of any size compare in bounded memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.copies.identity import Digests, Words

PARTS = 256
DIGEST_BYTES = 16
_WORD_BYTES = 8
_LOWEST = np.arange(PARTS, dtype=np.uint64) << np.uint64(56)  # first word, in each part


@dataclass(frozen=True)
class Run:
    """One block's digests, ordered by part."""

    content: Words  # a row for each digest, as in the file
    starts: Counts  # of each part and of the end, in digests

    @classmethod
    def of(cls, digests: Digests) -> "Run":
        """Digests may lack their second word, which is then 1. Those take half the room."""
        if len(digests) == 1:
            ordered = np.sort(digests[0])
            return cls(ordered[:, np.newaxis], np.append(np.searchsorted(ordered, _LOWEST), len(ordered)))
        parts = (digests[0] >> np.uint64(56)).astype(np.uint8)
        order = np.argsort(parts, kind="stable")
        content = np.empty((len(order), 2), np.uint64)
        content[:, 0], content[:, 1] = digests[0].take(order), digests[1].take(order)
        return cls(content, np.append(0, np.cumsum(np.bincount(parts, minlength=PARTS))))

    def __sizeof__(self) -> int:
        """Dask goes by this in spilling a worker's digests to disk."""
        return self.content.nbytes + self.starts.nbytes

    @property
    def is_uneven(self) -> bool:
        """Whether a part holds far more than its share, as it does if one digest recurs often."""
        return bool(np.diff(self.starts).max() > 2 * len(self.content) / PARTS + 16)

    def read(self, parts: range) -> Digests:
        return self.content[self.starts[parts.start] : self.starts[parts.stop]].T

    def write(self, file: BinaryIO) -> Counts:
        """Gives the run's entry in the index."""
        width = self.content.shape[1]
        entry = np.append(self.starts * width + file.tell() // _WORD_BYTES, width)
        file.write(self.content.data)
        return entry


@dataclass(frozen=True, eq=False)
class Spill:
    """A file of runs. `index[stream]` holds, for each run, where each part starts, where it ends, and its width.

    All three are in words.
    """

    path: Path
    index: Sequence[Counts]

    def read(self, stream: int, parts: range) -> Digests:
        runs = self.index[stream].reshape(-1, PARTS + 2)[:, [parts.start, parts.stop, -1]].tolist()
        digests, filled = np.ones((2, sum((stop - start) // width for start, stop, width in runs)), np.uint64), 0
        with self.path.open("rb", buffering=0) as file:
            for start, stop, width in runs:
                words = np.empty(((stop - start) // width, width), np.uint64)
                file.seek(start * _WORD_BYTES)
                if file.readinto(words.ravel().data) != words.nbytes:
                    raise OSError(0, "a temporary file was cut short")
                digests[:width, filled : filled + len(words)] = words.T
                filled += len(words)
        return digests

    @property
    def digests(self) -> int:
        entries = np.concatenate([np.zeros(0, np.int64), *self.index]).reshape(-1, PARTS + 2)
        return int(((entries[:, PARTS] - entries[:, 0]) // entries[:, -1]).sum())


def divide_parts(spills: Sequence[Spill], most_bytes: int) -> list[range]:
    """As few ranges of parts as leave about `most_bytes` of these digests in each."""
    total = DIGEST_BYTES * sum(spill.digests for spill in spills)
    shares = min(max(math.ceil(total / most_bytes), 1), PARTS)
    return [range(start, stop) for start, stop in pairwise(PARTS * share // shares for share in range(shares + 1))]
