"""Arrow reads objects whose values have the types of the first ones. Python's `json` is left to read any others."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.json

from evidence_gen.data.arrays import field_at, whole
from evidence_gen.data.formats.json.records import KeyPath


class ArrowKeys:
    """Reads the wanted keys of many objects at once, or gives None."""

    def __init__(self, keys: Mapping[str, KeyPath], labels: Sequence[str], firsts: Mapping[KeyPath, object]) -> None:
        self._keys = keys
        as_labels = {keys[name] for name in labels}
        self._type = _record_type({path: _arrow_type(firsts.get(path), path in as_labels) for path in keys.values()})

    def of_lines(self, data: bytes, lines: int) -> dict[str, pa.Array] | None:
        table = _read(data, pa.schema(list(self._type))) if self._type else None
        if table is None or len(table) != lines:
            return None
        return {name: field_at(whole(table[path[0]]), path[1:]) for name, path in self._keys.items()}

    def of_items(self, data: bytes) -> dict[str, pa.Array] | None:
        """`data` is what stands between a list's brackets, and does not close the list."""
        table = _read(b'{"items":[%b]}' % data, pa.schema({"items": pa.list_(self._type)})) if self._type else None
        if table is None or (items := whole(table["items"]).values).null_count:
            return None
        return {name: field_at(items, path) for name, path in self._keys.items()}


def _read(data: bytes, schema: pa.Schema) -> pa.Table | None:
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except (pa.ArrowException, UnicodeError):
        return None
    return table


def _record_type(types: Mapping[KeyPath, pa.DataType | None]) -> pa.StructType | None:
    """None unless Arrow can read each of these keys."""
    fields = {}
    for key in dict.fromkeys(path[0] for path in types):
        inner = {path[1:]: kind for path, kind in types.items() if path[0] == key}
        if () in inner and len(inner) > 1:
            return None
        fields[key] = inner[()] if () in inner else _record_type(inner)
    return None if any(kind is None for kind in fields.values()) else pa.struct(fields)


def _arrow_type(first: object, label: bool) -> pa.DataType | None:
    """None where Arrow would lose how a label is written."""
    if type(first) is str or (label and first is None):
        return pa.string()
    if not label:
        return pa.float64()
    return {int: pa.int64(), bool: pa.bool_()}.get(type(first))
