"""The bins or cells in which a check lacks data, and which of them a deviation on named regions covers."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evidence_gen.checks.outcomes import ParameterResult
from evidence_gen.common.arrays import Flags, Floats, consecutive_runs
from evidence_gen.common.wording import count, listing, measure
from evidence_gen.odd.domain import Domain, Subject
from evidence_gen.project.descriptions import span
from evidence_gen.project.model import Criteria, Parameter
from evidence_gen.stats import measures

Region = Mapping[str, Sequence[str]]
"""By parameter, its lowest and highest value or its categories, as typed."""

_EDGE_TOLERANCE = 1e-3  # of an interval's width, so that an edge can be typed as the dossier rounds it


def _bounds(typed: Sequence[str]) -> tuple[float, float] | None:
    try:
        low, high = (float(text.replace("−", "-")) for text in typed)
    except ValueError:
        return None
    return (low, high) if math.isfinite(low) and math.isfinite(high) and low < high else None


def region_fault(region: Region, odd: Mapping[str, Parameter]) -> str:
    """Why the region does not describe a part of this ODD. Empty if it does."""
    for name, typed in region.items():
        if name not in odd:
            return f"{name} is not a parameter of the ODD"
        categories = odd[name].categories
        if categories and (unknown := [each for each in typed if each not in categories]):
            return f"{name} has no category '{unknown[0]}'"
        if not categories and _bounds(typed) is None:
            return f"{name} needs its lowest and its highest value, in that order"
    return "" if region else "a region names no parameter"


@dataclass(frozen=True)
class PartTable:
    """The bins of one parameter, or the cells of one combination."""

    parameters: Mapping[str, Parameter]
    edges: Sequence[Floats]
    lacking: Flags
    fit: tuple[ParameterResult, tuple[float, float]] | None = None  # of bins: their result, and the limits of KL and V
    case: str = ""  # the condition under which the bins hold, in words

    def inside(self, regions: Iterable[Region]) -> Flags:
        """The parts that lie wholly in one of the regions. A region on other parameters holds none of them."""
        found = np.zeros(self.lacking.shape, bool)
        for region in regions:
            if region.keys() <= self.parameters.keys():
                along = map(_intervals_inside, self.parameters.values(), self.edges, map(region.get, self.parameters))
                found[np.ix_(*along)] = True
        return found

    def places(self, flags: Flags) -> Iterator[str]:
        """Each run of flagged bins, or the box around the flagged cells."""
        if flags.ndim > 1 and len(where := np.argwhere(flags)):
            yield f"{len(where):,} within {self._box(where.min(axis=0).tolist(), where.max(axis=0).tolist())}"
        elif flags.any():
            yield from (self._box([run[0]], [run[-1]]) for run in consecutive_runs(np.flatnonzero(flags)))

    def misfit(self, regions: Sequence[Region]) -> str:
        """A fit can also fail by an excess, which no gap names. So the bins outside the regions must fit as well."""
        rest = ~self.inside(regions).ravel()
        if self.fit is None or rest.sum() < 2:
            return ""
        result, (kl_limit, v_limit) = self.fit
        counts, target = np.array(result.counts, float)[rest], np.array(result.target)[rest]
        shares = target / target.sum()
        kl, v = measures.kl_divergence(counts, shares), measures.cramers_v(counts, shares)
        if kl < kl_limit and v < v_limit:
            return ""
        found = f"KL = {measure(kl, measures.KL_LIMITS)} and V = {measure(v, measures.V_LIMITS)}"
        text = f"the fit of the other {count(len(counts), 'bin')}, which is not within the limits by itself ({found})"
        return f"where {self.case}, {text}" if self.case else text

    def _box(self, first: Sequence[int], last: Sequence[int]) -> str:
        sides = zip(self.parameters.items(), self.edges, first, last, strict=True)
        return " with ".join(
            f"{name} {span(parameter, edges.tolist(), start, end)}" for (name, parameter), edges, start, end in sides
        )


def _intervals_inside(parameter: Parameter, edges: Floats, typed: Sequence[str] | None) -> Flags:
    lows, highs = edges[:-1], edges[1:]
    if typed is None:
        return np.ones(len(lows), bool)
    if parameter.categories:
        held = (parameter.categories[int(low) : int(high)] for low, high in zip(lows, highs, strict=True))
        return np.array([set(names) <= set(typed) for names in held], bool)
    low, high = _bounds(typed) or (math.inf, -math.inf)
    slack = (highs - lows) * _EDGE_TOLERANCE
    return (lows >= low - slack) & (highs <= high + slack)


@dataclass(frozen=True)
class Parts:
    noun: str
    tables: Sequence[PartTable]

    @property
    def total(self) -> int:
        return sum(int(table.lacking.sum()) for table in self.tables)

    def covered(self, regions: Sequence[Region]) -> int:
        return sum(int((table.lacking & table.inside(regions)).sum()) for table in self.tables)

    def share(self, amount: int) -> str:
        return f"{amount:,} of the {count(self.total, self.noun)} short of data"

    def left(self, regions: Sequence[Region]) -> str:
        """What the regions leave of the gap. Empty only if they cover all of it."""
        places = [place for table in self.tables for place in table.places(table.lacking & ~table.inside(regions))]
        if places:
            return f"{self.share(self.total - self.covered(regions))}: {listing(places, 4)}"
        return "; ".join(filter(None, (table.misfit(regions) for table in self.tables)))


def bin_parts(domain: Domain, name: str, results: Mapping[str, ParameterResult], criteria: Criteria) -> Parts | None:
    """None unless each of the parameter's distributions is met, or fails and has located gaps."""
    unmet = [subject for subject in domain.judged(name) if results[subject.key].status != "met"]
    if not unmet or not all(results[each.key].status == "not-met" and results[each.key].gaps for each in unmet):
        return None
    return Parts("bin", [_bin_table(domain, each, results[each.key], criteria) for each in unmet])


def _bin_table(domain: Domain, subject: Subject, result: ParameterResult, criteria: Criteria) -> PartTable:
    """A region covers a case's bins only if it names no value of `given` or includes the case's."""
    lacking = np.zeros(len(subject.axis.bins), bool)
    for gap in result.gaps:
        lacking[gap.first : gap.last + 1] = True
    fit = None if result.target is None else (result, measures.tier_limits(criteria, subject.parameter.tier))
    own, edges = {subject.axis.name: subject.parameter}, np.array(result.edges)
    if not (condition := subject.condition):
        return PartTable(own, [edges], lacking, fit)
    given = domain.axes[condition.given]
    case_edges = given.bins.edges[condition.index : condition.index + 2]
    return PartTable({given.name: given.parameter} | own, [case_edges, edges], lacking[None], fit, str(condition))
