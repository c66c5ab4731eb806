"""The values in JSON objects. A key within a key is `a.b`, and an absent key is a missing value."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from evidence_gen import limits
from evidence_gen.data.arrays import field_at, from_texts, whole
from evidence_gen.data.base import Block, Fault, Wanted, shown
from evidence_gen.data.names import candidates, list_item, list_items, locate
from evidence_gen.data.numbers import Lines, Notation, cell_text, read_columns
from evidence_gen.data.text import Chunk, decode, misencoded, undecodable
from evidence_gen.project.model import Csv

Record = dict[str, Any]
KeyPath = tuple[str, ...]

REMEDY = 'Write an object for each row, as in {"alt": 1000}, or name the values of lists under `csv:`, as `header:`.'
_DEEPEST = 16  # objects within objects, whose keys can be columns
_BRACED_LINES = re.compile(rb"(?:\{.*\}\r?\n)++")  # with as many objects as lines, each line then holds one


class _Decimal(str):
    """A JSON number with a fraction or an exponent, as it is written."""


class _Repeated:
    """Stands for the values of a key that an object has twice."""


def _as_record(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        record |= {key: _Repeated() for key, times in Counter(key for key, _ in pairs).items() if times > 1}
    return record


DECODER = json.JSONDecoder(object_pairs_hook=_as_record, parse_float=_Decimal, parse_constant=_Decimal)


def record_in(text: str, header: Sequence[str] | None, line: int | None = None) -> Record | None:
    """The object that one line or item holds, or its list with the names of `header`. None for any other value."""
    try:
        value = DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        reason = error.msg if isinstance(error, json.JSONDecodeError) else "Too large or too deeply nested"
        raise Fault(f"the row is not valid JSON ({reason})", REMEDY, line) from None
    if header and isinstance(value, list) and len(value) == len(header):
        return dict(zip(header, value, strict=True))
    return value if isinstance(value, dict) else None


def numbered(lines: Iterable[bytes], first: int, header: Sequence[str] | None) -> Iterator[tuple[int, Record]]:
    """The number and object of each line that is not blank."""
    for line, data in enumerate(lines, first):
        if data.strip():
            if (record := record_in(decode(data), header, line)) is None:
                raise Fault("the row is not a JSON object", REMEDY, line)
            yield line, record


def entries(record: Record, above: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    """Every key at any depth. An object is given as an empty one, followed by its own keys."""
    for key, value in record.items():
        yield (*above, key), {} if isinstance(value, dict) else value
        if isinstance(value, dict) and len(above) < _DEEPEST:
            yield from entries(value, (*above, key))


def first_values(records: Iterable[Record], wanted: Wanted) -> dict[KeyPath, object]:
    """Each key with its first value that is not null. Stops reading once every wanted key has such a value."""
    firsts: dict[KeyPath, object] = {}
    for record in records:
        unknown = {path: value for path, value in entries(record) if firsts.get(path) is None}
        if any(path not in firsts or value is not None for path, value in unknown.items()):
            firsts |= unknown
            lists = [path for path, value in unknown.items() if isinstance(value, list)]
            for at, index in list_items([".".join(path) for path in lists], wanted):
                firsts.setdefault((*lists[at][:-1], f"{lists[at][-1]}[{index}]"), [])  # which Arrow cannot read
            found = candidates([".".join(path) for path, value in firsts.items() if value is not None], wanted)
            if len(found) == len(wanted.names) or len(firsts) > limits.COLUMNS:
                break
    return firsts


class RecordColumns:
    """Takes the wanted columns out of objects."""

    def __init__(self, firsts: Mapping[KeyPath, object], wanted: Wanted, csv: Csv, encoding: str) -> None:
        """`firsts` has each key's first value."""
        paths = list(firsts)
        self.found = locate([".".join(path) for path in paths], wanted, 1)
        self._paths = {name: paths[place] for name, place in self.found.places.items()}
        self._cells = [(path, name in wanted.vectors) for name, path in self._paths.items()]
        self._notation, self._encoding = Notation.of(csv), encoding
        labels = {self._paths[name] for name in self.found.labels}
        self._type = _record_type({path: _arrow_type(firsts[path], path in labels) for path in self._paths.values()})

    def read(self, chunk: Chunk, header: Sequence[str] | None = None) -> Block:
        """The chunk has one object on each line."""
        lines = range(chunk.line, chunk.line + chunk.lines)
        if block := self.by_arrow(chunk.data, lines):
            return replace(block, blank=np.zeros(chunk.lines, np.bool_))
        block = self._by_record(numbered(chunk.data.split(b"\n"), chunk.line, header))
        return replace(block, blank=~np.isin(lines, np.asarray(block.lines)))

    def by_arrow(self, data: bytes, lines: range) -> Block | None:
        """The quick way. None unless all values have the types of the first ones."""
        if not (self._type and _BRACED_LINES.fullmatch(data)):
            return None
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                pyarrow.json.ParseOptions(pa.schema(list(self._type)), unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)
        except (pa.ArrowException, UnicodeError):
            return None
        if len(table) != len(lines):
            return None
        arrays = {name: field_at(whole(table[path[0]]), path[1:]) for name, path in self._paths.items()}
        return self._block(arrays, lines)

    def _by_record(self, records: Iterable[tuple[int, Record]]) -> Block:
        """Each object comes with its line."""
        rows, lines = [], []
        for line, record in records:
            rows.append([_cell(record, path, self._encoding, line, vector) for path, vector in self._cells])
            lines.append(line)
        arrays = {name: from_texts(row[index] for row in rows) for index, name in enumerate(self._paths)}
        return self._block(arrays, lines)

    def _block(self, arrays: dict[str, pa.Array], lines: Lines) -> Block:
        numbers = read_columns(self.found.numbers, self._notation, arrays, lines)
        return Block(len(lines), numbers, {name: arrays[name].cast(pa.string()) for name in self.found.labels}, lines)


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
    if not label and not isinstance(first, list):
        return pa.float64()
    return {int: pa.int64(), bool: pa.bool_()}.get(type(first))


