"""The files of a table, how they are read, and what identifies its rows."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evidence_gen import limits
from evidence_gen.project.effects import Effect, unless_added
from evidence_gen.project.fields import InvalidValue, Keyword, Listed, Location, Model, Number, Text, shorthand

DataKind = Literal["real", "simulated", "augmented"]
FILE_GROUP = "(file)"  # the column that `group: {per: file}` stands for; the reader supplies it
_IMAGE_FIELD = re.compile(r"\{([^{}]+?)(?::0(\d\d?)d?)?\}")  # in `images.path`: a column, and perhaps its digits
IMAGE_MEASURES = tuple(
    f"image.{name}" for name in ("brightness", "contrast", "sharpness", "saturation", "width", "height")
)  # the columns that `images` adds to a table


class Csv(Model):
    """How to read a text file, where its header does not settle it."""

    header: tuple[str, ...] | None = None
    skip: Annotated[int, Field(ge=0, lt=limits.HEADER_LINES)] | None = None  # lines at the top that are no rows
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: Listed[str] | None = None
    sheet: str | None = None
    hold: Annotated[int, Field(ge=0, le=10**9)] | None = None  # rows for which an empty cell keeps the last value
    padded: bool | None = None  # zeros at the end of a text file are a recorder's unused space

    def over(self, base: "Csv") -> "Csv":
        """These settings, and `base`'s where these are silent."""
        return base.model_copy(update=self.model_dump(exclude_none=True))


class Column(Model):
    """Where a column differs from its parameter. The offset is added before the unit is converted."""

    name: str | None = None
    unit: Text | None = None
    offset: Number = 0.0


ColumnMap = dict[str, Annotated[Column, shorthand("name")]]


class FileEntry(Model):
    """A path or pattern, with settings that override its data set's."""

    path: Location
    columns: ColumnMap = {}
    csv: Csv = Csv()
    kind: Annotated[Keyword[DataKind] | None, Effect("quality", loosens=unless_added)] = None

    @property
    def entry_key(self) -> str:
        return self.path


def _if_read_its_own_way(before: FileEntry | None, after: FileEntry | None) -> bool:
    """Adding or removing a file loosens nothing, unless the file has settings of its own, such as an offset."""
    return any(entry.columns or entry.csv != Csv() for entry in (before, after) if entry)


def _per_file(group: Any) -> Any:
    if not isinstance(group, dict):
        return group
    if {key: str(value).strip().lower() for key, value in group.items()} != {"per": "file"}:
        raise InvalidValue(
            "is not a known kind of group", "Name columns, or write `{per: file}` for one flight to a file."
        )
    return [FILE_GROUP]


class Images(Model):
    """Each row's picture."""

    column: Annotated[Text, Effect("reading")] = ""
    path: Annotated[Text, Effect("reading")] = ""  # in place of `column`, such as "{flight}/{frame:06}.png"
    folder: Annotated[Location | None, Effect("reading")] = None  # by default, that of each data file

    @model_validator(mode="after")
    def _one_way_to_name(self) -> Self:
        if bool(self.column) == bool(self.path) or not self.columns:
            remedy = 'Name the column of file names, or put columns in braces, as in `path: "{flight}/{frame}.png"`.'
            raise InvalidValue("needs either `column`, or a `path` with columns in it", remedy)
        return self

    @property
    def columns(self) -> list[str]:
        """Those that an image's name is made of."""
        return [self.column] if self.column else [field[1] for field in _IMAGE_FIELD.finditer(self.path)]

    def name_from(self, cells: Sequence[str]) -> str:
        """One row's file name, from its cells in `columns`."""
        each = map(str.strip, cells)
        return (
            _IMAGE_FIELD.sub(lambda field: next(each).zfill(int(field[2] or 0)), self.path) if self.path else next(each)
        )


class Table(Model):
    """Files that are read as one table, and what identifies its rows."""

    files: Annotated[
        Listed[Annotated[FileEntry, shorthand("path")]],
        Effect("reading", loosens=_if_read_its_own_way),
    ] = ()
    columns: Annotated[ColumnMap, Effect("reading")] = {}
    csv: Annotated[Csv, Effect("reading")] = Csv()
    images: Annotated[Images | None, shorthand("column"), Effect("reading")] = None
    where: Text = ""  # the condition for a row to be part of the table
    id: Annotated[Listed[str], Effect("identity")] = ()
    group: Annotated[Listed[str], BeforeValidator(_per_file), Effect("identity")] = ()
    independent: Annotated[Text, Effect("assumption", moves_counts=False)] = ""  # why each row is a separate draw
    equal_files: Annotated[bool, Effect("assumption", moves_counts=False)] = False  # as YOLO's label files may be
    numbering: Annotated[Keyword[Literal["shared", "own"]], Effect("identity")] = "shared"


class Lookup(Model):
    """A small table that is joined to each row by its key."""

    file: Annotated[Location, Effect("reading")]
    key: Annotated[Listed[str], Field(min_length=1)]
    columns: Annotated[ColumnMap, Effect("reading")] = {}  # only their units
    csv: Annotated[Csv, Effect("reading")] = Csv()
