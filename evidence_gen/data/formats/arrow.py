"""Parquet and Arrow files."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.parquet

from evidence_gen.data.base import Fault, Preview, Wanted, damaged, intact
from evidence_gen.data.files import OpenFile
from evidence_gen.data.typed import Column, TypedReader, TypedTable, block_rows, single_valued
from evidence_gen.project.model import Csv

_BUFFER_BYTES = 2**18  # per column, in place of its whole row group
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


class _Parquet:
    description = "Parquet"

    def __init__(self, file: OpenFile) -> None:
        self._input = file
        self._file = pyarrow.parquet.ParquetFile(
            file.open_for_arrow(), buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
        )
        self.schema = self._file.schema_arrow

    def batches(self, columns: Sequence[Column]) -> Iterator[Mapping[int, pa.Array]]:
        names, rows = list(dict.fromkeys(each.name for each in columns)), 0
        with intact("Parquet"):
            total = self._file.metadata.num_rows
            for batch in self._file.iter_batches(block_rows(columns), columns=names, use_threads=False):
                batch.validate()
                rows += len(batch)
                self._input.hash_up_to(self._input.size * rows // max(total, rows, 1))
                yield {each.top: batch.column(self.schema.field(each.top).name) for each in columns}
        if rows != total:
            raise damaged("Parquet", f"it declares {total:,} rows and holds {rows:,}")


class _Arrow:
    """The IPC file format, which is also Feather's, and the IPC stream format."""

    def __init__(self, file: OpenFile) -> None:
        self._input, self._handle = file, file.open_for_arrow()
        self._stream = file.peek(0, 6) != b"ARROW1"
        self.description = "Arrow stream" if self._stream else "Arrow"
        self.schema = self._open([]).schema

    def batches(self, columns: Sequence[Column]) -> Iterator[Mapping[int, pa.Array]]:
        with intact("Arrow"):
            tops = sorted({each.top for each in columns})
            reader = self._open(tops)
            count = 0 if self._stream else reader.num_record_batches
            batches = reader if self._stream else map(reader.get_batch, range(count))
            for index, batch in enumerate(batches, 1):
                batch.validate(full=True)
                self._input.hash_up_to(self._handle.tell() if self._stream else self._input.size * index // count)
                yield dict(zip(tops, batch.columns, strict=True))
            if self._stream:
                self._check_end()

    def _open(self, places: list[int]) -> pa.ipc.RecordBatchFileReader | pa.ipc.RecordBatchStreamReader:
        self._handle.seek(0)
        options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=places)
        return (pa.ipc.open_stream if self._stream else pa.ipc.open_file)(self._handle, options=options)

    def _check_end(self) -> None:
        """Arrow itself stops quietly where a stream is cut between batches, or another follows it."""
        size = self._input.size
        if self._handle.tell() != size:
            raise damaged("Arrow", "more data follows the end of its stream")
        if self._input.peek(size - len(_END_OF_STREAM), len(_END_OF_STREAM)) != _END_OF_STREAM:
            raise damaged("Arrow", "its stream was not closed")


def _table(file: OpenFile) -> TypedTable:
    """Decodes the names and types now, while an error in them is still taken for damage."""
    with intact(file.format):
        table: TypedTable = _Parquet(file) if file.format == "Parquet" else _Arrow(file)
        if not [(field.name, str(field.type)) for field in table.schema]:
            raise Fault("the table has no columns", "Export it again.")
    return table


def read(file: OpenFile, wanted: Wanted, csv: Csv) -> TypedReader:
    return TypedReader(_table(file), wanted, csv, file)


def preview(file: OpenFile, csv: Csv) -> Preview:
    return Preview(single_valued(_table(file).schema), csv)
