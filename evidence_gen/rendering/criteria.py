"""The acceptance criteria in words."""

from dataclasses import dataclass

from evidence_gen.common.wording import count, percent
from evidence_gen.project.model import Criteria
from evidence_gen.trace.results import Results


@dataclass(frozen=True)
class Criterion:
    name: str
    value: str
    meaning: str
    default: bool


def criteria_rows(results: Results) -> list[Criterion]:
    given, usual = results.project.criteria, Criteria()
    gate, cells, tiers = given.min_per_bin, given.completeness, given.tiers
    power = (
        ""
        if isinstance(gate, int)
        else (
            f": the count at which a one-sided test at 0.05 detects, with a power of {percent(gate.power)}, "
            f"a bin that holds {percent(gate.fraction)} of its share"
        )
    )
    scope = (
        "A row outside the ODD counts for no parameter"
        if given.scope == "odd"
        else ("Each parameter is tested on its own range only, whatever the row's other values")
    )
    rows = {
        "tiers": (
            f"high: {tiers.high}, medium: {tiers.medium}, low: {tiers.low}",
            "The worst rating of KL and V that each tier accepts",
        ),
        "min_per_bin": (count(results.min_per_bin, "row"), f"The least in every bin{power}"),
        "min_share": (
            percent(given.min_share),
            "The least that a bin must hold of its expected rows, where it expects 20 or more",
        ),
        "min_draws": (f"{given.min_draws:,}", "The fewest independent draws in a data set"),
        "max_missing": (percent(given.max_missing), "The largest share of missing values for a parameter"),
        "max_outside": (percent(given.max_outside), "The largest share of rows outside the ODD"),
        "scope": (given.scope, scope),
        "completeness": (
            f"strength {cells.strength}, {cells.bins:,} cells, {count(cells.min_per_cell, 'row')}",
            "How many parameters are combined, the cells along each, and the least in every cell",
        ),
    }
    return [Criterion(name, *row, getattr(given, name) == getattr(usual, name)) for name, row in rows.items()]
