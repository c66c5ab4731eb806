"""The check, and the way to a subject's result from whatever the data set supplies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit, ResolvedTarget
from evidence_gen.checks.outcomes import AssessedDataset, ParameterResult
from evidence_gen.checks.representativeness.counted import Counted, from_counts
from evidence_gen.checks.representativeness.reported import from_reported
from evidence_gen.checks.representativeness.views import find_steps, has_default_bins
from evidence_gen.checks.shared.bindings import shared_counts
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.checks.shared.parts import Parts, bin_parts
from evidence_gen.checks.verdicts import RESPLIT, Status, awaited, compose, inconclusive, met, unsupplied, worst
from evidence_gen.common.wording import count, listing, measure, number, percent
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.project.cases import cases_of
from evidence_gen.project.descriptions import distribution, exceptions, extent
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Criteria, Parameter, Project
from evidence_gen.scan.collectors.parameters import ParameterTally
from evidence_gen.scan.measurements import Measured
from evidence_gen.stats.bounds import Sample
from evidence_gen.stats.measures import V_LIMITS, tier_limits
from evidence_gen.stats.power import draws_needed

_OF_SOURCE = ("rows_needed", "further_draws", "kl_estimate", "kl_interval", "v_estimate", "v_interval")


class RepresentativenessCheck(CheckKind):
    name, code, chapter = "representativeness", "REP", "representativeness"
    criteria = ("confidence", "min_draws", "min_per_bin", "min_share", "scope")
    listed_when_met = True

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return (CheckScope(dataset, name) for dataset in project.within_odd for name in project.odd)

    def requirement(self, project: Project, name: str) -> str:
        parameter = project.odd[name]
        if parameter.kind == "constant":
            return f"Each data set shall hold {name} at {extent(parameter)}."
        demand = partial(_demand, parameter, project.criteria)
        if parameter.is_coverage_only:
            text = f"Each data set shall cover {name}, with {demand(project.criteria_for(parameter=name))}."
        else:
            cases = cases_of(name, project.odd).items()
            target = distribution(parameter.target, parameter.unit)
            if cases:
                target = "; ".join(f"{distribution(case.target, case.unit)} where {each}" for each, case in cases)
            text = (
                f"Each data set shall hold enough rows in every bin of {name} and follow its target, {target}, "
                f"with {demand(project.criteria_for(parameter=name))}."
            )
            if not cases and has_default_bins(parameter):
                text += " Its bins are joined into bands for this, each with about a tenth of the target."
        return text + exceptions(project, name, demand)

    def judge(self, assessment: Assessment, scope: CheckScope) -> ParameterResult:
        """`scope.name` may also be the key of one case. A parameter with cases gets the worst of their results."""
        dataset, key, domain = scope.dataset, scope.name, assessment.domains[scope.dataset]
        target = assessment.targets[dataset][key]
        if assessment.project.role(dataset) == "robustness":
            target = ResolvedTarget(None)
        measured, draws = assessment.measurements.datasets[dataset], assessment.draws[dataset]
        result = assess_subject(domain, domain.subjects[key], measured, draws, target, dataset)
        if dataset in assessment.project.split_sets and domain.subjects[key].parameter.kind != "constant":
            result = _in_split(assessment, scope, result)
        if cases := domain.cases.get(key):
            results = {case.key: assessment.once(self.judge, CheckScope(dataset, case.key)) for case in cases}
            return _worst_of_cases(result, cases, results)
        return result

    def stored(self, assessment: Assessment, dataset: str) -> dict[str, Any]:
        results = {key: assessment.result(self.name, CheckScope(dataset, key)) for key in assessment.domain.subjects}
        return {"parameters": results, "representativeness": representativeness_of(assessment, dataset)}

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        bindings, measurements, name = assessment.bindings, assessment.measurements, scope.name
        results = assessment.datasets[scope.dataset].parameters
        overlap = measurements.reference_overlaps.get(name, {}).get(scope.dataset)
        source = assessment.project.split_sets if scope.dataset in assessment.project.split_sets else ()
        return (
            stated_as(assessment.project.odd[name], "definition", "criterion", without=("cells",)),
            assessment.project.criteria_for(scope.dataset).band(assessment.project.odd[name].tier),
            bindings.target(name),
            bindings.counted(measurements.datasets[scope.dataset], name),
            results[name].counts,
            shared_counts(overlap),
            stated_as(assessment.project.datasets[scope.dataset], "identity", "assumption", without=("role", "id")),
            *(
                (bindings.counted(measurements.datasets[scope.dataset], case.key), results[case.key].counts)
                for case in assessment.domain.cases.get(name, ())
            ),
            *(bindings.counted(measurements.datasets[each], name) for each in source),
        )

    def parts(self, assessment: Assessment, scope: CheckScope) -> Parts | None:
        criteria = assessment.project.criteria_for(scope.dataset, scope.name)
        return bin_parts(assessment.domain, scope.name, assessment.datasets[scope.dataset].parameters, criteria)

    def exhibits(self, dataset: AssessedDataset | None, scope: CheckScope) -> list[Exhibit]:
        results = dataset.parameters if dataset else {}
        subjects = [*failing_cases(scope.name, results), scope.name] if dataset else []
        figures = [("figure", "distribution", key) for key in subjects if len(results[key].counts or ()) > 1]
        return [*figures, ("table", "coverage", scope.dataset)]


def source_result(assessment: Assessment, key: str) -> ParameterResult:
    """One subject in all sets of the split source together (docs/split.md)."""
    sets, measured, draws = assessment.project.split_sets, assessment.measurements.datasets, assessment.draws
    domain, subject = assessment.domains[sets[0]], assessment.domain.subjects[key]
    parts = list(filter(None, (counted_rows(domain, subject, measured[name], draws[name]) for name in sets)))
    tally = reduce(ParameterTally.merge, (each.tally for each in parts if each.tally))
    per_bin = [each.groups_per_bin for each in parts if each.groups_per_bin is not None]
    whole = Counted(
        Sample.together([each.sample for each in parts]),
        assessment.source_draws,
        tally,
        np.sum(per_bin, axis=0) if per_bin else None,
        assessment.project.source_of(sets[0]),
        find_steps(subject.axis, tally.atoms),
    )
    target = min((assessment.targets[name][key] for name in sets), key=lambda each: not each.doubt)
    result = from_counts(subject.axis, whole, target, domain.overridden(subject.parameter.criteria))
    return result.unless_planned(sum(measured[name].planned_rows for name in sets))


def _in_split(assessment: Assessment, scope: CheckScope, own: ParameterResult) -> ParameterResult:
    """The source must be met as a whole, and the set must pass the paper's rule on its own rows."""
    project, name, axis = assessment.project, scope.dataset, assessment.domain.subjects[scope.name].axis
    whole, source = assessment.once(source_result, scope.name), project.source_of(name)
    own = replace(own, **{key: getattr(whole, key) for key in _OF_SOURCE})
    if own.status == "not-met":
        return replace(own, remedy=RESPLIT) if whole.status == "met" else own
    if whole.status != "met":
        first = f"{RepresentativenessCheck.name}/{project.split_sets[0]}/{axis.name}"
        own = replace(own, notes=whole.notes)
        own = own.with_verdict(whole.after(f"The {name} set is split from {source}, and rests on it."))
        return own.because(*(whole.waits_for if name == project.split_sets[0] else [first]))
    if (sampling := assessment.result("sampling", CheckScope(name))).status != "met":
        return own.with_verdict(sampling.because("sampling"))
    kl, v, rows = own.judged.kl, own.judged.cramers_v, "its own rows also cover every bin"
    is_within = bool(own.counted) and not own.gaps
    if kl is not None and v is not None:
        limits = tier_limits(project.criteria_for(name, axis.name), axis.parameter.tier)
        is_within = not own.indicative and kl < limits[0] and v < limits[1]
        rows = f"its own rows also pass, with V = {measure(v, V_LIMITS)}"
    if not is_within:
        finding = f"The source {source} passes, but not the rows of {name}. {own.finding}"
        return own.with_verdict(inconclusive(finding, RESPLIT))
    finding = f"The source {source} passes as a whole. The {name} set is split from it, and {rows}."
    return replace(own, gaps=[], advice=[]).with_verdict(met(finding))


