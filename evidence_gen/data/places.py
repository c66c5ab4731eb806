"""From a path or pattern to its files. The standard `glob` will not do: it hides every error, and knows only disks."""

import fnmatch
import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from evidence_gen.data.files import DiskFile, File
from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.project.paths import portable, scheme_of

_NOT_DATA = (".crc", ".md", ".yaml", ".yml", "$folder$", "thumbs.db", "desktop.ini", "readme", "readme.txt")
_TABLE_LOGS = {"_delta_log": "a Delta table", ".hoodie": "a Hudi table", "_spark_metadata": "a Spark stream's output"}
_UNCOMMITTED = "_temporary"
_ATTEMPT = re.compile(rf"(^|/){_UNCOMMITTED}/\d+/(_temporary|task_|attempt_)")
_LONGEST_NAME = 255  # characters in the name of a file or folder


class Forbidden(DataError):
    """A file or folder may not be read, or is a link that leads nowhere."""


class Tree(ABC):
    """The folders of a disk or a bucket. Its methods raise `DataError` for a folder that cannot be searched."""

    @abstractmethod
    def names(self, folder: PurePath) -> list[str]:
        """The names in a folder, sorted."""

    @abstractmethod
    def exists(self, path: PurePath) -> bool: ...

    @abstractmethod
    def is_folder(self, path: PurePath) -> bool: ...

    def real(self, path: PurePath) -> PurePath:
        """The path from the top of the tree, with links followed."""
        return path

    def shown(self, path: PurePath) -> str:
        return path.as_posix()

    def files(self, pattern: str) -> list[PurePath]:
        """The files that a pattern matches, and the data files in the folders that it matches."""
        path = PurePath(pattern)
        found: list[PurePath] = []
        literal = self._is_literal(path)
        matches = [path] if literal else self._matches(PurePath(path.anchor), path.relative_to(path.anchor).parts)
        for match in matches:
            if self.is_folder(match):
                self._refuse_table(match, self.real(match))
                found += filter(self._is_data, self._walk(match, _is_hidden))
            elif literal or not pattern.endswith("/"):
                found.append(match)
        self._refuse_dead_rows(found, path)
        return found

    def _is_literal(self, path: PurePath) -> bool:
        """Whether the pattern is a path as it stands. A real name may look like a pattern, as `run[1].csv` does."""
        with suppress(Forbidden):  # the search then reports the folder that may not be read
            return self.exists(path)
        return False

    def _matches(self, path: PurePath, parts: Sequence[str]) -> Iterator[PurePath]:
        if not parts:
            yield path
        elif self.is_folder(path):
            for inner in self._step(path, parts[0]):
                yield from self._matches(inner, parts[1:])

    def _step(self, folder: PurePath, part: str) -> list[PurePath]:
        """What one part of a pattern matches in a folder."""
        if part == "**":
            return list(self._walk(folder, lambda name: name.startswith(".")))
        if not has_wildcard(part):
            return [folder / part] if self.exists(folder / part) else []
        return [folder / name for name in self.names(folder) if _name_matches(name, part)]

    def _walk(
        self, path: PurePath, is_skipped: Callable[[str], bool], above: tuple[PurePath, ...] = ()
    ) -> Iterator[PurePath]:
        """A path and all that is under it. `above` holds the real paths of the folders that led here."""
        yield path
        if self.is_folder(path):
            if (real := self.real(path)) in above:
                cause = "the link leads back to a folder that holds it"
                raise DataError(Problem(cause, "Remove it.", self.shown(path)))
            for name in self.names(path):
                if not is_skipped(name):
                    yield from self._walk(path / name, is_skipped, (*above, real))

    def _is_data(self, path: PurePath) -> bool:
        """Within a folder, only what is known not to be data is left out."""
        return not self.is_folder(path) and not path.name.lower().endswith(_NOT_DATA)

    def _refuse_dead_rows(self, files: Sequence[PurePath], pattern: PurePath) -> None:
        """Refuses files whose rows may have been deleted, replaced or never committed."""
        checked: set[PurePath] = set()
        for folder, file in {file.parent: file for file in files}.items():
            unasked = _UNCOMMITTED in folder.parts and _UNCOMMITTED not in pattern.parts
            if unasked or _ATTEMPT.search(folder.as_posix()):
                cause = f"this is uncommitted output of a Spark or Hadoop job, in {_UNCOMMITTED}"
                remedy = f"If the job has finished, remove {_UNCOMMITTED} or narrow the pattern. If not, run it again."
                raise DataError(Problem(cause, remedy, self.shown(file)))
            real = self.real(folder)
            for above in (real, *real.parents):
                if above not in checked:
                    checked.add(above)
                    self._refuse_table(file, above)

    def _refuse_table(self, path: PurePath, folder: PurePath) -> None:
        if kind := self._table_kind(folder):
            cause = f"this belongs to {kind}, whose folder also holds rows that were deleted, replaced or not committed"
            remedy = "Export the table's current version as Parquet, to a folder outside it."
            raise DataError(Problem(cause, remedy, self.shown(path)))

    def _table_kind(self, folder: PurePath) -> str | None:
        with suppress(Forbidden):  # users may often read the data, but not the folders above it
            for log, kind in _TABLE_LOGS.items():
                if self.is_folder(folder / log):
                    return kind
            log_folder = folder / "metadata"
            if self.is_folder(log_folder) and any(".metadata.json" in name for name in self.names(log_folder)):
                return "an Iceberg table"
        return None


