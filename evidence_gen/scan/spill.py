"""Digests on disk, in 256 parts by their first byte, so that sets of any size compare in bounded memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.values.identity import Digests, Words

PARTS = 256
DIGEST_BYTES = 16

SortedDigests = tuple[Digests, Counts]
"""Digests in memory, ordered by part, and where each part starts and the last ends."""


@dataclass(frozen=True)
class Run:
    """One block's digests, ordered by part."""

    content: Words  # a row for each digest, as in the file
    starts: Counts  # of each part and of the end, in digests

    @classmethod
    def of(cls, digests: Digests) -> "Run":
        parts = (digests[0] >> np.uint64(56)).astype(np.uint8)
        order = np.argsort(parts, kind="stable")
        content = np.empty((len(order), 2), np.uint64)
        content[:, 0], content[:, 1] = digests[0].take(order), digests[1].take(order)
        return cls(content, np.append(0, np.cumsum(np.bincount(parts, minlength=PARTS))))

    @property
    def is_uneven(self) -> bool:
        """Whether a part holds far more than its share, as it does if one digest recurs often."""
        return bool(np.diff(self.starts).max() > 2 * len(self.content) / PARTS + 16)


@dataclass(frozen=True)
class Spill:
    """A file of runs. `index[stream]` holds, run after run, where each part starts and where the run ends."""

    path: Path
    index: Sequence[Counts]

    def read(self, stream: int, parts: range) -> Digests:
        bounds = self.index[stream].reshape(-1, PARTS + 1)[:, [parts.start, parts.stop]]
        digests = np.empty((int(np.diff(bounds).sum()), 2), np.uint64)
        if len(digests):
            with self.path.open("rb", buffering=0) as file:
                filled = 0
                for start, stop in bounds[bounds[:, 0] < bounds[:, 1]].tolist():
                    file.seek(start * DIGEST_BYTES)
                    if file.readinto(digests[filled : filled + stop - start].data) != (stop - start) * DIGEST_BYTES:
                        raise OSError(0, "a temporary file was cut short")
                    filled += stop - start
        return digests.T

    def load_sorted(self, parts: range) -> list[SortedDigests]:
        """Each stream's digests in a range of parts."""
        runs = (Run.of(self.read(stream, parts)) for stream in range(len(self.index)))
        return [(run.content.T, run.starts) for run in runs]


def read_sorted(streams: Sequence[SortedDigests], parts: range) -> Digests:
    """The streams' digests in a range of parts, as a copy that does not keep the other parts in memory."""
    pieces = [digests[:, starts[parts.start] : starts[parts.stop]] for digests, starts in streams]
    return np.concatenate(pieces, axis=1)


def group_parts(parts: Sequence[range], digests: int, most_bytes: int) -> list[tuple[range, ...]]:
    """Neighbouring ranges in groups that hold up to about `most_bytes` of this many digests, or else one range."""
    step = max(len(parts) * most_bytes // max(digests * DIGEST_BYTES, 1), 1)
    return [tuple(parts[start : start + step]) for start in range(0, len(parts), step)]


def divide_parts(spills: Sequence[Spill], most_bytes: int) -> list[range]:
    """As few ranges of parts as leave about `most_bytes` of these digests in each."""
    total = sum(spill.path.stat().st_size for spill in spills if spill.index)
    shares = min(max(math.ceil(total / most_bytes), 1), PARTS)
    return [range(start, stop) for start, stop in pairwise(PARTS * share // shares for share in range(shares + 1))]
