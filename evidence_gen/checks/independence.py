"""Whether the training, validation and test data are apart from each other (method, "Independence")."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit
from evidence_gen.checks.outcomes import (
    AssessedDataset,
    IndependenceResult,
    PairResult,
    Verdict,
    compose,
    first_doubt,
    inconclusive,
    joined,
    met,
    not_met,
)
from evidence_gen.checks.shared.bindings import file_hashes, shared_counts
from evidence_gen.checks.unseen import seen_groups, with_earlier_issues
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.copies.signs.between_tables import TablePair
from evidence_gen.copies.signs.flights import flight_sensitivity
from evidence_gen.copies.signs.repeats import image_sensitivity, named, repeat_doubt
from evidence_gen.copies.signs.values import sensitivity
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements

_SPLIT_AGAIN = "Split the data again, by whole groups. leaks.csv lists what is shared."
_STATE_ROLES = "State each set's `role`: training, validation or test."


class IndependenceCheck(CheckKind):
    name, code, chapter, about = "independence", "IND", "independence", "all datasets"
    tables = ("identity",)
    examples = ("disjoint", "leaks")
    criteria = ("max_shared",)
    listed_when_met = True

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return [CheckScope()] if _is_checked(project) else []

    def requirement(self, project: Project, name: str) -> str:
        limit = project.criteria.max_shared
        between = f"at most {percent(limit)} of the smaller set" if limit else "none either"
        keys = listing(project.disjoint(*project.datasets), joint="or")
        disjoint = f" A set shall share no {keys} with another role, where it names that key." if keys else ""
        images = ", no image" if any(each.images for each in project.datasets.values()) else ""
        return (
            f"The test data shall share no row{images} and no group with the training or validation data, "
            f"and those two shall share {between}.{disjoint}"
        )

    def judge(self, assessment: Assessment, scope: CheckScope) -> IndependenceResult:
        project, measurements = assessment.project, assessment.measurements
        measured, overlap = measurements.datasets, measurements.overlap
        datasets = {name: assessment.datasets[name] for name in project.within_odd}
        pairs = [
            TablePair(assessment.domain, each, measured[each.checked[0]], measured[each.others[0]])
            for each in measurements.pairs
        ]
        results = [_pair_result(project, pair, datasets) for pair in pairs]
        within_roles = [each.finding for each in results if project.have_one_role(*each.sets)]
        if not _is_checked(project):
            lacking = "training or validation" if project.test_sets else "test"
            finding = " ".join([f"There is no {lacking} set, so no roles were compared.", *within_roles])
            return IndependenceResult(status="open", finding=finding, pairs=results)
        pairs = [pair for pair in pairs if not project.have_one_role(*_names(pair))]
        between = [each for each in results if not project.have_one_role(*each.sets)]
        # A deviation covers the whole check, so the finding names every gap.
        gaps = [each for each in (_uncompared(datasets, bool(pairs)), *between) if each and each.status != "met"]
        verdict = joined(gaps or between)
        if verdict.status == "met" and len(pairs) > 1 and not any(_allowed_share(project, pair) for pair in pairs):
            used = " ".join(dict.fromkeys(pair.identity_used for pair in pairs))
            sets = "sets of different roles" if within_roles else listing(datasets)
            verdict = met(f"No row or group is shared between {sets}, and no copy was found. {used}")
            unsought = (each.overlap.flights for each in pairs)
            if flights := next((each for each in unsought if each and not each.sought), None):
                verdict = verdict.adding(flight_sensitivity(flights, ""))
            if searches := [pair.overlap.images for pair in pairs if pair.overlap.images]:
                verdict = verdict.adding(image_sensitivity(*searches))
        return compose(
            IndependenceResult,
            with_earlier_issues(reduce(Verdict.adding, within_roles, verdict), project, measurements),
            shared_rows=overlap.rows.count if overlap else None,
            shared_groups=overlap.groups.count if overlap and overlap.groups else None,
            overlap=overlap,
            pairs=results,
        )

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        project, measurements = assessment.project, assessment.measurements
        sets = {
            name: (project.role(name), file_hashes(each), stated_as(project.datasets[name], "assumption"))
            for name, each in measurements.datasets.items()
        }
        # Earlier releases did not compare a set with no role. Their records stay current if it shares nothing.
        bound = (
            each
            for each in measurements.pairs
            if all(map(project.role, each.checked + each.others))
            or any(shared and shared.count for shared in (each.rows, each.groups, each.images, *each.disjoint))
        )
        pairs = sorted((*each.checked, *each.others, repr(shared_counts(each))) for each in bound)
        return sets, shared_counts(measurements.overlap), pairs, *seen_groups(measurements).items()

    def image_exhibits(self, measurements: Measurements, scope: CheckScope) -> list[Exhibit]:
        copied = (pair for pair in measurements.pairs if pair.images and pair.images.examples)
        return [("figure", "image-copies", pair.checked[0], pair.others[0]) for pair in copied]


def _is_checked(project: Project) -> bool:
    roles = set(map(project.role, project.within_odd))
    return len(roles) > 1 or (None in roles and len(project.within_odd) > 1)


def _names(pair: TablePair) -> tuple[str, str]:
    return pair.overlap.checked[0], pair.overlap.others[0]


def _allowed_share(project: Project, pair: TablePair) -> float:
    """A set whose role is unknown may be a test set."""
    return 0.0 if {"test", None} & set(map(project.role, _names(pair))) else project.criteria.max_shared


def _pair_result(project: Project, pair: TablePair, datasets: Mapping[str, AssessedDataset]) -> PairResult:
    names, allowed = _names(pair), _allowed_share(project, pair)
    leaks = _leaks(project, pair, datasets)
    if project.have_one_role(*names):  # such as a test set and its rows at night
        finding = f"No overlap was found between {listing(names)}, which have one role."
        if leaks:
            finding = (
                f"{leaks[0][0].finding} They have one role, so that is no leak, but they are not separate evidence."
            )
        return compose(PairResult, met(finding), sets=names, visible=pair.visible)
    verdict = next((verdict for verdict, share in leaks if share > allowed or not allowed), None)
    if verdict and allowed:
        verdict = verdict.adding(f"That is more than the {percent(allowed)} that the criteria allow.")
    if keys := pair.shared_keys():
        remedy = "Split the data so that each value of a `disjoint` key lies in one set only."
        examples = [leak for key in pair.overlap.disjoint for leak in key.examples]
        shared = not_met(f"The sets {listing(names)} share {keys}, which must be disjoint.{named(examples)}", remedy)
        verdict = joined(sorted(filter(None, (verdict, shared)), key=lambda each: each.status != "not-met"))
    if verdict and not all(map(project.role, names)):  # it is no leak if they turn out to have one role
        verdict = inconclusive(verdict.finding, _STATE_ROLES)
    if verdict is None and allowed < 1:
        verdict = first_doubt(_unshown(project, pair, datasets))
    if verdict is None and leaks:
        verdict = met(f"{leaks[0][0].finding} That is within the {percent(allowed)} that the criteria allow.")
    if verdict is None:
        kinds = "row or group" if pair.overlap.groups else "row"
        verdict = met(f"No {kinds} of {names[0]} was found in {names[1]}. {pair.identity_used}")
        verdict = verdict.adding(sensitivity(pair.overlap.values)) if pair.overlap.values else verdict
        if pair.overlap.flights:
            verdict = verdict.adding(flight_sensitivity(pair.overlap.flights, names[0]))
        verdict = verdict.adding(image_sensitivity(pair.overlap.images)) if pair.overlap.images else verdict
    return compose(PairResult, verdict, sets=names, visible=pair.visible)


def _leaks(project: Project, pair: TablePair, datasets: Mapping[str, AssessedDataset]) -> list[tuple[Verdict, float]]:
    """Each sign of shared data, and the share of the smaller set that it amounts to."""
    names, overlap = _names(pair), pair.overlap
    leaks = []
    if shared := pair.shared_identities():
        rows = overlap.rows.count / (min(datasets[name].rows or 0 for name in names) or 1) if pair.by_ids else 0
        fewest_groups = min(pair.one.groups or 0, pair.other.groups or 0) or 1
        groups = overlap.groups.count / fewest_groups if overlap.groups else 0
        examples = overlap.groups.examples if overlap.groups and overlap.groups.count else overlap.rows.examples
        if project.have_one_role(*names):
            examples = ()
        finding = f"Shared between {listing(names)}: {shared}.{named(examples)} {pair.identity_used}"
        leaks.append((not_met(finding, _SPLIT_AGAIN), min(max(rows, groups), 1)))
    for copies in pair.copies():
        finding = f"The sets {listing(names)} have {copies.description}."
        if copies.certain:
            verdict = not_met(finding, _SPLIT_AGAIN)
        else:
            remedy = "Remove the copies. If the sets are alike by design, record a deviation."
            verdict = inconclusive(finding, copies.remedy or remedy)
        leaks.append((verdict, min(copies.share, 1)))
    return leaks


def _unshown(project: Project, pair: TablePair, datasets: Mapping[str, AssessedDataset]) -> Iterator[Verdict]:
    """Why finding no leak does not show that there is none."""
    names = _names(pair)
    one, other = (project.datasets[name] for name in names)
    same_keys = (one.id, one.group) == (other.id, other.group) and bool(pair.by_ids or pair.overlap.groups)
    if pair.visible is None and not same_keys and (same := pair.same_file()):
        yield same
    if pair.overlap.groups and set(one.group) != set(other.group) and (path := pair.common_file):
        finding = f"The sets {listing(names)} are both taken from {path}, but their groups are different columns of it."
        yield inconclusive(finding, "Name the same `group` in both.")
    for recordings in pair.overlap.recordings:
        if values := recordings.count - bool(recordings.unidentified and recordings.count):  # an empty cell names none
            column = recordings.columns[0]
            yield inconclusive(
                f"The sets {listing(names)} seem to hold pieces of the same recordings: "
                f"they share {count(values, 'value')} of {column}.{named(recordings.examples)}",
                f"Write `group: {column}`, and split by it. If its values recur by design, record a deviation.",
            )
    for name, measured in zip(names, (pair.one, pair.other), strict=True):
        yield from _unknown_draws(project, name, datasets[name], pair)
        if repeats := repeat_doubt(pair.domain, measured):
            finding = f"The repeats within {name} could hide a copy. {repeats.finding}"
            yield inconclusive(finding, repeats.remedy).because(f"sampling/{name}")
    if bool(one.images) != bool(other.images):
        lacking = names[1] if one.images else names[0]
        yield inconclusive(f"The images were not compared, since {lacking} names none.", f"Add `images` to {lacking}.")
    if hidden := pair.hidden_match():
        yield hidden.adding(f"The sets are {listing(names)}.")
    if not pair.by_ids and not all(each.confirmed for each in project.odd.values()):
        finding = f"No copy was found, but the ODD was taken from the data and is not confirmed. {pair.identity_used}"
        yield inconclusive(finding, "Confirm the ODD, or name the `id` columns.")


def _unknown_draws(project: Project, name: str, dataset: AssessedDataset, pair: TablePair) -> Iterator[Verdict]:
    """A flight that is split row by row leaks without sharing a row, and no comparison of rows finds that."""
    table, start = project.datasets[name], "No row is shared, but"
    if dataset.planned_rows:
        yield inconclusive(
            f"{name} holds rows from a plan, which are no evidence.", "Replace the plan's file by the data collected."
        ).because(f"sampling/{name}")
    if not (table.group or table.independent):
        yield inconclusive(
            f"{start} {name} does not name its flights: a flight split row by row leaks without sharing a row.",
            f"Add `group: COLUMN` to {name}, or `independent: REASON` if each row stands alone.",
        ).because(f"sampling/{name}")
    if table.group and pair.overlap.groups is None:
        yield inconclusive(
            f"{start} the rows of {name} come in groups, and groups were not compared: "
            "a group split between sets leaks without sharing a row.",
            "Name a `group` that all sets number alike.",
        )
    if dataset.sampling.refuted:
        yield inconclusive(
            f"{start} the data contradicts what {name} says of its flights, so a flight may be split row by row.",
            f"Name the flight or run as the `group` of {name}.",
        ).because(f"sampling/{name}")


def _uncompared(datasets: Mapping[str, AssessedDataset], compared: bool) -> Verdict | None:
    if unknown := [name for name, dataset in datasets.items() if dataset.role is None]:
        finding = f"It is not known which sets must be kept apart, since no role is stated for {listing(unknown)}."
        return inconclusive(finding, _STATE_ROLES)
    causes: Sequence[tuple[list[str], str, str]] = (
        ([n for n, d in datasets.items() if d.basis != "rows"], "imported results hold no rows", "Supply the rows."),
        ([n for n, d in datasets.items() if not d.rows], "there are no rows", "Supply the data."),
        ([] if compared else list(datasets), "an earlier version read them", "Build again."),
    )
    for names, cause, remedy in causes:
        if names:
            return inconclusive(f"{listing(names)} could not be compared: {cause}.", remedy)
    return None
