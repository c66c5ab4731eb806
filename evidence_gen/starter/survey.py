"""One pass over every row of every file. Each summary has a bounded size, and merges with `+`."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats, sorted_distinct
from evidence_gen.common.cells import as_number, is_missing
from evidence_gen.copies.identity import Words, combine
from evidence_gen.copies.keys import label_words
from evidence_gen.data.base import Block, Wanted
from evidence_gen.data.blocks import blocks_of
from evidence_gen.data.sources import Source
from evidence_gen.data.typed import distinct_texts
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.units import conversion
from evidence_gen.scan.engine import local_engine
from evidence_gen.scan.file_scan import ScanContext
from evidence_gen.starter.columns import Candidate, hinting_at_options, likely_markers
from evidence_gen.starter.files import Files

T = TypeVar("T")

KeyColumns = tuple[str, ...]
"""Columns that may identify a row or a group."""

SCALE = 10**6  # a resolution has at most six decimals
FEW_NUMBERS = 10  # so few different numbers are proposed as categories
MOST_TEXTS = 1_000
SKETCH = 50_000  # digests that are kept of a key


def _union(one: Set[T] | None, other: Set[T] | None, most: int) -> frozenset[T] | None:
    return None if one is None or other is None or len(both := frozenset(one | other)) > most else both


@dataclass(frozen=True)
class NumberSummary:
    """The finite values of a column of numbers."""

    count: int = 0
    low: float = math.inf
    high: float = -math.inf
    distinct: frozenset[float] | None = frozenset()  # None if more than a few
    step: int | None = 0  # the greatest common divisor, times SCALE; None if there is none

    @classmethod
    def of(cls, values: Floats) -> "NumberSummary":
        values = values[np.isfinite(values)]
        if not len(values):
            return cls()
        distinct = np.unique(values[:200])
        distinct = np.unique(values) if len(distinct) <= FEW_NUMBERS else distinct
        few = frozenset(distinct.tolist()) if len(distinct) <= FEW_NUMBERS else None
        return cls(len(values), float(values.min()), float(values.max()), few, _step(values))

    def __add__(self, other: "NumberSummary") -> "NumberSummary":
        return NumberSummary(
            self.count + other.count,
            min(self.low, other.low),
            max(self.high, other.high),
            _union(self.distinct, other.distinct, FEW_NUMBERS),
            None if self.step is None or other.step is None else math.gcd(self.step, other.step),
        )


def _step(values: Floats) -> int | None:
    if np.abs(values).max() > 2**62 / SCALE:
        return None
    multiples = np.rint(values * SCALE)
    on_grid = np.allclose(values * SCALE, multiples, rtol=1e-12, atol=0)
    return int(np.gcd.reduce(np.abs(multiples).astype(np.int64))) if on_grid else None


@dataclass(frozen=True)
class ColumnSummary:
    """The cells of a column that are not blank."""

    count: int = 0
    distinct: frozenset[str] | None = frozenset()  # None if there are too many, or one is long
    numbers: NumberSummary | None = None  # if all are numbers

    @classmethod
    def of_numbers(cls, values: Floats) -> "ColumnSummary":
        numbers = NumberSummary.of(values)
        return cls(numbers.count, None, numbers)

    @classmethod
    def of_texts(cls, cells: pa.Array, markers: tuple[str, ...]) -> "ColumnSummary":
        texts, indices = distinct_texts(cells)
        kept = np.array([not is_missing(text, markers) for text in texts], bool)
        present = {text.strip() for text, keep in zip(texts, kept, strict=True) if keep}
        count, numbers = int(kept[indices].sum()), None
        if all(as_number(text) is not None for text in present):
            numbers = replace(NumberSummary.of(np.array([as_number(text) for text in present], float)), count=count)
        short = len(present) <= MOST_TEXTS and all(len(text) <= 80 for text in present)
        return cls(count, frozenset(present) if short else None, numbers)

    def __add__(self, other: "ColumnSummary") -> "ColumnSummary":
        numbers = self.numbers and other.numbers and self.numbers + other.numbers
        return ColumnSummary(self.count + other.count, _union(self.distinct, other.distinct, MOST_TEXTS), numbers)


@dataclass(frozen=True)
class Sketch:
    """The lowest digests of a key's values. Equal values have equal digests, so two samples still show an overlap."""

    lowest: Words
    blank: bool
    repeats: bool  # a value occurs in more than one row
    recurs: bool = False  # a value occurs in more than one file

    @classmethod
    def of(cls, block: Block, key: KeyColumns) -> "Sketch":
        columns = [label_words(block.labels[name]) for name in key]
        blank = any(column.blank is not None and column.blank.any() for column in columns)
        distinct = sorted_distinct(combine(column.words for column in columns)[0])
        return cls(distinct[:SKETCH], blank, len(distinct) < block.rows)

    def meets(self, other: "Sketch") -> bool:
        return bool(len(np.intersect1d(self.lowest, other.lowest, assume_unique=True)))

    def __add__(self, other: "Sketch") -> "Sketch":
        lowest = sorted_distinct(np.concatenate([self.lowest, other.lowest]))
        repeats = self.repeats or other.repeats or len(lowest) < len(self.lowest) + len(other.lowest)
        return Sketch(lowest[:SKETCH], self.blank or other.blank, repeats, self.recurs or other.recurs)


