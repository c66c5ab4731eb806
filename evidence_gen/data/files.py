"""A file wherever it is stored, and its bytes: read once from start to end, hashed, and watched for change."""

import hashlib
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import pyarrow as pa

from evidence_gen.data.base import Fault

_STEP = 2**20


class File(ABC):
    """A file on a disk or in a bucket. It can be pickled, to be sent to a worker.

    Its methods raise `OSError` if the file cannot be read, and `DataError` if its server fails.
    """

    @abstractmethod
    def open(self, seeking: bool = False) -> BufferedReader:
        """With `seeking`, the stream has a small buffer, for short reads at many places."""

    @abstractmethod
    def status(self) -> tuple[int, object]:
        """The size, and a value that changes when the file is written to or replaced."""

    def size_when_found(self) -> int:
        return self.status()[0]

    def sha256(self) -> str:
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class DiskFile(File):
    path: Path

    def open(self, seeking: bool = False) -> BufferedReader:
        return self.path.open("rb")

    def status(self) -> tuple[int, object]:
        status = self.path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a regular file")
        return status.st_size, (status.st_ino, status.st_mtime_ns)


class OpenFile:
    """An open file. It has enough of a stream's interface for Arrow to decompress from it."""

    def __init__(self, file: File, name: str, stack: ExitStack) -> None:
        """`stack` closes the file, and whatever a library opens on it."""
        self.name, self.position = name, 0
        self.format = ""  # of a binary file, once it is recognised
        self.cut_lines = 0  # 1 once a text file's last line is left out as cut off
        self._file, self.stack = file, stack
        self._hash = hashlib.sha256()
        with readable():
            self.size, self._version = file.status()
            self._stream = stack.enter_context(file.open())

    def open_for_arrow(self) -> pa.NativeFile:
        """A second handle, for a library to seek in while the first is hashed."""
        if not isinstance(self._file, DiskFile):
            return pa.PythonFile(self.open_for_seeking(), "r")
        with readable():
            return self.stack.enter_context(pa.OSFile(os.fsencode(self._file.path)))

    def open_for_seeking(self) -> BufferedReader:
        """A second handle, for a library that takes a Python stream."""
        with readable():
            return self.stack.enter_context(self._file.open(seeking=True))

    @property
    def closed(self) -> bool:
        return self._stream.closed

    def close(self) -> None:
        """Does nothing. Arrow calls this after decompressing, but the file must stay open until it is hashed."""

    def read(self, size: int) -> bytes:
        """The next bytes, which go into the hash."""
        with readable():
            data = self._stream.read(min(size, self.size - self.position))
        self._hash.update(data)
        self.position += len(data)
        return data

    def peek(self, start: int, size: int) -> bytes:
        """Bytes from anywhere, which neither move the position nor go into the hash."""
        with readable():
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
        with suppress(OSError):
            if self._file.status() == (self.size, self._version):
                return None
        return Fault("the file changed while it was being read", "Run again once nothing is writing to it.")


@contextmanager
def readable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Fault(f"the file cannot be read: {error.strerror}", "Check its path and permissions.") from None
