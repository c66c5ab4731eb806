"""The fields of records in a typed table, as columns named `a.b`."""

from collections.abc import Iterator, Mapping

import pyarrow as pa


class NestedColumns:
    """`schema` has a table's own columns at their places, and then the fields within them."""

    def __init__(self, stored: pa.Schema) -> None:
        fields = list(stored)
        self._paths: list[tuple[int, tuple[str, ...]]] = [(place, ()) for place in range(len(fields))]
        for place, column in enumerate(stored):
            for path, field in _fields_within(column):
                self._paths.append((place, path))
                fields.append(field.with_name(".".join((column.name, *path))))
        self.schema = pa.schema(fields)

    def top(self, place: int) -> int:
        """The place of the table's own column that holds this one."""
        return self._paths[place][0]

    def tops(self, places: list[int]) -> list[int]:
        return sorted(set(map(self.top, places)))

    def pick(self, columns: Mapping[int, pa.Array], places: list[int]) -> list[pa.Array]:
        """The columns at these places, out of the table's own."""
        return [field_at(columns[top], path) for top, path in (self._paths[place] for place in places)]


def field_at(records: pa.Array, path: tuple[str, ...]) -> pa.Array:
    """A field within fields. That of an absent record is null."""
    for name in path:
        records = records.flatten()[records.type.get_field_index(name)]
    return records


def _fields_within(field: pa.Field) -> Iterator[tuple[tuple[str, ...], pa.Field]]:
    if pa.types.is_struct(field.type):
        for inner in field.type:
            yield (inner.name,), inner
            for path, deeper in _fields_within(inner):
                yield (inner.name, *path), deeper
