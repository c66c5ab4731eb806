"""From a table's patterns to its files. Every step that reads data opens it through a `Source`."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from evidence_gen.data.arrays import from_texts
from evidence_gen.data.base import Block, Fault, Preview, Wanted
from evidence_gen.data.blocks import IN_MEMORY, Reader
from evidence_gen.data.files import DiskFile, File, OpenFile, readable
from evidence_gen.data.formats import recognise
from evidence_gen.data.hold import Hold
from evidence_gen.data.memory import InMemory, MemoryReader
from evidence_gen.data.names import candidates, locate, split_unit
from evidence_gen.data.numbers import Notation, read_columns
from evidence_gen.data.places import find_files
from evidence_gen.data.records import file_label
from evidence_gen.errors import DataError, Problem
from evidence_gen.project.model import FILE_GROUP, Column, Csv, DataKind, Table

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Source:
    """A file, or a table in memory, and where its columns are."""

    content: File | object
    name: str  # as the dossier prints it
    size: int
    columns: Mapping[str, Column]
    csv: Csv
    full_name: str = ""  # with all its folders, some of which `name` leaves out if the pattern is absolute
    group: tuple[str, ...] = ()  # the file's columns that tell groups apart, for `hold`
    kind: DataKind | None = None  # as its entry of `files` states it

    def column(self, name: str) -> str:
        """The file's name for a parameter. Ids and groups may name either a parameter or a column."""
        return (self.columns[name].name or name) if name in self.columns else name

    @property
    def in_memory(self) -> bool:
        return not isinstance(self.content, File)

    @property
    def file(self) -> File:
        assert isinstance(self.content, File)
        return self.content

    @property
    def path(self) -> Path | None:
        """Where the file is on this machine's disk, if it is."""
        return self.content.path if isinstance(self.content, DiskFile) else None

    @property
    def folder_keys(self) -> dict[str, str | None]:
        """The columns that the folders above the file give as `key=value`, as Hive, Spark and Arrow write them."""
        *folders, _ = (self.full_name or self.name).replace("\\", "/").split("/")
        pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
        return {unquote(key): None if text == _HIVE_NULL else unquote(text) for key, text in pairs if key}

    @contextmanager
    def open_table(self, wanted: Wanted) -> Iterator[Reader]:
        """Finds the wanted columns. Bad input raises a `DataError` that names this source."""
        hold = Hold(self.csv.hold, self.group, wanted) if self.csv.hold else None
        wanted = hold.wanted if hold else wanted
        per_file = FILE_GROUP in wanted.labels
        if per_file:  # a plan's file has that column, since each of its rows asks for a flight
            wanted = replace(wanted, optional=wanted.optional | {FILE_GROUP})
        with naming(self.name), ExitStack() as stack:
            table: Reader
            if isinstance(self.content, File):
                module, opened = recognise(OpenFile(self.content, self.name, stack), self.csv)
                in_folders = frozenset(candidates(list(self.folder_keys), wanted))
                table = module.read(opened, replace(wanted, optional=wanted.optional | in_folders), self.csv)
                self._add_folder_columns(table, wanted)
            else:
                table = MemoryReader(InMemory(self.content, wanted), wanted, self.csv, None)
            if per_file and FILE_GROUP not in table.found:
                labels = {**table.constants.labels, FILE_GROUP: from_texts([self._file_label()])}
                table.constants = replace(table.constants, labels=labels)
            table.hold = hold
            yield table

    def _file_label(self) -> str:
        if self.in_memory:
            raise Fault("`group: {per: file}` does not apply to a table in memory", "Name the column of its groups.")
        with readable():
            return file_label(self.file.sha256())

    def _add_folder_columns(self, table: Reader, wanted: Wanted) -> None:
        """The wanted columns that the key=value folders give, and that the file lacks."""
        if not (keys := self.folder_keys):
            return
        found = locate(list(keys), replace(wanted, optional=frozenset(wanted.names)))
        values = list(keys.values())
        cells = {name: from_texts([values[place]]) for name, place in found.places.items() if name not in table.found}
        numbers = read_columns([name for name in found.numbers if name in cells], Notation.of(self.csv), cells, None)
        table.constants = Block(1, numbers, {name: cells[name] for name in found.labels if name in cells})
        table.columns = table.columns.with_units({name: unit for name, unit in found.units.items() if name in cells})

    def preview(self) -> Preview:
        """Finds the names of a file's columns. Its rows and units are read with `open_table`."""
        with naming(self.name), ExitStack() as stack:
            module, opened = recognise(OpenFile(self.file, self.name, stack), self.csv)
            found: Preview = module.preview(opened, self.csv)
        if found.headerless:  # its names become the `header`, which must not list the folders' keys
            return found
        taken = {split_unit(name)[0].casefold() for name in found.names}
        keys = [key for key in self.folder_keys if split_unit(key)[0].casefold() not in taken]
        return replace(found, names=(*found.names, *keys))

    def column_names(self) -> list[str]:
        if not self.in_memory:
            return list(self.preview().names)
        return list(map(str, getattr(self.content, "column_names", getattr(self.content, "columns", ()))))

    def part(self, wanted: Wanted) -> str:
        """The sheet, and the values of the wanted key=value folders. They tell apart tables with equal bytes."""
        values = list(self.folder_keys.values())
        used = [values[at] for places in candidates(list(self.folder_keys), wanted).values() for at in places]
        return "/".join(filter(None, [self.csv.sheet, *used]))


def sources(table: Table, folder: Path, in_memory: object = None) -> list[Source]:
    """Each pattern's files in the order of their names, pattern after pattern."""
    if in_memory is not None:
        return [Source(in_memory, IN_MEMORY, 0, table.columns, table.csv)]
    found = []
    for entry in table.files:
        columns, csv = dict(table.columns), entry.csv.over(table.csv)
        for name, column in entry.columns.items():
            columns[name] = columns.get(name, column).model_copy(update=column.model_dump(exclude_unset=True))
        for name, path, file in find_files(entry.path, folder):
            with naming(name), readable():
                found.append(Source(file, name, file.size_when_found(), columns, csv, path, kind=entry.kind))
    return found


def sources_at(path: str, folder: Path, csv: Csv | None = None) -> list[Source]:
    """The files of one path or pattern that is no data set's, such as a lookup's."""
    return sources(Table.model_validate({"files": path, "csv": csv or Csv()}), folder)


def source_at(path: str, folder: Path, csv: Csv | None = None) -> Source:
    """The file of a path that must stand for only one."""
    source, *more = sources_at(path, folder, csv)
    if more:
        raise DataError(Problem("matches several files", "Name one file.", path))
    return source


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Turns a `Fault` into a `DataError` about this file."""
    try:
        yield
    except Fault as fault:
        raise fault.named(name) from None
