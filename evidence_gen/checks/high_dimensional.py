"""Whether a set's images or embeddings can be told from a reference's (method, "The discriminator")."""

from collections.abc import Iterable, Iterator, Sequence

from evidence_gen.checks.base import Assessment, CheckKind, CheckScope, Exhibit
from evidence_gen.checks.shared.bindings import file_hashes
from evidence_gen.checks.shared.draws import Draws, find_draws
from evidence_gen.checks.verdicts import Verdict, first_doubt, inconclusive, met, not_met, unsupplied
from evidence_gen.common.wording import count, percent
from evidence_gen.copies.signs.repeats import copied_images
from evidence_gen.project.effects import stated_as
from evidence_gen.project.fields import exact
from evidence_gen.project.model import Criteria, Project
from evidence_gen.project.model.criteria import HighDimensional
from evidence_gen.scan.features import Discrimination, FeatureSide
from evidence_gen.scan.measurements import Measured, Measurements
from evidence_gen.stats.accuracy import Trial

_COPY_P = 0.001
_BESIDE_SHARE, _BESIDE_BY_CHANCE = 0.1, 8  # the draws that may stand beside their nearest; chance gives two
_MORE = "More flights or sequences in the smaller of the two would settle this."
_LOOK = "Look at the projection and the least covered rows, and add data of that kind, or record a deviation."


class HighDimensionalCheck(CheckKind):
    name, code, chapter = "high-dimensional", "HID", "representativeness"
    criteria = ("confidence", "min_draws", "max_missing")
    optional = listed_when_met = True
    follows = "representativeness"

    def scopes(self, project: Project) -> Iterable[CheckScope]:
        return map(CheckScope, project.discriminated)

    def requirement(self, project: Project, name: str) -> str:
        settings = project.high_dimensional
        if settings is None:
            return "The high-dimensional features of each data set shall match those of reference data."
        return (
            f"No classifier of the discriminator shall tell a data set from {other_side(project.feature_baseline)} "
            f"with an accuracy of {_limit(settings.max_accuracy)} or more, and less than "
            f"{_limit(settings.max_uncovered)} of the latter shall lack a near neighbour in the set."
        )

    def judge(self, assessment: Assessment, scope: CheckScope) -> Verdict:
        project, measurements = assessment.project, assessment.measurements
        found, reference = measurements.discriminations.get(scope.dataset), _reference(assessment)
        if found is None or reference is None or project.high_dimensional is None:
            return unsupplied("images or embeddings")
        draws = assessment.draws[scope.dataset], _reference_draws(assessment, reference)
        criteria = project.criteria_for(scope.dataset)
        verdict = judge(found, draws, project.high_dimensional, criteria, project.feature_baseline)
        verdict = verdict.unless_planned(measurements.datasets[scope.dataset].planned_rows + reference.planned_rows)
        return verdict.because() if reference.planned_rows else verdict

    def bound_to(self, assessment: Assessment, scope: CheckScope) -> object:
        project, reference = assessment.project, _reference(assessment)
        tables = assessment.measurements.datasets[scope.dataset], reference
        statements = project.datasets[scope.dataset], project.high_dimensional
        return (
            [table and file_hashes(table) for table in tables],
            stated_as(statements, "definition", "criterion", "identity", "assumption"),
            assessment.bindings.odd,
            assessment.bindings.expressions(project.feature_baseline) if project.feature_baseline else None,
        )

    def image_exhibits(self, measurements: Measurements, scope: CheckScope) -> list[Exhibit]:
        found = measurements.discriminations.get(scope.dataset)
        return [("figure", "projection", scope.dataset)] if found and found.projection else []


def other_side(baseline: str | None) -> str:
    """What the sets are compared with."""
    return f"the set {baseline}" if baseline else "the reference"


def _reference(assessment: Assessment) -> Measured | None:
    measurements = assessment.measurements
    return measurements.feature_reference or measurements.datasets.get(assessment.project.feature_baseline or "")


def _reference_draws(assessment: Assessment, reference: Measured) -> Draws:
    project = assessment.project
    if project.feature_reference is None:
        return assessment.draws[project.feature_baseline or ""]
    assert reference.tally
    held = [name for name in project.odd if name in reference.tally.parameters]
    return find_draws(assessment.domain.within(held), project.feature_reference, reference)


def _limit(share: float) -> str:
    return percent(share, share)


def judge(
    found: Discrimination, draws: Sequence[Draws], settings: HighDimensional, criteria: Criteria, baseline: str | None
) -> Verdict:
    """`draws` are the set's and then the other side's."""
    other = other_side(baseline)
    sides = [
        ("this set", found.dataset, draws[0], "sampling"),
        (other, found.reference, draws[1], f"sampling/{baseline}" if baseline else ""),
    ]
    refutations, weaknesses = [], []
    for name, side, own, check in sides:
        if refutation := own.doubt if own.refuted else _in_sequence(side, own):
            refutations.append(refutation.after(f"In {name}:"))
        weaknesses += [each.after(f"In {name}:") for each in _weaknesses(side, own, criteria, check)]
    verdict = _at_face_value(found, settings, criteria.confidence, other)
    if verdict.status == "not-met" and not refutations:
        return verdict.adding(weaknesses[0].finding) if weaknesses else verdict
    is_explained = verdict.status == "met" or (verdict.remedy == _MORE and weaknesses)
    doubts = [*refutations, _overlap(found, other), *weaknesses, None if is_explained else verdict]
    return first_doubt(doubts) or verdict


