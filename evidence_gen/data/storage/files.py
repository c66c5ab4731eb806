"""A file, in whatever place it is stored."""

import os
import stat
from abc import ABC, abstractmethod
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import pyarrow as pa


class File(ABC):
    """It can be pickled. Its methods fail with `OSError`, or with a `DataError` if the whole place fails."""

    @abstractmethod
    def open(self) -> BufferedReader: ...

    @abstractmethod
    def status(self) -> tuple[int, object]:
        """The size, and a value that changes when the file is written to or replaced."""

    def size_when_found(self) -> int:
        return self.status()[0]

    def open_for_seeking(self) -> BufferedReader:
        """For short reads here and there."""
        return self.open()

    def open_for_arrow(self) -> pa.NativeFile:
        return pa.PythonFile(self.open_for_seeking(), "r")


@dataclass(frozen=True)
class DiskFile(File):
    path: Path

    def open(self) -> BufferedReader:
        return self.path.open("rb")

    def status(self) -> tuple[int, object]:
        status = self.path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a regular file")
        return status.st_size, (status.st_ino, status.st_mtime_ns)

    def open_for_arrow(self) -> pa.NativeFile:
        return pa.OSFile(os.fsencode(self.path))
