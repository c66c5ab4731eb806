"""Columns with types of their own, as in Parquet, Arrow and tables in memory: their reader, and their cells as text."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data import blocks
from evidence_gen.data.arrays import field_at, from_numpy, from_texts, item_at, to_floats, to_numpy, to_seconds, valid
from evidence_gen.data.base import Block, Fault, Wanted, shown
from evidence_gen.data.blocks import Reader, TableReader, blocks_of
from evidence_gen.data.files import OpenFile
from evidence_gen.data.names import NO_UNIT, list_items, locate
from evidence_gen.data.numbers import Notation, read_columns, widen
from evidence_gen.project.model import Csv
from evidence_gen.project.units import resembles_unit

_TEXT = (pa.string(), pa.large_string(), pa.string_view(), pa.null())
# pandas' frequencies in NumPy's words. Its week 1 starts on Monday, 29 December 1969, 10 days before NumPy's.
_PERIODS = {"Y-DEC": "Y", "A-DEC": "Y", "Q-DEC": "3M", "W-SUN": "W", "H": "h", "min": "m", "T": "m", "S": "s"}
_PERIODS |= {step: step for step in ("M", "D", "h", "s", "ms", "us", "ns")}
_BINARY = (pa.binary(), pa.large_binary(), pa.binary_view())


class Column(NamedTuple):
    """One of a table's own columns, a field within its records, or an item of its lists."""

    name: str  # `a.b` for a field; for an item, its list's
    field: pa.Field
    top: int  # the place of the table's own column that holds it
    path: tuple[str, ...] = ()
    item: int | None = None

    def pick(self, tops: Mapping[int, pa.Array]) -> pa.Array:
        cells = field_at(tops[self.top], self.path)
        return cells if self.item is None else item_at(cells, self.item)


class TypedTable(Protocol):
    """A table that can be read in batches of chosen columns."""

    description: str
    schema: pa.Schema

    def batches(self, columns: Sequence[Column]) -> Iterator[Mapping[int, pa.Array]]:
        """The table's own columns that hold these, by their places and in equal lengths."""


Batch = tuple[Mapping[str, pa.Array], range]
"""The wanted columns, and their rows counted from 1."""


class TypedReader(TableReader[Batch]):
    def __init__(self, source: TypedTable, wanted: Wanted, csv: Csv, file: OpenFile | None) -> None:
        every = _columns(source.schema)
        names, lists = [each.name for each in every], [each for each in every if is_list(each.field.type)]
        for at, index in list_items([each.name for each in lists], wanted):
            if (name := f"{lists[at].name}[{index}]") not in names:
                names.append(name)
                every.append(lists[at]._replace(item=index))
        columns = locate(names, wanted)
        self._chosen = {name: every[place] for name, place in columns.places.items()}
        self._needed = list(self._chosen.values()) or every[:1]  # one column at least tells the number of rows
        self._periods = {name: _period(each.field) for name, each in self._chosen.items()}
        units = {}
        for name, (_, field, _, _, item) in self._chosen.items():
            is_number, stored = name in columns.numbers, field.type if item is None else field.type.value_type
            kind = pa.timestamp("s") if self._periods[name] else value_type(stored)
            if is_number or name not in wanted.vectors or not is_list(kind):
                _check_type(name, kind, is_number)
            if is_number and pa.types.is_duration(kind):  # it is read in seconds, whatever its name says
                columns = replace(columns, units={**columns.units, name: "s"})
            elif (unit := _metadata_unit(field)) and (is_number or (is_numeric(kind) and resembles_unit(unit))):
                units[name] = unit
        super().__init__(columns.with_units(units), file)
        self._source, self._notation = source, Notation.of(csv)

    def pieces(self) -> Iterator[Batch]:
        first, step = 1, block_rows(self._needed)
        for tops in self._source.batches(self._needed):
            length = max(map(len, tops.values()), default=0)
            for start in range(0, length, step):
                cut = {top: array.slice(start, step) for top, array in tops.items()}
                rows = range(first, first + min(step, length - start))
                yield {name: each.pick(cut) for name, each in self._chosen.items()}, rows
                first = rows.stop

    def parse(self, piece: Batch) -> Block:
        stored, rows = piece
        arrays = {name: _checked(name, array, name in self.columns.numbers) for name, array in stored.items()}
        arrays |= {name: _period_starts(name, arrays[name], step) for name, step in self._periods.items() if step}
        numbers = read_columns(self.columns.numbers, self._notation, arrays, rows)
        return Block(len(rows), numbers, {name: arrays[name] for name in self.columns.labels})

    def describe(self) -> str:
        return self._source.description


def _columns(schema: pa.Schema) -> list[Column]:
    """The table's own columns, and then the fields of its records."""
    columns = [Column(field.name, field, place) for place, field in enumerate(schema)]
    for name, field, top, path, _ in columns:  # the list grows, so records within records are reached too
        if pa.types.is_struct(field.type):
            columns.extend(Column(f"{name}.{inner.name}", inner, top, (*path, inner.name)) for inner in field.type)
    return columns


def _checked(name: str, array: pa.Array, number: bool) -> pa.Array:
    """A column made `plain`, and known to be sound. Bytes in a number column are taken as text."""
    try:
        array.validate(full=True)
        array = plain(array)
        return array.cast(pa.string()) if number and array.type == pa.binary() else array
    except pa.ArrowException:
        cause = f"the column '{name}' is damaged, or holds text that is not UTF-8"
        raise Fault(cause, "Export the table again.") from None


