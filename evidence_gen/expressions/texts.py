"""Columns of text, held as their distinct cells, and what makes two cells equal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.common.arrays import Floats, Positions
from evidence_gen.common.wording import fold

_DECIMAL = re.compile(r"(?:\+|(-))?0*(\d+?)(?:\.0*|(\.\d*[1-9])0*)?")
_LONGEST_NUMBER = 40


@dataclass(frozen=True)
class Texts:
    """Row i holds `names[codes[i]]`. The code −1 is a missing value."""

    codes: Positions
    names: Sequence[str]

    def per_row(self, per_name: Sequence[float]) -> Floats:
        """A number for each name, spread over the rows. NaN where the text is missing."""
        return np.asarray(np.array([*per_name, np.nan], np.float64)[self.codes])


Value = Floats | Texts
"""A condition is 1 or 0, and a time is seconds since 1970. NaN is missing."""


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, surrounding spaces, or a number's padding with zeros."""
    folded = fold(text)
    number = _DECIMAL.fullmatch(folded) if len(folded) <= _LONGEST_NUMBER else None
    return "".join(filter(None, number.groups())) if number else folded


def as_texts(value: Value, is_truth: bool = False) -> Texts:
    if isinstance(value, Texts):
        return value
    if is_truth:
        return Texts(np.where(np.isnan(value), -1, value).astype(np.intp), ("false", "true"))
    numbers, codes = np.unique(value + 0.0, return_inverse=True)
    names = [np.format_float_positional(number, trim="-") for number in numbers]
    return Texts(np.where(np.isnan(value), -1, codes), names)
