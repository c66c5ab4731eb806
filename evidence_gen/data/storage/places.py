"""Where files come from. Another place is a `File`, a `Tree`, and a branch in `find_files`."""

import fnmatch
import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from evidence_gen.data.storage.files import DiskFile, File
from evidence_gen.data.storage.patterns import Forbidden, Tree, is_hidden
from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.project.paths import portable, scheme_of

_LONGEST_NAME = 255  # that a file can have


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
    """The file at a path, which is no pattern, below a folder or address. It may raise `FileNotFoundError`."""
    if not scheme_of(location):
        return DiskFile(folder / _expanded(location) / path)
    from evidence_gen.data.storage.object_storage import Bucket

    bucket, prefix = Bucket.of(location)
    if not bucket.exists(prefix / path) or bucket.is_folder(prefix / path):
        raise FileNotFoundError
    return bucket.file(prefix / path)


def _on_disk(pattern: str, folder: Path) -> list[Found]:
    expanded = _expanded(pattern)
    if not (paths := _Disk(folder).files(expanded)):
        beside = (path.name for path in (folder / expanded).parent.glob("*"))
        raise _no_match(pattern, beside, "Paths are relative to the project file.")
    return [Found(portable(str(path), folder, expanded), path.as_posix(), DiskFile(folder / path)) for path in paths]


def _in_bucket(address: str) -> list[Found]:
    from evidence_gen.data.storage.object_storage import Bucket

    bucket, pattern = Bucket.of(address)
    if not (paths := bucket.files(pattern)):
        bucket.check_present()
        raise _no_match(address, bucket.names(PurePath(pattern).parent), "Check the path within the bucket.")
    return [Found(bucket.shown(path), path.as_posix(), bucket.file(path)) for path in paths]


def _no_match(pattern: str, beside: Iterable[str], advice: str) -> NoMatch:
    close = nearest(Path(_expanded(pattern)).name, beside)
    return NoMatch(Problem("matches no file", f"Did you mean '{close}'?" if close else advice, pattern))


def would_find(pattern: str, folder: Path, files: Sequence[Path]) -> list[Path]:
    """Those of these resolved paths that `find_files` would return, once they exist."""
    if scheme_of(pattern):
        return []
    parts = Path(os.path.realpath(folder / _expanded(pattern))).parts
    return [file for file in files if _covers(parts, file.parts)]


def _expanded(pattern: str) -> str:
    return os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111 (a pattern is not a path)


def _covers(pattern: Sequence[str], path: Sequence[str]) -> bool:
    """Whether a pattern matches the path or a folder above it. Both are given as their parts."""
    if not pattern:
        return not any(map(is_hidden, path))
    if not path:
        return False
    wildcards_apply = pattern[0].startswith(".") or not path[0].startswith(".")
    if pattern[0] == "**":
        return _covers(pattern[1:], path) or (wildcards_apply and _covers(pattern, path[1:]))
    matches = pattern[0] == path[0] or (wildcards_apply and fnmatch.fnmatch(path[0], pattern[0]))
    return matches and _covers(pattern[1:], path[1:])


@dataclass(frozen=True)
class _Disk(Tree):
    """Paths are from `root`."""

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
