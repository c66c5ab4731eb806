"""The table of the draws at each range's ends and each pair's corners."""

import math
from dataclasses import dataclass

from evidence_gen.checks.outcomes import Extreme
from evidence_gen.results.model import Results

_MOST_SETS = 4
_MOST_ROWS = 10  # of ranges, and again of pairs


@dataclass(frozen=True)
class ExtremesTable:
    datasets: list[str]
    rows: dict[tuple[str, ...], list[str]]  # a cell for each data set
    most: int | None  # of groups that were counted
    shortened: bool

    @classmethod
    def of(cls, results: Results) -> "ExtremesTable":
        having = [name for name, dataset in results.datasets.items() if dataset.extremes]
        preferred = sorted(having, key=lambda name: results.datasets[name].role != "test")[:_MOST_SETS]
        datasets = [name for name in having if name in preferred]
        found: dict[tuple[str, ...], dict[str, Extreme]] = {}
        for name in datasets:
            for extreme in results.datasets[name].extremes:
                found.setdefault(extreme.parameters, {})[name] = extreme

        def thinness(names: tuple[str, ...]) -> tuple[float, int]:
            draws = [count for each in found[names].values() for count in each.draws if count is not None]
            return min(draws, default=math.inf), -draws.count(0)

        shown: list[tuple[str, ...]] = []
        for length in (1, 2):
            shown += sorted((names for names in found if len(names) == length), key=thinness)[:_MOST_ROWS]
        rows = {names: [_cell(found[names].get(name)) for name in datasets] for names in found if names in shown}
        most = next((each.most for by_set in found.values() for each in by_set.values() if each.most), None)
        return cls(datasets, rows, most, len(rows) < len(found) or len(datasets) < len(having))


def _cell(extreme: Extreme | None) -> str:
    if extreme is None:
        return "not counted"
    return " / ".join(
        "–" if count is None else f"{count:,}+" if count == extreme.most else f"{count:,}" for count in extreme.draws
    )
