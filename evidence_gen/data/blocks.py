"""What every reader does alike: cut serially, parse on threads, and account for the blocks in order."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Flags
from evidence_gen.data.base import Block, Fault, OrderedMap, Reading, T
from evidence_gen.data.files import OpenFile
from evidence_gen.data.hold import Hold
from evidence_gen.data.names import FoundColumns

BLOCK_BYTES = 3 * 2**20  # in a block of a text file
BLOCK_ROWS = 2**16  # in a block of a typed table
VECTOR_ROWS = 2**9  # in a block of a table whose cells are lists

IN_MEMORY = "(table in memory)"  # in place of a file's name

Piece = TypeVar("Piece")


class TableReader(ABC, Generic[Piece]):
    """An open table whose header has been found. A format supplies `pieces` and `parse`."""

    def __init__(self, columns: FoundColumns, file: OpenFile | None) -> None:
        self.columns, self.file = columns, file
        # Columns that the file does not store, since all its rows have one value in them, as a key=value folder's.
        self.constants = Block(1, {}, {})
        self.hold: Hold | None = None
        self.in_order: list[Callable[[Block], Block]] = []  # further steps that each block takes after `hold`
        self._name = file.name if file else IN_MEMORY
        self._reading: Reading | None = None

    @property
    def found(self) -> Sequence[str]:
        """The wanted names that the table holds."""
        return tuple({**self.columns.places, **self.constants.numbers, **self.constants.labels})

    @property
    def units(self) -> Mapping[str, str]:
        """Units that the table itself states, by wanted name."""
        return self.columns.units

    @abstractmethod
    def pieces(self) -> Iterator[Piece]:
        """Cuts the table up, on one thread."""

    @abstractmethod
    def parse(self, piece: Piece) -> Block:
        """Runs on any thread."""

    @abstractmethod
    def describe(self) -> str:
        """How the table was read. Called once, after the last block."""

    def fingerprint(self) -> tuple[str, int]:
        """The hash and the size of what was read."""
        assert self.file
        return self.file.sha256(), self.file.size

    def map(self, work: Callable[[Block], T], run: OrderedMap, advance: Callable[[int], Any]) -> Iterator[T]:
        """Parses each block and applies `work` to it inside `run`. `advance` is told of the bytes that are read."""
        steps = [self.hold.fill, *self.in_order] if self.hold else self.in_order
        try:
            if steps:  # they need the blocks in order, so they stand between two steps on threads
                blocks = self._parsed(lambda block: block, run, advance)
                for step in steps:
                    blocks = map(step, blocks)
                yield from run(work, blocks)
            else:
                yield from self._parsed(work, run, advance)
        except Fault as fault:
            change = self.file.change() if self.file else None
            raise (change or fault).named(self._name) from None

    def reading(self) -> Reading:
        assert self._reading, "the table has not been read to its end"
        return self._reading

    def _parsed(self, work: Callable[[Block], T], run: OrderedMap, advance: Callable[[int], Any]) -> Iterator[T]:
        def step(piece: Piece | Fault) -> tuple[list[T], Flags | None]:
            if isinstance(piece, Fault):
                raise piece
            block = self.parse(piece)
            return [work(self._with_constants(block))] if block.rows else [], block.blank

        between, latest = 0, np.zeros(0, np.intp)  # the latest data row, counted back from the next block's start
        for results, blank in run(step, self._produce(advance)):
            yield from results
            if blank is not None and len(rows := np.append(latest, np.flatnonzero(~blank))):
                between += int(rows[-1] - rows[0]) + 1 - len(rows)
                latest = rows[-1:] - len(blank)
        sha256, size = self.fingerprint()
        description = f"{self.describe()}, {self.hold.describe()}" if self.hold else self.describe()
        self._reading = Reading(sha256, size, description, between, self.file.cut_lines if self.file else 0)

    def _with_constants(self, block: Block) -> Block:
        numbers = {name: np.repeat(one, block.rows) for name, one in self.constants.numbers.items()}
        labels = {name: pa.repeat(one[0], block.rows) for name, one in self.constants.labels.items()}
        return replace(block, numbers={**block.numbers, **numbers}, labels={**block.labels, **labels})

    def _produce(self, advance: Callable[[int], Any]) -> Iterator[Piece | Fault]:
        """The pieces. A fault is passed on as the last of them, so that faults in earlier pieces are reported first."""
        reported = 0
        try:
            for piece in self.pieces():
                if self.file:
                    advance(self.file.position - reported)
                    reported = self.file.position
                yield piece
        except Fault as fault:
            yield fault
        if self.file and reported < self.file.size:
            advance(self.file.size - reported)


Reader = TableReader[Any]


def blocks_of(table: Reader) -> Iterator[Block]:
    """A table's blocks, parsed on this thread and with no report of progress."""
    return table.map(lambda block: block, map, lambda _: None)
