"""The cells of the dossier's tables on the data: its quality, the draws at the ODD's edges, and the bins."""

import math
from typing import NamedTuple

import numpy as np

from evidence_gen.checks.labels import all_classes, as_numbers
from evidence_gen.checks.outcomes import Extreme, ParameterResult
from evidence_gen.checks.requirements import allowance, reservations
from evidence_gen.checks.resolution import step_found
from evidence_gen.checks.statements import rows_by_kind
from evidence_gen.common.wording import category, count, moment, number, percent
from evidence_gen.odd.domain import Subject
from evidence_gen.project.descriptions import span
from evidence_gen.results.model import Results
from evidence_gen.scan.collectors.rows import Violation
from evidence_gen.trace.evidence import states_provenance, states_quality

_MOST_CLASSES = 8
_MOST_VIOLATIONS = 20
_MOST_SETS = 4
_MOST_ROWS = 10  # of ranges, and again of pairs


class Quality:
    allowance = staticmethod(allowance)

    def __init__(self, results: Results) -> None:
        self._results, self._project, self._measured = results, results.project, results.measurements.datasets
        self.shows_provenance = states_provenance(results.project)
        found = (each.tally.central_values for each in self._measured.values() if each.tally)
        self.shows_parameters = states_quality(results.project) or any(found)

    def kinds(self, dataset: str) -> str:
        stated = self._project.datasets[dataset]
        rows = rows_by_kind(stated, self._measured[dataset])
        if not any(rows):
            return (None if rows else stated.kind) or "not stated"
        total = sum(rows.values())
        return ", ".join(f"{percent(amount / total)} {kind or 'not stated'}" for kind, amount in rows.items())

    def period(self, dataset: str) -> str:
        tally = self._measured[dataset].tally
        if tally is None or tally.period is None:
            return "not stated"
        if not tally.period.ends:
            return "no row has a time"
        first, last = (moment(end).partition(" ")[0] for end in tally.period.ends)
        undated = f"; no time in {count(tally.period.undated, 'row')}" if tally.period.undated else ""
        return f"{first} to {last}{undated}"

    def step(self, dataset: str, parameter: str) -> str:
        """Empty where none was found."""
        step, stated = step_found(self._measured[dataset], parameter), self._project.odd[parameter]
        if step is None or stated.required_step is None:
            return ""
        too_coarse = step.regular and not step.within(stated.required_step)
        return step.describe(stated.unit) + (", coarser than required" if too_coarse else "")

    def classes(self, dataset: str) -> str:
        """The commonest first. Of many, the commonest and the rarest few."""
        if numbers := as_numbers(self._project, self._results.measurements, dataset):
            return numbers.capitalize()
        classes = all_classes(self._project, self._results.measurements, dataset) or []
        total = sum(each.rows for each in classes) or 1
        ranked = sorted(classes, key=lambda each: -each.rows)
        shown = [f"{category(each.name)} {percent(each.rows / total)}" for each in ranked]
        if len(shown) > _MOST_CLASSES:
            half = _MOST_CLASSES // 2
            shown = [*shown[:half], f"{len(shown) - 2 * half:,} more", *shown[-half:]]
        return ", ".join(shown) or "–"

    def plainly_holds(self, dataset: str, requirement: str) -> bool:
        """Whether the rule holds in every row of the set's files, so that the finding has nothing to add."""
        tally = self._measured[dataset].tally
        return bool(tally and not (tally.rules.by_requirement[requirement].rows or reservations(tally, requirement)))

    def examples(self) -> list[tuple[str, Violation]]:
        """Rows that break a rule, with the id of their check. Each broken rule shows at least one."""
        broken = {
            check.id: examples
            for check in self._results.checks
            if check.kind == "requirement" and (tally := self._measured[check.dataset or ""].tally)
            if (examples := tally.rules.by_requirement[check.parameter or ""].examples)
        }
        most = max(_MOST_VIOLATIONS // (len(broken) or 1), 1)
        return [(name, example) for name, examples in broken.items() for example in examples[:most]]


class ExtremesTable:
    """The thinnest ranges and pairs, each with a cell for each data set."""

    def __init__(self, results: Results) -> None:
        having = [name for name, dataset in results.datasets.items() if dataset.extremes]
        preferred = sorted(having, key=lambda name: results.datasets[name].role != "test")[:_MOST_SETS]
        self.datasets = datasets = [name for name in having if name in preferred]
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
        self.rows = {names: [_cell(found[names].get(name)) for name in datasets] for names in found if names in shown}
        self.most = next((each.most for by_set in found.values() for each in by_set.values() if each.most), None)
        self.shortened = len(self.rows) < len(found) or len(datasets) < len(having)


def _cell(extreme: Extreme | None) -> str:
    if extreme is None:
        return "not counted"
    return " / ".join(
        "–" if count is None else f"{count:,}+" if count == extreme.most else f"{count:,}" for count in extreme.draws
    )


class RangeUsed(NamedTuple):
    inside: float | None  # the share of the range that the values within it span; None where that is not known
    beyond: bool  # values also lie beyond the range, and count in the range utilisation


def listed_bins(subject: Subject, most: int) -> list[str]:
    """The first bins with their weights, where the project file types categories, edges or weights. Else empty."""
    parameter, edges = subject.parameter, subject.axis.bins.edges.tolist()
    weights = parameter.target.weights if parameter.target and not parameter.given else None
    if not (weights or parameter.edges or parameter.categories):
        return []
    spans = [span(parameter, edges, at, at) for at in range(min(len(edges) - 1, most))]
    if not weights:
        return spans
    return [f"{text} ({number(weight)})" for text, weight in zip(spans, weights, strict=False)]


def range_used(result: ParameterResult) -> RangeUsed:
    """Values beyond the range stretch the paper's range utilisation, though they cover nothing."""
    utilisation = result.range_utilisation
    if utilisation is None:
        return RangeUsed(None, False)
    if result.minimum is None or result.maximum is None:  # as somebody else reported it
        return RangeUsed(None, True) if utilisation > 1 else RangeUsed(utilisation, False)
    low, high = result.edges[0], result.edges[-1]
    if low <= result.minimum and result.maximum <= high:
        return RangeUsed(utilisation, False)
    filled = np.flatnonzero(result.counts or [])
    if not len(filled):
        return RangeUsed(0.0, True)
    first, last = max(result.minimum, result.edges[filled[0]]), min(result.maximum, result.edges[filled[-1] + 1])
    return RangeUsed((last - first) / (high - low), True)