def _demand(parameter: Parameter, usual: Criteria, criteria: Criteria) -> str:
    """What a pass takes. The gate's own numbers are spelled out where they are not the project's."""
    if parameter.is_coverage_only:
        text = f"at least {count(draws_needed(criteria), 'draw')} in every bin"
    else:
        kl_limit, v_limit = tier_limits(criteria, parameter.tier)
        text = (
            f"KL below {number(kl_limit)} and V below {number(v_limit)}, "
            f"the latter with {percent(criteria.confidence)} confidence"
        )
        if draws_needed(criteria) != draws_needed(usual):
            text += f", and at least {count(draws_needed(criteria), 'draw')} in every bin"
        if (share := criteria.least_share(parameter.tier)) != usual.least_share(parameter.tier):
            text += f", and at least {percent(share, share)} of each bin's expected rows"
    if criteria.min_draws != usual.min_draws:
        text += f", from at least {count(criteria.min_draws, 'draw')}"
    return text


def representativeness_of(assessment: Assessment, dataset: str) -> Status:
    """The worst status of the set's subjects, which is the first stage of the paper's loop."""
    scopes = (CheckScope(dataset, key) for key in assessment.domain.subjects)
    return worst(assessment.result(RepresentativenessCheck.name, scope).status for scope in scopes)


