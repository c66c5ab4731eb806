"""The program that runs WeasyPrint, and what passes between it and a build.

It has a process of its own because WeasyPrint reports faults only to a global logger, and fontTools dates embedded
fonts only by an environment variable. Neither may change under the caller or another thread's build.
This module imports no heavy library, so that a build can start the program early.
"""

import datetime
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn, cast

from evidence_gen.common.writing import temporary_folder, writing_to
from evidence_gen.errors import OutputError, Problem

NO_PANGO = 3  # exit status
READY = b"R"  # what the program writes once it has loaded WeasyPrint
_ROOM = 16 * 2**20  # bytes of the temporary folder, for the copies of the fonts

Log = list[tuple[int, str]]
"""The level and the text of each of WeasyPrint's messages."""
_INSTALL = {
    "darwin": "brew install pango, then export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib",
    "win32": r"pacman -S mingw-w64-ucrt-x86_64-pango in MSYS2, then set WEASYPRINT_DLL_DIRECTORIES to its ucrt64\bin",
    "linux": "apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (or dnf install pango)",
}


@dataclass(frozen=True)
class Job:
    page: str
    attachments: Mapping[str, tuple[str, bytes]]  # a description and the content, by file name
    date: datetime.datetime
    files: Mapping[str, bytes]  # the fonts and the figures, by URL
    link_style: Mapping[str, str]  # SVG attributes that make text look like a link's


class Typesetter:
    """One run of the program, for one job. Each method raises `OutputError` if the program has stopped."""

    def __init__(self, process: subprocess.Popen[bytes], messages: IO[bytes]) -> None:
        self._process, self._messages = process, messages
        self._input, self._output = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        self._ready = False

    def wait_until_ready(self) -> None:
        self._ready = self._ready or self._output.read(1) == READY
        if not self._ready:
            self._fail()

    def submit(self, job: Job) -> None:
        self.wait_until_ready()
        try:
            with self._input:
                pickle.dump(job, self._input)
        except OSError:
            self._fail()

    def result(self) -> tuple[bytes, Log]:
        try:
            return cast(tuple[bytes, Log], pickle.load(self._output))
        except (EOFError, pickle.UnpicklingError):
            self._fail()

    def _fail(self) -> NoReturn:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        # In a full temporary folder the program cannot leave its message either, so the room is tested here.
        with writing_to(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as probe:
            probe.write(bytes(_ROOM))
        if self._process.returncode == NO_PANGO and not self._ready:
            remedy = f"Install it ({_INSTALL.get(sys.platform, _INSTALL['linux'])}), or use `--format html`."
            raise OutputError(Problem("the PDF needs the Pango library, which was not found", remedy)) from None
        self._messages.seek(0)
        last_line = self._messages.read().decode(errors="replace").strip().rpartition("\n")[2]
        reason = last_line or "it may have run out of memory"
        cause = f"WeasyPrint stopped with status {self._process.returncode}: {reason}"
        raise OutputError(Problem(cause, "`--format html` does without it.")) from None


@contextmanager
def start_typesetter() -> Iterator[Typesetter]:
    """The program loads its libraries while the caller goes on, and ends with the block."""
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with temporary_folder() as scratch, tempfile.TemporaryFile(dir=scratch) as messages:
        # WeasyPrint copies fonts to a temporary folder, which a killed process would leave behind.
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path)), "TMPDIR": str(scratch)}
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=messages, env=environment) as process:
            try:
                yield Typesetter(process, messages)
            finally:
                process.kill()
