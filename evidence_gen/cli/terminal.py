"""Writing to the terminal. Users' text is never markup there, and never a control sequence."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TextIO

from evidence_gen.common import Progress

if TYPE_CHECKING:
    from rich.console import Console

STYLES = {"met": "green", "not-met": "bold red", "inconclusive": "yellow", "open": "blue", "deviation": "magenta"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
settings = SimpleNamespace(quiet=False)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


class GuardedStream:
    """Standard output or error, which keeps a failure to write for the end of the command instead of raising it."""

    def __init__(self, stream: TextIO) -> None:
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if not isinstance(error, BrokenPipeError):  # a reader such as `head` may leave when it has enough
                self.failure = error
        return len(text)


@cache
def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 10_000  # a pipe gets whole lines
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", style: str | None = None) -> None:
    if not settings.quiet:
        console().print(printable(text), style=style, soft_wrap=True)


class _Shown(Progress):
    def __init__(self) -> None:
        from rich import progress

        columns = progress.TextColumn("{task.description:7}"), progress.BarColumn(), progress.TaskProgressColumn()
        self.bar = progress.Progress(*columns, progress.TimeElapsedColumn(), console=console(True), transient=True)
        self._task = self.bar.add_task("project", total=None)

    def stage(self, step: str, total: int | None = None) -> Callable[[int], None]:
        self.bar.remove_task(self._task)
        self._task = task = self.bar.add_task(step, total=total or None)
        return lambda done: self.bar.advance(task, done)

    def tell(self, text: str) -> None:
        if not settings.quiet:
            console(stderr=True).print(printable(text), soft_wrap=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that clears itself, on a terminal only."""
    progress = _Shown()
    with progress.bar if sys.stderr.isatty() and not settings.quiet else nullcontext():
        yield progress
