"""The client's connection to a Dask scheduler. No wait is endless, and each failure becomes an `EvidenceError`."""

import asyncio
import logging
import operator
import os
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Collection, Iterator
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from dask.task_spec import Task
from distributed import KilledWorker, client
from distributed.versions import VersionMismatchWarning

from evidence_gen.errors import EvidenceError, Problem
from evidence_gen.project.categories import as_number
from evidence_gen.scan.cluster import checks as checks
from evidence_gen.scan.cluster import worker as remote
from evidence_gen.scan.cluster.checks import SAME_SOFTWARE, SOFTWARE, check_software
from evidence_gen.scan.cluster.worker import Lost

_WAIT_SETTING = "EVIDENCE_GEN_CLUSTER_WAIT"
_WAIT_SECONDS = 5.0
_RESTART_FACTOR = 6  # once a scan is under way, it is worth waiting longer
_POLL_SECONDS = 0.5
_LOGGERS = ("distributed", "tornado", "asyncio")


@dataclass(frozen=True)
class Pending:
    """A task, and its result on the way here. The cluster forgets the task when this is dropped."""

    task: object
    result: futures.Future[Any]


class Link:
    def __init__(self, dask: Any, address: str, patience: float) -> None:
        self._dask, self._address, self._patience = dask, address, patience
        self._run = f"evidence-gen-{uuid.uuid4().hex}"
        self._anchor = dask.submit(int, key=self._run)  # workers keep the run's digests while this key exists
        self.threads: dict[str, int] = {}  # by worker, when last asked

    def submit(self, step: str, call: Callable[..., object], *inputs: object, worker: str | None = None) -> object:
        """The task names its code and carries the rest as bytes, so that the scheduler needs no evidence-gen."""
        entry = Task(None, resolve_name, f"{remote.__name__}:perform")
        order = pickle.dumps((self._run, SOFTWARE, pickle.dumps(call)))
        key = f"evidence-{step}-{uuid.uuid4().hex}"
        with self._explained():
            return self._dask.submit(operator.call, entry, order, *inputs, key=key, workers=worker)

    def fetch(self, task: object) -> Pending:
        return Pending(task, self._start(self._dask.gather, task))

    def cancel(self, unwanted: Collection[Pending]) -> None:
        if unwanted and self._dask.status == "running":
            self._start(self._dask.cancel, [each.task for each in unwanted])

    def wait(self, pending: futures.Future[Any], needed: Collection[str] = ()) -> Any:
        """The result, or `Lost` once a worker that it needs has gone."""
        with self._explained():
            while not futures.wait([pending], _POLL_SECONDS).done:
                self._find_workers(_RESTART_FACTOR * self._patience)
                if gone := frozenset(needed) - set(self.threads):
                    return Lost(gone)
            result = pending.result()
        if isinstance(result, EvidenceError):
            raise result
        return result

    def check_workers(self) -> None:
        """Refuse an unfit cluster before any work. Workers that join later are checked by their first task."""
        with self._explained():
            self._find_workers(self._patience)
        name = f"{checks.__name__}:SOFTWARE"
        for worker, answer in self.wait(self._start(self._dask.run, resolve_name, name, on_error="return")).items():
            if isinstance(answer, dict):
                check_software(worker, answer, SOFTWARE)
            elif not isinstance(answer, OSError):  # which is a worker on its way out
                raise EvidenceError(Problem(f"the worker {worker} cannot load evidence-gen: {answer}", SAME_SOFTWARE))

    def end(self) -> None:
        """Workers that do not hear this clean up by themselves."""
        with suppress(Exception):
            self._start(self._dask.run, remote.end, self._run, on_error="ignore").result(self._patience)

    def _start(self, method: Callable[..., Any], *arguments: object, **options: object) -> futures.Future[Any]:
        """Call one of the client's methods on its own event loop, where it does not block this thread."""

        async def call() -> Any:
            return await method(*arguments, **options)

        return asyncio.run_coroutine_threadsafe(call(), self._dask.loop.asyncio_loop)

    def _find_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not (threads := self._ask_for_threads()):
            if time.monotonic() > deadline:
                remedy = f"Start some with `dask worker {self._address}`, or wait longer by setting {_WAIT_SETTING}."
                raise EvidenceError(Problem(f"the cluster at {self._address} has no workers", remedy))
            time.sleep(_POLL_SECONDS / 2)
        self.threads = threads

    def _ask_for_threads(self) -> dict[str, int]:
        if self._dask.status != "running":
            raise ConnectionError
        return dict(self._start(self._dask.nthreads).result(_RESTART_FACTOR * self._patience))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except EvidenceError:
            raise
        except KilledWorker:
            raise workers_keep_dying() from None
        except ImportError as error:
            raise EvidenceError(Problem(f"a worker cannot load evidence-gen: {error}", SAME_SOFTWARE)) from None
        except (Exception, asyncio.CancelledError) as error:
            lost = isinstance(error, OSError) or self._dask.status != "running"
            what = "stopped answering" if lost else f"gave up the scan ({type(error).__name__}: {error})"
            cause = f"the scheduler at {self._address} {what}"
            raise EvidenceError(Problem(cause, "See the scheduler's log, and run again.")) from None


def workers_keep_dying() -> EvidenceError:
    remedy = "See the workers' logs. If they run out of memory, give them more, or fewer threads."
    return EvidenceError(Problem("workers died again and again on the same piece of the scan", remedy))


@contextmanager
def connect(address: str) -> Iterator[Link]:
    patience = max(as_number(os.environ.get(_WAIT_SETTING, "")) or _WAIT_SECONDS, _POLL_SECONDS)
    with ExitStack() as stack:
        stack.enter_context(_hushed())
        dask = _client(address, patience)
        stack.callback(_close, dask, patience)
        link = Link(dask, address, patience)
        stack.callback(link.end)
        link.check_workers()
        yield link


def _client(address: str, patience: float) -> Any:
    remedy = f"Give the address that the scheduler prints, as tcp://HOST:PORT. {_WAIT_SETTING} sets the wait."
    if not address.strip():
        raise EvidenceError(Problem("the scheduler's address is empty", remedy))
    try:
        return client.Client(address, timeout=patience, set_as_default=False, name="evidence-gen")  # type: ignore[no-untyped-call]
    except Exception as error:  # whatever listens there may answer anything
        detail = "" if isinstance(error, OSError) else f" ({error})"
        raise EvidenceError(Problem(f"no Dask scheduler answers at {address}{detail}", remedy)) from None


def _close(dask: Any, patience: float) -> None:
    with suppress(Exception):
        dask.close(timeout=patience)


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask logs what it also raises, and warns of differing packages that the scan does not use."""
    names = {*_LOGGERS, *(name for name in list(logging.root.manager.loggerDict) if name.startswith(_LOGGERS))}
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore", category=VersionMismatchWarning))
        for logger in map(logging.getLogger, names):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield
