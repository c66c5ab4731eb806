"""The cells of an id or group column as words to digest."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.common.arrays import Counts, Flags
from evidence_gen.copies.identity import Form, Words
from evidence_gen.data.arrays import cast, text_bytes, to_numpy
from evidence_gen.data.typed import distinct


@dataclass(frozen=True)
class Labels:
    """One block of an id or group column."""

    words: Words  # one or two rows
    blank: Flags | None  # None if no cell can be
    forms: Counts  # rows of each `Form`


def label_words(cells: pa.Array) -> Labels:
    if not cells.null_count and (whole := _whole_numbers(cells)) is not None:
        return Labels(whole.view(np.uint64), None, np.where(np.arange(len(Form)) == Form.WHOLE, len(cells), 0))
    from evidence_gen.copies.spelling import text_words  # loads Arrow's compute functions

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
            return to_numpy(cast(cells, pa.int64()))
    return None
