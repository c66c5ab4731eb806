"""Where files come from. Another place is a subclass of `File`, and a branch in `find_files`."""

import fnmatch
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import pyarrow as pa

from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.project.paths import portable

_LONGEST_NAME = 255  # that a file can have
_NOT_DATA = (".crc", ".md", ".yaml", ".yml", "$folder$", "thumbs.db", "desktop.ini", "readme", "readme.txt")


class File(ABC):
    """A file in any place. It can be pickled, and its methods fail with `OSError`."""

    @abstractmethod
    def open(self) -> BufferedReader: ...

    @abstractmethod
    def status(self) -> tuple[int, object]:
        """The size, and a value that changes when the file is written to or replaced."""

    def open_for_arrow(self) -> pa.NativeFile:
        return pa.PythonFile(self.open(), "r")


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


def find_files(pattern: str, folder: Path) -> list[tuple[str, File]]:
    """The names and files that a path or pattern stands for, sorted. What cannot be searched is an error."""
    expanded = _expanded(pattern)
    found = {portable(str(path), folder, expanded): DiskFile(folder / path) for path in _Disk(folder).files(expanded)}
    if not found:
        close = nearest(Path(expanded).name, (path.name for path in (folder / expanded).parent.glob("*")))
        remedy = f"Did you mean '{close}'?" if close else "Paths are relative to the project file."
        raise DataError(Problem("matches no file", remedy, pattern))
    return sorted(found.items())


def would_find(pattern: str, folder: Path, files: Sequence[Path]) -> list[Path]:
    """Those of these resolved paths that `find_files` would return, once they exist."""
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
    wildcards_apply = pattern[0].startswith(".") or not path[0].startswith(".")
    if pattern[0] == "**":
        return _covers(pattern[1:], path) or (wildcards_apply and _covers(pattern, path[1:]))
    matches = pattern[0] == path[0] or (wildcards_apply and fnmatch.fnmatch(path[0], pattern[0]))
    return matches and _covers(pattern[1:], path[1:])


@dataclass(frozen=True)
class _Disk:
    """Matches as `glob` does, which cannot be used because it hides every error. Paths are from `root`."""

    root: Path

    def files(self, pattern: str) -> Iterator[Path]:
        path = Path(pattern)
        literal = os.path.lexists(self.root / path)
        for match in [path] if literal else self._matches(Path(path.anchor), path.relative_to(path.anchor).parts):
            if self._is_folder(match):
                yield from filter(self._is_data, self._tree(match, _is_hidden))
            elif literal or not pattern.endswith("/"):
                yield match

    def _matches(self, path: Path, parts: Sequence[str]) -> Iterator[Path]:
        if not parts:
            yield path
        elif self._is_folder(path):
            for inner in self._step(path, parts[0]):
                yield from self._matches(inner, parts[1:])

    def _step(self, folder: Path, part: str) -> list[Path]:
        """What one part of a pattern matches in a folder."""
        if part == "**":
            return list(self._tree(folder, lambda name: name.startswith(".")))
        if not set(part) & set("*?["):
            return [folder / part] if self._exists(folder / part) else []
        names = fnmatch.filter(self._names(folder), part)
        return [folder / name for name in names if part.startswith(".") or not name.startswith(".")]

    def _tree(self, path: Path, is_skipped: Callable[[str], bool], above: tuple[Path, ...] = ()) -> Iterator[Path]:
        """A path and all that is under it. `above` holds the real paths of the folders that led here."""
        yield path
        if self._is_folder(path):
            if (real := (self.root / path).resolve()) in above:
                raise DataError(Problem("the link leads back to a folder that holds it", "Remove it.", path.as_posix()))
            for name in self._names(path):
                if not is_skipped(name):
                    yield from self._tree(path / name, is_skipped, (*above, real))

    def _is_data(self, path: Path) -> bool:
        """Within a folder, only what is known not to be data is left out."""
        if not self._is_folder(path):
            return not path.name.lower().endswith(_NOT_DATA)
        if self._exists(path / "_delta_log"):
            cause = "this is a Delta table, whose folder also holds rows that were deleted or replaced"
            raise DataError(Problem(cause, "Export its current version as Parquet.", path.as_posix()))
        return False

    def _names(self, folder: Path) -> list[str]:
        try:
            return sorted(path.name for path in (self.root / folder).iterdir())
        except OSError as error:
            raise _unreadable(folder, error) from None

    def _exists(self, path: Path) -> bool:
        try:
            (self.root / path).lstat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return False
        except OSError as error:
            if len(path.name) > _LONGEST_NAME:
                return False
            raise _unreadable(path, error) from None
        return True

    def _is_folder(self, path: Path) -> bool:
        try:
            return stat.S_ISDIR((self.root / path).stat().st_mode)
        except OSError as error:
            if not self._exists(path):
                return False
            cause = f"the link cannot be followed: {error.strerror}"
            raise DataError(Problem(cause, "Restore what it points to, or remove it.", path.as_posix())) from None


def _unreadable(path: Path, error: OSError) -> DataError:
    return DataError(Problem(f"cannot be read: {error.strerror}", "Check its path and permissions.", path.as_posix()))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)
