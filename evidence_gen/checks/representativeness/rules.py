"""The verdict for a parameter: the first rule that applies, on unrounded numbers (method, "The verdict")."""

import math
from dataclasses import dataclass

from evidence_gen.checks.base import (
    ADD_DATA,
)
from evidence_gen.checks.outcomes import (
    Verdict,
    inconclusive,
    met,
    not_met,
)
from evidence_gen.common.arrays import Floats
from evidence_gen.common.wording import count, measure, number, p_value
from evidence_gen.odd.axis import Axis
from evidence_gen.project.model import Criteria
from evidence_gen.stats import measures
from evidence_gen.stats.power import LEAST_EXPECTED, LEAST_ROWS, at_least, effective

LEAST_BINS = 10


@dataclass(frozen=True)
class Fit:
    """What rules 2 to 5 look at, whether it was counted here or reported."""

    axis: Axis
    target: Floats
    rows: int | None
    reference_rows: int | None
    kl: float
    v: float
    gate_failure: str  # empty if the gate is passed
    shortfall: str  # where rows are lacking, as a sentence
    rows_needed: int | None

    @property
    def p(self) -> float | None:
        if self.rows is None:
            return None
        chi2 = self.v**2 * effective(self.rows, self.reference_rows)
        return math.exp(measures.log_p_value(chi2, len(self.target) - 1))


def judge(fit: Fit, criteria: Criteria) -> Verdict:
    if fit.gate_failure:
        return not_met(f"{fit.gate_failure} {fit.shortfall}".strip(), ADD_DATA)
    return _too_little(fit) or _by_measures(fit, criteria)


def _more_rows(fit: Fit) -> str:
    """`rows_needed` goes by V. Where KL alone is in doubt, the rows at hand may be that many already."""
    if fit.rows_needed is not None:
        enough = fit.rows_needed > (fit.rows or 0)
        return f"Add data: {count(fit.rows_needed, 'row')} in all will settle this." if enough else "Add data."
    return "Use a larger reference, or wider bins." if fit.reference_rows else "Use wider bins, or a narrower range."


def _too_little(fit: Fit) -> Verdict | None:
    axis, bins = fit.axis, len(fit.target)
    if fit.rows is not None:
        size = effective(fit.rows, fit.reference_rows)
        remedy = _more_rows(fit)
        against = f" against {count(fit.reference_rows, 'reference row')}" if fit.reference_rows else ""
        if size < LEAST_ROWS:
            weight = f", which weigh as {int(size):,}" if fit.reference_rows else ""
            finding = f"Too little to judge: {count(fit.rows, 'row')}{against}{weight}; the minimum is {LEAST_ROWS}."
            return inconclusive(finding, remedy)
        if thin := int((~at_least(size * fit.target, LEAST_EXPECTED)).sum()):
            finding = (
                f"Too little to judge: with {count(fit.rows, 'row')}{against}, "
                f"the expected count is below {LEAST_EXPECTED} in {thin:,} of {bins:,} bins."
            )
            return inconclusive(finding, remedy)
    regimes = axis.parameter.target is not None and axis.parameter.target.weights is not None
    if axis.ordered and bins < LEAST_BINS and not regimes and not (axis.grid and axis.grid.size == bins):
        finding = f"Too little to judge: {bins} bins are too coarse to show the shape of a distribution."
        return inconclusive(finding, f"Use at least {LEAST_BINS} bins.")
    return None


def _by_measures(fit: Fit, criteria: Criteria) -> Verdict:
    tier = fit.axis.parameter.tier
    kl_limit, v_limit = measures.band_limits(criteria.band(tier))
    values = (("KL", fit.kl, kl_limit, measures.KL_LIMITS), ("V", fit.v, v_limit, measures.V_LIMITS))
    stated = [
        (value < limit, f"{name} = {measure(value, limits)} is {'' if value < limit else 'not '}below {number(limit)}")
        for name, value, limit, limits in values
    ]
    if all(within for within, _ in stated):
        rating = measures.worse(*(measures.rating(value, limits) for _, value, _, limits in values))
        both = " and ".join(text for _, text in stated)
        finding = f"The bin gate is passed; {both} ({tier} tier). Rated {rating}: {measures.IMPLICATIONS[rating]}."
        return met(finding)
    beyond = f"{' and '.join(text for within, text in stated if not within)} ({tier} tier)"
    if (p := fit.p) is not None and p > measures.SIGNIFICANCE:
        finding = f"{beyond}, but chance could explain that in {count(fit.rows or 0, 'row')} (p {p_value(p)})."
        return inconclusive(finding, _more_rows(fit))
    return not_met(f"{beyond}. {fit.shortfall}".strip(), ADD_DATA)
