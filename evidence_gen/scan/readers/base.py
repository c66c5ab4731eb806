"""What the scan asks of a reader, whatever the format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Wanted:
    """The columns to read, by the names that the project gives them. One column may be in both lists."""

    numbers: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # categories, ids and groups
    optional: frozenset[str] = frozenset()  # may be absent, and are then absent from the blocks too


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a table."""

    rows: int
    numbers: Mapping[str, NDArray[np.float64]]  # NaN where missing; may be read-only
    labels: Mapping[str, pa.Array]  # text as written, or the file's own type; never a dictionary


@dataclass(frozen=True)
class Reading:
    """How a file was read, for the dossier."""

    sha256: str
    size: int
    description: str  # such as "CSV, gzip, semicolons, decimal comma, header on line 3"
    blank_rows: int = 0  # between data rows


class OrderedMap(Protocol):
    """Like `map`, on threads, with a bounded number of items in flight."""

    def __call__(self, function: Callable[[T], U], items: Iterable[T], /) -> Iterator[U]: ...


class Reader(Protocol):
    """An open table whose header has been found."""

    @property
    def found(self) -> Sequence[str]:
        """The wanted names that the table holds."""

    @property
    def units(self) -> Mapping[str, str]:
        """Units that the table itself states, by wanted name."""

    def map(self, work: Callable[[Block], T], run: OrderedMap, advance: Callable[[int], Any]) -> Iterator[T]:
        """Parse each block and apply `work` to it inside `run`. `advance` hears of stored bytes as they are read."""

    def reading(self) -> Reading:
        """Known once `map` is exhausted."""
