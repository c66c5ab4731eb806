"""The rows at which groups start and end, which show whether they are pieces of one recording (method, "Draws")."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen import limits
from evidence_gen.common.arrays import Counts, Flags, Floats, Positions, sorted_distinct, starts_of_runs
from evidence_gen.stats.coverage import nearest

_NEAR = 3  # usual steps, as the root mean square over the parameters
_FINE = 8  # points of the grid in a usual step; whole numbers give the same distances on every processor
_ASKED = 1000  # starts or ends whose nearest neighbours are sought


@dataclass(frozen=True)
class GroupEnds:
    """The first two rows and the last of each stretch of one group's rows, in their order. They merge exactly."""

    marks: Counts  # of each row's group
    values: Counts  # row × parameter, flat, on the fine scale

    @staticmethod
    def rows_to_keep(starts: Positions, rows: int) -> Positions:
        """Of the first `limits.FLIGHTS` stretches. One more row shows that the last of them has ended."""
        edges = np.append(starts[: limits.FLIGHTS + 1], rows)[: limits.FLIGHTS + 1]
        firsts, lasts = edges[:-1], edges[1:] - 1
        return sorted_distinct(np.concatenate([edges[edges < rows], np.minimum(firsts + 1, lasts), lasts]))

    @classmethod
    def merged(cls, parts: Sequence["GroupEnds"]) -> "GroupEnds":
        marks, values = np.concatenate([each.marks for each in parts]), np.concatenate([each.values for each in parts])
        kept = cls.rows_to_keep(starts_of_runs(marks), len(marks))
        return cls(marks[kept], values.reshape(len(marks), -1)[kept].ravel()) if len(marks) else parts[0]


@dataclass(frozen=True)
class Signs:
    """The counts of a sign test. Whole flights are `against` at least as often as they are `joined`."""

    tested: int
    joined: int
    against: int
    offset: float  # of the joined groups' ends from their own means, in standard deviations, for the worst parameter


@dataclass(frozen=True)
class Joins:
    """How often a group of several rows goes on where another one ends."""

    in_order: Signs  # against: a group ends where the one before it starts
    at_ends: Signs  # against: another group's end is nearer to this end than any start is
    at_starts: Signs  # likewise, with starts and ends exchanged


def find_joins(ends: GroupEnds, marks: Counts, means: Floats | None, deviations: Floats) -> Joins | None:
    """`means` is group × parameter in the order of `marks`, unless groups are pooled. `deviations` are the set's."""
    order = np.argsort(ends.marks, kind="stable")
    starts = starts_of_runs(ends.marks[order])
    sizes = np.diff(starts, append=len(order))
    several = np.flatnonzero(sizes > 1)
    several = several[np.argsort(order[starts[several]])]  # in the order of their first rows
    if len(several) < 2:
        return None
    starts, sizes, rows = starts[several], sizes[several], ends.values.reshape(len(order), -1)[order].astype(float)
    first, last = rows[starts], rows[starts + sizes - 1]
    # The largest tenth of the steps is left out: a heading may wrap, and a recorder may drop a value.
    steps = np.sort(np.abs(rows[starts + 1] - first), axis=0)[: len(starts) * 9 // 10].mean(axis=0)
    if not (moving := steps > 0).any():
        return None
    offsets = np.zeros_like(first)
    if means is not None:
        offsets = ((first + last) / 2 - means[np.searchsorted(marks, ends.marks[order[starts]])]) / deviations
    first, last = (np.rint(each * _FINE / np.maximum(steps, 1))[:, moving] for each in (first, last))
    near = (_NEAR * _FINE) ** 2 * int(moving.sum())

    def signs(groups: Positions, joining: Floats, rival: Floats) -> Signs:
        joined: Flags = joining < np.minimum(rival, near)
        offset = np.abs(offsets[groups[joined]].mean(axis=0)).max() if joined.any() else 0.0
        return Signs(len(groups), int(joined.sum()), int((rival < np.minimum(joining, near)).sum()), round(offset, 3))

    by_content = np.lexsort(np.hstack([first, last]).T)
    asked = by_content[:: -(-len(first) // _ASKED)]
    onward, backward = ((first[1:] - last[:-1]) ** 2).sum(axis=1), ((last[1:] - first[:-1]) ** 2).sum(axis=1)
    to_start, to_end = (nearest(last[asked], others, 1, asked)[1][:, 0] for others in (first, last))
    from_end, from_start = (nearest(first[asked], others, 1, asked)[1][:, 0] for others in (last, first))
    in_order = signs(np.arange(len(onward)), onward, backward)
    return Joins(in_order, signs(asked, to_start, to_end), signs(asked, from_end, from_start))
