"""`hold`: an empty cell keeps its column's last value, for columns that are recorded at different rates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import count
from evidence_gen.data.arrays import from_numpy, text_bytes, to_numpy, valid
from evidence_gen.data.base import Block, Wanted

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class _AgedColumn:
    """A column, and for each cell how many of its group's rows ago it was recorded."""

    cells: pa.Array
    numbers: Floats
    ages: Rows

    def then(self, later: "_AgedColumn") -> "_AgedColumn":
        numbers, ages = np.concatenate([self.numbers, later.numbers]), np.concatenate([self.ages, later.ages])
        return _AgedColumn(_joined(self.cells, later.cells), numbers, ages)

    def at(self, places: Rows) -> "_AgedColumn":
        return _AgedColumn(self.cells.take(from_numpy(places)), self.numbers[places], self.ages[places])


class Hold:
    """Fills one file's blocks, which must come in order. A marker of a missing value is held like any other value.

    Groups may take turns, as the aircraft in a traffic recording do. So each group's latest row is carried on, and
    put before the next block's rows.
    """

    def __init__(self, rows: int, group: Sequence[str], wanted: Wanted) -> None:
        """`group` names the columns that tell the groups apart. They are never filled."""
        self._most, self._group = rows, group
        self._held = [name for name in wanted.names if name not in group]
        # Only a cell's own spelling tells an empty one from a marker, so the numbers are read as labels too.
        labels = tuple(dict.fromkeys((*wanted.labels, *wanted.numbers, *group)))
        self.wanted = replace(wanted, labels=labels)
        self._carried: dict[str, _AgedColumn] = {}
        self._carried_rows: Rows = np.zeros(0, np.int64)  # the carried rows' numbers in the file
        self._rows = self._filled = 0

    def describe(self) -> str:
        return f"values held for up to {count(self._most, 'row')} ({count(self._filled, 'empty cell')} filled)"

    def fill(self, block: Block) -> Block:
        rows = np.concatenate([self._carried_rows, self._rows + np.arange(block.rows)])
        held = [name for name in self._held if name in block.labels]
        columns = {name: self._after_carried(name, block) for name in (*self._group, *held)}
        order, starts = _runs([columns[name].cells for name in self._group], rows)
        run_starts = np.maximum.accumulate(np.where(starts, np.arange(len(rows)), 0))
        numbers, labels, first = dict(block.numbers), dict(block.labels), len(self._carried_rows)
        for name in held:
            columns[name] = self._filled_in(columns[name], order, run_starts)
            labels[name] = columns[name].cells[first:]
            if name in numbers:
                numbers[name] = columns[name].numbers[first:]
        self._rows += block.rows
        latest = order[np.append(starts[1:], True)]
        latest = latest[self._rows - rows[latest] <= limits.HOLD_GAP]
        self._carried, self._carried_rows = {name: each.at(latest) for name, each in columns.items()}, rows[latest]
        return replace(block, numbers=numbers, labels=labels)

    def _after_carried(self, name: str, block: Block) -> _AgedColumn:
        numbers = block.numbers.get(name, np.zeros(block.rows))
        own = _AgedColumn(block.labels[name], numbers, np.zeros(block.rows, np.int64))
        return self._carried[name].then(own) if name in self._carried else own

    def _filled_in(self, column: _AgedColumn, order: Rows, run_starts: Rows) -> _AgedColumn:
        """`order` sorts the rows by group, and `run_starts` says where in that order each row's run begins."""
        places, empty = np.arange(len(order)), _empty(column.cells)[order]
        if not empty.any():
            return column
        recorded = np.maximum.accumulate(np.where(empty, -1, places))
        sorted_ages = places - recorded + column.ages[order[recorded]]
        fills = empty & (recorded >= run_starts) & (sorted_ages <= self._most)
        self._filled += int(np.count_nonzero(fills))
        sources, ages = places.copy(), column.ages.copy()
        sources[order[fills]], ages[order[fills]] = order[recorded[fills]], sorted_ages[fills]
        return replace(column.at(sources), ages=ages)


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


def _joined(first: pa.Array, rest: pa.Array) -> pa.Array:
    """In JSON, a column's type may change from one block to the next."""
    if first.type != rest.type:
        first, rest = first.cast(pa.string()), rest.cast(pa.string())
    return pa.concat_arrays([first, rest])


def _empty(cells: pa.Array) -> Flags:
    """Blank text, a null, or a float's NaN, which is the only gap that an array of floats can have."""
    import pyarrow.compute as compute

    if cells.type == pa.string():
        starts, _ = text_bytes(compute.utf8_trim_whitespace(cells))
        return np.asarray((starts[1:] == starts[:-1]) | ~valid(cells))
    return np.asarray(to_numpy(cells.is_null(nan_is_null=True)))