def _name_matches(name: str, part: str) -> bool:
    """Whether one part of a pattern matches a name. As in a shell, a wildcard does not match a leading dot."""
    return fnmatch.fnmatch(name, part) and (part.startswith(".") or not name.startswith("."))


def has_wildcard(text: str) -> bool:
    return bool(set(text) & set("*?["))


def _is_hidden(name: str) -> bool:
    """Whether a name in a data folder is a tool's own, such as `.git`, Excel's `~$a.xlsx` or Spark's `_SUCCESS`."""
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


class NoMatch(DataError):
    """A path or pattern stands for no file."""


class Found(NamedTuple):
    name: str  # as the dossier prints it
    path: str  # with all the folders that the pattern gives
    file: File


def find_files(pattern: str, folder: Path) -> list[Found]:
    """The files that a path or pattern stands for, sorted by name. What cannot be searched is an error."""
    if scheme := scheme_of(pattern):
        if scheme != "s3":
            remedy = "Give an s3:// address, with AWS_ENDPOINT_URL for a server other than Amazon's, or copy the files."
            raise DataError(Problem(f"files cannot be read from {scheme}:// addresses", remedy))
        found = _in_bucket(pattern)
    else:
        found = _on_disk(pattern, folder)
    return sorted({each.name: each for each in found}.values())


def file_in(location: str, path: PurePath, folder: Path) -> File:
    """The file at a plain path below `location`, which is a folder or an address. May raise `FileNotFoundError`."""
    if not scheme_of(location):
        return DiskFile(folder / _expanded(location) / path)
    from evidence_gen.data.object_storage import Bucket

    bucket, prefix = Bucket.of(location)
    if not bucket.exists(prefix / path) or bucket.is_folder(prefix / path):
        raise FileNotFoundError
    return bucket.file(prefix / path)


def _on_disk(pattern: str, folder: Path) -> list[Found]:
    expanded = _expanded(pattern)
    if not (paths := _Disk(folder).files(expanded)):
        beside = (path.name for path in (folder / expanded).parent.glob("*"))
        raise _no_match(pattern, beside, "Paths start at the project file, or for `init` at the current folder.")
    return [Found(portable(str(path), folder, expanded), path.as_posix(), DiskFile(folder / path)) for path in paths]


def _in_bucket(address: str) -> list[Found]:
    from evidence_gen.data.object_storage import Bucket

    bucket, pattern = Bucket.of(address)
    if not (paths := bucket.files(pattern)):
        bucket.check_present()
        raise _no_match(address, bucket.names(PurePath(pattern).parent), "Check the path within the bucket.")
    return [Found(bucket.shown(path), path.as_posix(), bucket.file(path)) for path in paths]


def _no_match(pattern: str, beside: Iterable[str], advice: str) -> NoMatch:
    close = nearest(Path(_expanded(pattern)).name, beside)
    return NoMatch(Problem("matches no file", f"Did you mean '{close}'?" if close else advice, pattern))


def would_find(pattern: str, folder: Path, files: Sequence[Path]) -> list[Path]:
    """Which of `files`, given as resolved paths, `find_files` would return once they exist."""
    if scheme_of(pattern):
        return []
    parts = Path(os.path.realpath(folder / _expanded(pattern))).parts
    return [file for file in files if _covers(parts, file.parts)]


def _expanded(pattern: str) -> str:
    return os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111 (a pattern is not a path)


def _covers(pattern: Sequence[str], path: Sequence[str]) -> bool:
    """Whether a pattern matches the path or a folder above it. Both are given as their parts."""
    if not pattern:
        return not any(map(_is_hidden, path))
    if not path:
        return False
    if pattern[0] == "**":
        return _covers(pattern[1:], path) or (_name_matches(path[0], "*") and _covers(pattern, path[1:]))
    return (pattern[0] == path[0] or _name_matches(path[0], pattern[0])) and _covers(pattern[1:], path[1:])


@dataclass(frozen=True)
class _Disk(Tree):
    """This machine's folders. Relative paths start at `root`."""

    root: Path

    def names(self, folder: PurePath) -> list[str]:
        try:
            return sorted(path.name for path in (self.root / folder).iterdir())
        except OSError as error:
            raise _unreadable(folder, error) from None

    def exists(self, path: PurePath) -> bool:
        try:
            (self.root / path).lstat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return False
        except OSError as error:
            if len(path.name) > _LONGEST_NAME:
                return False
            raise _unreadable(path, error) from None
        return True

    def is_folder(self, path: PurePath) -> bool:
        try:
            return stat.S_ISDIR((self.root / path).stat().st_mode)
        except OSError as error:
            if not self.exists(path):
                return False
            cause = f"the link cannot be followed: {error.strerror}"
            raise Forbidden(Problem(cause, "Restore what it points to, or remove it.", path.as_posix())) from None

    def real(self, path: PurePath) -> PurePath:
        return (self.root / path).resolve()


def _unreadable(path: PurePath, error: OSError) -> DataError:
    return Forbidden(Problem(f"cannot be read: {error.strerror}", "Check its path and permissions.", path.as_posix()))
