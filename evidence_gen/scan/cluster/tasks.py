"""What runs on a Dask worker. Digests are task results, so Dask spills, moves and recomputes them."""

import pickle
import sys
import zlib
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

from distributed import get_worker

from evidence_gen.common import VERSION
from evidence_gen.copies.spill import divide_parts, read_sorted
from evidence_gen.data.records import FileRecord
from evidence_gen.errors import DataError, EvidenceError, Problem
from evidence_gen.scan.cache import code_digest
from evidence_gen.scan.cluster.stamp import Stamp
from evidence_gen.scan.engine import joined, local_engine
from evidence_gen.scan.file_scan import Job

SOFTWARE = {"evidence-gen": VERSION, "Python": f"{sys.version_info.major}.{sys.version_info.minor}"}
SOFTWARE |= {name: version(name) for name in ("numpy", "pillow", "pint", "pyarrow")} | {"the build": code_digest()[:12]}
SAME_SOFTWARE = "Install the same packages on every worker as here, and restart the workers."


def perform(software: bytes, call: bytes, *inputs: object) -> object:
    """Every task's entry. An error is returned, not raised, which keeps users' data out of the cluster's logs."""
    worker = f"the worker {get_worker().address}"
    for name, needed in pickle.loads(software).items():  # before anything of another version is unpickled
        if SOFTWARE.get(name) != needed:
            cause = f"{worker} has {name} {SOFTWARE.get(name)}, but this machine has {needed}"
            return EvidenceError(Problem(cause, SAME_SOFTWARE))
    try:
        return next((each for each in inputs if isinstance(each, EvidenceError)), None) or pickle.loads(call)(*inputs)
    except EvidenceError as error:
        return type(error)(*error.problems)
    except Exception as error:
        cause = f"the scan failed on {worker}: {type(error).__name__}: {error}"
        return EvidenceError(Problem(cause, "Check that the worker has memory, and room in its local directory."))


def scan(files: Sequence[tuple[Job, Stamp]], threads: int, most_bytes: int, share: int) -> tuple[Any, ...]:
    """A report if this is the first share, each file's hash, and one share of the digests by file and stream."""
    worker = get_worker()
    same_times = [stamp.check(job.source, f"the worker {worker.address}") for job, stamp in files]
    with local_engine(False, lambda _: None, threads, worker.local_directory) as engine:
        scans, spills = zip(*engine.scan([job for job, _ in files]), strict=True)
        shares = divide_parts(spills, most_bytes)
        digests = [spill.load_sorted(shares[min(share, len(shares) - 1)]) for spill in spills]
    report = b"" if share else pickle.dumps((worker.address, shares, scans, same_times))
    packed = zlib.compress(report, 1)  # tallies are mostly zeros
    return packed, [each.facts.record.sha256 for each in scans], digests


def visit(function: Callable[..., object], job: Job, stamp: Stamp, threads: int) -> object:
    stamp.check(job.source, f"the worker {get_worker().address}")
    with local_engine(False, lambda _: None, threads, get_worker().local_directory) as engine:
        return engine.visit(function, job)


def cut(files: list[FileRecord], wanted: list[tuple[int, int, int]], parts: Sequence[range], scanned: Any) -> Any:
    """A batch's digests by part and side. Dask may have repeated the scan since `files` were reported."""
    _, hashes, digests = scanned
    for record, sha256 in zip(files, hashes, strict=True):
        if record.sha256 != sha256:
            cause = "the file changed before it was read again, or another worker sees other content"
            raise DataError(Problem(cause, "Run again once nothing is writing to it.", record.path))
    sides: dict[int, list[Any]] = {}
    for side, file, stream in wanted:
        sides.setdefault(side, []).append(digests[file][stream])
    return [{side: read_sorted(loaded, part) for side, loaded in sides.items()} for part in parts]


def apply(function: Callable[[list[Any]], object], sides: int, *cuts: list[dict[int, Any]]) -> list[object]:
    by_part = zip(*cuts, strict=True)
    return [function([joined([of[side] for of in part if side in of]) for side in range(sides)]) for part in by_part]
