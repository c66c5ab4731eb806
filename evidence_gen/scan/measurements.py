"""What the scan hands on. `results.json` keeps it, so that every measure can be recomputed without the data."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from evidence_gen.common.arrays import Counts
from evidence_gen.data.records import Checksums, CitedFile, FileRecord, ReportedRow
from evidence_gen.project.model import FEATURES
from evidence_gen.scan.collectors.neighbours import Neighbours
from evidence_gen.scan.tally import Tally
from evidence_gen.stats.accuracy import Coverage, Pairs, Trial

PLAN_LABEL = "evidence_gen_plan"
RECOMPRESSED = 0.0005  # how far an image usually moves when it is compressed again, resized, mirrored or made grey
DISGUISED = 0.01  # and when it is brightened or slightly cropped


@dataclass(frozen=True)
class ShownImage:
    """A row's image that the dossier names. Its picture is in `Measurements.thumbnails`, unless those are left out."""

    file: str  # of data
    row: int  # 1 is the first row of data
    name: str
    sha256: str


@dataclass(frozen=True)
class Extremes:
    """Of one measure, over a table's images."""

    lowest: float
    highest: float
    images: tuple[ShownImage, ...] = ()  # the first with each value, unless those are equal


@dataclass(frozen=True)
class ImagePair:
    image: ShownImage
    match: ShownImage
    distance: float


@dataclass(frozen=True)
class ImageCopies:
    """The rows of a table whose image matches one of another table, or one in another of its own groups."""

    images: int  # rows that were compared
    count: int
    identical: int  # of those, byte for byte
    limit: float  # on the distance
    examples: tuple[ImagePair, ...]
    undecided: int = 0  # between tables: beyond the limit, yet as close as a copy that was compressed again
    certain: bool = False  # between tables: chance is no explanation


@dataclass(frozen=True)
class Leak:
    """A row whose identity also occurs on the other side."""

    identity: str
    dataset: str
    file: str
    row: int  # 1 is the first row of data


@dataclass(frozen=True)
class Conflicts:
    """Equal inputs that have different labels."""

    columns: tuple[str, ...]
    inputs: int
    rows: int
    examples: tuple[Leak, ...]  # the first row of a few of them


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
class Twins:
    """Pairs of groups that have much of their values in common."""

    pairs: int
    draws: int  # sampled, in the smaller group of each pair


@dataclass(frozen=True)
class Meetings:
    """The sampled rows of two tables that lie in one cell."""

    cells: int  # along each range; 0 where only equal values meet
    pairs: int  # with a row of each table; in cells, those of unequal values
    expected: float  # such pairs, as extrapolated from coarser cells
    mixing: float  # about the pairs between the tables, less what the pairs within each predict
    deviation: float  # of `mixing`, by chance
    within: float  # such pairs, as those within each table predict
    shared_cells: int  # that hold rows of both; in cells, beyond those that equal values share
    twins: Twins | None = None


@dataclass(frozen=True)
class PartialMatches:
    """Pairs of sampled draws whose values are equal in all parameters but one, and like those of no third draw."""

    parameter: str  # in which they differ
    between: int  # with a draw of each table
    within: int
    expected: float  # between the tables, if the other parameters were combined at random
    rows: int  # behind `between`


@dataclass(frozen=True)
class ValueMatches:
    """How alike two tables are in their values. Equal rows of one group are one draw here."""

    shared: int  # distinct rows of values in both
    lone: int  # of those, held by one draw of each table
    doubles: float  # as many as the values that two draws of one table hold predict
    draws: int  # of the smaller table
    sampled: int  # of those
    grouped: bool
    alone: float = 0.0  # the mean of 1 / the draws that hold a sampled draw's values
    equal: Meetings | None = None  # None without a range, or without sampled rows of both tables
    near: tuple[Meetings, ...] = ()
    partial: tuple[PartialMatches, ...] = ()


@dataclass(frozen=True)
class Repeats:
    """Equal values in different draws of one table. Equal rows of one group are one draw here."""

    draws: int
    values: int  # distinct
    recurring: int  # of those, held by several draws
    at_peaks: int  # repeats of the few most frequent values
    expected: float  # repeats, as extrapolated from how close the distinct values lie
    twins: Twins | None = None


@dataclass(frozen=True)
class Resemblance:
    """How alike in one parameter the first rows of a table are, where they agree in a column named like a flight."""

    column: str
    parameter: str
    pairs: int  # of rows that agree in the column
    correlation: float
    farthest: float  # of any row's rank from the mean, in standard deviations


@dataclass(frozen=True)
class Overlap:
    """Rows and groups of the `checked` sets that also occur in the `others`."""

    checked: tuple[str, ...]
    others: tuple[str, ...]
    identity: Literal["id", "values"]
    rows: Shared
    groups: Shared | None = None
    ids_unused: bool = False  # both sides hold a table with an `id`, but a further table has none to compare
    values: ValueMatches | None = None  # between two tables that both have rows
    equal_rows: tuple[Leak, ...] = ()  # examples of equal values, where `rows` compares ids
    disjoint: tuple[Shared, ...] = ()  # the distinct values of each further key
    images: ImageCopies | None = None  # between two tables that both have images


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
    repeats: Repeats | None = None
    image_extremes: dict[str, Extremes] = field(default_factory=dict)  # by measure
    conflicts: Conflicts | None = None
    checksums: Checksums | None = None
    image_repeats: ImageCopies | None = None
    resemblances: tuple[Resemblance, ...] = ()  # where the rows are stated to be independent

    @property
    def planned_rows(self) -> int:
        return sum(file.kept for file in self.files if file.planned)


@dataclass(frozen=True)
class FeatureSide:
    """The feature vectors of one table's rows inside the ODD."""

    rows: int
    missing: int
    length: int
    sampled: int
    draws: int  # among the sampled rows
    draw_squares: int  # the sum of their squared sizes
    beside_nearest: int = 0  # draws whose nearest draw stands next to them in the files

    @property
    def effective_draws(self) -> float:
        return self.sampled**2 / max(self.draw_squares, 1)


@dataclass(frozen=True)
class Projection:
    """Some draws on the first two principal components: across, up, across, up and so on, from 0 to `STEPS`."""

    STEPS: ClassVar[int] = 400
    percents: tuple[int, int]  # of the variance
    dataset: Counts
    covered: Counts  # of the reference
    uncovered: Counts


@dataclass(frozen=True)
class RowPlace:
    file: int  # among its table's files, from 0
    row: int  # 1 is the first row of data


@dataclass(frozen=True)
class Discrimination:
    """What the discriminator counted for one data set. With too few draws, nothing is tried."""

    dataset: FeatureSide
    reference: FeatureSide
    trials: tuple[Trial, ...] = ()
    coverage: Coverage | None = None
    pairs: tuple[Pairs, ...] = ()
    projection: Projection | None = None
    least_covered: tuple[RowPlace, ...] = ()  # of the reference
    least_covered_images: tuple[ShownImage, ...] = ()
    shared_ids: int = 0
    shared_groups: int = 0
    image_copies: ImageCopies | None = None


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

    @property
    def reference_tables(self) -> dict[str, Measured]:
        """As `Project.reference_tables` names them."""
        return self.references | ({FEATURES: self.feature_reference} if self.feature_reference else {})
