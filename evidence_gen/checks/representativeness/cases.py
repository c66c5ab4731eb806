"""The result of a parameter whose target has cases: the worst of theirs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence_gen.checks.outcomes import ParameterResult, worst
from evidence_gen.common.wording import listing
from evidence_gen.odd.domain import Subject
from evidence_gen.project.cases import Condition


def worst_of_cases(
    whole: ParameterResult, cases: Sequence[Subject], results: Mapping[str, ParameterResult]
) -> ParameterResult:
    """`whole` gives the counts over all cases together, which have no target."""
    found = {case.condition: results[case.key] for case in cases if case.condition}
    status, given = worst(result.status for result in found.values()), next(iter(found)).given
    notes = _each_once({condition: result.notes for condition, result in found.items()})
    advice = _each_once({condition: result.advice for condition, result in found.items()})
    if status == "met":
        finding = f"Each of the {len(found)} cases of {given} is met: {listing((each.label for each in found), 8)}."
        return replace(whole, status=status, finding=finding, remedy="", notes=notes, advice=advice)
    by_status = (
        (word, [condition.label for condition, result in found.items() if result.status == each])
        for word, each in (("not met", "not-met"), ("inconclusive", "inconclusive"))
    )
    overview = "; ".join(f"{word} for {listing(labels, 6)}" for word, labels in by_status if labels)
    condition = max(
        (condition for condition, result in found.items() if result.status == status),
        key=lambda condition: found[condition].cramers_v or 0,
    )
    finding = f"Of the {len(found)} cases of {given}: {overview}. Where {condition}: {found[condition].finding}"
    return replace(whole, status=status, finding=finding, remedy=found[condition].remedy, notes=notes, advice=advice)


def _each_once(texts: Mapping[Condition, Sequence[str]]) -> list[str]:
    """Each sentence with the cases that it holds for."""
    holders: dict[str, list[Condition]] = {}
    for condition, own in texts.items():
        for text in own:
            holders.setdefault(text, []).append(condition)
    return [
        f"In every case: {text}"
        if len(cases) == len(texts)
        else f"Where {cases[0].given} is {listing((each.label for each in cases), 6, 'or')}: {text}"
        for text, cases in holders.items()
    ]


def failing_cases(name: str, results: Mapping[str, ParameterResult]) -> list[str]:
    """The keys of a parameter's cases that do not pass. The one that its finding quotes comes first."""
    keys = [key for key, result in results.items() if key.startswith(f"{name}[") and result.status != "met"]
    return sorted(keys, key=lambda key: (results[key].status != "not-met", -(results[key].cramers_v or 0)))
