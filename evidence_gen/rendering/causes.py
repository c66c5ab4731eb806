"""The causes of the gaps, the worst first. A deviation moves nothing in this order, since the data is the same."""

import math
from dataclasses import dataclass

from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.checks.representativeness.check import failing_cases
from evidence_gen.results.model import Results
from evidence_gen.trace.matrix import TracedCheck

FORMALITIES = ("target", "exclusions", "origin")  # they concern what is stated, and not the data
_UNDERMINING = ("independence", "integrity", "test-set")  # with these, no other result can be relied on
_ALIKE_ACROSS_PARAMETERS = ("target", "missing", "resolution")
_UNMEASURED = 0.2  # a gap that has no size stands beside a fit at the medium tier's limit


@dataclass(frozen=True)
class Cause:
    """One kind of gap on one subject, in whichever data sets it occurs."""

    check: TracedCheck  # the worst
    alike: list[TracedCheck]  # the same in other data sets, or for other parameters
    following: list[TracedCheck]  # inconclusive only because of these
    subject: str  # for a fit, the parameter or the case of it that the worst check's finding quotes

    @property
    def checks(self) -> list[TracedCheck]:
        return [self.check, *self.alike, *self.following]


def find_causes(results: Results) -> list[Cause]:
    """Every check that is not met or inconclusive stands under one cause, with or without a deviation."""
    unmet = sorted((check for check in results.checks if check.status != "met"), key=lambda each: _rank(results, each))
    roots: dict[tuple[str, str | None], list[TracedCheck]] = {}
    for check in unmet:
        if check.cause is None:
            name = None if check.kind in _ALIKE_ACROSS_PARAMETERS else check.parameter
            roots.setdefault((check.kind, name), []).append(check)
    causes = []
    for worst, *alike in roots.values():
        ids = {root.id for root in (worst, *alike)}
        causes.append(Cause(worst, alike, [each for each in unmet if each.cause in ids], _subject(results, worst)))
    return causes


def _subject(results: Results, check: TracedCheck) -> str:
    if check.kind != "representativeness":
        return ""
    name = check.parameter or ""
    return next(iter(failing_cases(name, results.datasets[check.dataset or ""].parameters)), name)


def _rank(results: Results, check: TracedCheck) -> tuple[bool, bool, float, bool]:
    """Failures, then what is undecided, then formalities. Each by its size, and the test set's first on a tie."""
    is_test = bool(check.dataset) and results.datasets[check.dataset or ""].role == "test"
    return check.kind in FORMALITIES, check.status != "not-met", -_size(results, check), not is_test


def _size(results: Results, check: TracedCheck) -> float:
    """V for a fit. Otherwise the share of the rows, cells or flights that is at fault or lacking."""
    if check.kind in _UNDERMINING:
        return math.inf
    if check.dataset is None:
        return _UNMEASURED
    dataset, name, project = results.datasets[check.dataset], check.parameter or "", results.project
    match check.kind:
        case "representativeness":
            return _misfit(dataset.parameters[_subject(results, check)])
        case "similarity":
            return 0  # sets differ where one of them departs from a target, and that gap says more
        case "outside":
            return (dataset.outside or 0) / (dataset.rows or 1)
        case "missing":
            return ((dataset.parameters[name].missing if name else dataset.incomplete) or 0) / (dataset.rows or 1)
        case "completeness":
            return 1 - (dataset.completeness.covered or 0) / (dataset.completeness.required or 1)
        case "scenario":
            return 1 - (dataset.scenarios[name].draws or 0) / project.scenarios[name].min_draws
        case "sampling":
            return 1 - (dataset.sampling.draws or 0) / project.criteria_for(check.dataset).min_draws
    return _UNMEASURED


def _misfit(result: ParameterResult) -> float:
    """Where no share is claimed there is no V, and the share of the bins that lack rows stands in."""
    if result.judged.cramers_v is not None:
        return result.judged.cramers_v
    return sum(gap.last - gap.first + 1 for gap in result.gaps) / max(len(result.edges) - 1, 1)
