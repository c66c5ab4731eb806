"""The engine's contract on Dask. Digests stay in files on the worker that made them, and the client knows which.

Dask repeats a task whose worker dies. Digests are not task results, since those must fit in memory, so the files of a
lost worker are scanned again from here.
"""

import pickle
import zlib
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any, TypeVar

from evidence_gen.errors import DataError, Problem
from evidence_gen.scan.cluster import worker as remote
from evidence_gen.scan.cluster.checks import Stamp, check_copy, path_of
from evidence_gen.scan.cluster.link import Link, Pending, workers_keep_dying
from evidence_gen.scan.cluster.worker import Label, Lost, Receipt
from evidence_gen.scan.engine import Stream
from evidence_gen.scan.file_scan import FileScan, ScanContext
from evidence_gen.scan.jobs import Job
from evidence_gen.values.identity import Digests

T = TypeVar("T")

Shares = dict[str, dict[int, list[tuple[Label, int]]]]
"""By worker and then by side, the streams that the worker holds."""

_BATCH_FILES = 32
_BATCH_BYTES = 64 * 2**20
_MOST_LOSSES = 3  # in a row, with no part finished in between


@dataclass(eq=False)
class Held:
    """The handle on a file's digests."""

    number: int
    job: Job
    worker: str = ""
    sha256: str = ""


class ClusterEngine:
    def __init__(self, link: Link, advance: Callable[[int], Any]) -> None:
        self._link, self._advance = link, advance
        self._numbers = count()

    def scan(self, jobs: Sequence[Job]) -> Iterator[tuple[FileScan, Any]]:
        for job in jobs:
            path_of(job.source)  # refuses a table in memory before any work
        for file, receipt in self._scan([Held(next(self._numbers), job) for job in jobs]):
            self._advance(file.job.source.size)
            yield pickle.loads(zlib.decompress(receipt.scan)), file

    def visit(self, function: Callable[[Job, ScanContext], T], job: Job) -> T:
        task = self._link.submit("visit", partial(remote.visit, function, job, Stamp.of(job.source)))
        result: T = self._link.wait(self._link.fetch(task).result)
        return result

    def partwise(
        self, function: Callable[[list[Digests]], T], sides: Sequence[Sequence[Stream]], parts: Sequence[range]
    ) -> Iterator[T]:
        left, losses = deque(parts), 0
        while left:
            shares = _shares(sides)
            started = (self._start_part(function, len(sides), shares, part) for part in list(left))
            with closing(self._in_order(started, lambda: 2 * len(self._link.threads), shares)) as results:
                for result in results:
                    if isinstance(result, Lost):
                        break
                    left.popleft()
                    losses = 0
                    yield result
            if left:
                if (losses := losses + 1) > _MOST_LOSSES:
                    raise workers_keep_dying()
                self._recover(sides, result)

    def _scan(self, files: Sequence[Held]) -> Iterator[tuple[Held, Receipt]]:
        started = map(self._start_batch, _batches(files, self._threads()))
        receipts = (receipt for batch in self._in_order(started, lambda: 3 * self._threads()) for receipt in batch)
        for file, receipt in zip(files, receipts, strict=True):
            _accept(file, receipt)
            yield file, receipt

    def _recover(self, sides: Sequence[Sequence[Stream]], lost: Lost) -> None:
        files = dict.fromkeys(file for side in sides for file, _ in side if file.worker in lost.workers)
        deque(self._scan(list(files)), maxlen=0)

    def _threads(self) -> int:
        return sum(self._link.threads.values())

    def _start_batch(self, batch: Sequence[Held]) -> Pending:
        files = [(file.number, file.job, Stamp.of(file.job.source)) for file in batch]
        return self._link.fetch(self._link.submit("scan", partial(remote.scan, files)))

    def _start_part(self, function: Callable[[list[Digests]], T], sides: int, shares: Shares, part: range) -> Pending:
        submit = self._link.submit
        cuts = [submit("cut", partial(remote.cut, share, part), worker=worker) for worker, share in shares.items()]
        return self._link.fetch(submit("compare", partial(remote.apply, function, sides), *cuts))

    def _in_order(
        self, started: Iterator[Pending], window: Callable[[], int], needed: Collection[str] = ()
    ) -> Generator[Any]:
        """Results, with only a window of tasks started ahead. It follows the cluster's size."""
        pending: deque[Pending] = deque()
        try:
            while True:
                pending.extend(islice(started, max(window() - len(pending), 0)))
                if not pending:
                    return
                yield self._link.wait(pending[0].result, needed)
                pending.popleft()
        finally:
            self._link.cancel(pending)


def _batches(files: Sequence[Held], threads: int) -> Iterator[list[Held]]:
    """Small files share a task, but never so many that threads stand idle."""
    most = min(_BATCH_FILES, max(len(files) // (2 * threads), 1))
    batch: list[Held] = []
    for file in files:
        if batch and (len(batch) == most or sum(each.job.source.size for each in (*batch, file)) > _BATCH_BYTES):
            yield batch
            batch = []
        batch.append(file)
    if batch:
        yield batch


def _accept(file: Held, receipt: Receipt) -> None:
    source = file.job.source
    if file.sha256 and file.sha256 != receipt.sha256:
        cause = "the file changed before it was read again in place of a lost worker"
        raise DataError(Problem(cause, "Run again once nothing is writing to it.", source.name))
    if not (file.sha256 or receipt.same_time):
        check_copy(receipt.worker, source, receipt.sha256)
    file.worker, file.sha256 = receipt.worker, receipt.sha256


def _shares(sides: Sequence[Sequence[Stream]]) -> Shares:
    shares: Shares = {}
    for place, side in enumerate(sides):
        for file, stream in side:
            shares.setdefault(file.worker, {}).setdefault(place, []).append(((file.number, file.sha256), stream))
    return shares
