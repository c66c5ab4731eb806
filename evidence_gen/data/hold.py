"""`hold`: an empty cell keeps its column's last value, for columns that are recorded at different rates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.common.arrays import Flags
from evidence_gen.common.wording import count
from evidence_gen.data.arrays import from_numpy, text_bytes, to_numpy, valid
from evidence_gen.data.base import Block, Wanted

Rows = NDArray[np.int64]


class Hold:
    """Fills one file's blocks, which must come in order. A marker of a missing value is held like any other value.

    Groups may take turns, as the aircraft in a traffic recording do. So each group's latest row is carried on, and
    put before the next block's rows.
    """

    def __init__(self, rows: int, group: Sequence[str], wanted: Wanted) -> None:
        """`group` names the columns that tell the groups apart. They are never filled."""
        self._most, self._group = rows, set(group)
        # Only a cell's own spelling tells an empty one from a marker, so the numbers are read as labels too.
        labels = tuple(dict.fromkeys((*wanted.labels, *wanted.numbers, *group)))
        self.wanted = replace(wanted, labels=labels)
        self._carried: list[Block] = []
        self._ages: dict[str, Rows] = {}  # of the carried cells: how many of its group's rows ago each was recorded
        self._carried_rows: Rows = np.zeros(0, np.int64)  # the carried rows' numbers in the file
        self._rows = self._filled = 0

    def describe(self) -> str:
        return f"values held for up to {count(self._most, 'row')} ({count(self._filled, 'empty cell')} filled)"

    def fill(self, block: Block) -> Block:
        joined = Block.joined([*self._carried, replace(block, lines=None)])
        rows = np.concatenate([self._carried_rows, self._rows + np.arange(block.rows)])
        self._rows += block.rows
        order, starts = _runs([joined.labels[name] for name in self._group], rows)
        run_starts = np.maximum.accumulate(np.where(starts, np.arange(len(rows)), 0))
        latest = order[np.append(starts[1:], True)]
        latest = latest[self._rows - rows[latest] <= limits.HOLD_GAP]
        numbers, labels = dict(joined.numbers), dict(joined.labels)
        for name in joined.labels.keys() - self._group:
            ages = np.pad(self._ages.get(name, rows[:0]), (0, block.rows))
            sources = self._sources(labels[name], ages, order, run_starts)
            labels[name], self._ages[name] = labels[name].take(from_numpy(sources)), ages[latest]
            if name in numbers:
                numbers[name] = numbers[name][sources]
        self._carried, self._carried_rows = [Block(len(rows), numbers, labels).at(latest)], rows[latest]
        own = slice(len(rows) - block.rows, None)
        own_labels = {name: cells[own] for name, cells in labels.items()}
        return replace(block, numbers={name: cells[own] for name, cells in numbers.items()}, labels=own_labels)

    def _sources(self, cells: pa.Array, ages: Rows, order: Rows, run_starts: Rows) -> Rows:
        """The row that each cell takes its value from. Updates the `ages` of those that are filled.

        `order` sorts the rows by group, and `run_starts` says where in that order each row's run begins.
        """
        places, empty = np.arange(len(order)), _empty(cells)[order]
        recorded = np.maximum.accumulate(np.where(empty, -1, places))
        sorted_ages = places - recorded + ages[order[recorded]]
        fills = empty & (recorded >= run_starts) & (sorted_ages <= self._most)
        self._filled += int(np.count_nonzero(fills))
        places[order[fills]], ages[order[fills]] = order[recorded[fills]], sorted_ages[fills]
        return places


def _runs(keys: Sequence[pa.Array], rows: Rows) -> tuple[Rows, Flags]:
    """The order that sorts rows by group, and which of the sorted rows start a run. Values are held within a run.

    A run ends with its group, or at a long gap. A row whose group is not stated is a run of its own.
    """
    codes = [to_numpy(cells.dictionary_encode(null_encoding="encode").indices) for cells in keys]
    order = np.lexsort([rows, *codes]) if codes else np.arange(len(rows))
    starts = np.append(True, np.diff(rows[order]) > limits.HOLD_GAP)
    for cells, code in zip(keys, codes, strict=True):
        starts |= np.append(True, np.diff(code[order]) != 0) | _empty(cells)[order]
    return order, starts


def _empty(cells: pa.Array) -> Flags:
    """Blank text, a null, or a float's NaN, which is the only gap that an array of floats can have."""
    import pyarrow.compute as compute

    if cells.type == pa.string():
        starts, _ = text_bytes(compute.utf8_trim_whitespace(cells))
        return np.asarray((starts[1:] == starts[:-1]) | ~valid(cells))
    return np.asarray(to_numpy(cells.is_null(nan_is_null=True)))
