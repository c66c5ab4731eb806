"""What every reader does alike: cut serially, parse on threads, and account for the blocks in order."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from evidence_gen.data.base import Blanks, Block, Fault, OrderedMap, Reading, Stretch, StretchRead, T
from evidence_gen.data.files import OpenFile
from evidence_gen.data.folder_columns import FolderColumns
from evidence_gen.data.marks import MarkedNumber
from evidence_gen.data.names import FoundColumns

BLOCK_BYTES = 3 * 2**20  # of text
BLOCK_ROWS = 2**16  # of a typed table
VECTOR_ROWS = 2**9  # of one whose cells are lists

IN_MEMORY = "(table in memory)"  # in place of a file's name

Piece = TypeVar("Piece")


@dataclass(frozen=True)
class BlockNotes:
    """What a block adds to the account of its file."""

    blanks: Blanks = field(default_factory=Blanks)
    marks: tuple[MarkedNumber, ...] = ()
    content: tuple[bytes, ...] = ()  # to hash, where there is no file


class TableReader(ABC, Generic[Piece]):
    """An open table whose header has been found. A format supplies `pieces` and `parse`."""

    is_divisible: ClassVar[bool] = False  # cutting is quick, and the stretches that read alike describe the whole

    def __init__(self, columns: FoundColumns, file: OpenFile | None) -> None:
        self.columns, self.file = columns, file
        self.from_folders = FolderColumns()
        self.stretch: Stretch | None = None  # where other pieces are left to other readers
        self._name = file.name if file else IN_MEMORY
        self._blanks = Blanks(data=False)
        self._pieces_before = self._pieces_within = 0
        self._reading: Reading | None = None

    @property
    def found(self) -> Sequence[str]:
        """The wanted names that the table holds."""
        return tuple({**self.columns.places, **self.from_folders.numbers, **self.from_folders.labels})

    @property
    def units(self) -> Mapping[str, str]:
        """Units that the table itself states, by wanted name."""
        return {**self.columns.units, **self.from_folders.units}

    @abstractmethod
    def pieces(self) -> Iterator[Piece]:
        """Cuts the table up, on one thread."""

    @abstractmethod
    def parse(self, piece: Piece) -> tuple[Block, BlockNotes]:
        """Runs on any thread."""

    @abstractmethod
    def describe(self) -> str:
        """How the table was read. Called once, after the last block."""

    def note(self, notes: BlockNotes) -> None:
        """Called for each block, in order."""
        self._blanks = self._blanks.then(notes.blanks)

    def fingerprint(self) -> tuple[str, int]:
        """The hash and the size of what was read."""
        assert self.file
        return self.file.sha256(), self.file.size

    def map(self, work: Callable[[Block], T], run: OrderedMap, advance: Callable[[int], Any]) -> Iterator[T]:
        """Parses each block and applies `work` to it inside `run`. `advance` is told of the bytes that are read."""

        def step(piece: Piece | Fault) -> tuple[list[T], BlockNotes]:
            if isinstance(piece, Fault):
                raise piece
            block, notes = self.parse(piece)
            return [work(self.from_folders.added_to(block))] if block.rows else [], notes

        try:
            for results, notes in run(step, self._produce(advance)):
                self.note(notes)
                yield from results
            part = StretchRead(self._pieces_before, self._pieces_before + self._pieces_within, self._blanks)
            self._reading = Reading(
                *self.fingerprint(), self.describe(), self._blanks.between, stretch=part if self.stretch else None
            )
        except Fault as fault:
            change = self.file.change() if self.file else None
            raise (change or fault).named(self._name) from None

    def reading(self) -> Reading:
        assert self._reading, "the table has not been read to its end"
        return self._reading

    def _pieces_of(self, stretch: Stretch) -> Iterator[Piece]:
        """A piece belongs to the stretch of the file that had been reached when it was cut."""
        if not (self.is_divisible and self.file):
            raise Fault("a file of this format cannot be read in stretches", "Read it whole.")
        for piece in self.pieces():
            reached = min(self.file.position * stretch.count // self.file.size, stretch.count - 1)
            if reached < stretch.number:
                self._pieces_before += 1
            elif reached == stretch.number:
                self._pieces_within += 1
                yield piece

    def _produce(self, advance: Callable[[int], Any]) -> Iterator[Piece | Fault]:
        """A fault queues behind the pieces before it, so that the file's first is reported on any number of threads."""
        reported = 0
        try:
            for piece in self._pieces_of(self.stretch) if self.stretch else self.pieces():
                if self.file:
                    advance(self.file.position - reported)
                    reported = self.file.position
                yield piece
        except Fault as fault:
            yield fault
        if self.file and reported < self.file.size:
            advance(self.file.size - reported)


class Reader(Protocol):
    """What later steps use of an open table. See `TableReader`."""

    @property
    def found(self) -> Sequence[str]: ...

    @property
    def units(self) -> Mapping[str, str]: ...

    def map(self, work: Callable[[Block], T], run: OrderedMap, advance: Callable[[int], Any]) -> Iterator[T]: ...

    def reading(self) -> Reading: ...


def blocks_of(table: Reader) -> Iterator[Block]:
    """One after another, on this thread, and with no report of progress."""
    return table.map(lambda block: block, map, lambda _: None)
