"""Whether the test data is apart from the training and validation data (method, "Independence")."""

from collections.abc import Iterable, Mapping, Sequence

from evidence_gen.checks.base import (
    Assessment,
    CheckKind,
    Exhibit,
    Scope,
)
from evidence_gen.checks.bindings import file_hashes, shared_counts
from evidence_gen.checks.outcomes import (
    AssessedDataset,
    IndependenceResult,
    Verdict,
    compose,
    inconclusive,
    met,
    not_met,
)
from evidence_gen.common.wording import count, listing, measure
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import FileRecord, Overlap

CORRELATED = 0.9
_NAME_GROUP = "Name a `group` that all sets number alike."


class IndependenceCheck(CheckKind):
    name, code, chapter, about = "independence", "IND", "independence", "all datasets"
    listed_when_met = True

    def scopes(self, project: Project) -> Iterable[Scope]:
        roles = {project.role(name) for name in project.datasets}
        return [Scope()] if "test" in roles and len(roles) > 1 else []

    def requirement(self, project: Project, name: str) -> str:
        return "The test data shall share no row and no group with the training or validation data."

    def judge(self, assessment: Assessment, scope: Scope) -> Verdict:
        result = assessment.independence
        assert result.status != "open"  # there is then no such check
        return Verdict(status=result.status, finding=result.finding, remedy=result.remedy)

    def bound_to(self, assessment: Assessment, scope: Scope) -> object:
        project, measurements = assessment.project, assessment.measurements
        sets = {name: (project.role(name), file_hashes(each)) for name, each in measurements.datasets.items()}
        return sets, shared_counts(measurements.overlap)

    def exhibits(self, dataset: AssessedDataset | None, scope: Scope) -> list[Exhibit]:
        return [("table", "identity")]


def identity_used(overlap: Overlap) -> str:
    rows = f"{'id' if overlap.identity == 'id' else 'ODD values'} ({listing(overlap.rows.columns)})"
    groups = f", and groups by {listing(overlap.groups.columns)}" if overlap.groups else ""
    return f"Rows were compared by {rows}{groups}."


def judge_overlap(overlap: Overlap, others: str, correlations: Mapping[str, float | None]) -> Verdict:
    """`others` names the other side in a sentence. `correlations` holds each compared table's."""
    rows, groups, used = overlap.rows, overlap.groups, identity_used(overlap)
    sets = listing(overlap.checked)
    if (rows.count and overlap.identity == "id") or (groups and groups.count):
        shared = [count(rows.count, "row"), *([count(groups.count, "group")] if groups else [])]
        finding = f"Shared between {sets} and {others}: {listing(shared)}. {used}"
        return not_met(finding, "Split the data again, by whole groups.")
    if rows.count:
        finding = (
            f"The values of {count(rows.count, 'row')} of {sets} also occur in {others}, perhaps by chance. {used}"
        )
        return inconclusive(finding, "Name the `id` columns on both sides.")
    if blank := max(rows.unidentified, groups.unidentified if groups else 0):
        finding = f"No match was found, but the id or group is empty in {count(blank, 'row')}. {used}"
        return inconclusive(finding, "Fill in every row's id and group.")
    if unlike := rows.unlike or (groups.unlike if groups else ""):
        finding = f"No match was found, but the spelling could hide one: {unlike}. {used}"
        return inconclusive(finding, "Write ids and groups alike in every file.")
    if overlap.ids_unused:
        finding = f"No values match, but the ids were not compared, since not all sets state them alike. {used}"
        return inconclusive(finding, "Name an `id` that all sets number alike.")
    for name, correlation in correlations.items():
        if groups is None and correlation is not None and correlation > CORRELATED:
            finding = (
                f"No row is shared, but neighbouring rows of {name} correlate at "
                f"r = {measure(correlation, [CORRELATED], 3)} and groups were not compared: "
                f"trajectories split row by row leak without sharing a row. {used}"
            )
            return inconclusive(finding, _NAME_GROUP)
    return met(f"No row{' or group' if groups else ''} of {sets} occurs in {others}. {used}")


def independence(
    datasets: Mapping[str, AssessedDataset], overlap: Overlap | None, confirmed: bool
) -> IndependenceResult:
    """`confirmed` says that the user has confirmed every parameter of the ODD."""
    roles = {dataset.role for dataset in datasets.values()}
    if "test" not in roles or roles == {"test"}:
        lacking = "training or validation" if "test" in roles else "test"
        return IndependenceResult(status="open", finding=f"There is no {lacking} set, so nothing was compared.")
    verdict = None
    if overlap:
        correlations = {name: datasets[name].sampling.correlation for name in (*overlap.checked, *overlap.others)}
        verdict = judge_overlap(overlap, listing(overlap.others, joint="or"), correlations)
    if verdict is None or verdict.status == "met":
        sides = [
            [file for n, d in datasets.items() if (d.role == "test") == test for file in d.files]
            for test in (True, False)
        ]
        verdict = _uncompared(datasets) or same_file(*sides) or _ungrouped(datasets, overlap) or verdict
    assert verdict is not None  # without an overlap, some set is an import or has no role
    if verdict.status == "met" and overlap and overlap.identity == "values" and not confirmed:
        finding = f"No values match, but the ODD was taken from the data and is not confirmed. {identity_used(overlap)}"
        verdict = inconclusive(finding, "Confirm the ODD, or name the `id` columns.")
    return compose(
        IndependenceResult,
        verdict,
        shared_rows=overlap.rows.count if overlap else None,
        shared_groups=overlap.groups.count if overlap and overlap.groups else None,
        overlap=overlap,
    )


def same_file(checked: Sequence[FileRecord], others: Sequence[FileRecord]) -> Verdict | None:
    """Ids that are declared differently on two sides do not make one file into two."""
    known = {(file.sha256, file.part): file.path for file in others if file.rows}
    for file in checked:
        if twin := known.get((file.sha256, file.part)):
            alias = "" if twin == file.path else f", once as {twin}"
            finding = f"{file.path} is read on both sides{alias}."
            return inconclusive(finding, "Give each side its own data.")
    return None


def _ungrouped(datasets: Mapping[str, AssessedDataset], overlap: Overlap | None) -> Verdict | None:
    """Shuffling hides the correlation between neighbours, but a declared group still says that rows belong together."""
    grouped = [name for name, d in datasets.items() if 0 < (d.sampling.groups or 0) < (d.rows or 0) - (d.outside or 0)]
    if overlap is None or overlap.groups or not grouped:
        return None
    finding = (
        f"No row is shared, but the rows of {listing(grouped)} come in groups, and groups were not compared: "
        f"a group split between sets leaks without sharing a row. {identity_used(overlap)}"
    )
    return inconclusive(finding, _NAME_GROUP)


def _uncompared(datasets: Mapping[str, AssessedDataset]) -> Verdict | None:
    causes: Sequence[tuple[list[str], str, str]] = (
        ([n for n, d in datasets.items() if d.basis != "rows"], "imported results hold no rows", "Supply the rows."),
        ([n for n, d in datasets.items() if d.role is None], "no role is stated", "State each set's `role`."),
        ([n for n, d in datasets.items() if not d.rows], "there are no rows", "Supply the data."),
    )
    for names, cause, remedy in causes:
        if names:
            return inconclusive(f"{listing(names)} could not be compared: {cause}.", remedy)
    return None
