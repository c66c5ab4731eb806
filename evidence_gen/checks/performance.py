"""Whether the model keeps its limits over a set and in every cell, and how it does at the data's gaps."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit
from evidence_gen.checks.completeness import describe_box
from evidence_gen.checks.outcomes import AssessedDataset
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.errors import ENOUGH, FEWEST, ModelErrors, PerformanceResult, limit_text, value_text
from evidence_gen.checks.verdicts import Verdict, awaited, inconclusive, joined, met, not_met, unsupplied
from evidence_gen.common.wording import count, percent
from evidence_gen.project.effects import stated_as
from evidence_gen.project.expressions import lookups_of, of_performance, scope_of
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Performance, Project

_IMPROVE = "Improve the model, narrow the ODD, or record a deviation."


class PerformanceCheck(CheckKind):
    name, code, chapter = "performance", "PRF", "performance"
    criteria: tuple[str, ...] = ("confidence", "max_missing")
    tables = ("performance",)
    optional = listed_when_met = True
    applies = "over the set"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope(dataset, name) for name in project.performance for dataset in project.judged_sets(name)]

    def requirement(self, project: Project, name: str) -> str:
        if not name:
            return "The model shall keep the applicant's limits."
        entry = project.performance[name]
        is_share = next(of_performance(project, name)).bind(scope_of(project)).kind == "truth"
        what = "root mean square of" if entry.statistic == "rms" else "share of rows with" if is_share else "mean of"
        when, limit = f", where {entry.when}," if entry.when else "", limit_text(entry, self._limit(entry), is_share)
        return f"The {what} {entry.value}{when} shall be {entry.direction} {limit} {self.applies}."

    def _limit(self, entry: Performance) -> float:
        return entry.limit

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        if scope.name not in assessment.measurements.datasets[scope.dataset].errors:
            return unsupplied("the model")
        found = assessment.once(ModelErrors, scope.dataset, scope.name)
        if not found.errors.rows[0]:
            remedy = "Supply the rows with their predictions, and check `when` and the lookup's `key`."
            verdict = inconclusive(f"No row of the set has a value for {scope.name}.", remedy)
        else:
            verdict = self._verdict(found)
            # A doubt on the draws widens the bounds both ways. The others can only hide errors.
            doubt = assessment.draws[scope.dataset].doubt
            doubts = [*filter(None, [doubt]), *_doubts(assessment, found)]
            if doubt or (doubts and verdict.status != "not-met"):
                cause = replace(joined(doubts), status="inconclusive").because(*awaited([*doubts, verdict]))
                verdict = cause.adding(f"Taken as it stands: {verdict.finding}")
            verdict = verdict.adding(*_caveats(assessment, found))
        for lookup in lookups_of(assessment.project, scope.name):
            rows = assessment.measurements.lookups[lookup].rows
            if unmatched := rows - assessment.measurements.matched[lookup]:
                unused = f"{unmatched:,} of {count(rows, 'row')} in the lookup {lookup}"
                verdict = verdict.adding(f"{unused} match no row that the model is tested on.")
        return verdict.unless_planned(assessment.measurements.datasets[scope.dataset].planned_rows)

    def _verdict(self, found: ModelErrors) -> Verdict:
        whole, limit = found.whole, f"its limit on {found.name}, {found.limit(found.entry.limit)}"
        figures = f"Over the set, {found.figures(whole, 0)}."
        if whole.states[0] == "within":
            for subject, weighted in found.weighted.items():
                if found.entry.sign * (weighted.estimate - found.entry.limit) > 0:
                    estimate = value_text(found.entry, weighted.estimate, found.is_share)
                    finding = f"Weighted to the target of {subject}, the model reaches {estimate} and misses {limit}."
                    return inconclusive(f"{finding} {figures}", f"Add {found.noun}s where {subject} is short.")
            return met(f"The model keeps {limit}. {figures}")
        if whole.states[0] == "beyond":
            return not_met(f"The model misses {limit}: over the set, {found.figures(whole, 0)}.", _IMPROVE)
        finding = f"The set has too few {found.noun}s to show whether the model keeps {limit}. {figures}"
        if found.errors.missing[0]:
            finding = f"The rows that have a value do not show whether the model keeps {limit}. {figures}"
            return inconclusive(finding, f"The missing predictions, or more {found.noun}s, would settle this.")
        return inconclusive(finding, f"More {found.noun}s would settle this: at least {ENOUGH}, more near the limit.")

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        entry, measured = assessment.project.performance[scope.name], assessment.measurements.datasets[scope.dataset]
        bindings, identity = assessment.bindings, assessment.project.datasets[scope.dataset].group
        errors = measured.errors.get(scope.name)
        found = errors and (errors.rows[0], errors.mean[0])  # which follow exactly from whole numbers
        return stated_as(entry, "criterion"), bindings.model, bindings.odd, file_hashes(measured), identity, found

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        return []


class CellPerformanceCheck(PerformanceCheck):
    name, code = "cell-performance", "PRC"
    criteria = ("confidence", "max_missing", "max_incomplete", "completeness")
    applies = "in every cell that completeness requires"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        scopes = (each for each in super().scopes(project) if each.dataset in project.within_odd)
        return [each for each in scopes if project.performance[each.name].per_cell is not None]

    def _limit(self, entry: Performance) -> float:
        return entry.per_cell or 0

    def _verdict(self, found: ModelErrors) -> Verdict:
        states = [state for table in found.cells for state in table.states if state]
        limit = f"its limit on {found.name}, {found.limit(self._limit(found.entry))}"
        cells = count(len(states), "cell")
        if not states:
            return inconclusive("The ODD has no cell to judge.", "Add a parameter that varies.")
        unknown = f"{states.count('undecided'):,} of {cells}"
        if beyond := states.count("beyond"):
            finding = f"The model misses {limit}, in {beyond:,} of {cells}{_worst(found, 'beyond')}."
            return not_met(finding + (f" {unknown} are undecided." if "undecided" in states else ""), _IMPROVE)
        if "undecided" not in states:
            return met(f"The model keeps {limit}, in each of {cells}{_worst(found, 'within')}.")
        finding = (
            f"In {unknown}, too few {found.noun}s have a value to show whether the model keeps {limit}"
            f"{_worst(found, 'undecided')}. No cell is shown to miss it."
        )
        return inconclusive(finding, f"More {found.noun}s there would settle this. performance.csv lists the cells.")

    def exhibits(self, dataset: AssessedDataset | None, scope: CheckScope) -> list[Exhibit]:
        drawn = [("figure", "errors", scope.dataset, scope.name)] if dataset and dataset.basis == "rows" else []
        return [*drawn, ("table", "performance")]


def _worst(found: ModelErrors, state: str) -> str:
    """The cell in this state with the worst estimate, among those with enough flights to speak of."""
    cells = [
        (table, at)
        for table in found.cells
        for at, own in enumerate(table.states)
        if own == state and table.flights[at] >= FEWEST
    ]
    if not cells:
        return ""
    table, at = max(cells, key=lambda cell: found.entry.sign * (cell[0].estimates[cell[1]] or 0))
    place = list(map(int, np.unravel_index(at, found.domain.shape(table.names))))
    where = describe_box(found.domain, table.names, place, place)
    return f"; the worst of them is {where}, where {found.figures(table, at)}"


def _doubts(assessment: Assessment, found: ModelErrors) -> Iterator[Verdict]:
    """Why the model may be worse than it seems."""
    errors, most = found.errors, found.domain.criteria.max_missing
    rows = errors.rows[0] + errors.missing[0]
    if infinite := errors.sorts["infinite"]:
        yield inconclusive(f"The value is infinite in {count(infinite, 'row')}.", "Correct them, or cap it with `min`.")
    if errors.missing[0] > exact(most) * rows:
        lacking = f"{errors.missing[0]:,} of {count(rows, 'row')}"
        finding = f"The model's result is unknown in {lacking}, which have no value; the limit is {percent(most)}."
        yield inconclusive(finding, "Supply the missing predictions, or say with `when` which rows count.")
    if assessment.independence.status not in ("met", "open"):
        finding = "The sets are not shown to be independent, so the model may have learnt from this one."
        yield inconclusive(finding, "Close the gap in independence.").because("independence")


def _caveats(assessment: Assessment, found: ModelErrors) -> Iterator[str]:
    """What the figures do not show."""
    if lacking := found.errors.missing[0]:
        yield f"It leaves out {count(lacking, 'row')} with no value."
    if dropped := assessment.datasets[found.dataset].filtered:
        yield f"The set's filter drops {count(dropped, 'row')}, on which the model is not judged."
    if found.errors.sorts["negative"] and found.entry.sign > 0:
        yield "Some values are negative, and lower the mean."
    if assessment.project.role(found.dataset) != "test" or assessment.independence.status == "open":
        yield "Nothing shows that the model has not learnt from this set."


def performance_of(assessment: Assessment, dataset: str) -> dict[str, PerformanceResult]:
    """As `results.json` keeps it. It rests on `Assessment.datasets`, so no kind can store it there."""
    results = {}
    for name in assessment.measurements.datasets[dataset].errors:
        found, verdict = assessment.once(ModelErrors, dataset, name), inconclusive("This is shown, not judged.", "")
        if dataset in assessment.project.judged_sets(name):
            verdict = assessment.result(PerformanceCheck.name, CheckScope(dataset, name))
        results[name] = found.result(verdict)
    return results
