"""Whether a set's rows amount to enough independent draws (method, "Draws")."""

import math
from typing import Any

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit
from evidence_gen.checks.outcomes import SamplingResult
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.draws import Draws, alike_neighbours, repeated_ids
from evidence_gen.checks.verdicts import Verdict, compose, inconclusive, met
from evidence_gen.common.wording import about, count, listing
from evidence_gen.copies.signs.repeats import named, repeated_images
from evidence_gen.project.descriptions import exceptions
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Criteria, Project, Table
from evidence_gen.scan.measurements import Measurements

_SET_DRAWS = 30  # in each set of a split source. `min_draws` then applies to the source


class SamplingCheck(CheckKind):
    name, code, chapter = "sampling", "SMP", "independence"
    criteria = ("min_draws",)
    listed_when_met = True

    def requirement(self, project: Project, name: str) -> str:
        def demand(criteria: Criteria) -> str:
            return f"at least {count(criteria.min_draws, 'independent draw')}"

        text = f"Each data set shall hold {demand(project.criteria)}."
        if project.split_sets:
            text += f" For split sets that applies to their source, and each shall hold {_SET_DRAWS}."
        return text + exceptions(project, "", demand)

    def judge(self, assessment: Assessment, scope: CheckScope) -> SamplingResult:
        project, name = assessment.project, scope.dataset
        measured, draws = assessment.measurements.datasets[name], assessment.draws[name]
        table, least = project.datasets[name], project.criteria_for(name).min_draws
        verdict = _verdict(name, table, draws, min(least, _SET_DRAWS) if table.split else least)
        if table.split and verdict.status == "met":
            whole = _verdict(f"whole {table.split.source}", table, assessment.source_draws, least)
            verdict = whole.adding(verdict.finding)
        if not draws.refuted and (repeated := repeated_ids(measured)):
            verdict = verdict.adding(f"The id repeats in {count(repeated, 'row')}.")
        if measured.repeated_ids:
            verdict = verdict.adding(f"leaks.csv lists the ids that repeat.{named(measured.repeated_ids)}")
        if measured.copied_flights:
            copies = listing((f"{each.name} with {each.match}" for each in measured.copied_flights), 4)
            verdict = verdict.adding(f"Groups that copy each other count as one: {copies}. leaks.csv lists them.")
        if not draws.doubt:
            verdict = verdict.adding(repeated_images(measured.image_repeats))
        if not draws.doubt and (alike := alike_neighbours(assessment.domain, measured)):
            verdict = verdict.adding(
                f"It is for the applicant to show that the {draws.noun}s were collected independently: neighbours in "
                f"the files resemble each other in {alike}, which sorting may explain."
            )
        verdict = verdict.unless_planned(measured.planned_rows)
        return compose(SamplingResult, verdict, draws, draws=None if draws.doubt else draws.effective)

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        return {"sampling": assessment.result(self.name, CheckScope(dataset))}

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measured, draws = assessment.measurements.datasets[scope.dataset], assessment.draws[scope.dataset]
        statement = stated_as(
            assessment.project.datasets[scope.dataset], "identity", "assumption", without=("role", "disjoint")
        )
        counts = measured.tally.rows if measured.tally else file_hashes(measured)
        repeats = [measured.image_repeats.count] if measured.image_repeats else []
        return statement, counts, int(draws.effective), draws.refuted, *repeats

    def image_exhibits(self, measurements: Measurements, scope: CheckScope) -> list[Exhibit]:
        repeats = measurements.datasets[scope.dataset].image_repeats
        return [("figure", "image-copies", scope.dataset, scope.dataset)] if repeats and repeats.examples else []


def _verdict(name: str, table: Table, draws: Draws, least: int) -> Verdict:
    if not draws.effective:
        return inconclusive("No row is counted.", "Supply data inside the ODD, or state the rows of reported measures.")
    if draws.doubt:
        return draws.doubt
    effective = math.floor(draws.effective + 1e-9)
    if draws.groups is None:
        basis = f"The applicant takes the {name} set's {count(effective, 'row')} to be independent"
        reason = f" The stated reason is: {table.independent.removesuffix('.')}."
    else:
        basis, reason = f"Inside the ODD, the {name} set has {count(draws.groups, draws.noun)}", ""
        if effective < draws.groups:
            basis += f", which weigh as {count(effective, 'equal one')}"
    finding = f"{basis}; the minimum is {least:,}.{reason}"
    if effective >= least:
        return met(finding)
    further = (draws.groups or effective) * (least / draws.effective - 1)
    return inconclusive(finding, f"About {count(about(further), f'more {draws.noun}')} like these would settle this.")
