"""What both simulators share. Arrays have one row per encounter and one column per time step."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SAMPLE_RATE = 5
"""Samples per second."""


@dataclass(frozen=True)
class Encounters:
    """The state variables of a batch, which broadcast to the shape of `tracked`: the samples that are logged."""

    states: dict[str, Array]
    tracked: NDArray[np.bool_]


def countdown(seconds: int) -> Array:
    """The time to the closest point of approach at each step, from `seconds` down to 0."""
    return np.arange(seconds * SAMPLE_RATE, -1, -1, dtype=np.float64) / SAMPLE_RATE


def integrate(rate: Array) -> Array:
    """The running integral of a rate per second, by the trapezium rule. It is 0 at the first step."""
    return (np.cumsum(rate, axis=1) - (rate + rate[:, :1]) / 2) / SAMPLE_RATE


def ramp(tau: Array, start: Array, change: Array, slope: Array) -> Array:
    """0 until `tau` falls to `start`, then towards `change` at `slope` per second."""
    return np.sign(change) * np.clip((start - tau) * slope, 0, np.abs(change))
