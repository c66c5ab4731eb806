"""The engine's contract as Dask tasks: scan batches of files, cut their digests into parts, and compare each part."""

import pickle
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, groupby, pairwise, product
from operator import attrgetter, itemgetter
from typing import Any

from evidence_gen.copies.row_sample import Sampler
from evidence_gen.copies.spill import group_parts
from evidence_gen.data.base import Blanks, Stretch
from evidence_gen.data.records import FileRecord
from evidence_gen.errors import DataError, Problem
from evidence_gen.scan.cluster import tasks
from evidence_gen.scan.cluster.connection import Connection
from evidence_gen.scan.cluster.tasks import check_hash, stamp_of
from evidence_gen.scan.engine import Stream
from evidence_gen.scan.file_scan import FileScan, ScanJob
from evidence_gen.scan.flights import FlightMerger
from evidence_gen.scan.performance import ErrorMerger
from evidence_gen.scan.tally import Tally

_LEAST_BYTES = 64 * 2**20  # in a stretch
_MOST_STRETCHES = 8  # reading and hashing is about a tenth of the work, and is not shared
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


_Handle = list[tuple[_Batch, int]]
"""Where a file's digests are: the batch and the place in it, for the whole file or for each of its stretches."""


class ClusterEngine:
    def __init__(self, connection: Connection, advance: Callable[[int], Any]) -> None:
        self._submit, self._result, self._advance = connection.submit, connection.result, advance
        self._threads, self._worker_threads = sum(connection.threads.values()), min(connection.threads.values())
        self._workers = len(connection.threads)

    def scan(self, jobs: Sequence[ScanJob]) -> Iterator[tuple[FileScan, Any]]:
        _refuse_in_memory(jobs)
        batches, started = _batches(jobs, self._threads), []
        threads = min(max(self._threads // len(batches), 1), self._worker_threads) if batches else 1
        per_worker = sum(job.source.size for job in jobs) / self._workers
        for batch in batches:
            divided = _divide(batch[0], per_worker) if len(batch) == 1 else []
            started.append([self._start([job], threads) for job in divided] or [self._start(batch, threads)])
        for batch, own in zip(batches, started, strict=True):
            scanned = self._finish(own[0]) if len(own) == 1 else self._finish_stretches(batch[0], own)
            for job, result in zip(batch, scanned, strict=True):
                self._advance(job.source.size)
                yield result

    def _start(self, jobs: list[ScanJob], threads: int) -> _Batch:
        call = partial(tasks.scan, [(job, stamp_of(job.source)) for job in jobs], threads, _RESULT_BYTES)
        first = self._submit("scan", partial(call, 0))
        return _Batch(jobs, call, [first], self._submit("report", itemgetter(0), first, priority=1))

    def _finish(self, batch: _Batch) -> list[tuple[FileScan, _Handle]]:
        worker, batch.shares, scans, same_times = pickle.loads(zlib.decompress(self._result(batch.report)))
        batch.scans += [self._submit("scan", partial(batch.call, share)) for share in range(1, len(batch.shares))]
        batch.files, batch.report = [scan.facts.record for scan in scans], None
        for job, scan, same_time in zip(batch.jobs, scans, same_times, strict=True):
            if not same_time:
                check_hash(job.source, f"the worker {worker}", scan.facts.record.sha256)
        return [(scan, [(batch, file)]) for file, scan in enumerate(scans)]

    def _finish_stretches(self, job: ScanJob, started: list[_Batch]) -> list[tuple[FileScan, _Handle]]:
        """If a stretch fails or they do not fit together, the file is scanned whole, to give a local run's message."""
        with suppress(DataError):
            scans, handles = zip(*chain.from_iterable(map(self._finish, started)), strict=True)
            if whole := _join(scans):
                return [(whole, list(chain.from_iterable(handles)))]
        return self._finish(self._start([job], self._worker_threads))

    def visit(self, function: Callable[..., Any], job: ScanJob) -> Any:
        return next(self.visit_each(function, [job]))

    def visit_each(self, function: Callable[..., Any], jobs: Sequence[ScanJob]) -> Iterator[Any]:
        _refuse_in_memory(jobs)
        calls = (partial(tasks.visit, function, job, stamp_of(job.source), self._worker_threads) for job in jobs)
        return map(self._result, [self._submit("visit", call) for call in calls])

    def partwise(
        self, function: Callable[..., Any], sides: Sequence[Sequence[Stream]], parts: Sequence[range]
    ) -> Iterator[Any]:
        by_batch: dict[_Batch, list[tuple[int, ...]]] = {}
        rows = 0
        for side, streams in enumerate(sides):
            for handle, stream in streams:
                for batch, file in handle:
                    by_batch.setdefault(batch, []).append((side, file, stream))
                    rows += batch.files[file].rows
        cuts: dict[tuple[range, ...], list[object]] = {run: [] for run in group_parts(parts, rows, _RESULT_BYTES // 4)}
        for batch, wanted in by_batch.items():  # batch by batch, so that Dask loads a spilled one only once
            for (share, scanned), run in product(zip(batch.shares, batch.scans, strict=True), cuts):
                if share.start < run[-1].stop and run[0].start < share.stop:
                    cuts[run].append(self._submit("cut", partial(tasks.cut, batch.files, wanted, run), scanned))
        compared = [self._submit("compare", partial(tasks.apply, function, len(sides)), *own) for own in cuts.values()]
        return chain.from_iterable(map(self._result, compared))


def _refuse_in_memory(jobs: Sequence[ScanJob]) -> None:
    if any(job.source.in_memory for job in jobs):
        remedy = "Write the table to a file that the workers can read, or assess it without a scheduler."
        raise DataError(Problem("a table in memory cannot be scanned on a cluster", remedy))


def _batches(jobs: Sequence[ScanJob], threads: int) -> list[list[ScanJob]]:
    """Small files share a task, but never so many that threads stand idle."""
    most = min(_BATCH_FILES, max(len(jobs) // (2 * threads), 1))
    batches: list[list[ScanJob]] = []
    for job in jobs:
        if batches and len(batches[-1]) < most and sum(j.source.size for j in (*batches[-1], job)) <= _BATCH_BYTES:
            batches[-1].append(job)
        else:
            batches.append([job])
    return batches


def _divide(job: ScanJob, bytes_per_worker: float) -> list[ScanJob]:
    """Jobs for the stretches of a large file: each worker hashes all of the file, and counts its own stretch.

    There are none if the file is small, or needs its earlier rows: for `hold`, images, features or `previous`.
    """
    source = job.source
    count = min(round(source.size / max(bytes_per_worker, 1)), source.size // _LEAST_BYTES, _MOST_STRETCHES)
    if count < 2 or source.csv.hold or job.table.images or job.features or job.groups:
        return []
    return [replace(job, source=replace(source, stretch=Stretch(at, count))) for at in range(count)]


def _join(scans: Sequence[FileScan]) -> FileScan | None:
    """What a scan of the whole file gives. None if the stretches were not read alike, as with two decimal marks."""
    read = [scan.stretch for scan in scans if scan.stretch]
    readings = {(scan.facts.record.sha256, scan.facts.record.reading) for scan in scans}
    if len(readings) > 1 or any(one.stop != following.start for one, following in pairwise(read)):
        return None
    blank_rows = reduce(Blanks.then, (each.blanks for each in read)).between
    parts = sorted((each for scan in scans for each in (scan, *scan.others)), key=attrgetter("member"))
    first, *others = (_join_set(list(own), blank_rows) for _, own in groupby(parts, attrgetter("member")))
    return replace(first, others=tuple(others))


def _join_set(scans: Sequence[FileScan], blank_rows: int) -> FileScan:
    facts = [scan.facts for scan in scans]
    records = [each.record for each in facts]
    record = replace(
        next((each for each in records if each.filtered), records[0]),  # its `part` names the filter
        rows=sum(each.rows for each in records),
        filtered=sum(each.filtered for each in records),
        blank_rows=blank_rows,
    )
    forms = {name: dict(sum((Counter(each.forms[name]) for each in facts), Counter[str]())) for name in facts[0].forms}
    unidentified = tuple(map(sum, zip(*(each.blanks for each in facts), strict=True)))
    joined = replace(facts[0], record=record, blanks=unidentified, forms=forms)
    samples = tuple(Sampler(each).merged() for each in zip(*(scan.samples for scan in scans), strict=True))
    flights = FlightMerger(scan.flights for scan in scans).merged()
    tally = reduce(Tally.merge, (scan.tally for scan in scans))
    errors = ErrorMerger(scan.errors for scan in scans).merged()
    return FileScan(joined, tally, samples, flights=flights, errors=errors, member=scans[0].member)
