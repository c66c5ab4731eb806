"""The engine's contract as Dask tasks: scan batches of files, cut their digests into parts, and compare each part."""

import pickle
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from operator import itemgetter
from typing import Any

from evidence_gen.errors import DataError, Problem
from evidence_gen.scan.cluster import tasks
from evidence_gen.scan.cluster.connection import Connection
from evidence_gen.scan.engine import Stream
from evidence_gen.scan.file_scan import FileScan
from evidence_gen.scan.jobs import Job
from evidence_gen.scan.measurements import FileRecord
from evidence_gen.scan.spill import group_parts
from evidence_gen.scan.stamp import Stamp, check_hash

_BATCH_FILES = 32
_BATCH_BYTES = 64 * 2**20
_RESULT_BYTES = 256 * 2**20  # a batch with more digests than this is scanned once for each share of them


@dataclass(eq=False)
class _ScannedBatch:
    files: list[FileRecord]
    shares: list[range]
    scans: list[object]  # for each share of the parts, the task that holds its digests


class ClusterEngine:
    def __init__(self, connection: Connection, advance: Callable[[int], Any]) -> None:
        self._submit, self._result, self._advance = connection.submit, connection.result, advance
        self._threads, self._worker_threads = sum(connection.threads.values()), min(connection.threads.values())

    def scan(self, jobs: Sequence[Job]) -> Iterator[tuple[FileScan, Any]]:
        if any(job.source.in_memory for job in jobs):
            remedy = "Write the table to a file that the workers can read, or assess it without a scheduler."
            raise DataError(Problem("a table in memory cannot be scanned on a cluster", remedy))
        batches, started = _batches(jobs, self._threads), []
        for batch in batches:
            threads = min(max(self._threads // len(batches), 1), self._worker_threads)
            call = partial(tasks.scan, [(job, Stamp.of(job.source)) for job in batch], threads, _RESULT_BYTES)
            first = self._submit("scan", partial(call, 0))
            started.append((batch, call, first, self._submit("report", itemgetter(0), first, priority=1)))
        for batch, call, first, report in started:
            worker, shares, scans, same_times = pickle.loads(zlib.decompress(self._result(report)))
            others = [self._submit("scan", partial(call, share)) for share in range(1, len(shares))]
            handle = _ScannedBatch([scan.facts.record for scan in scans], shares, [first, *others])
            for file, (job, scan) in enumerate(zip(batch, scans, strict=True)):
                if not same_times[file]:
                    check_hash(job.source, f"the worker {worker}", scan.facts.record.sha256)
                self._advance(job.source.size)
                yield scan, (handle, file)

    def visit(self, function: Callable[..., Any], job: Job) -> Any:
        call = partial(tasks.visit, function, job, Stamp.of(job.source), self._worker_threads)
        return self._result(self._submit("visit", call))

    def partwise(
        self, function: Callable[..., Any], sides: Sequence[Sequence[Stream]], parts: Sequence[range]
    ) -> Iterator[Any]:
        by_batch: dict[_ScannedBatch, list[tuple[int, int, int]]] = {}
        for side, streams in enumerate(sides):
            for (batch, file), stream in streams:
                by_batch.setdefault(batch, []).append((side, file, stream))
        rows = sum(batch.files[file].rows for streams in sides for (batch, file), _ in streams)
        cuts: dict[tuple[range, ...], list[object]] = {run: [] for run in group_parts(parts, rows, _RESULT_BYTES // 4)}
        for batch, wanted in by_batch.items():  # batch by batch, so that Dask loads a spilled one only once
            for (share, scanned), run in product(zip(batch.shares, batch.scans, strict=True), cuts):
                if share.start < run[-1].stop and run[0].start < share.stop:
                    cuts[run].append(self._submit("cut", partial(tasks.cut, batch.files, wanted, run), scanned))
        compared = [self._submit("compare", partial(tasks.apply, function, len(sides)), *own) for own in cuts.values()]
        return chain.from_iterable(map(self._result, compared))


def _batches(jobs: Sequence[Job], threads: int) -> list[list[Job]]:
    """Small files share a task, but never so many that threads stand idle."""
    most = min(_BATCH_FILES, max(len(jobs) // (2 * threads), 1))
    batches: list[list[Job]] = []
    for job in jobs:
        if batches and len(batches[-1]) < most and sum(j.source.size for j in (*batches[-1], job)) <= _BATCH_BYTES:
            batches[-1].append(job)
        else:
            batches.append([job])
    return batches
