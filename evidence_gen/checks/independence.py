"""Whether the training, validation and test data are apart from each other (method, "Independence")."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from evidence_gen import limits
from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit
from evidence_gen.checks.outcomes import IndependenceResult, PairResult
from evidence_gen.checks.shared.bindings import file_hashes, shared_counts
from evidence_gen.checks.verdicts import SUPPLY_ROWS, Verdict, compose, first_doubt, inconclusive, joined, met, not_met
from evidence_gen.common.wording import count, listing, percent
from evidence_gen.copies.signs.between_tables import TablePair, flight_sensitivity
from evidence_gen.copies.signs.repeats import image_sensitivity, named
from evidence_gen.copies.signs.values import sensitivity
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Project
from evidence_gen.scan.measurements import Measurements
from evidence_gen.scan.rosters import shared_group

_RESPLIT = "Split the data again, by whole groups. leaks.csv lists what is shared."
_STATE_ROLES = "State each set's `role`: training, validation or test."
_NAMED = 50  # groups that an earlier issue learnt from; leaks.csv has them all
_NEEDS = f"both builds must list their groups, by one `group` with shared numbering, up to {limits.FLIGHTS:,} of them"
_RETEST = "Test data without these groups would settle this. If the model was trained afresh, record a deviation."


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
        pairs = [
            TablePair(assessment.domain, each, measured[each.checked[0]], measured[each.others[0]])
            for each in measurements.pairs
        ]
        results = [compose(PairResult, _judge(assessment, one), sets=_names(one), visible=one.visible) for one in pairs]
        within_roles = [each.finding for each in results if project.have_one_role(*each.sets)]
        if not _is_checked(project):
            lacking = "training or validation" if project.test_sets else "test"
            finding = " ".join([f"There is no {lacking} set, so no roles were compared.", *within_roles])
            return IndependenceResult(status="open", finding=finding, pairs=results)
        pairs = [pair for pair in pairs if not project.have_one_role(*_names(pair))]
        between = [each for each in results if not project.have_one_role(*each.sets)]
        # A deviation covers the whole check, so the finding names every gap.
        gaps = [each for each in (_uncompared(assessment, bool(pairs)), *between) if each and each.status != "met"]
        verdict = joined(gaps or between)
        if not gaps and len(pairs) > 1 and not any(_allowed_share(project, pair) for pair in pairs):
            sets = "sets of different roles" if within_roles else listing(project.within_odd)
            verdict = met(f"No row or group is shared between {sets}, and no copy was found.").adding(*_searches(pairs))
        verdict = _with_earlier_issues(verdict.adding(*within_roles), project, measurements)
        result = compose(IndependenceResult, verdict, overlap=overlap, pairs=results)
        groups = overlap.groups.count if overlap and overlap.groups else None
        return replace(result, shared_rows=overlap.rows.count if overlap else None, shared_groups=groups)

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


def _judge(assessment: Assessment, pair: TablePair) -> Verdict:
    project, names = assessment.project, _names(pair)
    leaks, allowed = list(_leaks(project, pair)), _allowed_share(project, pair)
    if project.have_one_role(*names):  # such as a test set and its rows at night
        if not leaks:
            return met(f"No overlap was found between {listing(names)}, which have one role.")
        return met(f"{leaks[0][0].finding} They have one role, so that is no leak, but they are not separate evidence.")
    verdict = next((verdict for verdict, share in leaks if share > allowed or not allowed), None)
    if verdict and allowed:
        verdict = verdict.adding(f"That is more than the {percent(allowed)} that the criteria allow.")
    if keys := pair.shared_keys():
        remedy = "Split the data so that each value of a `disjoint` key lies in one set only."
        examples = [leak for key in pair.overlap.disjoint for leak in key.examples]
        shared = not_met(f"The sets {listing(names)} share {keys}, which must be disjoint.{named(examples)}", remedy)
        verdict = joined(sorted(filter(None, (verdict, shared)), key=lambda each: each.status != "not-met"))
    if verdict:  # it is no leak if the sets turn out to have one role
        return verdict if all(map(project.role, names)) else inconclusive(verdict.finding, _STATE_ROLES)
    if allowed < 1 and (doubt := first_doubt(_unshown(assessment, pair))):
        return doubt
    if leaks:
        return met(f"{leaks[0][0].finding} That is within the {percent(allowed)} that the criteria allow.")
    kinds = "row or group" if pair.overlap.groups else "row"
    return met(f"No {kinds} of {names[0]} was found in {names[1]}.").adding(*_searches([pair]))


def _searches(pairs: Sequence[TablePair]) -> Iterator[str]:
    """What was compared, and what that could have missed. A sensitivity is only given for a single pair."""
    yield from dict.fromkeys(pair.identity_used for pair in pairs)
    overlaps, is_single = [pair.overlap for pair in pairs], len(pairs) == 1
    if is_single and overlaps[0].values:
        yield sensitivity(overlaps[0].values)
    if flights := [each.flights for each in overlaps if each.flights and (is_single or not each.flights.sought)]:
        yield flight_sensitivity(flights[0], overlaps[0].checked[0])
    if images := [each.images for each in overlaps if each.images]:
        yield image_sensitivity(*images)


def _leaks(project: Project, pair: TablePair) -> Iterator[tuple[Verdict, float]]:
    """Each sign of shared data, and the share of the smaller set that it amounts to."""
    names, overlap = _names(pair), pair.overlap
    if shared := pair.shared_identities():
        fewest_rows = min(each.tally.rows if each.tally else 0 for each in (pair.one, pair.other)) or 1
        rows = overlap.rows.count / fewest_rows if pair.by_ids else 0
        fewest_groups = min(pair.one.groups or 0, pair.other.groups or 0) or 1
        groups = overlap.groups.count / fewest_groups if overlap.groups else 0
        examples = overlap.groups.examples if overlap.groups and overlap.groups.count else overlap.rows.examples
        if project.have_one_role(*names):
            examples = ()
        finding = f"Shared between {listing(names)}: {shared}.{named(examples)} {pair.identity_used}"
        yield not_met(finding, _RESPLIT), min(max(rows, groups), 1)
    for copies in pair.copies():
        finding = f"The sets {listing(names)} have {copies.description}."
        remedy = copies.remedy or "Remove the copies. If the sets are alike by design, record a deviation."
        yield not_met(finding, _RESPLIT) if copies.certain else inconclusive(finding, remedy), min(copies.share, 1)


def _unshown(assessment: Assessment, pair: TablePair) -> Iterator[Verdict]:
    """Why finding no leak does not show that there is none."""
    project, names = assessment.project, _names(pair)
    one, other = (project.datasets[name] for name in names)
    same_keys = (one.id, one.group) == (other.id, other.group) and bool(pair.by_ids or pair.overlap.groups)
    if pair.visible is None and not same_keys and (same := pair.same_file()):
        yield same
    if pair.overlap.groups and set(one.group) != set(other.group) and (files := pair.common_files()):
        path = files[0][0].path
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
    for name in names:
        if doubt := assessment.doubt_about(name):
            yield doubt.after("No row is shared, but a flight that is split row by row leaks without sharing a row.")
        if project.datasets[name].group and pair.overlap.groups is None:
            yield inconclusive(
                f"No row is shared, but the rows of {name} come in groups, and groups were not compared: "
                "a group split between sets leaks without sharing a row.",
                "Name a `group` that all sets number alike.",
            )
    if bool(one.images) != bool(other.images):
        lacking = names[1] if one.images else names[0]
        yield inconclusive(f"The images were not compared, since {lacking} names none.", f"Add `images` to {lacking}.")
    if hidden := pair.hidden_match():
        yield hidden.adding(f"The sets are {listing(names)}.")
    if not pair.by_ids and not all(each.confirmed for each in project.odd.values()):
        finding = f"No copy was found, but the ODD was taken from the data and is not confirmed. {pair.identity_used}"
        yield inconclusive(finding, "Confirm the ODD, or name the `id` columns.")


def _uncompared(assessment: Assessment, is_compared: bool) -> Verdict | None:
    datasets = {name: assessment.datasets[name] for name in assessment.project.within_odd}
    if unknown := [name for name, dataset in datasets.items() if dataset.role is None]:
        finding = f"It is not known which sets must be kept apart, since no role is stated for {listing(unknown)}."
        return inconclusive(finding, _STATE_ROLES)
    lacking = [name for name, dataset in datasets.items() if dataset.basis != "rows" or not dataset.rows]
    if lacking or not is_compared:
        return inconclusive(f"There are no rows of {listing(lacking or datasets)} to compare.", SUPPLY_ROWS)
    return None


def seen_groups(measurements: Measurements) -> dict[str, list[str]]:
    """By test set, whichever issue learnt from them."""
    seen = {name: each.seen_before for name, each in measurements.datasets.items() if each.seen_before}
    return {name: list(dict.fromkeys(chain(*by_issue.values()))) for name, by_issue in seen.items()}


def _with_earlier_issues(verdict: Verdict, project: Project, measurements: Measurements) -> Verdict:
    """The verdict on this issue's sets, extended to the training and validation sets of those that it supersedes."""
    if not (rosters := measurements.rosters):
        return verdict
    gaps, notes = [], []
    for name, groups in seen_groups(measurements).items():
        issues = listing(measurements.datasets[name].seen_before or ())
        finding = f"The {name} set holds {count(len(groups), 'group')} used for training or validation in {issues}"
        gaps.append(inconclusive(f"{finding}: {listing(groups, _NAMED)}.", _RETEST))
    for name in project.test_sets:
        group, is_listed = shared_group(project.datasets[name]), measurements.datasets[name].seen_before is not None
        unlike = (each.issue for each in rosters if not is_listed or each.digests is None or each.group != group)
        notes += [f"The {name} set could not be compared with {issue}: {_NEEDS}." for issue in dict.fromkeys(unlike)]
    if gaps:
        verdict = joined(gaps if verdict.status == "met" else [verdict, *gaps])
    elif project.test_sets and not notes:
        notes = ["No test group was used for training or validation in an earlier issue."]
    return verdict.adding(*notes)