def _cell(record: Record, path: KeyPath, encoding: str, line: int, vector: bool) -> str | None:
    """With `vector`, a list of numbers is given as text."""
    value: object = record
    for key in path:
        if isinstance(value, dict):
            value = value[key] if key in value else _item(value, key, line)
        elif value is not None and not isinstance(value, _Repeated):
            raise Fault(f"'{'.'.join(path)}' lies in a value that is not an object", "Write an object or null.", line)
    if vector and isinstance(value, list):
        is_flat = not any(isinstance(each, list | dict) or "," in str(each) for each in value)
        value = ",".join("nan" if each is None else str(each) for each in value) if is_flat else value
    if isinstance(value, str) and not undecodable(value):
        return value
    if isinstance(value, int | None):
        return None if value is None else cell_text(value)
    name = ".".join(path)
    if isinstance(value, str):
        raise misencoded(name, encoding, line)
    if isinstance(value, _Repeated):
        raise Fault(f"the key '{name}' appears twice in the object", "Keep one of them.", line)
    part = f"{name}.{next(iter(value), 'key')}" if isinstance(value, dict) else f"{name}[0]"
    remedy = f"Name one key or item under `columns:`, such as {shown(part)}."
    raise Fault(f"the key '{name}' holds an object or a list", "Write one flat list." if vector else remedy, line)


def _item(record: Record, key: str, line: int) -> object:
    """What a key such as `bbox[2]` stands for. An absent or shorter list gives a missing value."""
    if not (item := list_item(key)) or (values := record.get(item[0])) is None:
        return None
    if not isinstance(values, list):
        raise Fault(f"the key '{item[0]}' does not hold one list", "Write a list or null.", line)
    return values[item[1]] if item[1] < len(values) else None


def preview_keys(records: Iterable[Record]) -> list[str]:
    """The keys that hold one value, and never a list or an object, and the items of a `bbox`."""
    is_single: dict[KeyPath, bool] = {}
    for record in records:
        for path, value in entries(record):
            is_single[path] = is_single.get(path, True) and isinstance(value, str | int | None)
            if path[-1] == "bbox" and isinstance(value, list):
                is_single |= {(*path[:-1], f"bbox[{index}]"): True for index in range(len(value))}
    return [".".join(path) for path, single in is_single.items() if single]
