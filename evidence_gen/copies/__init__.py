"""Whether rows or groups are copies of others. This module holds the counts, which `results.json` keeps.

The modules beside it make the digests and samples that the scan collects. `comparing/` counts on those after the scan,
and `signs/` judges the counts.
"""

from dataclasses import dataclass
from typing import Literal

from evidence_gen.images import ImageCopies

FEWEST_ROWS = 10  # of a flight, for it to have a signature
FEWEST_SIGNATURES = 20  # from which their dimension can be told

FlightSign = Literal["equal", "part", "near"]
"""Equal signatures, many equal rows, or signatures or many rows that lie too close together."""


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
    recurring: int = 0  # only in builds before format 3


@dataclass(frozen=True, order=True)
class CopiedFlight:
    name: str
    match: str
    sign: FlightSign
    same_elsewhere: bool | None = None  # in the columns that the project does not use; None if they do not tell


@dataclass(frozen=True)
class FlightCopies:
    pairs: tuple[CopiedFlight, ...]
    sought: int  # the first table's flights of which a near copy could be found


@dataclass(frozen=True)
class Meetings:
    """How often sampled rows of two tables fall into the same cell, for one size of cell."""

    cells: int  # along each range; 0 where only equal values meet
    pairs: int  # of rows in one cell, one from each table; equal rows count only where `cells` is 0
    expected: float  # the `pairs` that coarser cells predict
    mixing: float  # roughly `pairs` less `within`; copies make it positive
    deviation: float  # the standard deviation that chance gives `mixing`
    within: float  # the `pairs` that the pairs within each table predict
    shared_cells: int  # that hold rows of both tables; equal rows count only where `cells` is 0
    twins: dict[str, int] | None = None  # only in builds before format 3


@dataclass(frozen=True)
class PartialMatches:
    """Pairs of sampled draws whose values are equal in all parameters but one, and like those of no third draw."""

    parameter: str  # in which they differ
    between: int  # with a draw of each table
    within: int
    expected: float  # `between`, if the values of the other parameters were combined at random
    rows: int  # pairs of rows; `between` counts all those of two groups as one


@dataclass(frozen=True)
class ValueMatches:
    """How alike two tables are in their values. Equal rows of one group are one draw here."""

    shared: int  # distinct rows of values in both
    lone: int  # of those, held by one draw of each table
    doubles: float  # the `lone` that chance gives, going by the values that occur twice within a table
    draws: int  # of the smaller table
    sampled: int  # of those
    grouped: bool
    alone: float = 0.0  # the mean of 1/n, where n draws hold a sampled draw's values; 1 if none recur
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
    expected: float  # the repeats that chance gives, going by how close the distinct values lie
    twins: dict[str, int] | None = None  # only in builds before format 3

    @property
    def surplus(self) -> int:
        return self.draws - self.values - self.at_peaks


@dataclass(frozen=True)
class Resemblance:
    """How alike the rows of one flight are in a parameter. `column` is one named like a flight, such as `sortie`."""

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
    equal_rows: tuple[Leak, ...] = ()  # rows with equal values, where those are many
    disjoint: tuple[Shared, ...] = ()  # the distinct values of each further key
    recordings: tuple[Shared, ...] = ()  # likewise, of each column beside the `group` that names a single recording
    images: ImageCopies | None = None  # between two tables that both have images
    flights: FlightCopies | None = None  # between two tables that both have groups
