"""A run's temporary folder, and the removal of those that killed runs left behind.

A run locks a marker file in its folder, and only then writes the folder's and the machine's name in it. The system
releases the lock however the run ends, so a marker with that text and no lock proves both who made the folder and that
it is no longer in use.
"""

import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX = "evidence-gen-"
_MARKER = "run.lock"


@contextmanager
def temporary_folder(under: str | None = None) -> Iterator[Path]:
    """A private folder for files that are named by numbers."""
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=under))
    try:
        with (folder / _MARKER).open("xb", buffering=0) as marker:
            with suppress(OSError):  # where locks do not work, the marker stays empty and other runs leave the folder
                _lock(marker)
                marker.write(_marker_text(folder))
            for other in folder.parent.glob(f"{_PREFIX}*"):
                if other != folder and _is_abandoned(other):
                    _remove(other)
            yield folder
    finally:
        _remove(folder)


def _marker_text(folder: Path) -> bytes:
    """Names the machine, since a lock on a network drive may not be seen from another."""
    return os.fsencode(f"{folder.name} is a temporary folder of evidence-gen on {platform.node()}\n")


def _lock(marker: BinaryIO) -> None:
    """Raises `OSError` if another run holds the lock."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(marker.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _is_abandoned(folder: Path) -> bool:
    path, expected = folder / _MARKER, _marker_text(folder)
    try:
        if folder.is_symlink() or path.is_symlink() or not path.is_file():
            return False
        if hasattr(os, "getuid") and folder.stat().st_uid != os.getuid():
            return False
        with path.open("r+b", buffering=0) as marker:
            if marker.read(len(expected) + 1) != expected:
                return False
            marker.seek(0)
            _lock(marker)
    except OSError:
        return False
    return True


def _remove(folder: Path) -> None:
    """The marker goes last, so that a later run can finish an interrupted removal."""
    with suppress(OSError):
        for file in folder.iterdir():
            if file.name.isdecimal():
                file.unlink(missing_ok=True)
        (folder / _MARKER).unlink(missing_ok=True)
        folder.rmdir()
