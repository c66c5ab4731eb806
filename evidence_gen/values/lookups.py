"""Small tables whose columns are joined to each row by a key. They are read whole, before the scan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evidence_gen import limits
from evidence_gen.common.arrays import Positions
from evidence_gen.common.cells import cell_key
from evidence_gen.data.arrays import from_numpy, from_texts, to_numpy
from evidence_gen.data.base import Block, Fault, Reading, Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.sources import source_at
from evidence_gen.data.typed import as_text
from evidence_gen.expressions.evaluation import Texts, Value
from evidence_gen.expressions.tree import Kind, walk
from evidence_gen.project.expressions import all_trees
from evidence_gen.project.model import Lookup, Project
from evidence_gen.values.cells import column_units, read_column, read_texts


@dataclass(frozen=True)
class LookupTable:
    """A row whose key is not in the table gets missing values. Threads share the table, and workers get a copy."""

    path: str
    reading: Reading
    rows: Mapping[tuple[str, ...], int]  # by key
    columns: Mapping[tuple[str, Kind | None], Value]
    units: Mapping[str, str]  # by column

    def column(self, name: str, kind: Kind, inputs: Sequence[Texts]) -> Value:
        """The table's column for each row of data. `inputs` are the data's key columns."""
        column, rows = self.columns[name, kind], self._find(inputs)
        if isinstance(column, Texts):
            used, codes = np.unique(np.append(column.codes, -1)[rows], return_inverse=True)
            names = [column.names[code] for code in used.tolist() if code >= 0]
            return Texts(codes - (len(used) - len(names)), names)
        return np.append(column, np.nan)[rows]

    def _find(self, inputs: Sequence[Texts]) -> Positions:
        """Each row's row of the table, or −1. Only the distinct keys are looked up."""
        keys: list[tuple[str, ...]] = [()]
        key_of = np.zeros(len(inputs[0].codes), np.intp)
        for texts in inputs:
            parts = ["", *map(cell_key, texts.names)]
            pairs = from_numpy(key_of * len(parts) + texts.codes + 1).dictionary_encode()
            key_of = to_numpy(pairs.indices).astype(np.intp)
            keys = [(*keys[pair // len(parts)], parts[pair % len(parts)]) for pair in pairs.dictionary.to_pylist()]
        return np.array([self.rows.get(key, -1) for key in keys], np.intp)[key_of]


def read_lookups(project: Project) -> dict[str, LookupTable]:
    """Raises `DataError`. Only the columns that some expression uses are read."""
    if not project.lookups:
        return {}
    used: dict[str, dict[tuple[str, Kind | None], None]] = {name: {} for name in project.lookups}
    for node in walk(all_trees(project)):
        if node.op == "provided":
            prefix, _, column = node.value.partition(".")
            used[prefix][column, node.kind] = None
    return {name: _read(project, lookup, list(used[name])) for name, lookup in project.lookups.items()}


def _read(project: Project, lookup: Lookup, used: Sequence[tuple[str, Kind | None]]) -> LookupTable:
    source = source_at(lookup.file, project.folder, lookup.csv)
    numbers = tuple(name for name, kind in used if kind == "number")
    labels = tuple(dict.fromkeys([*lookup.key, *(name for name, kind in used if kind != "number")]))
    markers = lookup.csv.missing or ()
    with source.open_table(Wanted(numbers, labels, refuses_totals=False)) as table:
        blocks, rows = [], 0
        for block in blocks_of(table):
            blocks.append(block)
            rows += block.rows
            if rows > limits.LOOKUP_ROWS:
                raise Fault(f"a lookup may have at most {limits.LOOKUP_ROWS:,} rows", "Join this table to the data.")
        whole = Block(
            rows,
            {name: np.concatenate([np.zeros(0), *(block.numbers[name] for block in blocks)]) for name in numbers},
            {name: pa.concat_arrays([from_texts([]), *(as_text(b.labels[name]) for b in blocks)]) for name in labels},
        )
        units = column_units(table.units, {name: each.unit for name, each in lookup.columns.items() if each.unit})
        read = {(name, kind): read_column(whole, name, kind, markers, units.get(name, "")) for name, kind in used}
        columns = {use: value for use, value in read.items() if value is not None}
        return LookupTable(source.name, table.reading(), _index(lookup, whole), columns, units)


def _index(lookup: Lookup, whole: Block) -> dict[tuple[str, ...], int]:
    columns = [read_texts(whole.labels[name], lookup.csv.missing or ()) for name in lookup.key]
    rows: dict[tuple[str, ...], int] = {}
    for row, codes in enumerate(zip(*(column.codes.tolist() for column in columns), strict=True)):
        if -1 in codes:
            cause = f"row {row + 1:,} has no {lookup.key[codes.index(-1)]}, which is part of the lookup's key"
            raise Fault(cause, "Fill it in, or remove the row.")
        cells = [column.names[code] for column, code in zip(columns, codes, strict=True)]
        if (first := rows.setdefault(tuple(map(cell_key, cells)), row)) != row:
            cause = f"rows {first + 1:,} and {row + 1:,} have the same key, {', '.join(cells)[:200]!r}"
            raise Fault(cause, "Keep one of them, or add a column to `key`.")
    return rows
