"""Each file's scan, kept in the user's cache folder under the file's content hash and all that affects the counts.

An entry is `<probe>/<sha256>.scan`, with `.digests` beside it. The probe covers the settings and the file's first
bytes. It only saves hashing a file that cannot be in the cache: the full hash decides. Whatever goes wrong here, the
file is simply scanned. A whole project has such an entry too, under the hashes of all its files.
"""

import hashlib
import io
import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import ConfigDict
from pydantic_core import to_json
from xxhash import xxh3_128, xxh3_128_digest

from evidence_gen import limits
from evidence_gen.common import VERSION, serialising
from evidence_gen.common.arrays import Counts
from evidence_gen.common.writing import replace_whole
from evidence_gen.copies.spill import Spill
from evidence_gen.data.sources import Source
from evidence_gen.project.effects import stated
from evidence_gen.scan.file_scan import SetScans, scan_file
from evidence_gen.scan.job import ScanContext, ScanJob
from evidence_gen.scan.measurements import Measurements

_ARRAY = {"array": None}  # stands in an entry's JSON for the next array
_CHECKSUM_BYTES = 16
_READING = ["numpy", "pint", "pyarrow", "scipy", "tzdata"]
_READING += ["h5py", "netCDF4", "pillow", "python-calamine", "simplejpeg"]
_FILE_NAME = re.compile(r"[0-9a-f]{64}\.(scan|digests)|\.evidence-gen-draft-.*")  # a killed run may leave a draft


@dataclass(frozen=True)
class _Entry:
    __pydantic_config__ = ConfigDict(arbitrary_types_allowed=True)  # for the arrays
    sets: SetScans
    index: tuple[Counts, ...]
    digests_checksum: str


@cache
def software() -> dict[str, str]:
    """The versions of all that can move a count. Our own code is known by its digest."""
    code = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.parent.rglob("*.py"))))
    versions = {"evidence-gen": VERSION, "Python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    for name in _READING:
        with suppress(PackageNotFoundError):  # it is an optional reader
            versions[name] = version(name)
    return versions | {"the build": hashlib.sha256(code).hexdigest()[:12]}


def _settings(job: ScanJob) -> str:
    source = job.source
    # Other data sets and files are left out, so that adding one keeps this entry valid.
    keys = stated((job.project, job.table), lambda effect: effect.moves_counts, without=("datasets", "files"))
    lookups = {prefix: lookup.record.sha256 for prefix, lookup in job.lookups.items()}
    counted = job.parameters, job.identities, job.rules, job.features, job.groups and job.groups.digest()
    of_model = list(job.performance.items()), getattr(job.table, "role", None) == "robustness"
    dealt = job.assignment and (job.assignment.sets, job.assignment.file.sha256)
    # The name's suffix chooses the format, and a partitioned folder's names hold values.
    read = source.columns, source.csv, source.name, source.folder_keys
    # As text, the keys keep their order, which the tally follows.
    return serialising.fingerprint(software(), repr(keys), lookups, dealt, *counted, of_model, *read)


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("EVIDENCE_GEN_CACHE") or user_cache_path("evidence-gen")) / "scans"


def scan_cached(folder: Path, job: ScanJob, context: ScanContext) -> tuple[SetScans, Spill]:
    if job.originals or job.source.in_memory:
        return scan_file(job, context)
    probe = None
    with suppress(OSError, ValueError), job.source.file.open() as file:
        probe = folder / serialising.fingerprint(_settings(job), job.source.size, file.read(2**16).hex())
        if probe.is_dir():
            file.seek(0)
            return _load(probe / hashlib.file_digest(file, "sha256").hexdigest(), job, context)
    sets, spill = scan_file(job, context)
    if probe:
        with suppress(OSError):
            _write(probe / sets[0].facts.record.sha256, _Entry(sets, tuple(spill.index), _checksum(spill)), spill.path)
    return sets, spill


