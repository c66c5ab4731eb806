"""What runs on a Dask worker: the local engine, kept for as long as the client's run lasts."""

import asyncio
import pickle
import threading
import zlib
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from distributed import Worker, get_worker

from evidence_gen.errors import EvidenceError, Problem
from evidence_gen.scan.cluster.checks import SOFTWARE, Stamp, check_software
from evidence_gen.scan.engine import LocalEngine, joined
from evidence_gen.scan.file_scan import ScanContext
from evidence_gen.scan.jobs import Job
from evidence_gen.values.identity import Digests

T = TypeVar("T")

Label = tuple[int, str]
"""Names a file's digests: the job's number, and the hash of what was read."""

_WATCH_SECONDS = 2


@dataclass(frozen=True)
class Receipt:
    """What the client gets for a file. The digests stay with the worker."""

    worker: str
    sha256: str
    same_time: bool
    scan: bytes  # a FileScan, compressed because a small file's tally is mostly zeros


@dataclass(frozen=True)
class Lost:
    """These workers no longer hold the digests that they made."""

    workers: frozenset[str]


class Station:
    """One run's threads and digests on one worker. All its tasks share the threads, so one file can use them all."""

    def __init__(self, worker: Worker) -> None:
        self.address = worker.address
        self.stack = ExitStack()
        self.engine = LocalEngine(self.stack, None, lambda _: None, worker.state.nthreads, worker.local_directory)
        self.spills: dict[Label, object] = {}


_stations: dict[tuple[str, str], Station] = {}  # by run and worker, since workers may share a process
_ended: deque[tuple[str, str]] = deque(maxlen=1000)
_lock = threading.Lock()


def perform(order: bytes, *inputs: object) -> object:
    """Every task's entry. An error is returned, not raised, which keeps tracebacks out of the cluster's logs."""
    worker = get_worker()
    try:
        run, software, call = pickle.loads(order)
        check_software(worker.address, SOFTWARE, software)  # before anything of another version is unpickled
        failure = next((each for each in inputs if isinstance(each, EvidenceError | Lost)), None)
        return failure or pickle.loads(call)(_station(run, worker), *inputs)
    except EvidenceError as error:
        return type(error)(*error.problems)
    except Exception as error:
        cause = f"the scan failed on the worker {worker.address}: {type(error).__name__}: {error}"
        return EvidenceError(Problem(cause, "Check that the worker has memory, and room in its local directory."))


def _station(run: str, worker: Worker) -> Station:
    key = run, worker.address
    with _lock:
        if key in _ended:
            raise EvidenceError(Problem(f"the worker {worker.address} lost touch with the scheduler", "Run again."))
        if key not in _stations:
            _stations[key] = Station(worker)
            worker.loop.add_callback(_watch, run, worker)
        return _stations[key]


async def _watch(run: str, worker: Worker) -> None:
    """Clean up after a client that could not say goodbye: the scheduler forgets the run's key when it goes."""
    with suppress(OSError, RuntimeError):
        while (run, worker.address) in _stations and (await worker.scheduler.get_task_status(keys=[run]))[run]:
            await asyncio.sleep(_WATCH_SECONDS)
    await end(run, worker)


async def end(run: str, dask_worker: Worker) -> None:
    """Stop the run's work at the next block, and delete its digests."""
    key = run, dask_worker.address
    with _lock:
        _ended.append(key)
        station = _stations.pop(key, None)
    if station:
        await asyncio.to_thread(station.stack.close)


def scan(files: Sequence[tuple[int, Job, Stamp]], station: Station) -> list[Receipt]:
    same_times = [stamp.check_on(station.address, job.source) for _, job, stamp in files]
    scans = station.engine.scan([job for _, job, _ in files])
    receipts = []
    for (number, _, _), same_time, (result, spill) in zip(files, same_times, scans, strict=True):
        station.spills[number, result.facts.record.sha256] = spill
        packed = zlib.compress(pickle.dumps(result), 1)
        receipts.append(Receipt(station.address, result.facts.record.sha256, same_time, packed))
    return receipts


def visit(function: Callable[[Job, ScanContext], T], job: Job, stamp: Stamp, station: Station) -> T:
    stamp.check_on(station.address, job.source)
    return station.engine.visit(function, job)


def cut(sides: Mapping[int, Sequence[tuple[Label, int]]], parts: range, station: Station) -> dict[int, Digests] | Lost:
    """This worker's share of each side's digests in a range of parts."""
    if any(label not in station.spills for side in sides.values() for label, _ in side):
        return Lost(frozenset([station.address]))
    streams = [[(station.spills[label], stream) for label, stream in side] for side in sides.values()]
    return dict(zip(sides, next(station.engine.partwise(list, streams, [parts])), strict=True))


def apply(function: Callable[[list[Digests]], T], sides: int, _: Station, *cuts: Mapping[int, Any]) -> T:
    return function([joined([each[side] for each in cuts if side in each]) for side in range(sides)])
