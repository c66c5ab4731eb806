"""Whether a record that an earlier version made still holds.

Its fingerprint took in the verdicts of that time: statuses, and estimates of draws. Their rules are not kept. Instead,
today's evidence is tried with each verdict that it may then have had. A match proves that the evidence is the same.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations, islice, product
from typing import Any, get_args

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.independence import seen_groups
from evidence_gen.checks.kinds import KINDS, scope_of
from evidence_gen.checks.outcomes import Check
from evidence_gen.checks.shared.bindings import file_hashes, shared_counts
from evidence_gen.checks.shared.draws import Draws
from evidence_gen.checks.verdicts import Status
from evidence_gen.common.serialising import fingerprint, plain
from evidence_gen.project.effects import stated_as
from evidence_gen.project.model import Criteria, Power, Project
from evidence_gen.review.records import Record, Review
from evidence_gen.stats.power import min_per_bin
from evidence_gen.trace.evidence import Evidence, Fingerprints, check_digest, criteria_fingerprint, files_digest

MOST_GAPS_LISTED = 30  # behind one topic, in a record's `evidence`
_MOST_GUESSES = 10_000  # for a record that changes a status
_MOST_GUESSES_FOR_A_NOTE = 500
_BOUND_TO_DRAWS = ("sampling", "dependence", "similarity", "scenario")
_LINKED_SINCE = {"DM-08(d)": ("outside", "missing")}  # kinds of check that formats 1 and 2 did not link there
_FORMAT_1_KINDS = (
    "target",
    "exclusions",
    "origin",
    "outside",
    "missing",
    "sampling",
    "representativeness",
    "completeness",
    "independence",
)
_FORMAT_1_DEFAULTS: dict[str, Any] = {
    "tiers": {"high": "excellent", "medium": "good", "low": "moderate"},
    "min_per_bin": 1,
    "min_share": 0.25,
    "min_draws": 100,
    "max_missing": 0.01,
    "max_outside": 0.01,
    "scope": "odd",
    "completeness": {"strength": 2, "bins": 10, "min_per_cell": 1},
}


class EarlierEditions:
    """Nothing is worked out until a record needs it."""

    def __init__(self, evidence: Evidence, review: Review) -> None:
        self._evidence, self._review = evidence, review
        self._known: dict[tuple[int, str, Status], list[str]] = {}

    def holds(self, record: Record, said: Mapping[str, object] | None) -> bool | None:
        """None where it cannot be told. `said` is given for a reviewer's note, which also rests on other records."""
        if self._names_other_files(record):
            return False
        formats = (2,) if record.evidence else (2, 1)  # records have held their `evidence` since format 2
        outcomes = [self._search(number, record, said) for number in formats]
        if any(outcomes):
            return True
        return None if None in outcomes else False

    def _search(self, format: int, record: Record, said: Mapping[str, object] | None) -> bool | None:
        prints = self._format_1 if format == 1 else self._format_2
        wiring, names = self._evidence.wirings.get(record.subject), [record.subject]
        if wiring:
            later = _LINKED_SINCE.get(wiring.id, ())
            wiring = replace(wiring, checks=[check for check in wiring.checks if check.kind not in later])
            names = [name for topic in wiring.answer.bound_to for name in prints.behind.get(topic, ())]
            if said is not None:
                names += [check.id for check in wiring.checks]
            if format == 1:  # it asked for no rationale
                wiring = replace(wiring, fits=())
        checks = [self._evidence.checks[name] for name in names if name in prints.checks]
        if not (wiring or checks):
            return False
        guesses = _guesses({check.id: self._digests(format, check, record) for check in checks})
        most = _MOST_GUESSES if said is None else _MOST_GUESSES_FOR_A_NOTE
        for guess in islice(guesses, most):
            then = replace(prints, checks={**prints.checks, **guess})
            if wiring:
                digest = then.of_item(wiring) if said is None else then.item_as_seen(wiring, said)
            else:
                digest = guess[record.subject] if said is None else then.check_as_seen(record.subject, said)
            if record.fingerprint.endswith(digest):
                return True
        tried_all = next(guesses, None) is None and not any(check.kind in _BOUND_TO_DRAWS for check in checks)
        return False if tried_all else None

    def _digests(self, format: int, check: Check, record: Record) -> list[str]:
        """Those that the check may have had, starting with the one nearest to today's verdict."""
        digests = []
        for status in _possible_statuses(check, record, self._evidence):
            key = format, check.id, status
            if key not in self._known:
                then = replace(check, status=status)
                found = (digest(each, then) for each in self._assessments(check) for digest in _DIGESTS[format])
                self._known[key] = list(dict.fromkeys(found))
            digests += self._known[key]
        return digests

    def _assessments(self, check: Check) -> list[Assessment]:
        """Today's, with each estimate of the draws that the check may have rested on."""
        today = self._evidence.assessment
        if check.kind not in _BOUND_TO_DRAWS or check.dataset is None:
            return [today]
        names = [check.dataset, *today.project.test_sets] if check.kind == "similarity" else [check.dataset]
        guesses = islice(_guesses({name: self._possible_draws(name) for name in names}), 50)
        return [replace(today, draws={**today.draws, **guess}) for guess in guesses]

    def _possible_draws(self, name: str) -> list[Draws]:
        """Today's estimate, the number of groups or rows, and any estimate that a record holds of these same files."""
        today = self._evidence.assessment.draws[name]
        amounts = [int(today.effective), today.groups or today.rows]
        for record in self._review.records:
            check = self._evidence.checks.get(record.subject)
            held = record.evidence.get("independent draws", "").replace(",", "")
            if check and check.dataset == name and held.isdecimal() and not self._names_other_files(record):
                amounts.append(int(held))
        return [
            replace(today, effective=amount, refuted=refuted)
            for amount in dict.fromkeys(amounts)
            for refuted in (today.refuted, not today.refuted)
        ]

    def _names_other_files(self, record: Record) -> bool:
        """Whether its `evidence` shows other data than today's. Another status may then be the data's doing."""
        datasets = self._evidence.assessment.measurements.datasets
        held = {name: record.evidence.get(f"data of {name}") for name in datasets}
        return any(line and files_digest(datasets[name])[:8] not in line for name, line in held.items())

    @cached_property
    def _format_2(self) -> Fingerprints:
        prints, bindings = self._evidence.prints, self._evidence.assessment.bindings
        criteria = fingerprint("criteria", criteria_fingerprint(bindings, _format_2_fingerprint))
        return replace(prints, stated={**prints.stated, "criteria": criteria})

    @cached_property
    def _format_1(self) -> Fingerprints:
        assessment, bindings = self._evidence.assessment, self._evidence.assessment.bindings
        checks = [check for check in self._evidence.checks.values() if check.kind in _FORMAT_1_KINDS]
        checks = [check for check in checks if check.parameter or check.kind != "missing"]  # it judged no whole rows
        digests = {check.id: _format_1_digest(assessment, check) for check in checks}
        partitions = {
            name: (len(axis.bins), len(axis.cells), axis.parameter.tier, bindings.target(name))
            for name, axis in assessment.domain.axes.items()
        }
        criteria = fingerprint(
            _format_1_criteria(assessment.project), bindings.odd, partitions, *bindings.all_overrides
        )
        return Fingerprints.of(assessment, checks, digests, criteria)


