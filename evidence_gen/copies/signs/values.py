"""Whether two tables' values are more alike than chance explains (method, "Copies of rows")."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evidence_gen.common.arrays import Counts, Floats
from evidence_gen.common.wording import count, number, percent
from evidence_gen.copies import Meetings, PartialMatches, ValueMatches
from evidence_gen.odd.axis import FINE, Axis

_SURPRISE = 11.5  # −ln p, for p = 10⁻⁵
_DEVIATIONS = 4.3
_SLACK = 1.25  # on what is extrapolated from coarser cells
# A recorder's steps can give hundreds of times the ties that coarser cells predict. This many times means a copy.
UNROUNDED = 10_000
_RARE_WITHIN = 5  # pairs between the tables for each one within them
_CERTAIN = 10  # equal values; fewer may be a coincidence, such as the nominal state in both tables
_AUGMENTED, _AUGMENTED_SLACK = 0.02, 10
_CONTAINED = 0.9
_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
# The noise that two histograms share:
_PARTS = (2000, 1000, 400, 200, 120)
_RANDOM = (0.6, 1.6)  # the mean square of the contrasts, which is 1 for independent rows
_FEWEST_CONTRASTS, _FEWEST_STEPS = 25, 3
_NOISE_DEVIATIONS = 5.0


@dataclass(frozen=True)
class Copies:
    description: str
    share: float  # of the smaller table, as estimated
    certain: bool = False
    remedy: str = ""  # where the usual one would mislead


def exceeds(found: float, expected: float) -> bool:
    """Whether a Poisson count this high is beyond chance, by Chernoff's bound."""
    expected = max(expected, 1e-300)
    return found > expected and found * math.log(found / expected) - found + expected > _SURPRISE


def find_copies(values: ValueMatches) -> list[Copies]:
    """Each sign of copied rows, the plainest first."""
    found = []
    if values.equal and _has_equal_copies(values):
        text = f"{count(values.shared, 'distinct row')} of values in common, which is more than chance explains"
        found.append(Copies(text, values.shared / values.draws, values.shared >= _CERTAIN))
    elif _is_contained(values):
        text = f"{count(values.shared, 'distinct row')} of values in common, which is all or most of the smaller one"
        found.append(Copies(text, values.shared / values.draws))
    for each in reversed(values.near):
        if _has_near_copies(each, values):
            alike = f"values that agree to 1/{number(each.cells)} of every range"
            share = min(max(each.mixing, each.shared_cells - each.expected) / values.sampled, 1)
            found.append(Copies(f"{count(each.pairs, 'pair')} of rows with {alike}, more than chance explains", share))
    for partial in filter(_has_partial_copies, values.partial):
        alike = f"equal values in all but {partial.parameter}"
        text = f"{count(partial.rows, 'pair')} of rows with {alike}, more than chance explains"
        found.append(Copies(text, partial.rows / values.sampled))
    return found


def _has_partial_copies(matches: PartialMatches) -> bool:
    """Whatever their distributions, a pair of independent draws lies between the tables at most half the time."""
    pairs = matches.between + matches.within
    surprise = sum(each * math.log(2 * each / pairs) for each in (matches.between, matches.within) if each)
    rare_within = matches.between >= _RARE_WITHIN * matches.within
    return rare_within and surprise > _SURPRISE and exceeds(matches.between, _RARE_WITHIN * matches.expected)


def _is_mixed(meetings: Meetings) -> bool:
    """The tables meet each other more often than each meets itself. Evenly spaced designs do so too."""
    return meetings.mixing > _DEVIATIONS * meetings.deviation


def _is_peaked(meetings: Meetings) -> bool:
    """More rows meet than coarser cells lead one to expect. Level-offs and clipped values do so too."""
    return exceeds(meetings.pairs, _SLACK * meetings.expected)


def _has_near_copies(meetings: Meetings, values: ValueMatches) -> bool:
    if not _is_peaked(meetings):
        return False
    rare_within = meetings.pairs >= _RARE_WITHIN * meetings.within
    # Rows that were augmented before the split have near copies within each table too.
    many = meetings.shared_cells >= max(_AUGMENTED * values.sampled, _CERTAIN)
    augmented = many and exceeds(meetings.shared_cells, _AUGMENTED_SLACK * meetings.expected)
    return _is_mixed(meetings) or (not values.grouped and (rare_within or augmented))


