"""A row's identity as a 128-bit digest, the same for the same values in any format.

Spellings that a leak could hide behind are equal here: 17, "17.0" and " 017"; "AB" and "ab"; a timestamp and its
ISO text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.project.axis import Axis, Floats
from evidence_gen.project.regions import Flags
from evidence_gen.scan.labels import BLANK
from evidence_gen.scan.readers.arrays import from_texts, text_bytes, to_numpy, valid

Words = NDArray[np.uint64]
Digests = NDArray[np.uint64]
"""Two rows of 64-bit words, one column for each row of data."""

_SEEDS = np.array([[0x9E3779B97F4A7C15], [0xD1B54A32D192ED03]], np.uint64)
_WHOLE = r"^-?\d{1,18}$"
_FRACTION = r"^[+-]?(\d+\.\d*|\.\d+|\d{1,18})(e[+-]?\d{1,3})?$"
_MOMENT = r"^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d)(:\d\d)?(?:(\.\d*[1-9])0*|\.0+)?(?:z|\+00:?00)?$"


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


def label_words(cells: pa.Array) -> tuple[Words, Flags | None]:
    """One or two rows of words for a column, and which cells are blank; None if none can be."""
    if not cells.null_count and (whole := _whole_numbers(cells)) is not None:
        return whole.view(np.uint64), None
    encoded = cells.dictionary_encode(null_encoding="encode")
    words, blank = _text_words(encoded.dictionary.cast(pa.string()))
    indices = to_numpy(encoded.indices)
    return words.take(indices, axis=1), blank.take(indices)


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


def _text_words(texts: pa.Array) -> tuple[Words, Flags]:
    import pyarrow.compute as pc
    from xxhash import xxh3_128_digest

    texts = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    blank = ~valid(texts) | to_numpy(pc.is_in(texts, from_texts(map(str, BLANK))))
    words = np.zeros((2, len(texts)), np.uint64)
    words[1, blank] = 1  # no number has unequal words like these
    left = ~blank
    for pattern, kind in ((_WHOLE, pa.int64()), (_FRACTION, pa.float64())):
        matches = pc.match_substring_regex(texts, pattern)
        found = to_numpy(matches) & valid(matches)
        numbers = to_numpy(texts.filter(matches).cast(kind))
        words[:, found & left] = _number_words(numbers[left[found]])
        left &= ~found
    moments = pc.replace_substring_regex(texts, _MOMENT, r"\1 \2\3\4|")
    others = pc.replace_substring_regex(moments, r"( 00:00)?(:00)?\|$", "").cast(pa.binary()).to_pylist()
    digests = b"".join(xxh3_128_digest(others[at]) for at in np.flatnonzero(left).tolist())
    words[:, left] = np.frombuffer(digests, "<u8").reshape(-1, 2).T
    return words, blank


def _number_words(numbers: NDArray[np.int64] | Floats) -> Words:
    """A whole number is its own word, however it was spelt. The bits of any other are marked as a fraction's."""
    whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 1e18) if numbers.dtype.kind == "f" else True
    words = np.where(whole, np.where(whole, numbers, 0).astype(np.int64), numbers.view(np.int64)).view(np.uint64)
    return np.stack([words, np.where(whole, words, ~words)])
