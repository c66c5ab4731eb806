"""Replacing a single file whole, and saying why a write failed."""

import errno
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from evidence_gen.errors import OutputError, Problem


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
    """`write` fills a draft, which then takes the path's name. On any failure the earlier file stays."""
    real = Path(os.path.realpath(path))
    draft = real.with_name(f".evidence-gen-draft-{os.getpid()}-{threading.get_ident()}")
    real.parent.mkdir(parents=True, exist_ok=True)
    try:
        write(draft)
        draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)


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