def _has_equal_copies(values: ValueMatches) -> bool:
    assert values.equal
    if _is_peaked(values.equal) and _is_mixed(values.equal):
        return True
    # Over all rows, where the sample may hold too few of the copies.
    fewest = max(_RARE_WITHIN * values.doubles, _CERTAIN if values.grouped else 1)
    expected = values.equal.expected * values.draws / values.sampled
    return values.lone >= fewest and exceeds(values.lone, (UNROUNDED if values.grouped else _SLACK) * expected)


def _is_contained(values: ValueMatches) -> bool:
    """Whether nearly all of the smaller table's rows are in the other, as when one sweep is a part of a larger one."""
    return not values.doubles and values.lone >= max(_CONTAINED * values.draws, _CERTAIN)


def visible_share(values: ValueMatches) -> float | None:
    """The least share of the smaller table that cannot be an exact copy unnoticed. None if half of it could."""
    if values.equal is None:
        return None
    for share in _SHARES:
        if values.sampled == values.draws and values.equal.pairs < share * values.draws:
            return share  # there are not so many matches, by chance or not
        if _is_mixed(values.equal):
            continue  # the tables already match like two evenly spaced designs, which would hide a copy
        sampled = math.ceil(share * values.sampled)
        equal = replace(
            values.equal,
            pairs=values.equal.pairs + sampled,
            mixing=min(values.equal.mixing, 0) + sampled * values.alone,
            deviation=math.sqrt(values.equal.deviation**2 + sampled * values.alone**2),
        )
        lone = values.lone + math.ceil(share * values.draws * values.alone)
        if _has_equal_copies(replace(values, lone=lone, equal=equal)):
            return share
    return None


def sensitivity(values: ValueMatches) -> str:
    """What finding no copy shows."""
    share = visible_share(values)
    if share is None:
        return "The values recur too often to show a copy under new ids."
    sentence = f"An exact copy of {percent(share, decimals=0)} of the smaller set would show; an altered one may not."
    if values.sampled < values.draws:
        sentence += f" Nearly equal rows were sought among {count(values.sampled, 'row')} of it."
    return sentence


def noise_correlation(axis: Axis, one: Counts, other: Counts) -> float | None:
    """The correlation of the noise in two tables' histograms, if it is beyond chance, as in a disguised copy.

    A sweep or a rounded column has ups and downs that honest tables share, so one table must look random at all scales.
    """
    if not axis.ordered:
        return None
    finest = axis.equal_parts(FINE)
    rows = np.stack([finest.total(one), finest.total(other)])
    # Values that both tables record in one step leave the same parts empty, so a part must span several steps.
    skipped = np.diff(np.flatnonzero(rows.any(axis=0))).min(initial=FINE) - 1
    sizes = [parts for parts in _PARTS if FINE / parts > _FEWEST_STEPS * skipped]
    contrasts = [_contrasts(rows.reshape(2, parts // 4, 4, -1).sum(axis=3)) for parts in sizes]
    contrasts = [each for each in contrasts if each.shape[1] >= _FEWEST_CONTRASTS]
    if not any(all(_looks_random(each[side]) for each in contrasts) for side in (0, 1)):
        return None
    found = [_correlation(*each) for each in contrasts if _looks_random(each[0]) and _looks_random(each[1])]
    return max(filter(None, found), default=None)


def _contrasts(fours: Floats) -> Floats:
    """Of every four neighbouring parts, the outer two less the inner two: no slope of the density moves that."""
    fours = fours[:, (fours.sum(axis=2) > 0).all(axis=0)]
    return np.asarray(fours @ np.array([1, -1, -1, 1]) / np.sqrt(fours.sum(axis=2)))


def _looks_random(contrasts: Floats) -> bool:
    allowance = 2 * math.sqrt(2 / len(contrasts))
    return _RANDOM[0] / (1 + allowance) < float(np.mean(contrasts**2)) < _RANDOM[1] + allowance


def _correlation(one: Floats, other: Floats) -> float | None:
    correlation = float(one @ other / math.sqrt((one @ one) * (other @ other)))
    deviations = math.atanh(min(correlation, 0.999999)) * math.sqrt(len(one) - 3) if correlation > 0 else 0
    # Both may rise and fall with the density. A copy also differs less from its original than chance would have it.
    too_close = float(np.mean((one - other) ** 2)) < 2 * (1 - 2 * math.sqrt(2 / len(one)))
    return correlation if deviations > _NOISE_DEVIATIONS and too_close else None
