"""From a path or pattern to its files. The standard `glob` will not do: it hides every error, and knows only disks."""

import fnmatch
import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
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

    @abstractmethod
    def file(self, path: PurePath) -> File: ...

    def real(self, path: PurePath) -> PurePath:
        """The path from the top of the tree, with links followed."""
        return path

    def shown(self, path: PurePath) -> str:
        return path.as_posix()

    def files(self, pattern: str) -> list[PurePath]:
        """The files that a pattern matches, and the data files in the folders that it matches."""
        path = PurePath(pattern)
        matches = None
        with suppress(Forbidden):  # the search below reports the folder that may not be read
            if self.exists(path):  # a real name may look like a pattern, as `run[1].csv` does
                matches = [path]
        found: list[PurePath] = []
        for match in matches or self._matches(PurePath(path.anchor), path.relative_to(path.anchor).parts):
            if self.is_folder(match):
                within = (each for each in self._walk(match, _is_hidden) if not self.is_folder(each))
                found += (each for each in within if not each.name.lower().endswith(_NOT_DATA))
            elif match == path or not pattern.endswith("/"):
                found.append(match)
        self._refuse_dead_rows(found, path)
        return found

    def _matches(self, path: PurePath, parts: Sequence[str]) -> Iterator[PurePath]:
        """What the remaining `parts` of a pattern match, from `path` on."""
        if not parts:
            yield path
        elif self.is_folder(path):
            if parts[0] == "**":
                steps = self._walk(path, lambda name: name.startswith("."))
            elif has_wildcard(parts[0]):
                steps = (path / name for name in self.names(path) if _name_matches(name, parts[0]))
            else:
                steps = filter(self.exists, [path / parts[0]])
            for step in steps:
                yield from self._matches(step, parts[1:])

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

    def _refuse_dead_rows(self, files: Sequence[PurePath], pattern: PurePath) -> None:
        """Refuses files whose rows may have been deleted, replaced or never committed."""
        holders: dict[PurePath, PurePath] = {}  # each folder above a file, with one such file
        for folder, file in {file.parent: file for file in files}.items():
            unasked = _UNCOMMITTED in folder.parts and _UNCOMMITTED not in pattern.parts
            if unasked or _ATTEMPT.search(folder.as_posix()):
                cause = f"this is uncommitted output of a Spark or Hadoop job, in {_UNCOMMITTED}"
                remedy = f"If the job has finished, remove {_UNCOMMITTED} or narrow the pattern. If not, run it again."
                raise DataError(Problem(cause, remedy, self.shown(file)))
            real = self.real(folder)
            holders |= dict.fromkeys((real, *real.parents), file)
        for folder, file in holders.items():
            if kind := self._table_kind(folder):
                cause = f"this belongs to {kind}, whose folder also holds deleted, replaced or uncommitted rows"
                remedy = "Export the table's current version as Parquet, to a folder outside it."
                raise DataError(Problem(cause, remedy, self.shown(file)))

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
    tree, within = _tree_of(pattern, folder)
    paths = tree.files(within)
    if not paths:
        remedy = "Check the path. On a disk it starts at the project file, or for `init` at the current folder."
        with suppress(Forbidden, ValueError):  # the folder may be absent, or its name impossible
            if close := nearest(PurePath(within).name, tree.names(PurePath(within).parent)):
                remedy = f"Did you mean '{close}'?"
        raise NoMatch(Problem("matches no file", remedy, pattern))
    named = {tree.shown(path) if scheme_of(pattern) else portable(str(path), folder, within): path for path in paths}
    return [Found(name, path.as_posix(), tree.file(path)) for name, path in sorted(named.items())]


def file_in(location: str, path: PurePath, folder: Path) -> File:
    """The file at a plain path below `location`, which is a folder or an address. May raise `FileNotFoundError`."""
    tree, within = _tree_of(location, folder)
    return tree.file(within / path)


def _tree_of(pattern: str, folder: Path) -> tuple[Tree, str]:
    """The disk or bucket that a pattern points to, and the pattern within it."""
    if not (scheme := scheme_of(pattern)):
        return _Disk(folder), _expanded(pattern)
    if scheme != "s3":
        remedy = "Give an s3:// address, with AWS_ENDPOINT_URL for a server other than Amazon's, or copy the files."
        raise DataError(Problem(f"files cannot be read from {scheme}:// addresses", remedy))
    from evidence_gen.data.object_storage import Bucket

    return Bucket.of(pattern)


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

    def file(self, path: PurePath) -> File:
        return DiskFile(self.root / path)

    def real(self, path: PurePath) -> PurePath:
        return (self.root / path).resolve()


def _unreadable(path: PurePath, error: OSError) -> DataError:
    return Forbidden(Problem(f"cannot be read: {error.strerror}", "Check its path and permissions.", path.as_posix()))
