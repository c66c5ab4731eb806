"""The bin gate: whether every bin holds enough rows, whether chance explains a shortfall, and where the gaps lie."""

import math
from dataclasses import dataclass
from itertools import groupby
from statistics import NormalDist
from typing import Final

import numpy as np

from evidence_gen.checks.outcomes import Gap
from evidence_gen.checks.representativeness.views import View
from evidence_gen.common.arrays import Flags, Floats
from evidence_gen.common.wording import count, percent
from evidence_gen.odd.axis import Axis, Partition
from evidence_gen.project.model import Criteria
from evidence_gen.stats import power
from evidence_gen.stats.bounds import beyond_chance
from evidence_gen.stats.power import gate

_KINDS: Final = ("empty", "starved", "under-sampled")


@dataclass(frozen=True)
class Gate:
    failure: str = ""  # as a sentence; empty if the gate is passed
    is_real: bool = False  # the failure is more than chance explains
    thin: str = ""  # why the bins hold too little for a pass, though the gate may be passed
    growth: float = 1.0  # of the draws, at which every bin would probably hold enough
    failing: Flags | None = None  # the bins; only those beyond chance, if there are any


def short_beyond_chance(view: View, failing: Flags, size: float, least_share: float, confidence: float) -> Flags:
    """The failing bins that are surely short of their target, and probably of the least share of it too.

    `size` is the independent rows that the shares rest on. Failing neighbours are also tested together.
    """
    shares, target = view.comparison.sample.shares, view.comparison.target
    parts = [np.arange(len(shares))]
    if view.axis.ordered:
        parts.append(np.cumsum(np.append(False, ~(failing[1:] & failing[:-1]))))
    real = np.zeros(len(shares), bool)
    for part in parts:
        found, expected = (np.bincount(part, each * size).astype(np.float64)[part] for each in (shares, target))
        short = beyond_chance(found, expected, (1 - confidence) / (10 * len(shares)))
        real |= short & beyond_chance(found, least_share * expected, 1 - confidence) if least_share else short
    return real & failing


def crowded_beyond_chance(view: View, size: float, v_limit: float, confidence: float) -> Flags:
    """The bins that are surely above their target, by a Poisson likelihood ratio, and alone put V above its limit."""
    shares, target = view.comparison.sample.shares, view.comparison.target
    ratio = np.maximum(shares / target, 1)
    deviance = 2 * size * target * (ratio * np.log(ratio) - ratio + 1)
    critical = NormalDist().inv_cdf((1 - confidence) / (10 * len(shares))) ** 2
    return np.asarray((deviance > critical) & (target * (ratio - 1) ** 2 > v_limit**2))


def judge_gate(view: View, groups_per_bin: Floats | None, noun: str, criteria: Criteria) -> Gate:
    """`groups_per_bin` is the exact count, where the criteria ask for more than the sample can show."""
    comparison, tier, ordered = view.comparison, view.axis.parameter.tier, view.axis.ordered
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
    failure = f"Rows are too few in {sum(found.values()):,} of {view.name} ({parts})." if found else ""
    real = short_beyond_chance(view, empty | starved, view.size, share, criteria.confidence) if found else empty
    reference_rows = int(comparison.reference.counts.sum()) if comparison.reference else None
    thin = expects_too_little(target, rows, reference_rows)
    if not thin and (bins := int((sample.draws_per_bin < power.LEAST_DRAWS).sum())):
        thin = f"there are fewer than {power.LEAST_DRAWS} {noun}s in {bins:,} of them"
    growth = 1.0
    if failure or thin:
        needed = power.draws_needed(criteria)
        due = target * (sample.cautious_rows if ordered else sample.draws)
        held = np.where(empty, due, np.minimum(draws, rows * target))
        lacking = (held < needed) | empty | starved | (sample.draws_per_bin < power.LEAST_DRAWS)
        growth = max(probably_enough(needed) / float(np.maximum(held[lacking], 1e-300).min(initial=np.inf)), 1.5)
    return Gate(failure, bool(real.any()), thin, growth, real if real.any() else empty | starved | few)


def expects_too_little(target: Floats, rows: float, reference_rows: int | None) -> str:
    thin = int((~power.at_least(power.effective(rows, reference_rows) * target, power.LEAST_EXPECTED)).sum())
    return f"the expected count is below {power.LEAST_EXPECTED} in {thin:,} of them" if thin else ""


def probably_enough(needed: int) -> float:
    """The expected count at which a bin seldom holds fewer than `needed`."""
    return needed + 3 * math.sqrt(needed) + 2


def locate_gaps(view: View, criteria: Criteria, tolerance: float) -> list[Gap]:
    """Bins that fail the gate, then those short by more than the tolerance and by two standard deviations.

    Neighbours of one kind are joined, and the largest gap of the gravest kind comes first. The rest go by rows short.
    """
    counts, expected = view.counts, view.expected
    least = gate(expected, criteria, view.axis.parameter.tier)
    thin = expected - counts > np.maximum(tolerance * expected, 2 * np.sqrt(expected))
    kinds = np.select([counts == 0, counts < least, thin], [0, 1, 2], -1).tolist()
    short = np.maximum(expected, least) - counts
    return join_gaps(view.axis, view.bins, kinds, counts, expected, short)


def join_gaps(
    axis: Axis, bands: Partition, kinds: list[int], counts: Floats, expected: Floats, short: Floats
) -> list[Gap]:
    """`bands` are the bins, or unions of them. `kinds` holds each one's place in `_KINDS`, or −1 for no gap."""
    bins = np.searchsorted(axis.bins.starts, bands.starts).tolist()
    gaps = []
    for (kind, _), run in groupby(range(len(counts)), lambda at: (kinds[at], 0 if axis.ordered else at)):
        if kind >= 0:
            own = list(run)
            first, last = bins[own[0]], bins[own[-1] + 1] - 1
            totals = int(counts[own].sum()), float(expected[own].sum()), max(round(short[own].sum()), 1)
            gaps.append(Gap(_KINDS[kind], first, last, axis.span(axis.bins, first, last), *totals))
    gravest = min(gaps, key=lambda gap: (_KINDS.index(gap.kind), -gap.short), default=None)
    return sorted(gaps, key=lambda gap: (gap is not gravest, -gap.short))
