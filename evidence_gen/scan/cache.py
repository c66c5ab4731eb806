"""Each file's scan, kept in the user's cache folder under the file's content hash and all that affects the counts.

An entry is `<probe>/<sha256>.scan`, with `.digests` beside it. The probe covers the settings and the file's first
bytes. It only saves hashing a file that cannot be in the cache: the full hash decides. Whatever goes wrong here, the
file is simply scanned.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128, xxh3_128_digest

from evidence_gen import limits
from evidence_gen.common import serialising
from evidence_gen.common.arrays import Counts
from evidence_gen.common.writing import replace_whole
from evidence_gen.copies.spill import Spill
from evidence_gen.project.effects import stated
from evidence_gen.scan.file_scan import FileScan, Job, ScanContext, scan_file


@dataclass(frozen=True)
class _Entry:
    scan: FileScan
    index: tuple[Counts, ...]
    digests_checksum: str


@cache
def code_digest() -> str:
    """A digest of the code that counts, so that no other version's entry is ever used."""
    package = Path(__file__).parent.parent
    files = sorted(
        file
        for step in ("expressions", "project", "odd", "data", "values", "copies", "images", "scan")
        for file in (package / step).rglob("*.py")
    )
    return hashlib.sha256(
        b"".join(map(Path.read_bytes, files)) + f"{np.__version__} {pa.__version__}".encode()
    ).hexdigest()


def _settings(job: Job) -> str:
    source = job.source
    # Of all data sets and files, only the job's own bear on it.
    keys = stated((job.project, job.table), lambda effect: effect.moves_counts, without=("datasets", "files"))
    provided = {prefix: provider.digest for prefix, provider in job.providers.items()}
    # The name's suffix chooses the format, and a partitioned folder's names hold values.
    return serialising.fingerprint(
        code_digest(),
        keys,
        provided,
        version("pillow") if job.table.images else "",
        job.parameters,
        job.identities,
        job.rules,
        job.features,
        source.columns,
        source.csv,
        source.name,
        source.folder_keys,
    )


_CHECKSUM_BYTES, _SIZE_BYTES = 16, 8
_PROBE_NAME = re.compile(r"[0-9a-f]{16}")
_FILE_NAME = re.compile(r"[0-9a-f]{64}\.(scan|digests)|\.evidence-gen-draft-.*")  # a killed run may leave a draft


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def of_user(cls) -> "Cache":
        from platformdirs import user_cache_path

        return cls(Path(os.environ.get("EVIDENCE_GEN_CACHE") or user_cache_path("evidence-gen")) / "scans")

    def scan(self, job: Job, context: ScanContext) -> tuple[FileScan, Spill]:
        probe = None
        with suppress(OSError, ValueError), job.source.open_bytes() as file:
            probe = self.folder / serialising.fingerprint(_settings(job), job.source.size, file.read(2**16).hex())
            if probe.is_dir():
                file.seek(0)
                return self._load(probe / hashlib.file_digest(file, "sha256").hexdigest(), job, context)
        scan, spill = scan_file(job, context)
        if probe:
            with suppress(OSError):
                self._store(probe / scan.facts.record.sha256, job, scan, spill)
        return scan, spill

    def _load(self, stem: Path, job: Job, context: ScanContext) -> tuple[FileScan, Spill]:
        entry = serialising.parse(_Entry, _unpacked(stem.with_suffix(".scan").read_bytes()))
        spill = Spill(context.scratch() if job.identities else Path(), entry.index)
        if job.identities:  # a copy of our own, since another run may evict the entry
            _link_or_copy(stem.with_suffix(".digests"), spill.path)
        if entry.scan.facts.record.sha256 != stem.name or entry.digests_checksum != _checksum(spill):
            raise ValueError("damaged cache entry")
        if entry.scan.images and not entry.scan.images.unchanged(job.image_folder, context.run_images):
            raise ValueError("an image has changed")
        stem.parent.touch()
        context.advance(job.source.size)
        return entry.scan, spill

    def _store(self, stem: Path, job: Job, scan: FileScan, spill: Spill) -> None:
        if any(path.is_symlink() for path in (stem.parent, stem.with_suffix(".scan"), stem.with_suffix(".digests"))):
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        stem.parent.mkdir(exist_ok=True)
        if job.identities:
            replace_whole(stem.with_suffix(".digests"), lambda draft: _link_or_copy(spill.path, draft))
        content = _packed(serialising.compact(_Entry(scan, tuple(spill.index), _checksum(spill))))
        replace_whole(stem.with_suffix(".scan"), lambda draft: draft.write_bytes(content))

    def trim(self) -> None:
        """Evict the entries that were used longest ago, down to the size limit. Nothing else is counted or touched."""
        total = 0
        for age, (_, size, files) in enumerate(sorted(self._entries(), reverse=True)):
            total += size
            if total > limits.CACHE_BYTES or age >= limits.CACHE_ENTRIES:
                with suppress(OSError):
                    for file in files:
                        file.unlink(missing_ok=True)
                    files[0].parent.rmdir()  # fails if it holds anything else

    def _entries(self) -> Iterator[tuple[float, int, list[Path]]]:
        """For each probe's folder: when it was last used, and the size and paths of our files in it."""
        with suppress(OSError):
            for folder in self.folder.iterdir():
                with suppress(OSError):  # another run may be evicting it
                    if files := _own_files(folder):
                        yield folder.stat().st_mtime, sum(file.stat().st_size for file in files), files


def _own_files(folder: Path) -> list[Path]:
    if not _PROBE_NAME.fullmatch(folder.name) or folder.is_symlink():
        return []
    named = (file for file in folder.iterdir() if _FILE_NAME.fullmatch(file.name))
    return [file for file in named if file.is_file() and not file.is_symlink()]


def scan_or_recall(job: Job, context: ScanContext, store: Cache | None) -> tuple[FileScan, Spill]:
    if store and job.cached and not job.source.in_memory:
        return store.scan(job, context)
    return scan_file(job, context)


def _packed(content: bytes) -> bytes:
    """A checksum of the rest, the size, and the content in Zstandard. zlib takes as long as a small file's scan."""
    rest: bytes = len(content).to_bytes(_SIZE_BYTES) + pa.compress(content, "zstd", asbytes=True)
    return xxh3_128_digest(rest) + rest


def _unpacked(packed: bytes) -> bytes:
    checksum, rest = packed[:_CHECKSUM_BYTES], packed[_CHECKSUM_BYTES:]
    if checksum != xxh3_128_digest(rest):
        raise ValueError("damaged cache entry")
    return bytes(pa.decompress(rest[_SIZE_BYTES:], int.from_bytes(rest[:_SIZE_BYTES]), "zstd"))


def _checksum(spill: Spill) -> str:
    if not spill.index:
        return ""
    with spill.path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
