"""Whether a set holds each named scenario, and what it holds at the ODD's edges (method, "Completeness")."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.outcomes import AssessedDataset, Extreme, ScenarioResult
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.pair_tables import PairTables
from evidence_gen.checks.verdicts import compose, met, not_met, unsupplied
from evidence_gen.common.wording import count
from evidence_gen.odd.domain import Domain
from evidence_gen.project.effects import stated_as
from evidence_gen.project.expressions import parameters_in
from evidence_gen.project.model import Project
from evidence_gen.scan.collectors.groups import extremes


class ScenarioCheck(CheckKind):
    name, code, chapter = "scenario", "SCN", "completeness"
    optional, follows = True, "completeness"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope(dataset, name) for dataset in project.within_odd for name in project.scenarios]

    def requirement(self, project: Project, name: str) -> str:
        if not name:
            return "Each data set shall hold the draws that each scenario needs."
        least = count(project.scenarios[name].min_draws, "independent draw")
        return f"Each data set shall hold at least {least} in the scenario {name}."

    def judge(self, assessment: Assessment, scope: CheckScope) -> ScenarioResult:
        """Like completeness it is a plain fact about the data, so too few draws are never put down to chance."""
        measured, draws = assessment.measurements.datasets[scope.dataset], assessment.draws[scope.dataset]
        if measured.tally is None:
            return compose(ScenarioResult, unsupplied("scenarios"))
        tally, least = measured.tally.scenarios[scope.name], assessment.project.scenarios[scope.name].min_draws
        found, or_more, held = tally.rows, False, count(tally.rows, "row")
        if tally.groups.most:
            found = len(tally.groups.codes)
            or_more = found == tally.groups.most
            held += f" from {'at least ' if or_more else ''}{count(found, draws.noun)}"
        needs = count(least, draws.noun)
        finding = f"The {scope.dataset} set has {held} in the scenario {scope.name}, which needs {needs}."
        verdict = draws.doubt or met(finding)
        if found < least:
            if tally.outside:
                finding += f" In it but outside the ODD, and so not counted: {count(tally.outside, 'row')}."
            more = count(least - found, f"more {draws.noun}")
            verdict = not_met(finding, f"Add {more} in it, or record a deviation.")
        verdict = verdict.unless_planned(measured.planned_rows)
        return compose(ScenarioResult, verdict, rows=tally.rows, draws=found, or_more=or_more)

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        if dataset not in assessment.project.within_odd:
            return {}
        names = assessment.project.scenarios
        results = {name: assessment.result(self.name, CheckScope(dataset, name)) for name in names}
        tables = assessment.pair_tables.get(dataset)
        return {"scenarios": results, "extremes": _draws_at_extremes(assessment.domain, tables) if tables else []}

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measured, result = assessment.measurements.datasets[scope.dataset], assessment.once(self.judge, scope)
        declared = stated_as(assessment.project.scenarios[scope.name], "definition", "criterion", "reason")
        counts = (result.rows, result.draws) if measured.tally else file_hashes(measured)
        return declared, assessment.bindings.odd, counts

    def parameters(self, project: Project, dataset: AssessedDataset | None, scope: CheckScope) -> Iterable[str]:
        return parameters_in(project, project.scenarios[scope.name].when, on_odd=True)


def _draws_at_extremes(domain: Domain, tables: PairTables) -> list[Extreme]:
    """The draws at each range's ends and each pair's corners. They are groups where the set has any, else rows."""
    listed, first_groups = extremes(domain), tables.tally.extreme_groups
    groups = first_groups.per_place(sum(2 ** len(names) for names in listed))
    found, start = [], 0
    for names in listed:
        ends = np.ix_(*([0, -1] for _ in names))
        rows = tables.table(names)
        if len(names) == 1:
            rows = domain.axes[names[0]].cells.total(tables.tally.parameters[names[0]].atoms).astype(np.int64)
        if groups is not None:
            draws = groups[start : start + 2 ** len(names)]
        elif rows is not None and tables.draws.groups is None:
            draws = rows[ends].ravel()
        else:
            continue
        start += len(draws)
        required = domain.required(names)[ends].ravel()
        in_odd = [int(each) if needed else None for each, needed in zip(draws, required, strict=True)]
        found.append(Extreme(names, in_odd, first_groups.most or None))
    return found