def _in_sequence(side: FeatureSide, draws: Draws) -> Verdict | None:
    """Only single rows are judged by their order. Whole flights may well be sorted by their likeness."""
    has_flights = draws.groups and draws.groups < draws.rows
    if has_flights or side.beside_nearest <= _BESIDE_SHARE * side.draws + _BESIDE_BY_CHANCE:
        return None
    return inconclusive(
        f"The rows or groups are not independent: by their features, {side.beside_nearest:,} of {side.draws:,} are "
        "nearest to the one that stands next to them.",
        "Name a `group` that holds the whole flight or sequence.",
    )


def _weaknesses(side: FeatureSide, draws: Draws, criteria: Criteria, sampling: str) -> Iterator[Verdict]:
    """`sampling` names the check on these draws. Reference data has none."""
    if draws.doubt:
        yield draws.doubt
    if side.missing > exact(criteria.max_missing) * side.rows:
        yield inconclusive(
            f"The vector is missing or not finite in {side.missing:,} of {count(side.rows, 'row')}, "
            f"above the limit of {_limit(criteria.max_missing)}.",
            "Supply the features of every row.",
        )
    if side.effective_draws < criteria.min_draws:
        yield inconclusive(
            f"The sampled rows weigh as {count(int(side.effective_draws), 'draw')}, with equal vectors taken for one "
            f"where there is no group; the minimum is {criteria.min_draws:,}.",
            "Add more flights, runs or distinct rows.",
        ).because(*([sampling] if sampling and draws.effective < criteria.min_draws else []))


def _overlap(found: Discrimination, other: str) -> Verdict | None:
    """A copy cannot be told from its original, and that shows nothing."""
    remedy = "Remove the shared rows from one side"
    if found.shared_ids or found.shared_groups:
        shared = count(found.shared_groups, "group") if found.shared_groups else count(found.shared_ids, "id")
        finding = f"The set shares {shared} with {other}, so their likeness shows nothing."
        return inconclusive(finding, f"{remedy}, or set `numbering: own` on one if its numbers are its own.")
    if copies := copied_images(found.image_copies, min(found.dataset.rows, found.reference.rows)):
        return inconclusive(f"The set and {other} have {copies[0].description}.", f"{remedy}.")
    for pairs in found.pairs:
        if pairs.p_value < _COPY_P:
            sort = "are each other's nearest" if pairs.kind == "nearest" else f"have {pairs.kind} vectors"
            finding = (
                f"The set may hold copies from {other}: of the sampled pairs that {sort}, {pairs.between:,} lie "
                f"between the two and {pairs.within:,} within either. So their likeness shows nothing."
            )
            return inconclusive(finding, f"{remedy}.")
    return None


def _share(share: float, interval: tuple[float, float]) -> str:
    return "{} ({} to {})".format(*(percent(each, decimals=1) for each in (share, *interval)))


def _at_face_value(found: Discrimination, settings: HighDimensional, confidence: float, other: str) -> Verdict:
    """What the classifiers and the coverage show, if the two sides are sound and apart."""
    if (coverage := found.coverage) is None:
        return inconclusive("There are too few flights or sequences to train a classifier on.", _MORE)

    def accuracy(trial: Trial) -> str:
        shown = _share(trial.accuracy, trial.interval(confidence))
        return f"an accuracy of {shown}; the limit is {_limit(settings.max_accuracy)}."

    least, most = coverage.interval(confidence)
    uncovered = (
        f"Of {other}, {_share(coverage.share, (least, most))} has no near neighbour in the set; "
        f"the limit is {_limit(settings.max_uncovered)}."
    )
    best = max(found.trials, key=lambda trial: trial.interval(confidence)[0])
    if best.interval(confidence)[0] >= settings.max_accuracy:
        verdict = not_met(f"The {best.classifier} classifier tells the set from {other} with {accuracy(best)}", _LOOK)
        return verdict.adding(uncovered) if least >= settings.max_uncovered else verdict
    if least >= settings.max_uncovered:
        return not_met(uncovered, _LOOK)
    if coverage.uncovered > coverage.by_chance:
        return inconclusive(f"{uncovered} That is more than chance explains, and a gap's edge is not counted.", _LOOK)
    for trial in sorted(found.trials, key=lambda trial: -trial.accuracy):
        low, high = trial.interval(confidence)
        if high >= min(settings.max_accuracy, trial.control.accuracy):
            finding = (
                f"The {trial.classifier} classifier has {accuracy(trial)} A pass needs that whole interval below the "
                f"limit, and below the {percent(trial.control.accuracy, decimals=1)} that it reaches on altered data."
            )
            return inconclusive(finding, _LOOK if low > 0.5 else _MORE)
    if most >= settings.max_uncovered:
        return inconclusive(f"{uncovered} The true share may be beyond the limit.", _MORE)
    passed = met(f"No classifier tells the set from {other} as well as it tells altered data from plain.")
    best = max(found.trials, key=lambda trial: trial.interval(confidence)[1])
    return passed.adding(f"The best has {accuracy(best)}", uncovered)
