"""The checks on rows that cannot be counted: those outside the ODD, and those with missing values."""

from collections.abc import Iterator
from dataclasses import replace

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope
from evidence_gen.checks.outcomes import AssessedDataset
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.verdicts import UNCONFIRMED, Verdict, inconclusive, met, no_rows, not_met, unsupplied
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.odd.domain import Domain
from evidence_gen.project.descriptions import exceptions
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Criteria, Project

_REASSESS = (
    "Check the units, and reassess the ODD. If those rows are rightly outside it, "
    "select them with `where` into a set of their own with `role: robustness`."
)
_FILL_IN = "Find out why values are missing, and fill them in. For a column with a lower rate, set `hold`."


class OutsideCheck(CheckKind):
    name, code, chapter = "outside", "OUT", "data"
    tables = ("rows",)
    criteria = ("max_outside",)
    listed_when_met = True

    def requirement(self, project: Project, name: str) -> str:
        text = f"At most {percent(project.criteria.max_outside)} of each data set's rows shall lie outside the ODD."
        return text + exceptions(project, "", lambda criteria: percent(criteria.max_outside))

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        project, dataset = assessment.project, assessment.datasets[scope.dataset]
        if dataset.outside is None:
            return unsupplied("rows outside the ODD")
        limit = project.criteria_for(scope.dataset).max_outside
        verdict = _judge_share(scope.dataset, "outside the ODD", dataset.outside, dataset, limit, _REASSESS)
        unconfirmed = [name for name, parameter in project.odd.items() if not parameter.confirmed]
        if verdict.status == "met" and unconfirmed:
            return UNCONFIRMED.because(*(f"target/odd/{name}" for name in unconfirmed))
        if causes := main_causes(assessment.domain, dataset):
            verdict = replace(verdict, finding=f"{verdict.finding.removesuffix('.')}: {causes}.")
        if dataset.rows and dataset.filtered:
            dropped = f"{count(dataset.filtered, 'row')} ({filtered_share(dataset)} of those read)"
            return verdict.adding(f"That leaves out {dropped} that the set's filter dropped.")
        return verdict

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        if measured.tally is None:
            return file_hashes(measured)
        causes = {text: rows for rows, text in _causes(assessment.domain, assessment.datasets[scope.dataset]) if rows}
        return measured.tally.rows, measured.tally.outside, causes, assessment.bindings.odd


def _judge_share(name: str, what: str, part: int, dataset: AssessedDataset, limit: float, remedy: str) -> Verdict:
    """Whether `part` rows are within the `limit`, which is a share of the set."""
    if not (rows := dataset.rows):
        return no_rows(dataset.filtered)
    share = f"The {name} set has {part:,} of {count(rows, 'row')} {what} ({percent(part / rows, limit, decimals=2)})"
    if part <= exact(limit) * rows:
        return met(f"{share}, within the limit of {percent(limit, limit)}.").unless_planned(dataset.planned_rows)
    return not_met(f"{share}, above the limit of {percent(limit, limit)}.", remedy)


def filtered_share(dataset: AssessedDataset) -> str:
    """Of the rows read. It stands beside the share outside the ODD, which a filter can make as small as it likes."""
    return percent(dataset.filtered / (dataset.filtered + (dataset.rows or 0))) if dataset.filtered else ""


def main_causes(domain: Domain, dataset: AssessedDataset) -> str:
    """Why rows lie outside the ODD, the most frequent first. One row may have several."""
    ranked = sorted(_causes(domain, dataset), key=lambda cause: -cause[0])
    return listing([f"{text} ({rows:,})" for rows, text in ranked if rows], 4)


def _causes(domain: Domain, dataset: AssessedDataset) -> Iterator[tuple[int, str]]:
    for name, axis in domain.axes.items():
        result = dataset.parameters[name]
        for case in domain.cases.get(name, ()):
            own, (low, high) = dataset.parameters[case.key], case.parameter.bounds
            if case.parameter.categories != axis.parameter.categories:
                yield own.above or 0, f"{name} not allowed where {case.condition}"
            elif axis.ordered:
                if low > axis.parameter.bounds[0]:
                    yield own.below or 0, f"{name} too low where {case.condition}"
                if high < axis.parameter.bounds[1]:
                    yield own.above or 0, f"{name} too high where {case.condition}"
        yield result.below or 0, f"{name} too low"
        yield result.above or 0, f"{name} too high"
        yield from ((rows, f"unknown {name} '{text}'") for text, rows in result.unknown.items())
    yield from ((rows, f"exclusion {at}") for at, rows in enumerate(dataset.in_exclusion or (), 1))


