"""Narrow floats as the doubles of their shortest decimals, so that they fall in the same bins as their text."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evidence_gen.data.arrays import from_numpy, to_numpy


def widen(values: NDArray[Any]) -> NDArray[np.float64]:
    """Any numbers as doubles: the float32 nearest to 0.3 becomes 0.3, not 0.30000001192092896."""
    with np.errstate(invalid="ignore"):
        if values.dtype == np.float16:
            return _halves().take(values.view(np.uint16))
        return _singles(values) if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def _singles(values: NDArray[np.float32]) -> NDArray[np.float64]:
    """On a decimal grid coarser than the floats' own, at most one point casts back, and none is shorter.

    Failing that, the nearest point of the next finer grid does. Very large and small values go through text.
    """
    wide = values.astype(np.float64)
    scale = _scales().take(values.view(np.uint32) >> 23)
    coarse = np.rint(wide * scale) / scale
    scale *= 10
    result = np.where(coarse.astype(np.float32) == values, coarse, np.rint(wide * scale) / scale)
    rest = np.flatnonzero(result.astype(np.float32) != values)
    result[rest] = wide[rest]
    if len(rest := rest[np.isfinite(wide[rest]) & (wide[rest] != 0)]):
        result[rest] = to_numpy(from_numpy(values[rest]).cast(pa.string()).cast(pa.float64()))
    return result


@cache
def _scales() -> NDArray[np.float64]:
    """By sign and exponent bits, 1 over the finest decimal step above the floats' spacing. NaN where inexact."""
    digits = [len(str(2 ** (150 - exponent))) - 1 if exponent < 150 else -1 for exponent in range(256)]
    return np.array([float(10**count) if 0 <= count <= 11 else np.nan for count in digits] * 2)


@cache
def _halves() -> NDArray[np.float64]:
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(str).astype(np.float64)
