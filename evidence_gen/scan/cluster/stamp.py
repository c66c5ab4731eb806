"""Whether two machines see the same content in a file."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError, Problem

_SAME_FILES = "Workers must be able to read the same files as this machine, at the same paths."
_SAMPLE_BYTES = 2**14


@dataclass(frozen=True)
class Stamp:
    """What tells two views of a file apart without reading it all."""

    size: int
    sample: bytes  # a hash of the start, the middle and the end
    modified: object  # the time, or what else the file's place tells its versions by

    @classmethod
    def of(cls, source: Source, reader: str = "this machine") -> "Stamp":
        with _opened(source, reader) as file:
            size, sample = file.seek(0, os.SEEK_END), hashlib.sha256()
            for start in (0, size // 2, max(size - _SAMPLE_BYTES, 0)):
                file.seek(start)
                sample.update(file.read(_SAMPLE_BYTES))
            modified = os.fstat(file.fileno()).st_mtime_ns if source.path else source.version()
        return cls(size, sample.digest(), modified)

    def check(self, source: Source, reader: str) -> bool:
        """Refuse a file that is plainly another. True if it also has the same time, as on a shared file system."""
        seen = Stamp.of(source, reader)
        if (seen.size, seen.sample) != (self.size, self.sample):
            raise _other_content(source, reader)
        return seen.modified == self.modified


def check_hash(source: Source, reader: str, sha256: str) -> None:
    """Compare the hash of what another machine read with that of the whole file here."""
    with _opened(source, "this machine") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise _other_content(source, reader)


@contextmanager
def _opened(source: Source, reader: str) -> Iterator[io.BufferedReader]:
    try:
        with source.open_bytes() as file:
            yield file
    except OSError as error:
        cause = f"{reader} cannot read it: {error.strerror or error}"
        raise DataError(Problem(cause, _SAME_FILES, source.name)) from None


def _other_content(source: Source, reader: str) -> DataError:
    cause = f"{reader} sees other content than this machine does"
    return DataError(Problem(cause, f"{_SAME_FILES} Nothing may write to them during the scan.", source.name))
