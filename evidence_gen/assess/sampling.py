"""Whether a set's rows amount to enough independent draws (method, "Independence")."""

import math

from evidence_gen.assess.outcomes import SamplingResult
from evidence_gen.project.axis import Axis
from evidence_gen.project.domain import Domain
from evidence_gen.scan.tally import ParameterTally, Tally
from evidence_gen.wording import count, measure


def neighbour_correlation(domain: Domain, tally: Tally) -> float | None:
    """The smallest correlation between neighbouring rows' bins, at least 0. None where no parameter varies.

    It is taken over the ordered parameters; categories stand in only where none of those varies.
    """
    for ordered in (True, False):
        axes = [domain.axes[name] for name in domain.varying if domain.axes[name].ordered == ordered]
        found = [r for axis in axes if (r := _correlation(axis, tally.parameters[axis.name])) is not None]
        if found:
            return min(max(min(found), 0.0), 1.0)
    return None


def _correlation(axis: Axis, tally: ParameterTally) -> float | None:
    """Pearson's r between each counted row's bin and the next one's, in whole numbers until the last step."""
    if tally.neighbours is None:
        return None
    counts = [int(rows) for rows in axis.bins.total(tally.atoms)]
    pairs = sum(counts) - 1
    total, squares = (sum(rows * at**power for at, rows in enumerate(counts)) for power in (1, 2))
    ends = tally.neighbours.last, tally.neighbours.first
    earlier, later = (total - end for end in ends)
    spread = math.prod(pairs * (squares - end * end) - (total - end) ** 2 for end in ends)
    return (pairs * tally.neighbours.products - earlier * later) / math.sqrt(spread) if spread > 0 else None


def sampling(domain: Domain, tally: Tally, groups: int | None) -> SamplingResult:
    least, correlation = domain.criteria.min_draws, neighbour_correlation(domain, tally)
    # A row with no value at all is no draw.
    rows = min(tally.rows - tally.outside, max(int(each.atoms.sum()) for each in tally.parameters.values()))
    if groups is not None:
        draws: float = min(groups, rows)
        basis = f"The rows inside the ODD come from {count(groups, 'group')}"
        remedy = "Add data from more independent groups."
    else:
        draws = min(rows, 1) if correlation is None else rows * (1 - correlation) / (1 + correlation)
        alike = "do not vary" if correlation is None else f"correlate at r = {measure(correlation, [1], 3)}"
        basis = f"Neighbouring rows {alike}, so {count(rows, 'row')} weigh as {count(int(draws), 'independent draw')}"
        basis = basis if rows else "No row is counted"
        remedy = "Add independent data. If rows come in runs, or were sorted, name their `group`."
    enough = draws >= least
    return SamplingResult(
        status="met" if enough else "inconclusive",
        finding=f"{basis}; the minimum is {least:,}.",
        remedy="" if enough else remedy,
        draws=draws,
        groups=groups,
        correlation=correlation,
    )
