"""One writer at a time for a folder or a file, and replacing a single file whole."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from evidence_gen.errors import OutputError, Problem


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


def replace_whole(path: Path, write: Callable[[Path], object]) -> None:
    """`write` fills a draft, which then takes the path's name. On any failure the earlier file stays."""
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}.draft")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            write(draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = f"cannot be written: {error.strerror or error}"
        raise OutputError(Problem(cause, "Check the path, its permissions and the free space.", str(path))) from None
