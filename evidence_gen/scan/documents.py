"""The files that a project cites but takes no data from: evidence, requirement tables and lists of checksums."""

import hashlib
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import PurePosixPath

from evidence_gen import limits
from evidence_gen.data.files import DiskFile, File
from evidence_gen.data.places import NoMatch, find_files
from evidence_gen.data.sources import Source, sources
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Project, Table
from evidence_gen.project.paths import portable
from evidence_gen.scan.measurements import Checksums, CitedFile, FileRecord, FileUse, Measurements

_GNU = re.compile(r"\\?(?P<sha256>[0-9a-fA-F]{64}) [ *]?(?P<name>.+)")
_BSD = re.compile(r"\\?SHA2?-?256 ?\((?P<name>.+)\) ?= (?P<sha256>[0-9a-fA-F]{64})")


def cited_files(project: Project, skip_absent: bool = False) -> dict[str, CitedFile]:
    """By their path in `results.json`. Raises `DataError` for one that is empty or cannot be read."""
    uses: dict[str, FileUse] = {each.evidence: "evidence" for each in project.requirements if each.evidence}
    uses |= {each.checksums: "checksums" for each in project.datasets.values() if each.checksums}
    cited: dict[str, CitedFile] = {}
    for path, use in uses.items():
        with suppress(NoMatch) if skip_absent else nullcontext():
            found = _hashed(_one_file(project, path), use)
            if cited.setdefault(portable(path, project.folder), found) != found:
                cause = "has the name of another cited file, so the dossier could not tell them apart"
                raise DataError(Problem(cause, "Give its path from the project's folder.", path))
    for path, (digest, size) in project.requirement_files.items():
        cited[path] = CitedFile("requirements", digest, size)
    return cited


def _hashed(source: Source, use: FileUse) -> CitedFile:
    if not source.size:
        raise DataError(Problem(f"is empty, so it holds no {use}", "Name the right file.", source.name))
    assert isinstance(source.content, File)
    return CitedFile(use, _sha256(source.content, source.name), source.size)


def _sha256(file: File, name: str) -> str:
    try:
        with file.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise DataError(Problem(f"cannot be read: {error.strerror}", "Check its permissions.", name)) from None


def with_documents(project: Project, measurements: Measurements, cited: dict[str, CitedFile]) -> Measurements:
    """Adds the cited files, and holds each set's files against its supplier's checksums."""
    tables = (*measurements.datasets.values(), *measurements.references.values())
    read = [*(file for table in tables for file in table.files), *measurements.lookups.values()]
    datasets, cited = dict(measurements.datasets), dict(cited)
    for name, dataset in project.datasets.items():
        if dataset.checksums:
            listing = _Listing(project, dataset.checksums)
            cited[portable(dataset.checksums, project.folder)] = listing.file
            datasets[name] = replace(
                datasets[name], checksums=listing.compare(datasets[name].files, read, bool(dataset.images))
            )
    return replace(measurements, datasets=datasets, cited=cited)


def _one_file(project: Project, path: str) -> Source:
    source, *more = sources(Table.model_validate({"files": path}), project.folder)
    if more:
        raise DataError(Problem("matches several files", "Name one file.", path))
    return source


class _Listing:
    """A list as sha256sum writes it. Its names are taken from its own folder."""

    def __init__(self, project: Project, path: str) -> None:
        source = _one_file(project, path)
        if source.size > limits.CHECKSUM_BYTES:
            cause = f"is larger than the limit of {limits.CHECKSUM_BYTES // 2**20} MiB for a list of checksums"
            raise DataError(Problem(cause, "Give each data set a list of its own files.", source.name))
        with source.open_bytes() as file:
            content = file.read()
        self.file = CitedFile("checksums", hashlib.sha256(content).hexdigest(), len(content))
        self._project, self._source = project, source
        self._hashes: dict[str, set[str]] = {}  # by name, which a faulty list may give twice
        self._by_last_part: dict[str, list[str]] = {}
        for name, digest in _entries(content, source.name):
            if name not in self._hashes:
                self._by_last_part.setdefault(posixpath.basename(name), []).append(name)
            self._hashes.setdefault(name, set()).add(digest)

    def compare(self, files: Sequence[FileRecord], read: Sequence[FileRecord], hash_all: bool) -> Checksums:
        """`read` holds the whole project's files, since one list may serve several sets.

        `hash_all` extends the comparison to the list's other files, such as images.
        """
        hashes = {file.path: file.sha256 for file in files}
        names = {path: self._name_of(path) for path in hashes}
        differing = [path for path, name in names.items() if name and self._hashes[name] != {hashes[path]}]
        unlisted = [path for path, name in names.items() if name is None]
        accounted = {self._name_of(file.path) for file in read}
        unread = [name for name in self._hashes if name not in accounted]
        present = self._present(unread)
        absent = [name for name in unread if name not in present]
        matching = len(names) - len(differing) - len(unlisted)
        for name, file in present.items() if hash_all else ():
            if self._hashes[name] != {_sha256(file, name)}:
                differing.append(name)
        return Checksums(matching, tuple(differing), tuple(unlisted), tuple(absent), len(present))

    def _name_of(self, path: str) -> str | None:
        """The entry for a file: that of its path from the list's folder, or else the only one that ends as it does."""
        parts = PurePosixPath(posixpath.normpath(path)).parts
        alike = self._by_last_part.get(parts[-1], [])
        folder = posixpath.dirname(self._source.name)
        exact = [
            name for name in alike if PurePosixPath(posixpath.normpath(posixpath.join(folder, name))).parts == parts
        ]
        found = exact or [name for name in alike if _same_ending(PurePosixPath(name).parts, parts)]
        return found[0] if len(found) == 1 else None

    def _present(self, names: Collection[str]) -> dict[str, File]:
        if self._source.path:
            paths = {name: self._source.path.parent / name for name in names}
            return {name: DiskFile(path) for name, path in paths.items() if path.is_file()}
        folder = posixpath.dirname(self._source.name)
        try:
            found = find_files(f"{folder}/**/*", self._project.folder) if names else []
        except NoMatch:
            found = []
        files = {each.name.removeprefix(f"{folder}/"): each.file for each in found}
        return {name: files[name] for name in names if name in files}


def _same_ending(first: Sequence[str], second: Sequence[str]) -> bool:
    return all(one == other for one, other in zip(reversed(first), reversed(second), strict=False))


def _entries(content: bytes, file: str) -> Iterator[tuple[str, str]]:
    """Each name with its hash. PowerShell writes UTF-16, and backslashes between folders."""
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if not (entry := _GNU.fullmatch(line.rstrip("\r")) or _BSD.fullmatch(line.strip())):
            remedy = "Each line holds a SHA-256 and a file's name, as `sha256sum FILES` writes them."
            raise DataError(Problem("this is not a checksum", remedy, file, number))
        yield posixpath.normpath(entry["name"].replace("\\", "/")), entry["sha256"].lower()
