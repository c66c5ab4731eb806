"""Arrow files."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from evidence_gen.data.arrays import NestedColumns
from evidence_gen.data.files import OpenFile
from evidence_gen.data.typed import checked_schema, damaged, intact, preview_typed, read_typed

_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


class Arrow:
    """The IPC file format, which is also Feather's, and the IPC stream format."""

    def __init__(self, file: OpenFile) -> None:
        self._input, self._handle = file, file.open_for_arrow()
        self._stream = file.peek(0, 6) != b"ARROW1"
        self.description = "Arrow stream" if self._stream else "Arrow"
        with intact("Arrow"):
            self._nested = NestedColumns(checked_schema(self._open([]).schema))
            self.schema = self._nested.schema

    def batches(self, places: list[int]) -> Iterator[list[pa.Array]]:
        with intact("Arrow"):
            tops = self._nested.tops(places)
            reader = self._open(tops)
            count = 0 if self._stream else reader.num_record_batches
            batches = reader if self._stream else map(reader.get_batch, range(count))
            for index, batch in enumerate(batches, 1):
                batch.validate(full=True)
                self._input.hash_up_to(self._handle.tell() if self._stream else self._input.size * index // count)
                yield self._nested.pick(dict(zip(tops, batch.columns, strict=True)), places)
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


read = partial(read_typed, Arrow)
preview = partial(preview_typed, Arrow)
