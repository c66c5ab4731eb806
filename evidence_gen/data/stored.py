"""A file's bytes as they are stored: read once from start to end, hashed, and watched for change."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from evidence_gen.data.base import Fault

_STEP = 2**20


class Stored:
    """An open file. It has enough of a stream's interface for Arrow to decompress from it."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self.path = path
        self.position = 0
        self._stream = stream
        self._hash = hashlib.sha256()
        self._status = os.fstat(stream.fileno())
        self.size = self._status.st_size

    @property
    def closed(self) -> bool:
        return self._stream.closed

    def close(self) -> None:
        """Does nothing: the file is closed by `open_stored`, whoever else has borrowed it."""

    def read(self, size: int) -> bytes:
        """The next bytes, which go into the hash."""
        with _readable():
            data = self._stream.read(min(size, self.size - self.position))
        self._hash.update(data)
        self.position += len(data)
        return data

    def peek(self, start: int, size: int) -> bytes:
        """Bytes from anywhere, which neither move the position nor go into the hash."""
        with _readable():
            self._stream.seek(max(start, 0))
            data = self._stream.read(size)
            self._stream.seek(self.position)
        return data

    def hash_up_to(self, position: int) -> None:
        """Keeps the hash in step with a library that reads the file by itself."""
        while self.position < position and self.read(min(_STEP, position - self.position)):
            pass

    def sha256(self) -> str:
        """The hash of the whole file, provided that it has not changed."""
        self.hash_up_to(self.size)
        if fault := self.change():
            raise fault
        return self._hash.hexdigest()

    def change(self) -> Fault | None:
        """The fault to report if the file was written to, replaced or removed since it was opened."""
        try:
            if _identity(self.path.stat()) == _identity(self._status):
                return None
        except OSError:
            pass
        return Fault("the file changed while it was being read", "Run again once nothing is writing to it.")


@contextmanager
def open_stored(path: Path) -> Iterator[Stored]:
    with _readable():
        if not stat.S_ISREG(path.stat().st_mode):
            raise Fault("this is not a regular file", "Name a file, not a folder, pipe or device.")
        stream = path.open("rb", buffering=0)
    with stream:
        yield Stored(path, stream)


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Fault(f"the file cannot be read: {error.strerror}", "Check its path and permissions.") from None
