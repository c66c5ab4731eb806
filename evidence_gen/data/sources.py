"""From a table's patterns to its files. Every step that reads data opens it through a `Source`."""

import glob
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

from evidence_gen.data.base import Reader, Wanted
from evidence_gen.data.folders import data_files, partition_keys
from evidence_gen.data.formats import open_table
from evidence_gen.data.names import candidates
from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.project.model import Column, Csv, FileEntry, Table
from evidence_gen.project.paths import portable


@dataclass(frozen=True)
class Source:
    """A file, or a table in memory, and where its columns are."""

    content: Path | object
    name: str  # as the dossier prints it
    size: int
    columns: Mapping[str, Column]
    csv: Csv

    def column(self, name: str) -> str:
        """The file's name for a parameter. Ids and groups may name either a parameter or a column."""
        return (self.columns[name].name or name) if name in self.columns else name

    @property
    def in_memory(self) -> bool:
        return not isinstance(self.content, Path)

    def open_table(self, wanted: Wanted) -> AbstractContextManager[Reader]:
        return open_table(self.content, self.name, wanted, self.csv)

    def open_bytes(self) -> BufferedReader:
        """The file as it is stored."""
        assert isinstance(self.content, Path)
        return self.content.open("rb")

    def part(self, wanted: Wanted) -> str:
        """Equal bytes are other data in another sheet, or under a key=value folder that supplies a wanted column."""
        keys = partition_keys(self.name)
        used = [at for places in candidates(list(keys), wanted).values() for at in places]
        return repr((self.csv.sheet, [list(keys.values())[at] for at in used]))


def sources(table: Table, folder: Path, in_memory: object = None) -> list[Source]:
    """Each pattern's files in the order of their names, pattern after pattern."""
    if in_memory is not None:
        return [Source(in_memory, "(table in memory)", 0, table.columns, table.csv)]
    return [
        Source(path, name, path.stat().st_size, _merged(table.columns, entry.columns), entry.csv.over(table.csv))
        for entry in table.files
        for name, path in _matches(entry, folder)
    ]


def _merged(base: Mapping[str, Column], own: Mapping[str, Column]) -> dict[str, Column]:
    over = {
        name: base.get(name, column).model_copy(update=column.model_dump(exclude_unset=True))
        for name, column in own.items()
    }
    return {**base, **over}


def _matches(entry: FileEntry, folder: Path) -> list[tuple[str, Path]]:
    pattern = os.path.expanduser(entry.path.replace("\\", "/"))  # noqa: PTH111 (a pattern is not a path)
    literal = os.path.exists(folder / pattern)  # noqa: PTH110 (False, not an error, for any odd name)
    found = [pattern] if literal else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    named: dict[str, Path] = {}
    for match in map(Path, found):
        inner = data_files(folder / match) if (folder / match).is_dir() else [folder / match]
        for path in filter(Path.is_file, inner):
            named[portable(str(match / path.relative_to(folder / match)), folder, pattern)] = path
    if not named:
        parent = (folder / pattern).parent
        close = nearest(Path(pattern).name, (path.name for path in parent.glob("*")))
        remedy = f"Did you mean '{close}'?" if close else "Paths are relative to the project file."
        raise DataError(Problem("matches no file", remedy, entry.path))
    return sorted(named.items())
