"""A row's identity as a 128-bit digest, the same for the same values in any format. See also `spelling.py`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.common.arrays import Counts, Flags, Floats
from evidence_gen.data.arrays import text_bytes, to_numpy
from evidence_gen.odd.axis import Axis
from evidence_gen.values.labels import distinct

Words = NDArray[np.uint64]
Digests = NDArray[np.uint64]
"""Two rows of 64-bit words, one column for each row of data."""

_SEEDS = np.array([[0x9E3779B97F4A7C15], [0xD1B54A32D192ED03]], np.uint64)


class Form(IntEnum):
    """What a cell of an id or group holds."""

    BLANK = 0
    WHOLE = 1
    SHORT = 2
    LONG = 3
    MOMENT = 4
    TEXT = 5


FORMS = {
    Form.WHOLE: "whole numbers",
    Form.SHORT: "fractions of up to 9 digits",
    Form.LONG: "fractions of 10 digits or more",
    Form.MOMENT: "dates or times",
    Form.TEXT: "text",
}


@dataclass(frozen=True)
class Labels:
    """One block of an id or group column."""

    words: Words  # one or two rows
    blank: Flags | None  # None if no cell can be
    forms: Counts  # rows of each `Form`


@dataclass(frozen=True)
class Identity:
    """What is digested: label columns, the ODD's values, or the groups of the rows inside the ODD only."""

    kind: Literal["id", "group", "draws", "values"]
    names: tuple[str, ...]


def combine(columns: Iterable[Words]) -> Digests:
    """Chain the columns' words through SplitMix64's mixing function, once for each half of the digest."""
    state = _SEEDS
    for words in columns:
        state = (state ^ words) + _SEEDS[::-1]
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            state ^= state >> np.uint64(shift)
            state *= np.uint64(factor)
        state ^= state >> np.uint64(31)
    return state


def value_words(values: Floats, axis: Axis) -> Words:
    """Values that are on no grid are compared as float32, so that a copy with fewer digits still matches."""
    compared = values if axis.grid else values.astype(np.float32).astype(np.float64)
    return np.where(np.isnan(compared), np.nan, compared + 0.0).view(np.uint64)


def label_words(cells: pa.Array) -> Labels:
    if not cells.null_count and (whole := _whole_numbers(cells)) is not None:
        return Labels(whole.view(np.uint64), None, (np.arange(len(Form)) == Form.WHOLE) * len(cells))
    from evidence_gen.values.spelling import text_words  # loads Arrow's compute functions

    texts, indices = distinct(cells)
    words, forms = text_words(texts)
    forms = forms.take(indices)
    return Labels(words.take(indices, axis=1), forms == Form.BLANK, np.bincount(forms, minlength=len(Form)))


def _whole_numbers(cells: pa.Array) -> NDArray[np.int64] | None:
    """The quick way for the usual id: a column that holds nothing but up to 18 digits."""
    if pa.types.is_integer(cells.type):
        numbers = to_numpy(cells)
        fits = numbers.min(initial=0) > -(10**18) and numbers.max(initial=0) < 10**18
        return numbers.astype(np.int64, copy=False) if fits else None
    if cells.type == pa.string() and len(cells):
        offsets, content = text_bytes(cells)
        lengths = np.diff(offsets)
        if lengths.min() > 0 and lengths.max() <= 18 and content.min() >= ord("0") and content.max() <= ord("9"):
            return to_numpy(cells.cast(pa.int64()))
    return None