def _possible_statuses(check: Check, record: Record, evidence: Evidence) -> list[Status]:
    """Today's comes first. The `evidence` of a record on an item lists the checks that were gaps, if they were few."""
    statuses: list[Status] = list(dict.fromkeys((check.status, *get_args(Status))))
    if record.evidence and record.subject in evidence.wirings:
        if check.id in record.evidence:
            statuses.remove("met")
        elif len(record.evidence) < MOST_GAPS_LISTED:
            return ["met"]
    return statuses


def _guesses(choices: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    """Every way to pick one choice for each name. Those that depart from the fewest first choices come first."""
    first = {name: own[0] for name, own in choices.items()}
    uncertain = [name for name, own in choices.items() if len(own) > 1]
    for amount in range(len(uncertain) + 1):
        for names in combinations(uncertain, amount):
            for picked in product(*(choices[name][1:] for name in names)):
                yield first | dict(zip(names, picked, strict=True))


def _format_2_fingerprint(*parts: Any) -> str:
    """Format 2 left out these keys where all within them was at its default."""

    def pruned(value: Any) -> Any:
        if isinstance(value, dict):
            left_out = [key for key in ("min_per_bin", "completeness", "reference") if value.get(key) == {}]
            return {key: pruned(each) for key, each in value.items() if key not in left_out}
        return [pruned(each) for each in value] if isinstance(value, list) else value

    return fingerprint(*pruned(plain(parts)))


def _format_1_digest(assessment: Assessment, check: Check) -> str:
    kind, bindings = KINDS[check.kind], assessment.bindings
    # Format 1 had no expressions and no overrides, so a check that rests on one matches none of its records.
    behind = bindings.behind(kind.about, check.dataset, check.parameter)
    behind += bindings.overrides(kind.criteria, check.dataset, check.parameter)
    return fingerprint(check.id, check.status, _format_1_judged(assessment, check), *behind)


# In format 2, the criteria of a check's own set or parameter were digested whole, as they are today.
_DIGESTS: dict[int, tuple[Callable[[Assessment, Check], str], ...]] = {
    1: (_format_1_digest,),
    2: (partial(check_digest, digest=_format_2_fingerprint), check_digest),
}


def _format_1_judged(assessment: Assessment, check: Check) -> object:
    """What went into the digest of each kind of check. This must never change."""
    criteria, scope = _format_1_criteria(assessment.project), scope_of(check)
    project, bindings, measurements = assessment.project, assessment.bindings, assessment.measurements
    name = scope.name
    if check.kind == "target":
        return bindings.shape(name), bindings.target(name), bindings.reasons(name)
    if check.kind == "exclusions":
        return stated_as(project.exclusions, "definition", "reason")
    if check.kind == "independence":
        sets = {key: (project.role(key), file_hashes(each)) for key, each in measurements.datasets.items()}
        # Format 1 had no disjoint keys and compared no earlier issue, so none of its records is about them.
        later = *project.disjoint(*project.datasets), *seen_groups(measurements)
        return sets, shared_counts(measurements.overlap), *later
    measured, result = measurements.datasets[scope.dataset], assessment.datasets[scope.dataset]
    if check.kind == "representativeness":
        band = criteria["tiers"][project.odd[name].tier]
        rules = band, min_per_bin(project.criteria), criteria["min_share"], criteria["scope"]
        overlap = measurements.reference_overlaps.get(name, {}).get(scope.dataset)
        data = bindings.counted(measured, name), result.parameters[name].counts, shared_counts(overlap)
        return bindings.shape(name), bindings.target(name), rules, data
    tally = measured.tally
    if check.kind == "origin" or tally is None:
        return project.datasets[scope.dataset].origin, file_hashes(measured)
    if check.kind == "missing":
        return tally.rows, tally.parameters[name].missing, criteria["max_missing"]
    if check.kind == "outside":
        causes = {key: (each.below, each.above, each.unknown) for key, each in tally.parameters.items()}
        beyond = {key: cause for key, cause in causes.items() if any(cause)}
        return tally.rows, tally.outside, beyond, bindings.odd, criteria["max_outside"]
    if check.kind == "sampling":
        draws = int(assessment.draws[scope.dataset].effective)
        return tally.rows, project.datasets[scope.dataset].group, draws, criteria["min_draws"]
    return bindings.odd, criteria["completeness"], bindings.cells(tally)


def _format_1_criteria(project: Project) -> dict[str, Any]:
    """Those that the user set, over the defaults of that time."""
    own: dict[str, Any] = stated_as(project.criteria, "definition", "criterion")
    criteria = (
        _FORMAT_1_DEFAULTS
        | own
        | {key: _FORMAT_1_DEFAULTS[key] | own.get(key, {}) for key in ("tiers", "completeness")}
    )
    if isinstance(project.criteria.min_per_bin, Power):
        criteria["min_per_bin"] = project.criteria.min_per_bin.model_dump()
    return criteria


def format_1_defaults() -> Criteria:
    """The fields that are set are the criteria that format 1 had."""
    return Criteria.model_validate(_FORMAT_1_DEFAULTS)
