"""Writing safely: replacing a file whole, locks, temporary folders, and saying why a write failed."""

import errno
import os
import platform
import re
import stat
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from evidence_gen.errors import OutputError, Problem

_DRAFT = ".evidence-gen-draft"
_HOST = zlib.crc32(os.fsencode(platform.node()))
_DAY = 24 * 3600
_PREFIX = "evidence-gen-"
_MARKER = "run.lock"


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turns the system's refusal into an `OutputError` about this path."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some space." if full else "Check the path and its permissions."
        raise OutputError(Problem(f"cannot be written: {error.strerror or error}", remedy, str(path))) from None


def replace_whole(path: Path, write: Callable[[Path], object]) -> None:
    """`write` fills a draft, which then takes the path's name, mode and owner. On a failure the earlier file stays."""
    real = Path(os.path.realpath(path))
    earlier = real.stat() if os.path.lexists(real) else None
    # Root has access to any file, so the mode is asked too.
    if earlier and not (earlier.st_mode & 0o222 and os.access(real, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    real.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(real.parent)
    draft = real.with_name(f"{_DRAFT}-{_HOST}-{os.getpid()}-{threading.get_ident()}")
    try:
        write(draft)
        if earlier:
            _copy_permissions(earlier, draft)
        draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(earlier: os.stat_result, draft: Path) -> None:
    if os.name == "posix":
        with suppress(OSError):
            os.chown(draft, -1, earlier.st_gid)
            os.chown(draft, earlier.st_uid, -1)  # which only root may change
    with suppress(OSError):  # some file systems have no modes
        draft.chmod(stat.S_IMODE(earlier.st_mode))


@cache  # once for each folder, since the cache's folder is large and written often
def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of a process that has ended. Where that cannot be known, as of another machine, those a day old."""
    for draft in folder.glob(f"{_DRAFT}-*"):
        if not (writer := re.fullmatch(rf"{_DRAFT}-(\d+)-(\d{{1,9}})-\d+", draft.name)):
            continue
        with suppress(OSError):
            has_ended = int(writer[1]) == _HOST and _has_ended(int(writer[2]))
            if has_ended or time.time() - draft.stat().st_ctime > _DAY:
                draft.unlink()


def _has_ended(process: int) -> bool:
    try:
        if os.name == "posix":
            os.kill(process, 0)  # signal 0 only asks whether the process exists
    except ProcessLookupError:
        return True
    return False


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Locks the parent folder, which leaves no file behind. Windows and some network drives need a lock file."""
    with ExitStack() as stack:
        try:
            import fcntl

            descriptor = os.open(path.parent, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except (ImportError, OSError):
            from filelock import FileLock

            stack.enter_context(FileLock(path.with_name(f".{path.name}.lock")))
        yield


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
