"""What a set's rows show of its target, in the words of the ODD."""

import math
from itertools import groupby

import numpy as np

from evidence_gen.checks.representativeness.views import View, tenths
from evidence_gen.common.arrays import Flags
from evidence_gen.common.wording import count, listing, number, percent
from evidence_gen.stats.bounds import Comparison, student


def departures(view: View, flags: Flags, dataset: str) -> str:
    """The run of flagged bins that departs most from the target, and where else rows are short."""
    axis, counts, expected = view.axis, view.counts, view.expected
    sides = np.where(counts > expected, 1, -1) * flags
    neighbours = groupby(range(len(counts)), lambda at: (sides[at], 0 if axis.ordered else at))
    runs = [list(run) for (side, _), run in neighbours if side]
    runs.sort(key=lambda run: -round((counts - expected)[run].sum() ** 2 / max(expected[run].sum(), 1e-9), 6))
    places = [f"{'from ' if axis.ordered else ''}{axis.span(view.bins, run[0], run[-1])}" for run in runs]
    rows, due = counts[runs[0]].sum(), expected[runs[0]].sum()
    sentence = (
        f"The {dataset} set has {count(rows, 'row') if rows else 'no row'} with {axis.name} "
        f"{'' if axis.ordered else '= '}{places[0]}, where {number(due, 2) if due < 10 else f'{round(due):,}'} "
        f"{'is' if number(due, 2) == '1' else 'are'} expected"
    )
    if short := [place for place, run in zip(places[1:], runs[1:], strict=True) if sides[run[0]] < 0]:
        also = "also " if rows < due else ""
        sentence += f", and is {also}short {'' if axis.ordered else 'for '}{listing(short, 3)}"
    return f"{sentence}."


def departing(view: View, tolerance: float) -> Flags:
    """The bins that are off their share by more than this part of it, and always the one that is furthest off."""
    off = np.abs(view.counts / np.maximum(view.expected, 1e-300) - 1)
    return np.asarray(off >= min(tolerance, off.max()))


def shares_shown(view: View, confidence: float) -> str:
    """How close the true shares are to the target's, by Korn and Graubard's limits for clustered proportions.

    The claim fails only if the limits miss the one share that is furthest off, so it needs no correction for many.
    """
    from scipy.special import betaincinv

    whole = view.comparison
    if view.axis.ordered:
        cuts = tenths(whole.target)[1:]
        halves = [view.joined(np.array([0, cut])).comparison for cut in cuts]
        found, target = np.cumsum(whole.sample.shares)[cuts - 1], np.cumsum(whole.target)[cuts - 1]
        sizes = np.array([_effective_size(each, confidence) for each in halves])
        what = f"the share of operation below each of {count(len(cuts), 'point')} along the range"
    else:
        found, target, sizes, what = whole.sample.shares, whole.target, np.array(view.size), "each category's share"
    if not len(found):
        return ""
    tail, hits, misses = (1 - confidence) / 2, found * sizes, np.maximum(1 - found, 0) * sizes
    low, high = betaincinv(hits + 1e-9, misses + 1, tail), betaincinv(hits + 1, misses + 1e-9, 1 - tail)
    points = count(np.ceil(100 * np.maximum(high - target, target - low).max()), "percentage point")
    return f"With {percent(confidence, confidence)} confidence, {what} is within {points} of its target."


def _effective_size(halves: Comparison, confidence: float) -> float:
    """The independent rows that the share of the first half rests on, less for a variance from few groups."""
    tail = (1 + confidence) / 2
    samples = [each for each in (halves.sample, halves.reference) if each]
    return 1 / sum(
        (student(tail, each.freedom or 1) / student(tail, math.inf)) ** 2 / each.effective_rows for each in samples
    )
