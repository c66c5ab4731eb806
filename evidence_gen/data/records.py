"""What the readers return for `results.json` to keep. Reports import this module, so it must not import Arrow."""

from dataclasses import dataclass
from typing import Literal

from evidence_gen.project.model import DataKind

FILTER_PART = "/filter "
UnitSource = Literal["file", "project", "assumed"]  # who states the unit that a parameter's values are in
UNIT_SOURCES: tuple[UnitSource, ...] = ("file", "project", "assumed")  # from the firmest
FileUse = Literal["evidence", "requirements", "checksums", "split", "text", "picture", "model"]
FILE_LABEL = "SHA-256 "


def file_label(sha256: str) -> str:
    """A file's content names its group, so a copy is the same group wherever it lies and whatever it is called."""
    return f"{FILE_LABEL}{sha256[:20]}…"


@dataclass(frozen=True)
class FileRecord:
    """A file as it was read."""

    path: str
    sha256: str
    rows: int  # in a set of a split source, only its own
    size: int
    reading: str
    blank_rows: int = 0
    planned: bool = False  # it has the column that marks the points of a plan
    part: str = ""  # the sheet, the key=value folders or the filter, by which equal bytes are other data
    cut_lines: int = 0  # a last line that was cut off, and is no row
    filtered: int = 0  # of its rows, those that `where` dropped
    kind: DataKind | None = None  # where its entry of `files` states one
    images: int = 0  # distinct files that were read for its rows
    images_sha256: str = ""  # of the list of their hashes and names

    @property
    def kept(self) -> int:
        """The rows that `where` left."""
        return self.rows - self.filtered

    @property
    def content(self) -> str:
        """Equal for files that have equal bytes and equal images."""
        return self.sha256 + self.images_sha256

    @property
    def table(self) -> tuple[str, str]:
        """Equal for files that hold the same rows before `where` is applied."""
        return self.content, self.part.partition(FILTER_PART)[0]


@dataclass(frozen=True)
class CitedFile:
    """A file that the project names, and that holds no data."""

    use: FileUse
    sha256: str
    size: int
    unread: tuple[str, ...] = ()  # the columns and sheets of a requirement table that were not read, in words
    content: str = ""  # a chapter's Markdown, or one of its pictures as a data URL


@dataclass(frozen=True)
class Checksums:
    """A set's files against its supplier's list."""

    matching: int
    differing: tuple[str, ...]
    unlisted: tuple[str, ...]
    absent: tuple[str, ...]  # listed, and not there
    unread: int  # listed and there, but no table of the project. They are hashed where the set has images
    unlisted_images: int = 0  # in the folders of the set's images


@dataclass(frozen=True)
class ReportedRow:
    """Measures that somebody else computed. Each `_rounding` is half a unit of the last printed digit."""

    bins: int
    rows: int | None
    range_utilisation: float | None
    bin_coverage: float
    kl: float
    cramers_v: float
    v_form: Literal["eq5", "per-dof"] | None
    coverage_rounding: float
    kl_rounding: float
    v_rounding: float
    utilisation_rounding: float = 0.0