class ProjectCache:
    """All that was measured of a project's tables. It spares the comparisons too, where nothing has changed."""

    def __init__(self, jobs: Sequence[ScanJob], *inputs: object) -> None:
        """`inputs` are whatever else bears on the measurements, beside the jobs' files and their lookups."""
        lookups = {prefix: each.record.sha256 for job in jobs for prefix, each in job.lookups.items()}
        files = [(job.source.name, job.source.full_name, job.source.size) for job in jobs]
        key = software(), version("scikit-learn"), repr(inputs), lookups, files
        self._jobs, self._probe = jobs, cache_folder() / serialising.fingerprint(*key)

    def _stem(self, hashes: Iterable[tuple[Source, str]]) -> Path:
        files = sorted({(source.name, source.full_name, sha256) for source, sha256 in hashes})
        return self._probe / hashlib.sha256(serialising.compact(files)).hexdigest()

    def load(self, visit: Callable[..., Iterable[tuple[Source, str]]]) -> Measurements | None:
        """`visit` is that of a `ScanEngine`."""
        with suppress(OSError, ValueError):
            if self._probe.is_dir():
                hashes = visit(lambda job, _: (job.source, job.source.file.sha256()), self._jobs)
                return cast(Measurements, _read(self._stem(hashes), Measurements))
        return None

    def store(self, hashes: Iterable[tuple[Source, str]], measurements: Measurements) -> None:
        with suppress(OSError):
            _write(self._stem(hashes), measurements)


def _write(stem: Path, entry: object, digests: Path | None = None) -> None:
    """An entry is a checksum, then in Zstandard a line of JSON, and after it each array in NumPy's `.npy` format."""
    if any(path.is_symlink() for path in (stem.parent, stem.with_suffix(".scan"), stem.with_suffix(".digests"))):
        return
    arrays = io.BytesIO()

    def set_aside(array: NDArray[Any]) -> object:
        np.save(arrays, array, allow_pickle=False)
        return _ARRAY

    packed = pa.compress(to_json(entry, fallback=set_aside) + b"\n" + arrays.getbuffer(), "zstd", asbytes=True)
    stem.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    stem.parent.mkdir(exist_ok=True)
    if digests:
        replace_whole(stem.with_suffix(".digests"), partial(_link_or_copy, digests))
    replace_whole(stem.with_suffix(".scan"), lambda draft: draft.write_bytes(xxh3_128_digest(packed) + packed))


def _read(stem: Path, kind: Any) -> Any:
    """Raises `ValueError` for a damaged entry. Nothing is unpickled, so an entry cannot run code."""
    with stem.with_suffix(".scan").open("rb") as file:
        checksum, packed = file.read(_CHECKSUM_BYTES), file.read()
    if checksum != xxh3_128_digest(packed):
        raise ValueError("damaged cache entry")
    content = io.BytesIO(pa.input_stream(pa.py_buffer(packed), "zstd").read())

    def restore(value: object) -> object:
        return np.load(content, allow_pickle=False) if value == _ARRAY else value

    stem.parent.touch()
    return serialising.adapter(kind).validate_python(json.loads(content.readline(), object_hook=restore))


def _load(stem: Path, job: ScanJob, context: ScanContext) -> tuple[SetScans, Spill]:
    """Raises `ValueError` for a damaged or outdated entry."""
    entry: _Entry = _read(stem, _Entry)
    spill = Spill(context.scratch(), entry.index)
    _link_or_copy(stem.with_suffix(".digests"), spill.path)  # another run may evict the entry while we need it
    if entry.sets[0].facts.record.sha256 != stem.name or entry.digests_checksum != _checksum(spill):
        raise ValueError("damaged cache entry")
    if any(each.images and not each.images.unchanged(job.image_folder, context.run_images) for each in entry.sets):
        raise ValueError("an image has changed")
    context.advance(job.source.size)
    return entry.sets, spill


def trim(folder: Path) -> None:
    """Evict the entries that were used longest ago, down to the size limit. Nothing else is counted or touched."""
    entries, total = [], 0
    with suppress(OSError):
        for probe in folder.glob("[0-9a-f]" * 16):
            with suppress(OSError):  # another run may be evicting it
                files = [file for file in probe.iterdir() if _FILE_NAME.fullmatch(file.name) and not file.is_symlink()]
                if files and not probe.is_symlink():
                    entries.append((probe.stat().st_mtime, sum(file.stat().st_size for file in files), files))
    for age, (_, size, files) in enumerate(sorted(entries, reverse=True)):
        total += size
        if total > limits.CACHE_BYTES or age >= limits.CACHE_ENTRIES:
            with suppress(OSError):
                for file in files:
                    file.unlink(missing_ok=True)
                files[0].parent.rmdir()  # fails if it holds anything else


def _checksum(spill: Spill) -> str:
    with spill.path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
