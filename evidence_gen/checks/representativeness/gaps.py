"""Where a parameter lacks rows, and how many."""

from itertools import groupby
from typing import Final

import numpy as np

from evidence_gen.checks.outcomes import Gap
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, listing, number
from evidence_gen.odd.axis import Axis
from evidence_gen.project.descriptions import span
from evidence_gen.project.model import Criteria
from evidence_gen.stats.power import gate

_KINDS: Final = ("empty", "starved", "under-sampled")


def locate_gaps(axis: Axis, counts: Floats, target: Floats, criteria: Criteria, tolerance: float) -> list[Gap]:
    """Bins that fail the gate, then those short by more than the tolerance and by two standard deviations.

    Neighbours of one kind are joined, and the largest gap of the gravest kind comes first. The rest go by rows short.
    """
    expected = counts.sum() * target
    least = gate(expected, criteria, axis.parameter.tier)
    thin = expected - counts > np.maximum(tolerance * expected, 2 * np.sqrt(expected))
    kinds = np.select([counts == 0, counts < least, thin], [0, 1, 2], -1).tolist()
    short = np.maximum(expected, least) - counts
    return join_gaps(axis, kinds, counts, expected, short)


def join_gaps(axis: Axis, kinds: list[int], counts: Floats, expected: Floats, short: Floats) -> list[Gap]:
    """`kinds` holds each bin's place in `_KINDS`, or −1 where it lacks nothing."""
    edges = axis.bins.edges.tolist()
    gaps = []
    for (kind, _), run in groupby(range(len(counts)), lambda at: (kinds[at], 0 if axis.ordered else at)):
        if kind >= 0:
            bins = list(run)
            totals = int(counts[bins].sum()), float(expected[bins].sum()), max(round(short[bins].sum()), 1)
            gaps.append(Gap(_KINDS[kind], bins[0], bins[-1], span(axis.parameter, edges, bins[0], bins[-1]), *totals))
    gravest = min(gaps, key=lambda gap: (_KINDS.index(gap.kind), -gap.short), default=None)
    return sorted(gaps, key=lambda gap: (gap is not gravest, -gap.short))


def describe_gaps(axis: Axis, gaps: list[Gap]) -> str:
    """The worst gap as a sentence, and where the next ones are."""
    if not gaps:
        return ""
    worst, *rest = gaps
    place = f"from {worst.where}" if axis.ordered else f"for {worst.where}"
    expected = number(worst.expected, 2) if worst.expected < 10 else f"{round(worst.expected):,}"
    sentence = f"{axis.name} is {worst.kind} {place}: {count(worst.rows, 'row')}, {expected} expected."
    if rest and rest[0].short > 2 * worst.short:
        largest, *rest = rest
        place = f"from {largest.where}" if axis.ordered else f"for {largest.where}"
        sentence += f" The largest shortfall is {count(largest.short, 'row')}, {place}."
    return f"{sentence} Also short: {listing((gap.where for gap in rest), 3)}." if rest else sentence
