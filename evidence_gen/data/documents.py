"""The files that a project cites but takes no data from: evidence, requirement tables and lists of checksums."""

import hashlib
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from evidence_gen import limits
from evidence_gen.common.wording import STUB_BYTES, holds_nothing, unicode_text
from evidence_gen.data.base import IMAGE_SUFFIXES, Fault
from evidence_gen.data.files import DiskFile, File, readable
from evidence_gen.data.places import NoMatch, find_files
from evidence_gen.data.records import Checksums, CitedFile, FileRecord, FileUse
from evidence_gen.data.sources import naming, source_at
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import Dataset, Project
from evidence_gen.project.paths import portable

_GNU = re.compile(r"\\?(?P<sha256>[0-9a-fA-F]{64}) [ *]?(?P<name>.+)")
_BSD = re.compile(r"\\?SHA2?-?256 ?\((?P<name>.+)\) ?= (?P<sha256>[0-9a-fA-F]{64})")


def cited_files(project: Project, skip_absent: bool = False) -> dict[str, CitedFile]:
    """The cited files, by their path in `results.json`. Raises `DataError` for one that is empty or cannot be read."""
    uses: dict[str, FileUse] = {each.evidence: "evidence" for each in project.requirements if each.evidence}
    uses |= {each.checksums: "checksums" for each in project.datasets.values() if each.checksums}
    uses |= {model: "model"} if (model := project.document.model.file) else {}
    cited: dict[str, CitedFile] = {}
    for path, use in uses.items():
        try:
            source = source_at(path, project.folder)
        except NoMatch:
            if skip_absent:
                continue
            raise
        with naming(source.name), readable(), source.file.open() as stream:
            if not source.size or (use != "model" and holds_nothing(stream.read(STUB_BYTES))):
                raise Fault(f"is empty or a placeholder, so it holds no {use}", "Name the right file.")
            found = CitedFile(use, source.file.sha256(), source.size)
        if cited.setdefault(portable(path, project.folder), found) != found:
            cause = "has the name of another cited file, so the dossier could not tell them apart"
            raise DataError(Problem(cause, "Give its path from the project's folder.", path))
    for path, (digest, size, unread) in project.requirement_files.items():
        cited[path] = CitedFile("requirements", digest, size, unread)
    return cited


class ChecksumList:
    """A supplier's list, as sha256sum writes it. The names in it are relative to its own folder."""

    def __init__(self, path: str, folder: Path) -> None:
        source = source_at(path, folder)
        if source.size > limits.CHECKSUM_BYTES:
            cause = f"is larger than the limit of {limits.CHECKSUM_BYTES // 2**20} MiB for a list of checksums"
            raise DataError(Problem(cause, "Give each data set a list of its own files.", source.name))
        with source.file.open() as file:
            content = file.read()
        self.file = CitedFile("checksums", hashlib.sha256(content).hexdigest(), len(content))
        self._project_folder, self._source = folder, source
        self._hashes: dict[str, set[str]] = {}  # by name, which a faulty list may give twice
        self._by_last_part: dict[str, set[str]] = {}
        for name, digest in _entries(content, source.name):
            self._by_last_part.setdefault(posixpath.basename(name), set()).add(name)
            self._hashes.setdefault(name, set()).add(digest)
        self._folder = posixpath.dirname(source.name)
        self._by_path = {posixpath.normpath(posixpath.join(self._folder, name)): name for name in self._hashes}

    def compare(
        self, dataset: Dataset, files: Sequence[FileRecord], read: Sequence[FileRecord], unchecked: Sequence[FileRecord]
    ) -> Checksums:
        """Holds a data set's `files` against the list. If the set has images, the other listed files are hashed too.

        `read` holds the whole project's files, since one list may serve several sets. `unchecked` holds those of them
        that belong to no set with a list, such as lookups. They count only if this list gives them another hash.
        """
        hashes = {file.path: file.sha256 for file in files}
        names = {path: self._name_of(path) for path in hashes}
        differing = [path for path, name in names.items() if name and self._hashes[name] != {hashes[path]}]
        unlisted = [path for path, name in names.items() if name is None]
        matching = len(names) - len(differing) - len(unlisted)
        accounted = {self._name_of(file.path) for file in read}
        unread = [name for name in self._hashes if name not in accounted]
        present = self._present(unread)
        absent = [name for name in unread if name not in present]
        if dataset.images:
            for name, other in present.items():
                with naming(name), readable():
                    if self._hashes[name] != {other.sha256()}:
                        differing.append(name)
        entries = ((file, self._exact_name(file.path)) for file in unchecked)
        differing += sorted({file.path for file, name in entries if name and self._hashes[name] != {file.sha256}})
        unlisted_images = sum(self._exact_name(path) is None for path in self._image_files(dataset, files))
        return Checksums(matching, tuple(differing), tuple(unlisted), tuple(absent), len(present), unlisted_images)

    def _image_files(self, dataset: Dataset, files: Sequence[FileRecord]) -> set[str]:
        """Every image in the set's image folders, since the scan keeps no list of the images that the rows name."""
        if dataset.images is None:
            return set()
        folders = {dataset.images.folder or posixpath.dirname(file.path) or "." for file in files}
        names = (name for folder in folders for name in self._files_under(folder))
        return {name for name in names if name.lower().endswith(IMAGE_SUFFIXES)}

    def _files_under(self, folder: str) -> dict[str, File]:
        with suppress(NoMatch):
            return {name: file for name, _, file in find_files(f"{folder.rstrip('/')}/**/*", self._project_folder)}
        return {}

    def _exact_name(self, path: str) -> str | None:
        return self._by_path.get(_plain(path))

    def _name_of(self, path: str) -> str | None:
        """The entry for a file: that of its path from the list's folder, or else the only one that ends as it does."""
        if exact := self._exact_name(path):
            return exact
        parts = PurePosixPath(_plain(path)).parts
        alike = self._by_last_part.get(parts[-1], ())
        found = [name for name in alike if _same_ending(PurePosixPath(name).parts, parts)]
        return found[0] if len(found) == 1 else None

    def _present(self, names: Collection[str]) -> dict[str, File]:
        if self._source.path:
            paths = {name: self._source.path.parent / name for name in names}
            return {name: DiskFile(path) for name, path in paths.items() if path.is_file()}
        files = self._files_under(self._folder) if names else {}
        return {name: file for name in names if (file := files.get(f"{self._folder}/{name}"))}


def _plain(path: str) -> str:
    """A list that was made on Windows has backslashes between folders."""
    return posixpath.normpath(path.replace("\\", "/"))


def _same_ending(first: Sequence[str], second: Sequence[str]) -> bool:
    return all(one == other for one, other in zip(reversed(first), reversed(second), strict=False))


def _entries(content: bytes, file: str) -> Iterator[tuple[str, str]]:
    """Each name with its hash."""
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", unicode_text(content))), 1):
        if not line or line.startswith("#"):
            continue
        if not (entry := _GNU.fullmatch(line) or _BSD.fullmatch(line)):
            remedy = "Each line holds a SHA-256 and a file's name, as `sha256sum FILES` writes them."
            raise DataError(Problem("this is not a checksum", remedy, file, number))
        name = entry["name"]
        if line.startswith("\\"):  # sha256sum then escapes backslashes and line ends in the name
            name = re.sub(r"\\([\\nr])", lambda match: {"n": "\n", "r": "\r"}.get(match[1], match[1]), name)
        yield _plain(name), entry["sha256"].lower()
