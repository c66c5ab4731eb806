"""Wall time and peak memory of whole processes. This module stays light: a child's peak starts at its parent's."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

TOOL = str(Path(sys.executable).with_name("evidence-gen"))


@dataclass(frozen=True)
class Timing:
    seconds: float
    mib: float
    processor: float = 0  # seconds, of all threads and children

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mib:.0f} MiB"


def _used(process: subprocess.Popen) -> tuple[float, float]:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime


def peak_mib(process: subprocess.Popen) -> float:
    """Wait for the process to end, and give the most memory that it, or any one of its children, held."""
    return _used(process)[0]


def once(command: list, statuses: tuple[int, ...] = (0, 1), **environment: str) -> Timing:
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), env=os.environ | environment, **quiet)
    mib, processor = _used(process)
    if process.returncode not in statuses:
        sys.exit(f"Exit status {process.returncode}: {' '.join(map(str, command))}")
    return Timing(time.perf_counter() - start, mib, processor)


def median(timings: list[Timing]) -> Timing:
    seconds = statistics.median(each.seconds for each in timings)
    return Timing(seconds, max(each.mib for each in timings), statistics.median(each.processor for each in timings))


def prepare(scratch: Path, name: str) -> Path:
    """The folder of one of `inputs.py`'s simulated inputs, written by another process on first use."""
    folder = scratch.absolute() / name
    if not (folder / "evidence.yaml").exists():
        subprocess.run([sys.executable, Path(__file__).with_name("inputs.py"), folder, name], check=True)
    return folder
