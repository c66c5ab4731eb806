"""Parquet and Arrow files as sources of typed batches."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa

from evidence_gen.data import blocks
from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import Fault
from evidence_gen.data.names import split_unit
from evidence_gen.data.stored import Stored
from evidence_gen.data.typed import Source

_BUFFER_BYTES = 2**18  # per column, in place of its whole row group
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


class Parquet:
    description = "Parquet"

    def __init__(self, stored: Stored, handle: pa.NativeFile) -> None:
        import pyarrow.parquet

        self._stored = stored
        with intact(self.description):
            self._file = pyarrow.parquet.ParquetFile(
                handle, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
            )
            self.schema = _checked(self._file.schema_arrow)

    def batches(self, places: list[int]) -> Iterator[list[pa.Array]]:
        names, rows = [self.schema.field(place).name for place in places], 0
        with intact(self.description):
            total = self._file.metadata.num_rows
            for batch in self._file.iter_batches(blocks.BLOCK_ROWS, columns=names, use_threads=False):
                batch.validate()
                rows += len(batch)
                self._stored.hash_up_to(self._stored.size * rows // max(total, rows, 1))
                yield [batch.column(name) for name in names]
        if rows != total:
            raise _damaged(self.description, f"it declares {total:,} rows and holds {rows:,}")


class Arrow:
    """The IPC file format, which is also Feather's, and the IPC stream format."""

    def __init__(self, stored: Stored, handle: pa.NativeFile) -> None:
        self._stored, self._handle = stored, handle
        self._stream = stored.peek(0, 6) != b"ARROW1"
        self.description = "Arrow stream" if self._stream else "Arrow"
        with intact("Arrow"):
            self.schema = _checked(self._open([]).schema)

    def batches(self, places: list[int]) -> Iterator[list[pa.Array]]:
        with intact("Arrow"):
            reader = self._open(places)
            count = 0 if self._stream else reader.num_record_batches
            for index, batch in enumerate(reader if self._stream else map(reader.get_batch, range(count)), 1):
                batch.validate(full=True)
                self._stored.hash_up_to(self._handle.tell() if self._stream else self._stored.size * index // count)
                yield batch.columns
            if self._stream:
                self._check_end()

    def _open(self, places: list[int]) -> pa.ipc.RecordBatchFileReader | pa.ipc.RecordBatchStreamReader:
        self._handle.seek(0)
        options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=places)
        return (pa.ipc.open_stream if self._stream else pa.ipc.open_file)(self._handle, options=options)

    def _check_end(self) -> None:
        """Arrow itself stops quietly where a stream is cut between batches, or another follows it."""
        size = self._stored.size
        if self._handle.tell() != size:
            raise _damaged("Arrow", "more data follows the end of its stream")
        if self._stored.peek(size - len(_END_OF_STREAM), len(_END_OF_STREAM)) != _END_OF_STREAM:
            raise _damaged("Arrow", "its stream was not closed")


class Partitioned:
    """A source with the columns that the folders above it give as `key=value`, where it has none of that name."""

    def __init__(self, source: Source, keys: Mapping[str, str | None]) -> None:
        own = {split_unit(name)[0].casefold() for name in source.schema.names}
        added = {key: value for key, value in keys.items() if split_unit(key)[0].casefold() not in own}
        self._source, self._values = source, from_texts(added.values())
        self.description = source.description
        self.schema = pa.schema([*source.schema, *(pa.field(key, pa.string()) for key in added)])

    def batches(self, places: list[int]) -> Iterator[list[pa.Array]]:
        width = len(self._source.schema)
        own = [place for place in places if place < width]
        for arrays in self._source.batches(own or [0]):
            added = [pa.repeat(self._values[place - width], len(arrays[0])) for place in places[len(own) :]]
            yield arrays[: len(own)] + added


@contextmanager
def open_handle(stored: Stored) -> Iterator[pa.NativeFile]:
    """A second handle, for Arrow to seek in while the first is hashed."""
    with intact("data"):
        handle = pa.OSFile(os.fsencode(stored.path))
    with handle:
        yield handle


@contextmanager
def intact(kind: str) -> Iterator[None]:
    """Arrow's own words are left out: they speak of its internals, and may hold a path."""
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError):
        raise _damaged(kind, "it cannot be decoded") from None


def _checked(schema: pa.Schema) -> pa.Schema:
    """Decodes the names and types now, while an error in them is still taken for damage."""
    if not [(field.name, str(field.type)) for field in schema]:
        raise Fault("the table has no columns", "Export it again.")
    return schema


def _damaged(kind: str, reason: str) -> Fault:
    return Fault(f"the {kind} file is truncated or damaged: {reason}", "Copy or export the file again.")
