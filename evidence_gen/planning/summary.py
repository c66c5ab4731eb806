"""The plan in figures, for the dossier."""

from dataclasses import dataclass, field, replace

from evidence_gen.checks.base import Assessment
from evidence_gen.planning.allowed.reach import OutOfReachError
from evidence_gen.planning.caveats import caveats
from evidence_gen.planning.effort import Effort, TooMuchWorkError
from evidence_gen.planning.needs.collection import CollectionRequest, collection_request
from evidence_gen.planning.needs.shortfall import NoPlanError, find_shortfall
from evidence_gen.planning.sizing.design import design

_EFFORT = 18_000_000  # every assessment pays for the summary, so past this the design is left to `plan`
_EFFORT_BESIDE_REQUEST = 6_000_000  # single points matter less to those who collect whole groups
_LEFT_TO_PLAN = (
    "The search for the points is too long to make in passing. `evidence-gen plan` gives them and their number."
)


@dataclass(frozen=True)
class PlanSummary:
    """How many added rows would close a set's gaps."""

    rows: int | None  # None where no plan exists, or where it is too large to design in passing
    lower_bound: int | None
    deficits: dict[str, int]  # the least that each subject, combination or scenario needs alone, largest first
    obstacles: list[str]  # why no plan exists
    notes: list[str] = field(default_factory=list)
    collection: CollectionRequest | None = None  # where the rows come in groups


def summarise(assessment: Assessment, dataset: str) -> PlanSummary | None:
    """None where there is no gap to plan for. `rows` is what `plan` writes, whatever its seed."""
    result = assessment.datasets[dataset]
    if result.loop is None or (
        result.loop == "sufficient" and all(each.status == "met" for each in result.scenarios.values())
    ):
        return None
    summary = PlanSummary(None, None, {}, [])
    try:
        shortfall = find_shortfall(assessment, dataset)
        collection = collection_request(shortfall, result, assessment.draws[dataset])
        summary = PlanSummary(None, shortfall.lower_bound, shortfall.deficits, [], collection=collection)
        designed = design(shortfall, Effort(_EFFORT_BESIDE_REQUEST if collection else _EFFORT))
    except NoPlanError as error:
        obstacles = [f"{problem.cause} {problem.remedy}" for problem in error.problems]
        collection = None if isinstance(error, OutOfReachError) else summary.collection
        return replace(summary, obstacles=obstacles, collection=collection)
    except TooMuchWorkError:
        return replace(summary, notes=[_LEFT_TO_PLAN, *caveats(shortfall, result, shortfall.lower_bound)])
    return replace(summary, rows=designed.rows, notes=designed.notes + caveats(shortfall, result, designed.rows))
