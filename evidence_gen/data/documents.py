"""The files that a project cites but takes no data from: evidence, requirement tables and lists of checksums."""

import hashlib
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import PurePosixPath

from evidence_gen import limits
from evidence_gen.common.wording import STUB_BYTES, holds_nothing, unicode_text
from evidence_gen.data.files import DiskFile, File
from evidence_gen.data.places import NoMatch, find_files
from evidence_gen.data.records import Checksums, CitedFile, FileRecord, FileUse
from evidence_gen.data.sources import Source, sources_at
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Dataset, Project
from evidence_gen.project.paths import portable
from evidence_gen.scan.measurements import Measurements

_GNU = re.compile(r"\\?(?P<sha256>[0-9a-fA-F]{64}) [ *]?(?P<name>.+)")
_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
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
    assert isinstance(source.content, File)
    digest = _sha256(source.content, source.name)
    with source.content.open() as stream:
        if holds_nothing(stream.read(STUB_BYTES)):
            cause = f"is empty or a placeholder, so it holds no {use}"
            raise DataError(Problem(cause, "Name the right file.", source.name))
    return CitedFile(use, digest, source.size)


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
    vouched = [measurements.datasets[name] for name, dataset in project.datasets.items() if dataset.checksums]
    judged = {file.path for table in vouched for file in table.files}
    others = [file for file in read if file.path not in judged]
    datasets, cited = dict(measurements.datasets), dict(cited)
    for name, dataset in project.datasets.items():
        if dataset.checksums:
            listing = _Listing(project, dataset.checksums)
            cited[portable(dataset.checksums, project.folder)] = listing.file
            found = listing.compare(datasets[name].files, read, bool(dataset.images))
            differing = (*found.differing, *listing.refuted(others))
            images = listing.lacking(_image_files(project, dataset, datasets[name].files))
            found = replace(found, differing=differing, unlisted_images=len(images))
            datasets[name] = replace(datasets[name], checksums=found)
    return replace(measurements, datasets=datasets, cited=cited)


def _image_files(project: Project, dataset: Dataset, files: Sequence[FileRecord]) -> set[str]:
    """All that the set's rows can name, since the scan keeps no list of those that they do."""
    if dataset.images is None:
        return set()
    folders = {dataset.images.folder or posixpath.dirname(file.path) or "." for file in files}
    found: set[str] = set()
    for folder in folders:
        with suppress(NoMatch):
            found |= {each.name for each in find_files(f"{folder.rstrip('/')}/**/*", project.folder)}
    return {name for name in found if name.lower().endswith(_IMAGE_SUFFIXES)}


def _one_file(project: Project, path: str) -> Source:
    source, *more = sources_at(path, project.folder)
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
        folder = posixpath.dirname(source.name)
        self._by_path = {posixpath.normpath(posixpath.join(folder, name)): name for name in self._hashes}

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

    def refuted(self, files: Sequence[FileRecord]) -> list[str]:
        """Of files that no set's check covers, such as lookups, those that are listed with other content."""
        entries = ((file, self._exact_name(file.path)) for file in files)
        return sorted({file.path for file, name in entries if name and self._hashes[name] != {file.sha256}})

    def lacking(self, paths: Collection[str]) -> list[str]:
        return [path for path in paths if self._exact_name(path) is None]

    def _exact_name(self, path: str) -> str | None:
        return self._by_path.get(posixpath.normpath(path))

    def _name_of(self, path: str) -> str | None:
        """The entry for a file: that of its path from the list's folder, or else the only one that ends as it does."""
        if exact := self._exact_name(path):
            return exact
        parts = PurePosixPath(posixpath.normpath(path)).parts
        alike = self._by_last_part.get(parts[-1], [])
        found = [name for name in alike if _same_ending(PurePosixPath(name).parts, parts)]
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
    """Each name with its hash. A list that was made on Windows has backslashes between folders."""
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", unicode_text(content))), 1):
        if not line or line.startswith("#"):
            continue
        if not (entry := _GNU.fullmatch(line) or _BSD.fullmatch(line)):
            remedy = "Each line holds a SHA-256 and a file's name, as `sha256sum FILES` writes them."
            raise DataError(Problem("this is not a checksum", remedy, file, number))
        yield posixpath.normpath(entry["name"].replace("\\", "/")), entry["sha256"].lower()
