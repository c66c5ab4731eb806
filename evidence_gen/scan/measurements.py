"""What the scan hands on. `results.json` keeps it, so that every measure can be recomputed without the data."""

from dataclasses import dataclass, field

from evidence_gen.common.arrays import Counts
from evidence_gen.copies import Conflicts, CopiedFlight, Leak, Overlap, Repeats, Resemblance
from evidence_gen.data.records import Checksums, CitedFile, FileRecord, ReportedRow, UnitSource
from evidence_gen.images import Extremes, ImageCopies
from evidence_gen.project.model import FEATURES
from evidence_gen.scan.collectors.parameters import Neighbours
from evidence_gen.scan.features import Discrimination
from evidence_gen.scan.group_ends import Joins
from evidence_gen.scan.performance import Errors
from evidence_gen.scan.rosters import Roster
from evidence_gen.scan.tally import Tally

PLAN_LABEL = "evidence_gen_plan"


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
    between_campaigns: dict[str, float] = field(default_factory=dict)  # the share of each parameter's variance
    single_rows: bool = False  # whether nearly all groups have one row
    joins: Joins | None = None
    file_neighbours: list[dict[str, Neighbours]] = field(default_factory=list)  # only in builds of format 2
    repeats: Repeats | None = None
    image_extremes: dict[str, Extremes] = field(default_factory=dict)  # by measure
    conflicts: Conflicts | None = None
    checksums: Checksums | None = None
    image_repeats: ImageCopies | None = None
    resemblances: tuple[Resemblance, ...] = ()  # where the draws are single rows
    reordered: dict[str, dict[str, Neighbours]] = field(default_factory=dict)  # likewise; by order, then parameter
    unit_sources: dict[str, list[UnitSource]] = field(default_factory=dict)  # by parameter, over all files
    dealt: str = ""  # in a set of a split source, a digest of the groups that are assigned to it
    copied_flights: tuple[CopiedFlight, ...] = ()  # all else here counts those that copy each other as one group
    repeated_ids: tuple[Leak, ...] = ()  # without a `group`
    repeated_rows: tuple[Leak, ...] = ()  # likewise, where they are many
    group_digests: str | None = None  # of a training or validation set
    seen_before: dict[str, list[str]] | None = None  # of a test set: its groups that each earlier issue learnt from
    design_effects: dict[str, list[float]] = field(default_factory=dict)  # by pair, then grid; only with a `group`
    errors: dict[str, Errors] = field(default_factory=dict)  # by entry of `performance`

    @property
    def planned_rows(self) -> int:
        return sum(file.kept for file in self.files if file.planned)


@dataclass(frozen=True)
class Measurements:
    datasets: dict[str, Measured]
    overlap: Overlap | None = None  # all test sets against all others
    references: dict[str, Measured] = field(default_factory=dict)  # by parameter
    reference_overlaps: dict[str, dict[str, Overlap]] = field(default_factory=dict)  # by parameter, then data set
    lookups: dict[str, FileRecord] = field(default_factory=dict)
    cited: dict[str, CitedFile] = field(default_factory=dict)  # by path
    pairs: tuple[Overlap, ...] = ()  # every two sets, but for robustness sets
    thumbnails: dict[str, str] = field(default_factory=dict)  # JPEG files in base 64, by their image's hash
    feature_reference: Measured | None = None
    discriminations: dict[str, Discrimination] = field(default_factory=dict)  # by data set
    rosters: tuple[Roster, ...] = ()  # of all the issues that this one supersedes
    matched: dict[str, int] = field(default_factory=dict)  # by lookup: its rows that the model's rows found

    @property
    def reference_tables(self) -> dict[str, Measured]:
        """As `Project.reference_tables` names them."""
        return self.references | ({FEATURES: self.feature_reference} if self.feature_reference else {})
