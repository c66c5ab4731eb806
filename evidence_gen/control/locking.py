"""One writer at a time for a folder or a file."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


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
