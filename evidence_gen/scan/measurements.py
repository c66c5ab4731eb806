"""What the scan hands on. `results.json` keeps it, so that every measure can be recomputed without the data."""

from dataclasses import dataclass, field
from typing import Literal

from evidence_gen.common.arrays import Counts
from evidence_gen.scan.collectors.neighbours import Neighbours
from evidence_gen.scan.tally import Tally

PLAN_LABEL = "evidence_gen_plan"


@dataclass(frozen=True)
class FileRecord:
    """A file as it was read."""

    path: str
    sha256: str
    rows: int
    size: int
    reading: str
    blank_rows: int = 0
    planned: bool = False  # it has the column that marks the points of a plan
    part: str = ""  # the sheet, the key=value folders or the filter, by which equal bytes are other data
    cut_lines: int = 0  # a last line that was cut off, and is no row
    filtered: int = 0  # of its rows, those that `where` dropped


@dataclass(frozen=True)
class Leak:
    """A row whose identity also occurs on the other side."""

    identity: str
    dataset: str
    file: str
    row: int  # 1 is the first row of data


@dataclass(frozen=True)
class Shared:
    """The identities of one kind that two sides have in common."""

    columns: tuple[str, ...]
    count: int
    by_dataset: dict[str, int]  # of the other side
    examples: tuple[Leak, ...]
    unidentified: int  # rows on either side with an empty cell in these columns
    unlike: str = ""  # how the two sides differ in spelling, where that could hide a match
    recurring: int = 0  # compared by values: the other side's rows whose values occur there more than once


@dataclass(frozen=True)
class Overlap:
    """Rows and groups of the `checked` sets that also occur in the `others`."""

    checked: tuple[str, ...]
    others: tuple[str, ...]
    identity: Literal["id", "values"]
    rows: Shared
    groups: Shared | None = None
    ids_unused: bool = False  # both sides hold a table with an `id`, but a further table has none to compare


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


@dataclass(frozen=True)
class Measured:
    """One data set or reference: a tally of its rows, or imported counts per bin, or reported measures."""

    files: tuple[FileRecord, ...]
    tally: Tally | None = None
    groups: int | None = None  # distinct, among the rows inside the ODD
    counts: dict[str, Counts] | None = None
    reported: dict[str, ReportedRow] | None = None
    distinct_ids: int | None = None  # among all rows
    group_squares: int | None = None  # the sum of the groups' squared sizes
    file_neighbours: list[dict[str, Neighbours]] = field(default_factory=list)  # by subject, where files are few

    @property
    def planned_rows(self) -> int:
        return sum(file.rows - file.filtered for file in self.files if file.planned)


@dataclass(frozen=True)
class Measurements:
    datasets: dict[str, Measured]
    overlap: Overlap | None = None
    references: dict[str, Measured] = field(default_factory=dict)  # by parameter
    reference_overlaps: dict[str, dict[str, Overlap]] = field(default_factory=dict)  # by parameter, then data set
    lookups: dict[str, FileRecord] = field(default_factory=dict)
