"""Replacing a single file whole, and saying why a write failed."""

import errno
import os
import platform
import re
import stat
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
