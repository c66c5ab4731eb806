"""What the dossier says of a set's plan: the least that must be added, or why nothing would do."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from evidence_gen.checks.base import Assessment
from evidence_gen.checks.outcomes import AssessedDataset
from evidence_gen.common.wording import count, listing
from evidence_gen.planning.candidates import find_candidates
from evidence_gen.planning.collection import CollectionRequest, collection_request
from evidence_gen.planning.shortfall import NoPlanError, find_shortfall
from evidence_gen.scan.measurements import PLAN_LABEL


@dataclass(frozen=True)
class PlanSummary:
    """The least that must be added to close a set's gaps."""

    rows: int | None  # the size of the plan, which only builds before version 0.3 hold
    lower_bound: int | None
    deficits: dict[str, int]  # the least that each subject, combination or scenario needs alone, largest first
    obstacles: list[str]  # why no plan exists
    notes: list[str] = field(default_factory=list)
    collection: CollectionRequest | None = None  # where the rows come in groups


def summarise(assessment: Assessment, dataset: str) -> PlanSummary | None:
    """None where there is no gap to plan for."""
    result = assessment.datasets[dataset]
    if result.loop is None or (
        result.loop == "sufficient" and all(each.status == "met" for each in result.scenarios.values())
    ):
        return None
    try:
        shortfall = find_shortfall(assessment, dataset)
        collection = collection_request(shortfall, result, assessment.draws[dataset])
        for sources in shortfall.sources.linked():
            if sources.filters and sources.parameters:  # it would mislead to ask for rows that `where` drops
                find_candidates(sources, shortfall)
    except NoPlanError as error:
        return PlanSummary(None, None, {}, [f"{problem.cause} {problem.remedy}" for problem in error.problems])
    return PlanSummary(None, shortfall.lower_bound, shortfall.deficits, [], list(caveats(result)), collection)


def caveats(result: AssessedDataset) -> Iterator[str]:
    """Where the counts that a plan starts from do not tell the whole story."""
    if result.planned_rows:
        yield (
            f"The set counts {count(result.planned_rows, 'row')} of an earlier plan, which are no evidence. "
            f"Replace them with the data collected at those points, without the column `{PLAN_LABEL}`."
        )
    if result.basis == "counts":
        yield (
            "Imported counts say nothing of cells, missing values or rows outside the ODD. "
            "The plan is for representativeness only."
        )
    if absent := [name for name, parameter in result.parameters.items() if parameter.counts is None]:
        yield f"There are no counts for {listing(absent)}. The points follow the ODD there, and may not close a gap."
