"""The bin gate: whether every bin holds enough rows, whether chance explains a shortfall, and where the gaps lie."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Final

import numpy as np

from evidence_gen.checks.outcomes import Gap
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import count, listing, number, percent
from evidence_gen.odd.axis import Axis
from evidence_gen.project.descriptions import span
from evidence_gen.project.model import Criteria, Tier
from evidence_gen.stats import power
from evidence_gen.stats.bounds import Comparison, beyond_chance
from evidence_gen.stats.power import gate

_KINDS: Final = ("empty", "starved", "under-sampled")


@dataclass(frozen=True)
class Gate:
    failure: str = ""  # as a sentence; empty if the gate is passed
    is_real: bool = False  # the failure is more than chance explains
    thin: str = ""  # why the bins hold too little for a pass, though the gate may be passed
    growth: float = 1.0  # of the draws, at which every bin would probably hold enough


def short_beyond_chance(
    shares: Floats, target: Floats, failing: Flags, size: float, least_share: float, confidence: float, ordered: bool
) -> Flags:
    """The failing bins that are surely short of their target, and probably of the least share of it too.

    `size` is the independent rows that the shares rest on. Failing neighbours are also tested together.
    """
    parts = [np.arange(len(shares))]
    if ordered:
        parts.append(np.cumsum(np.append(False, ~(failing[1:] & failing[:-1]))))
    real = np.zeros(len(shares), bool)
    for part in parts:
        found, expected = (np.bincount(part, each * size).astype(np.float64)[part] for each in (shares, target))
        short = beyond_chance(found, expected, (1 - confidence) / (10 * len(shares)))
        real |= short & beyond_chance(found, least_share * expected, 1 - confidence) if least_share else short
    return real & failing


def judge_gate(
    comparison: Comparison, groups_per_bin: Floats | None, noun: str, criteria: Criteria, tier: Tier, ordered: bool
) -> Gate:
    """`groups_per_bin` is the exact count, where the criteria ask for more than the sample can show."""
    sample, target, least = comparison.sample, comparison.target, power.min_per_bin(criteria)
    counts, rows, share = sample.counts, float(sample.counts.sum()), criteria.least_share(tier)
    draws = sample.draws_per_bin if groups_per_bin is None else groups_per_bin
    empty = counts == 0
    starved = ~empty & (counts < power.share_floor(rows * target, criteria, tier))
    few = ~empty & ~starved & (draws < least)
    reasons = {
        "empty": empty,
        f"below {percent(share, share)} of the expected rows": starved,
        f"below the minimum of {count(least, noun)}": few,
    }
    found = {reason: int(flags.sum()) for reason, flags in reasons.items() if flags.any()}
    parts = ", ".join(reason if len(found) == 1 else f"{bins:,} {reason}" for reason, bins in found.items())
    failure = f"The bin gate fails in {sum(found.values()):,} of {len(counts):,} bins ({parts})." if found else ""
    size = comparison.size(ordered)
    is_real = (
        bool(found)
        and short_beyond_chance(sample.shares, target, empty | starved, size, share, criteria.confidence, ordered).any()
    )
    reference_rows = int(comparison.reference.counts.sum()) if comparison.reference else None
    thin = expects_too_little(target, rows, reference_rows)
    if not thin and (bins := int((sample.draws_per_bin < power.LEAST_DRAWS).sum())):
        thin = f"there are fewer than {power.LEAST_DRAWS} {noun}s in {bins:,} of {len(counts):,} bins"
    growth = 1.0
    if failure or thin:
        needed = power.draws_needed(criteria)
        held = np.where(
            empty, target * (sample.cautious_rows if ordered else sample.draws), np.minimum(draws, rows * target)
        )
        lacking = (held < needed) | empty | starved | (sample.draws_per_bin < power.LEAST_DRAWS)
        growth = max(probably_enough(needed) / float(np.maximum(held[lacking], 1e-300).min(initial=np.inf)), 1.5)
    return Gate(failure, bool(is_real), thin, growth)


def expects_too_little(target: Floats, rows: float, reference_rows: int | None) -> str:
    thin = int((~power.at_least(power.effective(rows, reference_rows) * target, power.LEAST_EXPECTED)).sum())
    return f"the expected count is below {power.LEAST_EXPECTED} in {thin:,} of {len(target):,} bins" if thin else ""


def probably_enough(needed: int) -> float:
    """The expected count at which a bin seldom holds fewer than `needed`."""
    return needed + 3 * math.sqrt(needed) + 2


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
