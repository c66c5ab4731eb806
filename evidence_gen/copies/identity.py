"""A row's identity as a 128-bit digest, the same for the same values in any format. See also `keys.py`."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from evidence_gen.common.arrays import Flags, Floats, Positions, starts_of_runs
from evidence_gen.common.cells import cell_key
from evidence_gen.expressions.evaluation import Texts
from evidence_gen.odd.axis import Axis

Words = NDArray[np.uint64]
Digests = NDArray[np.uint64]
"""Two rows of 64-bit words, one column for each row of data."""

GROUP_WORD = 2**40 - 1  # the bits of a second word by which samples and suspects know a group
_LOW_BITS = np.uint64(2**32 - 1)  # of a second word, which `with_labels` fills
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
class Identity:
    """What is digested: the cells of some columns, or the values of some parameters."""

    kind: Literal["id", "group", "values", "input columns", "input values"]
    names: tuple[str, ...]

    @property
    def of_columns(self) -> bool:
        """Whether it is made of cells as they are written, rather than of the ODD's values."""
        return self.kind not in ("values", "input values")

    @property
    def of_inputs(self) -> bool:
        """Whether these are the inputs that determine a label. The label is then digested beside them."""
        return self.kind in ("input columns", "input values")


def combine(columns: Iterable[Words]) -> Digests:
    """Chain the columns' words through SplitMix64's mixing function, once for each half of the digest."""
    return _chain(columns, _SEEDS, _SEEDS[::-1])


def hash_of(columns: Iterable[Words]) -> Words:
    """The first half of the digest alone."""
    return _chain(columns, _SEEDS[0], _SEEDS[1])


def marks_of(digests: Digests) -> Positions:
    """52 bits of each group's digest, by which the table of flights and an assignment know it."""
    marks: Words = digests[1] & np.uint64(2**52 - 1)
    return marks.view(np.intp)


def _chain(columns: Iterable[Words], state: Words, increment: Words) -> Words:
    for words in columns:
        state = state ^ words
        state += increment
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            state ^= state >> np.uint64(shift)
            state *= np.uint64(factor)
        state ^= state >> np.uint64(31)
    return state


def compared_values(values: Floats, axis: Axis) -> Floats:
    """Values that are on no grid are compared as float32, so that a copy with fewer digits still matches."""
    return values if axis.grid else values.astype(np.float32).astype(np.float64)


def value_words(values: Floats, axis: Axis) -> Words:
    return float_words(compared_values(values, axis) + 0.0)


def float_words(numbers: Floats) -> Words:
    """The bits of these numbers, which are changed so that every NaN has the same."""
    if np.isnan(numbers.min(initial=0)):
        numbers[np.isnan(numbers)] = np.nan
    return numbers.view(np.uint64)


def may_recur(sides: Sequence[Words]) -> list[Flags]:
    """A quick filter: true for every word that recurs on any of the sides, and for a few that do not.

    It sorts half of each word's bits, which is several times faster than any exact comparison.
    """
    ordered = np.concatenate(sides, dtype=np.uint32, casting="unsafe")
    ordered.sort()
    marked = np.zeros(2**16, bool)
    marked[ordered[1:][ordered[1:] == ordered[:-1]].astype(np.uint16)] = True
    return [marked.take(words.astype(np.uint16)) for words in sides]


def count_distinct(digests: Digests) -> int:
    return len(starts_of_runs(*digests.take(np.lexsort(digests), axis=1)))


def join_groups(groups: Digests, originals: Mapping[int, int]) -> None:
    """Gives one digest to all groups that have one original. `originals` is by their words, rising."""
    words, targets = np.array([*originals.items()], np.uint64).T
    own = groups[1] & np.uint64(GROUP_WORD)
    places = np.searchsorted(words, own).clip(max=len(words) - 1)
    rows = words[places] == own
    groups[:, rows] = np.stack([hash_of([targets]), targets])[:, places[rows]]


def with_labels(inputs: Digests, labels: Texts, known: Flags) -> Digests:
    """For each row that has its label and all its inputs: 96 bits of the inputs' digest, then 32 of the label's."""
    words = np.array([zlib.crc32(cell_key(name).encode()) for name in labels.names], np.uint64)
    rows = np.flatnonzero(known & (labels.codes >= 0))
    return np.stack([inputs[0, rows], inputs[1, rows] & ~_LOW_BITS | words[labels.codes[rows]]])


def conflicting(labelled: Digests) -> tuple[Digests, int]:
    """From the output of `with_labels`: each input that has several labels, in order, and the rows of them all."""
    ordered = labelled.take(np.lexsort(labelled[::-1]), axis=1)
    inputs = np.stack([ordered[0], ordered[1] & ~_LOW_BITS])
    starts = starts_of_runs(*inputs)
    rows = np.diff(starts, append=inputs.shape[1])
    several = ordered[1, starts] != ordered[1, starts + rows - 1]
    return inputs[:, starts[several]], int(rows[several].sum())
