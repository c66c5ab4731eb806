"""The result of a parameter whose target has cases: the worst of theirs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evidence_gen.checks.outcomes import ParameterResult, worst
from evidence_gen.common.wording import listing
from evidence_gen.odd.domain import Subject


def worst_of_cases(
    whole: ParameterResult, cases: Sequence[Subject], results: Mapping[str, ParameterResult]
) -> ParameterResult:
    """`whole` gives the counts over all cases together, which have no target."""
    found = {case.condition: results[case.key] for case in cases if case.condition}
    status, given = worst(result.status for result in found.values()), next(iter(found)).given
    notes = [f"Where {condition}: {note}" for condition, result in found.items() for note in result.notes]
    advice = [f"Where {condition}: {text}" for condition, result in found.items() for text in result.advice]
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
