"""Whether the test data is apart from the training and validation data (method, "Independence")."""

from collections.abc import Mapping, Sequence

from evidence_gen.checks.outcomes import DatasetResult, IndependenceResult, Verdict
from evidence_gen.common.wording import count, listing, measure
from evidence_gen.scan.measurements import FileRecord, Overlap

CORRELATED = 0.9
_NAME_GROUP = "Name a `group` that all sets number alike."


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
        return Verdict(status="not-met", finding=finding, remedy="Split the data again, by whole groups.")
    if rows.count:
        finding = (
            f"The values of {count(rows.count, 'row')} of {sets} also occur in {others}, perhaps by chance. {used}"
        )
        return Verdict(status="inconclusive", finding=finding, remedy="Name the `id` columns on both sides.")
    if blank := max(rows.unidentified, groups.unidentified if groups else 0):
        finding = f"No match was found, but the id or group is empty in {count(blank, 'row')}. {used}"
        return Verdict(status="inconclusive", finding=finding, remedy="Fill in every row's id and group.")
    if unlike := rows.unlike or (groups.unlike if groups else ""):
        finding = f"No match was found, but the spelling could hide one: {unlike}. {used}"
        return Verdict(status="inconclusive", finding=finding, remedy="Write ids and groups alike in every file.")
    if overlap.ids_unused:
        finding = f"No values match, but the ids were not compared, since not all sets state them alike. {used}"
        return Verdict(status="inconclusive", finding=finding, remedy="Name an `id` that all sets number alike.")
    for name, correlation in correlations.items():
        if groups is None and correlation is not None and correlation > CORRELATED:
            finding = (
                f"No row is shared, but neighbouring rows of {name} correlate at "
                f"r = {measure(correlation, [CORRELATED], 3)} and groups were not compared: "
                f"trajectories split row by row leak without sharing a row. {used}"
            )
            return Verdict(status="inconclusive", finding=finding, remedy=_NAME_GROUP)
    return Verdict(status="met", finding=f"No row{' or group' if groups else ''} of {sets} occurs in {others}. {used}")


def independence(datasets: Mapping[str, DatasetResult], overlap: Overlap | None, confirmed: bool) -> IndependenceResult:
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
        verdict = Verdict(status="inconclusive", finding=finding, remedy="Confirm the ODD, or name the `id` columns.")
    return IndependenceResult(
        status=verdict.status,
        finding=verdict.finding,
        remedy=verdict.remedy,
        shared_rows=overlap.rows.count if overlap else None,
        shared_groups=overlap.groups.count if overlap and overlap.groups else None,
        overlap=overlap,
    )


def same_file(checked: Sequence[FileRecord], others: Sequence[FileRecord]) -> Verdict | None:
    """Ids that are declared differently on two sides do not make one file into two."""
    known = {(file.sha256, file.reading.split(";")[0]): file.path for file in others if file.rows}
    for file in checked:
        if twin := known.get((file.sha256, file.reading.split(";")[0])):
            finding = f"{file.path} is read on both sides{f', once as {twin}' * (twin != file.path)}."
            return Verdict(status="inconclusive", finding=finding, remedy="Give each side its own data.")
    return None


def _ungrouped(datasets: Mapping[str, DatasetResult], overlap: Overlap | None) -> Verdict | None:
    """Shuffling hides the correlation between neighbours, but a declared group still says that rows belong together."""
    grouped = [name for name, d in datasets.items() if 0 < (d.sampling.groups or 0) < (d.rows or 0) - (d.outside or 0)]
    if overlap is None or overlap.groups or not grouped:
        return None
    finding = (
        f"No row is shared, but the rows of {listing(grouped)} come in groups, and groups were not compared: "
        f"a group split between sets leaks without sharing a row. {identity_used(overlap)}"
    )
    return Verdict(status="inconclusive", finding=finding, remedy=_NAME_GROUP)


def _uncompared(datasets: Mapping[str, DatasetResult]) -> Verdict | None:
    causes: Sequence[tuple[list[str], str, str]] = (
        ([n for n, d in datasets.items() if d.basis != "rows"], "imported results hold no rows", "Supply the rows."),
        ([n for n, d in datasets.items() if d.role is None], "no role is stated", "State each set's `role`."),
        ([n for n, d in datasets.items() if not d.rows], "there are no rows", "Supply the data."),
    )
    for names, cause, remedy in causes:
        if names:
            return Verdict(
                status="inconclusive", finding=f"{listing(names)} could not be compared: {cause}.", remedy=remedy
            )
    return None
