"""What the scan asks of a reader, whatever the format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data.arrays import from_numpy
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Csv

T = TypeVar("T")
U = TypeVar("U")

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
CHOOSE_SHEET = "Name the one to read under `csv:`, as `sheet:`."
EXPORT_WITH_HEADER = "Export it again, with a header that names its columns."


@dataclass(frozen=True)
class Wanted:
    """The columns to read, by the names that the project gives them. One column may be in both lists."""

    numbers: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # categories, ids and groups
    optional: frozenset[str] = frozenset()  # may be absent, and are then absent from the blocks too
    vectors: frozenset[str] = frozenset()  # the labels whose cells are lists of numbers, or such lists as text
    categories: frozenset[tuple[str, str]] = frozenset()  # each column with each of its declared categories, folded
    refuses_totals: bool = True  # not where rows are matched by a key, which may well be `total`

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.numbers + self.labels))

    @property
    def required(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.optional)


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a table."""

    rows: int
    numbers: Mapping[str, NDArray[np.float64]]  # NaN where missing; may be read-only
    labels: Mapping[str, pa.Array]  # text as written, or the file's own type; never a dictionary
    lines: Sequence[int] | NDArray[np.int64] | None = None  # where each row starts, in a text file or a sheet
    blank: NDArray[np.bool_] | None = None  # flags the blank rows that were left out, among all that were read

    @property
    def layout(self) -> object:
        """Equal for blocks that can be joined."""
        return self.numbers.keys(), {name: cells.type for name, cells in self.labels.items()}, self.lines is None

    def at(self, rows: NDArray[np.intp]) -> "Block":
        places = from_numpy(rows)
        numbers = {name: cells.take(rows) for name, cells in self.numbers.items()}
        labels = {name: cells.take(places) for name, cells in self.labels.items()}
        return Block(len(rows), numbers, labels, None if self.lines is None else np.asarray(self.lines).take(rows))

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        numbers = {name: np.concatenate([each.numbers[name] for each in blocks]) for name in blocks[0].numbers}
        labels = {name: pa.concat_arrays([each.labels[name] for each in blocks]) for name in blocks[0].labels}
        lines = [each.lines for each in blocks if each.lines is not None]
        return cls(sum(each.rows for each in blocks), numbers, labels, np.concatenate(lines) if lines else None)


@dataclass(frozen=True)
class Reading:
    """How a file was read, for the dossier."""

    sha256: str
    size: int
    description: str  # such as "CSV, gzip, semicolons, decimal comma, header on line 3"
    blank_rows: int = 0  # between data rows
    cut_lines: int = 0  # a last line that was cut off, and is no row


class OrderedMap(Protocol):
    """Like `map`, on threads, with a bounded number of items in flight."""

    def __call__(self, function: Callable[[T], U], items: Iterable[T], /) -> Iterator[U]: ...


@dataclass(frozen=True)
class Preview:
    """What a file's table is called and how to open it, where its columns are not known in advance."""

    names: Sequence[str]  # as written, without the columns that hold lists or records
    csv: Csv  # the given settings, and those that the file turns out to need
    headerless: bool = False  # the names are those of `csv.header`
    formatted: frozenset[str] = frozenset()  # columns of numbers that read as other text, such as a sheet's 55%
    others: Sequence[str] = ()  # the file's arrays that are no part of this table


def made_up_names(width: int) -> tuple[str, ...]:
    """For a table that has no header."""
    return tuple(f"column_{place + 1}" for place in range(width))


class Fault(Exception):
    """Bad input, met by code that does not know the table's name. Callers of the package see a `DataError`."""

    def __init__(self, cause: str, remedy: str, line: int | None = None) -> None:
        super().__init__(cause, remedy, line)
        self.cause, self.remedy, self.line = cause, remedy, line

    def named(self, name: str) -> DataError:
        return DataError(Problem(self.cause, self.remedy, file=name, line=self.line))


def damaged(kind: str, reason: str) -> Fault:
    return Fault(f"the {kind} file is truncated or damaged: {reason}", "Copy or export the file again.")


@contextmanager
def intact(kind: str) -> Iterator[None]:
    """On a damaged file, libraries raise errors of every kind. Their words are left out, since they may hold a path."""
    try:
        yield
    except (Fault, DataError):
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # Rust's cannot be imported
            raise
        raise damaged(kind, "it cannot be decoded, or asks for more memory than is free") from None


def shown(text: str) -> str:
    """A cell or name for a message: quoted, short, and with no control characters."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
