"""The plan in figures, for the dossier."""

from dataclasses import dataclass, field

from evidence_gen.checks.base import Assessment
from evidence_gen.planning.allowed.candidates import find_candidates
from evidence_gen.planning.allowed.linked import LinkedSet
from evidence_gen.planning.allowed.reach import check_bins
from evidence_gen.planning.caveats import caveats
from evidence_gen.planning.effort import Effort
from evidence_gen.planning.needs.collection import CollectionRequest, collection_request
from evidence_gen.planning.needs.shortfall import NoPlanError, find_shortfall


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
                own = {key: each for key, each in shortfall.demands.items() if each.axis.name in sources.parameters}
                check_bins(find_candidates(LinkedSet(sources, own), Effort()))
    except NoPlanError as error:
        return PlanSummary(None, None, {}, [f"{problem.cause} {problem.remedy}" for problem in error.problems])
    notes = caveats(shortfall, result, shortfall.lower_bound)
    return PlanSummary(None, shortfall.lower_bound, shortfall.deficits, [], notes, collection)
