"""What is kept of a column's rows. Each summary has a bounded size, and merges with `+`."""

import math
from collections.abc import Set
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from evidence_gen.common.arrays import Floats, sorted_distinct
from evidence_gen.common.cells import as_number
from evidence_gen.common.wording import fold
from evidence_gen.copies.identity import Words
from evidence_gen.data.typed import BLANK, distinct_texts

T = TypeVar("T")

SCALE = 10**6  # a resolution has at most six decimals
FEW_NUMBERS = 10
MOST_TEXTS = 1_000
SKETCH = 50_000


def _union(one: Set[T] | None, other: Set[T] | None, most: int) -> frozenset[T] | None:
    return None if one is None or other is None or len(both := frozenset(one | other)) > most else both


@dataclass(frozen=True)
class NumberSummary:
    """Of the finite values."""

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
class TextSummary:
    """Of the cells that are not blank."""

    count: int = 0
    distinct: frozenset[str] | None = frozenset()  # None if there are too many, or one is long
    numbers: NumberSummary | None = None  # if all are numbers

    @classmethod
    def of(cls, cells: pa.Array, markers: Set[str]) -> "TextSummary":
        texts, indices = distinct_texts(cells)
        kept = np.array([(key := fold(text)) not in BLANK and key not in markers for text in texts], bool)
        present = {text.strip() for text, keep in zip(texts, kept, strict=True) if keep}
        count, numbers = int(kept[indices].sum()), None
        if all(as_number(text) is not None for text in present):
            numbers = replace(NumberSummary.of(np.array([as_number(text) for text in present], float)), count=count)
        short = len(present) <= MOST_TEXTS and all(len(text) <= 80 for text in present)
        return cls(count, frozenset(present) if short else None, numbers)

    def __add__(self, other: "TextSummary") -> "TextSummary":
        numbers = self.numbers and other.numbers and self.numbers + other.numbers
        return TextSummary(self.count + other.count, _union(self.distinct, other.distinct, MOST_TEXTS), numbers)


@dataclass(frozen=True)
class Sketch:
    """The lowest digests of a key's values: all of them, or a sample that holds the same values in every file."""

    lowest: Words
    blank: bool
    repeats: bool  # a value occurs in more than one row
    recurs: bool = False  # a value occurs in more than one file

    @classmethod
    def of(cls, words: Words, blank: bool) -> "Sketch":
        distinct = sorted_distinct(words)
        return cls(distinct[:SKETCH], blank, len(distinct) < len(words))

    def meets(self, other: "Sketch") -> bool:
        return bool(len(np.intersect1d(self.lowest, other.lowest, assume_unique=True)))

    def __add__(self, other: "Sketch") -> "Sketch":
        both = Sketch.of(np.concatenate([self.lowest, other.lowest]), self.blank or other.blank)
        return replace(both, repeats=both.repeats or self.repeats or other.repeats, recurs=self.recurs or other.recurs)
