"""Counts of consecutive rows, merged into exactly what those rows would give as one block."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import is_dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


def merged(earlier: Any, later: Any) -> Any:
    """Numbers add up. A dict or a dataclass merges part by part, unless it has a method `merge`."""
    if earlier is None or later is None:
        return later if earlier is None else earlier
    if isinstance(earlier, dict):
        return {key: merged(part, later[key]) for key, part in earlier.items()}
    if hasattr(earlier, "merge"):
        return earlier.merge(later)
    return by_field(earlier, later) if is_dataclass(earlier) else earlier + later


def by_field(earlier: T, later: T, **settled: object) -> T:
    """Merges two dataclasses in all fields but the `settled` ones, whose values are given."""
    parts = {name: merged(part, getattr(later, name)) for name, part in vars(earlier).items() if name not in settled}
    return type(earlier)(**parts, **settled)


class Merger(Generic[T]):
    """Lets tables wait until they are as large as all before them, so that merging many takes linear time."""

    def __init__(self, merge: Callable[[Sequence[T]], T], size: Callable[[T], int]) -> None:
        self._merge, self._size = merge, size
        self._tables: list[T] = []
        self._room = 0

    def add(self, table: T | None) -> None:
        if table is not None:
            self._tables.append(table)
            self._room -= self._size(table)
            if self._room < 0:
                self.merged()

    def merged(self, more: Iterable[T | None] = ()) -> T | None:
        """All tables so far, and any `more`, as one. None without a table."""
        for table in more:
            self.add(table)
        if len(self._tables) > 1:
            self._tables = [self._merge(self._tables)]
        self._room = sum(map(self._size, self._tables))
        return self._tables[0] if self._tables else None