@dataclass(frozen=True)
class Survey:
    rows: int
    columns: Mapping[str, ColumnSummary]
    keys: Mapping[KeyColumns, Sketch]

    def __add__(self, other: "Survey") -> "Survey":
        if not (self.rows and other.rows):
            return self if self.rows else other
        return Survey(
            self.rows + other.rows,
            {name: each + other.columns[name] for name, each in self.columns.items()},
            {key: each + other.keys[key] for key, each in self.keys.items()},
        )

    def then_file(self, file: "Survey") -> "Survey":
        """The sum, which also notes the keys that have a value in both."""
        both = self + file
        recurring = [key for key, each in self.keys.items() if file.rows and each.meets(file.keys[key])]
        return replace(both, keys={**both.keys, **{key: replace(both.keys[key], recurs=True) for key in recurring}})


NOTHING = Survey(0, {}, {})


class Surveyor:
    """`markers` are the user's own marks of a missing value: an M found among numbers may be a category elsewhere."""

    def __init__(self, columns: Sequence[Candidate], keys: Sequence[KeyColumns], markers: Sequence[str]) -> None:
        self._numbers = {column.name: column.unit for column in columns if column.numbers is not None}
        self._texts = [column.name for column in columns if column.numbers is None]
        self._keys, self._markers = keys, tuple(markers)

    def survey(self, sets: Mapping[str, Files], advance: Callable[[int], Any]) -> dict[str, Survey]:
        surveys = dict.fromkeys(sets, NOTHING)
        if self._numbers or self._texts:
            with hinting_at_options(), local_engine(False, advance) as engine:
                for name, files in sets.items():
                    for source in files.sources:
                        surveys[name] = surveys[name].then_file(self._file(source, engine.context))
        return surveys

    def find_markers(self, sources: Iterable[Source]) -> set[str]:
        """The usual markers of a missing value that stand anywhere in the columns of numbers."""
        found: set[str] = set()
        for source in sources:
            with suppress(DataError), source.open_table(Wanted(labels=tuple(self._numbers))) as table:
                for block in blocks_of(table):
                    found.update(*map(likely_markers, block.labels.values()))
        return found

    def _file(self, source: Source, context: ScanContext) -> Survey:
        labels = dict.fromkeys(self._texts + [name for key in self._keys for name in key])
        with source.open_table(Wanted(tuple(self._numbers), tuple(labels))) as table:
            conversions = {name: self._conversion(name, table.units.get(name, ""), source) for name in self._numbers}
            return sum(table.map(partial(self._block, conversions), context.run, context.advance), NOTHING)

    def _conversion(self, name: str, stated: str, source: Source) -> tuple[float, float]:
        """The scale and shift from this file's unit to the one that is proposed."""
        try:
            return conversion(stated, self._numbers[name]) if self._numbers[name] else (1.0, 0.0)
        except ValueError as error:
            cause = f"column '{name}' is in '{stated}', but {error}"
            raise DataError(Problem(cause, "Correct the header.", source.name)) from None

    @np.errstate(all="ignore")
    def _block(self, conversions: Mapping[str, tuple[float, float]], block: Block) -> Survey:
        columns = {name: ColumnSummary.of_texts(block.labels[name], self._markers) for name in self._texts}
        for name, (scale, shift) in conversions.items():
            columns[name] = ColumnSummary.of_numbers(block.numbers[name] * scale + shift)
        return Survey(block.rows, columns, {key: Sketch.of(block, key) for key in self._keys})
