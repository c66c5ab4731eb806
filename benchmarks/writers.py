"""Writes frames of simulated rows as one file, in each format that the benchmarks time."""

import gzip
import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io

Frames = Iterator[pl.DataFrame]


def csv(path: Path, frames: Frames, **dialect: str | bool) -> None:
    with gzip.open(path, "wb", 6) if path.suffix == ".gz" else path.open("wb") as file:
        for at, frame in enumerate(frames):
            file.write(frame.write_csv(include_header=not at, **dialect).encode())


def json_lines(path: Path, frames: Frames) -> None:
    with path.open("w") as file:
        file.writelines(frame.write_ndjson() for frame in frames)


def json_document(path: Path, frames: Frames) -> None:
    with path.open("w") as file:
        file.writelines(("," if at else "[") + frame.write_json()[1:-1] for at, frame in enumerate(frames))
        file.write("]")


def batches(writer: Callable, path: Path, frames: Frames) -> None:
    first = next(frames)
    with writer(path, first.to_arrow().schema) as file:
        for frame in itertools.chain([first], frames):
            file.write_table(frame.to_arrow())


def workbook(path: Path, frames: Frames) -> None:
    pl.concat(frames).write_excel(path, dtype_formats={pl.Float64: "General"})


def arrays(frames: Frames) -> dict[str, np.ndarray]:
    return {column.name: column.to_numpy() for column in pl.concat(frames)}


def hdf5(path: Path, frames: Frames) -> None:
    with h5py.File(path, "w") as file:
        file.update(arrays(frames))


WRITERS: dict[str, tuple[str, Callable[[Path, Frames], None]]] = {  # with the file name's suffix
    "csv": ("csv", csv),
    "gzip": ("csv.gz", csv),
    "semicolons": ("csv", partial(csv, separator=";", decimal_comma=True)),
    "jsonl": ("jsonl", json_lines),
    "json": ("json", json_document),
    "parquet": ("parquet", partial(batches, pq.ParquetWriter)),
    "arrow": ("arrow", partial(batches, pa.ipc.new_file)),
    "xlsx": ("xlsx", workbook),
    "hdf5": ("h5", hdf5),
    "matlab": ("mat", lambda path, frames: scipy.io.savemat(path, arrays(frames))),
    "npz": ("npz", lambda path, frames: np.savez(path, **arrays(frames))),
}
