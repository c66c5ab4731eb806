"""Whether rows or groups are copies of others. This module holds the counts, which `results.json` keeps.

The modules beside it make the digests and samples that the scan collects. `comparing/` counts on those after the scan,
and `signs/` judges the counts.
"""

from dataclasses import dataclass
from typing import Literal

from evidence_gen.images import ImageCopies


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
