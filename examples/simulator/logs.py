"""Writes simulated encounters as training, validation and test files, one batch at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.random import Generator
from pyarrow import csv

from .encounters import Encounters

Simulator = Callable[[Generator, int], Encounters]

SETS = ("training", "validation", "test")
HELD_OUT_PERCENT = 15
"""The share of the rows for validation, and again for test."""
SEED = 2027
BATCH = 250


def write_sets(simulate: Simulator, folder: Path, rows: int) -> None:
    """Write `rows` rows in all. No encounter is in two sets, so the last of each set may be cut short."""
    folder.mkdir(parents=True, exist_ok=True)
    held_out = max(1, rows * HELD_OUT_PERCENT // 100)
    batches = _batches(simulate)
    for name, size in zip(SETS, (rows - 2 * held_out, held_out, held_out), strict=True):
        _write_set(folder / f"{name}.csv", batches, size)


def _write_set(path: Path, batches: Iterator[pa.RecordBatch], rows: int) -> None:
    with path.open("wb") as stream:
        written = 0
        while written < rows:
            batch = next(batches).slice(0, rows - written)
            csv.write_csv(batch, stream, csv.WriteOptions(include_header=not written, quoting_header="none"))
            written += len(batch)


def _batches(simulate: Simulator) -> Iterator[pa.RecordBatch]:
    """Endless rows, with the encounters numbered from 1."""
    random = np.random.default_rng(SEED)
    first = 1
    while True:
        yield _rows(simulate(random, BATCH), first)
        first += BATCH


def _rows(encounters: Encounters, first: int) -> pa.RecordBatch:
    tracked = encounters.tracked
    identity = {"encounter": first + np.nonzero(tracked)[0], "step": np.cumsum(tracked, axis=1)[tracked] - 1}
    # Adding 0 turns -0 into 0.
    states = {name: np.broadcast_to(state, tracked.shape)[tracked] + 0.0 for name, state in encounters.states.items()}
    return pa.record_batch(identity | states)
