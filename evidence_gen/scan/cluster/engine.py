"""The engine's contract as Dask tasks, and the connection to the scheduler. Each failure becomes an `EvidenceError`."""

import logging
import operator
import os
import pickle
import time
import uuid
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from operator import itemgetter
from pkgutil import resolve_name
from typing import Any

from dask.task_spec import Task
from distributed import KilledWorker, client, versions

from evidence_gen.common.cells import as_number
from evidence_gen.copies.spill import DIGEST_BYTES
from evidence_gen.data.records import FileRecord
from evidence_gen.errors import DataError, EvidenceError, Problem
from evidence_gen.scan.cluster import tasks
from evidence_gen.scan.cluster.tasks import check_hash, stamp_of
from evidence_gen.scan.engine import Stream, batches
from evidence_gen.scan.file_scan import SetScans
from evidence_gen.scan.job import ScanJob

_WAIT_SETTING = "EVIDENCE_GEN_CLUSTER_WAIT"
_POLL_SECONDS = 0.5
_BATCH_FILES = 32
_BATCH_BYTES = 64 * 2**20
_RESULT_BYTES = 256 * 2**20  # a batch with more digests than this is scanned once for each share of them


class Connection:
    def __init__(self, dask: Any, address: str, wait: float) -> None:
        self._dask, self._address, self._long_wait = dask, address, 6 * wait
        self.threads = self._call(self._workers, wait)  # by worker

    def submit(self, step: str, call: Callable[..., object], *inputs: object, **options: object) -> Any:
        """The task names its code and carries the rest as bytes, so that the scheduler needs no evidence-gen."""
        entry, key = Task(None, resolve_name, f"{tasks.__name__}:perform"), f"evidence-{step}-{uuid.uuid4().hex}"
        arguments = (entry, pickle.dumps(tasks.SOFTWARE), pickle.dumps(call), *inputs)
        return self._call(self._dask.submit, operator.call, *arguments, key=key, **options)

    def result(self, task: Any) -> Any:
        result = self._call(self._wait_for, task)
        if isinstance(result, EvidenceError):
            raise result
        return result

    def _wait_for(self, task: Any) -> Any:
        while True:  # Dask itself would wait for ever on a cluster without workers
            with suppress(TimeoutError):
                return task.result(self._long_wait if task.done() else _POLL_SECONDS)
            self._workers(self._long_wait)

    def _workers(self, seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        while not (threads := self._dask.sync(self._dask.nthreads, callback_timeout=self._long_wait)):
            if time.monotonic() > deadline:
                remedy = f"Start some with `dask worker {self._address}`, or wait longer by setting {_WAIT_SETTING}."
                raise EvidenceError(Problem(f"the cluster at {self._address} has no workers", remedy))
            time.sleep(_POLL_SECONDS)
        return threads

    def _call(self, function: Callable[..., Any], *arguments: object, **options: object) -> Any:
        try:
            return function(*arguments, **options)
        except EvidenceError:
            raise
        except KilledWorker:
            problem = Problem("workers died again and again on one task", "Give them more memory, or fewer threads.")
        except ImportError as error:
            problem = Problem(f"a worker cannot load evidence-gen: {error}", tasks.SAME_SOFTWARE)
        except Exception as error:
            lost = isinstance(error, OSError) or self._dask.status != "running"
            what = "stopped answering" if lost else f"gave up the scan ({type(error).__name__}: {error})"
            problem = Problem(f"the scheduler at {self._address} {what}", "See the scheduler's log, and run again.")
        raise EvidenceError(problem)


@contextmanager
def cluster_engine(address: str, advance: Callable[[int], Any]) -> Iterator["ClusterEngine"]:
    wait = max(as_number(os.environ.get(_WAIT_SETTING, "")) or 5, _POLL_SECONDS)
    remedy = f"Give the address that the scheduler prints, as tcp://HOST:PORT. {_WAIT_SETTING} sets the wait."
    if not address.strip():
        raise EvidenceError(Problem("the scheduler's address is empty", remedy))
    with ExitStack() as stack:  # Dask logs what it also raises, and warns of packages that the scan does not use
        stack.enter_context(warnings.catch_warnings(action="ignore", category=versions.VersionMismatchWarning))
        for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application", "asyncio")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        try:
            dask: Any = client.Client(address, timeout=wait, set_as_default=False)  # type: ignore[no-untyped-call]
        except Exception as error:  # whatever listens there may answer anything
            detail = "" if isinstance(error, OSError) else f" ({error})"
            raise EvidenceError(Problem(f"no Dask scheduler answers at {address}{detail}", remedy)) from None
        try:
            yield ClusterEngine(Connection(dask, address, wait), advance)
        finally:
            with suppress(Exception):
                dask.close(timeout=wait)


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


def _refuse_in_memory(jobs: Sequence[ScanJob]) -> None:
    if any(job.source.in_memory for job in jobs):
        remedy = "Write the table to a file that the workers can read, or assess it without a scheduler."
        raise DataError(Problem("a table in memory cannot be scanned on a cluster", remedy))
