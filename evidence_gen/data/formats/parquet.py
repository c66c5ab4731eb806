"""Parquet files."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.parquet

from evidence_gen.data.arrays import NestedColumns
from evidence_gen.data.files import OpenFile
from evidence_gen.data.typed import block_rows, checked_schema, damaged, intact, preview_typed, read_typed

_BUFFER_BYTES = 2**18  # per column, in place of its whole row group


class Parquet:
    description = "Parquet"

    def __init__(self, file: OpenFile) -> None:
        self._input, handle = file, file.open_for_arrow()
        with intact(self.description):
            self._file = pyarrow.parquet.ParquetFile(
                handle, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
            )
            self._nested = NestedColumns(checked_schema(self._file.schema_arrow))
            self.schema = self._nested.schema

    def batches(self, places: list[int]) -> Iterator[list[pa.Array]]:
        names, rows = [self.schema.field(place).name for place in places], 0
        with intact(self.description):
            total = self._file.metadata.num_rows
            for batch in self._file.iter_batches(block_rows(self.schema, places), columns=names, use_threads=False):
                batch.validate()
                rows += len(batch)
                self._input.hash_up_to(self._input.size * rows // max(total, rows, 1))
                columns = {top: batch.column(self.schema.field(top).name) for top in self._nested.tops(places)}
                yield self._nested.pick(columns, places)
        if rows != total:
            raise damaged(self.description, f"it declares {total:,} rows and holds {rows:,}")


read = partial(read_typed, Parquet)
preview = partial(preview_typed, Parquet)
