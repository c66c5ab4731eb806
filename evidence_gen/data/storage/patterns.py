"""Matches paths and patterns in any tree of folders, as `glob` does, which hides every error and knows only disks."""

import fnmatch
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from evidence_gen.errors import DataError, Problem

_NOT_DATA = (".crc", ".md", ".yaml", ".yml", "$folder$", "thumbs.db", "desktop.ini", "readme", "readme.txt")
_TABLE_LOGS = {"_delta_log": "a Delta table", ".hoodie": "a Hudi table", "_spark_metadata": "a Spark stream's output"}
_UNCOMMITTED = "_temporary"
_ATTEMPT = re.compile(rf"(^|/){_UNCOMMITTED}/\d+/(_temporary|task_|attempt_)")


class Forbidden(DataError):
    """A place in a tree cannot be looked at."""


class Tree(ABC):
    """The folders of one place. What cannot be searched is a `DataError`."""

    @abstractmethod
    def names(self, folder: PurePath) -> list[str]:
        """Sorted."""

    @abstractmethod
    def exists(self, path: PurePath) -> bool: ...

    @abstractmethod
    def is_folder(self, path: PurePath) -> bool: ...

    def real(self, path: PurePath) -> PurePath:
        """From the top of the tree, with links followed."""
        return path

    def shown(self, path: PurePath) -> str:
        return path.as_posix()

    def files(self, pattern: str) -> list[PurePath]:
        path = PurePath(pattern)
        found: list[PurePath] = []
        literal = self._is_literal(path)
        for match in [path] if literal else self._matches(PurePath(path.anchor), path.relative_to(path.anchor).parts):
            if self.is_folder(match):
                self._refuse_table(match, self.real(match))
                found += filter(self._is_data, self._walk(match, is_hidden))
            elif literal or not pattern.endswith("/"):
                found.append(match)
        self._refuse_dead_rows(found, path)
        return found

    def _is_literal(self, path: PurePath) -> bool:
        """A file's own name may hold a wildcard's character. Where we may not look, the search says so."""
        with suppress(Forbidden):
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
        names = fnmatch.filter(self.names(folder), part)
        return [folder / name for name in names if part.startswith(".") or not name.startswith(".")]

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
        with suppress(Forbidden):  # permission is often for the data alone, and not for what is above it
            for log, kind in _TABLE_LOGS.items():
                if self.is_folder(folder / log):
                    return kind
            log_folder = folder / "metadata"
            if self.is_folder(log_folder) and any(".metadata.json" in name for name in self.names(log_folder)):
                return "an Iceberg table"
        return None


def has_wildcard(text: str) -> bool:
    return bool(set(text) & set("*?["))


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)
