"""Digests on disk, in 256 parts by their first byte, so that sets of any size compare in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evidence_gen.common.arrays import Counts
from evidence_gen.values.identity import Digests

PARTS = 256
DIGEST_BYTES = 16


@dataclass(frozen=True)
class Run:
    """One block's digests, ordered by part."""

    content: bytes
    starts: Counts  # of each part and of the end, in digests

    @classmethod
    def of(cls, digests: Digests) -> "Run":
        parts = (digests[0] >> np.uint64(56)).astype(np.uint8)
        order = np.argsort(parts, kind="stable")
        starts = np.append(0, np.cumsum(np.bincount(parts, minlength=PARTS)))
        return cls(np.stack([half.take(order) for half in digests], axis=1).tobytes(), starts)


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
