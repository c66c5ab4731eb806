"""pandas, Polars and Arrow tables, read without importing the libraries that made them."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from evidence_gen.data.arrays import from_texts, text_bytes, to_floats, valid
from evidence_gen.data.base import Fault, Wanted
from evidence_gen.data.names import candidates
from evidence_gen.data.numbers import cell_text
from evidence_gen.data.typed import Column, TypedReader, is_list


class InMemory:
    description = "table in memory"

    def __init__(self, table: Any, wanted: Wanted) -> None:
        try:
            self._table = _from_pandas(table, wanted) if hasattr(table, "iloc") else pa.table(table)
        except (pa.ArrowException, TypeError, ValueError, AttributeError):
            cause = f"this {type(table).__name__} cannot be read as a table"
            raise Fault(cause, "Pass a pandas or Polars DataFrame, or an Arrow table.") from None
        self.schema = self._table.schema

    def batches(self, columns: Sequence[Column]) -> Iterator[Mapping[int, pa.Array]]:
        tops = [each.top for each in columns]
        return (dict(zip(tops, batch.columns, strict=True)) for batch in self._table.select(tops).to_batches())


class MemoryReader(TypedReader):
    def fingerprint(self) -> tuple[str, int]:
        """The hash covers the wanted columns' names and values, however they are chunked."""
        numbers, labels = sorted(self.columns.numbers), sorted(self.columns.labels)
        hashes, size = [hashlib.sha256(name.encode()) for name in numbers + labels * 2], 0
        for block in map(self.parse, self.pieces()):
            values = [np.where(np.isnan(block.numbers[name]), np.nan, block.numbers[name]) for name in numbers]
            texts = [_lengths_and_bytes(block.labels[name]) for name in labels]
            contents = [each.astype("<f8").tobytes() for each in values]
            contents += [lengths for lengths, _ in texts] + [data for _, data in texts]
            for running, content in zip(hashes, contents, strict=True):
                running.update(content)
                size += len(content)
        return hashlib.sha256(b"".join(running.digest() for running in hashes)).hexdigest(), size


def _lengths_and_bytes(labels: pa.Array) -> tuple[bytes, bytes]:
    """Labels as two streams of bytes. A null has the length -1."""
    if is_list(labels.type):
        counts = np.nan_to_num(to_floats(labels.value_lengths()), nan=-1).astype("<i4")
        cells = labels.flatten()
        is_number = pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)
        return counts.tobytes(), to_floats(cells).astype("<f8").tobytes() if is_number else b""
    if pa.types.is_temporal(labels.type) and labels.type.byte_width in (4, 8):
        labels = labels.view(pa.int32() if labels.type.byte_width == 4 else pa.int64())
    binary = pa.types.is_binary(labels.type) or pa.types.is_fixed_size_binary(labels.type)
    starts, data = text_bytes(labels.drop_null().cast(pa.binary() if binary else pa.string()))
    lengths = np.full(len(labels), -1, "<i4")
    lengths[valid(labels)] = np.diff(starts)
    return lengths.tobytes(), data.tobytes()


def _from_pandas(frame: Any, wanted: Wanted) -> pa.Table:
    """Converts only what is wanted, since other columns may hold anything. A named index counts as a column."""
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    names = [str(name) for name in [*frame.columns, *levels]]
    arrays = [pa.nulls(len(frame))] * len(names)
    for place in {place for places in candidates(names, wanted).values() for place in places}:
        level = place - len(frame.columns)
        arrays[place] = _from_series(frame.iloc[:, place] if level < 0 else frame.index.get_level_values(levels[level]))
    return pa.Table.from_arrays(arrays, names)


def _from_series(series: Any) -> pa.Array | pa.ChunkedArray:
    """A column of mixed objects is read as their text."""
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        cells = zip(series, series.isna(), strict=True)
        return from_texts(None if absent else cell_text(value) for value, absent in cells)
