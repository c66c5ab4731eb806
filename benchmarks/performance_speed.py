"""What `performance` adds to `assess`, in processor time and memory. The data is simulated.

Usage: python benchmarks/performance_speed.py FOLDER [ROWS] [REPEATS]
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from scipy.special import ndtr

ODD = {f"x{at}": {"range": [0, 1], "target": "uniform"} for at in range(6)}


def write_data(folder, rows):
    """500 flights, each of which wanders through the ODD."""
    random, steps = np.random.default_rng(0), rows // 500
    columns = {"flight": np.arange(500).repeat(steps), "step": np.tile(np.arange(steps), 500)}
    for name in ODD:
        walk = random.normal(size=(500, steps)).cumsum(axis=1) / steps**0.5 + random.normal(size=(500, 1))
        columns[name] = ndtr(walk.ravel() / 1.2).round(5)
    columns["guess"] = (columns["x0"] + random.normal(0, 0.02, 500 * steps)).round(5)
    table = pa.table(columns)
    pyarrow.csv.write_csv(table, folder / "test.csv")
    pyarrow.parquet.write_table(table, folder / "test.parquet")
    pyarrow.parquet.write_table(table.select(["flight", "step", "guess"]), folder / "model.parquet")


def entries(guess):
    error = {"value": f"abs({guess} - x0)", "at_most": 0.1, "per_cell": 0.2}
    return {"error": error, "hit": {"value": f"abs({guess} - x0) < 0.05", "at_least": 0.9, "per_cell": 0.8}}


def cost(folder, file, **keys):
    datasets = {"test": {"files": file, "group": "flight", "id": ["flight", "step"]}}
    (folder / "evidence.yaml").write_text(json.dumps({"odd": ODD, "datasets": datasets} | keys))
    command = [Path(sys.executable).with_name("evidence-gen"), "assess", folder, "--no-cache", "-q"]
    _, status, used = os.wait4(subprocess.Popen(command).pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1)
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main(folder, rows=2_000_000, repeats=3):
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
        apart.submit(write_data, folder, rows).result()
    lookup = {"lookups": {"model": {"file": "model.parquet", "key": ["flight", "step"]}}}
    ways = {"without": {}, "two entries": {"performance": entries("guess")}}
    ways["from a lookup"] = lookup | {"performance": entries("model.guess")}
    for file in ("test.csv", "test.parquet"):
        best = np.min([[cost(folder, file, **keys) for keys in ways.values()] for _ in range(repeats)], axis=0)
        for way, (seconds, memory) in zip(ways, best, strict=True):
            print(
                f"{file:13} {way:14} {seconds:6.2f} s {seconds / best[0, 0]:5.2f} times {memory:5.0f} MiB", flush=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
