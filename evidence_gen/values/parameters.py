"""A column's cells as a parameter's categories."""

from collections import Counter

import numpy as np
import pyarrow as pa

from evidence_gen.common.wording import fold
from evidence_gen.odd.values import Values
from evidence_gen.project.categories import Categories, as_number, first_names
from evidence_gen.values.labels import BLANK, distinct_texts


def category_values(cells: pa.Array, categories: Categories, markers: tuple[str, ...]) -> Values:
    """A declared category wins over a missing marker, so `NA` can be one."""
    texts, indices = distinct_texts(cells)
    missing = BLANK | {fold(marker) for marker in markers} | ({as_number(marker) for marker in markers} - {None})
    positions = np.zeros(len(texts))
    unknown: Counter[str] = Counter()
    for at, (text, rows) in enumerate(zip(texts, np.bincount(indices, minlength=len(texts)).tolist(), strict=True)):
        if (position := categories.find(text)) is not None:
            positions[at] = position
        elif fold(text) in missing or as_number(text) in missing:
            positions[at] = np.nan
        else:
            positions[at] = np.inf
            number = as_number(text) if categories.numeric else None
            unknown[fold(text)[:80] if number is None else f"{number:.15g}"] += rows
    return Values(positions[indices], unknown=first_names(unknown))
