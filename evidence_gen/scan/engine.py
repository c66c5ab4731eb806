"""Where the scan's work runs. This module has the contract and the local threads; `cluster/` has Dask."""

import itertools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from evidence_gen.common.writing import temporary_folder
from evidence_gen.copies.identity import Digests
from evidence_gen.scan.cache import cache_folder, scan_cached, trim
from evidence_gen.scan.file_scan import SetScans, scan_file, scan_small_files
from evidence_gen.scan.job import ScanContext, ScanJob

T = TypeVar("T")
U = TypeVar("U")

Stream = tuple[Any, int]
"""An engine's handle on one file's digests, and which of the job's identities is meant."""

_KEPT_BYTES = 2**24
_BATCH_BYTES = 2**21  # of small files
_MOST_THREADS = 16  # beyond this, the interpreter's lock leaves nothing to gain


class ScanEngine(Protocol):
    def scan(self, jobs: Sequence[ScanJob]) -> Iterator[tuple[SetScans, Any]]:
        """Each job's result and a handle on its digests, in order."""

    def visit(self, function: Callable[[ScanJob, ScanContext], T], jobs: Sequence[ScanJob]) -> Iterator[T]:
        """Run a function that reads each job's file again. The results come in order."""

    def partwise(
        self, function: Callable[[list[Digests]], T], sides: Sequence[Sequence[Stream]], parts: Sequence[range]
    ) -> Iterator[T]:
        """For each range of parts, apply the function to every side's digests in that range."""


def cores() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_THREADS)


def joined(pieces: Sequence[Digests]) -> Digests:
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)


class LocalEngine:
    """Files are read on one pool of threads, and their blocks are parsed and counted on another."""

    def __init__(
        self, stack: ExitStack, folder: Path, cache: Path | None, advance: Callable[[int], Any], threads: int
    ) -> None:
        # Freeing one large block makes glibc keep freed memory, instead of faulting in new pages for every array.
        np.empty(_KEPT_BYTES, np.uint8)
        self._cache, self._threads = cache, threads
        self._stopped = threading.Event()
        self._blocks = stack.enter_context(ThreadPoolExecutor(threads + 1))  # one may be waiting for the interpreter
        images = stack.enter_context(ThreadPoolExecutor(threads))  # blocks wait for these, so they need their own
        self._files = stack.enter_context(ThreadPoolExecutor(threads))
        stack.callback(self._stopped.set)
        names = itertools.count()
        self.context = ScanContext(
            partial(self._map, self._blocks, 2 * threads),
            advance,
            lambda: folder / str(next(names)),
            partial(self._map, images, 32 * threads),
        )

    def _map(
        self, pool: ThreadPoolExecutor, window: int, function: Callable[[T], U], items: Iterable[T]
    ) -> Iterator[U]:
        pending: deque[Future[U]] = deque()
        try:
            for item in self._until_stopped(items):
                pending.append(pool.submit(function, item))
                if len(pending) >= window:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()

    def _until_stopped(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if self._stopped.is_set():
                raise CancelledError
            yield item

    def scan(self, jobs: Sequence[ScanJob]) -> Iterator[tuple[SetScans, Any]]:
        for small, run in itertools.groupby(jobs, attrgetter("small")):
            alike = list(run)
            if small:  # quicker on one thread, because of the interpreter's lock
                for batch in self._until_stopped(batches(alike, _BATCH_BYTES)):
                    yield from scan_small_files(batch, self.context)
                continue
            window = max(2, 2 * self._threads // len(alike))
            context = replace(self.context, run=partial(self._map, self._blocks, window))
            scan = partial(scan_cached, self._cache) if self._cache else scan_file
            yield from self._map(self._files, 2 * self._threads, partial(scan, context=context), alike)

    def visit(self, function: Callable[[ScanJob, ScanContext], T], jobs: Sequence[ScanJob]) -> Iterator[T]:
        context = replace(self.context, advance=lambda _: None)
        return self._map(self._files, self._threads, lambda job: function(job, context), jobs)

    def partwise(
        self, function: Callable[[list[Digests]], T], sides: Sequence[Sequence[Stream]], parts: Sequence[range]
    ) -> Iterator[T]:
        def apply(part: range) -> T:
            return function([joined([spill.read(stream, part) for spill, stream in side]) for side in sides])

        return self._map(self._blocks, self._threads, apply, parts)


def batches(jobs: Sequence[ScanJob], most_bytes: int, most_files: float = math.inf) -> Iterator[list[ScanJob]]:
    """Neighbouring files of one table that have the same settings."""
    for _, alike in itertools.groupby(jobs, lambda job: (id(job.table), job.source.columns, job.source.csv)):
        batch, size = list[ScanJob](), 0
        for job in alike:
            if batch and (size + job.source.size > most_bytes or len(batch) >= most_files):
                yield batch
                batch, size = [], 0
            batch.append(job)
            size += job.source.size
        yield batch


@contextmanager
def local_engine(
    cached: bool, advance: Callable[[int], Any], threads: int | None = None, under: str | None = None
) -> Iterator[LocalEngine]:
    """`under` is where the temporary folder goes, by default the system's place for those."""
    cache = cache_folder() if cached else None
    with temporary_folder(under) as folder, ExitStack() as stack:
        yield LocalEngine(stack, folder, cache, advance, threads or cores())
    if cache:
        trim(cache)
