"""The functions over a row's group, such as `group_max` and `previous`. They see every row, before `where` drops any.

The files are read before the scan, to a `GroupTable` for each. The scan then adds a column for each call to its blocks.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Positions, starts_of_runs
from evidence_gen.copies.identity import Words, combine
from evidence_gen.data.base import Block
from evidence_gen.expressions.evaluation import Texts
from evidence_gen.expressions.tree import Node, signature
from evidence_gen.values.columns import BlockColumns

Cells = NDArray[Any]
"""Numbers with NaN where missing, or Python strings with "" where missing."""

_NO_GROUP = 0  # the mark of the rows whose group is not stated
_PARTS = {
    "group_max": ("max",),
    "group_min": ("min",),
    "group_mean": ("sum", "count", "min", "max"),
    "group_count": ("count",),
    "previous": ("last",),
}
_REDUCE: dict[str, Callable[[Cells, Positions], Cells]] = {
    "max": np.fmax.reduceat,
    "min": np.fmin.reduceat,
    "sum": np.add.reduceat,
    "count": np.add.reduceat,
    "last": lambda cells, starts: cells[np.roll(starts, -1) - 1],
}


@dataclass(frozen=True)
class GroupTable:
    """A line for each of some groups, and a column for each part of each call."""

    marks: Words  # 64 bits of each group's digest, rising
    columns: dict[tuple[str, str], Cells]  # by the call's signature and the part
    sha256: str = ""  # of the file whose groups these are

    @classmethod
    def of_block(cls, columns: BlockColumns, calls: Iterable[Node]) -> "GroupTable":
        marks, parts = _marks(columns), {}
        for call in calls:
            cells = _cells(columns, call.args[0]) if call.args else np.zeros(len(marks))
            for part in _PARTS[call.op]:
                parts[signature(call), part] = cells
                if part in ("sum", "count"):
                    parts[signature(call), part] = np.where(np.isnan(cells), 0.0, cells if part == "sum" else 1.0)
        return cls.merged([cls(marks, parts)])

    @classmethod
    def merged(cls, tables: Sequence["GroupTable"]) -> "GroupTable":
        marks = np.concatenate([table.marks for table in tables])
        order = np.argsort(marks, kind="stable")
        starts = starts_of_runs(marks[order])
        return cls(marks[order[starts]], {key: _REDUCE[key[1]](cells[order], starts) for key, cells in _joined(tables)})

    def digest(self) -> str:
        digest = hashlib.sha256(self.sha256.encode())
        for cells in self.columns.values():
            digest.update(repr(cells.tolist()).encode() if cells.dtype == object else cells.tobytes())
        return digest.hexdigest()


def _joined(tables: Sequence[GroupTable]) -> Iterator[tuple[tuple[str, str], Cells]]:
    """Each column of the tables, end to end. A file that holds a derived parameter ready lacks its calls."""
    for key, like in {key: cells for table in tables for key, cells in table.columns.items()}.items():
        absent = 0.0 if key[1] in ("sum", "count") else _missing(like)
        own = (each.columns.get(key, np.full(len(each.marks), absent, like.dtype)) for each in tables)
        yield key, np.concatenate(list(own))


def across_files(files: Sequence[GroupTable]) -> list[GroupTable]:
    """For each file, its groups' values over all the files. "last" becomes the value in the row before the file."""
    whole = GroupTable.merged(files)
    latest = {key: np.full_like(cells, _missing(cells)) for key, cells in whole.columns.items() if key[1] == "last"}
    tables = []
    for file in files:
        lines = np.searchsorted(whole.marks, file.marks)
        tables.append(replace(file, columns={key: latest.get(key, whole.columns[key])[lines] for key in file.columns}))
        for key in latest.keys() & file.columns.keys():
            latest[key][lines] = file.columns[key]
    return tables


class GroupColumns:
    """Adds the calls' columns to one file's blocks, which must come in order. `calls` lists inner ones first."""

    def __init__(self, table: GroupTable, calls: Iterable[Node], columns_of: Callable[[Block], BlockColumns]) -> None:
        self._marks, self._columns_of = table.marks, columns_of
        self._calls = {signature(call): call for call in calls}
        self._values = {key: _by_group(table, key, call.op) for key, call in self._calls.items()}

    def added_to(self, block: Block) -> Block:
        numbers = dict(block.numbers)
        columns = self._columns_of(block := replace(block, numbers=numbers))  # so an outer call finds the inner ones
        marks = _marks(columns)
        lines = np.searchsorted(self._marks, marks)
        for key, call in self._calls.items():
            cells = self._values[key][lines]
            if call.op == "previous":
                order = np.argsort(lines, kind="stable")
                own, starts = _cells(columns, call.args[0])[order], starts_of_runs(lines[order])
                before = np.roll(own, 1)
                before[starts] = cells[order[starts]]
                cells[order] = before
                self._values[key][lines[order[starts]]] = _REDUCE["last"](own, starts)
            cells[marks == _NO_GROUP] = _missing(cells)
            numbers[key] = cells
        return block


def _by_group(table: GroupTable, key: str, function: str) -> Cells:
    cells, *further = (table.columns[key, part] for part in _PARTS[function])
    if function == "group_mean":  # rounding must not move the mean of equal values
        with np.errstate(all="ignore"):
            cells = np.clip(cells / further[0], further[1], further[2])
    return np.append(cells, np.full(1, _missing(cells), cells.dtype))  # a spare line, in case the file has changed


def _marks(columns: BlockColumns) -> Words:
    keys = [columns.key(origin) for origin in columns.recipe.group]
    marks: Words = combine(key.words for key in keys)[0]
    for blank in (key.blank for key in keys if key.blank is not None):
        marks[blank] = _NO_GROUP
    return marks


def _cells(columns: BlockColumns, tree: Node) -> Cells:
    value = columns.value(tree)
    return np.array([*value.names, ""], object)[value.codes] if isinstance(value, Texts) else value


def _missing(like: Cells) -> str | float:
    return "" if like.dtype == object else np.nan