def _period(field: pa.Field) -> str:
    """The frequency of a column of pandas' periods. Arrow gives it in the type only once pandas has been used."""
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
    return str(field.type.freq) if getattr(field.type, "extension_name", "") == "pandas.period" else ""


def _period_starts(name: str, periods: pa.Array, frequency: str) -> pa.Array:
    """pandas numbers its periods from the one that holds 1 January 1970."""
    if (step := _PERIODS.get(frequency.lstrip("0123456789"))) is None:
        raise Fault(f"the column '{name}' holds periods of {shown(frequency)}", "Save it with `.dt.to_timestamp()`.")
    starts = to_numpy(periods).astype(f"datetime64[{step}]").astype("datetime64[us]")
    return pa.array(starts - np.timedelta64(10 if step == "W" else 0, "D"), mask=~valid(periods))


def value_type(kind: pa.DataType) -> pa.DataType:
    """The type of a column once it is `plain`."""
    if isinstance(kind, pa.BaseExtensionType):
        return value_type(kind.storage_type)
    if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind):
        return value_type(kind.value_type)
    if kind in _TEXT:
        return pa.string()
    return pa.binary() if kind in _BINARY else kind


def plain(array: pa.Array) -> pa.Array:
    """The values themselves, with no dictionary or other encoding, and with all kinds of text as `string`."""
    if isinstance(array, pa.ExtensionArray):
        return plain(array.storage)
    if pa.types.is_dictionary(array.type):
        return plain(array.dictionary).take(array.indices)
    if pa.types.is_run_end_encoded(array.type):
        import pyarrow.compute as compute

        return plain(compute.run_end_decode(array))
    kind = value_type(array.type)
    return array if array.type == kind else array.cast(kind)


def is_numeric(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration)
    return any(test(kind) for test in tests)


def is_list(kind: pa.DataType) -> bool:
    return any(test(kind) for test in (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list))


def block_rows(columns: Sequence[Column]) -> int:
    """How many rows of these columns make a block."""
    return blocks.VECTOR_ROWS if any(is_list(value_type(each.field.type)) for each in columns) else blocks.BLOCK_ROWS


def _check_type(name: str, kind: pa.DataType, number: bool) -> None:
    if pa.types.is_nested(kind):
        part = f"{name}.{kind.field(0).name}" if pa.types.is_struct(kind) and kind.num_fields else f"{name}[0]"
        remedy = f"Name one field or item under `columns:`, such as {shown(part)}."
        raise Fault(f"the column '{name}' holds lists or records, not one value for each row", remedy)
    if number and not is_numeric(kind) and kind not in (pa.string(), pa.binary()):
        remedy = "Convert it to numbers, or give the parameter `categories:` in place of a range."
        raise Fault(f"the column '{name}' holds values of type {kind}, not numbers", remedy)


def _metadata_unit(field: pa.Field) -> str:
    metadata = {key.lower(): value for key, value in (field.metadata or {}).items()}
    unit: str = (metadata.get(b"units") or metadata.get(b"unit") or b"").decode(errors="replace").strip()
    return "" if unit in NO_UNIT else unit


def single_valued(schema: pa.Schema) -> list[str]:
    """The names of the columns that hold no lists or records."""
    return [each.name for each in _columns(schema) if not pa.types.is_nested(value_type(each.field.type))]


def as_text(cells: pa.Array) -> pa.Array:
    """Timestamps are in UTC, durations in seconds, and bytes that are not text in hexadecimal."""
    kind = cells.type
    if pa.types.is_timestamp(kind):
        cells = cells.view(pa.timestamp(kind.unit))
    elif pa.types.is_duration(kind):
        cells = from_numpy(to_seconds(cells))
    elif pa.types.is_float16(kind):
        cells = from_numpy(widen(to_floats(cells)))
    elif kind == pa.binary() or pa.types.is_fixed_size_binary(kind):
        return from_texts(map(_decoded, cells.to_pylist()))
    return cells.cast(pa.string())


def _decoded(cell: bytes | None) -> str | None:
    with suppress(UnicodeDecodeError):
        if (text := (cell or b"").decode()).strip().isprintable():
            return text
    return cell.hex() if cell else None


def distinct(cells: pa.Array) -> tuple[pa.Array, NDArray[np.intp]]:
    """The distinct cells as text, and each row's position among them."""
    hashable = cells.type == pa.string() or pa.types.is_integer(cells.type) or cells.type == pa.float64()
    encoded = (cells if hashable else as_text(cells)).dictionary_encode(null_encoding="encode")
    return as_text(encoded.dictionary), to_numpy(encoded.indices).astype(np.intp)


def distinct_texts(cells: pa.Array) -> tuple[list[str], NDArray[np.intp]]:
    """The same as Python's strings. A null is empty text."""
    texts, indices = distinct(cells)
    return [text or "" for text in texts.to_pylist()], indices


def text_rows(table: Reader) -> Iterator[tuple[int | None, dict[str, str]]]:
    """Each row of a small table: its line, if the format has lines, and its labels as trimmed text."""
    for block in blocks_of(table):
        columns = {name: as_text(cells).to_pylist() for name, cells in block.labels.items()}
        for row in range(block.rows):
            line = None if block.lines is None else int(block.lines[row])
            yield line, {name: (texts[row] or "").strip() for name, texts in columns.items()}
