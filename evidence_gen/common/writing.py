"""Writing safely: replacing a file whole, locks, temporary folders, and saying why a write failed."""

import errno
import os
import platform
import shutil
import stat
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from evidence_gen.errors import OutputError, Problem

_DRAFT = ".evidence-gen-draft"
_HOST = zlib.crc32(os.fsencode(platform.node()))
_DAY = 24 * 3600
_TEMPORARY = "evidence-gen-"
_RUN_LOCK = "run.lock"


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
    # `os.access` lets root write to any file, so the mode is checked too.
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
    """A draft that is a day old was left by a killed run."""
    for draft in folder.glob(f"{_DRAFT}-[0-9]*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_ctime > _DAY:
                draft.unlink()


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
    """A private folder for one run. Also removes the folders that killed runs left behind.

    A run takes a lock in its folder, and only then marks the folder. The system releases the lock however the run
    ends, so a marked folder with a free lock is no longer in use.
    """
    from filelock import FileLock

    with ExitStack() as stack:
        with writing_to(Path(under or "the temporary folder")):
            made = tempfile.TemporaryDirectory(prefix=_TEMPORARY, dir=under, ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(made))
        for other in folder.parent.glob(f"{_TEMPORARY}*"):
            with suppress(OSError):  # such as filelock's `Timeout`, if the folder's run is alive
                if other.lstat().st_uid == folder.stat().st_uid and not other.is_symlink() and _mark(other).exists():
                    with FileLock(other / _RUN_LOCK, blocking=False):
                        pass  # Windows cannot remove the lock's file while it is held
                    shutil.rmtree(other)
        with suppress(OSError):  # where locks do not work, the folder stays unmarked and other runs leave it alone
            stack.enter_context(FileLock(folder / _RUN_LOCK))
            _mark(folder).touch()
        yield folder


def _mark(folder: Path) -> Path:
    """Its name holds the folder's, so that a copy is not marked, and the machine's, whose locks others may not see."""
    return folder / f"{folder.name}-on-{_HOST}"