class MissingCheck(CheckKind):
    """A check with a parameter's name is on its values. One without is on the set's incomplete rows."""

    name, code, chapter = "missing", "MIS", "data"
    tables = ("rows",)
    criteria = ("max_missing",)

    def scopes(self, project: Project) -> Iterator[CheckScope]:
        for key in project.within_odd:
            dataset = project.datasets[key]
            yield from (CheckScope(key, name) for name in project.odd)
            if _limits_rows(project, key) and not (dataset.counts or dataset.reported):
                yield CheckScope(key)

    def requirement(self, project: Project, name: str) -> str:
        def share(criteria: Criteria) -> str:
            if name:
                return percent(criteria.max_missing)
            limit = criteria.incomplete_limit(project.parameter_criteria)
            return percent(limit, limit)

        usual, others = share(project.criteria_for(parameter=name)), exceptions(project, name, share)
        if not name:
            is_filtered = any(each.where for each in project.datasets.values())
            filters = " or a value that its filter needs" if is_filtered else ""
            return f"At most {usual} of each data set's rows shall lack any parameter{filters}.{others}"
        return f"{name} shall be missing in at most {usual} of each data set's rows.{others}"

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        dataset = assessment.datasets[scope.dataset]
        criteria = assessment.project.criteria_for(scope.dataset, scope.name)
        if not scope.name:
            return _judge_rows(scope.dataset, dataset, _limit(assessment.project, scope.dataset))
        if (missing := dataset.parameters[scope.name].missing) is None:
            return unsupplied("missing values")
        return _judge_share(scope.dataset, f"without {scope.name}", missing, dataset, criteria.max_missing, _FILL_IN)

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        measured = assessment.measurements.datasets[scope.dataset]
        if measured.tally is None:
            return file_hashes(measured)
        if not scope.name:  # bound here and not in `criteria`, so a new limit on rows spares the parameters' records
            tally = measured.tally
            return tally.rows, tally.incomplete, tally.filtered_missing, _limit(assessment.project, scope.dataset)
        return measured.tally.rows, measured.tally.parameters[scope.name].missing


def _limit(project: Project, dataset: str) -> float:
    return project.criteria_for(dataset).incomplete_limit(project.parameter_criteria)


def _limits_rows(project: Project, dataset: str) -> bool:
    """Whether incomplete rows need a check of their own. They do not where the parameters' limits already imply it."""
    if project.criteria_for(dataset).max_incomplete is not None or project.datasets[dataset].where:
        return True
    together = min(float(sum(exact(project.criteria_for(dataset, name).max_missing) for name in project.odd)), 1.0)
    return _limit(project, dataset) < together


def _judge_rows(name: str, dataset: AssessedDataset, limit: float) -> Verdict:
    if dataset.incomplete is None:
        return inconclusive("The version that read the data did not count incomplete rows.", "Assess the data again.")
    verdict = _judge_share(name, "lacking a parameter", dataset.incomplete, dataset, limit, _FILL_IN)
    if verdict.status != "met" or not (dropped := dataset.filtered_missing):
        return verdict
    lacking, rows = dataset.incomplete + dropped, (dataset.rows or 0) + dropped
    finding = (
        f"The set's filter dropped {count(dropped, 'row')} for lack of a value. Counting them, "
        f"{percent(lacking / rows, limit, decimals=2)} of the rows are incomplete"
    )
    if lacking <= exact(limit) * rows:
        return verdict.adding(f"{finding}.")
    remedy = "Fill the values in. If such rows are no part of the set, say so: `where: not missing(COLUMN) and …`."
    return inconclusive(f"{finding}, above the limit of {percent(limit, limit)}.", remedy)