def assess_subject(
    domain: Domain, subject: Subject, measured: Measured, draws: Draws, target: ResolvedTarget, dataset: str = "data"
) -> ParameterResult:
    """`domain` holds the data set's criteria, and `dataset` is its name."""
    axis, key, own = subject.axis, subject.key, domain.overridden(subject.parameter.criteria)
    if counted := counted_rows(domain, subject, measured, draws):
        return from_counts(axis, replace(counted, dataset=dataset), target, own).unless_planned(measured.planned_rows)
    if measured.reported and key in measured.reported:
        return from_reported(axis, measured.reported[key], draws, target, own.criteria)
    verdict = unsupplied(key, "Its rows or its counts per bin would settle this.")
    return compose(ParameterResult, verdict, edges=axis.bins.edges.tolist())


def counted_rows(domain: Domain, subject: Subject, measured: Measured, draws: Draws) -> Counted | None:
    """None where an import gives no counts for the subject."""
    if measured.tally is None:
        counts = (measured.counts or {}).get(subject.key)
        return None if counts is None else Counted(draws.sample(counts.astype(np.float64)), draws)
    tally = measured.tally.parameters[subject.key]
    sizes = [len(each.axis.bins) for each in domain.subjects.values()]
    groups = measured.tally.bin_groups.per_place(sum(sizes))
    if groups is not None:
        groups = np.split(groups, np.cumsum(sizes))[list(domain.subjects).index(subject.key)]
    sample = draws.sample(subject.axis.bins.total(tally.atoms), tally)
    steps = find_steps(subject.axis, tally.atoms)
    return Counted(sample, draws, tally, None if groups is None else groups.astype(np.float64), steps=steps)


def _worst_of_cases(
    whole: ParameterResult, cases: Sequence[Subject], results: Mapping[str, ParameterResult]
) -> ParameterResult:
    """`whole` gives the counts over all cases together, which have no target. The worst case speaks for the rest."""
    conditions = {case.key: case.condition for case in cases if case.condition}
    given = conditions[cases[0].key].given
    if not (failing := failing_cases(cases[0].axis.name, results)):
        verdict = met(f"Each case of {given} is met: {listing((each.label for each in conditions.values()), 8)}.")
    else:
        statuses = listing((f"{conditions[key].label} ({results[key].status.replace('-', ' ')})" for key in failing), 8)
        verdict = results[failing[0]].after(f"Where {conditions[failing[0]]}:")
        verdict = verdict.adding(f"Gaps lie in {len(failing)} of the {len(cases)} cases of {given}: {statuses}.")
    notes = []
    for text in dict.fromkeys(text for each in results.values() for text in each.notes):
        labels = (conditions[key].label for key, each in results.items() if text in each.notes)
        notes.append(f"Where {given} is {listing(labels, 6, 'or')}: {text}")
    advice = dict.fromkeys(text for each in results.values() for text in each.advice)
    return replace(whole, notes=notes, advice=list(advice)).with_verdict(verdict.because(*awaited(results.values())))


def failing_cases(name: str, results: Mapping[str, ParameterResult]) -> list[str]:
    """The keys of a parameter's cases that do not pass. The one that its finding quotes comes first."""
    keys = [key for key, result in results.items() if key.startswith(f"{name}[") and result.status != "met"]
    return sorted(keys, key=lambda key: (results[key].status != "not-met", -(results[key].judged.cramers_v or 0)))
