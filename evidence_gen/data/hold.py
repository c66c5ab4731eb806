"""`hold`: an empty cell keeps its column's last value, for columns that are recorded at different rates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import count
from evidence_gen.data.arrays import from_numpy, to_numpy, valid
from evidence_gen.data.base import Block, Wanted

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class _Last:
    """A column's last cell that was not empty, in the blocks so far."""

    row: int  # in the file
    cell: pa.Array
    number: Floats


class Hold:
    """Fills one file's blocks, which must come in order. A marker of a missing value is held like any other value."""

    def __init__(self, rows: int, group: Sequence[str], wanted: Wanted) -> None:
        """`group` names the columns whose change ends a hold. They are never filled."""
        self._most, self._group = rows, group
        self._held = [name for name in wanted.names if name not in group]
        # Only a cell's own spelling tells an empty one from a marker, so the numbers are read as labels too.
        labels = tuple(dict.fromkeys((*wanted.labels, *wanted.numbers, *group)))
        self.wanted = replace(wanted, labels=labels)
        self._last: dict[str, _Last] = {}
        self._last_group: dict[str, pa.Array] = {}
        self._rows = self._group_start = self._filled = 0

    def describe(self) -> str:
        return f"values held for up to {count(self._most, 'row')} ({count(self._filled, 'empty cell')} filled)"

    def fill(self, block: Block) -> Block:
        rows = self._rows + np.arange(block.rows)
        group_starts = np.maximum.accumulate(np.where(self._starts_group(block), rows, self._group_start))
        earliest = np.maximum(group_starts, rows - self._most)
        numbers, labels = dict(block.numbers), dict(block.labels)
        for name in filter(labels.__contains__, self._held):
            labels[name], filled = self._column(name, labels[name], numbers.get(name), rows, earliest)
            if name in numbers:
                numbers[name] = filled
        self._rows, self._group_start = self._rows + block.rows, int(group_starts[-1])
        return replace(block, numbers=numbers, labels=labels)

    def _column(
        self, name: str, cells: pa.Array, numbers: Floats | None, rows: Rows, earliest: Rows
    ) -> tuple[pa.Array, Floats]:
        """`earliest` is, for each row, the first row of the file that it may take a value from."""
        numbers = np.zeros(len(cells)) if numbers is None else numbers
        last = self._last.get(name) or _Last(-1, cells[:1], numbers[:1])
        empty = _empty(cells)
        recorded = np.maximum.accumulate(np.where(empty, last.row, rows))
        fills = empty & (recorded >= earliest)
        self._filled += int(np.count_nonzero(fills))
        # Place 0 is the value from the earlier blocks.
        cells, numbers = _joined(last.cell, cells), np.concatenate([last.number, numbers])
        recorded_at = np.maximum(recorded - rows[0] + 1, 0)
        final = recorded_at[-1:]
        self._last[name] = _Last(int(recorded[-1]), cells.take(from_numpy(final)), numbers[final])
        places = np.where(fills, recorded_at, rows - rows[0] + 1)
        return cells.take(from_numpy(places)), numbers[places]

    def _starts_group(self, block: Block) -> Flags:
        """A row whose group is not stated is taken for a group of its own."""
        starts = np.zeros(block.rows, np.bool_)
        for name in self._group:
            cells = block.labels[name]
            both = _joined(self._last_group.get(name, cells[:1]), cells)
            codes = to_numpy(both.dictionary_encode(null_encoding="encode").indices)
            starts |= (codes[1:] != codes[:-1]) | _empty(cells)
            self._last_group[name] = cells[-1:]
        return starts


def _joined(first: pa.Array, rest: pa.Array) -> pa.Array:
    """In JSON, a column's type may change from one block to the next."""
    if first.type != rest.type:
        first, rest = first.cast(pa.string()), rest.cast(pa.string())
    return pa.concat_arrays([first, rest])


def _empty(cells: pa.Array) -> Flags:
    """Blank text, a null, or a float's NaN, which is the only gap that an array of floats can have."""
    import pyarrow.compute as compute

    empty = ~valid(cells)
    if cells.type == pa.string():
        empty |= to_numpy(compute.binary_length(compute.utf8_trim_whitespace(cells))) == 0
    elif pa.types.is_floating(cells.type):
        empty |= np.isnan(to_numpy(cells))
    return empty
