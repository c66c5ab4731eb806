"""What runs on a Dask worker, and the checks that it has the same software and files as this machine.

Digests are task results, so Dask spills, moves and recomputes them.
"""

import hashlib
import io
import os
import pickle
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from distributed import get_worker

from evidence_gen.copies.spill import Run, divide_parts
from evidence_gen.data.records import FileRecord
from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError, EvidenceError, Problem
from evidence_gen.scan.cache import software
from evidence_gen.scan.engine import joined, local_engine
from evidence_gen.scan.job import ScanJob

SOFTWARE = software()
SAME_SOFTWARE = "Install the same packages on every worker as here, and restart the workers."
_SAME_FILES = "Workers must be able to read the same files as this machine, at the same paths."
_SAMPLE_BYTES = 2**14


Stamp = tuple[bytes, object]
"""A hash of a file's size, start, middle and end; and its time, or whatever else its place tells versions by."""


def stamp_of(source: Source, reader: str = "this machine") -> Stamp:
    with _opened(source, reader) as file:
        size = file.seek(0, os.SEEK_END)
        sample = hashlib.sha256(str(size).encode())
        for start in (0, size // 2, max(size - _SAMPLE_BYTES, 0)):
            file.seek(start)
            sample.update(file.read(_SAMPLE_BYTES))
        return sample.digest(), os.fstat(file.fileno()).st_mtime_ns if source.path else source.file.status()[1]


def _check_stamp(source: Source, stamp: Stamp) -> bool:
    """Refuse a file that is plainly another. True if it also has the same time, as on a shared file system."""
    seen = stamp_of(source, reader := f"the worker {get_worker().address}")
    if seen[0] != stamp[0]:
        raise _other_content(source, reader)
    return seen == stamp


def check_hash(source: Source, reader: str, sha256: str) -> None:
    """Compare the hash of what another machine read with that of the whole file here."""
    with _opened(source, "this machine") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise _other_content(source, reader)


@contextmanager
def _opened(source: Source, reader: str) -> Iterator[io.BufferedReader]:
    try:
        with source.file.open() as file:
            yield file
    except OSError as error:
        cause = f"{reader} cannot read it: {error.strerror or error}"
        raise DataError(Problem(cause, _SAME_FILES, source.name)) from None


def _other_content(source: Source, reader: str) -> DataError:
    cause = f"{reader} sees other content than this machine does"
    return DataError(Problem(cause, f"{_SAME_FILES} Nothing may write to them during the scan.", source.name))


def perform(versions: bytes, call: bytes, *inputs: object) -> object:
    """Every task's entry. An error is returned, not raised, which keeps users' data out of the cluster's logs."""
    worker = f"the worker {get_worker().address}"
    for name, needed in pickle.loads(versions).items():  # before anything of another version is unpickled
        if SOFTWARE.get(name, needed) != needed:  # a reader that is lacking says so when it is needed
            cause = f"{worker} has {name} {SOFTWARE.get(name)}, but this machine has {needed}"
            return EvidenceError(Problem(cause, SAME_SOFTWARE))
    try:
        return next((each for each in inputs if isinstance(each, EvidenceError)), None) or pickle.loads(call)(*inputs)
    except EvidenceError as error:
        return type(error)(*error.problems)
    except Exception as error:
        cause = f"the scan failed on {worker}: {type(error).__name__}: {error}"
        return EvidenceError(Problem(cause, "Check that the worker has memory, and room in its local directory."))


def scan(files: Sequence[tuple[ScanJob, Stamp]], threads: int, most_bytes: int, share: int) -> tuple[Any, ...]:
    """A report if this is the first share, each file's hash, and one share of the digests by file and stream."""
    worker = get_worker()
    same_times = [_check_stamp(job.source, stamp) for job, stamp in files]
    with local_engine(False, lambda _: None, threads, worker.local_directory) as engine:
        scans, spills = zip(*engine.scan([job for job, _ in files]), strict=True)
        shares = divide_parts(spills, most_bytes)
        parts = shares[min(share, len(shares) - 1)]
        digests = [[Run.of(spill.read(stream, parts)) for stream in range(len(spill.index))] for spill in spills]
    report = b"" if share else pickle.dumps((worker.address, shares, scans, same_times))
    packed = zlib.compress(report, 1)  # tallies are mostly zeros
    return packed, [sets[0].facts.record.sha256 for sets in scans], digests


def visit(function: Callable[..., object], job: ScanJob, stamp: Stamp, threads: int) -> object:
    _check_stamp(job.source, stamp)
    with local_engine(False, lambda _: None, threads, get_worker().local_directory) as engine:
        return next(engine.visit(function, [job]))


def cut(files: Sequence[FileRecord], wanted: list[tuple[int, ...]], parts: Sequence[range], scanned: Any) -> Any:
    """A batch's digests by part and side. Dask may have repeated the scan since `files` were reported."""
    _, hashes, digests = scanned
    for record, sha256 in zip(files, hashes, strict=True):
        if record.sha256 != sha256:
            cause = "the file changed before it was read again, or another worker sees other content"
            raise DataError(Problem(cause, "Run again once nothing is writing to it.", record.path))
    sides: dict[int, list[Any]] = {}
    for side, file, stream in wanted:
        sides.setdefault(side, []).append(digests[file][stream])
    # These are copies, which do not keep the other parts in memory.
    return [{side: np.hstack([run.read(part) for run in runs]) for side, runs in sides.items()} for part in parts]


def apply(function: Callable[[list[Any]], object], sides: int, *cuts: list[dict[int, Any]]) -> list[object]:
    by_part = zip(*cuts, strict=True)
    return [function([joined([of[side] for of in part if side in of]) for side in range(sides)]) for part in by_part]
