"""Scan the same simulated rows locally and on a Dask cluster on this machine, and compare time, memory and bytes.

python benchmarks/cluster.py SCRATCH [--rows N] [--workers N] [--threads N]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from timing import peak_mib

COLUMNS = ("a", "b", "c", "d", "e")
FILE_ROWS = 2_000_000
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
TOOLS = Path(sys.executable).parent


def write_file(folder: Path, rows: int, files: int, number: int) -> None:
    """Every fifth file is test data. No id occurs twice."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    ids, random = np.arange(rows * number // files, rows * (number + 1) // files), np.random.default_rng(number)
    table = pa.table({"id": ids} | {name: random.uniform(0, 100, len(ids)).round(4) for name in COLUMNS})
    csv.write_csv(table, folder / f"{'training' if number % 5 else 'test'}-{number:05}.csv")


def generate(folder: Path, rows: int) -> None:
    """In other processes, since a child's peak memory starts at its parent's. The project file is written last."""
    if (folder / "evidence.yaml").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    files = max(rows // FILE_ROWS, 20)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write_file, folder, rows, files), range(files)))
    target = {"distribution": "uniform", "source": "simulation", "rationale": "Drawn uniformly."}
    odd = {name: {"range": [0, 100], "target": target} for name in COLUMNS}
    datasets = {name: {"files": f"{name}-*.csv", "id": "id", "origin": "Simulated"} for name in ("training", "test")}
    (folder / "evidence.yaml").write_text(json.dumps({"odd": odd, "datasets": datasets}, indent=2))


def assess(folder: Path, label: str, *options: str) -> bytes:
    command = [f"{TOOLS}/evidence-gen", "assess", str(folder), f"--out={folder / label}", "--no-cache", "-q", *options]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"TMPDIR": str(folder), "EVIDENCE_GEN_CLUSTER_WAIT": "30"})
    peak = peak_mib(process)
    if process.returncode not in (0, 1):
        sys.exit(f"The {label} run failed.")
    print(f"{label}: {time.perf_counter() - start:.1f} s, client {peak:.0f} MiB")
    return (folder / label / "results.json").read_bytes()


@contextmanager
def cluster(folder: Path, workers: int, threads: int) -> Iterator[str]:
    with ExitStack() as stack:
        log = stack.enter_context((folder / "cluster.log").open("w"))

        def stop(role: str, process: subprocess.Popen[bytes]) -> None:
            os.kill(process.pid, 15)
            print(f"{role}: {peak_mib(process):.0f} MiB")

        def start(role: str, *options: object) -> None:
            command = [f"{TOOLS}/dask", role, *LOOPBACK, f"--scheduler-file={file}", *map(str, options)]
            stack.callback(stop, role, subprocess.Popen(command, stdout=log, stderr=log))

        file = folder / "scheduler.json"
        file.unlink(missing_ok=True)
        start("scheduler", "--port", 0)
        for _ in range(workers):
            start("worker", "--no-nanny", "--nthreads", threads, "--local-directory", folder / "workers")
        ready = f"import distributed; distributed.Client(scheduler_file={str(file)!r}).wait_for_workers({workers})"
        subprocess.run([sys.executable, "-c", ready], check=True, timeout=120)
        yield json.loads(file.read_text())["address"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="needs about 70 bytes for each row; the data is kept for reuse")
    parser.add_argument("--rows", type=int, default=200_000_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--threads", type=int, default=1, help="for each worker")
    options = parser.parse_args()
    folder = options.scratch.absolute() / f"{options.rows}-rows"
    generate(folder, options.rows)
    print(f"{options.rows:,} rows; {options.workers} workers with {options.threads} thread(s) each; memory is the peak")
    local = assess(folder, "local")
    with cluster(folder, options.workers, options.threads) as address:
        equal = assess(folder, "cluster", "--scheduler", address) == local
    print(f"results.json: {'the same bytes' if equal else 'DIFFERENT'}")
    sys.exit(not equal)


if __name__ == "__main__":
    main()
