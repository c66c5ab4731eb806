"""What a table of any format gains as a recording: the file as its rows' group, and values held between samples."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Block, Fault, OrderedMap, Reading, T
from evidence_gen.data.blocks import Reader
from evidence_gen.data.files import OpenFile
from evidence_gen.data.hold import Hold
from evidence_gen.project.model import FILE_GROUP

_HASH_DIGITS = 20


def file_label(file: OpenFile | None) -> str:
    """A file's content names its group, so a copy is the same group wherever it lies and whatever it is called."""
    if file is None:
        raise Fault("`group: {per: file}` does not apply to a table in memory", "Name the column of its groups.")
    return f"SHA-256 {file.sha256_ahead()[:_HASH_DIGITS]}…"


@dataclass(frozen=True)
class RecordingReader:
    table: Reader
    label: str  # of the file, if its rows are one group
    hold: Hold | None

    @property
    def found(self) -> Sequence[str]:
        return (*self.table.found, FILE_GROUP) if self.label else self.table.found

    @property
    def units(self) -> Mapping[str, str]:
        return self.table.units

    def map(self, work: Callable[[Block], T], run: OrderedMap, advance: Callable[[int], Any]) -> Iterator[T]:
        if self.hold is None:
            return self.table.map(lambda block: work(self._labelled(block)), run, advance)
        # Filling needs the blocks in order, so it stands between two steps on threads.
        return run(work, map(self.hold.fill, self.table.map(self._labelled, run, advance)))

    def reading(self) -> Reading:
        reading = self.table.reading()
        return replace(reading, description=f"{reading.description}, {self.hold.describe()}") if self.hold else reading

    def _labelled(self, block: Block) -> Block:
        if not self.label:
            return block
        column = from_texts([self.label]).take(from_numpy(np.zeros(block.rows, np.int32)))
        return replace(block, labels={**block.labels, FILE_GROUP: column})
