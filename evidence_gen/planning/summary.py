"""The plan in figures, for the dossier."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from evidence_gen.checks.base import Assessment
from evidence_gen.planning.caveats import caveats
from evidence_gen.planning.design import OutOfTriesError, design
from evidence_gen.planning.linked import find_linked_sets
from evidence_gen.planning.nodes import distinct
from evidence_gen.planning.shortfall import NoPlanError, Shortfall, check_size, find_shortfall

# Every assessment pays for the summary, so past this much work the design is left to `plan`.
_MOST_CELL_CHOICES = 10_000  # uncovered cells × parameters
_MOST_ALLOCATIONS = 1_000  # sizes tried × kinds of nodes of the linked parameters
_LEFT_TO_PLAN = "are too many to plan in passing. `evidence-gen plan` gives the plan and its size."


@dataclass(frozen=True)
class PlanSummary:
    """How many added rows would close a set's gaps."""

    rows: int | None  # None where no plan exists, or where it is too large to design in passing
    lower_bound: int | None
    deficits: dict[str, int]  # the least that each parameter or combination needs alone, largest first
    obstacles: list[str]  # why no plan exists
    notes: list[str] = field(default_factory=list)


def summarise(assessment: Assessment, dataset: str) -> PlanSummary | None:
    """None where there is no gap to plan for. `rows` is what `plan` writes, whatever its seed."""
    domain, result = assessment.domain, assessment.datasets[dataset]
    if result.loop in ("sufficient", None):
        return None
    bound, deficits = None, {}
    try:
        shortfall = find_shortfall(assessment, dataset)
        bound, deficits = shortfall.lower_bound, shortfall.deficits
        check_size(shortfall, bound)
        rows, notes = _in_passing(shortfall)
    except NoPlanError as error:
        return PlanSummary(None, bound, deficits, [f"{problem.cause} {problem.remedy}" for problem in error.problems])
    return PlanSummary(rows, bound, deficits, [], notes + caveats(domain, result, rows or bound))


def _in_passing(shortfall: Shortfall) -> tuple[int | None, list[str]]:
    """The size of the plan, or a note on why it takes too long to find."""
    uncovered = int(np.count_nonzero(shortfall.cells))
    if uncovered * len(shortfall.domain.varying) > _MOST_CELL_CHOICES:
        return None, [f"The {uncovered:,} uncovered cells {_LEFT_TO_PLAN}"]
    linked_sets = find_linked_sets(shortfall.domain)
    kinds = sum(
        len(distinct(nodes.kinds)) for linked in linked_sets if linked.regions for nodes in linked.nodes.values()
    )
    if kinds <= _MOST_ALLOCATIONS:
        with suppress(OutOfTriesError):
            return design(shortfall, linked_sets, _MOST_ALLOCATIONS // max(kinds, 1)).rows, []
    return None, [f"The bins that the exclusions cut through {_LEFT_TO_PLAN}"]
