"""Simulated inputs for the benchmarks: python inputs.py FOLDER KIND-ROWS, such as gzip-2000000."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

RANGES = {"rho": (0, 56000), "theta": (-180, 180), "psi": (-180, 180), "v_int": (845, 868), "tau": (0, 55)}
TARGET = {"distribution": "uniform", "source": "expert", "rationale": "Assumed for this benchmark."}
WEATHER = ["clear", "cloud", "rain", "snow", "fog", "hail"]
CHUNK = 500_000


def six_digits(values: np.ndarray) -> np.ndarray:
    scale = 10.0 ** (5 - np.floor(np.log10(np.abs(values) + 1e-9)))
    return np.rint(values * scale) / scale


def chunks(kind: str, rows: int, first: int = 0) -> Iterator[pl.DataFrame]:
    """Five columns with six digits each, one of which misses its target, and what the kind adds to them."""
    for start in range(first, first + rows, CHUNK):
        random, size = np.random.default_rng(start), min(CHUNK, first + rows - start)
        columns = {name: random.uniform(*bounds, size) for name, bounds in RANGES.items()}
        if kind != "reference":
            columns["theta"] = np.degrees(random.vonmises(0, 2, size))
        extra = {"wide": 25, "unused": 200}.get(kind, 0)
        columns |= {f"x{at}": random.random(size) for at in range(extra)}
        columns = {name: six_digits(values) for name, values in columns.items()}
        if kind == "categories":
            columns |= {name: random.choice(WEATHER, size) for name in ("weather", "forecast")}
        if kind in ("groups", "sets", "textids"):
            columns["flight"], columns["step"] = np.divmod(np.arange(start, start + size), 200)
        frame = pl.DataFrame(columns)
        yield frame.with_columns(step=pl.format("images/{}_{}.png", "flight", "step")) if kind == "textids" else frame


def write(path: Path, kind: str, frames: Iterator[pl.DataFrame]) -> None:
    if kind == "parquet":
        first = next(frames).to_arrow()
        with pq.ParquetWriter(path, first.schema) as writer:
            writer.write_table(first)
            for frame in frames:
                writer.write_table(frame.to_arrow())
        return
    dialect = {"separator": ";", "decimal_comma": True} if kind == "semicolons" else {}
    with gzip.open(path, "wb", 6) if kind == "gzip" else path.open("wb") as file:
        for at, frame in enumerate(frames):
            text = frame.write_ndjson() if kind == "jsonl" else frame.write_csv(include_header=not at, **dialect)
            file.write(text.encode())


def main(folder: Path, name: str) -> None:
    kind, rows = name.split("-")[0], int(name.split("-")[1])
    folder.mkdir(parents=True, exist_ok=True)
    suffix = {"parquet": "parquet", "gzip": "csv.gz", "jsonl": "jsonl"}.get(kind, "csv")
    shares = {"training": 0.7, "validation": 0.15, "test": 0.15} if kind in ("sets", "textids", "wide") else {"test": 1}
    files = {"many": rows // 400, "ten": 10}.get(kind, 1)
    keys = {"group": "flight", "id": ["flight", "step"]} if kind in ("groups", "sets", "textids") else {}
    first = 0
    for dataset, share in shares.items():
        for number in range(files):
            size = round(rows * share / files / 200) * 200
            write(folder / f"{dataset}-{number:05}.{suffix}", kind, chunks(kind, size, first))
            first += size
    odd = {name: {"range": bounds, "target": TARGET} for name, bounds in RANGES.items()}
    odd |= {f"x{at}": {"range": [0, 1], "target": TARGET} for at in range(25 * (kind == "wide"))}
    odd |= {name: {"categories": WEATHER, "target": TARGET} for name in ("weather", "forecast") if kind == "categories"}
    datasets = {name: {"files": f"{name}-*.{suffix}", "origin": "Simulated", **keys} for name in shares}
    (folder / "evidence.yaml").write_text(json.dumps({"odd": odd, "datasets": datasets}, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
