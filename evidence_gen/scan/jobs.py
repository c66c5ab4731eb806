"""From a table's patterns to one job for each file."""

import glob
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from evidence_gen.errors import DataError, Problem, nearest
from evidence_gen.project.model import Column, Csv, FileEntry, Project, Table
from evidence_gen.project.paths import portable
from evidence_gen.scan.identity import Identity
from evidence_gen.scan.measurements import PLAN_LABEL
from evidence_gen.scan.readers import Wanted, data_files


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


@dataclass(frozen=True)
class Job:
    """One source to count against some of the ODD's parameters, and the identities to digest on the way."""

    source: Source
    project: Project
    parameters: tuple[str, ...]
    identities: tuple[Identity, ...]
    cached: bool = True

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the id and group columns."""
        return tuple(dict.fromkeys(name for each in self.identities if each.kind != "values" for name in each.names))

    @property
    def wanted(self) -> Wanted:
        categorical = [name for name in self.parameters if self.project.odd[name].categories]
        numbers = [name for name in self.parameters if name not in categorical]
        needed = Wanted(self._columns(numbers), self._columns([*categorical, *self.labels]))
        if PLAN_LABEL in needed.numbers + needed.labels:
            return needed
        return Wanted(needed.numbers, (*needed.labels, PLAN_LABEL), frozenset([PLAN_LABEL]))

    def _columns(self, names: list[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.source.column, names)))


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
