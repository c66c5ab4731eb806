"""Puts the example projects and their data into a folder, and leaves the user's own files alone."""

import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from evidence_gen.errors import OutputError, Problem

from .simulator import horizontal, vertical
from .simulator.logs import SETS, Simulator, write_sets

EXAMPLES: dict[str, Simulator] = {"vcas": vertical.simulate, "hcas": horizontal.simulate}
PROJECT = "evidence.yaml"
FILES = (PROJECT, *(f"data/{name}.csv" for name in SETS))
RECORD = ".demo-sha256"
"""Lists the files as the demo wrote them, so that a later run can tell them from the user's."""


def write_projects(folder: Path, rows: int) -> list[Path]:
    """Write every example under `folder`, and return the project files."""
    if rows < len(SETS):
        raise OutputError(Problem(f"too few rows for the demo: {rows}", "Ask for a few hundred or more."))
    with _writing(folder), ThreadPoolExecutor() as pool, ExitStack() as leaving:
        stopped = threading.Event()
        leaving.callback(stopped.set)  # before the pool waits for its threads, as after Ctrl-C
        found = pool.map(lambda name: _obstacles(folder / name, FILES), EXAMPLES)
        if problems := [problem for obstacles in found for problem in obstacles]:
            raise OutputError(*problems)
        return list(pool.map(lambda name: _write_project(folder / name, rows, stopped), EXAMPLES))


def write_finished_project(folder: Path, formats: Sequence[str]) -> Path:
    """Write the approach example under `folder` with its two issues built, and return the last issue's folder."""
    from . import issues

    own = folder / issues.NAME
    with _writing(folder):
        built = [f"{issue}/{path.name}" for issue in issues.ISSUES for path in (own / issue).glob("*")]
        if problems := _obstacles(own, [*issues.FILES, *built]):
            raise OutputError(*problems)
        with _staging(own) as staging:
            issues.write_issues(staging, formats)
    return own / issues.ISSUES[-1]


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"the demo cannot be written: {error.strerror or error}"
        raise OutputError(Problem(cause, "Name a writable folder with free space.", str(folder))) from error


def _obstacles(folder: Path, names: Sequence[str]) -> list[Problem]:
    """What the user has put or edited where this example's files go."""
    recorded = _recorded(folder)
    folders = dict.fromkeys([folder, *((folder / name).parent for name in names)])
    taken = [path for path in folders if os.path.lexists(path) and not path.is_dir()]
    taken += [folder / name for name in names if not _replaceable(folder, name, recorded)]
    cause = "was edited, or was not written by the demo, so it is left as it is"
    return [Problem(cause, "Move it away, or give the demo another folder.", str(path)) for path in taken]


def _replaceable(folder: Path, name: str, recorded: set[str]) -> bool:
    path = folder / name
    if not os.path.lexists(path):
        return True
    return path.is_file() and not path.is_symlink() and _entry(folder, name) in recorded


def _until(stopped: threading.Event, simulate: Simulator) -> Simulator:
    def stoppable(*arguments: Any) -> Any:
        if stopped.is_set():
            raise CancelledError
        return simulate(*arguments)

    return stoppable


def _write_project(folder: Path, rows: int, stopped: threading.Event) -> Path:
    with _staging(folder) as staging:
        (staging / PROJECT).write_bytes(files("evidence_gen.examples").joinpath(folder.name, PROJECT).read_bytes())
        write_sets(_until(stopped, EXAMPLES[folder.name]), staging / "data", rows)
    return folder / PROJECT


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Write beside the earlier files, then move into place, so that a stopped run leaves no half-written file."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".demo-", dir=folder) as temporary:
        staging = Path(temporary)
        yield staging
        names = sorted(path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
        entries, earlier = {_entry(staging, name) for name in names}, _recorded(folder)
        _record(folder, staging, entries | earlier)  # Old and new both count while the files are moved.
        for name in names:
            (folder / name).parent.mkdir(exist_ok=True)
            (staging / name).replace(folder / name)
        for parent in {PurePosixPath(name).parent for name in names}:
            others = {(parent / path.name).as_posix() for path in (folder / parent).iterdir()} - set(names)
            for name in others & {entry.partition("  ")[2] for entry in earlier}:  # such as a PDF, after --format html
                if _replaceable(folder, name, earlier):
                    (folder / name).unlink()
        _record(folder, staging, entries)


def _entry(folder: Path, name: str) -> str:
    with (folder / name).open("rb") as stream:
        return f"{hashlib.file_digest(stream, 'sha256').hexdigest()}  {name}"


def _recorded(folder: Path) -> set[str]:
    record = folder / RECORD
    return set(record.read_text(encoding="utf-8", errors="replace").splitlines()) if record.is_file() else set()


def _record(folder: Path, staging: Path, entries: set[str]) -> None:
    (staging / RECORD).write_bytes("".join(f"{entry}\n" for entry in sorted(entries)).encode())
    (staging / RECORD).replace(folder / RECORD)
