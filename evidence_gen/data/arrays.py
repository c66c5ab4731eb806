"""Arrow's arrays: their conversion to and from NumPy, and the fields of their records.

The conversions use DLPack, or else the buffers that the Arrow columnar format specifies. `Array.to_numpy` and
`pyarrow.array` import pandas wherever it is installed, which adds 0.1 s to each run with pyarrow 27.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def whole(column: pa.ChunkedArray) -> pa.Array:
    """A column in one piece, copied only if it was in several."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """The values of an integer, float or boolean array. Those at nulls are arbitrary: see `valid`.

    Numbers are not copied, and may be read-only.
    """
    if pa.types.is_boolean(array.type):
        return _bits(array, 1)
    without_nulls = pa.Array.from_buffers(array.type, len(array), [None, array.buffers()[1]], offset=array.offset)
    return np.from_dlpack(without_nulls)


def valid(array: pa.Array) -> NDArray[np.bool_]:
    """Where an array is not null."""
    if array.null_count in (0, len(array)):
        return np.full(len(array), not array.null_count)
    return _bits(array, 0)


def from_numpy(values: NDArray[Any]) -> pa.Array:
    """An array of numbers or booleans, with no nulls."""
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def from_texts(texts: Iterable[str | None]) -> pa.Array:
    """An array of strings, null at each None."""
    cells = list(texts)
    encoded = [text.encode() if text else b"" for text in cells]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    present = from_numpy(np.array([text is not None for text in cells])).buffers()[1] if None in cells else None
    buffers = [present, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def to_floats(array: pa.Array) -> NDArray[Any]:
    """The values of an integer, float or boolean array, with NaN at nulls."""
    return np.where(valid(array), to_numpy(array), np.nan) if array.null_count else to_numpy(array)


def to_seconds(array: pa.Array) -> NDArray[np.float64]:
    """The values of a duration array, with NaN at nulls."""
    return np.asarray(to_floats(array.view(pa.int64())) / _TICKS_PER_SECOND[array.type.unit])


def text_bytes(array: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each cell of a `string` or `binary` array starts (and the last one ends), and the cells' bytes."""
    if not len(array):
        return np.zeros(1, np.int32), np.empty(0, np.uint8)
    _, offsets, data = array.buffers()
    starts = np.frombuffer(offsets, np.int32, len(array) + 1, array.offset * 4)
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def _bits(array: pa.Array, buffer: int) -> NDArray[np.bool_]:
    if not len(array):
        return np.empty(0, np.bool_)
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(np.bool_)


def field_at(records: pa.Array, path: tuple[str, ...]) -> pa.Array:
    """The field at a path within records. It is null where a record is absent."""
    for name in path:
        records = records.flatten()[records.type.get_field_index(name)]
    return records


def item_at(lists: pa.Array, index: int) -> pa.Array:
    """One item of each list. It is null where the list is absent or shorter."""
    import pyarrow.compute as compute

    items = compute.list_slice(lists, index, index + 1, return_fixed_size_list=False)
    return items.values.take(compute.if_else(compute.greater(items.value_lengths(), 0), items.offsets[:-1], None))
