"""The verdict on a subject whose target claims no share: the bin gate alone."""

import math

import numpy as np

from evidence_gen.checks.base import ADD_DATA
from evidence_gen.checks.outcomes import Gap, Verdict, inconclusive, met, not_met
from evidence_gen.checks.representativeness.gate import join_gaps
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, listing
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.stats import power
from evidence_gen.stats.bounds import Sample


def judge_coverage(
    axis: Axis, sample: Sample, draws: Draws, groups_per_bin: Floats | None, criteria: Criteria
) -> tuple[Verdict, list[Gap]]:
    """No share is expected, so a bin below `min_per_bin` is a plain fact about the data, as an empty cell is."""
    counts, least, needed = sample.counts, power.min_per_bin(criteria), power.draws_needed(criteria)
    at_most = counts if groups_per_bin is None else groups_per_bin
    at_least = sample.draws_per_bin if groups_per_bin is None else groups_per_bin
    failing = at_most < least
    thin = (at_least < needed) | (sample.draws_per_bin < power.LEAST_DRAWS)
    kinds = np.select([counts == 0, failing, thin], [0, 1, 2], -1).tolist()
    short = np.maximum(needed - np.minimum(at_least, counts), 1)
    gaps = join_gaps(axis, kinds, counts, np.zeros(len(counts)), short)
    bins = f"of {count(len(counts), 'bin')}"
    if failing.any():
        lack = "no row" if least == 1 else f"fewer than {count(least, draws.noun)}"
        where = listing((gap.where for gap in gaps if gap.kind != "under-sampled"), 4)
        return not_met(f"{axis.name} has {lack} in {int(failing.sum()):,} {bins}: {where}.", ADD_DATA), gaps
    if draws.doubt:
        return draws.doubt.adding("Every bin holds rows."), gaps
    if thin.any():
        where = listing((gap.where for gap in gaps), 4)
        finding = f"Fewer than {count(needed, draws.noun)} are shown to lie in {int(thin.sum()):,} {bins}: {where}."
        return inconclusive(finding, f"Add {draws.noun}s there, or use wider bins."), gaps
    if (size := math.floor(sample.draws + 1e-9)) < criteria.min_draws:
        finding = f"Too little to judge: {count(size, 'draw')}; the minimum is {criteria.min_draws:,}."
        return inconclusive(finding, f"Add {draws.noun}s."), gaps
    return met(f"Every bin holds at least {count(needed, draws.noun)}. No share is claimed."), gaps
