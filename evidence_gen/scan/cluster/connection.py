"""The client's connection to a Dask scheduler. Each failure becomes an `EvidenceError`."""

import logging
import operator
import os
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

from dask.task_spec import Task
from distributed import KilledWorker, client, versions

from evidence_gen.common.cells import as_number
from evidence_gen.errors import EvidenceError, Problem
from evidence_gen.scan.cluster import tasks

_WAIT_SETTING = "EVIDENCE_GEN_CLUSTER_WAIT"
_POLL_SECONDS = 0.5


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
def connect(address: str) -> Iterator[Connection]:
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
            yield Connection(dask, address, wait)
        finally:
            with suppress(Exception):
                dask.close(timeout=wait)
