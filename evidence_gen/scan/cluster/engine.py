"""The engine's contract as Dask tasks: scan batches of files, cut their digests into parts, and compare each part."""

import pickle
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from operator import itemgetter
from typing import Any

from evidence_gen.copies.spill import DIGEST_BYTES
from evidence_gen.data.records import FileRecord
from evidence_gen.errors import DataError, Problem
from evidence_gen.scan.cluster import tasks
from evidence_gen.scan.cluster.connection import Connection, connect
from evidence_gen.scan.cluster.tasks import check_hash, stamp_of
from evidence_gen.scan.engine import Stream, batches
from evidence_gen.scan.file_scan import SetScans
from evidence_gen.scan.job import ScanJob

_BATCH_FILES = 32
_BATCH_BYTES = 64 * 2**20
_RESULT_BYTES = 256 * 2**20  # a batch with more digests than this is scanned once for each share of them


@dataclass(eq=False)
class _Batch:
    jobs: list[ScanJob]
    call: Callable[[int], object]  # scans them for one share of the parts
    scans: list[object]  # for each share, the task that holds its digests
    report: object  # the task that tells the files and the shares, and is dropped once it has
    files: Sequence[FileRecord] = ()
    shares: Sequence[range] = ()


_Handle = tuple[_Batch, int]
"""Where a file's digests are: the batch, and the place in it."""


class ClusterEngine:
    def __init__(self, connection: Connection, advance: Callable[[int], Any]) -> None:
        self._submit, self._result, self._advance = connection.submit, connection.result, advance
        self._threads, self._worker_threads = sum(connection.threads.values()), min(connection.threads.values())

    def scan(self, jobs: Sequence[ScanJob]) -> Iterator[tuple[SetScans, Any]]:
        _refuse_in_memory(jobs)
        # Small files share a task, but never so many that threads stand idle.
        listed = list(batches(jobs, _BATCH_BYTES, min(_BATCH_FILES, len(jobs) // (2 * self._threads))))
        threads = min(max(self._threads // max(len(listed), 1), 1), self._worker_threads)
        for started in [self._start(batch, threads) for batch in listed]:
            for job, result in zip(started.jobs, self._finish(started), strict=True):
                self._advance(job.source.size)
                yield result

    def _start(self, jobs: list[ScanJob], threads: int) -> _Batch:
        call = partial(tasks.scan, [(job, stamp_of(job.source)) for job in jobs], threads, _RESULT_BYTES)
        first = self._submit("scan", partial(call, 0))
        return _Batch(jobs, call, [first], self._submit("report", itemgetter(0), first, priority=1))

    def _finish(self, batch: _Batch) -> list[tuple[SetScans, _Handle]]:
        worker, batch.shares, scans, same_times = pickle.loads(zlib.decompress(self._result(batch.report)))
        batch.scans += [self._submit("scan", partial(batch.call, share)) for share in range(1, len(batch.shares))]
        batch.files, batch.report = [sets[0].facts.record for sets in scans], None
        for job, file, same_time in zip(batch.jobs, batch.files, same_times, strict=True):
            if not same_time:
                check_hash(job.source, f"the worker {worker}", file.sha256)
        return [(scan, (batch, file)) for file, scan in enumerate(scans)]

    def visit(self, function: Callable[..., Any], jobs: Sequence[ScanJob]) -> Iterator[Any]:
        _refuse_in_memory(jobs)
        calls = (partial(tasks.visit, function, job, stamp_of(job.source), self._worker_threads) for job in jobs)
        return map(self._result, [self._submit("visit", call) for call in calls])

    def partwise(
        self, function: Callable[..., Any], sides: Sequence[Sequence[Stream]], parts: Sequence[range]
    ) -> Iterator[Any]:
        by_batch: dict[_Batch, list[tuple[int, ...]]] = {}
        rows = 0
        for side, streams in enumerate(sides):
            for (batch, file), stream in streams:
                by_batch.setdefault(batch, []).append((side, file, stream))
                rows += batch.files[file].rows
        step = max(len(parts) * (_RESULT_BYTES // 4) // max(rows * DIGEST_BYTES, 1), 1)  # ranges for one task
        cuts = {tuple(parts[start : start + step]): list[object]() for start in range(0, len(parts), step)}
        for batch, wanted in by_batch.items():  # batch by batch, so that Dask loads a spilled one only once
            for (share, scanned), run in product(zip(batch.shares, batch.scans, strict=True), cuts):
                if share.start < run[-1].stop and run[0].start < share.stop:
                    cuts[run].append(self._submit("cut", partial(tasks.cut, batch.files, wanted, run), scanned))
        compared = [self._submit("compare", partial(tasks.apply, function, len(sides)), *own) for own in cuts.values()]
        return chain.from_iterable(map(self._result, compared))


@contextmanager
def cluster_engine(address: str, advance: Callable[[int], Any]) -> Iterator[ClusterEngine]:
    with connect(address) as connection:
        yield ClusterEngine(connection, advance)


def _refuse_in_memory(jobs: Sequence[ScanJob]) -> None:
    if any(job.source.in_memory for job in jobs):
        remedy = "Write the table to a file that the workers can read, or assess it without a scheduler."
        raise DataError(Problem("a table in memory cannot be scanned on a cluster", remedy))
