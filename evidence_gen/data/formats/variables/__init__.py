"""Files of named arrays: NumPy, HDF5, netCDF and MATLAB. Each format's module gives a file's `contents`.

Here they become a table, out of vectors, the fields of records, and a matrix whose columns `header` names.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.base import CHOOSE_SHEET, Fault, Preview, Wanted, intact, made_up_names, shown
from evidence_gen.data.files import OpenFile
from evidence_gen.data.formats.variables.variable import Unreadable, Variable, Variables, arrow_type, unit_at
from evidence_gen.data.names import candidates, check_width, no_columns
from evidence_gen.data.typed import Column, TypedReader
from evidence_gen.errors import suggest
from evidence_gen.project.model import Csv

_MODULES = {"NumPy": "numpy", "MATLAB 5": "matlab", "MATLAB 7.3": "matlab_7", "HDF5": "hdf5", "netCDF": "netcdf"}
_BLOCK_BYTES = 32 * 2**20
_ROUNDING = 1e-6  # of a sample, so that a rate such as 0.1 Hz does not make one a row late


@dataclass(frozen=True)
class _Column:
    name: str
    variable: Variable  # that it is read from
    meaning: Variable  # what the file states of this column's values
    part: str | int | None = None  # a record's field, or a matrix's column
    length: int = 0  # of each row's list, where a whole matrix is one column
    matrix: str = ""  # the matrix that it is a part of, in words

    @property
    def arrow_type(self) -> pa.DataType | None:
        kind = arrow_type(self.meaning.dtype)
        return pa.list_(kind, self.length) if self.length else kind

    @property
    def rows(self) -> int:
        return self.variable.shape[0]

    def pick(self, block: NDArray[Any]) -> pa.Array:
        values = block[:, self.part] if isinstance(self.part, int) else block.reshape(-1)
        cells = self.meaning.to_arrow(values[self.part] if isinstance(self.part, str) else values)
        return pa.FixedSizeListArray.from_arrays(cells, self.length) if self.length else cells


class _Table:
    """Columns of one length, or channels of one duration."""

    def __init__(self, title: str, columns: Sequence[_Column]) -> None:
        self._columns, self.description = columns, title
        self._longest = longest = max(columns, key=lambda each: (each.rows, each.variable.rate))
        if other := next((each for each in columns if not _is_in_step(each, longest)), None):
            cause = f"{_samples(longest)} and {_samples(other)}, so they do not form rows"
            raise Fault(cause, "Bring them to one rate and dimension, or assess them as two data sets.")
        self.schema = pa.schema(
            pa.field(each.name, each.arrow_type, metadata={"unit": each.meaning.unit}) for each in columns
        )
        if matrix := next((each.matrix for each in columns if each.matrix), None):
            self.description += f", {matrix} with no header"
        if any(each.rows < longest.rows for each in columns):
            rate = longest.variable.rate
            self.description += f", rows at {rate:g} Hz, in which slower channels keep their last value"

    def batches(self, columns: Sequence[Column]) -> Iterator[Mapping[int, pa.Array]]:
        needed = {each.top: self._columns[each.top] for each in columns}
        variables = {id(each.variable): each.variable for each in needed.values()}
        step, rows = _step(list(variables.values())), self._longest.rows
        with intact("array"):
            for start in range(0, rows, step):
                values = {key: self._block(each, start, min(start + step, rows)) for key, each in variables.items()}
                yield {top: each.pick(values[id(each.variable)]) for top, each in needed.items()}

    def _block(self, variable: Variable, start: int, stop: int) -> NDArray[Any]:
        """A slower channel gives each row its latest sample."""
        if variable.shape[0] == self._longest.rows:
            return variable.rows(start, stop)
        samples = np.arange(start, stop) * variable.rate / self._longest.variable.rate + _ROUNDING
        latest = np.minimum(samples.astype(np.int64), variable.shape[0] - 1)
        return np.asarray(variable.rows(latest[0], latest[-1] + 1)[latest - latest[0]])


def _is_in_step(column: _Column, longest: _Column) -> bool:
    """At a lower rate, it must last as long to within a sample. Otherwise it must be as long, along one dimension."""
    rate, fastest = column.variable.rate, longest.variable.rate
    if rate and fastest and rate != fastest:
        return rate < fastest and column.rows > 0 and abs(column.rows - longest.rows * rate / fastest) <= 1
    return column.rows == longest.rows and len({column.variable.dimension, longest.variable.dimension} - {""}) < 2


def _samples(column: _Column) -> str:
    rate, dimension = column.variable.rate, column.variable.dimension
    words = f"{shown(column.name)} has {column.rows:,} values" + (f" at {rate:g} Hz" if rate else "")
    return f"{words} along {shown(dimension)}" if dimension else words


def _step(variables: Sequence[Variable]) -> int:
    """The rows of a block: few enough for wide variables, and no fewer than a chunk's, which is unpacked whole."""
    row_bytes = sum(math.prod(each.shape[1:]) * each.stored.dtype.itemsize for each in variables) or 1
    chunk_rows = max(each.chunk[-1 if each.transposed else 0] for each in variables)
    step: int = max(min(blocks.BLOCK_ROWS, _BLOCK_BYTES // row_bytes), chunk_rows)
    if step * row_bytes > limits.ARRAY_BYTES:
        cause = f"one row or chunk of the needed arrays is larger than the limit of {limits.ARRAY_BYTES // 2**20} MiB"
        raise Fault(cause, "Save them in smaller chunks, or without compression.")
    return step


def read(file: OpenFile, wanted: Wanted, csv: Csv) -> TypedReader:
    variables = _open(file, csv.sheet)
    lists = _list_columns(variables, wanted)
    variables = [each for each in variables if not any(each is column.variable for column in lists)]
    columns, refused = _vectors(variables)
    columns += lists
    if csv.header and any(name not in _matches(columns, wanted) for name in wanted.required):
        columns = _matrix_columns(variables, csv) + [each for each in columns if each.name not in csv.header]
    found = _matches([*columns, *refused], wanted)
    if any(name not in found for name in wanted.required):
        raise _absent([*columns, *refused], variables, wanted)
    chosen: list[_Column] = []
    for each in {id(match): match for matches in found.values() for match in matches}.values():
        if isinstance(each, Unreadable):
            raise each.fault()
        is_label = any(match is each for label in wanted.labels for match in found.get(label, ()))
        meaning = each.meaning if is_label else replace(each.meaning, names={})  # as a number, it gives its codes
        chosen.append(replace(each, name=_spelling(each.name, wanted), meaning=meaning))
    if not (chosen := chosen or _largest_table(columns)[:1]):
        raise _no_table(refused)
    return TypedReader(_Table(file.format, chosen), wanted, csv, file)


def preview(file: OpenFile, csv: Csv) -> Preview:
    """The matrix that `sheet` names. Otherwise the largest table of vectors, unless a matrix is longer."""
    variables = _open(file, csv.sheet)
    vectors, refused = _vectors(variables)
    columns, matrices = _largest_table(vectors), _matrices(variables)
    named = [each for each in matrices if csv.sheet and _dotted(each.name) == _dotted(csv.sheet)]
    matrix = max(named or matrices, key=lambda each: max(each.shape), default=None)
    is_table = len(columns) > 1 and not named and not csv.header
    if matrix and not (is_table and max(each.rows for each in columns) >= max(matrix.shape)):
        if not csv.header:
            width = 1 if matrix.is_vector else min(matrix.shape)
            check_width(width, None)
            sheet = matrix.name if len(matrices) > 1 and not csv.sheet else None
            csv = Csv(header=made_up_names(width), sheet=sheet).over(csv)
        columns = _matrix_columns(variables, csv)
    if not columns:
        raise _no_table(refused)
    taken = {each.variable.name for each in columns}
    others = [each.name for each in vectors if each.variable.name not in taken and each.rows > 1]
    arrays = (each for each in variables if isinstance(each, Variable) and each.name not in taken)
    others += [each.name for each in arrays if len(each.shape) > 1 and not each.is_vector]
    names = [each.name for each in columns]
    return Preview(names, csv, headerless=names[0] in (csv.header or ()), others=others)


def _open(file: OpenFile, chosen: str | None) -> Variables:
    with intact("array"):
        try:
            variables: Variables = import_module(f"{__name__}.{_MODULES[file.format]}").contents(file)
        except ImportError as error:
            remedy = "In evidence-gen's folder, run `pip install '.[hdf5]'`."
            raise Fault(f"reading this kind of file needs {error.name}", remedy) from None
    check_width(len(variables), None)
    return variables if chosen is None else _within(variables, chosen)


def _within(variables: Variables, chosen: str) -> Variables:
    """Narrows to the group or array of records that `sheet` names. If it names a matrix, all variables stay."""
    start = _dotted(chosen)
    inside = [each for each in variables if _dotted(each.name).startswith(f"{start}.")]
    if inside:
        return [replace(each, name=each.name[len(start) + 1 :]) for each in inside]
    named = [each for each in variables if _dotted(each.name) == start]
    if not named:
        raise Fault(f"there is no array or group {shown(chosen)}", suggest(chosen, [each.name for each in variables]))
    return named if isinstance(named[0], Variable) and named[0].stored.dtype.names else variables


def _vectors(variables: Variables) -> tuple[list[_Column], list[Unreadable]]:
    """The columns that have names of their own, and why each other variable is not one."""
    columns, refused = [], []
    for each in variables:
        if isinstance(each, Unreadable):
            refused.append(each)
        elif not each.is_vector:
            cause = f"is an array of {_size(each.shape) or 1} values, not one value for each row"
            refused.append(Unreadable(each.name, cause, "Save vectors, or name a matrix's columns with `header:`."))
        elif fields := each.stored.dtype.names:
            prefix, records = f"{each.name}." if len(variables) > 1 else "", each.as_column()
            for name in fields:
                meaning = each.fields.get(name) or Variable(each.name, np.empty(0, each.stored.dtype[name]))
                columns.append(_Column(prefix + name, records, meaning, name))
        else:
            columns.append(_Column(each.name, each.as_column(), each))
    usable = []
    for column in columns:
        stored = column.variable.stored.dtype[column.part] if column.part else column.meaning.dtype
        if arrow_type(stored) is None:
            refused.append(Unreadable(column.name, f"holds values of type {stored}, not one number or text"))
        else:
            usable.append(column)
    return usable, refused


def _list_columns(variables: Variables, wanted: Wanted) -> list[_Column]:
    """The matrices that are wanted as a list of numbers in each row. That of an `.npy` file takes the wanted name."""
    names = Wanted(labels=tuple(wanted.vectors))
    columns = []
    for each in _matrices(variables):
        name = each.name or next(iter(wanted.vectors), "")
        if not each.is_vector and candidates([_spelling(name, names)], names):
            columns.append(_Column(name, each, each, length=each.shape[1]))
    return columns


def _matrices(variables: Variables, vectors_too: bool = False) -> list[Variable]:
    """The arrays whose columns `header` may name. So may the vector of an `.npy` file, which has no name."""
    arrays = [each for each in variables if isinstance(each, Variable) and arrow_type(each.stored.dtype) is not None]
    matrices = [each for each in arrays if len(each.shape) == 2 and (vectors_too or not each.is_vector)]
    return matrices or [each for each in arrays if each.is_vector and not each.name]


def _matrix_columns(variables: Variables, csv: Csv) -> list[_Column]:
    """The columns of the one matrix that is as wide as the header. If none is, the rows of one that is as high."""
    header = csv.header or ()
    matrices = _matrices(variables, vectors_too=True)
    matrices = [each for each in matrices if _dotted(each.name) == _dotted(csv.sheet or "")] or matrices
    if len(header) == 1 and len(matrices) == 1 and matrices[0].is_vector:
        return [_Column(header[0], matrices[0].as_column(), matrices[0])]
    for across in (1, 0):
        fitting = [each for each in matrices if len(each.shape) == 2 and each.shape[across] == len(header)]
        if len(fitting) > 1:
            cause = f"{shown(fitting[0].name)} and {shown(fitting[1].name)} both fit `header:`"
            raise Fault(cause, CHOOSE_SHEET)
        if fitting:
            matrix, words = fitting[0] if across else fitting[0].turned(), _matrix_words(fitting[0])
            meanings = [replace(matrix, unit=unit_at(matrix.unit, at, len(header))) for at in range(len(header))]
            return [_Column(name, matrix, meanings[at], at, matrix=words) for at, name in enumerate(header)]
    if matrices := _matrices(matrices):
        cause = f"`header:` has {len(header)} names, which do not fit {_matrix_words(matrices[0])}"
        raise Fault(cause, "Name every column.")
    return []


def _matches(named: Sequence[_Column | Unreadable], wanted: Wanted) -> dict[str, list[_Column | Unreadable]]:
    found = candidates([_spelling(each.name, wanted) for each in named], wanted)
    return {name: [named[place] for place in places] for name, places in found.items()}


def _spelling(name: str, wanted: Wanted) -> str:
    """`a/b`, `/a/b` and `a.b` are one name, which is spelled here as the project does."""
    if name in wanted.names:
        return name
    return next((each for each in wanted.names if _dotted(each) == _dotted(name)), name)


def _dotted(name: str) -> str:
    return name.strip("/").replace("/", ".")


def _largest_table(columns: Sequence[_Column]) -> list[_Column]:
    """The most values in columns that form rows together."""
    longest = {(each.rows, each.variable.rate, each.variable.dimension): each for each in columns}.values()
    tables = [[each for each in columns if _is_in_step(each, top)] for top in longest]
    return max(tables, key=lambda table: (table[0].rows > 1, sum(each.rows for each in table)), default=[])


def _absent(named: Sequence[_Column | Unreadable], variables: Variables, wanted: Wanted) -> Fault:
    fault = no_columns([_spelling(each.name, wanted) for each in named], wanted, None)
    if matrices := _matrices(variables):
        fault.remedy += f" To read {_matrix_words(matrices[0])}, name every column of it under `csv:`, as `header:`."
    elif unreadable := next((each for each in variables if isinstance(each, Unreadable)), None):
        return Fault(f"{fault.cause}, and {unreadable.fault().cause}", f"{fault.remedy} {unreadable.remedy}")
    return fault


def _no_table(refused: Sequence[Unreadable]) -> Fault:
    return refused[0].fault() if refused else Fault("the file holds no array", "Export it again.")


def _matrix_words(matrix: Variable) -> str:
    kind = f"{_size(matrix.shape)} array" if len(matrix.shape) > 1 else "vector"
    return f"the {kind} {shown(matrix.name) if matrix.name else ''}".strip()


def _size(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{length:,}" for length in shape)
