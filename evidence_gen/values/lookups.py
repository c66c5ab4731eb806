"""Tables whose columns are joined to each row by a key. They are read whole, before the scan."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evidence_gen import limits
from evidence_gen.common.arrays import Integers, Positions
from evidence_gen.common.wording import listing
from evidence_gen.copies.identity import Words, hash_of
from evidence_gen.copies.keys import Labels, label_words
from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import Block, Fault, Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.records import FileRecord
from evidence_gen.data.sources import source_at
from evidence_gen.data.typed import as_text
from evidence_gen.expressions.evaluation import Texts, Value
from evidence_gen.expressions.tree import Kind, walk
from evidence_gen.project.expressions import all_trees
from evidence_gen.project.model import Lookup, Project
from evidence_gen.values.cells import column_units, read_column


@dataclass(frozen=True)
class LookupTable:
    """A row whose key is not in the table gets missing values. Threads share the table, and workers get a copy."""

    record: FileRecord
    keys: Words  # the digests, rising
    rows: Integers  # of each digest
    columns: Mapping[tuple[str, Kind | None], Value]  # each ends in a missing value, for the row −1
    units: Mapping[str, str]  # by column

    def column(self, name: str, kind: Kind | None, rows: Positions) -> Value:
        column = self.columns[name, kind]
        if isinstance(column, Texts):
            used, codes = np.unique(column.codes[rows], return_inverse=True)
            names = [column.names[code] for code in used.tolist() if code >= 0]
            return Texts(codes - (len(used) - len(names)), names)
        return column[rows]

    def find(self, inputs: Sequence[Labels]) -> Positions:
        """Each row's row of the table, or −1. `inputs` are the data's key columns."""
        keys = _digests(inputs)
        rows = np.full(len(keys), -1)
        if len(self.keys):
            order = np.argsort(keys)  # rising keys are found several times faster
            at = np.minimum(np.searchsorted(self.keys, keys[order]), len(self.keys) - 1)
            rows[order] = np.where(self.keys[at] == keys[order], self.rows[at], -1)
        for each in inputs:
            rows[each.blank if each.blank is not None else []] = -1
        return rows


def _digests(columns: Iterable[Labels]) -> Words:
    """64 bits. Among 10 million keys, two share them in about 3 of a million tables, which are then refused."""
    return hash_of(np.atleast_2d(each.words)[0] for each in columns)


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
    source, markers = source_at(lookup.file, project.folder, lookup.csv), lookup.csv.missing or ()
    numbers = {name: [np.zeros(0)] for name, kind in used if kind == "number"}
    texts = {name: [from_texts([])] for name, kind in used if kind != "number"}
    wanted = Wanted(tuple(numbers), tuple(dict.fromkeys([*lookup.key, *texts])), refuses_totals=False)
    with source.open_table(wanted) as table:
        digests, rows = [np.zeros(0, np.uint64)], 0
        for block in blocks_of(table):
            key = [label_words(block.labels[name], markers) for name in lookup.key]
            for name, cells in zip(lookup.key, key, strict=True):
                if cells.blank is not None and cells.blank.any():
                    cause = f"row {rows + cells.blank.argmax() + 1:,} has no {name}, which is part of the lookup's key"
                    raise Fault(cause, "Fill it in, or remove the row.")
            if (rows := rows + block.rows) > limits.LOOKUP_ROWS:
                raise Fault(f"a lookup may have at most {limits.LOOKUP_ROWS:,} rows", "Join this table to the data.")
            digests.append(_digests(key))
            for name, parts in numbers.items():
                parts.append(block.numbers[name])
            for name, parts in texts.items():
                parts.append(as_text(block.labels[name]))
        whole = Block(
            rows + 1,
            {name: np.concatenate([*numbers.pop(name), [np.nan]]) for name in wanted.numbers},
            {name: pa.concat_arrays([*texts.pop(name), from_texts([None])]) for name in list(texts)},
        )
        units = column_units(table.units, {name: each.unit for name, each in lookup.columns.items() if each.unit})
        read = {(name, kind): read_column(whole, name, kind, markers, units.get(name, "")) for name, kind in used}
        columns = {use: value for use, value in read.items() if value is not None}
        keys, digests = np.concatenate(digests), []
        order = np.argsort(keys).astype(np.int32)
        keys.sort()
        if len(twice := np.flatnonzero(keys[1:] == keys[:-1])):
            first, second, *_ = sorted(order[keys == keys[twice[order[twice].argmin()]]].tolist())
            cause = f"rows {first + 1:,} and {second + 1:,} have the same key, in {listing(lookup.key)}"
            raise Fault(cause, "Keep one of them, or add a column to `key`.")
        done = table.reading()
        record = FileRecord(source.name, done.sha256, rows, done.size, done.description, done.blank_rows)
        return LookupTable(record, keys, order, columns, units)
