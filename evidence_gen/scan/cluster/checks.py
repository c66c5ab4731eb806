"""Whether a worker has the client's software and sees the client's files. Otherwise the dossier would misstate both."""

import hashlib
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from evidence_gen.common import VERSION
from evidence_gen.data.sources import Source
from evidence_gen.errors import DataError, EvidenceError, Problem
from evidence_gen.scan.cache import code_digest

SOFTWARE = {
    "evidence-gen": VERSION,
    "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    **{library: version(library) for library in ("numpy", "pint", "pyarrow")},
    "the evidence-gen build": code_digest()[:12],
}
SAME_SOFTWARE = "Install the same packages on every worker as here, and restart the workers."
_SAME_FILES = "Workers must see the same files as this machine, at the same paths."
_SAMPLE_BYTES = 2**14


def check_software(worker: str, theirs: Mapping[str, str], ours: Mapping[str, str]) -> None:
    for name, own in ours.items():
        if theirs.get(name) != own:
            cause = f"the worker {worker} has {name} {theirs.get(name)}, but this machine has {own}"
            raise EvidenceError(Problem(cause, SAME_SOFTWARE))


def path_of(source: Source) -> Path:
    if source.path is None:
        remedy = "Write the table to a file that the workers can read, or assess it without a scheduler."
        raise DataError(Problem("a table in memory cannot be scanned on a cluster", remedy))
    return source.path


@dataclass(frozen=True)
class Stamp:
    """What tells two views of a file apart without reading it all."""

    size: int
    sample: bytes  # a hash of the start, the middle and the end
    modified: int

    @classmethod
    def of(cls, source: Source, reader: str = "this machine", remedy: str = "Check its permissions.") -> "Stamp":
        try:
            with path_of(source).open("rb", buffering=0) as file:
                status, sample = os.fstat(file.fileno()), hashlib.sha256()
                for start in (0, status.st_size // 2, max(status.st_size - _SAMPLE_BYTES, 0)):
                    file.seek(start)
                    sample.update(file.read(_SAMPLE_BYTES))
        except OSError as error:
            cause = f"{reader} cannot read {source.path}: {error.strerror}"
            raise DataError(Problem(cause, remedy, source.name)) from None
        return cls(status.st_size, sample.digest(), status.st_mtime_ns)

    def check_on(self, worker: str, source: Source) -> bool:
        """Refuse a file that is plainly another. True if it also has the same time, as on a shared file system."""
        seen = Stamp.of(source, f"the worker {worker}", _SAME_FILES)
        if (seen.size, seen.sample) != (self.size, self.sample):
            raise _other_content(worker, source)
        return seen.modified == self.modified


def check_copy(worker: str, source: Source, sha256: str) -> None:
    """A worker's file with another time may be a stale copy, so the client hashes its own in full."""
    with path_of(source).open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise _other_content(worker, source)


def _other_content(worker: str, source: Source) -> DataError:
    cause = f"the worker {worker} sees other content at {source.path} than this machine does"
    return DataError(Problem(cause, f"{_SAME_FILES} Nothing may write to them during the scan.", source.name))
